"""Converts display memory to pixels, and to text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from emulator_shim.addresses import ATTRIBUTES, DISPLAY
from emulator_shim.machine.model import SPECTRUM_48K
from emulator_shim.machine.rom import font

COLUMNS = 32
ROWS = 24
# These sizes are in pixels.
BORDER_WIDTH = 32
BORDER_HEIGHT = 24
WIDTH = 8 * COLUMNS + 2 * BORDER_WIDTH
HEIGHT = 8 * ROWS + 2 * BORDER_HEIGHT
# A flashing cell swaps its colours after this many frames.
FLASH_FRAMES = 16

# A picture is HEIGHT rows of WIDTH indices into PALETTE.
Picture = NDArray[np.uint8]
# These are the eight colours in RGB, and then their bright forms. Bits 0, 1 and 2 of a colour are blue, red and green.
PALETTE = [
    (level * (colour >> 1 & 1), level * (colour >> 2 & 1), level * (colour & 1))
    for level in (0xD7, 0xFF)
    for colour in range(8)
]

BITMAP_SIZE = ATTRIBUTES - DISPLAY
# Display memory is ordered by third, then pixel line, then character row.
LINE_ORDER = np.array([y & 0xC0 | (y & 7) << 3 | y >> 3 & 7 for y in range(8 * ROWS)])
# The beam draws each row of the picture at these T-states of a frame.
_LINE_TIMES = SPECTRUM_48K.first_row + SPECTRUM_48K.row_tstates * (np.arange(HEIGHT) - BORDER_HEIGHT)
_SPECIAL_CHARACTERS = {"^": "↑", "`": "£", "\x7f": "©"}
_BLOCKS = " ▝▘▀▗▐▚▜▖▞▌▛▄▟▙█"


def flash_is_swapped(frame: int) -> bool:
    return bool(frame // FLASH_FRAMES % 2)


def render(display: bytes, border_changes: Sequence[tuple[int, int]], flash_swapped: bool = False) -> Picture:
    """Draws the 6912 bytes of a display inside its border. A change of the border is a T-state and a colour."""
    data = np.frombuffer(display, np.uint8)
    bitmap = data[:BITMAP_SIZE].reshape(-1, COLUMNS)[LINE_ORDER]
    attributes = data[BITMAP_SIZE:].reshape(ROWS, COLUMNS).repeat(8, 0)
    if flash_swapped:
        bitmap = bitmap ^ (attributes >> 7) * np.uint8(0xFF)
    bright = attributes >> 3 & 8
    ink = attributes & 7 | bright
    paper = attributes >> 3 & 7 | bright
    times, colours = np.array(border_changes).T
    border_of_row = colours[np.searchsorted(times, _LINE_TIMES, "right") - 1].astype(np.uint8)
    picture: Picture = border_of_row[:, None].repeat(WIDTH, 1)
    picture[BORDER_HEIGHT:-BORDER_HEIGHT, BORDER_WIDTH:-BORDER_WIDTH] = np.where(
        np.unpackbits(bitmap, axis=1), ink.repeat(8, 1), paper.repeat(8, 1)
    )
    return picture


def cell_bitmap(display: bytes, row: int, column: int) -> bytes:
    """Returns the eight bytes of a character cell."""
    start = (row & 0x18) << 8 | (row & 7) << 5 | column
    return display[start : start + 0x800 : 0x100]


def cell_attribute(display: bytes, row: int, column: int) -> int:
    return display[BITMAP_SIZE + row * COLUMNS + column]


def block_graphic(quarters: int) -> bytes:
    """Returns the eight bytes of the character 128 + `quarters`."""
    patterns = (0x00, 0x0F, 0xF0, 0xFF)
    top = patterns[quarters & 3]
    bottom = patterns[quarters >> 2]
    return bytes([top] * 4 + [bottom] * 4)


def screen_text(display: bytes, own_font: bytes = b"") -> list[str]:
    """Returns the 24 rows as text, read in the ROM's font or the program's, inverse or not. Any other cell is `?`."""
    characters: dict[bytes, str] = {}
    for glyphs in (own_font, font()):
        for index in reversed(range(len(glyphs) // 8)):
            glyph = glyphs[8 * index : 8 * index + 8]
            character = chr(32 + index)
            character = _SPECIAL_CHARACTERS.get(character, character)
            inverse = bytes(byte ^ 0xFF for byte in glyph)
            characters[inverse] = character
            characters[glyph] = character
    # A full block is an inverse space, as it is to SCREEN$.
    characters |= {block_graphic(quarters): _BLOCKS[quarters] for quarters in range(15)}
    return [
        "".join(characters.get(cell_bitmap(display, row, column), "?") for column in range(COLUMNS))
        for row in range(ROWS)
    ]
