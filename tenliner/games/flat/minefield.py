"""The screen of Minefield, which has the look of the Apple IIgs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from emulator_shim.host.display import pygame
from emulator_shim.machine.screen import PALETTE
from tenliner.basic.errors import TenlinerError
from tenliner.games.art import picture
from tenliner.games.board import Action, Status
from tenliner.games.flat.flat_game import FlatGame
from tenliner.games.flat.furniture import PANEL_GREY, counter, icon, icon_button
from tenliner.games.options import Setup
from tenliner.games.presets import LARGEST, PERCENT_MINEFIELD, SMALLEST, mines_at, most_mines
from tenliner.games.rules import MINEFIELD
from tenliner.games.storage.scores import level_title
from tenliner.games.ui.canvas import BLACK, BLUE, GREEN, RED, WHITE, colours
from tenliner.games.ui.dialog import Dialog, Question, ignore
from tenliner.games.ui.fields import NumberField
from tenliner.games.ui.font import ink_of
from tenliner.games.ui.menu import Command, Menus
from tenliner.games.ui.page import WARNING, Control, Key, Page
from tenliner.games.ui.window import Sprite

_MOST_SECONDS = 9999
_COUNTER_COLUMNS = 7
_SELECTED_YELLOW = 0xFFE860
_KEY_ALIASES = {"tab": "f", "escape": "p"}
_OUTCOMES = {Status.WON: ("Cleared!", colours(BLACK, GREEN)), Status.LOST: ("Boom!", colours(WHITE, RED))}


class Minefield(FlatGame):
    """Minefield has boards of any size, question marks, and a pointer that either uncovers or flags."""

    rules = MINEFIELD
    border = BLUE
    desktop = BLUE
    desktop_ink = WHITE
    panel = PANEL_GREY
    menu_row = 0
    help_lines = (
        "A number counts the mines",
        "around it. Uncover the rest.",
        "Apple is Cmd, Ctrl or Alt.",
        "",
        "Arrows |Move",
        "U      |Use the pointer (click)",
        "Tab F  |Arrow or flag pointer",
        "M      |Flag, ?, plain (right)",
        "A      |Uncover a cell and all",
        "       |around it (Apple-click",
        "       |or both buttons). It",
        "       |does NOT count flags!",
        "Esc P  |Pause",
        "G  1-4 |New game, difficulty",
        "N  O   |No guessing, opening",
        "V  F10 |Replay, menus",
        "",
        "With these it sets no record:",
        "I Z Y  |Hint, undo, retry",
    )
    _has_flag_pointer = False

    @property
    def counters(self) -> tuple[str, str]:
        """The flags that are left, and the seconds."""
        return f"{self.board.flags_left:<4}", f"{min(int(self.seconds), _MOST_SECONDS):4}"

    @property
    def pointer_action(self) -> Action:
        return Action.MARK if self._has_flag_pointer else Action.UNCOVER

    def menus(self) -> Menus:
        chosen = self.chosen
        is_custom = level_title(chosen) == "Custom"
        return {
            "Game": [
                Command("New Game", "G", self.ask_to_restart),
                Command("Toggle Flag", "F", self._toggle_pointer, self._has_flag_pointer),
                Command("Pause Game", "P", self.pause),
                Command("Safe Corners", "C", self._toggle_safe_corners, chosen.safe_corners),
                None,
                Command("Quit", "Q", self.quit),
            ],
            "Difficulty": [
                *self.level_commands(),
                Command("Custom Size...", "4", lambda: self.open(_CustomSize(chosen, self.restart)), is_custom),
            ],
            "More": [*self.aid_commands(), None, *self.option_commands()],
            "Help": [Command("How to play", "H", self.show_help)],
        }

    def key(self, key: Key) -> None:
        if not self.replay and key.name in _KEY_ALIASES:
            key = replace(key, name=_KEY_ALIASES[key.name])
        super().key(key)

    def leave(self) -> None:
        super().leave()
        if self._has_flag_pointer:
            self._toggle_pointer()

    def draw_frame(self, page: Page) -> list[Sprite]:
        x, y, width, _ = self.layout.frame
        title, attribute = _OUTCOMES.get(self.board.status, (level_title(self.game.setup), colours(WHITE, BLACK)))
        page.put(x, y + 1, picture("stripes") * width, attribute)
        page.write(x + (width - len(title)) // 2 - 1, y + 1, f" {title} ", attribute)
        return self._counter_sprites() + self._draw_pointer_switch(page)

    def _counter_sprites(self) -> list[Sprite]:
        layout = self.layout
        sprites = []
        for column, name, ink in ((1, "flag_pointer", 0xE80000), (-4, "clock", 0x0000C0)):
            box = layout.header_rect(layout.header(column, 3))
            sprites.append((icon(name, box.size, ink, self.panel), box.topleft))
        for column, digits in zip((4, -4 - _COUNTER_COLUMNS), self.counters, strict=True):
            box = layout.header_rect(layout.header(column, _COUNTER_COLUMNS))
            sprites.append((counter(digits, box.size, 0x000000, 0xFFFFFF), box.topleft))
        return sprites

    def _draw_pointer_switch(self, page: Page) -> list[Sprite]:
        """Draws the arrow and the flag between the counters. The one in use is pressed in."""
        layout = self.layout
        middle = layout.frame.width // 2
        page.add(Control(layout.header(middle - 3, 6), self._toggle_pointer, "Pointer"))
        sprites = []
        for column, name, is_flag in ((middle - 3, "pointer", False), (middle, "flag_pointer", True)):
            box = layout.header_rect(layout.header(column, 3))
            is_selected = is_flag == self._has_flag_pointer
            paper = _SELECTED_YELLOW if is_selected else self.panel
            sprites.append((icon_button(name, box.size, 0x000000, paper, is_selected), box.topleft))
        return sprites

    def _toggle_safe_corners(self) -> None:
        try:
            self.choose(safe_corners=not self.chosen.safe_corners)
        except TenlinerError as error:
            message = str(error)
            self.open(Question("Safe Corners", f"{message[0].upper()}{message[1:]}.", {"OK": ignore}))

    def _toggle_pointer(self) -> None:
        self._has_flag_pointer = not self._has_flag_pointer
        scale = int(self.window.cells.scale) + 1
        try:
            pygame.mouse.set_cursor(_flag_cursor(scale) if self._has_flag_pointer else pygame.Cursor())
        except pygame.error:
            # Where the pointer cannot be changed, the switch beside the counters still shows it.
            return


def _flag_cursor(scale: int) -> pygame.Cursor:
    """Returns a mouse pointer in the shape of a flag, with a black outline."""
    shape = ink_of(picture("flag_pointer"))
    flag = pygame.mask.Mask((8 * scale + 2,) * 2)
    for y, x in np.argwhere(shape).tolist():
        flag.draw(pygame.mask.Mask((scale, scale), fill=True), (1 + x * scale, 1 + y * scale))
    surface = flag.to_surface(setcolor=PALETTE[RED + 8], unsetcolor=(0, 0, 0, 0))
    pygame.draw.lines(surface, PALETTE[BLACK], True, flag.outline())
    return pygame.Cursor((4 * scale, 4 * scale), surface)


class _CustomSize(Dialog):
    """Asks for a width, a height and a number of mines."""

    title = "Custom Size"
    width = 20
    height = 9

    def __init__(self, setup: Setup, start: Callable[[Setup], None]) -> None:
        super().__init__()
        self._setup = setup
        self._start = start
        widths, heights = zip(SMALLEST[setup.game], LARGEST[setup.game], strict=True)
        self._width = NumberField("Width", setup.size[0], 3, lambda: widths)
        self._height = NumberField("Height", setup.size[1], 3, lambda: heights)
        self._mines = NumberField("Mines", setup.mines, 3, lambda: (1, self._most_mines))
        # The mines follow the size until the player sets them.
        self._suggested_for = setup.size
        self._suggested_mines = setup.mines

    @property
    def _size(self) -> tuple[int, int]:
        return self._width.value or self._setup.size[0], self._height.value or self._setup.size[1]

    @property
    def _most_mines(self) -> int:
        return most_mines(self._setup.game, self._size, self._setup.safe_corners)

    @property
    def _complaint(self) -> str:
        if self._most_mines < 1:
            return "No room for a mine"
        return self._width.complaint or self._height.complaint or self._mines.complaint

    def draw_body(self, page: Page) -> None:
        if self._size != self._suggested_for and self._mines.text == str(self._suggested_mines):
            self._suggested_for = self._size
            self._suggested_mines = mines_at(self._size, PERCENT_MINEFIELD)
            self._mines.set(self._suggested_mines)
        for row, field in enumerate((self._width, self._height, self._mines)):
            field.draw(page, 1, 2 * row, self._accept)
        page.write_centred(6, self.width, self._complaint, WARNING)
        self.draw_buttons(page, {"Play": self._accept, "Cancel": self.close})

    def _accept(self) -> None:
        if not self._complaint and self._mines.value:
            self.close()
            self._start(replace(self._setup, size=self._size, mines=self._mines.value))
