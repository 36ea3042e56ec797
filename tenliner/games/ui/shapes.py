"""Draws at the window's own resolution: enlarged bitmaps, bevels and the letters of a hint. Colours are 0xRRGGBB."""

import math
from functools import lru_cache

import numpy as np

from emulator_shim.host.display import pygame
from tenliner.games.ui.font import Ink, bold, cropped

LIGHT = 0xFFFFFF
SHADE = 0x606060


def channels(colour: int) -> tuple[int, int, int]:
    return colour >> 16, colour >> 8 & 255, colour & 255


def filled(size: tuple[int, int], colour: int) -> pygame.Surface:
    surface = pygame.Surface(size)
    surface.fill(channels(colour))
    return surface


def stamp(surface: pygame.Surface, ink: Ink, colour: int, box: pygame.Rect) -> None:
    """Draws ink in the middle of a box, as large as fits without changing its shape."""
    ink = cropped(ink)
    height, width = ink.shape
    scale = min(box.width / width, box.height / height)
    image = pygame.Surface((width, height), pygame.SRCALPHA)
    image.fill(channels(colour))
    pygame.surfarray.pixels_alpha(image)[:] = (255 * ink.T).astype(np.uint8)
    # The image is enlarged by a whole number and then shrunk a little, so only the seams between pixels blend.
    large = pygame.transform.scale_by(image, max(1, math.ceil(scale)))
    image = pygame.transform.smoothscale(large, (round(width * scale), round(height * scale)))
    surface.blit(image, image.get_rect(center=box.center))


def bevel(surface: pygame.Surface, rect: pygame.Rect, width: int, is_raised: bool) -> None:
    """Draws light and shade along the inside of a rectangle's edges."""
    upper, lower = (LIGHT, SHADE) if is_raised else (SHADE, LIGHT)
    for inset in range(width):
        ring = rect.inflate(-2 * inset, -2 * inset)
        left = ring.left
        top = ring.top
        right = ring.right - 1
        bottom = ring.bottom - 1
        pygame.draw.lines(surface, channels(upper), False, [(left, bottom), (left, top), (right, top)])
        pygame.draw.lines(surface, channels(lower), False, [(left, bottom), (right, bottom), (right, top)])


@lru_cache(8)
def badge(letter: str, side: int) -> pygame.Surface:
    """Returns the small square that names a number in a hint."""
    surface = filled((side, side), 0x000000)
    stamp(surface, bold(letter), LIGHT, surface.get_rect().scale_by(0.68, 0.68))
    return surface
