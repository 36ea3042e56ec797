"""What the ROM's editor does to a line once it is keyed in: adds hidden numbers and DEF FN parameter slots."""

from collections.abc import Iterator

from tenliner.basic.charset import ENTER, NUMBER_MARK
from tenliner.basic.numbers import numeral_form
from tenliner.basic.scanner import Lexeme, scan, visible_offsets

_END_OF_EDIT_AREA = bytes((ENTER, 0x80))
# Five more characters, even if each has hidden bytes after it.
_ENOUGH_FOR_A_SLOT = 48


def hidden_defaults(body: bytes) -> Iterator[tuple[Lexeme, bytes]]:
    """Each numeral and DEF FN parameter, with the five bytes that the editor puts after it."""
    previous = ""
    in_parameters = False
    for lexeme in scan(body):
        if lexeme.kind == "number":
            yield lexeme, numeral_form(lexeme)
        elif lexeme.kind == "name" and in_parameters and previous != "DEF FN":
            # The editor makes room by moving the line up, and leaves in the slot what was there before.
            rest = body[lexeme.end - 1 : lexeme.end + _ENOUGH_FOR_A_SLOT]
            keyed = bytes(rest[offset] for offset in visible_offsets(rest)[:6]) + _END_OF_EDIT_AREA
            yield lexeme, (keyed[2:6] + keyed[:1]).ljust(5, b"\0")
        elif lexeme.kind == "symbol" and lexeme.text in ("DEF FN", ")", ":"):
            in_parameters = lexeme.text == "DEF FN"
        previous = lexeme.text


def insertions(keyed: bytes) -> list[tuple[int, bytes]]:
    """Where the line lacks hidden bytes, and what goes there."""
    mark = bytes([NUMBER_MARK])
    return [(lexeme.end, mark + hidden) for lexeme, hidden in hidden_defaults(keyed) if not lexeme.data]


def store(keyed: bytes) -> bytes:
    """The line as it is stored. Hidden bytes that it already has are kept. The syntax is not checked."""
    stored = bytearray(keyed)
    for offset, hidden in reversed(insertions(keyed)):
        stored[offset:offset] = hidden
    return bytes(stored)
