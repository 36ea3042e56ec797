"""Writes a whole program as text that reads back as the same program."""

from itertools import pairwise

from tenliner.basic.detokenise import Unit, spell, spell_literally
from tenliner.basic.editor import hidden_defaults
from tenliner.basic.errors import LineError
from tenliner.basic.program import MAX_LINE_NUMBER, MAX_PROGRAM_SIZE, Line, Program
from tenliner.basic.reader import FORMAT_VERSION
from tenliner.basic.scanner import scan
from tenliner.basic.text import reads_another_way
from tenliner.basic.tokenise import key_line
from tenliner.basic.words import Words, assigned_names

# From the most readable to the one that can hold anything: a marker, and whether names are guarded.
_STYLES = (("", False), ("", True), ("{UNCHECKED}", False), ("{UNCHECKED}", True), ("{RAW}", False))
_BYTES_A_ROW = 32


def write_listing(program: Program, exact: bool = False) -> str:
    """The program as text. With `exact`, building that text gives the very same bytes."""
    styles = [0] * len(program.lines)
    rows = [_row(line, 0, exact) for line in program.lines]
    names = None
    # How a line reads depends on the names that the others assign, so go round until those stay the same.
    while names != (names := assigned_names(rows)):
        words = Words(names)
        for index, line in enumerate(program.lines):
            while styles[index] < len(_STYLES) - 1 and not _reads_back(rows[index], line, words, exact):
                styles[index] += 1
                rows[index] = _row(line, styles[index], exact)
    text = "".join(row + "\n" for row in (*_header(program, exact), *rows, *_footer(program, exact)))
    return f"#tenliner {FORMAT_VERSION}\n{text}" if exact or reads_another_way(text) else text


def _joined(units: list[Unit]) -> str:
    return "".join(text for _, text in units).rstrip(" ")


def _row(line: Line, style: int, exact: bool) -> str:
    marker, guard_names = _STYLES[style]
    units = spell_literally(line.body) if marker == "{RAW}" else spell(line.body, exact, guard_names)
    ending = "" if line.has_enter else "{NO ENTER}"
    return f"{line.number} {ending}{marker}{_joined(units)}"


def _meaning(body: bytes) -> list[tuple[str, str, bytes]]:
    """What a readable listing must keep: all but stored spaces, stale slots and the rounding of numbers."""
    return [(each.kind, each.text, b"" if each.kind in ("number", "name") else each.data) for each in scan(body)]


def _reads_back(row: str, line: Line, words: Words, exact: bool) -> bool:
    start = len(str(line.number))
    try:
        body = bytes(key_line(row, start, words, extensions=True).data)
        lacks_hidden_bytes = not exact and not all(lexeme.data for lexeme, _ in hidden_defaults(line.body))
    except LineError:
        return False
    if lacks_hidden_bytes or not row[start:].strip():
        return False
    return body == line.body or (not exact and _meaning(body) == _meaning(line.body))


def _header(program: Program, exact: bool) -> list[str]:
    numbers = [line.number for line in program.lines]
    rows = []
    if exact and program.name:
        units = spell_literally(program.name)
        rows.append("#program " + ("{0x20}" + _joined(units[1:]) if units[0][1] == " " else _joined(units)))
    if exact or (program.autostart is not None and numbers and program.autostart > numbers[0]):
        rows.append(f"#autostart {'none' if program.autostart is None else program.autostart}")
    in_order = all(before < after for before, after in pairwise([*numbers, MAX_LINE_NUMBER + 1]))
    if not in_order or len(program.to_bytes() + program.variables) > MAX_PROGRAM_SIZE:
        rows.append("#order kept")
    return rows


def _footer(program: Program, exact: bool) -> list[str]:
    return [
        f"#{name} {data[start : start + _BYTES_A_ROW].hex()}"
        for name, data in (("tail", program.tail), ("variables", program.variables if exact else b""))
        for start in range(0, len(data), _BYTES_A_ROW)
    ]
