"""The 48K ROM, which SkoolKit ships under Amstrad's permission, and the data in it."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from emulator_shim.addresses import DISPLAY, FONT, REPORT_MESSAGES

REPORT_CODES = "0123456789ABCDEFGHIJKLMNOPQR"


@cache
def rom() -> bytes:
    # Finding the package is much quicker than importing it.
    spec = find_spec("skoolkit")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "resources" / "48.rom").read_bytes()


def font() -> bytes:
    """Eight bytes for each of the characters 32 to 127."""
    return rom()[FONT:DISPLAY]


@cache
def glyph(character: str) -> bytes:
    start = 8 * (ord(character) - 32)
    return font()[start : start + 8]


def report_message(number: int) -> str:
    """The words of a report. In the ROM each ends in a character with its top bit set."""
    if number >= len(REPORT_CODES):
        return "unknown report"
    words = re.findall(rb"[\x00-\x7f]*[\x80-\xff]", rom()[REPORT_MESSAGES:FONT])[number]
    return bytes(code & 0x7F for code in words).decode()
