"""The launcher: a screen that offers every game, both native and as a ten-liner."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from emulator_shim.machine.rom import glyph
from emulator_shim.machine.screen import COLUMNS, ROWS
from tenliner.games.art import picture
from tenliner.games.rules import RULES
from tenliner.games.ui.canvas import BLACK, CYAN, GREEN, RED, WHITE, YELLOW, Area, colours
from tenliner.games.ui.dialog import Dialog
from tenliner.games.ui.page import PLAIN, Key, Page
from tenliner.games.ui.screen import Screen
from tenliner.games.ui.window import CellGrid, CellWindow, Needs, Pixel

_NEEDS = Needs(COLUMNS, ROWS, cell_height=8, margin=16)
_LARGEST_FIRST_SCALE = 3
_TEXT = colours(WHITE, BLACK, is_bright=False)
# Each game has an icon, a colour and a line of description.
_BILLING = {
    "minesweeper": ("smiling", YELLOW, "The desktop classic"),
    "minefield": ("flag_pointer", RED, "Any size, sharp tools"),
    "3d": ("cube", CYAN, "Up to a million blocks"),
}


@dataclass(frozen=True)
class LaunchRequest:
    """The game that the player has picked, and whether it is to be the ten-liner."""

    game: str
    is_basic: bool


_CHOICES = [LaunchRequest(game, is_basic) for game in RULES for is_basic in (False, True)]


class Launcher(Screen):
    """Runs until the player picks a game, which is then in `offer.choice`, or quits."""

    def __init__(self, last: LaunchRequest | None = None) -> None:
        self.window = CellWindow("tenliner", _NEEDS, _first_size)
        super().__init__()
        self.offer = _Offer()
        self.offer.focus = _CHOICES.index(last) if last else 0
        self.open(self.offer)

    def draw(self, page: Page) -> None:
        page.fill(Area(0, 0, page.columns, page.rows), _TEXT)
        if self.offer.choice and self.offer.choice.is_basic:
            page.write_centred(page.rows // 2, page.columns, "Packing the ten lines...", _TEXT)

    def show(self) -> None:
        self.window.surface.fill((0, 0, 0))
        self.window.show_over_picture(self.page)

    def dialogs_changed(self) -> None:
        # The key that chose a game must be up again, or the game would get it too.
        if not self.offer.is_open and not self.keys_down:
            self.is_open = False


def _first_size(room: Pixel) -> Pixel:
    return _NEEDS.pixels(min(_LARGEST_FIRST_SCALE, int(CellGrid(_NEEDS, room).scale)))


class _Offer(Dialog):
    """The list of games. It is a dialog that fills the screen, so that the keys can move among its buttons."""

    choice: LaunchRequest | None = None

    def draw(self, page: Page) -> None:
        page.origin = ((page.columns - COLUMNS) // 2, (page.rows - ROWS) // 2)
        _draw_enlarged(page, 1, 0, b"".join(map(glyph, "tenliner")), 2, colours(WHITE, BLACK))
        # Each sloping cell has one stripe as its paper and the next as its ink.
        stripes = (BLACK, RED, YELLOW, GREEN, CYAN, BLACK)
        attributes = [colours(ink, paper) for paper, ink in pairwise(stripes)]
        for y in range(2):
            page.put(26 - y, y, picture("slope") * 5, attributes)
        for row, (game, (icon, colour, line)) in enumerate(_BILLING.items()):
            y = 4 + 6 * row
            is_solid = icon == "smiling"
            _draw_enlarged(page, 1, y, picture(icon), 4, colours(BLACK, colour) if is_solid else colours(colour, BLACK))
            page.write(7, y, RULES[game].title, colours(colour if colour != RED else GREEN, BLACK))
            page.write(7, y + 1, line, _TEXT)
            x = page.button(7, y + 3, f" {row + 1} Play ", partial(self._choose, LaunchRequest(game, False)), PLAIN)
            page.button(x, y + 3, f" {row + 4} Ten-liner ", partial(self._choose, LaunchRequest(game, True)))
        page.write(1, ROWS - 2, "A ten-liner is ten lines", _TEXT)
        page.write(1, ROWS - 1, "of Sinclair BASIC.", _TEXT)
        page.button(COLUMNS - 7, ROWS - 1, " Quit ", self.close)

    def key(self, key: Key) -> bool:
        # The keys 1 to 3 are the native games, and 4 to 6 the ten-liners.
        numbered = dict(zip("142536", _CHOICES, strict=True))
        if key.name in numbered:
            self._choose(numbered[key.name])
        elif key.name in ("q", "escape"):
            self.close()
        return not self.is_open

    def _choose(self, choice: LaunchRequest) -> None:
        self.choice = choice
        self.close()


def _draw_enlarged(page: Page, x: int, y: int, pictures: bytes, scale: int, attribute: int) -> None:
    """Draws a row of 8x8 bitmaps, each over `scale` by `scale` cells."""
    bits = np.unpackbits(np.frombuffer(pictures, np.uint8)).reshape(-1, 8, 8)
    lines = np.packbits(np.hstack(list(bits)).repeat(scale, 0).repeat(scale, 1), axis=1)
    for row in range(scale):
        page.put(x, y + row, lines[8 * row : 8 * row + 8].T.tobytes(), attribute)
