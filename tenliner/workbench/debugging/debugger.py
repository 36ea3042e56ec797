"""Watches each statement of a run begin, which takes no Spectrum time: to stop before it, or tell what has changed."""

import struct
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from emulator_shim import addresses as at
from emulator_shim.machine import Machine, Report
from emulator_shim.stopwatch import Position
from tenliner.basic.errors import printable
from tenliner.basic.tree import Kind, Symbol
from tenliner.basic.variables_area import Array, Value
from tenliner.language.parts import MAIN, Part
from tenliner.workbench.debugging.statements import Meaning, Statements
from tenliner.workbench.debugging.variables import Variables
from tenliner.workbench.document import Document
from tenliner.workbench.run import Run
from tenliner.workbench.values import value_text

_DIRECT_COMMAND = 0x8000
_CALL_SIZE, _MOST_CALLS_SHOWN = 3, 20


class _Step(NamedTuple):
    start: Position | None
    # It goes on while the stack is below this.
    stack: int


class Debugger:
    """For a machine that is about to start. `after_frame` must see each frame."""

    def __init__(self, statements: Statements, machine: Machine) -> None:
        self.statements, self.machine = statements, machine
        self.variables = Variables(statements)
        self.breaks: Collection[Position] = ()
        self.traced: Collection[Symbol] = ()
        # It is given each change of those.
        self.say: Callable[[str], None] = print
        # The statement that has begun last.
        self.position: Position | None = None
        self._running: Meaning | None = None
        self._stack = 0
        self._step: _Step | None = None
        self._report: Report | None = None
        self._told: dict[Symbol, Value | None] = {}
        self.has_ended = False
        for address in at.STATEMENT_STARTS:
            machine.processor.trap(address, self._begin)

    def step(self, over: bool) -> None:
        """The machine will be held at the next statement of the source; with `over`, at none in a call."""
        self._step = _Step(self.position, self._stack if over else 0)

    def go_on(self) -> None:
        self._step = None

    def after_frame(self, machine: Machine) -> None:
        if (report := machine.last_report) is not self._report and report:
            self._report, self.has_ended, self._step = report, True, None
            self._running = None if report.is_error or report.code == "H" else self._running
            self._settle()

    def _begin(self) -> None:
        self._settle()
        processor = self.machine.processor
        position = processor.word(at.PPC), processor.memory[at.SUBPPC]
        if position[0] >= _DIRECT_COMMAND:
            return
        self.position, self._stack, self.has_ended = position, processor.word(at.ERR_SP), False
        self._running = self.statements.meanings.get(position)
        if position in self.breaks or (self._step and self._ends(self._step, position)):
            self.machine.is_held, self._step = True, None

    def _ends(self, step: _Step, position: Position) -> bool:
        if not (self._running and self._running.is_the_authors) or self._stack < step.stack:
            return False
        first = self.statements.meanings.get(step.start) if step.start else None
        return not (first and step.start) or first.place != self._running.place or position <= step.start

    def _settle(self) -> None:
        done, self._running = self._running, None
        self.variables.settle(done, self.machine.variables)
        if done and self.traced and self.position:
            if done.node.kind in (Kind.CLEAR, Kind.RUN):
                self._told = {}
            for change in self._changes(done):
                self.say(printable(f"{self.machine.seconds:9.3f} s  {self.statements.where(self.position)}  {change}"))

    def _changes(self, done: Meaning) -> Iterator[str]:
        for setting in done.settings:
            if setting.meant not in self.traced or not (symbol := self.variables.owner(setting)):
                continue
            name, old = self.variables.names[symbol], self._told.get(symbol)
            new = self._told[symbol] = self.variables.value_in(setting.stored)
            if new is None or new == old:
                continue
            if (
                done.node.kind != Kind.DIM
                and isinstance(old, Array)
                and isinstance(new, Array)
                and old.sizes == new.sizes
            ):
                for index in _differences(old, new):
                    yield f"{name}({', '.join(map(str, new.subscripts(index)))}) = {value_text(new.item(index))}"
            else:
                yield f"{name} = {value_text(new)}"

    def calls(self) -> Iterator[str]:
        """Where the program is, and each call that has led there."""
        if not self.position:
            return
        yield self._described("at", self.position)
        calls = list(self._callers(self.position))
        yield from (self._described("called from", each) for each in calls[:_MOST_CALLS_SHOWN])
        if len(calls) > _MOST_CALLS_SHOWN:
            yield f"and from {len(calls) - _MOST_CALLS_SHOWN} more calls that have not returned"
        elif self.statements.document.is_packed and self._part((self.position, *calls)[-1]) != MAIN:
            yield "its call has been packed away"

    def _callers(self, inner: Position) -> Iterator[Position]:
        """The layout has GO SUBs of its own, which are left out."""
        statements = self.statements
        stack = self.machine.memory[self._stack + 2 : self.machine.processor.word(at.RAMTOP) - 1]
        for line, following in struct.iter_unpack("<HB", stack[: len(stack) // _CALL_SIZE * _CALL_SIZE]):
            meaning = statements.meanings.get((line, following - 1))
            is_doubtful = meaning and statements.document.is_packed
            places = meaning.places if meaning else ()
            if not is_doubtful or any(statements.unpacked.may_lead_to(each, self._part(inner)) for each in places):
                yield (inner := (line, following - 1))

    def _part(self, position: Position) -> Part:
        meaning = self.statements.meanings.get(position)
        return self.statements.part_of(meaning.place) if meaning else MAIN

    def _described(self, words: str, position: Position) -> str:
        part = self._part(position)
        return printable(f"{words} {self.statements.where(position)}" + (f" in {part}" if part != MAIN else ""))


def debugger_for(document: Document, run: Run) -> Debugger:
    debugger = Debugger(Statements(document), run.machine)
    run.watchers.append(debugger.after_frame)
    return debugger


def _differences(old: Array, new: Array, start: int = 0, end: int | None = None) -> Iterator[int]:
    """By halves, as few of many items change."""
    end, size = len(new.data) // new.item_size if end is None else end, new.item_size
    if old.data[start * size : end * size] == new.data[start * size : end * size]:
        return
    if end - start > 1:
        yield from _differences(old, new, start, middle := (start + end) // 2)
        yield from _differences(old, new, middle, end)
    elif old.item(start) != new.item(start):
        yield start
