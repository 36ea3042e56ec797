"""Follows the author's variables. Several may share a letter, so each one's last value is kept when it loses that."""

from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.tree import Kind, Symbol
from tenliner.basic.variables_area import Array, Value, stored_value, stored_values
from tenliner.workbench.debugging.statements import Meaning, Setting, Statements
from tenliner.workbench.values import grid_rows, value_text

PACKED_AWAY = "(packed away)"
MAY_BE_STALE = "(perhaps out of date: packing has dropped some of what sets it)"


class Variable(NamedTuple):
    name: str
    # None if it has been packed away.
    value: Value | None
    may_be_stale: bool = False

    def rows(self, columns: int | None = None) -> Iterator[str]:
        text = PACKED_AWAY if self.value is None else value_text(self.value)
        yield f"{self.name} = {text}" + (f"  {MAY_BE_STALE}" if self.may_be_stale else "")
        if isinstance(self.value, Array):
            yield from grid_rows(self.value, columns)


class Variables:
    """As they were when `settle` was last called."""

    def __init__(self, statements: Statements) -> None:
        self._statements, self._area = statements, b""
        # By the stored name. One that is not here is its own.
        self._owners: dict[Symbol, Symbol | None] = {}
        self._kept: dict[Symbol, Value] = {}
        self.names = statements.unpacked.names
        self._rows = statements.unpacked.setting_rows
        self.packed_away: set[Symbol] = set()
        self.stale: set[Symbol] = set()
        if statements.document.is_packed:
            self._compare_with_unpacked()

    def _compare_with_unpacked(self) -> None:
        recoded, kept_rows = self._statements.document.source_map.recoded, self._statements.setting_rows
        for symbol, rows in self._rows.items():
            if symbol in recoded or rows.isdisjoint(kept_rows.get(symbol, ())):
                self.packed_away.add(symbol)
            elif not rows <= kept_rows[symbol]:
                self.stale.add(symbol)

    def owner(self, setting: Setting) -> Symbol | None:
        """The packer may also give one variable another's value, or any value so that it is made early."""
        is_own = setting.meant in self._rows and not setting.rows.isdisjoint(self._rows[setting.meant])
        return setting.meant if is_own and setting.meant not in self.packed_away else None

    def settle(self, done: Meaning | None, area: bytes) -> None:
        """`area` is as that statement has left it."""
        if done and done.node.kind in (Kind.CLEAR, Kind.RUN):
            self._owners, self._kept = {}, {}
        for setting in done.settings if done and self._statements.document.was_rewritten else ():
            old, new = self._owners.get(setting.stored), self.owner(setting)
            if old and old != new and (value := stored_value(self._area, setting.stored)) is not None:
                self._kept[old] = value
            if new and old != new:
                # Packing may keep one variable in two letters by turns.
                self._owners |= {stored: None for stored, owner in self._owners.items() if owner == new}
            self._owners[setting.stored] = new
        self._area = area

    def value_in(self, stored: Symbol) -> Value | None:
        return stored_value(self._area, stored)

    def all(self) -> list[Variable]:
        """By name, with the arrays last. One that has not been set is left out."""
        held = ((self._owners.get(stored, stored), value) for stored, value in stored_values(self._area).items())
        values = self._kept | {symbol: value for symbol, value in held if symbol}
        found = [
            Variable(self.names.get(symbol, symbol.name), value, symbol in self.stale)
            for symbol, value in values.items()
        ]
        found += (Variable(self.names[symbol], None) for symbol in self.packed_away if symbol in self.names)
        return sorted(found, key=lambda each: (isinstance(each.value, Array), each.name.lower()))
