"""Makes the ray caster's textures: the digits on the discs and the emblems on the blocks, in the Spectrum's font."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tenliner.games.art import picture
from tenliner.games.three_d.rays import FIRST_PERCENT, FLAG, SPRITE_SIDE, SURE_MINE, TOO_MANY_FLAGS, WRONG_FLAG
from tenliner.games.ui.font import Ink, bold, cropped, ink_of

# These are the middles of a sprite's pixels along one axis, from -1 to 1.
_PIXEL_CENTRES = (np.arange(SPRITE_SIDE) + 0.5) / SPRITE_SIDE * 2 - 1


@cache
def sprites() -> NDArray[np.float32]:
    """Returns a mipmap for each sprite: the full size on the left, and copies of half the size to its right."""
    ring = np.clip((np.hypot(_PIXEL_CENTRES, _PIXEL_CENTRES[:, None]) - 0.9) * SPRITE_SIDE / 2, 0, 1)
    texts = [*map(str, range(TOO_MANY_FLAGS)), "!"]
    pictures = {}
    for look, text in enumerate(texts):
        half_size = (0.56, 0.62) if len(text) == 1 else (0.72, 0.46)
        pictures[look] = np.maximum(ring, _fitted(bold(text), *half_size))
    pictures[FLAG] = _fitted(ink_of(picture("flag_pointer")), 0.45, 0.52)
    pictures[WRONG_FLAG] = _fitted(bold("X"), 0.6, 0.6)
    pictures[SURE_MINE] = _fitted(ink_of(picture("mine")), 0.6, 0.6)
    for percent in range(100):
        text = str(percent)
        pictures[FIRST_PERCENT + percent] = _fitted(bold(text), 0.3 * len(text), 0.4)
    sheet = np.zeros((len(pictures), SPRITE_SIDE, 2 * SPRITE_SIDE), np.float32)
    copies = np.array([pictures[look] for look in range(len(pictures))])
    start = 0
    side = SPRITE_SIDE
    while side > 1:
        sheet[:, :side, start : start + side] = copies
        start += side
        side //= 2
        copies = copies.reshape(-1, side, 2, side, 2).mean(axis=(2, 4))
    return sheet


def _fitted(ink: Ink, half_width: float, half_height: float) -> Ink:
    """Crops the picture to its ink, and stretches it over the middle of a sprite."""
    ink = np.pad(cropped(ink), 1)
    height, width = ink.shape
    down = _source_indices(half_height, height)
    across = _source_indices(half_width, width)
    return np.asarray(ink[np.ix_(down, across)])


def _source_indices(half_extent: float, side: int) -> NDArray[np.int_]:
    """Returns, for each pixel along a sprite's axis, the pixel to copy from a picture with a blank border."""
    indices = (_PIXEL_CENTRES / half_extent + 1) / 2 * (side - 2) + 1
    return np.asarray(np.clip(indices, 0, side - 1), int)
