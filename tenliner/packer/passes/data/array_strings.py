"""Constant arrays as strings: replaces a numeric array that is filled once with constants by a lookup in a string."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.data_readers import DataReaders, ReadTarget
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.spare_letters import spare_strings
from tenliner.packer.cost.data import items_size, string_overhead
from tenliner.packer.cost.model import CostModel
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ONE, is_literal, number, whole_within
from tenliner.packer.ir.data_items import without_data
from tenliner.packer.ir.properties import CLEARS_VARIABLES
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.ir.tables import WHOLE_NUMBERS, LookupTable, tables_of

# In elements: the sizes of the arrays that are worth a look.
_SIZES = range(2, 256)
# The program is analysed afresh after each array, so a bound keeps the time linear.
_MOST_ARRAYS = 8
# None of these may stand between an array's DIM and its filling.
_INTERRUPTING = CLEARS_VARIABLES | {Kind.GO_SUB, Kind.RETURN}


class _Filling(NamedTuple):
    """The code that gives an array its values."""

    values: tuple[int, ...]
    # The indices of its first and last statements.
    first: int
    last: int
    # What is left of each of its statements without the array, or None if nothing is.
    remains: dict[int, Node | None]
    # The positions of the items of DATA that it reads.
    positions: tuple[int, ...] = ()


class _Encoding(NamedTuple):
    """A table, and the string variable that holds its text. Without a variable, each use has the text itself."""

    table: LookupTable
    holder: Node | None


def keep_arrays_in_strings(code: Code, editor: CodeEditor) -> None:
    """`DIM d(3): d(1)=-1: d(3)=1: x=x+d(k)` → `x=x+(CODE " !#"(k)-33)`. The array may also be filled from DATA."""
    for _ in range(_MOST_ARRAYS):
        if not any(map(editor.replace_code, _cheaper_programs(editor.code, editor.cost))):
            break


def _cheaper_programs(code: Code, cost: CostModel) -> Iterator[Code]:
    """Yields, for each array that is cheaper as a string, the program with that one array replaced."""
    for dim, statement in enumerate(code.statements):
        if statement.kind != Kind.DIM:
            continue
        array = statement.node.target
        if array.is_string or len(array.args) > 1 or array.symbol in code.kept:
            continue
        size = whole_within(array.operand, _SIZES)
        filling = _filling(code, array.symbol, dim, size) if size else None
        if not filling or not _is_filled_before_use(code, array.symbol, dim, filling):
            continue
        rewriter = _ArrayRewriter(code, cost, dim, filling)
        if cheaper := rewriter.with_constants_folded() or rewriter.cheaper_program():
            yield cheaper


def _assignments(code: Code) -> dict[Symbol, list[int]]:
    """Returns, for each variable or array, the statements that assign to it, once for each time that they do."""
    assignments = defaultdict(list)
    for index, statement in enumerate(code.statements):
        for target in targets(statement.node):
            assignments[target_symbol(target)].append(index)
    return assignments


def _filling(code: Code, array: Symbol, dim: int, size: int) -> _Filling | None:
    """Returns the array's filling, if that and this DIM are all that assign to the array."""
    first, *others = code.ask(_assignments)[array]
    if first != dim or not others:
        return None
    if len(others) == 1 and code.statements[others[0]].kind == Kind.READ:
        return _filling_by_read(code, array, others[0], size)
    return _filling_by_lets(code, others, size)


def _filling_by_lets(code: Code, lets: list[int], size: int) -> _Filling | None:
    """Recognises `a(1)=5: a(3)=7`, perhaps with other LETs of constants among them."""
    nodes = code.ask(FlowGraph).nodes
    if not all(map(_is_constant_let, nodes[lets[0] : lets[-1] + 1])):
        return None
    values = [0] * size
    for index in lets:
        element = nodes[index].target
        subscript = whole_within(element.operand, range(1, size + 1))
        value = whole_within(nodes[index].value, WHOLE_NUMBERS)
        if subscript is None or value is None or len(element.args) > 1:
            return None
        values[subscript - 1] = value
    return _Filling(tuple(values), lets[0], lets[-1], dict.fromkeys(lets))


def _is_constant_let(node: Node) -> bool:
    return node.kind == Kind.LET and is_literal(node.value) and all(map(is_literal, node.target.args))


def _filling_by_read(code: Code, array: Symbol, read: int, size: int) -> _Filling | None:
    """Recognises `FOR i=1 TO size: READ a(i): NEXT i`, which may fill other arrays too."""
    data = code.ask(DataReaders)
    flow = code.ask(FlowGraph)
    read_targets = flow.nodes[read].args
    variable = [target_symbol(target) for target in read_targets].index(array)
    column = data.column(ReadTarget(read, variable)) if data.is_known else None
    if not column or column.trip_counts != (size,):
        return None
    (loop,) = column.loops
    body = [flow.nodes[index] for index in loop.body]
    if loop.start != ONE or not all(_reads_elements_at(node, loop.counter) for node in body):
        return None
    numbers = [whole_within(data.items[position], WHOLE_NUMBERS) for position in column.positions]
    values = tuple(whole for whole in numbers if whole is not None)
    if len(values) < size:
        return None

    other_targets = read_targets[:variable] + read_targets[variable + 1 :]
    remains = {read: make(Kind.READ, *other_targets) if other_targets else None}
    counter = loop.counter.symbol
    is_counter_local = set(flow.mentions()[counter]) <= set(loop.span) and counter not in code.ask(Effects).shared
    if not other_targets and len(body) == 1 and is_counter_local:
        remains |= {loop.first: None, loop.last: None}
    return _Filling(values, loop.first, loop.last, remains, column.positions)


def _reads_elements_at(node: Node, subscript: Node) -> bool:
    return node.kind == Kind.READ and all(target.args == (subscript,) for target in node.args)


def _is_filled_before_use(code: Code, array: Symbol, dim: int, filling: _Filling) -> bool:
    """Whether the DIM always leads to the filling with no look at the array, and nothing else leads there."""
    flow = code.ask(FlowGraph)
    effects = code.ask(Effects)
    if filling.first < dim or flow.entered_from_outside(dim, filling.last):
        return False
    if any(array in symbols_in(item.node) for item in code.data):
        return False
    return all(
        flow.nodes[index].kind not in _INTERRUPTING
        and array not in effects.reads(flow.nodes[index])
        and all(dim < successor <= filling.first for successor in flow.successors[index])
        for index in range(dim + 1, filling.first)
    )


class _ArrayRewriter:
    """Weighs the encodings of one constant array, and rewrites the program for the best."""

    def __init__(self, code: Code, cost: CostModel, dim: int, filling: _Filling) -> None:
        self._code = code
        self._cost = cost
        self._dim = dim
        self._filling = filling
        self._array = code.statements[dim].node.target.symbol
        self._setting_up = [dim, *filling.remains]
        # The other statements and functions that name the array.
        self._users = [
            statement
            for index, statement in enumerate(code.everything())
            if self._array in symbols_in(statement.node) and index not in self._setting_up
        ]

    def with_constants_folded(self) -> Code | None:
        """Returns the program with a numeral for each element that has a constant subscript, as unrolling leaves."""
        values = self._filling.values

        def as_numeral(node: Node) -> Node:
            is_an_element = node.symbol == self._array and len(node.args) == 1
            subscript = whole_within(node.operand, range(1, len(values) + 1)) if is_an_element else None
            return number(values[subscript - 1]) if subscript else folded(node)

        users = [user for user in self._users if any(map(self._has_constant_subscript, user.node.walk()))]
        if not users or not self._does_dim_dominate_uses():
            return None
        changes = {user.node: user.node.rewrite(as_numeral) for user in users}
        statements = [
            statement if index in self._setting_up else statement.with_node(changes.get(statement.node, statement.node))
            for index, statement in enumerate(self._code.statements)
        ]
        is_cheaper = self._cost.of(statements) < self._cost.of(self._code.statements)
        return self._code.with_statements(statements) if is_cheaper else None

    def _has_constant_subscript(self, node: Node) -> bool:
        return node.symbol == self._array and len(node.args) == 1 and is_literal(node.operand)

    def cheaper_program(self) -> Code | None:
        """Returns the program with the array's best encoding, or None if no encoding pays."""
        if not all(map(self._can_rewrite, self._users)):
            return None
        best = min(self._encodings(), key=self._cost_with, default=None)
        return self._rewritten(best) if best and self._cost_with(best) < self._present_cost() else None

    def _can_rewrite(self, user: Statement) -> bool:
        # The time of a function's body cannot be weighed, as it has no count.
        if user.kind == Kind.DEF_FN and self._cost.time_weight:
            return False
        # A literal waits on the stack while its subscript is evaluated. The editor does not know of this trap.
        if spoils_stack(user.node):
            return False
        uses = (part for part in user.node.walk() if part.symbol == self._array)
        return all(use.kind == Kind.ELEMENT and len(use.args) == 1 for use in uses)

    def _encodings(self) -> list[_Encoding]:
        holders: list[Node | None] = []
        # A use before the DIM stops the program. It can go on doing so only if a variable is missing in its turn.
        if self._does_dim_dominate_uses():
            holders.append(None)
        if spare_strings(self._code):
            holders.append(self._code.namer(Purpose.CONSTANT).variable(is_string=True))
        tables = tables_of(self._filling.values, self._cost.widths.budget.rule)
        return [_Encoding(table, holder) for table in tables for holder in holders]

    def _does_dim_dominate_uses(self) -> bool:
        flow = self._code.ask(FlowGraph)
        effects = self._code.ask(Effects)
        uses = {index for index, node in enumerate(flow.nodes) if self._array in effects.reads(node)}
        return flow.dominates(self._dim, uses - {self._dim})

    def _present_cost(self) -> float:
        statements = [*self._users, *(self._code.statements[index] for index in self._setting_up)]
        items = [self._code.ask(DataReaders).items[position] for position in self._filling.positions]
        return self._cost.of(statements) + items_size(items, self._cost)

    def _cost_with(self, encoding: _Encoding) -> float:
        new_setup = self._new_setup(encoding)
        statements = [self._code.statements[index].with_node(node) for index, node in new_setup.items() if node]
        statements += [self._with_lookups(user, encoding) for user in self._users]
        return self._cost.of(statements) + string_overhead(encoding.table.text, self._cost)

    def _new_setup(self, encoding: _Encoding) -> dict[int, Node | None]:
        """Returns what stands in place of the DIM and of each statement of the filling, or None if nothing does."""
        let = make(Kind.LET, encoding.holder, encoding.table.text) if encoding.holder else None
        return {self._dim: let, **self._filling.remains}

    def _with_lookups(self, statement: Statement, encoding: _Encoding) -> Statement:
        table, holder = encoding

        def looked_up(node: Node) -> Node:
            if node.symbol != self._array:
                return node
            return table.value_of(node.named(holder.symbol)) if holder else table.at(node.operand)

        if self._array not in symbols_in(statement.node):
            return statement
        return statement.with_node(statement.node.rewrite(looked_up))

    def _rewritten(self, encoding: _Encoding) -> Code:
        code = without_data(self._code, self._filling.positions)
        new_setup = self._new_setup(encoding)
        statements = []
        for index, statement in enumerate(code.statements):
            if node := new_setup.get(index, statement.node):
                statements.append(self._with_lookups(statement.with_node(node), encoding))
        functions = [self._with_lookups(function, encoding) for function in code.functions]
        holders = [(self._array, encoding.holder.symbol)] if encoding.holder else []
        return code.with_parts(statements, code.data, functions).with_holders(holders, is_recoded=True)
