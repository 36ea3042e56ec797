"""Takes a picture from a PNG."""

import io
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image

from tenliner.basic.errors import Fault, Place
from tenliner.language.pictures import CELL, TALLEST, TOO_LARGE, WIDEST, Picture, from_pixels

_LARGEST_SIDE = 1024
_HALF_OPAQUE = 128
_Colour = bytes
_CLEAR = bytes(4)


class _Unusable(Exception):
    pass


def cut_out(data: bytes, name: str, cells: Sequence[int], place: Place) -> Picture | Fault:
    """`cells` are its column and row, and then its width and height. With none it is the whole sheet."""
    try:
        return from_pixels(place, _pixels(data, cells))
    except _Unusable as error:
        return Fault(place, f"cannot use {name}: {error}")


def _pixels(data: bytes, cells: Sequence[int]) -> list[list[bool]]:
    sheet, paper = _sheet(data)
    width, height = len(sheet[0]), len(sheet)
    if not cells and (width % CELL or height % CELL):
        raise _Unusable(f"it is {width} by {height} pixels, which are no multiples of {CELL}")
    left, top, across, down = (CELL * each for each in (*cells, 1, 1)[:4]) if cells else (0, 0, width, height)
    if not (across and down) or across > WIDEST or down > TALLEST:
        raise _Unusable(TOO_LARGE if across and down else "a picture is at least one cell")
    if left + across > width or top + down > height:
        raise _Unusable(f"it has only {width // CELL} by {height // CELL} cells, which count from 0")
    rows = [row[left : left + across] for row in sheet[top : top + down]]
    if paper != _CLEAR and len(inks := {colour for row in rows for colour in row} - {paper}) > 1:
        raise _Unusable(f"this picture has {len(inks)} colours besides the background; it needs one, or transparency")
    return [[colour != paper for colour in row] for row in rows]


@lru_cache(maxsize=4)
def _sheet(data: bytes) -> tuple[list[list[_Colour]], _Colour]:
    """Its pixels, and its background: what is transparent, or else its commonest colour."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if max(image.size) > _LARGEST_SIDE:
                raise Image.DecompressionBombError
            width, raw = image.width, image.convert("RGBA").tobytes()
    except Image.DecompressionBombError:
        raise _Unusable(f"a sheet is at most {_LARGEST_SIDE} pixels each way") from None
    except (OSError, SyntaxError, ValueError):
        raise _Unusable("it is no PNG, or is damaged") from None
    colours = [raw[at : at + 4] if raw[at + 3] >= _HALF_OPAQUE else _CLEAR for at in range(0, len(raw), 4)]
    counts = Counter(colours)
    paper = _CLEAR if _CLEAR in counts else counts.most_common(1)[0][0]
    return [colours[at : at + width] for at in range(0, len(colours), width)], paper
