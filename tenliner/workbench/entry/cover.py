"""Draws the cover picture for itch.io: the screenshot over a band with the title and the author."""

from collections.abc import Mapping

import numpy as np

from emulator_shim.machine.screen import BORDER_HEIGHT, ROWS, Picture
from emulator_shim.tracing.capture import png
from tenliner.workbench.entry.lettering import Colours, Glyphs, without_accents

# All sizes are in pixels. This is the size that itch.io recommends.
_WIDTH = 630
_HEIGHT = 500
# The screen is at twice its size, with this much of the border above and below it.
_BORDER = 12
_BAND_TOP = 2 * 8 * ROWS + 2 * _BORDER
_MARGIN = 20
_CELL = 8
# The Spectrum's four stripes are in the band's right corner: bright red, yellow, green and cyan.
_STRIPES = (10, 14, 12, 13)
_STRIPE_WIDTH = 12
_TEXT_WIDTH = 520
_TITLE = Colours(paper=0, ink=15)
_BYLINE = Colours(paper=0, ink=13)


def cover_picture(screenshot: Picture, facts: Mapping[str, str]) -> bytes:
    """Returns the cover as a PNG file."""
    cover = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    doubled = screenshot.repeat(2, 0).repeat(2, 1)
    top = 2 * BORDER_HEIGHT - _BORDER
    left = (doubled.shape[1] - _WIDTH) // 2
    cover[:_BAND_TOP] = doubled[top : top + _BAND_TOP, left : left + _WIDTH]
    cover[_BAND_TOP : _BAND_TOP + 2] = _TITLE.ink
    for row in range(_BAND_TOP + 2, _HEIGHT):
        start = _WIDTH - len(_STRIPES) * _STRIPE_WIDTH - (row - _BAND_TOP) // 3
        cover[row, start : start + len(_STRIPES) * _STRIPE_WIDTH] = np.repeat(_STRIPES, _STRIPE_WIDTH)
    _write(cover, facts["title"], _TITLE, middle=_BAND_TOP + 32, largest=4)
    byline = f"by {facts['author']}" if "author" in facts else f"Ten lines of BASIC, {facts['category']}"
    _write(cover, byline, _BYLINE, middle=_BAND_TOP + 70, largest=2)
    return png(cover, scale=1)


def _write(cover: Picture, text: str, colours: Colours, middle: int, largest: int) -> None:
    """Writes one row of text, at the largest scale at which it fits. A text that fits at none is cut short."""
    text = " ".join(without_accents(text).split()) or "?"
    columns = _TEXT_WIDTH // _CELL
    if len(text) > columns:
        text = text[: columns - 3] + "..."
    scale = min(largest, _TEXT_WIDTH // (_CELL * len(text)))
    pixels = Glyphs().text(text, colours).repeat(scale, 0).repeat(scale, 1)
    height, width = pixels.shape
    top = middle - height // 2
    cover[top : top + height, _MARGIN : _MARGIN + width] = pixels
