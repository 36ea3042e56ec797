"""The games' lettering: the Spectrum's own font, with accents and a bold form added."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from emulator_shim.host.display import pygame
from emulator_shim.machine.rom import glyph

# An ink array holds how much ink is on each pixel, from 0 to 1.
Ink = NDArray[np.float64]

# A character has this many lines of pixels: the ROM's eight, and two above and two below for accents.
TEXT_HEIGHT = 12
_BASELINE = 9
# Each accent is two lines of pixels.
_ACCENTS_ABOVE = {
    "\N{COMBINING GRAVE ACCENT}": (0b00100000, 0b00010000),
    "\N{COMBINING ACUTE ACCENT}": (0b00001000, 0b00010000),
    "\N{COMBINING CIRCUMFLEX ACCENT}": (0b00010000, 0b00101000),
    "\N{COMBINING TILDE}": (0b00110100, 0b01011000),
    "\N{COMBINING MACRON}": (0b00000000, 0b00111100),
    "\N{COMBINING BREVE}": (0b01000100, 0b00111000),
    "\N{COMBINING DOT ABOVE}": (0b00000000, 0b00010000),
    "\N{COMBINING DIAERESIS}": (0b00000000, 0b00101000),
    "\N{COMBINING RING ABOVE}": (0b00011000, 0b00011000),
    "\N{COMBINING DOUBLE ACUTE ACCENT}": (0b00010010, 0b00100100),
    "\N{COMBINING CARON}": (0b00101000, 0b00010000),
}
_ACCENTS_BELOW = {
    "\N{COMBINING CEDILLA}": (0b00001000, 0b00110000),
    "\N{COMBINING COMMA BELOW}": (0b00010000, 0b00100000),
    "\N{COMBINING DOT BELOW}": (0b00000000, 0b00010000),
    "\N{COMBINING OGONEK}": (0b00001000, 0b00000110),
}
# Unicode does not split these common letters into a plain letter and an accent. Each has eight lines of pixels.
_EXTRA_LETTERS = {
    "ß": "00 38 44 58 44 44 58 40",
    "æ": "00 00 6c 12 7e 90 6e 00",
    "Æ": "00 3e 50 5c 70 50 5e 00",
    "ø": "00 02 3c 4c 54 64 78 80",
    "Ø": "02 3c 46 4a 52 62 3c 40",
    "ł": "00 10 14 18 30 50 0c 00",
    "Ł": "00 20 28 30 60 a0 3e 00",
}
# At this size, the capitals of pygame's font are about as tall as the ROM's.
_FALLBACK_SIZE = 14


@cache
def character_bitmap(character: str) -> bytes:
    """Returns the TEXT_HEIGHT lines of any character."""
    decomposed = unicodedata.normalize("NFD", character)
    letter = decomposed[0]
    accents = decomposed[1:]
    if letter in _EXTRA_LETTERS:
        shape = bytes.fromhex(_EXTRA_LETTERS[letter])
    elif " " <= letter <= "~":
        shape = glyph(letter)
    else:
        return _from_pygames_font(character)
    lines = bytearray(bytes(2) + shape + bytes(2))
    if letter in "ij" and any(accent in _ACCENTS_ABOVE for accent in accents):
        # The accent takes the place of the dot.
        lines[:4] = bytes(4)
    for accent in accents:
        if accent in _ACCENTS_ABOVE:
            letter_top = TEXT_HEIGHT - len(lines.lstrip(b"\0"))
            top = max(0, letter_top - 3)
            lines[top : top + 2] = _ACCENTS_ABOVE[accent]
        elif accent in _ACCENTS_BELOW:
            lines[_BASELINE : _BASELINE + 2] = _ACCENTS_BELOW[accent]
    return bytes(lines)


def _from_pygames_font(character: str) -> bytes:
    """Draws a letter that the ROM has nothing like, such as Ж, squeezed into one cell."""
    pygame.font.init()
    font = pygame.font.Font(None, _FALLBACK_SIZE)
    # The space is there because pygame refuses to render text that has no width, such as a lone accent.
    rendered = font.render(f"{character} ", False, "white")
    width = max(1, rendered.get_bounding_rect().right)
    letter = rendered.subsurface(0, 0, width, rendered.get_height())
    cell = pygame.Surface((8, TEXT_HEIGHT))
    cell.blit(pygame.transform.scale(letter, (min(7, width), letter.get_height())), (0, _BASELINE - font.get_ascent()))
    return np.packbits(pygame.surfarray.array_red(cell).T).tobytes()


def ink_of(bitmap: bytes) -> Ink:
    """Returns the pixels of an 8x8 bitmap."""
    return np.unpackbits(np.frombuffer(bitmap, np.uint8)).reshape(8, 8).astype(np.float64)


@cache
def bold(text: str) -> Ink:
    """Returns ASCII text at twice its size, with thicker strokes."""
    # The font's zero has a stroke through it, which at a distance makes it an 8.
    ink = np.hstack([ink_of(glyph(letter)) for letter in text.replace("0", "O")]).repeat(2, 0).repeat(2, 1)
    ink = np.maximum(ink, np.roll(ink, 1, 0))
    return np.maximum(ink, np.roll(ink, 1, 1))


def cropped(ink: Ink) -> Ink:
    """Returns the smallest rectangle that holds all the ink."""
    rows = np.flatnonzero(ink.any(axis=1))
    columns = np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
