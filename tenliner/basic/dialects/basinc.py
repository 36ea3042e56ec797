"""The lines that BasinC puts above a listing: Check, Auto, and a Var for each saved variable."""

import math
import re
import struct

from tenliner.basic.dialects.respelling import respelt
from tenliner.basic.dialects.shapes import BASINC_HEADER
from tenliner.basic.dialects.values import five_bytes
from tenliner.basic.errors import LineError
from tenliner.basic.escapes import read_literal
from tenliner.basic.program import MAX_PROGRAM_SIZE
from tenliner.basic.rows import Row

# For a program that does not start by itself BasinC writes two spaces, read as a number.
_NO_AUTOSTART = 0x2020
_VARIABLE = re.compile(r"([a-z][a-z0-9 ]*)\$? *: *([a-z]+) *(?:\(([0-9, ]+)\))? *= *(.*)", re.IGNORECASE | re.ASCII)
_STRING, _NUMBER, _NUMBER_ARRAY, _LONG_NAME, _STRING_ARRAY, _COUNTER = range(0x40, 0x100, 0x20)


def as_directive(row: Row) -> Row:
    """Our own directive for a header line; any other row as it is."""
    match = BASINC_HEADER.match(row.text)
    if not match:
        return row
    directive = "#"
    if (match["autostart"] or "").startswith("@"):
        return row.edited([(0, match.start("autostart"), "#autostart ")])
    if match["autostart"]:
        line = int(match["autostart"])
        directive = f"#autostart {'none' if line == _NO_AUTOSTART or line >= 0x8000 else line}"
    elif match["variable"]:
        try:
            directive = f"#variables {_variable(match['variable'].rstrip()).hex()}"
        except (ValueError, OverflowError, struct.error, LineError):
            hint = 'Var lines look like a: Num = 1, a$: Str = "x" or a: NumArray(2) = 1, 2'
            raise LineError(match.start("variable"), "this is not a variable as BasinC saves them", hint) from None
    return row.edited([(0, len(row.text), directive)])


def _variable(text: str) -> bytes:
    """The variable as it is in memory: its kind is in the top bits of its first letter."""
    match = _VARIABLE.fullmatch(text)
    if not match:
        raise ValueError(text)
    name, kind, value = match[1].replace(" ", "").lower().encode("ascii"), match[2].lower(), match[4]
    letter = name[0] & 0x1F
    if kind == "num" and len(name) > 1:
        return bytes([_LONG_NAME | letter, *name[1:-1], name[-1] | 0x80]) + five_bytes(float(value))
    if len(name) > 1:
        raise ValueError(name)
    if kind == "num":
        return bytes([_NUMBER | letter]) + five_bytes(float(value))
    if kind == "numfor":
        now, limit, step, line, statement = map(float, value.split(","))
        forms = b"".join(map(five_bytes, (now, limit, step)))
        return bytes([_COUNTER | letter]) + forms + struct.pack("<HB", int(line), int(statement))
    if kind == "str":
        return _with_length(_STRING | letter, _string(value))
    sizes = [int(size) for size in (match[3] or "").split(",")]
    shape, count = struct.pack(f"<B{len(sizes)}H", len(sizes), *sizes), math.prod(sizes)
    if kind == "numarray" and len(numbers := value.split(",")) == count:
        return _with_length(_NUMBER_ARRAY | letter, shape + b"".join(five_bytes(float(each)) for each in numbers))
    if kind == "strarray" and count <= MAX_PROGRAM_SIZE:
        # BasinC leaves out the spaces at the end.
        whole, items = _string(value), [_string(f'"{each}"') for each in re.split('" *, *"', value[1:-1])]
        characters = whole if len(whole) == count else b"".join(items)
        if len(characters) < count and max(map(len, items)) <= sizes[-1]:
            characters = b"".join(each.ljust(sizes[-1]) for each in items)
        if len(characters) <= count:
            return _with_length(_STRING_ARRAY | letter, shape + characters.ljust(count))
    raise ValueError(kind)


def _with_length(first: int, content: bytes) -> bytes:
    return struct.pack("<BH", first, len(content)) + content


def _string(value: str) -> bytes:
    if len(value) < 2 or value[0] + value[-1] != '""':
        raise ValueError(value)
    # As a remark, so that a quote in it is just a character.
    return read_literal(respelt(Row("REM" + value[1:-1], "", 0), "basinc", []).text[3:])
