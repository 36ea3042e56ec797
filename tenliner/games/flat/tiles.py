"""Draws one cell of a flat board, at any size."""

from functools import lru_cache
from typing import NamedTuple

from emulator_shim.host.display import pygame
from tenliner.games.art import picture
from tenliner.games.ui.font import bold, ink_of
from tenliner.games.ui.shapes import LIGHT, badge, bevel, channels, filled, stamp

COVERED_GREY = 0xACACAC
OPEN_GREY = 0xE6E6E6
_GRID_GREY = 0xB8B8B8
_CURSOR_BLUE = 0x0040FF


class Tile(NamedTuple):
    """The look of a cell. Its colours are 0xRRGGBB."""

    paper: int
    is_raised: bool
    # The symbol is "flag", "mine", or text.
    symbol: str = ""
    ink: int = 0
    is_crossed_out: bool = False
    # A hint about two numbers puts a letter on each.
    letter: str = ""
    has_cursor: bool = False
    is_cursor_lit: bool = False


@lru_cache(512)
def tile_image(tile: Tile, side: int) -> pygame.Surface:
    surface = filled((side, side), tile.paper)
    whole = surface.get_rect()
    edge = max(1, round(side / 14))
    if tile.is_raised:
        bevel(surface, whole, edge, is_raised=True)
    else:
        pygame.draw.lines(surface, channels(_GRID_GREY), False, [whole.bottomleft, whole.topleft, whole.topright])
    if tile.has_cursor:
        _draw_cursor(surface, tile.is_cursor_lit, edge)
    if tile.symbol:
        _draw_symbol(surface, tile)
    if tile.is_crossed_out:
        stamp(surface, bold("X"), 0x000000, whole.scale_by(0.7, 0.7))
    if tile.letter:
        surface.blit(badge(tile.letter, round(0.36 * side)), (0, 0))
    return surface


def _draw_cursor(surface: pygame.Surface, is_lit: bool, edge: int) -> None:
    """Draws a frame, and brightens the tile if the cursor is lit. The frame stays, so the eye never loses it."""
    if is_lit:
        surface.fill((50, 50, 70), special_flags=pygame.BLEND_RGB_ADD)
    pygame.draw.rect(surface, channels(_CURSOR_BLUE if is_lit else 0x000000), surface.get_rect(), edge + is_lit)


def _draw_symbol(surface: pygame.Surface, tile: Tile) -> None:
    whole = surface.get_rect()
    if tile.symbol == "flag":
        box = whole.scale_by(0.58, 0.58)
        shadow = max(1, whole.width // 28)
        stamp(surface, ink_of(picture("flag")), 0x000000, box.move(shadow, shadow))
        stamp(surface, ink_of(picture("flag")), tile.ink, box)
    elif tile.symbol == "mine":
        # The picture has a hole for the glint, which shows what is under it.
        surface.fill(channels(LIGHT), whole.scale_by(0.4, 0.4))
        stamp(surface, ink_of(picture("mine")), tile.ink, whole.scale_by(0.7, 0.7))
    else:
        box = whole.scale_by(0.86, 0.54)
        # Several characters are drawn tall and narrow, or they would be too small to read.
        stamp(surface, bold(tile.symbol).repeat(2 if len(tile.symbol) > 1 else 1, 0), tile.ink, box)
