"""Finds the arrays that are filled with constants just after their DIM, and works those constants out.

A *filling* is a row of LETs, or a nest of loops over all the subscripts that READs each entry or gives it by a formula.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.data_readers import DataReaders, ReadTarget
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.loops import CountedLoop, can_be_removed, counted_loops
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import ONE, number, whole_within
from tenliner.packer.ir.evaluation import Value, evaluate
from tenliner.packer.ir.properties import CLEARS_VARIABLES
from tenliner.packer.ir.table_forms import Formula, Table, all_subscripts

# In elements, or in characters for strings: the sizes of the arrays that are worth a look.
_SIZES = range(2, 2049)
# None of these may stand between an array's DIM and its filling.
_INTERRUPTING = CLEARS_VARIABLES | {Kind.GO_SUB, Kind.RETURN}

_Entries = dict[tuple[int, ...], Value | None]


class Filling(NamedTuple):
    """The code that gives an array its values."""

    # The indices of its first and last statements.
    first: int
    last: int
    # What is left of each of its statements without the array, or None if nothing is.
    remains: dict[int, Node | None]
    # The positions of the items of DATA that it reads.
    positions: tuple[int, ...] = ()


class ConstantTable(NamedTuple):
    # The index of the DIM, and the array with its sizes as the DIM has it.
    dim: int
    array: Node
    table: Table
    filling: Filling
    # Whether nothing else assigns to the array.
    is_read_only: bool

    @property
    def span(self) -> range:
        """The statements from the DIM to the end of the filling."""
        return range(self.dim, self.filling.last + 1)

    @property
    def is_filled_at_once(self) -> bool:
        """Whether the span does nothing but make and fill the array, and reads no DATA."""
        removed = [index for index, rest in self.filling.remains.items() if not rest]
        return not self.filling.positions and removed == list(self.span[1:])


def constant_tables(code: Code) -> list[ConstantTable]:
    dims = (index for index, statement in enumerate(code.statements) if statement.kind == Kind.DIM)
    return [table for dim in dims if (table := _TableFinder(code, dim).table())]


def _assignments(code: Code) -> dict[Symbol, list[int]]:
    """Returns, for each variable or array, the statements that assign to it, once for each time that they do."""
    assignments = defaultdict(list)
    for index, statement in enumerate(code.statements):
        for target in targets(statement.node):
            assignments[target_symbol(target)].append(index)
    return assignments


class _TableFinder:
    """Looks for the filling that follows one DIM."""

    def __init__(self, code: Code, dim: int) -> None:
        self._code = code
        self._flow = code.ask(FlowGraph)
        self._dim = dim
        self._array = self._flow.nodes[dim].target
        self._symbol = self._array.symbol
        sizes = [whole_within(size, range(1, _SIZES.stop)) or 0 for size in self._array.args]
        self._is_small = math.prod(sizes) in _SIZES
        self._width = sizes.pop() if self._array.is_string else 0
        self._sizes = tuple(sizes)
        # What the search finds out: the value of each entry that is assigned, and any formula for them.
        self._entries: _Entries = {}
        self._formula: Formula | None = None

    def table(self) -> ConstantTable | None:
        assignments = self._code.ask(_assignments)[self._symbol]
        first = next((index for index in assignments if index > self._dim), None)
        if first is None or not (self._is_small and self._sizes) or self._symbol in self._code.kept:
            return None
        filling = self._filling_by_loops(first) or self._filling_by_lets(first)
        if not filling or not self._is_filled_before_use(filling):
            return None
        values = []
        for subscripts in all_subscripts(self._sizes):
            entry = self._entries.get(subscripts, b"" if self._width else 0.0)
            if entry is None or isinstance(entry, bytes) != self._array.is_string:
                return None
            values.append(entry[: self._width].ljust(self._width) if isinstance(entry, bytes) else entry)
        is_read_only = all(index == self._dim or index in filling.remains for index in assignments)
        table = Table(self._sizes, tuple(values), self._formula)
        return ConstantTable(self._dim, self._array, table, filling, is_read_only)

    def _filling_by_lets(self, first: int) -> Filling | None:
        """Recognises `a(1)=5: a(3)=7`, perhaps with other LETs of constants among them."""
        lets = []
        for index in range(first, self._flow.end):
            node = self._flow.nodes[index]
            if node.kind != Kind.LET or node.target.kind == Kind.SLICE:
                break
            value, *subscripts = (evaluate(part, {}) for part in (node.value, *node.target.args))
            if value is None or None in subscripts:
                break
            if node.target.symbol != self._symbol:
                continue
            place = self._within_sizes(node.target.args)
            if not place:
                break
            self._entries[place] = value
            lets.append(index)
        return Filling(first, lets[-1], dict.fromkeys(lets)) if lets else None

    def _within_sizes(self, subscripts: Sequence[Node]) -> tuple[int, ...] | None:
        pairs = zip(subscripts, self._sizes, strict=False)
        wholes = tuple(whole_within(subscript, range(1, size + 1)) or 0 for subscript, size in pairs)
        return wholes if len(subscripts) == len(self._sizes) and all(wholes) else None

    def _filling_by_loops(self, index: int) -> Filling | None:
        """Recognises `FOR i=1 TO size: READ a(i): NEXT i`, or the same with a LET. It may fill other arrays too."""
        loops = self._nest_around(index)
        if not loops:
            return None
        counters = tuple(loop.counter for loop in loops)
        body = [self._flow.nodes[position] for position in loops[-1].body]
        if not all(_only_fills(node, counters) for node in body):
            return None
        if sum(symbols_in(node).count(self._symbol) for node in body) > 1:
            return None
        node = self._flow.nodes[index]
        positions: tuple[int, ...] = ()
        rest = None
        first = loops[0].first
        if node.kind == Kind.LET:
            with_text = self._with_text_of_holder(node.value, first - 1, index)
            self._evaluate_formula(Formula(counters, with_text or node.value))
            first -= bool(with_text)
        else:
            variable = [target.symbol for target in node.args].index(self._symbol)
            positions = self._read_items(ReadTarget(index, variable))
            if not positions:
                return None
            others = node.args[:variable] + node.args[variable + 1 :]
            rest = make(Kind.READ, *others) if others else None
        remains = {index: rest}
        if not rest and len(body) == 1 and all(can_be_removed(self._code, loop) for loop in loops):
            remains = dict.fromkeys(range(first, loops[0].last + 1))
        return Filling(first, loops[0].last, remains, positions)

    def _with_text_of_holder(self, formula: Node, let: int, user: int) -> Node | None:
        """`t$="abc"` before the loops, and `CODE t$(i)` → `CODE "abc"(i)`, if nothing else uses that variable"""
        node = self._flow.nodes[let]
        if node.kind != Kind.LET or node.target.kind != Kind.VARIABLE or not node.target.is_string:
            return None
        holder = node.target.symbol
        is_private = set(self._flow.mentions()[holder]) == {let, user} and holder not in self._code.ask(Effects).shared
        if not is_private or evaluate(node.value, {}) is None:
            return None

        def with_text(part: Node) -> Node:
            is_a_slice = part.symbol == holder and len(part.args) == 1
            return make(Kind.SLICE, node.value, part.operand) if is_a_slice else part

        return formula.rewrite(with_text)

    def _nest_around(self, index: int) -> list[CountedLoop]:
        """Returns the perfectly nested loops around a statement that go through the subscripts, the outermost first."""
        around = [loop for loop in self._code.ask(counted_loops) if index in loop.body and loop.first > self._dim]
        loops = around[::-1]
        bounds = [(loop.start, loop.limit, loop.step) for loop in loops]
        if bounds != [(ONE, number(size), ONE) for size in self._sizes]:
            return []
        return loops if all(outer.body == inner.span for outer, inner in pairwise(loops)) else []

    def _evaluate_formula(self, formula: Formula) -> None:
        effects = self._code.ask(Effects)
        functions = {function.node.symbol: function.node for function in self._code.functions}
        if effects.overwrites_arguments(formula.expression):
            functions = {}
        self._entries = dict(zip(all_subscripts(self._sizes), formula.values(self._sizes, functions), strict=True))
        # A string is padded when it is assigned, and a call is too slow to stand for a look-up.
        if not self._array.is_string and Kind.FN not in effects.kinds(formula.expression):
            self._formula = formula

    def _read_items(self, reader: ReadTarget) -> tuple[int, ...]:
        """Notes the items that fill the array, and returns their positions, or nothing if they are not known."""
        data = self._code.ask(DataReaders)
        column = data.column(reader) if data.is_known else None
        if not column or column.trip_counts != self._sizes:
            return ()
        items = (evaluate(data.items[position], {}) for position in column.positions)
        self._entries = dict(zip(all_subscripts(self._sizes), items, strict=True))
        return column.positions

    def _is_filled_before_use(self, filling: Filling) -> bool:
        """Whether the DIM always leads to the filling with no look at the array, and nothing else leads there."""
        flow = self._flow
        effects = self._code.ask(Effects)
        if flow.entered_from_outside(self._dim, filling.last):
            return False
        if any(self._symbol in effects.reads(item.node.operand) for item in self._code.data if item.node.args):
            return False
        others = (index for index in range(filling.first, filling.last) if index not in filling.remains)
        if any(self._symbol in effects.reads(flow.nodes[index]) for index in others):
            return False
        return all(
            flow.nodes[index].kind not in _INTERRUPTING
            and self._symbol not in effects.reads(flow.nodes[index])
            and all(self._dim < successor <= filling.first for successor in flow.successors[index])
            for index in range(self._dim + 1, filling.first)
        )


def _only_fills(statement: Node, counters: tuple[Node, ...]) -> bool:
    """Whether it is a LET or a READ of elements that have just these subscripts."""
    is_an_assignment = statement.kind in (Kind.LET, Kind.READ)
    return is_an_assignment and all(target.is_named and target.args == counters for target in targets(statement))
