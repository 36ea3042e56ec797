"""A program's findings as the protocol's diagnostics."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lsprotocol.types import Diagnostic, DiagnosticSeverity, DiagnosticTag, Range

from tenliner.basic.errors import Place, printable
from tenliner.lsp.costs import budget_line, notes_on
from tenliner.lsp.project import Project
from tenliner.lsp.text_file import TextFile
from tenliner.workbench.diagnostics import Finding

_MOST_SHOWN = 500
_SEVERITIES = {"error": DiagnosticSeverity.Error, "warning": DiagnosticSeverity.Warning}
_CULPRIT = re.compile(r'"(?:[^"]|"")*+"?|\{[^{}"]{1,40}\}|[@\w.$]+|\S?')
_IDLE = ("unused", "unreachable-line")


def diagnostics_of(project: Project) -> dict[str, list[Diagnostic]]:
    """By the URI of each file that has any."""
    found = defaultdict(list)
    for finding in project.findings[:_MOST_SHOWN]:
        file, place = project.files.text_file(finding.fault.place.file), finding.fault.place
        if place.line:
            found[file.uri].append(_diagnostic(finding, _range(file, place)))
        else:
            line = budget_line(project, file)
            found[file.uri].append(_diagnostic(finding, file.range_of_lines(line, line)))
    return found


def costs_as_diagnostics(project: Project, file: TextFile) -> Iterable[Diagnostic]:
    for line, text in notes_on(project, file) if project.reckoning else ():
        end = file.end_of(line)
        yield Diagnostic(Range(end, end), text, DiagnosticSeverity.Hint, source="tenliner")


def _range(file: TextFile, place: Place) -> Range:
    """A place that is no whole statement takes in the word that it points at."""
    culprit = _CULPRIT.match(file.row(place.line).text, max(place.column - 1, 0))
    return file.range_of(replace(place, end=place.end or (culprit.end() + 1 if culprit else 0)))


def _diagnostic(finding: Finding, where: Range) -> Diagnostic:
    fault = finding.fault
    return Diagnostic(
        where,
        printable(fault.message) + (f"\nhint: {printable(fault.hint)}" if fault.hint else ""),
        _SEVERITIES.get(fault.severity, DiagnosticSeverity.Information),
        finding.code or None,
        source="tenliner",
        tags=[DiagnosticTag.Unnecessary] if finding.code in _IDLE else None,
    )
