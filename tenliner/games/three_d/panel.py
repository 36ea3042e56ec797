"""The figures above the picture, the controls beside it and the message below."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from tenliner.games.flood import COVERED, FLAGGED, OPEN
from tenliner.games.three_d.new_game import clock_text
from tenliner.games.three_d.view import FOCUS_SIDES, THICKNESSES
from tenliner.games.ui.canvas import BLACK, BLUE, CYAN, WHITE, YELLOW, Area, colours
from tenliner.games.ui.page import BUTTON, BUTTON_ON, Page

if TYPE_CHECKING:
    from tenliner.games.three_d.screen import ThreeD

_WIDTH = 15
_LABEL = colours(CYAN, BLACK, is_bright=False)
_TEXT = colours(WHITE, BLACK)
_MESSAGE = colours(YELLOW, BLACK)
_TRACK = colours(WHITE, BLUE, is_bright=False)


def picture_area(columns: int, rows: int) -> Area:
    return Area(0, 1, columns - _WIDTH - 3, rows - 3)


def zoom_bar(columns: int, rows: int) -> Area:
    """Its top is one block, and its foot the whole grid."""
    return Area(columns - _WIDTH - 3, 2, 2, rows - 5)


def draw_panel(page: Page, screen: "ThreeD") -> None:
    board = screen.board
    figures = {
        "Time": clock_text(screen.seconds),
        "Score": board.uncovered,
        "Mines": board.flags_left,
        "Safe": board.safe_left,
    }
    for index, (label, figure) in enumerate(figures.items()):
        x = 1 + index * page.columns // len(figures)
        page.write(x, 0, label, _LABEL)
        page.write(x + len(label) + 1, 0, str(figure), _TEXT)
    _draw_zoom_bar(page, screen)
    page.origin = (page.columns - _WIDTH, 2)
    _draw_view_controls(page, screen)
    _draw_game_controls(page, screen)
    page.origin = (0, 0)
    control = page.control_at(page.pointer)
    message = ("Replay: any key or click stops it",) if screen.replay else _about_number(screen) or screen.message
    for y, line in enumerate(control.tip.split("\n") if control and control.tip else message, page.rows - 2):
        page.write(1, y, line, _TEXT if control and control.tip else _MESSAGE)


def _about_number(screen: "ThreeD") -> Sequence[str]:
    board, position = screen.board, screen.hovered
    if not position or screen.hint or board.state(position) != OPEN:
        return ()
    around = board.grid.neighbours(position)
    flagged, covered = ([each for each in around if board.state(each) == state] for state in (FLAGGED, COVERED))
    counts = f"Mines {board.number(position)}, flagged {len(flagged)}, covered {len(covered)}"
    if unseen := sum(not screen.viewer.box.holds(each) for each in covered):
        counts += f" ({unseen} out of view)"
    can_clear = covered and len(flagged) == board.number(position)
    return counts, "Click to remove the covered ones" if can_clear else "Right-click to focus on it"


def _draw_zoom_bar(page: Page, screen: "ThreeD") -> None:
    bar = zoom_bar(page.columns, page.rows)
    page.fill(bar, _TRACK)
    page.write(bar.x, bar.y + round((1 - screen.viewer.camera.zoom) * (bar.height - 1)), "==", colours(BLACK, YELLOW))
    page.stepper(bar.x, bar.y - 1, "+ ", partial(screen.zoom, 1), "Zoom in, as far as one block (+ or the wheel)")
    page.stepper(bar.x, bar.y + bar.height, "- ", partial(screen.zoom, -1), "Zoom out, as far as the whole grid (-)")


def _draw_view_controls(page: Page, screen: "ThreeD") -> None:
    viewer, view, settings = screen.viewer, screen.viewer.view, screen.arcade.preferences.settings
    page.check_box(
        0,
        0,
        "Exploded",
        view.is_exploded,
        viewer.toggle_exploded,
        _TEXT,
        "Move the blocks apart, to reach inner ones (E)",
    )
    switches = (
        ("hides_spent_numbers", "Hide spent", "Remove numbers that are no longer needed (X)"),
        ("hides_finished_flags", "Hide flags", "Hide flags that no number needs any more (D)"),
        ("subtracts_flags", "Less flags", "Show each number less the flags around it (L)"),
    )
    for y, (name, label, tip) in enumerate(switches, 1):
        page.check_box(0, y, label, getattr(settings, name), partial(screen.toggle_setting, name), _TEXT, tip)

    def choice(x: int, y: int, label: str, is_on: bool, act: partial[None], tip: str) -> int:
        return page.button(x, y, label, act, BUTTON_ON if is_on else BUTTON, tip) - 1

    page.write(0, 5, "Slice", _LABEL)
    x = 0
    for axis, label in ((None, " Off "), (0, " X "), (1, " Y "), (2, " Z ")):
        tip = "Show one layer, or three, across an axis (1 2 3; 0 is off)"
        x = choice(x, 6, label, axis == view.slice_axis, partial(viewer.slice_along, axis, screen.cursor), tip)
    if view.slice_axis is not None:
        page.stepper(0, 7, " < ", partial(viewer.step_layer, -1), "The layer before (Q, or Shift and the wheel)")
        page.write(3, 7, f"{view.centre[view.slice_axis] + 1}/{viewer.size[view.slice_axis]}".center(8), _TEXT)
        page.stepper(11, 7, " > ", partial(viewer.step_layer, 1), "The next layer (A, or Shift and the wheel)")
        page.write(0, 8, "Layers", _TEXT)
        for x, thickness in zip((8, 11), THICKNESSES, strict=True):
            tip = "With three, the middle one has all its neighbours (T)"
            choice(
                x, 8, f" {thickness} ", thickness == view.thickness, partial(viewer.change, thickness=thickness), tip
            )
    page.write(0, 10, "Focus box", _LABEL)
    x = 0
    for side in (None, *FOCUS_SIDES):
        tip = "Show only the blocks around your last move (F).\nRight-click a number to move the box there."
        x = choice(x, 11, f" {side or 'Off'} ", side == view.focus_side, partial(screen.focus, side), tip)
    page.button(0, 13, "  Whole grid  ", viewer.show_whole_grid, tip="Back to the first view (Home)")


def _draw_game_controls(page: Page, screen: "ThreeD") -> None:
    settings = screen.arcade.preferences.settings
    helped = "; the game then sets no record"
    first = (
        ("Replay", screen.toggle_replay, "Watch the game again (V)")
        if screen.game.is_over
        else ("Hint", screen.ask_for_hint, f"Mark a safe block (I){helped}")
    )
    pairs = (
        (first, ("Undo", screen.undo, f"Take a move back (Z){helped}")),
        (
            ("Pause", screen.pause, "Stop the clock (P)"),
            ("New", screen.ask_for_game, "Set up a game, or resume one (G)"),
        ),
        (("Times", screen.show_best_times, "The ten best times (B)"), ("Help", screen.show_help, "How to play (H)")),
    )
    for row, pair in enumerate(pairs):
        for x, width, (label, act, tip) in zip((0, 8), (7, 6), pair, strict=True):
            page.button(x, 15 + 2 * row, label.center(width), act, tip=tip)
    page.button(0, 21, settings.scheme[:14].center(14), screen.next_scheme, tip="The next colour scheme (C)")
    page.check_box(0, 23, "Sound", settings.sound, screen.arcade.toggle_sound, _TEXT, "Clicks and tunes (S)")
    page.button(0, 25, "Save and exit ", screen.save_and_exit, tip="Closing the window saves the game too")
