"""Lowers a DIM that has values, and adds the checks of AS BYTE. The packer then finds the best form for each table."""

from collections.abc import Iterable, Iterator, Sequence

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in, targets
from tenliner.language.lowering.expressions import ExpressionLowerer
from tenliner.language.semantics.constants import Constants
from tenliner.language.semantics.resolve import Names
from tenliner.language.syntax.remainders import may_repeat
from tenliner.language.syntax.tree import Clause, Word
from tenliner.packer.analysis.ranges import BYTE, Bounds
from tenliner.packer.ir.building import make, mark, unless, variable
from tenliner.packer.ir.constants import ONE, ZERO, number
from tenliner.packer.ir.evaluation import evaluate
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.table_forms import Formula, Table, all_subscripts, forms_of, nested_loops

# A list of more constants than this is filled by a loop, which keeps the unpacked build short.
_MOST_LETS = 40
# The workbench knows the statements of a check by this variable.
_CHECKED = variable(Symbol("byte", purpose=Purpose.BYTE))


class TableLowerer:
    def __init__(self, names: Names, expressions: ExpressionLowerer) -> None:
        self._constants = names.constants
        # Pictures have no characters yet, so they are not constant by these.
        self._without_pictures = Constants(names.constant_definitions, None, names.constants.counts)
        self._tables = names.tables
        self._expressions = expressions

    def lower(self, clause: Clause, args: Sequence[Node]) -> list[Node]:
        """Returns the statements for a table's clause, given its scoped `args`."""
        dim, *values = args
        statements: list[Node] = []
        sizes = self._expressions.lower_in_order(dim.target.args, statements)
        shape = self._tables.shapes.get(clause)
        if clause.word == Word.FORMULA:
            sizes = [self._fixed(size, statements) for size in sizes]
        widths = [number(shape.width)] if shape and shape.width else []
        array = dim.target.with_args(*sizes, *widths)
        statements.append(dim.with_args(array))
        if clause.word == Word.FORMULA:
            formula, *counters = values
            statements += self._fill_by_formula(array, formula, counters)
        elif shape:
            statements += self._fill_from_list(array, shape.dimensions, values)
        return statements

    def _fixed(self, size: Node, before: list[Node]) -> Node:
        """Returns a size as the limit of a loop: evaluated once, and rounded as DIM rounds it."""
        known = evaluate(self._constants.evaluate(size), {})
        if isinstance(known, float) and known.is_integer():
            return size
        analysis = self._expressions.analysis
        if not (analysis and analysis.is_whole(self._expressions.without_temporaries(size))):
            size = make(Kind.INT, make(Kind.ADD, size, make(Kind.DIVIDE, ONE, number(2))))
        return self._expressions.store(size, before)

    def _fill_by_formula(self, array: Node, formula: Node, written_counters: Sequence[Node]) -> list[Node]:
        """`DIM a(3) = n*n FOR n` → `FOR n=1 TO 3: LET a(n)=n*n: NEXT n`, with a counter of its own"""
        counters = [self._expressions.namer.variable() for _ in written_counters]
        formula = Formula(written_counters, formula).at(counters)
        return nested_loops(counters, array.args[: len(counters)], self._assign(array.with_args(*counters), formula))

    def _fill_from_list(self, array: Node, dimensions: int, items: Sequence[Node]) -> list[Node]:
        """`DIM a(3) = 5, 0, 7` → `LET a(1)=5: LET a(3)=7`"""
        sizes = [int(evaluate(self._constants.evaluate(size), {}) or 0) for size in array.args]
        if len(items) > _MOST_LETS and (loop := self._loop_over_constants(array, sizes, dimensions, items)):
            return loop
        statements = []
        for subscripts, item in zip(all_subscripts(sizes[:dimensions]), items, strict=True):
            if self._without_pictures.evaluate(item) != ZERO:
                statements += self._assign(array.with_args(*map(number, subscripts)), item)
        return statements

    def _loop_over_constants(
        self, array: Node, sizes: Sequence[int], dimensions: int, items: Sequence[Node]
    ) -> list[Node]:
        """Returns a loop that looks the items up in a string, or nothing if they cannot be kept in one."""
        values = []
        for item in items:
            value = evaluate(self._without_pictures.evaluate(item), {})
            if value is None:
                return []
            values.append(value.ljust(sizes[-1]) if isinstance(value, bytes) else value)
        counters = [self._expressions.namer.variable() for _ in range(dimensions)]
        forms = forms_of(Table(tuple(sizes[:dimensions]), tuple(values)), "stored", is_assigned=True)
        form = min(forms, key=lambda form: expression_size(form.at(counters)), default=None)
        if form is None:
            return []
        # The ROM would copy a literal at each turn.
        before: list[Node] = []
        holder = self._expressions.store(form.text, before) if form.text else None
        let = make(Kind.LET, array.with_args(*counters), form.at(counters, holder))
        return [*before, *nested_loops(counters, array.args[:dimensions], [let])]

    def _assign(self, element: Node, value: Node) -> list[Node]:
        before: list[Node] = []
        let = self._expressions.lower_statement(make(Kind.LET, element, value), before)
        return [*before, let]

    def with_byte_checks(self, statements: Iterable[Node]) -> Iterator[Node]:
        """Follows each statement that gives a value to an array of bytes with a check of that value."""
        for statement in statements:
            assigned = () if statement.kind == Kind.DIM else targets(statement)
            elements = [target for target in assigned if target.symbol in self._tables.byte_arrays]
            if not elements or self._is_surely_a_byte(statement):
                yield statement
                continue
            if statement.kind == Kind.LET:
                stores: list[Node] = []
                elements = [self._with_lasting_subscripts(statement.target, stores)]
                statement = statement.with_args(*elements, statement.value)
                yield from stores
            yield statement
            for element in elements:
                yield from self._check(element)

    def _is_surely_a_byte(self, statement: Node) -> bool:
        if statement.kind != Kind.LET:
            return False
        bounds = Bounds(dict.fromkeys(self._tables.byte_arrays, BYTE))
        return bounds.of(self._without_pictures.evaluate(statement.value)).joined(BYTE) == BYTE

    def _with_lasting_subscripts(self, element: Node, before: list[Node]) -> Node:
        """Returns the element with subscripts that will find it again after it has been assigned."""
        if all(may_repeat(subscript) and element.symbol not in symbols_in(subscript) for subscript in element.args):
            return element
        return element.with_args(*(self._expressions.store(subscript, before) for subscript in element.args))

    def _check(self, element: Node) -> list[Node]:
        """`LET b=a(i): IF b<>INT b OR b<0 OR b>255 THEN BORDER -1-ABS b`

        The program stops with an invalid colour, as for an ASSERT, and the workbench rewords that report.
        """
        passed = self._expressions.namer.label()
        is_a_fraction = make(Kind.UNEQUAL, _CHECKED, make(Kind.INT, _CHECKED))
        is_outside = make(Kind.OR, make(Kind.LESS, _CHECKED, ZERO), make(Kind.GREATER, _CHECKED, number(255)))
        stop = make(Kind.BORDER, make(Kind.SUBTRACT, number(-1), make(Kind.ABS, _CHECKED)))
        test = unless(make(Kind.OR, is_outside, is_a_fraction), passed)
        return [make(Kind.LET, _CHECKED, element), test, stop, mark(passed)]
