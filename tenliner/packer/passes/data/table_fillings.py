"""Table initialisation: fills an array of constants in the cheapest way, by LETs, a formula, a string or DATA.

A formula is evaluated at pack time with the ROM's own arithmetic. Neighbouring arrays of one shape share their loops.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.packer.analysis.constant_tables import ConstantTable, constant_tables
from tenliner.packer.analysis.opening import may_add_first_items, opening_before_data
from tenliner.packer.analysis.spare_letters import spare_counters
from tenliner.packer.cost.data import items_size, string_overhead
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import START, jump, make, mark, string
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import ZERO, is_literal, number, numeral
from tenliner.packer.ir.evaluation import Value
from tenliner.packer.ir.table_forms import counted_nest, forms_of

# The layout takes time with the number of statements, so no more LETs than this are made for one table.
_MOST_LETS = 40


class _Plan(NamedTuple):
    """New statements for the DIMs and the fillings of some tables, and the items of DATA that they read."""

    statements: list[Statement]
    items: list[Node]
    # In characters: what the statements do not show.
    overhead: float = 0


def refill_tables(code: Code, editor: CodeEditor) -> None:
    """`DIM a(4): a(1)=7: a(2)=3: a(3)=9: a(4)=2` → `DIM a(4): FOR i=1 TO 4: a(i)=VAL "7392"(i): NEXT i`"""
    tables = [table for table in code.ask(constant_tables) if _is_worth_a_look(code, table)]
    if not tables:
        return
    planner = _Planner(code, editor)
    replacements = [[statement] for statement in code.statements]
    items = []
    for group in _neighbours(tables):
        for span, plan in planner.best_plans(group):
            replacements[span.start : span.stop] = [plan.statements, *[[]] * (len(span) - 1)]
            items += [plan.statements[0].with_node(make(Kind.DATA, item)) for item in plan.items]
    if planner.has_restore:
        items.insert(0, code.statements[0].with_node(mark(START)))
    editor.replace_code(code.with_parts(chain.from_iterable(replacements), (*items, *code.data), code.functions))


def _is_worth_a_look(code: Code, table: ConstantTable) -> bool:
    """Whether the filling is all that directly follows the DIM, and scalar replacement will not take the array."""
    if not table.is_filled_at_once:
        return False
    others = (*code.statements[: table.dim], *code.everything()[table.span.stop :])
    uses = (part for other in others for part in other.node.walk() if part.symbol == table.array.symbol)
    return table.array.is_string or not all(use.args and all(map(is_literal, use.args)) for use in uses)


def _neighbours(tables: Sequence[ConstantTable]) -> list[list[ConstantTable]]:
    """Groups the tables that follow each other and have the same sizes."""
    groups = [[tables[0]]]
    for table in tables[1:]:
        last = groups[-1][-1]
        is_another_array = all(table.array.symbol != other.array.symbol for other in groups[-1])
        if table.dim == last.span.stop and table.table.sizes == last.table.sizes and is_another_array:
            groups[-1].append(table)
        else:
            groups.append([table])
    return groups


def _span(tables: Sequence[ConstantTable]) -> range:
    return range(tables[0].dim, tables[-1].span.stop)


def _literals(values: Sequence[Value]) -> list[Node]:
    """Returns a literal for each value, or nothing if some number has no exact numeral."""
    literals = [string(value.rstrip(b" ")) if isinstance(value, bytes) else numeral(value) for value in values]
    found = [literal for literal in literals if literal]
    return found if len(found) == len(values) else []


class _Planner:
    """Plans the tables in the order of the code. New items of DATA go before the program's own, in that order."""

    def __init__(self, code: Code, editor: CodeEditor) -> None:
        self._code = code
        self._editor = editor
        self._cost = editor.cost
        # The statements at which the DATA pointer is just past the items that have been added.
        self._opening = opening_before_data(code) if may_add_first_items(code) else []
        # Elsewhere a table needs a RESTORE, and then no other READ may be in the program.
        self._may_restore = may_add_first_items(code) and all(node.kind != Kind.READ for node in code.statements)
        self.has_restore = False

    def best_plans(self, group: Sequence[ConstantTable]) -> Iterator[tuple[range, _Plan]]:
        """Yields the plans that pay, for the group as a whole or else for each of its tables."""
        apart = sum(self._best([table])[0] for table in group)
        is_fused = len(group) > 1 and self._best(group)[0] > apart
        for tables in [group] if is_fused else [[table] for table in group]:
            _, plan = self._best(tables)
            if not plan:
                continue
            if plan.items:
                self._may_restore = False
                self.has_restore = tables[0].dim not in self._opening
            if self.has_restore:
                self._opening = []
            yield _span(tables), plan

    def _best(self, tables: Sequence[ConstantTable]) -> tuple[float, _Plan | None]:
        old = self._code.within(_span(tables))
        best = None
        most = 0.0
        for plan in self._plans(tables):
            gain = self._cost.gain(old, plan.statements, -plan.overhead)
            if gain > most:
                best = plan
                most = gain
        return most, best

    def _plans(self, tables: Sequence[ConstantTable]) -> Iterator[_Plan]:
        dims = [self._code.statements[table.dim] for table in tables]
        origin = dims[0].with_spans_of(*self._code.within(_span(tables)))
        if len(tables) == 1 and (lets := _lets_for(tables[0])) is not None:
            yield _Plan([*dims, *map(origin.with_node, lets)], [])
        sizes = tables[0].table.sizes
        if spare_counters(self._code) < len(sizes):
            return
        counters = [self._editor.new_variable(Purpose.TABLE) for _ in sizes]
        turn = origin.with_count(origin.count * math.prod(sizes))
        can_read = tables[0].dim in self._opening or self._may_restore
        for may_read in (False, True) if can_read else (False,):
            steps = [self._best_step(table, counters, turn, may_read) for table in tables]
            body = [statement.node for step in steps for statement in step.statements]
            if len(body) < len(tables):
                continue
            loops = counted_nest(origin, counters, sizes, body)
            items = list(chain.from_iterable(zip(*(step.items for step in steps if step.items), strict=True)))
            needs_restore = items and tables[0].dim not in self._opening
            restore = [origin.with_node(jump(START, Kind.RESTORE))] if needs_restore else []
            keyword_size = self._cost.size(make(Kind.DATA)) - 1 if items and not self._code.data else 0
            yield _Plan([*dims, *restore, *loops], items, keyword_size + sum(step.overhead for step in steps))

    def _best_step(self, table: ConstantTable, counters: Sequence[Node], turn: Statement, may_read: bool) -> _Plan:
        """Returns the cheapest statement that gives an entry its value in a loop, if there is any."""
        element = table.array.with_args(*counters)
        steps = []
        for form in forms_of(table.table, self._cost.widths.budget.rule, is_assigned=True):
            let = make(Kind.LET, element, form.at(counters))
            is_short = 2 * self._cost.size(let) < self._cost.widths.budget.limit
            # A short statement packs into lines as well as any other.
            overhead = 0 if is_short else string_overhead(let.value, self._cost)
            steps.append(_Plan([turn.with_node(let)], [], overhead))
        if may_read and (items := _literals(table.table.values)):
            steps.append(_Plan([turn.with_node(make(Kind.READ, element))], items, items_size(items, self._cost)))
        return min(steps, key=lambda step: self._cost.of(step.statements) + step.overhead, default=_Plan([], []))


def _lets_for(table: ConstantTable) -> list[Node] | None:
    """Returns a LET for each entry that differs from what DIM gives, or None if that is not to be done."""
    literals = _literals(table.table.values)
    lets = [
        make(Kind.LET, table.array.with_args(*map(number, subscripts)), literal)
        for subscripts, literal in zip(table.table.subscripts, literals, strict=False)
        if literal not in (ZERO, string(b""))
    ]
    return lets if literals and len(lets) <= _MOST_LETS else None
