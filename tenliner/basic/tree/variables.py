"""Which variables and functions a statement names and sets, and which a saved program holds."""

from collections.abc import Sequence
from functools import lru_cache

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol, subscripted

_STRING, _NUMBER, _NUMBER_ARRAY, _LONG_NAME, _STRING_ARRAY, _COUNTER = range(2, 8)
_SIZES = {_NUMBER: 5, _LONG_NAME: 5, _COUNTER: 18}
_SET_THEIR_FIRST = frozenset((Kind.LET, Kind.FOR, Kind.NEXT, Kind.DIM))
_SET_OTHERS = frozenset((Kind.READ, Kind.INPUT, Kind.LOAD))


@lru_cache(maxsize=1 << 14)
def symbols_in(node: Node) -> tuple[Symbol, ...]:
    """Once for each time that a name is written, in that order."""
    below = [symbol for arg in node.args for symbol in symbols_in(arg)]
    return (node.symbol, *below) if node.is_named else tuple(below)


def is_assignable(node: Node) -> bool:
    if node.kind == Kind.SLICE:
        return node.args[0].kind != Kind.VARIABLE and is_assignable(node.args[0])
    return node.kind in (Kind.VARIABLE, Kind.ELEMENT)


def targets(node: Node) -> Sequence[Node]:
    """The variables, elements and slices that a statement assigns to."""
    if node.kind in _SET_THEIR_FIRST:
        return node.args[:1]
    if node.kind not in _SET_OTHERS:
        return ()
    if node.kind == Kind.LOAD:
        return arrays_on_tape(node)
    return list(filter(is_assignable, (item.args[0] if item.kind == Kind.LINE else item for item in node.args)))


def arrays_on_tape(node: Node) -> list[Node]:
    """The ROM takes a simple string for one too."""
    return [part for part in node.walk() if part.kind == Kind.ARRAY]


def target_symbol(target: Node) -> Symbol:
    return symbols_in(target)[0]


def created(node: Node) -> list[Node]:
    """The targets that a statement makes. An element, a slice or the variable of a NEXT must be there already."""
    if node.kind == Kind.NEXT:
        return []
    return [target for target in targets(node) if target.kind in (Kind.VARIABLE, Kind.ARRAY) or node.kind == Kind.DIM]


def saved_symbols(variables: bytes) -> list[Symbol]:
    """Those in a variables area, as far as it makes sense. A variable's kind is in its first byte's top bits."""
    symbols = []
    position = 0
    while position < len(variables) and variables[position] >> 5 >= _STRING and variables[position] & 0x1F:
        kind, name = variables[position] >> 5, chr(0x60 | variables[position] & 0x1F)
        position += 1
        while kind == _LONG_NAME and position < len(variables):
            name += chr(variables[position] & 0x7F)
            position += 1
            if variables[position - 1] & 0x80:
                break
        name = name.lower() + ("$" if kind in (_STRING, _STRING_ARRAY) else "")
        symbols.append(subscripted(name) if kind == _NUMBER_ARRAY else Symbol(name))
        position += _SIZES.get(kind) or 2 + int.from_bytes(variables[position : position + 2], "little")
    return list(dict.fromkeys(symbols))
