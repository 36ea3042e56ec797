"""Words the ROM's reports and lint's findings in the author's terms: the file, its line and the long name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Fault, Place
from tenliner.basic.keywords import TOKENS
from tenliner.basic.program import PROGRAM_START, Line, Program
from tenliner.basic.scanner import scan, statement_spans
from tenliner.basic.tree import Space, Symbol, subscripted
from tenliner.contest.problems import Problem
from tenliner.workbench.document import Document

if TYPE_CHECKING:
    from emulator_shim.machine import Report
_LINE_HEADER = 4
_LONGEST_STATEMENT = 200
_SUBSCRIPT_WRONG = "3"
# By the report's code.
_COMPLAINTS = {
    "1": "no FOR {} has run",
    "2": "{} has no value yet",
    _SUBSCRIPT_WRONG: "the subscript is outside {}",
    "P": "{} has no DEF FN",
}


@dataclass(frozen=True)
class Mention:
    """One use of a name."""

    offset: int
    stored: Symbol
    # None for one that the packer has added.
    meant: Symbol | None
    # Where its statement was written, and any that were merged with that.
    places: tuple[Place, ...]

    @property
    def written(self) -> str:
        """The author's name, in the author's capitals."""
        place = self.own_place
        name = place.text[place.column - 1 : place.end - 1] if self._found else (self.meant or self.stored).name
        return f"FN {name}" if self.stored.space == Space.FUNCTION else name

    @property
    def own_place(self) -> Place:
        return self._found or self.places[0]

    @cached_property
    def _found(self) -> Place | None:
        words = re.compile(rf'"[^"]*"|(?<!\w)({re.escape((self.meant or self.stored).name)})(?![\w$])', re.IGNORECASE)
        for place in self.places:
            for found in (each for each in words.finditer(place.text, place.column - 1) if each[1]):
                return replace(place, column=found.start() + 1, end=found.end() + 1)
        return None


def mentions(document: Document, line: Line) -> Iterator[Mention]:
    lexemes = list(scan(line.body))
    signs = ["", *(each.text if each.kind == "symbol" else "" for each in lexemes), ""]
    meanings = iter(document.source_map.symbols.get(line.number, ()))
    for before, lexeme, after in zip(signs, lexemes, signs[2:], strict=False):
        if lexeme.kind != "name":
            continue
        name = lexeme.text.lower()
        stored = subscripted(name) if after == "(" else Symbol(name)
        if before.endswith("FN"):
            stored = Symbol(name, Space.FUNCTION)
        meant = next(meanings, stored).with_part(None)
        is_added = not meant.is_written or (isinstance(meant.owner, Symbol) and not meant.owner.is_written)
        spans = document.source_map.spans_within(line.number, lexeme.start, lexeme.end)
        places = spans[0].places if spans else (Place(document.file),)
        yield Mention(lexeme.start, stored, None if is_added else meant, places)


def report_fault(document: Document, report: "Report") -> Fault:
    """The report, pointing at the statement that it is about."""
    span = statement_span(document.program, report.line, report.statement)
    place = statement_place(document, report.line, report.statement)
    is_checked = document.source and not document.is_packed and document.source.is_an_assertion(place)
    if is_checked and span and span[0].startswith(bytes([TOKENS["BORDER"]])):
        return Fault(place, "this ASSERT does not hold")
    line, read = _reading_position(document.program, report)
    # Of statements that have been joined, the one that the ROM had got to.
    if span and line and line.number == report.line and document.was_rewritten and 0 < read - span[1] <= len(span[0]):
        place = document.place_of(line.number, read - 1)
    culprit = _culprit(document, line, read, report.code) if line and report.code in _COMPLAINTS else None
    if culprit and culprit.meant and (document.source or culprit.meant.name != culprit.stored.name):
        # In a DEF FN or in DATA, the name is not in the statement that was running.
        hint = f"reached from {place}" if place not in culprit.places else ""
        return Fault(culprit.own_place, f"{report}: {_COMPLAINTS[report.code].format(culprit.written)}", hint)
    if span and not document.source:
        return Fault(place, f"{report} in {plain_text(span[0])[:_LONGEST_STATEMENT]}")
    return Fault(place, str(report))


def _reading_position(program: Program, report: "Report") -> tuple[Line | None, int]:
    """The line in which the ROM stopped reading, and how much of it had been read."""
    offset = report.address - PROGRAM_START - _LINE_HEADER
    for line in program.lines:
        if 0 <= offset <= len(line.body):
            return line, offset
        offset -= len(line.to_bytes())
    return None, 0


def _culprit(document: Document, line: Line, read: int, code: str) -> Mention | None:
    """The ROM stops reading just after a name that it cannot find, or at the end of a wrong subscript."""
    if code == _SUBSCRIPT_WRONG:
        start = _subscripted(line, read)
        return next((each for each in mentions(document, line) if each.offset == start), None)
    return next((each for each in reversed(list(mentions(document, line))) if each.offset < read), None)


def _subscripted(line: Line, read: int) -> int | None:
    """Where the thing starts whose bracket is open at this offset, or else has just closed."""
    owners: list[int] = []
    previous, closed = 0, None
    for lexeme in (each for each in scan(line.body) if each.start < read):
        sign = lexeme.text if lexeme.kind == "symbol" else ""
        closed = owners.pop() if sign == ")" and owners else None
        if sign == "(":
            owners.append(previous)
        previous = lexeme.start
    return owners[-1] if owners else closed


def problem_fault(document: Document, problem: Problem) -> Fault:
    """Lint's finding at its place. Lint knows only stored names, so a hint gives the written one."""
    if problem.fault:
        return replace(problem.fault, message=f"{problem.fault.message} [{problem.code}]")
    lines = (line for line in document.program.lines if line.number == problem.line and document.source)
    named = (each for line in lines for each in mentions(document, line) if each.offset == problem.offset)
    renamed = next((each for each in named if each.meant and each.meant.name != each.stored.name), None)
    place = renamed.own_place if renamed else document.place_of(problem.line, problem.offset)
    hint = f"{str(renamed.stored).removesuffix('()')} is the stored name of {renamed.written}" if renamed else ""
    return Fault(place, f"{problem.message} [{problem.code}]", hint, problem.severity)


def source_problems(document: Document, ignore: Collection[str] = ()) -> tuple[Problem, ...]:
    from tenliner.language.suspicions import suspicions

    found = (each for each in suspicions(document.source) if each.code not in ignore) if document.source else ()
    return tuple(
        Problem(code, "warning", None, f"{fault.place}: {fault.message}", fault=fault) for code, fault in found
    )


def source_warnings(document: Document) -> list[Fault]:
    """Without those that a game has as a matter of course while it is being written."""
    return [problem_fault(document, each) for each in source_problems(document, ("unused", "no-cls"))]


def statement_span(program: Program, line: int, statement: int) -> tuple[bytes, int] | None:
    """A statement's bytes, and where in its line they start."""
    body = next((each.body for each in program.lines if each.number == line), b"")
    spans = statement_spans(body)
    if not body or not 1 <= statement <= len(spans):
        return None
    start, end = spans[statement - 1]
    return body[start:end], start


def statement_place(document: Document, line: int, statement: int) -> Place:
    span = statement_span(document.program, line, statement)
    return document.place_of(line, span[1]) if span else document.place_of(None)
