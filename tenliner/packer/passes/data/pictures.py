"""Graphics as a string: finds the shortest string for the loop that POKEs a source's pictures into the UDGs.

The compiler writes the bytes in a form that suits any picture, with up to two characters for each byte. Most pictures
are shorter with one character for each byte, and CHR$ for the few bytes that a string cannot hold. Any other
loop that POKEs the codes of a constant string, such as the table of a block copy, is shortened in the same way.
"""

from collections.abc import Iterator
from functools import lru_cache

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.basic.tree.variables import symbols_in
from tenliner.contest.counting import Rule
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.editor import CodeEditor, Offer
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constant_folding import constant_bytes
from tenliner.packer.ir.constants import ARITHMETIC, value
from tenliner.packer.ir.tables import POKED_NUMBERS, tables_of


def shorten_pictures(code: Code, editor: CodeEditor) -> None:
    """`POKE a+i,16*CODE "AO@"(i)+CODE "@O@"(i)-1088` → `POKE a+i,CODE "1 !"(i)-33`"""
    for index, statement in enumerate(code.statements):
        if statement.kind == Kind.POKE and (_loads_pictures(statement.node) or _pokes_a_string(code, index)):
            pokes = _equivalent_pokes(statement.node, editor.cost.widths.budget.rule)
            editor.take_best(Offer({index: [statement.with_node(poke)]}) for poke in pokes)


def _loads_pictures(poke: Node) -> bool:
    return any(symbol.purpose == Purpose.UDG for symbol in symbols_in(poke.right))


def _pokes_a_string(code: Code, index: int) -> bool:
    """Whether the byte is like `CODE ("a"+CHR$ 14)(i)`, with a subscript that is whole and within the string."""
    byte = code.statements[index].node.right
    if byte.kind != Kind.CODE or byte.operand.kind != Kind.SLICE or byte.operand.right.kind != Kind.VARIABLE:
        return False
    text, subscript = byte.operand.args
    low, high, is_whole = code.ask(Ranges).at(index, subscript).of(subscript)
    return is_whole and 1 <= low <= high <= len(constant_bytes(text) or b"")


def _equivalent_pokes(poke: Node, rule: Rule) -> Iterator[Node]:
    """Yields the POKE with each table that can hold its bytes."""
    address, byte = poke.args
    # All the strings must be equally long, and be sliced with the same subscript.
    slices = [part.args for part in byte.walk() if part.kind == Kind.SLICE]
    shapes = {(len(constant_bytes(text) or b""), subscript) for text, subscript in slices}
    if len(shapes) != 1:
        return
    length, subscript = shapes.pop()
    if values := _poked_values(byte, length):
        for table in tables_of(values, rule, is_poked=True):
            yield poke.with_args(address, table.at(subscript))


@lru_cache(maxsize=16)
def _poked_values(byte: Node, length: int) -> tuple[int, ...]:
    """Returns the expression's value for each position in its strings, or nothing unless POKE takes them all."""
    values = []
    for position in range(length):
        number = _value_at(byte, position)
        if number is None or number not in POKED_NUMBERS:
            return ()
        values.append(int(number))
    return tuple(values)


def _value_at(node: Node, position: int) -> float | None:
    """Evaluates an expression as if each of its slices gave the character at this position."""
    if node.kind == Kind.CODE and node.operand.kind == Kind.SLICE:
        text, subscript = node.operand.args
        data = constant_bytes(text)
        return data[position] if data and subscript.kind == Kind.VARIABLE else None
    if node.kind in (Kind.ADD, Kind.SUBTRACT, Kind.MULTIPLY):
        left = _value_at(node.left, position)
        right = _value_at(node.right, position)
        return None if left is None or right is None else ARITHMETIC[node.kind](left, right)
    return value(node)
