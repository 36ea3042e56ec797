"""A window of any size that is divided into character cells, which are laid over a picture at full resolution."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from emulator_shim.host.display import pygame
from emulator_shim.host.window import HostWindow
from emulator_shim.machine.screen import PALETTE
from tenliner.games.ui.canvas import CLEAR, Area, Canvas, Spot
from tenliner.games.ui.font import TEXT_HEIGHT

Pixel = tuple[int, int]
# A sizer returns the size that a window should have, given the most that it may have.
Sizer = Callable[[Pixel], Pixel]

# A window leaves this share of the desktop's width and height free, and a larger one of a tall desktop's height.
_SPARE_SHARE = 0.06
_SPARE_SHARE_IF_TALL = 0.11
_TALL_DESKTOP = 900
# This colour key marks where no cell is drawn. The Spectrum's palette does not have it.
_SEE_THROUGH = (1, 2, 3)


class Needs(NamedTuple):
    """The fewest cells that a screen fits in. A cell's height and the margin are in pixels, before enlargement."""

    columns: int
    rows: int
    cell_height: int = TEXT_HEIGHT
    margin: int = 0

    def pixels(self, scale: float = 1) -> Pixel:
        width = 8 * self.columns + 2 * self.margin
        height = self.cell_height * self.rows + 2 * self.margin
        return int(width * scale), int(height * scale)


@dataclass(frozen=True)
class CellGrid:
    """The character cells of a window of `size` pixels. They are as large as `needs` allows, and as many as fit."""

    needs: Needs
    size: Pixel

    @cached_property
    def scale(self) -> float:
        """The enlargement. Where the window allows, it is whole, so that all pixels of the font are the same size."""
        least_width, least_height = self.needs.pixels()
        scale = max(1, min(self.size[0] / least_width, self.size[1] / least_height))
        return int(scale) if scale >= 2 else scale

    @cached_property
    def cell_size(self) -> Pixel:
        return int(8 * self.scale), int(self.needs.cell_height * self.scale)

    @cached_property
    def columns(self) -> int:
        return max(self.needs.columns, self._count(0))

    @cached_property
    def rows(self) -> int:
        return max(self.needs.rows, self._count(1))

    def rect(self, area: Area) -> pygame.Rect:
        """Returns the pixels that an area of cells covers."""
        width, height = self.cell_size
        left, top = self._corner
        return pygame.Rect(left + area.x * width, top + area.y * height, area.width * width, area.height * height)

    def spot_at(self, pixel: Pixel) -> Spot:
        width, height = self.cell_size
        left, top = self._corner
        return (pixel[0] - left) // width, (pixel[1] - top) // height

    def _count(self, axis: int) -> int:
        return int(self.size[axis] - 2 * self.needs.margin * self.scale) // self.cell_size[axis]

    @cached_property
    def _corner(self) -> Pixel:
        width, height = self.cell_size
        return max(0, self.size[0] - self.columns * width) // 2, max(0, self.size[1] - self.rows * height) // 2


# A sprite is a surface and the place of its top left corner. Its surface must never be drawn on again.
Sprite = tuple[pygame.Surface, Pixel]


class CellWindow(HostWindow):
    """The window of a native game or the launcher. If it replaces one that fills the screen, it does so too."""

    def __init__(self, title: str, needs: Needs, sizer: Sizer) -> None:
        previous = pygame.display.get_surface()
        was_full_screen = bool(previous and previous.get_flags() & pygame.FULLSCREEN)
        # Without this, a window that grows would keep its corner and run off the desktop.
        os.environ.setdefault("SDL_VIDEO_CENTERED", "1")
        super().__init__(title, lambda *_: sizer(_room_on_desktop()))
        self._cells = CellGrid(needs, pygame.display.get_window_size())
        # The window has this size until the player resizes it.
        self._chosen_size = self._windowed_size
        self._last_size = (0, 0)
        # For each row of cells, this keeps what it last held and its enlarged pixels.
        self._rows: dict[int, tuple[bytes, pygame.Surface]] = {}
        self._shown: set[Sprite] = set()
        if was_full_screen:
            self.toggle_full_screen()

    @property
    def cells(self) -> CellGrid:
        size = pygame.display.get_window_size()
        if size != self._cells.size:
            self._cells = CellGrid(self._cells.needs, size)
        return self._cells

    @property
    def surface(self) -> pygame.Surface:
        surface = pygame.display.get_surface()
        assert surface
        return surface

    def refit(self, sizer: Sizer) -> None:
        """Gives the window a new size, unless the player has chosen one."""
        size = sizer(_room_on_desktop())
        if pygame.display.get_window_size() == self._chosen_size != size:
            self._chosen_size = size
            pygame.display.set_mode(size, pygame.RESIZABLE)
            self.forget_picture()

    def forget_picture(self) -> None:
        """Runs when the window has been resized or exposed. A window too small for the controls grows again."""
        self._shown = set()
        size = pygame.display.get_window_size()
        least_width, least_height = self._cells.needs.pixels()
        large_enough = max(size[0], least_width), max(size[1], least_height)
        # A window manager that refuses is not asked a second time.
        if size != large_enough and size != self._last_size:
            pygame.display.set_mode(large_enough, pygame.RESIZABLE)
        self._last_size = size

    def sprites_of(self, canvas: Canvas) -> list[Sprite]:
        """Returns a sprite for each row of cells. Only the rows that have changed are enlarged again."""
        cells = self.cells
        sprites = []
        for row, contents in enumerate(canvas.row_contents()):
            if not canvas.is_drawn[row].any():
                continue
            rect = cells.rect(Area(0, row, canvas.columns))
            last_contents, strip = self._rows.get(row, (None, None))
            if not strip or last_contents != contents or strip.get_size() != rect.size:
                small = pygame.surfarray.make_surface(canvas.pixels(slice(row, row + 1)).T)
                small.set_palette([*PALETTE[:CLEAR], _SEE_THROUGH])
                strip = pygame.transform.scale(small.convert(), rect.size)
                strip.set_colorkey(_SEE_THROUGH, pygame.RLEACCEL)
                self._rows[row] = contents, strip
            sprites.append((strip, rect.topleft))
        return sprites

    def show_over_picture(self, canvas: Canvas) -> None:
        """Lays the cells over what has been drawn on `surface`, and shows the whole window."""
        self.surface.blits(self.sprites_of(canvas), doreturn=False)
        pygame.display.flip()

    def show(self, sprites: Sequence[Sprite]) -> None:
        """Shows sprites, of which the first covers the window. Only the rectangle that has changed is drawn."""
        current = set(sprites)
        changed = [image.get_rect(topleft=corner) for image, corner in current ^ self._shown]
        self._shown = current
        if changed:
            dirty = changed[0].unionall(changed)
            self.surface.set_clip(dirty)
            self.surface.blits(sprites, doreturn=False)
            self.surface.set_clip(None)
            pygame.display.update(dirty)


def _room_on_desktop() -> Pixel:
    width, height = pygame.display.get_desktop_sizes()[0]
    spare_height = _SPARE_SHARE_IF_TALL if height >= _TALL_DESKTOP else _SPARE_SHARE
    return int(width * (1 - _SPARE_SHARE)), int(height * (1 - spare_height))
