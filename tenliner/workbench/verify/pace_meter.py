"""Times the passes of a source's paced loops on the running machine, to the T-state and packed or not.

A pass runs from the last look at the clock in one call of `pace` to the last in the next. Its work ends at the first
look of that next call. So the work includes `pace` itself, and a loop keeps its pace just if the work fits the frames.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean, median
from typing import NamedTuple

from emulator_shim import addresses
from emulator_shim.machine.processor import B, D, H
from emulator_shim.machine.rom import beep_tstates
from emulator_shim.machine.spectrum import Machine
from emulator_shim.tracing.stopwatch import Position
from tenliner.basic.tree.kinds import Kind
from tenliner.contest.checks.outline import Outline
from tenliner.language.semantics.paces import PaceCall, Paces
from tenliner.packer.cost.pace import PaceReport, PaceTiming
from tenliner.workbench.document import Document

# A pass with one of these is an interlude, such as a death or a new level, and is not meant to keep the pace.
_INTERLUDE_KINDS = (Kind.CLS, Kind.CLEAR, Kind.RUN, Kind.INPUT)
# So is one that pauses or sounds for this many frames, or whose work is this many times both the usual and the pace.
_INTERLUDE_FRAMES = 10
_INTERLUDE_FACTOR = 3
# In frames. The mean pass may be this much longer than its pace, as a 128K misses an interrupt now and then.
MOST_DRIFT = 0.2
# The layout may add these to the loop that watches the clock.
_JUMPS = (Kind.GO_TO, Kind.FOR, Kind.NEXT)


class _Statement(NamedTuple):
    kind: Kind
    # The call of `pace` that has gone into it, if any.
    call: PaceCall | None
    is_waiting: bool


@dataclass
class _Pass:
    """Times are in T-states."""

    start: int
    first_look: int = 0
    last_look: int = 0
    sound: int = 0
    has_waited: bool = False
    is_an_interlude: bool = False


class PaceMeter:
    """Watches one run of a document from its start."""

    def __init__(self, machine: Machine, document: Document) -> None:
        assert document.source
        self.machine_name = document.start.machine
        self.passes: defaultdict[PaceCall, list[_Pass]] = defaultdict(list)
        self._machine = machine
        self._statements = dict(_statements_of(document, document.source.paces))
        self._running: _Statement | None = None
        self._started = 0
        self._call: PaceCall | None = None
        # The pass whose work is under way, or else the one that is waiting for the clock.
        self._pass = _Pass(0, is_an_interlude=True)
        self._is_waiting = False
        processor = machine.processor
        for address in addresses.STATEMENT_STARTS:
            processor.trap(address, self._start_statement)
        processor.trap(addresses.PEEKED, self._peek)
        processor.trap(addresses.BEEPER, self._beep, covers=2)
        processor.trap(addresses.PAUSE_LOOKS_FOR_A_KEY, self._pause)

    @property
    def count(self) -> int:
        """The number of passes so far."""
        return sum(map(len, self.passes.values()))

    @property
    def frame_tstates(self) -> int:
        return self._machine.model.frame_tstates

    def _start_statement(self) -> None:
        machine = self._machine
        if self._running and self._running.kind == Kind.PLAY:
            self._add_sound(machine.tstates - self._started)
        statement = self._statements.get((machine.processor.word(addresses.PPC), machine.memory[addresses.SUBPPC]))
        self._running = statement
        self._started = machine.tstates
        if not statement:
            return
        if self._is_waiting and not statement.is_waiting and statement.kind not in _JUMPS:
            self._end_pass()
        self._call = statement.call or self._call
        if statement.is_waiting and statement.kind == Kind.PAUSE:
            self._pass.has_waited = True
        if statement.kind in _INTERLUDE_KINDS:
            self._pass.is_an_interlude = True

    def _end_pass(self) -> None:
        # The first pass has no call of `pace` before it.
        if self._call and self._pass.start:
            self.passes[self._call].append(self._pass)
        self._pass = _Pass(self._pass.last_look)
        self._is_waiting = False

    def _peek(self) -> None:
        if self._running and self._running.is_waiting and self._machine.processor.pair(B) == addresses.FRAMES:
            self._pass.last_look = self._machine.tstates
            if not self._is_waiting:
                self._pass.first_look = self._machine.tstates
            self._is_waiting = True

    def _beep(self) -> None:
        processor = self._machine.processor
        self._add_sound(beep_tstates(processor.pair(D), processor.pair(H)))

    def _add_sound(self, tstates: int) -> None:
        self._pass.sound += tstates
        if self._pass.sound >= _INTERLUDE_FRAMES * self.frame_tstates:
            self._pass.is_an_interlude = True

    def _pause(self) -> None:
        """The ROM has counted one frame off by now, and leaves 0 for PAUSE 0."""
        frames_left = self._machine.processor.pair(B)
        if not 0 < frames_left < _INTERLUDE_FRAMES - 1:
            self._pass.is_an_interlude = True


def _statements_of(document: Document, paces: Paces) -> Iterator[tuple[Position, _Statement]]:
    outline = Outline(document.program)
    for first, end in pairwise(outline.line_starts):
        for number, stored in enumerate(outline.statements[first:end], 1):
            spans = document.source_map.spans_within(stored.line.number, stored.start, stored.end)
            places = [place for span in spans for place in span.places]
            call = next((call for call in paces.calls if call.place in places), None)
            is_waiting = any(place.row in paces.waiting_rows for place in places)
            yield (stored.line.number, number), _Statement(stored.node.kind, call, is_waiting)


def pace_reports(paces: Paces, meters: Sequence[PaceMeter]) -> tuple[PaceReport, ...]:
    """Returns a report for each call, from all the runs that these meters have watched."""
    machines = dict.fromkeys(meter.machine_name for meter in meters)
    reports = []
    for call in paces.calls:
        timings = (_timing(call, [meter for meter in meters if meter.machine_name == name]) for name in machines)
        frames = call.argument if call.frames is None else call.frames
        reports.append(PaceReport(call.place, frames, tuple(filter(None, timings))))
    return tuple(reports)


def _timing(call: PaceCall, meters: Sequence[PaceMeter]) -> PaceTiming | None:
    """Sums up the runs on one machine."""
    frame = meters[0].frame_tstates
    passes = _ordinary([one for meter in meters for one in meter.passes[call]], (call.frames or 0) * frame)
    if not passes:
        return None
    works = [_work_of(one) / frame for one in passes]
    lengths = [(one.last_look - one.start - one.sound) / frame for one in passes]
    length = mean(lengths)
    sound = mean(one.sound for one in passes) / frame
    if call.frames is None:
        late = sum(not one.has_waited for one in passes)
    else:
        late = sum(work > call.frames for work in works)
        if length > call.frames + MOST_DRIFT and not sound:
            # Work that only just fits comes to its PAUSE too late, and so does a wait that is slow to go round.
            late = max(late, sum(frames > call.frames + 0.5 for frames in lengths))
    return PaceTiming(meters[0].machine_name, len(passes), late, mean(works), max(works), length, sound)


def _work_of(one: _Pass) -> int:
    return one.first_look - one.start - one.sound


def _ordinary(passes: Iterable[_Pass], pace: float) -> list[_Pass]:
    """Leaves the interludes out. If most passes look like interludes, that is just what the loop does."""
    passes = list(passes)
    plain = [one for one in passes if not one.is_an_interlude]
    if 2 * len(plain) > len(passes) or len(passes) == 1:
        passes = plain
    if not passes:
        return []
    longest = _INTERLUDE_FACTOR * max(median(map(_work_of, passes)), pace)
    return [one for one in passes if _work_of(one) <= longest]
