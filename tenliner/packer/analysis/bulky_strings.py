"""Finds the strings that may take up much of the memory. Giving one a short value frees that, so it is no idle act."""

from dataclasses import replace

from tenliner.basic.tree import Node
from tenliner.basic.variables import key_of, target_key
from tenliner.packer.analysis.live_ranges import split_variables, unsplit
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import exact_value

_BULKY = 512
_SHORT = 32
# A string that is still growing after this many rounds is taken to grow for ever.
_ROUNDS = 6


def with_bulky_strings(code: Code) -> Code:
    if not any(each.kind == "LET" and each.node.args[0].is_string for each in code.statements):
        return code
    split = split_variables(code)
    given = {key: values for key, values in Origins(split).given.items() if key.endswith("$")}
    lengths = dict.fromkeys(given, 0)
    for array in (each.node.args[0] for each in split.statements if each.kind == "DIM"):
        size = exact_value(array.args[-1])
        lengths[target_key(array)] = _BULKY if size is None else max(int(size), lengths.get(target_key(array), 0))
    rounds, has_grown = 0, True
    while has_grown:
        rounds, has_grown = rounds + 1, False
        for key, values in given.items():
            if lengths[key] < (longest := min(_BULKY, max(_length(value, lengths) for value in values))):
                lengths[key], has_grown = longest if rounds <= _ROUNDS else _BULKY, True
    return replace(code, bulky=frozenset(unsplit(key) for key in given if lengths[key] >= _BULKY))


def _length(node: Node, lengths: dict[str, int]) -> int:
    if node.kind == "string":
        return len(node.data)
    if node.kind == "+":
        return sum(_length(arg, lengths) for arg in node.args)
    if node.kind == "slice" and node.args[1].kind not in ("range", "empty"):
        return 1
    if node.kind in ("AND", "slice"):
        return _length(node.args[0], lengths)
    if key := key_of(node):
        return lengths.get(key, _SHORT)
    return _BULKY if node.kind == "VAL$" else _SHORT
