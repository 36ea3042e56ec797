"""Words the ROM's reports in the author's terms: the file, its line and the long name."""

from emulator_shim.machine import Report
from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Fault
from tenliner.basic.program import PROGRAM_START, Line
from tenliner.basic.scanner import scan
from tenliner.contest.problems import Problem
from tenliner.workbench.document import Document
from tenliner.workbench.names import Mention, mentions
from tenliner.workbench.run import statement_place, statement_span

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


def report_fault(document: Document, report: Report) -> Fault:
    """The report, pointing at the statement that it is about."""
    place = statement_place(document, report.line, report.statement)
    span = statement_span(document.program, report.line, report.statement)
    culprit = _culprit(document, report)
    if culprit and culprit.written_key and (document.source or culprit.written_key != culprit.stored_key):
        # In a DEF FN or in DATA, the name is not in the statement that was running.
        hint = f"reached from {place}" if culprit.place != place else ""
        return Fault(culprit.own_place, f"{report}: {_COMPLAINTS[report.code].format(culprit.written)}", hint)
    if span and not document.source:
        return Fault(place, f"{report} in {plain_text(span[0])[:_LONGEST_STATEMENT]}")
    return Fault(place, str(report))


def _culprit(document: Document, report: Report) -> Mention | None:
    """The ROM stops reading just after a name that it cannot find, or at the end of a wrong subscript."""
    offset = report.address - PROGRAM_START
    for line in document.program.lines if report.code in _COMPLAINTS else ():
        if 0 <= (read := offset - _LINE_HEADER) <= len(line.body):
            if report.code == _SUBSCRIPT_WRONG:
                start = _subscripted(line, read)
                return next((each for each in mentions(document, line) if each.offset == start), None)
            return next((each for each in reversed(list(mentions(document, line))) if each.offset < read), None)
        offset -= len(line.to_bytes())
    return None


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
    lines = (line for line in document.program.lines if line.number == problem.line and document.source)
    named = (each for line in lines for each in mentions(document, line) if each.offset == problem.offset)
    renamed = next((each for each in named if each.written_key not in (None, each.stored_key)), None)
    place = renamed.own_place if renamed else document.place_of(problem.line, problem.offset)
    hint = f"{renamed.stored_key.rstrip('(')} is the stored name of {renamed.written}" if renamed else ""
    return Fault(place, f"{problem.message} [{problem.code}]", hint, problem.severity)
