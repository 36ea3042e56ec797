"""The profiler: runs a program, and adds up its Spectrum time by statement, line, source row, routine and loop."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from emulator_shim.machine.spectrum import Report
from emulator_shim.tracing.replay import RecordedGame
from emulator_shim.tracing.stopwatch import Stopwatch
from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Place
from tenliner.basic.program import Line
from tenliner.basic.scanner import statement_spans
from tenliner.basic.source_map import Span
from tenliner.packer.cost.pace import PaceReport
from tenliner.workbench.costs.repeats import Repeat, RepeatFinder
from tenliner.workbench.costs.same_play import PackedPlay
from tenliner.workbench.costs.time_hints import TimeHint, time_hints
from tenliner.workbench.debugging.statements import StatementTable
from tenliner.workbench.document import Document
from tenliner.workbench.forms import as_it_was_packed
from tenliner.workbench.running.run import run_of
from tenliner.workbench.verify.pace_meter import PaceMeter, pace_reports
from tenliner.workbench.verify.pace_play import machines_for


@dataclass(frozen=True)
class StatementTime:
    """How often a stored statement ran, and for how long in all. `index` counts from 1 within the line."""

    line: int
    index: int
    count: int
    seconds: float
    text: str
    # Every source row that went into the statement, with its share of the bytes. A tape has none.
    shares: Mapping[Place, float] = field(default_factory=dict)

    @property
    def place(self) -> Place | None:
        return next(iter(self.shares), None)

    @property
    def separator(self) -> str:
        """What a listing prints between this statement and the next."""
        return " " if self.text.endswith(" THEN") else ": "

    def as_data(self) -> dict[str, object]:
        source = {"file": self.place.file, "line": self.place.line} if self.place else None
        return {"index": self.index, "count": self.count, "seconds": self.seconds, "text": self.text, "source": source}


@dataclass(frozen=True)
class SourceTime:
    """The time of one source row. `count` is how often its busiest statement ran."""

    place: Place
    count: int
    seconds: float


@dataclass(frozen=True)
class LineTime:
    """The times of the statements in one stored line."""

    number: int
    statements: tuple[StatementTime, ...]

    @property
    def seconds(self) -> float:
        return sum(statement.seconds for statement in self.statements)

    @property
    def count(self) -> int:
        """How often the line's busiest statement ran. A loop or a RETURN may enter a line in the middle."""
        return max(statement.count for statement in self.statements)

    @property
    def text(self) -> str:
        return "".join(statement.text + statement.separator for statement in self.statements).rstrip(": ")


@dataclass(frozen=True)
class TimeProfile:
    """The result of profiling one run."""

    lines: tuple[LineTime, ...]
    # The seconds that the program spent waiting for keys, which no statement is charged for.
    waiting: float
    report: Report | None
    # These three are sorted with the costliest first. A packed program has the calls and loops of its unpacked form,
    # with their times before and after packing.
    calls: Sequence[Repeat] = ()
    loops: Sequence[Repeat] = ()
    hints: Sequence[TimeHint] = ()
    paces: Sequence[PaceReport] = ()

    @cached_property
    def busy(self) -> float:
        return sum(line.seconds for line in self.lines)

    @property
    def seconds(self) -> float:
        return self.busy + self.waiting

    def statements(self) -> list[StatementTime]:
        return [statement for line in self.lines for statement in line.statements]

    def share(self, seconds: float) -> float:
        """Returns these seconds as a share of the time that was not spent waiting."""
        return seconds / self.busy if self.busy else 0

    @property
    def summary(self) -> str:
        ending = f"stopped with {self.report}" if self.report else "still running"
        return f"{self.busy:.3f} s running + {self.waiting:.3f} s waiting for keys = {self.seconds:.3f} s; {ending}"

    def source_lines(self) -> list[SourceTime]:
        """Returns the time of every source row. Rows that were joined in one statement share its time by length."""
        counts: dict[Place, int] = defaultdict(int)
        seconds: dict[Place, float] = defaultdict(float)
        for statement in self.statements():
            for place, share in statement.shares.items():
                counts[place] = max(counts[place], statement.count)
                seconds[place] += statement.seconds * share
        return [SourceTime(place, count, seconds[place]) for place, count in counts.items()]

    def as_data(self) -> dict[str, object]:
        """Returns what `profile --json` prints."""
        lines = [
            {
                "number": line.number,
                "count": line.count,
                "seconds": line.seconds,
                "statements": [statement.as_data() for statement in line.statements],
            }
            for line in self.lines
        ]
        return {
            "seconds": self.seconds,
            "waiting": self.waiting,
            "report": str(self.report) if self.report else None,
            "lines": lines,
            "calls": [call.as_data() for call in self.calls],
            "loops": [loop.as_data() for loop in self.loops],
            "hints": [hint.as_data() for hint in self.hints],
            "paces": [report.as_data() for report in self.paces],
        }


def profile(
    document: Document, keys: str = "", seconds: float | None = None, seed: int = 0, game: RecordedGame | None = None
) -> TimeProfile:
    """Runs the document until it ends, or for so many Spectrum seconds, and returns where the time went."""
    run = run_of(document, keys, seconds, seed, game)
    stopwatch = Stopwatch(run.machine)
    is_paced = bool(document.source and document.source.paces.calls)
    meters = [PaceMeter(run.machine, document)] if is_paced else []
    packed_play = None
    if document.is_packed:
        packed_play = PackedPlay(run, stopwatch, game.seed if game else seed)
    run.finish(ends_with_program=True)
    stopwatch.stop()
    for machine in machines_for(document)[1:] if is_paced else ():
        other_run = run_of(document.on(machine), keys, seconds, seed, game)
        meters.append(PaceMeter(other_run.machine, document.on(machine)))
        other_run.finish(ends_with_program=True)
    statements = StatementTable(document)
    repeats = _unpacked_repeats(statements, packed_play) if packed_play else RepeatFinder(statements, stopwatch, None)
    return TimeProfile(
        lines=_line_times(document, stopwatch),
        waiting=stopwatch.seconds(stopwatch.waiting),
        report=run.report,
        calls=_ranked(repeats.calls()) if repeats else [],
        loops=_ranked(repeats.loops()) if repeats else [],
        hints=time_hints(statements, stopwatch),
        paces=pace_reports(document.source.paces, meters) if document.source else (),
    )


def _line_times(document: Document, stopwatch: Stopwatch) -> tuple[LineTime, ...]:
    lines = []
    for line in document.program.lines:
        lines.append(LineTime(line.number, tuple(_statement_times(document, line, stopwatch))))
    # A program that loads another runs lines that this document does not have.
    known = {(statement.line, statement.index) for line in lines for statement in line.statements}
    for position in sorted(stopwatch.counts.keys() - known):
        seconds = stopwatch.seconds(stopwatch.tstates[position])
        statement = StatementTime(*position, stopwatch.counts[position], seconds, "(loaded)")
        lines.append(LineTime(statement.line, (statement,)))
    return tuple(lines)


def _unpacked_repeats(packed: StatementTable, play: PackedPlay) -> RepeatFinder | None:
    """Replays the game on the unpacked build, since packing hides the author's routines and loops."""
    assert packed.document.unpacked
    unpacked = StatementTable(as_it_was_packed(packed.document.unpacked, packed.document))
    timing = play.replay_unpacked(packed, unpacked)
    return RepeatFinder(unpacked, timing.stopwatch, timing.time_ratios) if timing else None


def _ranked(repeats: Iterable[Repeat]) -> list[Repeat]:
    return sorted(repeats, key=lambda repeat: -repeat.seconds)


def _statement_times(document: Document, line: Line, stopwatch: Stopwatch) -> Iterator[StatementTime]:
    for index, (start, end) in enumerate(statement_spans(line.body), 1):
        position = line.number, index
        seconds = stopwatch.seconds(stopwatch.tstates[position])
        text = plain_text(line.body[start:end])
        shares = _shares(document.source_map.spans_within(line.number, start, end), start, end)
        yield StatementTime(*position, stopwatch.counts[position], seconds, text, shares)


def _shares(spans: Sequence[Span], start: int, end: int) -> dict[Place, float]:
    """Returns the share that every source row has in the bytes from `start` to `end`."""
    shares: dict[Place, float] = defaultdict(float)
    for span in spans:
        overlap = min(span.end, end) - max(span.start, start)
        share = overlap / (end - start) if start < end else 1
        # A packed tape has places too, but they are in no text.
        rows = [place.at(1) for place in span.places if place.line]
        for row in rows:
            shares[row] += share / len(rows)
    return shares
