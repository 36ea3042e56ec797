"""Byte arrays as strings: holds an array of small whole numbers as a string, so that a loop can become one slice.

Each single element is slower to reach that way, so it pays where a hot loop copies, shifts or clears the array, or
where one literal can give it its first values. An array that is AS BYTE needs no proof that its numbers are small.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from functools import reduce
from itertools import chain
from typing import NamedTuple

from tenliner.basic.keywords import KEYWORDS_128K
from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import symbols_in, written_by
from tenliner.packer.analysis.constant_tables import ConstantTable, constant_tables
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow_ranges import FlowRanges
from tenliner.packer.analysis.loops import CountedLoop
from tenliner.packer.analysis.ranges import Range, Ranges
from tenliner.packer.analysis.row_loops import as_slices, moving_loops
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.analysis.spare_letters import spare_counters, spare_strings
from tenliner.packer.cost.model import CostModel
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make, string, variable
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import SMALL, ZERO, number, whole_within
from tenliner.packer.ir.operands import base_and_offset
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.ir.table_forms import all_subscripts, counted_nest
from tenliner.packer.ir.tables import plus

# If it can be, a character's code is its number plus this, so that the spaces which DIM gives a string stand for 0.
_SPACE = ord(" ")
# In characters. A loop's NEXT must be worth more than this, which two uses of an element are longer by.
_LEAST_WORTH = 8
# The program is analysed afresh for each group of arrays, so a bound keeps the time linear.
_MOST_GROUPS = 3


class _Holder(NamedTuple):
    """The string that holds an array, and the position of the subscript that becomes its last."""

    symbol: Symbol
    axis: int


class _Trial(NamedTuple):
    """An editor of the program in which these strings hold some arrays, with this number added to each value."""

    editor: CodeEditor
    strings: list[Symbol]
    bias: int


def hold_bytes_in_strings(code: Code, editor: CodeEditor) -> None:
    """`FOR i=n TO 2 STEP -1: x(i)=x(i-1): NEXT i: PLOT x(n),0` → `x$(2 TO n)=x$: PLOT CODE x$(n)-32,0`"""
    for _ in range(_MOST_GROUPS):
        if not any(map(editor.replace_code, _cheaper_programs(editor))):
            break


def _cheaper_programs(editor: CodeEditor) -> Iterator[Code]:
    """Yields, for each group of arrays that is cheaper as strings, the program with that one group replaced."""
    code = editor.code
    moved = (_with_slices(editor, axes) for axes in _groups(code, editor.cost)[:_MOST_GROUPS])
    # The pass array-strings has better forms for a table that is only read.
    tables = [table for table in code.ask(constant_tables) if not (table.is_read_only or table.array.is_string)]
    filled = (_with_literals(editor, table) for table in tables[:_MOST_GROUPS])
    for recoded in filter(None, chain(moved, filled)):
        if editor.cost.of(recoded.statements) < editor.cost.of(code.statements):
            yield recoded


def _recoded(editor: CodeEditor, axes: Mapping[Symbol, int], biases: Sequence[int]) -> _Trial | None:
    """Puts strings in place of the arrays, with the first bias that makes every value a character's code."""
    code = editor.code
    if len(axes) > spare_strings(code) or not all(_is_plain(code, array) for array in axes):
        return None
    bias = _fitting_bias(code, axes.keys(), biases)
    if bias is None:
        return None
    namer = code.namer(Purpose.FAST)
    holders = {array: _Holder(namer.symbol(is_string=True), axis) for array, axis in axes.items()}
    strings = [(array, holder.symbol) for array, holder in holders.items()]
    recoded = code.map(_Recoder(holders, bias).statement).with_holders(strings, is_recoded=True)
    return _Trial(CodeEditor(recoded, editor.settings), [holder.symbol for holder in holders.values()], bias)


def _with_slices(editor: CodeEditor, axes: Mapping[Symbol, int]) -> Code | None:
    """Returns the program with the arrays as strings, and with slices in place of the loops that move them."""
    trial = _recoded(editor, axes, (_SPACE, 0))
    if not trial or (trial.bias != _SPACE and not _fill_with_zeros(trial.editor, trial.strings)):
        return None
    code = trial.editor.commit()
    for loop in code.ask(moving_loops):
        # What a loop on other strings would gain is no reason to change these arrays.
        if loop.accesses.may_change(trial.strings) and (slices := as_slices(code, loop)):
            trial.editor.replace_if_cheaper({loop.span: slices})
    return trial.editor.commit()


def _fill_with_zeros(trial: CodeEditor, strings: Collection[Symbol]) -> bool:
    """Follows each DIM of the strings with loops that put CHR$ 0 in place of its spaces. Returns whether it could."""
    for index, dim in enumerate(trial.code.statements):
        if dim.kind != Kind.DIM or dim.node.target.symbol not in strings:
            continue
        array = dim.node.target
        if spare_counters(trial.code) < len(array.args):
            return False
        counters = [trial.new_variable(Purpose.FAST) for _ in array.args]
        zero = make(Kind.LET, array.with_args(*counters), make(Kind.CHR, ZERO))
        sizes = trial.code.ask(Safety).array_sizes(array.symbol)
        if not trial.replace({index: [dim, *counted_nest(dim, counters, sizes, [zero])]}):
            return False
    return True


def _with_literals(editor: CodeEditor, table: ConstantTable) -> Code | None:
    """`DIM b(3): b(1)=1: b(3)=3` → `b$="! #"`. An array of more dimensions gets a LET for each row."""
    array = table.array.symbol
    dims = [user for user in _users(editor.code, {array}).values() if user.kind == Kind.DIM]
    if len(dims) > 1 or not table.is_filled_at_once:
        return None
    numbers = list(map(int, table.table.values))
    *row_sizes, width = table.table.sizes
    # Every code must be one that LIST can show.
    trial = _recoded(editor, {array: len(row_sizes)}, [_SPACE - min(0, *numbers)])
    text = bytes(whole + trial.bias for whole in numbers) if trial else b""
    if not trial or not KEYWORDS_128K.keys().isdisjoint(text):
        return None
    dim = trial.editor.code.statements[table.dim]
    nodes = [dim.node] if row_sizes else [make(Kind.LET, variable(dim.node.target.symbol), string(text))]
    for index, subscripts in enumerate(all_subscripts(row_sizes) if row_sizes else ()):
        if row := text[index * width : (index + 1) * width].rstrip(b" "):
            nodes.append(make(Kind.LET, dim.node.target.with_args(*map(number, subscripts)), string(row)))
    origin = dim.with_spans_of(*editor.code.within(table.span))
    return trial.editor.commit() if trial.editor.replace({table.span: list(map(origin.with_node, nodes))}) else None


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


def _fitting_bias(code: Code, arrays: Set[Symbol], biases: Sequence[int]) -> int | None:
    """Returns the first bias with which every value that the arrays are given is a character's code, if any."""
    general = reduce(Range.joined, (code.ask(Ranges).known[array] for array in arrays))
    if _is_encodable(general, biases[0]):
        return biases[0]
    if not general.whole:
        return None
    ranges = FlowRanges(code, arrays)
    given = (
        ranges.of(statement.node.value, index)
        for index, statement in _users(code, arrays).items()
        if statement.kind == Kind.LET and statement.node.target.symbol in arrays
    )
    values = reduce(Range.joined, given, Range(0, 0, True)).intersected(general)
    return next((bias for bias in biases if _is_encodable(values, bias)), None)


def _is_encodable(values: Range, bias: int) -> bool:
    return values.whole and values.low + bias >= 0 and values.high + bias <= 255


class _Recoder:
    """Rewrites the statements that use the arrays."""

    def __init__(self, holders: Mapping[Symbol, _Holder], bias: int) -> None:
        self._holders = holders
        self._bias = bias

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
            return number(constant + self._bias)
        base, offset = base_and_offset(node)
        if base.symbol in self._holders:
            return plus(make(Kind.CODE, self._character(base)), offset)
        return plus(self._number(node), self._bias)

    def _number(self, node: Node) -> Node:
        """Returns a tree that has the same value, and reads the strings in place of the arrays."""
        if node.symbol in self._holders:
            return plus(self._code_of(node), -self._bias).standing_for(node)
        if node.kind in COMPARISONS and node.left.symbol in self._holders:
            if node.right.symbol in self._holders:
                return node.with_args(*map(self._character, node.args))
            if whole_within(node.right, SMALL) is not None:
                return node.with_args(*map(self._code_of, node.args))
        return node.with_args(*map(self._number, node.args)) if node.args else node
