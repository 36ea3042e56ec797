"""Draws text in the Spectrum's font, for an entry's pictures."""

import unicodedata
from typing import NamedTuple

import numpy as np

from emulator_shim.machine.rom import font
from emulator_shim.machine.screen import Picture, block_graphic
from tenliner.basic.charset import CODES, FIRST_UDG

# The code of the first block graphic.
FIRST_BLOCK = 0x80


class Colours(NamedTuple):
    """Two indexes into the Spectrum's palette, in which 8 and above are bright."""

    paper: int
    ink: int


class Glyphs:
    """Draws text with the ROM's font, the block graphics and the program's UDGs."""

    def __init__(self, graphics: bytes = b"") -> None:
        blocks = b"".join(map(block_graphic, range(FIRST_UDG - FIRST_BLOCK)))
        self._bits = np.unpackbits(np.frombuffer(font() + blocks + graphics, np.uint8)).reshape(-1, 8, 8)

    def codes(self, codes: bytes, colours: Colours) -> Picture:
        bits = np.hstack([self._bits[code - ord(" ")] for code in codes])
        # A bit of 0 picks the paper, and a bit of 1 the ink.
        pixels: Picture = np.array(colours, np.uint8)[bits]
        return pixels

    def text(self, text: str, colours: Colours) -> Picture:
        return self.codes(bytes(CODES.get(character, ord("?")) for character in text), colours)


def without_accents(text: str) -> str:
    """Returns the text with plain letters, as the Spectrum has no accents."""
    return "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
