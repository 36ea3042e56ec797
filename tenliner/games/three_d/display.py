"""The 3D game's window, and the places of the picture and the zoom bar in it."""

from emulator_shim.host.display import pygame
from tenliner.games.three_d.panel import picture_area, zoom_bar
from tenliner.games.ui.window import CellWindow, Needs, Pixel

_NEEDS = Needs(columns=60, rows=30)
# The window opens with this many pixels if the desktop has room.
_FIRST_SIZE = (960, 720)


def _first_size(room: Pixel) -> Pixel:
    return min(_FIRST_SIZE[0], room[0]), min(_FIRST_SIZE[1], room[1])


class Display(CellWindow):
    """A window with the 3D game's picture in it."""

    def __init__(self, title: str) -> None:
        super().__init__(title, _NEEDS, _first_size)

    @property
    def picture_rect(self) -> pygame.Rect:
        return self.cells.rect(picture_area(self.cells.columns, self.cells.rows))

    @property
    def zoom_bar_rect(self) -> pygame.Rect:
        return self.cells.rect(zoom_bar(self.cells.columns, self.cells.rows))
