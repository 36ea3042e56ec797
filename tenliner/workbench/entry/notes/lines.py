"""Writes the two chapters that follow the listing's order: a paragraph for each line, and every statement by itself."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from tenliner.basic.errors import Place
from tenliner.basic.program import Line
from tenliner.basic.tree.kinds import COLOUR_KINDS, Kind
from tenliner.basic.tree.nodes import kinds_in
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.contest.counting import Rule, line_length
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.parts import SourcePart
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.entry.notes.jumps import Form
from tenliner.workbench.entry.notes.listing import Listing, Step, series, title_of, where
from tenliner.workbench.entry.notes.routines import NO_COMMENT, source_text
from tenliner.workbench.entry.notes.sentences import Describer

_INDENT = " " * 8
_TESTS = (Form.IF, Form.TWO_WAY, Form.GUARD, Form.ELSE, Form.POKED_TEST, Form.UNTIL)
# The verb and its object, for a statement that has a node of this kind.
_DEEDS = {
    Kind.INKEY: ("read", "the keyboard"),
    Kind.IN: ("read", "a port"),
    Kind.INPUT: ("ask", "a question"),
    Kind.PRINT: ("print", "on the screen"),
    Kind.CLS: ("clear", "the screen"),
    **dict.fromkeys((Kind.PLOT, Kind.DRAW, Kind.CIRCLE), ("draw", "")),
    **dict.fromkeys((Kind.BEEP, Kind.PLAY), ("make", "a sound")),
    Kind.PAUSE: ("wait", ""),
    Kind.RETURN: ("return", ""),
    Kind.DATA: ("hold", "DATA"),
    Kind.DEF_FN: ("define", "a function"),
}


class LineNotes:
    """`comment_on` gives the author's comment on a routine."""

    def __init__(self, listing: Listing, rule: Rule, comment_on: Callable[[SourcePart], str]) -> None:
        self._listing = listing
        self._rule = rule
        self._comment_on = comment_on
        self._describer = Describer(listing)
        self._comments = listing.document.comments

    def _lines(self) -> Iterator[tuple[list[str], list[Step]]]:
        """Yields the heading and the statements of each line."""
        for line in self._listing.document.program.lines:
            yield self._heading(line), [step for step in self._listing.steps if step.line == line.number]

    def _heading(self, line: Line) -> list[str]:
        return heading(f"Line {line.number} ({line_length(line, self._rule)} characters)")

    def summaries(self) -> Iterator[str]:
        """Yields a few sentences for each line: one for each stretch that comes from one routine, and its comments."""
        for title, steps in self._lines():
            yield from title
            working = [step for step in steps if not step.is_plumbing]
            for part, stretch in groupby(working, key=lambda step: step.part):
                yield from [*paragraphs(self._summary(part, list(stretch))), ""]
            if len(working) < len(steps):
                yield from [f"Its {'other ' if working else ''}statements only lead from one part to another.", ""]

    def _summary(self, part: SourcePart | None, steps: Sequence[Step]) -> str:
        _, first = steps[0].position
        _, last = steps[-1].position
        is_one = len(steps) == 1
        subject = (
            f"Statement {first}" if is_one else f"Statements {first} {'and' if last == first + 1 else 'to'} {last}"
        )
        if part:
            subject += f", from {title_of(part)},"
        # Each deed is named once, in the order of the statements, and neighbours with the same verb share it.
        deeds = dict.fromkeys(deed for step in steps for deed in self._deeds(step))
        clauses = []
        for verb, alike in groupby(deeds, key=lambda deed: deed[0]):
            clauses.append(f"{verb}{'s' if is_one else ''} {series(what for _, what in alike)}".strip())
        action = _one_after_another(clauses or ["is as listed" if is_one else "are as listed"])
        return " ".join([f"{subject} {action}.", *self._quoted_comments(part, steps)])

    def _quoted_comments(self, part: SourcePart | None, steps: Sequence[Step]) -> Iterator[str]:
        on_the_routine = self._comment_on(part) if part else ""
        if part and on_the_routine:
            yield f'The source says of {part.name}: "{on_the_routine}"'
        for row in dict.fromkeys(row for step in steps for row in self._commented_rows(step)):
            comment = self._comments.get(row.row, NO_COMMENT)
            remark = f"{comment.above} {comment.beside}".strip()
            if remark not in on_the_routine:
                yield f'Of `{code_of(row.text).strip()}` the source says: "{remark}"'

    def _commented_rows(self, step: Step) -> list[Place]:
        return self._listing.rows_of(step) if self._listing.document.was_rewritten else [step.info.place]

    def _deeds(self, step: Step) -> Iterator[tuple[str, str]]:
        node = step.node
        if any(symbol.purpose == Purpose.UDG for symbol in symbols_in(node)):
            yield "load", "the pictures into the user-defined graphics"
            return
        yield from (deed for kind, deed in _DEEDS.items() if kind in kinds_in(node))
        if node.kind == Kind.GO_SUB:
            yield "call", self._describer.callee(step)
        elif node.kind in (*COLOUR_KINDS, Kind.BORDER):
            yield "set", "the colours"
        elif step.form in (Form.FOR, Form.NEXT):
            yield "start" if step.form == Form.FOR else "close", f"a loop over {node.target.symbol.name}"
        elif step.form in _TESTS:
            tested = step.jump.condition if step.jump and step.jump.condition else node
            names = [str(symbol) for symbol in symbols_in(tested) if symbol.is_written]
            yield from (("test", name) for name in names or ["a condition"])
        elif node.kind == Kind.DIM:
            yield "make", f"the array {node.target.symbol.name}"
        elif node.kind == Kind.POKE:
            yield "write", "to memory"
        elif not step.jump:
            for symbol in map(target_symbol, targets(node)):
                if self._listing.only_creates(step, symbol):
                    yield "create", "the busiest variables"
                else:
                    yield "set", self._named(symbol, step)

    def _named(self, symbol: Symbol, step: Step) -> str:
        """Returns a short name for a variable that a statement sets."""
        if symbol in self._listing.constants:
            return "constants"
        if not symbol.is_written:
            return "the result" if symbol.purpose == Purpose.RESULT else "a working value"
        return "arguments" if step.info.place in self._listing.calls and "." in symbol.name else str(symbol)

    def statements(self) -> Iterator[str]:
        """Yields each statement with its explanation, under the rows of the source that it comes from."""
        for title, steps in self._lines():
            yield from title
            for rows, group in groupby(steps, key=self._listing.rows_of):
                for row in rows:
                    yield from self._source_rows(row)
                for step in group:
                    yield f"{where(step.position):{len(_INDENT)}}{step.listed}".rstrip()
                    yield from paragraphs(self._describer.sentences(step), _INDENT + "  ")
                yield ""

    def _source_rows(self, row: Place) -> Iterator[str]:
        source = self._listing.document.source
        origin = title_of(self._listing.statements.part_of(row)) if source else "the original"
        if comment := self._comments.get(row.row, NO_COMMENT).above:
            yield from paragraphs(comment, "# ")
        start = f"From {origin}:  "
        for line in self._listing.lines_of(row):
            yield start + source_text(line).strip()
            start = " " * len(start)


def _one_after_another(clauses: Sequence[str]) -> str:
    *others, last = clauses
    return f"{', '.join(others)}, and {last}" if others else last
