"""Constant arrays as strings: replaces an array that is filled once with constants by a lookup, or by a formula."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.constant_tables import ConstantTable, constant_tables
from tenliner.packer.analysis.data_readers import DataReaders
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow_ranges import FlowRanges
from tenliner.packer.analysis.ranges import Range, Ranges
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.analysis.spare_letters import spare_strings
from tenliner.packer.cost.data import items_size, string_overhead
from tenliner.packer.cost.model import CostModel
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import is_literal, numeral, value
from tenliner.packer.ir.data_items import without_data
from tenliner.packer.ir.evaluation import Value
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.ir.table_forms import TableForm, forms_of

# The program is analysed afresh after each array, so a bound keeps the time linear.
_MOST_ARRAYS = 8


class _Encoding(NamedTuple):
    """A form of the table, and the variable that holds its text. Without a variable, each use has the text itself."""

    form: TableForm
    holder: Node | None


def keep_arrays_in_strings(code: Code, editor: CodeEditor) -> None:
    """`DIM d(3): d(1)=-1: d(3)=1: x=x+d(k)` → `x=x+(CODE " !#"(k)-33)`. The array may also be filled from DATA."""
    _replace_arrays(editor, lambda rewriter: rewriter.with_constants_folded() or rewriter.cheaper_program())


def compute_entries(code: Code, editor: CodeEditor) -> None:
    """`DIM s(9): FOR i=1 TO 9: s(i)=i*i: NEXT i: PRINT s(k)` → `PRINT k*k`, if k is sure to be from 1 to 9.

    This runs before unrolling, after which the subscripts' ranges are harder to prove.
    """
    _replace_arrays(editor, lambda rewriter: rewriter.cheaper_program(only_formulas=True))


def _replace_arrays(editor: CodeEditor, cheaper_program: Callable[["_ArrayRewriter"], Code | None]) -> None:
    """Replaces one array at a time, for as long as that gives a cheaper program."""
    for _ in range(_MOST_ARRAYS):
        code = editor.code
        tables = (table for table in code.ask(constant_tables) if table.is_read_only)
        programs = (cheaper_program(_ArrayRewriter(code, editor.cost, table)) for table in tables)
        if not any(map(editor.replace_code, filter(None, programs))):
            break


class _ArrayRewriter:
    """Weighs the encodings of one constant array, and rewrites the program for the best."""

    def __init__(self, code: Code, cost: CostModel, table: ConstantTable) -> None:
        self._code = code
        self._cost = cost
        self._dim = table.dim
        self._table = table.table
        self._filling = table.filling
        self._array = table.array.symbol
        self._setting_up = [table.dim, *table.filling.remains]
        # The other statements and functions that name the array, by their indices in `code.everything()`.
        self._users = {
            index: statement
            for index, statement in enumerate(code.everything())
            if self._array in symbols_in(statement.node) and index not in self._setting_up
        }

    def with_constants_folded(self) -> Code | None:
        """Returns the program with a numeral for each element that has a constant subscript, as unrolling leaves."""
        entries: dict[tuple[float | None, ...], Value] = dict(
            zip(self._table.subscripts, self._table.values, strict=True)
        )

        def as_numeral(node: Node) -> Node:
            entry = entries.get(tuple(map(value, node.args))) if node.symbol == self._array else None
            return (numeral(entry) if isinstance(entry, float) else None) or folded(node)

        users = [user for user in self._users.values() if any(map(self._has_constant_subscript, user.node.walk()))]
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
        return node.symbol == self._array and all(map(is_literal, node.args))

    def cheaper_program(self, only_formulas: bool = False) -> Code | None:
        """Returns the program with the array's best encoding, or None if no encoding pays."""
        if not all(map(self._can_rewrite, self._users.values())):
            return None
        for encoding in sorted(self._encodings(), key=self._cost_with):
            if self._cost_with(encoding) >= self._present_cost() or (only_formulas and encoding.form.text):
                break
            if encoding.form.acts_as_the_array or self._are_subscripts_safe:
                return self._rewritten(encoding)
        return None

    def _can_rewrite(self, user: Statement) -> bool:
        # The time of a function's body cannot be weighed, as it has no count.
        if user.kind == Kind.DEF_FN and self._cost.time_weight:
            return False
        # A literal waits on the stack while its subscript is evaluated. The editor does not know of this trap.
        if spoils_stack(user.node):
            return False
        return all(len(use.args) == len(self._table.sizes) and not _is_a_slice(use) for use in self._uses_in(user))

    def _uses_in(self, user: Statement) -> list[Node]:
        return [part for part in user.node.walk() if part.symbol == self._array]

    @cached_property
    def _are_subscripts_safe(self) -> bool:
        """Whether each subscript is sure to be whole and in its range, and may be evaluated any number of times."""
        if max(self._users, default=0) >= len(self._code.statements):
            return False
        safety = self._code.ask(Safety)
        doubtful = []
        for index, user in self._users.items():
            for use in self._uses_in(user):
                # A READ or an INPUT may change a subscript before it comes to the use.
                if user.kind in (Kind.READ, Kind.INPUT) or not all(
                    safety.can_speculate(arg, index) for arg in use.args
                ):
                    return False
                bounds = self._code.ask(Ranges).at(index, use)
                for subscript, size in zip(use.args, self._table.sizes, strict=True):
                    if not _is_within(bounds.of(subscript), size):
                        doubtful.append((index, subscript, size))
        if not doubtful:
            return True
        ranges = FlowRanges(self._code, (symbol for _, subscript, _ in doubtful for symbol in symbols_in(subscript)))
        return all(_is_within(ranges.of(subscript, index), size) for index, subscript, size in doubtful)

    def _encodings(self) -> list[_Encoding]:
        holders: list[Node | None] = []
        # A use before the DIM stops the program. It can go on doing so only if a variable is missing in its turn.
        if self._does_dim_dominate_uses():
            holders.append(None)
        if spare_strings(self._code):
            holders.append(self._code.namer(Purpose.CONSTANT).variable(is_string=True))
        forms = forms_of(self._table, self._cost.widths.budget.rule)
        return [_Encoding(form, holder) for form in forms for holder in holders if form.text or not holder]

    def _does_dim_dominate_uses(self) -> bool:
        flow = self._code.ask(FlowGraph)
        effects = self._code.ask(Effects)
        uses = {index for index, node in enumerate(flow.nodes) if self._array in effects.reads(node)}
        return flow.dominates(self._dim, uses - {self._dim})

    def _present_cost(self) -> float:
        statements = [*self._users.values(), *(self._code.statements[index] for index in self._setting_up)]
        items = [self._code.ask(DataReaders).items[position] for position in self._filling.positions]
        return self._cost.of(statements) + items_size(items, self._cost)

    def _cost_with(self, encoding: _Encoding) -> float:
        new_setup = self._new_setup(encoding)
        statements = [self._code.statements[index].with_node(node) for index, node in new_setup.items() if node]
        statements += [self._with_lookups(user, encoding) for user in self._users.values()]
        text = encoding.form.text
        return self._cost.of(statements) + (string_overhead(text, self._cost) if text else 0)

    def _new_setup(self, encoding: _Encoding) -> dict[int, Node | None]:
        """Returns what stands in place of the DIM and of each statement of the filling, or None if nothing does."""
        form, holder = encoding
        let = make(Kind.LET, holder, form.text) if holder and form.text else None
        return {self._dim: let, **self._filling.remains}

    def _with_lookups(self, statement: Statement, encoding: _Encoding) -> Statement:
        def looked_up(node: Node) -> Node:
            return encoding.form.at(node.args, encoding.holder) if node.symbol == self._array else node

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


def _is_a_slice(element: Node) -> bool:
    return element.args[-1].kind in (Kind.RANGE, Kind.EMPTY)


def _is_within(values: Range, size: int) -> bool:
    return values.whole and 1 <= values.low <= values.high <= size
