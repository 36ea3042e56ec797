"""Recovers the author's variables from the Spectrum's variables area.

Several variables may share one stored letter. This tracks which of them owns the letter, and keeps a variable's last
value when another takes the letter over.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.variables_area import Array, Value, stored_value, stored_values
from tenliner.workbench.debugging.statements import Assignment, StatementInfo, StatementTable
from tenliner.workbench.debugging.values import brief_text, grid_rows, value_text

PACKED_AWAY = "(packed away)"
MAY_BE_STALE = "(perhaps out of date)"


class Variable(NamedTuple):
    """A variable as the debugger shows it."""

    name: str
    # The value is None if the variable has been packed away.
    value: Value | None
    may_be_stale: bool = False
    # If the value is stale, this is what the unpacked build has at this point, where that is known.
    unpacked_value: Value | None = None
    # If it has no value because the packed program keeps it in another form, this is the stored name.
    recoded_in: Symbol | None = None

    @property
    def mark(self) -> str:
        """The warning to show after a value that cannot be trusted, or ""."""
        if self.unpacked_value is None or isinstance(self.unpacked_value, Array):
            return MAY_BE_STALE if self.may_be_stale else ""
        return f"(out of date: unpacked, it is {brief_text(self.unpacked_value)})"

    def rows(self, columns: int | None = None) -> Iterator[str]:
        """Yields `name = value`, and then the items of an array."""
        if self.value is not None:
            text = value_text(self.value)
        elif self.recoded_in:
            text = f"(stored as {self.recoded_in}, in another form)"
        else:
            text = PACKED_AWAY
        yield f"{self.name} = {text}  {self.mark}".rstrip()
        if isinstance(self.value, Array):
            yield from grid_rows(self.value, columns)


def are_equal(first: Value | None, second: Value | None) -> bool:
    """Compares two values. The ROM has two forms for a whole number, so equal arrays may differ in their bytes."""
    if first != second and isinstance(first, Array) and isinstance(second, Array):
        return first.sizes == second.sizes and first.items() == second.items()
    return first == second


class Variables:
    """The author's variables, as they were when `update` was last called."""

    def __init__(self, statements: StatementTable) -> None:
        self._statements = statements
        # The bytes of the Spectrum's variables area.
        self._area = b""
        # The author's variable that every stored name holds now. A stored name that is not here stands for itself.
        self._owners: dict[Symbol, Symbol | None] = {}
        # The last values of the variables that have lost their letters.
        self._kept: dict[Symbol, Value] = {}
        self._hidden: Collection[Symbol] = ()
        self._source_rows = statements.unpacked.assignment_rows
        self.names = statements.unpacked.names
        source = statements.document.source
        self._library_names = {name for symbol, name in self.names.items() if source and source.is_the_librarys(symbol)}
        # The variables that packing has removed or recoded, and those that have lost only some of their assignments.
        self.packed_away: set[Symbol] = set()
        self.incomplete: set[Symbol] = set()
        # For a packed program, this gives the unpacked build's states that a value must agree with.
        self.reference_states: Callable[[], Sequence[Variables]] | None = None
        if statements.document.is_packed:
            self._find_lost_assignments()

    def _find_lost_assignments(self) -> None:
        recoded = self._statements.document.source_map.recoded
        packed_rows = self._statements.assignment_rows
        merged = set()
        for assignment in self._statements.assignments:
            if assignment.meant and len(assignment.rows & self._source_rows.get(assignment.meant, set())) > 1:
                merged.add(assignment.meant)
        for symbol, rows in self._source_rows.items():
            if symbol in recoded or rows.isdisjoint(packed_rows.get(symbol, ())):
                self.packed_away.add(symbol)
            elif not rows <= packed_rows[symbol] or symbol in merged:
                self.incomplete.add(symbol)

    def owner(self, assignment: Assignment) -> Symbol | None:
        """Returns the author's variable that an assignment gives a true value, if there is one.

        The packer may also give a variable another's value, or any value just to create it early.
        """
        symbol = assignment.meant
        if not symbol or symbol in self.packed_away:
            return None
        is_in_the_source = not assignment.rows.isdisjoint(self._source_rows.get(symbol, ()))
        return symbol if is_in_the_source else None

    def update(self, finished: StatementInfo | None, area: bytes) -> None:
        """Takes in the variables area as a statement has left it."""
        if finished:
            if finished.node.kind in (Kind.CLEAR, Kind.RUN):
                self._owners = {}
                self._kept = {}
            if self._statements.document.was_rewritten:
                for assignment in finished.assignments:
                    self._hand_over(assignment.stored, self.owner(assignment))
        self._area = area

    def _hand_over(self, letter: Symbol, new_owner: Symbol | None) -> None:
        """Gives a stored name to a variable, and keeps the last value of the variable that had it."""
        old_owner = self._owners.get(letter)
        if old_owner and old_owner != new_owner:
            last_value = stored_value(self._area, letter)
            if last_value is not None:
                self._kept[old_owner] = last_value
        if new_owner and old_owner != new_owner:
            # Packing may keep one variable in two letters by turns.
            self._owners |= {stored: None for stored, owner in self._owners.items() if owner == new_owner}
        self._owners[letter] = new_owner

    def value_in(self, stored: Symbol) -> Value | None:
        return stored_value(self._area, stored)

    def copy(self) -> "Variables":
        """Returns the variables as they are now, unaffected by later statements."""
        frozen = copy(self)
        frozen._owners = dict(self._owners)
        frozen._kept = dict(self._kept)
        return frozen

    def without(self, symbols: Collection[Symbol]) -> "Variables":
        """Returns a copy in which these variables have no value."""
        rest = self.copy()
        rest._hidden = symbols
        return rest

    def values(self) -> dict[Symbol, Value]:
        """Returns the values that the machine holds or last held, by the author's variables."""
        values = dict(self._kept)
        for stored, value in stored_values(self._area).items():
            if owner := self._owners.get(stored, stored):
                values[owner] = value
        return {symbol: value for symbol, value in values.items() if symbol not in self._hidden}

    def all(self) -> list[Variable]:
        """Returns the variables to show, by name with the arrays and then the library's last.

        One that was never set is left out, and so is one of the library's that has been packed away.
        """
        values = self.values()
        states = [values]
        if self.reference_states:
            states = [state.values() for state in self.reference_states()]
        variables = [self._checked(symbol, value, states) for symbol, value in values.items()]
        expected = set(self.packed_away)
        if states:
            expected.update(states[0])
        for symbol in expected - values.keys():
            if symbol in self.names and self.names[symbol] not in self._library_names:
                variables.append(Variable(self.names[symbol], None, recoded_in=self._statements.recoded_in.get(symbol)))
        variables.sort(key=lambda variable: (isinstance(variable.value, Array), variable.name.lower()))
        return sorted(variables, key=lambda variable: variable.name in self._library_names)

    def _checked(self, symbol: Symbol, value: Value, states: Sequence[dict[Symbol, Value]]) -> Variable:
        """Returns a variable, marked as stale unless it has this value in all the reference states."""
        name = self.names.get(symbol, symbol.name)
        expected = [state.get(symbol) for state in states]
        if not expected or not are_equal(expected[0], expected[-1]):
            return Variable(name, value, may_be_stale=True)
        if are_equal(expected[0], value):
            return Variable(name, value)
        return Variable(name, value, may_be_stale=True, unpacked_value=expected[0])
