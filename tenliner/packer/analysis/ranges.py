"""Bounds on the values of numeric expressions, which hold wherever in the program they are."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.tree import COMPARISONS, SUMS, Kind, Node, Symbol, target_symbol, targets
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.origins import DATA_NUMBER
from tenliner.packer.ir import Code, make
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
_FIXED = dict.fromkeys((*COMPARISONS, Kind.NOT, Kind.POINT), Range(0, 1, True))
_FIXED |= dict.fromkeys((Kind.CODE, Kind.PEEK, Kind.IN, Kind.ATTR), _BYTE)
_FIXED |= dict.fromkeys((Kind.LEN, Kind.USR, Kind.LABEL), Range(0, 65535, True))
_FIXED |= {Kind.RND: Range(0, 65535 / 65536, False), Kind.SGN: Range(-1, 1, True)}
_ARITHMETIC = frozenset((*SUMS, Kind.MULTIPLY))
_WORKED_OUT = _ARITHMETIC | {Kind.AND, Kind.OR, Kind.NEGATE, Kind.ABS, Kind.INT}
_UNKNOWN = Node(Kind.UNKNOWN)


class Ranges:
    def __init__(self, code: Code) -> None:
        assignments = list(_assignments(code.ask(Flow)))
        self._known = dict.fromkeys((symbol for symbol, _ in assignments), _NONE)
        rounds, changed = 0, True
        while changed:
            rounds, changed = rounds + 1, False
            for symbol, node in assignments:
                old = self._known[symbol]
                new = old.joined(self.of(node))
                if new != old and old != _NONE and rounds > _ROUNDS_BEFORE_WIDENING:
                    new = _widened(old, new)
                changed |= new != old
                self._known[symbol] = new
        self._known = {symbol: found for symbol, found in self._known.items() if found != _NONE}

    def of(self, node: Node) -> Range:
        kind = node.kind
        if kind in _FIXED:
            return _FIXED[kind]
        if (constant := value(node)) is not None:
            return Range(constant, constant, constant.is_integer())
        if node.is_named:
            return self._known.get(node.symbol, ANY)
        if kind not in _WORKED_OUT:
            return ANY
        left = self.of(node.args[0])
        right = self.of(node.args[-1]) if kind in _ARITHMETIC else left
        if _NONE in (left, right):
            return _NONE
        if kind in (Kind.AND, Kind.OR):
            return left.joined(self.of(ZERO if kind == Kind.AND else ONE))
        if kind == Kind.NEGATE:
            return Range(-left.high, -left.low, left.whole)
        if kind == Kind.ABS:
            return Range(0, max(-left.low, left.high), left.whole)
        if kind == Kind.INT:
            low, high = (bound if math.isinf(bound) else math.floor(bound) for bound in left[:2])
            return Range(low, high, True)
        return _arithmetic(kind, left, right)


def _widened(old: Range, new: Range) -> Range:
    """A bound that still moves goes all the way, though one that falls stops at 0 first."""
    low = new.low
    if low != old.low:
        low = 0 if low >= 0 else -math.inf
    return Range(low, new.high if new.high == old.high else math.inf, new.whole)


def _arithmetic(kind: Kind, left: Range, right: Range) -> Range:
    if kind == Kind.MULTIPLY:
        bounds = [a * b if a and b else 0 for a in left[:2] for b in right[:2]]
    else:
        sign = 1 if kind == Kind.ADD else -1
        low, high = sorted((sign * right.low, sign * right.high))
        bounds = [left.low + low, left.high + high]
    whole = left.whole and right.whole
    low, high = min(bounds), max(bounds)
    # The ROM rounds to 32 bits.
    margin = 0 if whole and max(-low, high) < 1 << 31 else 1e-8
    return Range(low - abs(low) * margin, high + abs(high) * margin, whole)


def _assignments(flow: Flow) -> Iterator[tuple[Symbol, Node]]:
    """Each numeric variable and function, with expressions for all that it may be."""
    code = flow.code
    writes = Counter(target_symbol(target) for node in flow.nodes for target in targets(node))
    for each in code.functions:
        if not each.node.is_string:
            yield each.node.symbol, each.node.args[-1]
    yield from ((DATA_NUMBER.symbol, item) for each in code.data for item in each.node.args if not item.is_string)
    if code.saved_variables:
        yield from ((symbol, _UNKNOWN) for symbol in writes)
    for index, node in enumerate(flow.nodes):
        for target in (target for target in targets(node) if not target.is_string):
            symbol = target_symbol(target)
            if node.kind in (Kind.LET, Kind.FOR):
                yield symbol, node.args[1]
            elif node.kind == Kind.NEXT:
                is_plain = writes[symbol] == 2 and flow.is_left_for_good(index)
                yield from ((symbol, _after_next(flow.nodes[start], is_plain)) for start in flow.loops[index])
            elif node.kind == Kind.READ:
                yield symbol, DATA_NUMBER
            else:
                yield symbol, ZERO if node.kind == Kind.DIM else _UNKNOWN


def _after_next(loop: Node, is_plain: bool) -> Node:
    """A loop is plain if only its FOR and one NEXT set the variable, and that NEXT does not run again after the end."""
    counter, first, limit, step = (*loop.args, ONE)[:4]
    if not is_plain or step != ONE:
        return make(Kind.ADD, counter, step)
    # It stays below this, and is whole if its first value is.
    beyond = make(Kind.ADD, make(Kind.INT, limit), number(2))
    is_whole = (start := value(first)) is not None and start.is_integer()
    return make(Kind.SUBTRACT, beyond, ONE) if is_whole else beyond
