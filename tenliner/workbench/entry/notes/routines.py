"""Writes the chapters on how the game works: its routines in the source's order, its constants and its pictures."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tenliner.basic.errors import Place, printable
from tenliner.basic.escapes import write_literal
from tenliner.language.semantics.routines import calls_of
from tenliner.language.source import Source
from tenliner.language.syntax.includes import Comment
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.parts import MAIN, SourcePart
from tenliner.language.syntax.tree import ROUTINES, TokenRow, Word
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.entry.notes.listing import Listing, Step, series, title_of, where

NO_COMMENT = Comment("", "")
# In characters, for the position before a row of the source.
_MARGIN = 8
# A row that starts with one of these does nothing when the program runs.
_DECLARATIONS = (Word.CONST, Word.DIRECTIVE, Word.HOT, Word.END_HOT)


class Routines:
    """The parts of a source that its program uses, with the main program first."""

    def __init__(self, listing: Listing, source: Source) -> None:
        self._listing = listing
        self._source = source
        self._comments = source.tree.text.comments
        statements = listing.statements
        used = {statements.part_of(place) for info in statements.unpacked.by_position.values() for place in info.places}
        self._rows: dict[SourcePart, list[TokenRow]] = {MAIN: []}
        for row in source.tree.rows.values():
            part = statements.part_of(row.place)
            if part in used and row.clauses and row.clauses[0].word not in _DECLARATIONS:
                self._rows.setdefault(part, []).append(row)
        # The statements that do the work of each row, by its file and line.
        self._steps: dict[tuple[str, int], list[Step]] = defaultdict(list)
        for step in listing.steps:
            for place in listing.rows_of(step):
                self._steps[place.row].append(step)
        by_name = {part.name.lower(): part for part in self._rows if part.kind in map(str, ROUTINES)}
        self._callees: dict[SourcePart, list[SourcePart]] = {}
        for part, rows in self._rows.items():
            called = (name for row in rows for clause in row.clauses for name, _ in calls_of(clause))
            self._callees[part] = [by_name[name] for name in called if name in by_name]

    def comment_on(self, part: SourcePart) -> str:
        """Returns the author's comment on a routine as a whole."""
        rows = self._rows.get(part)
        if not rows or part == MAIN:
            return ""
        comment = self._comments.get(rows[0].place.row, NO_COMMENT)
        return f"{comment.above} {comment.beside}".strip()

    def chapter(self) -> Iterator[str]:
        main_file = self._source.tree.text.files[0]
        first = next((row for row in self._source.tree.rows.values() if row.place.file == main_file), None)
        if first and first.directive and (opening := self._comments.get(first.place.row, NO_COMMENT).above):
            yield from [*paragraphs(opening), ""]
        yield from paragraphs(
            "These are the routines of the readable source, in its order. Before each row is the first statement of "
            "the listing that does its work. A row without one needs no statement of its own."
        )
        for part, rows in self._rows.items():
            title = title_of(part)
            yield from ["", *heading(title[0].upper() + title[1:])]
            yield from paragraphs(f"{self.comment_on(part)} {self._facts(part)}".strip())
            yield ""
            shown = rows[:1] if part.kind == Word.MAP.value else rows
            for row in shown:
                yield from self._source_row(row, has_comments=part == MAIN or row is not rows[0])

    def _facts(self, part: SourcePart) -> str:
        lines = sorted({step.line for row in self._rows[part] for step in self._steps[row.place.row]})
        if lines:
            facts = [f"It is in line{'s' if len(lines) > 1 else ''} {series(map(str, lines))}."]
        else:
            facts = ["It has no statements of its own, as packing has worked it into those that use it."]
        if callers := [caller for caller, callees in self._callees.items() if part in callees]:
            facts.append(f"It is called by {series(map(title_of, callers))}.")
        if self._callees[part]:
            facts.append(f"It calls {series(callee.name for callee in self._callees[part])}.")
        return " ".join(facts)

    def _source_row(self, row: TokenRow, has_comments: bool) -> Iterator[str]:
        steps = self._steps[row.place.row]
        own = [step for step in steps if step.info.place.row in {line.row for line in row.lines}] or steps
        first = min(own, key=lambda step: step.info.place.column, default=None)
        margin = where(first.position) if first else ""
        if has_comments:
            indent = " " * (_MARGIN + len(row.code) - len(row.code.lstrip()))
            yield from paragraphs(self._comments.get(row.place.row, NO_COMMENT).above, f"{indent}# ")
        for line in row.lines:
            yield f"{margin:{_MARGIN}}{source_text(line)}"
            margin = ""

    def constants(self) -> list[tuple[str, str, str]]:
        """Returns the name, the value and the comment of each constant that the routines name."""
        rows = (row for rows in self._rows.values() for row in rows)
        words = {word for row in rows for word in re.findall(r"\w+\$?", row.code.lower())}
        values = self._source.constants
        table = []
        for row in self._source.tree.rows.values():
            if module_of(row.place.file):
                # The linker gives the library's constants other values than they are written with.
                continue
            comment = self._comments.get(row.place.row, NO_COMMENT)
            for clause in row.clauses:
                name = clause.name.lower()
                if clause.word == Word.CONST and name in words and name in values:
                    table.append((clause.name, self._listing.text(values[name]), comment.beside or comment.above))
        return table

    def pictures(self) -> Sequence[str]:
        """Returns the user-defined graphics of each picture, with a slash between its rows."""
        rows = defaultdict(list)
        for (name, _), characters in sorted(self._source.lowering.udgs.texts.items()):
            rows[name].append(write_literal(characters))
        return [f"{name} is {'/'.join(texts)}" for name, texts in rows.items() if any(texts)]


def source_text(place: Place) -> str:
    return printable(place.text.rstrip().expandtabs(4))
