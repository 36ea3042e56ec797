"""Checks the DIMs that have values or say AS BYTE, and works out the shape of each."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenliner.basic.errors import Fault
from tenliner.basic.program import MAX_PROGRAM_SIZE
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.language.semantics.constants import Constants
from tenliner.language.semantics.scopes import scoped
from tenliner.language.syntax.remainders import may_repeat
from tenliner.language.syntax.tree import TABLES, Clause, NestedClause, Word, enclosing_routine
from tenliner.packer.ir.evaluation import Value, evaluate
from tenliner.packer.ir.table_forms import Formula

# No Spectrum has the memory for more numbers, so a formula is checked no further.
_MOST_ENTRIES = MAX_PROGRAM_SIZE // 5


class TableShape(NamedTuple):
    """How a DIM's values are laid out."""

    # How many of the DIM's sizes count its entries. An array of strings may have their length as one more.
    dimensions: int
    # The length of its strings, if the DIM leaves that out.
    width: int | None = None


class Tables:
    """The shapes of a source's tables, its arrays of bytes, and the faults in their use."""

    def __init__(self, clauses: Sequence[NestedClause], constants: Constants) -> None:
        self.faults: list[Fault] = []
        self.shapes: dict[Clause, TableShape] = {}
        self._constants = constants
        statements = [
            (clause, [scoped(arg, enclosing_routine(enclosing)) for arg in clause.args])
            for clause, enclosing in clauses
            if clause.word in (Word.BASIC, *TABLES) and not clause.is_broken
        ]
        # Maps each array of bytes to a DIM that says so.
        self.byte_arrays = {args[0].target.symbol: clause for clause, args in statements if clause.is_of_bytes}
        for clause, (statement, *values) in statements:
            if clause.word in TABLES and values:
                self._add_table(clause, statement.target, values)
            if self.byte_arrays:
                self.faults += self._byte_errors(clause, statement)

    def _constant(self, node: Node) -> Value | None:
        return evaluate(self._constants.evaluate(node), {})

    def _size(self, node: Node) -> int | None:
        size = self._constant(node)
        return int(size) if isinstance(size, float) and size.is_integer() and size > 0 else None

    def _add_table(self, clause: Clause, array: Node, values: Sequence[Node]) -> None:
        if clause.word == Word.TABLE:
            result = self._list_shape(clause, array, values)
        else:
            result = self._formula_shape(clause, array, values[0], values[1:])
        if isinstance(result, Fault):
            self.faults.append(result)
        else:
            self.shapes[clause] = result

    def _list_shape(self, clause: Clause, array: Node, items: Sequence[Node]) -> TableShape | Fault:
        sizes = []
        for node in array.args:
            size = self._size(node)
            if size is None:
                message = "a DIM with a list of items needs sizes that are constant whole numbers above 0"
                return Fault(clause.place_of(node), message)
            sizes.append(size)
        has_width = array.is_string and len(sizes) > 1 and len(items) == math.prod(sizes[:-1])
        count = len(items) if has_width else math.prod(sizes)
        if len(items) != count:
            amount = "many" if len(items) > count else "few"
            message = f"too {amount} items: {clause.written(array)} takes {count}, but is given {len(items)}"
            return Fault(clause.place_of(items[min(count, len(items) - 1)]), message)
        entries = [(item, self._constant(item)) for item in items]
        return self._shape(clause, array, len(sizes) - has_width, entries)

    def _formula_shape(
        self, clause: Clause, array: Node, formula: Node, counters: Sequence[Node]
    ) -> TableShape | Fault:
        dimensions = len(counters)
        if not 0 <= len(array.args) - dimensions <= array.is_string:
            message = f"FOR needs one name for each subscript, and {clause.written(array)} has {len(array.args)}"
            return Fault(clause.place_of(counters[-1]), message)
        sizes = [self._size(size) or 0 for size in array.args[:dimensions]]
        entries: list[tuple[Node, Value | None]] = [(formula, None)]
        if 0 < math.prod(sizes) <= _MOST_ENTRIES and (array.is_string or clause.is_of_bytes):
            values = Formula(counters, self._constants.evaluate(formula)).values(sizes, {})
            entries = [(formula, value) for value in values]
        return self._shape(clause, array, dimensions, entries)

    def _shape(
        self, clause: Clause, array: Node, dimensions: int, entries: Sequence[tuple[Node, Value | None]]
    ) -> TableShape | Fault:
        """Checks each entry, which is an expression with its value if that is known."""
        has_width = dimensions < len(array.args)
        width = self._size(array.args[-1]) if has_width else None
        for node, entry in entries:
            if clause.is_of_bytes and isinstance(entry, float) and not _is_a_byte(entry):
                return Fault(clause.place_of(node), _not_a_byte(clause.written(array), entry))
            if array.is_string and entry is None and not has_width:
                hint = f"give the length as the last size, as in {clause.written(array)}(3, 8)"
                return Fault(clause.place_of(node), "the length of this string is not known before the run", hint)
            if width and isinstance(entry, bytes) and len(entry) > width:
                message = f"this string has {len(entry)} characters, but those of {clause.written(array)} have {width}"
                return Fault(clause.place_of(node), message)
        longest = max((len(entry) for _, entry in entries if isinstance(entry, bytes)), default=0) or 1
        if len(entries) * (width or longest) > MAX_PROGRAM_SIZE:
            return Fault(clause.place_of(array), f"{clause.written(array)} is too large for a Spectrum's memory")
        return TableShape(dimensions, None if has_width or not array.is_string else longest)

    def _byte_errors(self, clause: Clause, statement: Node) -> Iterator[Fault]:
        assigned = targets(statement)
        for index, target in enumerate(assigned):
            declaration = self.byte_arrays.get(target.symbol)
            if not declaration:
                continue
            place = clause.place_of(target)
            name = clause.written(target)
            if statement.kind == Kind.DIM and not clause.is_of_bytes:
                yield Fault(place, f"{name} is AS BYTE at line {declaration.place.line}, so this DIM must say so too")
            elif statement.kind == Kind.LOAD:
                yield Fault(place, f"{name} is AS BYTE, and what LOAD brings cannot be checked")
            elif statement.kind == Kind.LET:
                given = self._constant(statement.value)
                if isinstance(given, float) and not _is_a_byte(given):
                    yield Fault(clause.place_of(statement.value), _not_a_byte(name, given))
            elif statement.kind != Kind.DIM and not _can_be_found_again(target, assigned[index:]):
                message = f"this element of {name} cannot be found again after the {statement.kind}, to check its byte"
                yield Fault(place, message, "give its subscripts to variables first")


def _is_a_byte(number: float) -> bool:
    return number.is_integer() and 0 <= number <= 255


def _not_a_byte(name: str, number: float) -> str:
    return f"{name} is AS BYTE, and cannot hold {number:.10g}: it takes whole numbers from 0 to 255"


def _can_be_found_again(element: Node, assigned: Sequence[Node]) -> bool:
    """Tells whether an element's subscripts have the same values once these variables have been assigned."""
    changed = set(map(target_symbol, assigned))
    return all(may_repeat(subscript) and changed.isdisjoint(symbols_in(subscript)) for subscript in element.args)
