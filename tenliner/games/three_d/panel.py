"""Draws the 3D game's figures above the picture, its controls beside the picture, and its message below."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tenliner.games.board import Board
from tenliner.games.flood import COVERED, FLAGGED
from tenliner.games.grid import Position
from tenliner.games.storage.settings import Settings
from tenliner.games.three_d.commands import Command, Do, Focus, SetThickness, Slice, StepLayer, Toggle, ZoomBy
from tenliner.games.three_d.new_game import clock_text
from tenliner.games.three_d.schemes import scheme_called
from tenliner.games.three_d.view import FOCUS_SIDES, THICKNESSES, Box, View
from tenliner.games.ui.canvas import BLACK, BLUE, CYAN, WHITE, YELLOW, Area, colours
from tenliner.games.ui.dialog import Act
from tenliner.games.ui.page import BUTTON, BUTTON_ON, Page

# A Binder returns the callback for a control that gives this command.
Binder = Callable[[Command], Act]
# The controls take this many columns.
_WIDTH = 15
_MESSAGE_ROWS = 3
_LABEL = colours(CYAN, BLACK, is_bright=False)
_TEXT = colours(WHITE, BLACK)
_MESSAGE = colours(YELLOW, BLACK)
_TRACK = colours(WHITE, BLUE, is_bright=False)


@dataclass(frozen=True)
class PanelState:
    """Everything that the panel shows."""

    board: Board
    seconds: float
    cursor: Position
    pointed_at: Position
    view: View
    zoom: float
    settings: Settings
    message: Sequence[str]


def picture_area(columns: int, rows: int) -> Area:
    return Area(0, 1, columns - _WIDTH - 3, rows - 1 - _MESSAGE_ROWS)


def zoom_bar(columns: int, rows: int) -> Area:
    """Returns the zoom bar's cells. Its top stands for one block, and its foot for the whole grid."""
    return Area(columns - _WIDTH - 3, 2, 2, rows - 3 - _MESSAGE_ROWS)


def draw_panel(page: Page, state: PanelState, bind: Binder) -> None:
    board = state.board
    time = clock_text(state.seconds)
    figures = {"Time": time, "Score": board.uncovered, "Mines": board.flags_left, "Safe": board.safe_left}
    for index, (label, figure) in enumerate(figures.items()):
        x = 1 + index * page.columns // len(figures)
        page.write(x, 0, label, _LABEL)
        page.write(x + len(label) + 1, 0, str(figure), _TEXT)
    _draw_zoom_bar(page, state.zoom, bind)
    page.origin = (page.columns - _WIDTH, 2)
    _draw_view_controls(page, state, bind)
    _draw_game_controls(page, state, bind)
    page.origin = (0, 0)
    control = page.control_at(page.pointer)
    tip = control.tip if control else ""
    for y, line in enumerate(tip.splitlines() or state.message, page.rows - _MESSAGE_ROWS):
        page.write(1, y, line, _TEXT if tip else _MESSAGE)


def about_number(board: Board, position: Position, shown: Box) -> Sequence[str]:
    """Returns the two lines of the message for a number that the player points at."""
    around = board.grid.neighbours(position)
    flagged = [neighbour for neighbour in around if board.state(neighbour) == FLAGGED]
    covered = [neighbour for neighbour in around if board.state(neighbour) == COVERED]
    counts = f"Mines {board.number(position)}, flagged {len(flagged)}, covered {len(covered)}"
    unseen = sum(not shown.holds(neighbour) for neighbour in covered)
    if unseen:
        counts += f" ({unseen} outside the view)"
    can_clear = covered and len(flagged) == board.number(position)
    return counts, "Click or U removes the covered ones" if can_clear else "Right-click or F focuses on it"


def _draw_zoom_bar(page: Page, zoom: float, bind: Binder) -> None:
    bar = zoom_bar(page.columns, page.rows)
    page.fill(bar, _TRACK)
    page.write(bar.x, bar.y + round((1 - zoom) * (bar.height - 1)), "==", colours(BLACK, YELLOW))
    page.stepper(bar.x, bar.y - 1, "+ ", bind(ZoomBy(1)), "Zoom in, as far as one block (+ or the wheel)")
    page.stepper(bar.x, bar.y + bar.height, "- ", bind(ZoomBy(-1)), "Zoom out, as far as the whole grid (-)")


def _draw_view_controls(page: Page, state: PanelState, bind: Binder) -> None:
    def choice(x: int, y: int, label: str, is_on: bool, command: Command, tip: str) -> int:
        """Draws one of a row of buttons that touch each other, and returns the column of the next."""
        return page.button(x, y, label, bind(command), BUTTON_ON if is_on else BUTTON, tip) - 1

    view = state.view
    tip = "Move the blocks apart, to reach inner ones (E)"
    page.check_box(0, 0, "Exploded", view.is_exploded, bind(Do.EXPLODE), _TEXT, tip)
    switches = (
        ("hides_spent_numbers", "Hide spent", "Remove numbers that are no longer needed (X)"),
        ("hides_finished_flags", "Hide flags", "Hide flags that no number needs any more (D)"),
        ("subtracts_flags", "Mines to find", "Show each number less the flags around it (L)"),
    )
    for y, (name, label, tip) in enumerate(switches, 1):
        page.check_box(0, y, label, getattr(state.settings, name), bind(Toggle(name)), _TEXT, tip)
    page.write(0, 5, "Slice", _LABEL)
    x = 0
    for axis, label in ((None, " Off "), (0, " X "), (1, " Y "), (2, " Z ")):
        tip = "Show one layer, or three, across an axis (1 2 3; 0 is off)"
        x = choice(x, 6, label, axis == view.slice_axis, Slice(axis, state.cursor), tip)
    axis = view.slice_axis
    if axis is not None:
        page.stepper(0, 7, " < ", bind(StepLayer(-1)), "The layer before (Q, or Shift and the wheel)")
        page.write(3, 7, f"{view.centre[axis] + 1}/{state.board.grid.size[axis]}".center(8), _TEXT)
        page.stepper(11, 7, " > ", bind(StepLayer(1)), "The next layer (A, or Shift and the wheel)")
        page.write(0, 8, "Layers", _TEXT)
        for x, thickness in zip((8, 11), THICKNESSES, strict=True):
            tip = "With three, the middle one has all its neighbours (T)"
            choice(x, 8, f" {thickness} ", thickness == view.thickness, SetThickness(thickness), tip)
    page.write(0, -1, "At " + ",".join(str(coordinate + 1) for coordinate in state.pointed_at), _MESSAGE)
    page.write(0, 9, "Focus box", _LABEL)
    x = 0
    for side in (None, *FOCUS_SIDES):
        tip = "Show only the blocks around your last move (F).\nRight-click a number to move the box there."
        x = choice(x, 10, f" {side or 'Off'} ", side == view.focus_side, Focus(side, state.cursor), tip)
    page.button(0, 12, "  Whole grid  ", bind(Do.WHOLE_GRID), tip="Back to the first view (Home)")


def _draw_game_controls(page: Page, state: PanelState, bind: Binder) -> None:
    settings = state.settings
    helped = ".\nThe game then sets no record."
    page.button(0, 14, "  Hint ", bind(Do.HINT), tip=f"Mark a safe block, and say why (I){helped}")
    page.button(8, 14, " Undo ", bind(Do.UNDO), tip=f"Take a move back (Z){helped}")
    page.button(0, 16, " Pause ", bind(Do.PAUSE), tip="Stop the clock (P)")
    page.button(8, 16, " New  ", bind(Do.NEW_GAME), tip="Set up a game, or resume one (G)")
    page.button(0, 18, " Times ", bind(Do.BEST_TIMES), tip="The ten best times (B)")
    page.button(8, 18, " Help ", bind(Do.HELP), tip="How to play (H)")
    page.button(0, 20, " Retry ", bind(Do.RETRY), tip=f"Play the same board again (Y){helped}")
    page.button(8, 20, "Replay", bind(Do.REPLAY), tip="Watch a finished game again (V)")
    scheme = scheme_called(settings.scheme).title
    tip = "The next colour scheme (C). Safe is for the colour-blind"
    page.button(0, 22, f"Colours: {scheme:5}", bind(Do.NEXT_SCHEME), tip=tip)
    page.check_box(0, 23, "Sound", settings.sound, bind(Do.SOUND), _TEXT, "Clicks and tunes (S)")
    page.button(0, 24, "Save and exit ", bind(Do.EXIT), tip="Closing the window saves the game too")
