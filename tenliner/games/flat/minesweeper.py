"""The screen of Minesweeper, which has the look of Windows 3.1."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tenliner.games.board import Status
from tenliner.games.flat.flat_game import FlatGame
from tenliner.games.flat.furniture import PANEL_GREY, counter, face_button, title_button
from tenliner.games.presets import MINESWEEPER_LEVELS, MINESWEEPER_SIZE, most_mines
from tenliner.games.rules import MINESWEEPER
from tenliner.games.ui.canvas import BLACK, CYAN, Area
from tenliner.games.ui.dialog import Dialog
from tenliner.games.ui.fields import NumberField
from tenliner.games.ui.menu import Command, Menus
from tenliner.games.ui.page import ACCENT, TITLE, WARNING, Control, Key, Page
from tenliner.games.ui.window import Sprite

_COUNTER_COLUMNS = 6
_COUNTER_RED = 0xFF2020
_FACES = {Status.PLAYING: "smiling", Status.WON: "sunglasses", Status.LOST: "dead"}
_MOST_SECONDS = 999
_MOST_MINES = most_mines(MINESWEEPER.name, MINESWEEPER_SIZE)
# Keys start no new game for this many seconds after the tune, so that a late key does not wipe the result away.
_TIME_TO_LOOK = 0.7


class Minesweeper(FlatGame):
    """Minesweeper has a board of one size, asks for the number of mines, and offers two cheats."""

    rules = MINESWEEPER
    border = BLACK
    desktop = CYAN
    panel = PANEL_GREY
    menu_row = 1
    help_lines = (
        "A number counts the mines",
        "around it. Uncover all the",
        "rest, or flag just the mines.",
        "",
        "Arrows |Move",
        "U      |Uncover (left button)",
        "M      |Flag (right button)",
        "A      |Uncover around a fully",
        "       |flagged number, or just",
        "       |click on it",
        "G      |New game (or the face)",
        "N      |Boards without guesses",
        "O      |Start with an opening",
        "P  B   |Pause, best times",
        "V  Esc |Replay, menu",
        "",
        "With these it sets no record:",
        "I Z Y  |Hint, undo, retry",
        "T  R   |Show mines, numbers",
    )

    def menus(self) -> Menus:
        return {
            "Game": [
                Command("New game...", "G", self.greet),
                *self.level_commands(),
                None,
                *self.option_commands(),
                None,
                *self.aid_commands(),
                Command("Pause", "P", self.pause),
                Command("Quit", "Q", self.quit),
            ],
            "Help": [
                Command("How to play", "H", self.show_help),
                None,
                Command("Show mines", "T", lambda: self._cheat("shows_mines"), self.cheats.shows_mines),
                Command("Show numbers", "R", lambda: self._cheat("shows_numbers"), self.cheats.shows_numbers),
            ],
        }

    def greet(self) -> None:
        chosen = self.chosen

        def start(mines: int, no_guess: bool) -> None:
            self.restart(replace(chosen, mines=mines, no_guess=no_guess))

        self.open(_MinesQuestion(chosen.mines, chosen.no_guess, start))

    def key(self, key: Key) -> None:
        super().key(replace(key, name="f10") if key.name == "escape" and not self.replay else key)

    def key_after_the_end(self) -> None:
        if time.monotonic() - self.tune_ends_at > _TIME_TO_LOOK:
            self.restart()

    @property
    def counters(self) -> tuple[str, str]:
        """The flags that are left, and the seconds."""
        return f"{self.board.flags_left:03}", f"{min(int(self.seconds), _MOST_SECONDS):03}"

    def draw_frame(self, page: Page) -> list[Sprite]:
        x, y = self.menu_bar
        for initial in (1, len(" Game  ")):
            page.underline(Area(x + initial, y))
        sprites = self._draw_title_bar(page)
        layout = self.layout
        for column, digits in zip((1, -1 - _COUNTER_COLUMNS), self.counters, strict=True):
            box = layout.header_rect(layout.header(column, _COUNTER_COLUMNS))
            sprites.append((counter(digits, box.size, _COUNTER_RED, 0x000000), box.topleft))
        area = layout.header(layout.frame.width // 2 - 2, 4)
        page.add(Control(area, self.ask_to_restart, "Face"))
        box = layout.header_rect(area)
        face = face_button(_FACES[self.board.status], box.height, page.is_pressed(area))
        return [*sprites, (face, face.get_rect(center=box.center).topleft)]

    def _draw_title_bar(self, page: Page) -> list[Sprite]:
        x, y, width, _ = self.layout.frame
        page.write(x + 2, y, self.rules.title.center(width - 4), TITLE)
        controls = {
            "close_box": Control(Area(x, y, 2), self.quit, "Close"),
            "maximise_box": Control(Area(x + width - 2, y, 2), self.window.toggle_full_screen, "Maximise"),
        }
        sprites = []
        for name, control in controls.items():
            page.add(control)
            box = self.window.cells.rect(control.area)
            sprites.append((title_button(name, box.size, page.is_pressed(control.area)), box.topleft))
        return sprites

    def _cheat(self, field: str) -> None:
        """Toggles the field of Marks that `field` names."""
        if self.game.is_over:
            self.key_after_the_end()
        elif not self.board.mines.any():
            self.message = ("The mines are laid when", "the first cell is uncovered")
        else:
            self.cheats = replace(self.cheats, **{field: not getattr(self.cheats, field)})  # type: ignore[arg-type]
            self.game.was_helped = True
            self.message = ("Cheat: this game sets no record",)


class _MinesQuestion(Dialog):
    """Asks for the number of mines, and offers the three levels."""

    title = "How many mines?"
    width = 20
    height = 13

    def __init__(self, mines: int, no_guess: bool, start: Callable[[int, bool], None]) -> None:
        super().__init__()
        self._mines = NumberField("Mines", mines, 3, lambda: (1, _MOST_MINES))
        self._no_guess = no_guess
        self._start = start
        self._is_asking_again = False

    def draw_body(self, page: Page) -> None:
        self._mines.draw(page, 1, 0, self._accept)
        hint = f"Only 1 to {_MOST_MINES}" if self._is_asking_again else f"1 to {_MOST_MINES}"
        page.write(self.width - 1 - len(hint), 2, hint, WARNING if self._is_asking_again else ACCENT)
        for row, level in enumerate(MINESWEEPER_LEVELS.values()):
            label = f" {level.mines} {level.title:14}"
            page.button(1, 4 + 2 * row, label, partial(self._accept, level.mines))
        page.check_box(1, 10, "No guessing", self._no_guess, self._toggle)
        self.draw_buttons(page, {"Play": self._accept, "Cancel": self.close})

    def _toggle(self) -> None:
        self._no_guess = not self._no_guess

    def _accept(self, suggested: int | None = None) -> None:
        mines = suggested or self._mines.value
        if mines:
            self.close()
            self._start(mines, self._no_guess)
        self._is_asking_again = True
        self.focus = 0
