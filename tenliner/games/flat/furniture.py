"""Draws what surrounds a flat board: the desktop, the frame, the counters and the buttons with pictures.

The images are cached, because the window tells by their identity what has changed.
"""

from functools import lru_cache

import numpy as np

from emulator_shim.host.display import pygame
from emulator_shim.machine.screen import PALETTE
from tenliner.games.art import picture
from tenliner.games.flat.layout import Layout
from tenliner.games.ui.font import bold, ink_of
from tenliner.games.ui.shapes import bevel, channels, filled, stamp
from tenliner.games.ui.window import Pixel

PANEL_GREY = 0xC8C8C8
_BLACK = 0x000000
_YELLOW = 0xFFFF00
# The face is drawn this many times too large and then shrunk, which smooths its outline.
_OVERSAMPLING = 4


@lru_cache(2)
def backdrop(layout: Layout, border: int, desktop: int, panel: int) -> pygame.Surface:
    """Returns the whole window with an empty frame. `border` and `desktop` are colours of the Spectrum."""
    surface = pygame.Surface(layout.cells.size)
    line = int(layout.cells.scale)
    surface.fill(PALETTE[border])
    surface.fill(PALETTE[desktop], surface.get_rect().inflate(-4 * line, -4 * line))
    frame = layout.cells.rect(layout.frame)
    # The outline's foot must lie within the frame's own cells, or the text below would cover it.
    frame.height -= line
    surface.fill(channels(_BLACK), frame.inflate(2 * line, 2 * line))
    surface.fill(channels(panel), frame)
    bevel(surface, layout.board.inflate(4 * line, 4 * line), 2 * line, is_raised=False)
    return surface


@lru_cache(8)
def counter(digits: str, size: Pixel, ink: int, paper: int) -> pygame.Surface:
    """Returns a sunken box with digits in it. A digit keeps its place whatever the others are."""
    surface = filled(size, paper)
    bevel(surface, surface.get_rect(), max(1, size[1] // 18), is_raised=False)
    inside = surface.get_rect().scale_by(0.88, 0.6)
    pitch = inside.width / len(digits)
    for index, digit in enumerate(digits):
        if digit != " ":
            box = pygame.Rect(inside.x + index * pitch, inside.y, pitch, inside.height)
            stamp(surface, bold(digit), ink, box.scale_by(0.86, 1))
    return surface


@lru_cache(16)
def icon(name: str, size: Pixel, ink: int, paper: int) -> pygame.Surface:
    surface = filled(size, paper)
    stamp(surface, ink_of(picture(name)), ink, surface.get_rect().scale_by(0.6, 0.6))
    return surface


@lru_cache(16)
def icon_button(name: str, size: Pixel, ink: int, paper: int, is_down: bool) -> pygame.Surface:
    surface = icon(name, size, ink, paper).copy()
    bevel(surface, surface.get_rect(), max(1, size[1] // 14), is_raised=not is_down)
    return surface


@lru_cache(4)
def title_button(name: str, size: Pixel, is_down: bool) -> pygame.Surface:
    surface = filled(size, PANEL_GREY)
    # The picture's outer pixels are its edges on a Spectrum, and a bevel takes their place here.
    stamp(surface, ink_of(picture(name))[1:-1, 1:-1], _BLACK, surface.get_rect().scale_by(0.5, 0.5))
    bevel(surface, surface.get_rect(), max(1, size[1] // 12), is_raised=not is_down)
    return surface


@lru_cache(8)
def face_button(name: str, side: int, is_down: bool) -> pygame.Surface:
    """Returns a button with a round, outlined face that has the features of the named picture."""
    surface = filled((_OVERSAMPLING * side, _OVERSAMPLING * side), PANEL_GREY)
    whole = surface.get_rect()
    pygame.draw.circle(surface, channels(_BLACK), whole.center, 0.42 * whole.width)
    pygame.draw.circle(surface, channels(_YELLOW), whole.center, 0.38 * whole.width)
    # The picture's corners are inked to round it off on a Spectrum, and are left out here.
    rows, columns = np.nonzero(ink_of(picture(name)))
    dot = whole.width // 12
    for x, y in zip((columns - 3.5).tolist(), (rows - 3.5).tolist(), strict=True):
        if x * x + y * y < 16:
            corner = (whole.centerx + (x - 0.5) * dot, whole.centery + (y - 0.5) * dot)
            surface.fill(channels(_BLACK), (corner, (dot, dot)))
    surface = pygame.transform.smoothscale(surface, (side, side))
    bevel(surface, surface.get_rect(), max(1, side // 18), is_raised=not is_down)
    return surface
