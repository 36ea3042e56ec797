"""A grid of character cells with one attribute each, as on a Spectrum, but of any size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emulator_shim.machine.screen import Picture
from tenliner.games.ui.font import TEXT_HEIGHT, character_bitmap

BLACK, BLUE, RED, MAGENTA, GREEN, CYAN, YELLOW, WHITE = range(8)
BRIGHT = 64
# `Canvas.pixels` gives this colour to a cell where nothing is drawn.
CLEAR = 16

# A spot is the column and the row of a cell.
Spot = tuple[int, int]


def colours(ink: int, paper: int, is_bright: bool = True) -> int:
    """Returns a Spectrum attribute byte."""
    return ink | paper << 3 | (BRIGHT if is_bright else 0)


class Area(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int = 1
    height: int = 1

    def holds(self, spot: Spot) -> bool:
        return 0 <= spot[0] - self.x < self.width and 0 <= spot[1] - self.y < self.height


class Canvas:
    """Cells to draw on. Coordinates count from `origin`, and drawing is clipped to the canvas.

    A `cell_height` above 8 pixels puts space between the lines of text.
    """

    def __init__(self, columns: int, rows: int, cell_height: int) -> None:
        self.columns = columns
        self.rows = rows
        self.origin = (0, 0)
        self.attributes = np.zeros((rows, columns), np.uint8)
        self.is_drawn = np.zeros((rows, columns), np.bool_)
        self.bitmap = np.zeros((rows, columns, cell_height), np.uint8)
        self._cell_height = cell_height

    def placed(self, area: Area) -> Area:
        """Returns the area counted from the canvas's corner instead of from `origin`."""
        return area._replace(x=area.x + self.origin[0], y=area.y + self.origin[1])

    def fill(self, area: Area, attribute: int) -> None:
        cells = self._cells(area)
        self.bitmap[cells] = 0
        self.attributes[cells] = attribute
        self.is_drawn[cells] = True

    def write(self, x: int, y: int, text: str, attribute: int) -> None:
        self._put(x, y, b"".join(map(character_bitmap, text)), TEXT_HEIGHT, attribute)

    def write_centred(self, y: int, width: int, text: str, attribute: int) -> None:
        self.write((width - len(text)) // 2, y, text, attribute)

    def put(self, x: int, y: int, pictures: bytes, attribute: int | list[int]) -> None:
        """Draws a row of 8x8 bitmaps, with one attribute for all or a list with one for each."""
        self._put(x, y, pictures, 8, attribute)

    def _put(self, x: int, y: int, bitmaps: bytes, height: int, attribute: int | list[int]) -> None:
        """Draws a row of bitmaps of this height. Each is centred in its cell, and cropped if it is too tall."""
        area = Area(x, y, len(bitmaps) // height)
        self.fill(area, 0)
        cells = self._cells(area)
        lines = min(height, self._cell_height)
        target = self.bitmap[cells][..., _middle(lines, self._cell_height)]
        hidden = max(0, -self.placed(area).x)
        shown = slice(hidden, hidden + target.shape[1])
        target[...] = np.frombuffer(bitmaps, np.uint8).reshape(-1, height)[shown, _middle(lines, height)]
        self.attributes[cells] = attribute[shown] if isinstance(attribute, list) else attribute

    def underline(self, area: Area) -> None:
        self.bitmap[self._cells(area)][..., -1] = 0xFF

    def outline(self, area: Area) -> None:
        """Draws a line just inside the area, in each cell's ink."""
        self.underline(area._replace(y=area.y + area.height - 1, height=1))
        self.bitmap[self._cells(area._replace(height=1))][..., 0] = 0xFF
        self.bitmap[self._cells(area._replace(width=1))] |= 0x80
        self.bitmap[self._cells(area._replace(x=area.x + area.width - 1, width=1))] |= 0x01

    def pixels(self, rows: slice = slice(None)) -> Picture:
        """Returns some rows of cells as pixels, which are indices into the Spectrum's palette or CLEAR."""
        attributes = self.attributes[rows]
        bright = attributes >> 3 & 8

        def widened(colour: NDArray[np.integer]) -> Picture:
            """Repeats each cell's colour across its 8 pixels."""
            return np.where(self.is_drawn[rows], colour & 7 | bright, CLEAR).repeat(8, 1)[:, None]

        is_ink = np.unpackbits(self.bitmap[rows].transpose(0, 2, 1), axis=2)
        pixels = np.where(is_ink, widened(attributes), widened(attributes >> 3))
        return pixels.reshape(-1, 8 * self.columns).astype(np.uint8)

    def row_contents(self) -> list[bytes]:
        """Returns bytes for each row of cells, which are equal for two rows that look alike."""
        rows = zip(self.bitmap, self.attributes, self.is_drawn, strict=True)
        return [b"".join(map(np.ndarray.tobytes, row)) for row in rows]

    def _cells(self, area: Area) -> tuple[slice, slice]:
        x, y, width, height = self.placed(area)
        return slice(max(0, y), max(0, y + height)), slice(max(0, x), max(0, x + width))


def _middle(count: int, total: int) -> slice:
    return slice((total - count) // 2, (total + count) // 2)
