"""Where a program's Spectrum time goes."""

from collections.abc import Iterator
from dataclasses import dataclass

from emulator_shim.addresses import CLOCK_RATE
from emulator_shim.machine import Report
from emulator_shim.stopwatch import Stopwatch
from tenliner.basic.errors import Place
from tenliner.basic.program import Line
from tenliner.basic.scanner import statement_spans
from tenliner.basic.spelling import plain_text
from tenliner.workbench.opened import Opened
from tenliner.workbench.running import Run


@dataclass(frozen=True)
class StatementTime:
    line: int
    index: int
    count: int
    seconds: float
    text: str
    # Where it was written, for a program that came from text.
    place: Place | None


@dataclass(frozen=True)
class LineTime:
    number: int
    statements: tuple[StatementTime, ...]

    @property
    def seconds(self) -> float:
        return sum(each.seconds for each in self.statements)


@dataclass(frozen=True)
class Profile:
    lines: tuple[LineTime, ...]
    waiting: float
    report: Report | None

    @property
    def busy(self) -> float:
        return sum(line.seconds for line in self.lines)

    @property
    def seconds(self) -> float:
        return self.busy + self.waiting

    def statements(self) -> list[StatementTime]:
        return [each for line in self.lines for each in line.statements]

    def by_source_line(self) -> dict[Place, list[StatementTime]]:
        groups: dict[Place, list[StatementTime]] = {}
        for each in self.statements():
            if each.place:
                groups.setdefault(each.place.at(1), []).append(each)
        return groups


def profile(opened: Opened, keys: str = "", seconds: float | None = None, seed: int = 0) -> Profile:
    run = Run(opened.program, opened.other_blocks, keys, seconds, seed)
    watch = Stopwatch(run.machine)
    run.finish()
    watch.stop()
    lines = tuple(LineTime(line.number, tuple(_statements(opened, line, watch))) for line in opened.program.lines)
    # A program that loads another runs lines that this one does not have.
    known = {(each.line, each.index) for line in lines for each in line.statements}
    others = sorted(position for position in watch.counts if position not in known)
    strays = [StatementTime(*at, watch.counts[at], watch.tstates[at] / CLOCK_RATE, "(loaded)", None) for at in others]
    lines += tuple(LineTime(each.line, (each,)) for each in strays)
    return Profile(lines, watch.waiting / CLOCK_RATE, run.report)


def _statements(opened: Opened, line: Line, watch: Stopwatch) -> Iterator[StatementTime]:
    for index, (start, end) in enumerate(statement_spans(line.body), 1):
        position = line.number, index
        place = opened.place_of(line.number, start) if line.number in opened.origins else None
        text = plain_text(line.body[start:end])
        yield StatementTime(*position, watch.counts[position], watch.tstates[position] / CLOCK_RATE, text, place)
