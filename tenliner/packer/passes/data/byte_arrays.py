"""Byte arrays as strings: holds an array of small whole numbers as a string, so that a loop can become one slice.

Each single element is slower to reach that way, so it pays only where a hot loop copies, shifts or clears the array.
"""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import symbols_in, written_by
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow_ranges import FlowRanges
from tenliner.packer.analysis.loops import CountedLoop
from tenliner.packer.analysis.ranges import Range, Ranges
from tenliner.packer.analysis.row_loops import as_slices, moving_loops
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.analysis.spare_letters import spare_strings
from tenliner.packer.cost.model import CostModel
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import SMALL, number, whole_within
from tenliner.packer.ir.operands import base_and_offset
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.ir.tables import plus

# A character's code is its number plus this, so that the spaces which DIM gives a string stand for 0.
_BIAS = ord(" ")
_VALUES = range(-_BIAS, 256 - _BIAS)
# In characters. A loop's NEXT must be worth more than this, which two uses of an element are longer by.
_LEAST_WORTH = 8
# The program is analysed afresh for each group of arrays, so a bound keeps the time linear.
_MOST_GROUPS = 3


class _Holder(NamedTuple):
    """The string that holds an array, and the position of the subscript that becomes its last."""

    symbol: Symbol
    axis: int


def hold_bytes_in_strings(code: Code, editor: CodeEditor) -> None:
    """`FOR i=n TO 2 STEP -1: x(i)=x(i-1): NEXT i: PLOT x(n),0` → `x$(2 TO n)=x$: PLOT CODE x$(n)-32,0`"""
    for _ in range(_MOST_GROUPS):
        if not any(map(editor.replace_code, _cheaper_programs(editor))):
            break


def _cheaper_programs(editor: CodeEditor) -> Iterator[Code]:
    """Yields, for each group of arrays that is cheaper as strings, the program with that one group replaced."""
    code = editor.code
    for axes in _groups(code, editor.cost)[:_MOST_GROUPS]:
        if len(axes) > spare_strings(code) or not all(_is_plain(code, array) for array in axes):
            continue
        if not _hold_bytes(code, axes.keys()):
            continue
        namer = code.namer(Purpose.FAST)
        holders = {array: _Holder(namer.symbol(is_string=True), axis) for array, axis in axes.items()}
        trial = CodeEditor(code.map(_Recoder(holders).statement), editor.settings)
        for loop in trial.code.ask(moving_loops):
            # What a loop on other strings would gain is no reason to change these arrays.
            is_on_a_holder = loop.accesses.may_change(holder.symbol for holder in holders.values())
            if is_on_a_holder and (slices := as_slices(trial.code, loop)):
                trial.replace_if_cheaper({loop.span: slices})
        recoded = trial.commit()
        if editor.cost.of(recoded.statements) < editor.cost.of(code.statements):
            strings = [(array, holder.symbol) for array, holder in holders.items()]
            yield recoded.with_holders(strings, is_recoded=True)


def _groups(code: Code, cost: CostModel) -> list[dict[Symbol, int]]:
    """Returns the numeric arrays that hot loops move together, each with the subscript that those loops run along."""
    if not cost.time_weight:
        return []
    groups: list[dict[Symbol, int]] = []
    for loop in code.ask(moving_loops):
        axes = _axes(code, loop) if cost.is_hot(code.statements[loop.last], _LEAST_WORTH) else {}
        if not axes:
            continue
        for group in [group for group in groups if not group.keys().isdisjoint(axes)]:
            groups.remove(group)
            axes |= group
        groups.append(axes)
    return groups


def _axes(code: Code, loop: CountedLoop) -> dict[Symbol, int]:
    elements = (side for statement in code.within(loop.body) for side in statement.node.args)
    return {
        element.symbol: axis
        for element in elements
        if element.symbol.space == Space.ARRAY
        for axis, subscript in enumerate(element.args)
        if base_and_offset(subscript)[0] == loop.counter
    }


def _is_plain(code: Code, array: Symbol) -> bool:
    """Whether the array has one shape, only LETs set it, and every use has all of its subscripts."""
    sizes = code.ask(Safety).array_sizes(array)
    if not sizes or not all(sizes) or array in code.ask(Effects).shared:
        return False
    for statement in _users(code, {array}).values():
        node = statement.node
        if array in written_by(node) and node.kind not in (Kind.LET, Kind.DIM):
            return False
        # The ROM's stack fault may strike the subscripts of a string, where it spares those of a number.
        uses = (part for part in node.walk() if part.symbol == array)
        if any(len(use.args) != len(sizes) or spoils_stack(use) for use in uses):
            return False
    return True


def _users(code: Code, arrays: Set[Symbol]) -> dict[int, Statement]:
    statements = enumerate(code.statements)
    return {index: statement for index, statement in statements if not arrays.isdisjoint(symbols_in(statement.node))}


def _hold_bytes(code: Code, arrays: Set[Symbol]) -> bool:
    """Whether a character can stand for every value that the arrays are given."""
    general = [code.ask(Ranges).known[array] for array in arrays]
    if all(map(_is_encodable, general)):
        return True
    if not all(values.whole for values in general):
        return False
    ranges = FlowRanges(code, arrays)
    return all(
        _is_encodable(ranges.of(statement.node.value, index))
        for index, statement in _users(code, arrays).items()
        if statement.kind == Kind.LET and statement.node.target.symbol in arrays
    )


def _is_encodable(values: Range) -> bool:
    return values.whole and values.low >= _VALUES.start and values.high < _VALUES.stop


class _Recoder:
    """Rewrites the statements that use the arrays."""

    def __init__(self, holders: Mapping[Symbol, _Holder]) -> None:
        self._holders = holders

    def statement(self, node: Node) -> Node:
        if self._holders.keys().isdisjoint(symbols_in(node)):
            return node
        if node.kind in (Kind.LET, Kind.DIM) and node.target.symbol in self._holders:
            return node.with_args(*map(self._character, node.args))
        return self._number(node)

    def _character(self, node: Node) -> Node:
        """Returns the character that stands for a number."""
        if node.symbol in self._holders:
            holder = self._holders[node.symbol]
            subscripts = list(map(self._number, node.args))
            subscripts.append(subscripts.pop(holder.axis))
            return node.with_args(*subscripts).named(holder.symbol)
        return folded(make(Kind.CHR, self._code_of(node)))

    def _code_of(self, node: Node) -> Node:
        """Returns a number plus the bias."""
        constant = whole_within(node, SMALL)
        if constant is not None:
            return number(constant + _BIAS)
        if node.symbol in self._holders:
            return make(Kind.CODE, self._character(node))
        return plus(self._number(node), _BIAS)

    def _number(self, node: Node) -> Node:
        """Returns a tree that has the same value, and reads the strings in place of the arrays."""
        if node.symbol in self._holders:
            return plus(self._code_of(node), -_BIAS).standing_for(node)
        if node.kind in COMPARISONS and node.left.symbol in self._holders:
            if node.right.symbol in self._holders:
                return node.with_args(*map(self._character, node.args))
            if whole_within(node.right, SMALL) is not None:
                return node.with_args(*map(self._code_of, node.args))
        return node.with_args(*map(self._number, node.args)) if node.args else node
