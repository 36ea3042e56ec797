"""Explains each line with the author's own comments and code."""

from collections.abc import Iterator, Mapping

from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Place, printable
from tenliner.basic.program import Line
from tenliner.basic.scanner import statement_spans
from tenliner.contest.counting import Rule, line_length
from tenliner.packer.source.rows import Comment
from tenliner.workbench.document import Document
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.writings import comments_of, is_added

_Row = tuple[str, int]
_CODE_INDENT = " " * 6
_ADDED = {
    "POKE": "Load the graphics from a string.",
    "READ": "Create the busiest variables first, so that the ROM finds them sooner.",
    "DATA": "Hold the first values of the busiest variables.",
}


def line_notes(document: Document, rule: Rule) -> list[str]:
    comments = comments_of(document)
    notes = _SourceNotes(document, comments)
    rows = []
    for line in document.program.lines:
        rows += heading(f"Line {line.number} ({line_length(line, rule)} characters)")
        rows += [*(notes.of(line) if document.was_rewritten else _as_stored(document, line, comments)), ""]
    return rows


def _as_stored(document: Document, line: Line, comments: Mapping[_Row, Comment]) -> Iterator[str]:
    place = document.place_of(line.number, 0)
    if comment := comments.get((place.file, place.line)):
        yield from paragraphs(comment.above, "  ")
    yield from (_CODE_INDENT + plain_text(line.body[start:end]) for start, end in statement_spans(line.body))


class _SourceNotes:
    """Gives each stored line the rows that it came from. Each comment is given once, where its row first appears."""

    def __init__(self, document: Document, comments: Mapping[_Row, Comment]) -> None:
        self._opened = document
        self._above = {row: comment.above for row, comment in comments.items()}
        # The rows that open a SUB or a loop leave no statement, so they go with the next row that does.
        self._openers: dict[_Row, list[Place]] = {}
        stored = {(place.file, place.line) for line in document.program.lines for place in self._places(line)}
        waiting: list[Place] = []
        for each in document.source.code.statements if document.source else ():
            row = each.place.file, each.place.line
            if row in stored:
                self._openers.setdefault(row, waiting)
                waiting = []
            elif (self._above.get(row) or each.node.name.startswith("sub ")) and each.place not in waiting:
                waiting.append(each.place)

    def _places(self, line: Line) -> list[Place]:
        return [place for place, _ in self._statements(line) if not is_added(self._opened, place)]

    def _statements(self, line: Line) -> Iterator[tuple[Place, str]]:
        for start, end in statement_spans(line.body):
            yield self._opened.place_of(line.number, start), plain_text(line.body[start:end])

    def of(self, line: Line) -> Iterator[str]:
        seen: set[object] = set()
        for place, text in self._statements(line):
            note = _ADDED.get(text.partition(" ")[0], "") if is_added(self._opened, place) else None
            if (subject := (place.file, place.line, place.text) if note is None else note) not in seen:
                seen.add(subject)
                yield from self._rows(place) if note is None else paragraphs(note, "  ")

    def _rows(self, place: Place) -> Iterator[str]:
        for each in (*self._openers.pop((place.file, place.line), ()), place):
            yield from paragraphs(self._above.pop((each.file, each.line), ""), "  ")
            yield _CODE_INDENT + printable(each.text.rstrip().expandtabs(4))
