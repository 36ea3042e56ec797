"""Bounds on the values of numeric expressions, which hold wherever in the program they are."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.tree import COMPARISONS, Node
from tenliner.basic.variables import key_of, target_key, targets
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.origins import DATA_NUMBER
from tenliner.packer.ir.constants import ONE, ZERO, number, value

_ROUNDS_BEFORE_WIDENING = 3


class Range(NamedTuple):
    low: float
    high: float
    whole: bool

    @property
    def is_boolean(self) -> bool:
        return self.whole and self.low >= 0 and self.high <= 1

    def joined(self, other: "Range") -> "Range":
        return Range(min(self.low, other.low), max(self.high, other.high), self.whole and other.whole)


ANY = Range(-math.inf, math.inf, False)
_NONE = Range(math.inf, -math.inf, True)
_BYTE = Range(0, 255, True)
_FIXED = dict.fromkeys((*COMPARISONS, "NOT", "POINT"), Range(0, 1, True))
_FIXED |= dict.fromkeys(("CODE", "PEEK", "IN", "ATTR"), _BYTE) | dict.fromkeys(
    ("LEN", "USR", "label"), Range(0, 65535, True)
)
_FIXED |= {"RND": Range(0, 65535 / 65536, False), "SGN": Range(-1, 1, True)}
_UNKNOWN = Node("unknown")


class Ranges:
    def __init__(self, flow: Flow) -> None:
        assignments = list(_assignments(flow))
        self._keys = dict.fromkeys((key for key, _ in assignments), _NONE)
        rounds, changed = 0, True
        while changed:
            rounds, changed = rounds + 1, False
            for key, node in assignments:
                old = self._keys[key]
                new = old.joined(self.of(node))
                if new != old and old != _NONE and rounds > _ROUNDS_BEFORE_WIDENING:
                    low = new.low if new.low == old.low else 0 if new.low >= 0 else -math.inf
                    new = Range(low, new.high if new.high == old.high else math.inf, new.whole)
                changed |= new != old
                self._keys[key] = new
        self._keys = {key: found for key, found in self._keys.items() if found != _NONE}

    def of(self, node: Node) -> Range:
        kind = node.kind
        if kind in _FIXED:
            return _FIXED[kind]
        if (constant := value(node)) is not None:
            return Range(constant, constant, constant.is_integer())
        if key := key_of(node):
            return self._keys.get(key, ANY)
        if kind not in ("+", "-", "*", "AND", "OR", "negate", "ABS", "INT"):
            return ANY
        left = self.of(node.args[0])
        right = self.of(node.args[-1]) if kind in "+-*" else left
        if _NONE in (left, right):
            return _NONE
        if kind in ("AND", "OR"):
            return left.joined(self.of(ZERO if kind == "AND" else ONE))
        if kind == "negate":
            return Range(-left.high, -left.low, left.whole)
        if kind == "ABS":
            return Range(0, max(-left.low, left.high), left.whole)
        if kind == "INT":
            low, high = (bound if math.isinf(bound) else math.floor(bound) for bound in left[:2])
            return Range(low, high, True)
        return _arithmetic(kind, left, right)


def _arithmetic(kind: str, left: Range, right: Range) -> Range:
    if kind == "*":
        bounds = [a * b if a and b else 0 for a in left[:2] for b in right[:2]]
    else:
        sign = 1 if kind == "+" else -1
        low, high = sorted((sign * right.low, sign * right.high))
        bounds = [left.low + low, left.high + high]
    whole = left.whole and right.whole
    low, high = min(bounds), max(bounds)
    # The ROM rounds to 32 bits.
    margin = 0 if whole and max(-low, high) < 1 << 31 else 1e-8
    return Range(low - abs(low) * margin, high + abs(high) * margin, whole)


def _assignments(flow: Flow) -> Iterator[tuple[str, Node]]:
    """Each numeric variable and function, with expressions for all that it may be."""
    code = flow.code
    writes = Counter(target_key(target) for node in flow.nodes for target in targets(node))
    for each in code.functions:
        if not each.node.is_string:
            yield "FN " + each.node.name, each.node.args[-1]
    yield from ((DATA_NUMBER.name, item) for each in code.data for item in each.node.args if not item.is_string)
    if code.saved_variables:
        yield from ((key, _UNKNOWN) for key in writes)
    for index, node in enumerate(flow.nodes):
        for target in (target for target in targets(node) if not target.is_string):
            key = target_key(target)
            if node.kind in ("LET", "FOR"):
                yield key, node.args[1]
            elif node.kind == "NEXT":
                for loop in (flow.nodes[start] for start in flow.loops[index]):
                    step = (*loop.args, ONE)[3]
                    is_plain = writes[key] == 2 and flow.is_left_for_good(index) and step == ONE
                    # It stays below this, and is whole if its first value is.
                    beyond = Node("+", (Node("INT", loop.args[2:3]), number(2)))
                    is_whole = (first := value(loop.args[1])) is not None and first.is_integer()
                    yield (
                        key,
                        Node("+", (target, step)) if not is_plain else Node("-", (beyond, ONE)) if is_whole else beyond,
                    )
            elif node.kind == "READ":
                yield key, DATA_NUMBER
            else:
                yield key, ZERO if node.kind == "DIM" else _UNKNOWN
