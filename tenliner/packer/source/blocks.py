"""Lowers blocks and subroutines to marks and jumps."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from tenliner.basic.errors import Fault, LineError, Place
from tenliner.basic.syntax import MAX_NESTING
from tenliner.basic.tree import Node
from tenliner.packer.ir.code import Statement, jump, localised, make, mark, unless
from tenliner.packer.source.for_loops import ForLoops, Nesting

_CLOSERS = {"IF": "END IF", "WHILE": "END WHILE", "REPEAT": "UNTIL", "DO": "LOOP", "SUB": "END SUB", "HOT": "END HOT"}
_ONE_LINE_IF = "one-line IF"


@dataclass
class _Block:
    kind: str
    place: Place
    # A loop's top, or an IF's next branch; and the end of either.
    other: str
    end: str
    has_else: bool = False


@dataclass
class Subroutine:
    name: str
    parameters: list[str]
    place: Place
    # How many statements of the main program are written above it.
    position: int
    statements: list[Statement] = field(default_factory=list)


class Blocks:
    """Takes a source's statements in order. `place` is that of the present one."""

    def __init__(self) -> None:
        self.main: list[Statement] = []
        self.subroutines: dict[str, Subroutine] = {}
        self.place = Place("")
        self._open: list[_Block] = []
        # By the name of their SUB.
        self._loops: dict[str, ForLoops] = defaultdict(ForLoops)
        self._subroutine: Subroutine | None = None
        self._names = (f".block{number}" for number in itertools.count())

    def add(self, *nodes: Node) -> None:
        hot, owner = any(block.kind == "HOT" for block in self._open), self._subroutine
        for node in nodes:
            node = localised(node, owner.name, set(owner.parameters)) if owner and node.kind != "DEF FN" else node
            (owner.statements if owner else self.main).append(Statement(node, self.place, hot))
            if node.kind == "FOR":
                self._own_loops().begin(node.args[0].name, self._nesting())
            elif node.kind == "NEXT":
                self._own_loops().next(node.args[0].name, self._nesting(), end := next(self._names))
                self.add(mark(end))

    def ends_of_exits(self) -> dict[str, str]:
        """For the label of each EXIT FOR, the mark that it means."""
        return {label: end for loops in self._loops.values() for label, end in loops.ends()}

    def _own_loops(self) -> ForLoops:
        return self._loops[self._subroutine.name if self._subroutine else ""]

    def _nesting(self) -> Nesting:
        """Each branch of an IF is a block of its own."""
        return tuple(block.other for block in self._open if block.kind != "HOT")

    def begin_if(self, condition: Node, is_one_line: bool) -> None:
        self.add(unless(condition, self._begin(_ONE_LINE_IF if is_one_line else "IF").other))

    def begin_else(self, condition: Node | None) -> None:
        while self._open and self._open[-1].kind == _ONE_LINE_IF and self._open[-1].has_else:
            self._end_if(self._open.pop())
        block = self._innermost("ELSE", "IF", _ONE_LINE_IF)
        if block.has_else:
            raise self._error(f"the IF at line {block.place.line} has had its ELSE")
        self.add(jump(block.end), mark(block.other))
        block.other, block.has_else = next(self._names), condition is None
        if condition is not None:
            self.add(unless(condition, block.other))

    def begin_loop(self, kind: str, condition: Node | None = None) -> None:
        block = self._begin(kind)
        self.add(mark(block.other), *([unless(condition, block.end)] if condition else []))

    def begin_hot(self) -> None:
        self._begin("HOT")

    def begin_subroutine(self, name: str, parameters: list[str]) -> None:
        is_nested = any(block.kind != "HOT" for block in self._open)
        self._begin("SUB")
        if is_nested:
            raise self._error("a SUB cannot be inside another block")
        if name in self.subroutines:
            raise self._error(f"SUB {name} is already defined at line {self.subroutines[name].place.line}")
        self._subroutine = self.subroutines[name] = Subroutine(name, parameters, self.place, len(self.main))
        self.add(mark(f"sub {name}"))

    def end(self, kind: str, until: Node | None = None) -> None:
        """A loop goes round again for ever, or until a condition holds."""
        block = self._innermost(_CLOSERS[kind], kind)
        if kind == "IF":
            self._end_if(block)
        elif kind == "SUB":
            self.add(make("RETURN"))
            self._subroutine = None
        elif kind != "HOT":
            self.add(unless(until, block.other) if until else jump(block.other), mark(block.end))
        self._open.pop()

    def leave(self, kind: str) -> None:
        ends = [block.end for block in self._open if block.kind == kind]
        if kind == "FOR" and self._own_loops().exit(label := next(self._names)):
            ends.append(label)
        if not ends:
            raise self._error(f"EXIT {kind} is not inside a {kind}")
        self.add(make("RETURN") if kind == "SUB" else jump(ends[-1]))

    def end_row(self) -> None:
        while any(block.kind == _ONE_LINE_IF for block in self._open):
            block = self._open.pop()
            if block.kind != _ONE_LINE_IF:
                self._open = [each for each in self._open if each.kind != _ONE_LINE_IF] + [block]
                raise LineError(block.place.column - 1, f"a {block.kind} block cannot start after a one-line IF")
            self._end_if(block)

    def unclosed(self) -> list[Fault]:
        return [Fault(block.place, f"this {block.kind} has no {_CLOSERS[block.kind]}") for block in self._open]

    def _end_if(self, block: _Block) -> None:
        self.add(mark(block.other), mark(block.end))

    def _begin(self, kind: str) -> _Block:
        self._open.append(_Block(kind, self.place, next(self._names), next(self._names)))
        if len(self._open) > MAX_NESTING:
            raise self._error(f"blocks nest more than {MAX_NESTING} deep")
        return self._open[-1]

    def _innermost(self, word: str, *kinds: str) -> _Block:
        if not any(block.kind in kinds for block in self._open):
            raise self._error(f"{word} has no {kinds[0]} before it")
        block = self._open[-1]
        if block.kind == _ONE_LINE_IF and block.kind not in kinds:
            raise self._error(f"{word} cannot follow a one-line IF", "put it on a line of its own")
        if block.kind not in kinds:
            # Going on from the block that is meant keeps one slip from causing many faults.
            while self._open[-1].kind not in kinds:
                self._open.pop()
            if word != "ELSE":
                self._subroutine = None if self._open.pop().kind == "SUB" else self._subroutine
            raise self._error(
                f"the {block.kind} at line {block.place.line} has no {_CLOSERS[block.kind]} before this {word}"
            )
        return block

    def _error(self, message: str, hint: str = "") -> LineError:
        return LineError(self.place.column - 1, message, hint)
