"""The keywords and signs that are printed on the Spectrum's keys, as the ROM's own tables give them."""

from string import ascii_lowercase, digits
from typing import NamedTuple

from emulator_shim.input.keys import SYMBOL, chords_for
from emulator_shim.machine.rom import keyword, rom

# These are the addresses of the ROM's tables: for the letters in extended mode, the same with a shift, the letters with
# SYMBOL SHIFT, and the digits in extended mode with SYMBOL SHIFT.
_EXTENDED_LETTERS = 0x022C
_EXTENDED_SHIFTED_LETTERS = 0x0246
_SYMBOL_LETTERS = 0x026A
_EXTENDED_SHIFTED_DIGITS = 0x0284
# The letters give the commands from NEW to COPY, in their order.
_FIRST_LETTER_COMMAND = 0xE6
_FIRST_TOKEN = 0xA5
_NOT_ASCII = {0x60: "£", 0x7F: "©"}


class Legends(NamedTuple):
    """What a key types in each mode. Any of them may be empty."""

    command: str = ""
    with_symbol: str = ""
    extended: str = ""
    extended_with_symbol: str = ""


def legends_of(key: str) -> Legends:
    """Returns the legends of a letter or a digit."""
    if key in digits:
        sign = next(chr(code) for code in range(33, 127) if chords_for(chr(code)) == ((SYMBOL, key),))
        return Legends(with_symbol=sign, extended_with_symbol=_text(rom()[_EXTENDED_SHIFTED_DIGITS + int(key)]))
    index = ascii_lowercase.index(key)
    tables = (_SYMBOL_LETTERS, _EXTENDED_LETTERS, _EXTENDED_SHIFTED_LETTERS)
    return Legends(_text(_FIRST_LETTER_COMMAND + index), *(_text(rom()[table + index]) for table in tables))


def _text(code: int) -> str:
    return keyword(code - _FIRST_TOKEN) if code >= _FIRST_TOKEN else _NOT_ASCII.get(code, chr(code))
