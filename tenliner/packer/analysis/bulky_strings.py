"""Finds the strings that may take up much of the memory. Giving one a short value frees that, so it is no idle act."""

from dataclasses import replace

from tenliner.basic.tree import Kind, Node, Symbol, target_symbol, targets
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.ir import Code
from tenliner.packer.ir.constants import exact_value

_BULKY = 512
_SHORT = 32
# A string that is still growing after this many rounds is taken to grow for ever.
_ROUNDS = 6


def with_bulky_strings(code: Code) -> Code:
    if not any(each.kind == Kind.LET and each.node.args[0].is_string for each in code.statements):
        return code
    split = code.ask(split_variables)
    given = {symbol: values for symbol, values in split.ask(Origins).given.items() if symbol.is_string}
    typed = {
        target_symbol(target) for each in split.statements if each.kind == Kind.INPUT for target in targets(each.node)
    }
    lengths = {symbol: _SHORT if symbol in typed else 0 for symbol in given}
    for array in (each.node.args[0] for each in split.statements if each.kind == Kind.DIM):
        size = exact_value(array.args[-1])
        lengths[target_symbol(array)] = _BULKY if size is None else max(int(size), lengths.get(target_symbol(array), 0))
    rounds, has_grown = 0, True
    while has_grown:
        rounds, has_grown = rounds + 1, False
        for symbol, values in given.items():
            if lengths[symbol] < (longest := min(_BULKY, max(_length(value, lengths) for value in values))):
                lengths[symbol], has_grown = longest if rounds <= _ROUNDS else _BULKY, True
    return replace(code, bulky=frozenset(symbol.with_part(None) for symbol in given if lengths[symbol] >= _BULKY))


def _length(node: Node, lengths: dict[Symbol, int]) -> int:
    if node.kind == Kind.STRING:
        return len(node.data)
    if node.kind == Kind.ADD:
        return sum(_length(arg, lengths) for arg in node.args)
    if node.kind == Kind.SLICE and node.args[1].kind not in (Kind.RANGE, Kind.EMPTY):
        return 1
    if node.kind in (Kind.AND, Kind.SLICE):
        return _length(node.args[0], lengths)
    if node.is_named:
        return lengths.get(node.symbol, _SHORT)
    return _BULKY if node.kind == Kind.VAL_STRING else _SHORT
