"""Loads the ROMs, which SkoolKit ships under Amstrad's permission, and reads their font and report messages."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from emulator_shim.addresses import DISPLAY, FONT, REPORT_MESSAGES, REPORT_MESSAGES_128K, ROM_0
from emulator_shim.machine.paging import BANK_SIZE

_CODES_48K = "0123456789ABCDEFGHIJKLMNOPQR"
_FIRST_OF_THE_128K = 0x1D
REPORT_CODES = _CODES_48K.ljust(_FIRST_OF_THE_128K, "?") + "abcdefghijklmno"
# The table of keywords is at this address.
_KEYWORDS = 0x0096
# A message ends in a character that has its top bit set.
_MESSAGE = re.compile(rb"[\x00-\x7f]*[\x80-\xff]")


def skoolkit_folder() -> Path:
    # Finding the package is much quicker than importing it.
    spec = find_spec("skoolkit")
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def rom(name: str = "48") -> bytes:
    return (skoolkit_folder() / "resources" / f"{name}.rom").read_bytes()


def blank_image(is_128k: bool) -> bytes:
    """Returns a machine's memory before it is switched on, in the order that `paging.py` describes."""
    if is_128k:
        return rom("128-1").ljust(ROM_0, b"\0") + rom("128-0") + bytes(5 * BANK_SIZE + 1)
    return rom().ljust(ROM_0, b"\0")


def font() -> bytes:
    """Returns the ROM's font: eight bytes for each of the characters 32 to 127."""
    return rom()[FONT:DISPLAY]


@cache
def glyph(character: str) -> bytes:
    start = 8 * (ord(character) - 32)
    return font()[start : start + 8]


def report_message(number: int) -> str:
    if number < len(_CODES_48K):
        words = _MESSAGE.findall(rom(), REPORT_MESSAGES)[number]
    elif _FIRST_OF_THE_128K <= number < len(REPORT_CODES):
        entry = REPORT_MESSAGES_128K - ROM_0 + 2 * (number - _FIRST_OF_THE_128K)
        address = int.from_bytes(rom("128-0")[entry : entry + 2], "little")
        words = _MESSAGE.findall(rom("128-0"), address)[0]
    else:
        return "unknown report"
    return _without_end_mark(words)


def keyword(number: int) -> str:
    """Returns one of BASIC's keywords, counting from RND."""
    return _without_end_mark(_MESSAGE.findall(rom(), _KEYWORDS)[number])


def _without_end_mark(words: bytes) -> str:
    return bytes(code & 0x7F for code in words).decode()


def beep_tstates(cycles: int, delay: int) -> int:
    """Returns the time that the ROM's BEEPER takes, given the registers DE and HL."""
    return cycles * (8 * delay + 236)
