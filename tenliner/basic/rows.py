"""A row of text that still knows where each character was written, after it is joined to others or translated."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tenliner.basic.errors import Fault, LineError, Place
from tenliner.basic.keywords import ALIASES, FIRST_COMMAND, KEYWORDS, KEYWORDS_128K

_COMMANDS = [keyword for token, keyword in KEYWORDS.items() if token >= FIRST_COMMAND]
COMMAND = "|".join([*_COMMANDS, *ALIASES, *KEYWORDS_128K.values()]).replace(" ", " *")
NUMBERED = re.compile(r"\s*+([0-9]++)")
# Enough for every line number, each wrapped or continued a few times.
MAX_ROWS = 0x10000
# A row that starts with # may be the rest of a wrapped line, but not in a file that has this many.
_COMMENTS_KEPT = 10_000
_DIRECTIVE = re.compile(r"#(?:tenliner|program|autostart|order|variables|tail| *dialect)")

# The start and end of some text, and what replaces it.
Edit = tuple[int, int, str]


class _Piece(NamedTuple):
    start: int
    source: "Row"
    source_start: int
    # A replacement stands, as a whole, where the text that it replaced began.
    is_copy: bool = True


class Row(NamedTuple):
    text: str
    file: str
    line: int
    pieces: Sequence[_Piece] = ()

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")

    def place_at(self, offset: int) -> Place:
        if not self.pieces:
            return Place(self.file, self.line, offset + 1, self.text)
        piece = self.pieces[bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1]
        return piece.source.place_at(piece.source_start + (offset - piece.start if piece.is_copy else 0))

    def warning(self, offset: int, message: str, hint: str = "") -> Fault:
        return Fault(self.place_at(offset), message, hint, "warning")

    def fault(self, error: LineError) -> Fault:
        return Fault(self.place_at(error.offset), error.message, error.hint)

    def edited(self, edits: Iterable[Edit]) -> "Row":
        """The row after edits that are in order and do not overlap."""
        parts, pieces = [], []
        position = size = 0
        for start, end, replacement in edits:
            pieces += [_Piece(size, self, position), _Piece(size + start - position, self, start, False)]
            parts += [self.text[position:start], replacement]
            size += start - position + len(replacement)
            position = end
        if not parts:
            return self
        return Row("".join(parts) + self.text[position:], self.file, self.line, [*pieces, _Piece(size, self, position)])


def joined(rows: Sequence[Row]) -> Row:
    if len(rows) == 1:
        return rows[0]
    pieces = []
    size = 0
    for row in rows:
        pieces.append(_Piece(size, row, 0))
        size += len(row.text)
    return Row("".join(row.text for row in rows), rows[0].file, rows[0].line, pieces)


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def split_rows(text: str, file: str) -> Iterator[Row]:
    """The rows that are not blank."""
    comments = 0
    for number, line in enumerate(split_lines(text), 1):
        if not (start := line.lstrip()):
            continue
        if start[0] == "#":
            comments += 1
            if comments > _COMMENTS_KEPT and not _DIRECTIVE.match(start):
                continue
        yield Row(line, file, number)
