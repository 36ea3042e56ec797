"""DATA as strings: replaces a READ of numbers in a counted loop by a lookup in a string, indexed by the loop's counter.

A variable whose items are all the same constant is simply given that constant, which may then be propagated.
"""

from collections.abc import Iterator, Mapping
from functools import partial, reduce
from itertools import chain, groupby
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.data_readers import DataColumn, DataReaders, ReadTarget
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.liveness import Liveness
from tenliner.packer.analysis.loops import CountedLoop
from tenliner.packer.cost.data import items_size, string_overhead
from tenliner.packer.cost.model import CostModel
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make, replaced
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import ONE, ZERO, is_literal, number, whole_within
from tenliner.packer.ir.copying import substituted, takes_a_value
from tenliner.packer.ir.data_items import without_data
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.ir.tables import POKED_NUMBERS, WHOLE_NUMBERS, plus, tables_of

# The statements that a lookup may be substituted into. These are the usual consumers of a number from DATA.
_CONSUMERS = (Kind.LET, Kind.POKE, Kind.OUT, Kind.BEEP, Kind.PLOT, Kind.DRAW, Kind.CIRCLE, Kind.PRINT, Kind.PAUSE)


class _Lookup(NamedTuple):
    """An expression that gives one variable of a READ its values, in place of the items at these positions."""

    value: Node
    positions: tuple[int, ...]
    # What this saves that the statements do not show, in characters.
    bonus: float
    # Whether the expression goes straight into the statement after the READ, with no LET.
    is_forwarded: bool


# The lookups for one READ, under the indices of their variables within it.
_Lookups = Mapping[int, _Lookup]


def look_up_data(code: Code, editor: CodeEditor) -> None:
    """`FOR i=1 TO 3: READ p: BEEP 1,p: NEXT i: DATA 10,12,-1` → `FOR i=1 TO 3: BEEP 1,CODE "+- "(i)-33: NEXT i`"""
    if not code.data or not code.ask(DataReaders).is_known:
        return
    finder = _LookupFinder(code, editor.cost)
    replacements = [[statement] for statement in code.statements]
    dropped: set[int] = set()
    for index, statement in enumerate(code.statements):
        lookups = finder.paying_lookups(index) if statement.kind == Kind.READ else {}
        if lookups:
            *new_read, new_following = _rewritten(statement, code.statements[index + 1], lookups)
            replacements[index] = new_read
            replacements[index + 1] = [new_following]
            dropped.update(*(lookup.positions for lookup in lookups.values()))
    editor.replace_code(without_data(code.with_statements(chain.from_iterable(replacements)), dropped))


def _rewritten(read: Statement, following: Statement, lookups: _Lookups) -> Iterator[Statement]:
    """Yields the READs and LETs that stand for a READ, in the order of its variables, and then the next statement."""
    assigned = []
    for variable, target in enumerate(read.node.args):
        lookup = lookups.get(variable)
        if lookup and lookup.is_forwarded:
            following = following.with_node(replaced(following.node, target, lookup.value)).with_spans_of(read)
        else:
            assigned.append(variable)
    for is_looked_up, variables in groupby(assigned, lambda variable: variable in lookups):
        targets = {variable: read.node.args[variable] for variable in variables}
        if is_looked_up:
            for variable, target in targets.items():
                yield read.with_node(make(Kind.LET, target, lookups[variable].value))
        else:
            yield read.with_node(make(Kind.READ, *targets.values()))
    yield following


class _LookupFinder:
    """Finds and weighs the lookups that could stand for the variables of a READ."""

    def __init__(self, code: Code, cost: CostModel) -> None:
        self._code = code
        self._cost = cost
        self._data = code.ask(DataReaders)
        self._flow = code.ask(FlowGraph)
        self._effects = code.ask(Effects)
        self._mentions = self._flow.mentions()

    def paying_lookups(self, index: int) -> _Lookups:
        """Returns the lookups that pay for a READ. It starts with all that are possible, and drops them one by one."""
        read, following = self._code.statements[index : index + 2]

        def cost_with(lookups: _Lookups) -> float:
            bonus = sum(lookup.bonus for lookup in lookups.values())
            return self._cost.of(_rewritten(read, following, lookups)) - bonus

        chosen = {}
        for variable in range(len(read.node.args)):
            if lookup := self._best_lookup(ReadTarget(index, variable)):
                chosen[variable] = lookup
        for variable in list(chosen):
            others = dict(chosen)
            del others[variable]
            if cost_with(others) <= cost_with(chosen):
                chosen = others
        return chosen if cost_with(chosen) < cost_with({}) else {}

    def _best_lookup(self, reader: ReadTarget) -> _Lookup | None:
        read, following = self._code.statements[reader.statement : reader.statement + 2]
        target = reader.node_in(self._code)
        column = self._data.column(reader)
        items = self._data.items
        if not column or any(items[position].is_string != target.is_string for position in column.positions):
            return None
        is_forwarded = self._is_only_for_next_statement(target, reader.statement)
        is_poked = is_forwarded and _is_poke_of(following.node, target)
        cost = self._cost

        def cost_of_let(value: Node) -> float:
            return cost.of_node(make(Kind.LET, target, value), read.count) + string_overhead(value, cost)

        best = min(self._expressions_for(column, is_poked), key=cost_of_let, default=None)
        if best is None:
            return None
        bonus: float = items_size([items[position] for position in set(column.positions)], cost)
        if not is_forwarded and is_literal(best):
            bonus += self._gain_of_propagating(best, reader)
        return _Lookup(best, column.positions, bonus - string_overhead(best, cost), is_forwarded)

    def _gain_of_propagating(self, constant: Node, reader: ReadTarget) -> float:
        """Returns what a later pass can save by putting the constant in the variable's place and dropping its LET."""
        target = reader.node_in(self._code)
        if target.kind != Kind.VARIABLE or target.symbol in self._effects.shared:
            return 0
        # A LET before which the variable is dead, such as one that stands for a DIM, is no use of the constant.
        is_live_before = partial(self._code.ask(Liveness).is_live_before, target.symbol)
        indices = sorted(set(self._mentions[target.symbol]) - {reader.statement})
        users = [self._code.statements[index] for index in indices if is_live_before(index)]
        if not users or any(target.symbol in self._effects.writes(user.node) for user in users):
            return 0
        if not all(takes_a_value(user.node, target.symbol) for user in users):
            return 0
        let = self._code.statements[reader.statement].with_node(make(Kind.LET, target, constant))
        with_constant = [user.with_node(substituted(user.node, {target.symbol: constant})) for user in users]
        return max(0, self._cost.of([let, *users]) - self._cost.of(with_constant))

    def _is_only_for_next_statement(self, target: Node, index: int) -> bool:
        """Whether the statement after the READ names this number once, and nothing else uses its value."""
        read, following = self._flow.nodes[index : index + 2]
        symbol = target.symbol
        if target.kind != Kind.VARIABLE or target.is_string or following.kind not in _CONSUMERS:
            return False
        if symbols_in(read).count(symbol) != 1 or symbols_in(following).count(symbol) != 1:
            return False
        if spoils_stack(following) or symbol in self._effects.writes(following):
            return False
        # An item of DATA, a function or a text may read the variable although the statement does not name it.
        without_the_name = (make(Kind.READ), replaced(following, target, ZERO))
        if any(symbol in self._effects.reads(node) for node in without_the_name):
            return False
        return not self._code.ask(Liveness).is_live_after(symbol, index + 1)

    def _expressions_for(self, column: DataColumn, is_poked: bool) -> list[Node]:
        """Returns expressions that give the column's item in each turn of its loops."""
        items = [self._data.items[position] for position in column.positions]
        if len(set(items)) == 1:
            return items[:1] if is_literal(items[0]) else []
        numbers = [whole_within(item, POKED_NUMBERS if is_poked else WHOLE_NUMBERS) for item in items]
        values = tuple(whole for whole in numbers if whole is not None)
        subscript = self._turn_number(column)
        if len(values) < len(items) or not subscript:
            return []
        return [table.at(subscript) for table in tables_of(values, self._cost.widths.budget.rule, is_poked)]

    def _turn_number(self, column: DataColumn) -> Node | None:
        """Returns an expression that counts the innermost loop's turns from 1, on through those of the outer loops."""
        if any(loop.step != ONE for loop in column.loops):
            return None
        terms: list[Node] = []
        # How many turns of the innermost loop go by in one turn of the present loop.
        stride = 1
        offset = 1
        for loop, trip_count in zip(reversed(column.loops), reversed(column.trip_counts), strict=True):
            if Kind.USR in kinds_in(loop.start):
                is_safe = len(column.loops) == 1 and self._only_fills_udgs(loop)
                return plus(make(Kind.SUBTRACT, loop.counter, loop.start), 1) if is_safe else None
            start = whole_within(loop.start, WHOLE_NUMBERS)
            if start is None or abs(start * stride) not in WHOLE_NUMBERS:
                return None
            terms.append(loop.counter if stride == 1 else make(Kind.MULTIPLY, number(stride), loop.counter))
            offset -= start * stride
            stride *= trip_count
        return plus(reduce(partial(make, Kind.ADD), terms), offset)

    def _only_fills_udgs(self, loop: CountedLoop) -> bool:
        """Whether the loop only READs, and POKEs at its counter, so that the UDGs cannot move while it runs."""
        body = (self._flow.nodes[index] for index in loop.body)
        return all(node.kind == Kind.READ or _is_poke_at(node, loop.counter) for node in body)


def _is_poke_at(statement: Node, address: Node) -> bool:
    return statement.kind == Kind.POKE and statement.left == address


def _is_poke_of(statement: Node, byte: Node) -> bool:
    return statement.kind == Kind.POKE and statement.right == byte
