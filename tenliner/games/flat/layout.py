"""Places a flat game in its window, so that the board is as large as it can be.

From the top there are a title and a menu bar, two rows for the counters, the board, three lines of text, and buttons.
The *frame* is the window within the window, which holds all but the text and the buttons.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from emulator_shim.host.display import pygame
from tenliner.games.grid import Position
from tenliner.games.presets import Size
from tenliner.games.ui.canvas import Area
from tenliner.games.ui.window import CellGrid, Needs, Pixel

NEEDS = Needs(columns=48, rows=26, margin=6)
MESSAGE_ROWS = 3
_ROWS_ABOVE = 4
_ROWS_BELOW = MESSAGE_ROWS + 1
# Minefield's menu bar needs this many columns.
_NARROWEST_FRAME = 32
# These are in pixels, before enlargement. The padding lies between the board and the frame.
_PADDING = 6
_LARGEST_TILE = 64


@dataclass(frozen=True)
class Layout:
    """The places of the frame and of a board of `board_size` cells."""

    cells: CellGrid
    board_size: Size

    @cached_property
    def tile_side(self) -> int:
        cells = self.cells
        room = cells.rect(Area(0, 0, cells.columns - 2, cells.rows - _ROWS_ABOVE - _ROWS_BELOW))
        width, height = self.board_size
        widest = (room.width - 2 * self._padding) // width
        tallest = (room.height - 2 * self._padding) // height
        return min(widest, tallest, int(_LARGEST_TILE * cells.scale))

    @cached_property
    def frame(self) -> Area:
        cells = self.cells
        columns, rows = (
            math.ceil((count * self.tile_side + 2 * self._padding) / cell_side)
            for count, cell_side in zip(self.board_size, cells.cell_size, strict=True)
        )
        columns = max(columns, _NARROWEST_FRAME)
        # With an even width, the face can be in the very middle.
        columns += columns % 2
        rows += _ROWS_ABOVE
        return Area((cells.columns - columns) // 2, (cells.rows - _ROWS_BELOW - rows) // 2, columns, rows)

    @cached_property
    def board(self) -> pygame.Rect:
        frame = self.frame
        room = self.cells.rect(Area(frame.x, frame.y + _ROWS_ABOVE, frame.width, frame.height - _ROWS_ABOVE))
        board = pygame.Rect(0, 0, self.board_size[0] * self.tile_side, self.board_size[1] * self.tile_side)
        board.center = room.center
        return board

    @cached_property
    def corners(self) -> dict[Position, Pixel]:
        """The top left pixel of each cell of the board."""
        width, height = self.board_size
        left, top = self.board.topleft
        side = self.tile_side
        return {(x, y): (left + x * side, top + y * side) for y in range(height) for x in range(width)}

    def position_at(self, pixel: Pixel) -> Position | None:
        if not self.board.collidepoint(pixel):
            return None
        return (pixel[0] - self.board.x) // self.tile_side, (pixel[1] - self.board.y) // self.tile_side

    def header(self, x: int, width: int) -> Area:
        """Returns an area of the counters' rows, from column `x` of the frame. A negative `x` counts from the right."""
        return Area(self.frame.x + x % self.frame.width, self.frame.y + 2, width, 2)

    def header_rect(self, area: Area) -> pygame.Rect:
        """Returns the pixels of a counter or a button in such an area, which keeps clear of the bar above it."""
        rect = self.cells.rect(area)
        gap = self._padding // 2
        return pygame.Rect(rect.x, rect.y + gap, rect.width, rect.height - gap)

    @property
    def _padding(self) -> int:
        return int(_PADDING * self.cells.scale)


def window_size(board_size: Size, room: Pixel) -> Pixel:
    """Returns the size of a window that fits closely around the largest board for which there is room."""
    cells = CellGrid(NEEDS, room)
    frame = Layout(cells, board_size).frame
    columns = max(NEEDS.columns, frame.width + 2)
    rows = max(NEEDS.rows, frame.height + _ROWS_BELOW)
    return NEEDS._replace(columns=columns, rows=rows).pixels(int(cells.scale))
