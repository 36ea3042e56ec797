"""Words the ROM's reports in the author's terms: the file, its line and the long name."""

from emulator_shim.machine import Report
from tenliner.basic.errors import Fault
from tenliner.basic.program import PROGRAM_START, Line
from tenliner.basic.scanner import scan
from tenliner.basic.spelling import plain_text
from tenliner.workbench.names import Mention, mentions
from tenliner.workbench.opened import Opened
from tenliner.workbench.running import statement_place, statement_span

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


def report_fault(opened: Opened, report: Report) -> Fault:
    """The report, pointing at the statement that it is about."""
    place = statement_place(opened, report.line, report.statement)
    span = statement_span(opened.program, report.line, report.statement)
    culprit = _culprit(opened, report)
    if culprit and culprit.written_key and (opened.source or culprit.written_key != culprit.stored_key):
        # In a DEF FN or in DATA, the name is not in the statement that was running.
        hint = f"reached from {place}" if culprit.place != place else ""
        return Fault(culprit.own_place, f"{report}: {_COMPLAINTS[report.code].format(culprit.written)}", hint)
    if span and not opened.source:
        return Fault(place, f"{report} in {plain_text(span[0])[:_LONGEST_STATEMENT]}")
    return Fault(place, str(report))


def _culprit(opened: Opened, report: Report) -> Mention | None:
    """The ROM stops reading just after a name that it cannot find, or at the end of a wrong subscript."""
    offset = report.address - PROGRAM_START
    for line in opened.program.lines if report.code in _COMPLAINTS else ():
        if 0 <= (read := offset - _LINE_HEADER) <= len(line.body):
            if report.code == _SUBSCRIPT_WRONG:
                start = _subscripted(line, read)
                return next((each for each in mentions(opened, line) if each.offset == start), None)
            return next((each for each in reversed(list(mentions(opened, line))) if each.offset < read), None)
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
