"""Value range analysis: an interval for each numeric expression, and whether its value is a whole number.

`Bounds` does interval arithmetic on an expression, given the ranges of its variables. `Ranges` finds those for a whole
program: it iterates over all the assignments, with widening, until each variable has a range that holds everywhere.
At a particular statement, the facts that hold there (see facts.py) narrow these ranges.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tenliner.basic.tree.kinds import COMPARISONS, SUMS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.facts import Facts
from tenliner.packer.analysis.implication import MIRRORED, consequences
from tenliner.packer.analysis.origins import DATA_NUMBER
from tenliner.packer.ir.building import make, node_count
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import ONE, SMALL, ZERO, number, value, whole_within
from tenliner.packer.ir.operands import base_and_offset, limit_and_step
from tenliner.packer.ir.properties import is_pure

# Whole numbers below this are added and multiplied without rounding.
EXACT = 1 << 31
# This is the bound of a counter: a whole number that moves in steps of at most _LONGEST_STEP is assumed not to get so
# far. No program writes this very number, so it also marks a range as a counter's.
COUNTED = 1_050_505_007
_LONGEST_STEP = 1000
# A counter that may well come to 65536 in a game, where the ROM's sums are at fault, has this bound in its place.
_COUNTED_FAR = COUNTED - 1
# A counter is assumed not to get there if it starts within _NEAR_START of 0, and its steps are within _SHORT_STEP.
_NEAR_START = 32767
_SHORT_STEP = 33
# Once an assignment has changed a range so often, a bound that still moves jumps to the next of the thresholds.
_CHANGES_BEFORE_WIDENING = 3
_WIDENING_THRESHOLDS = (-math.inf, -COUNTED, -256, -1, 0, 1, 32, 256, COUNTED, math.inf)
# A conditional step is bounded twice, so steps within steps would take exponential time. A sum is therefore taken for
# one only if it has at most so many terms between its variable and the step, and so many nodes.
_MOST_TERMS_BEFORE_A_STEP = 3
_LARGEST_STEP = 64
# The ROM rounds to 32 bits, which changes a number by less than this share.
_ROUNDING = 1e-8
# A series is wrong by less than this factor, as long as its operands are modest.
_SERIES_ERROR = 1.001
_MODEST_OPERAND = 1e6
_MODEST_EXPONENT = 32


class Range(NamedTuple):
    """The values from `low` to `high`, both included. With `whole`, only the whole numbers among them."""

    low: float
    high: float
    whole: bool

    @property
    def is_boolean(self) -> bool:
        return self.whole and self.low >= 0 and self.high <= 1

    @property
    def magnitude(self) -> float:
        """The greatest absolute value."""
        return max(-self.low, self.high)

    @property
    def is_exact(self) -> bool:
        """Whether the values are whole numbers that the ROM does not round."""
        return self.whole and self.magnitude < EXACT

    def joined(self, other: "Range") -> "Range":
        """Returns the smallest range that holds both."""
        return Range(min(self.low, other.low), max(self.high, other.high), self.whole and other.whole)

    def intersected(self, other: "Range") -> "Range":
        """Returns the values that are in both."""
        low = max(self.low, other.low)
        high = min(self.high, other.high)
        return Range(low, high, self.whole or other.whole) if low <= high else NO_VALUES


ANY = Range(-math.inf, math.inf, False)
NO_VALUES = Range(math.inf, -math.inf, True)
_TRUTH = Range(0, 1, True)
BYTE = Range(0, 255, True)
_WORD = Range(0, 65535, True)
# The kinds whose range does not depend on their operands.
_FIXED_RANGES = {
    **dict.fromkeys((*COMPARISONS, Kind.NOT, Kind.POINT), _TRUTH),
    **dict.fromkeys((Kind.PEEK, Kind.IN, Kind.ATTR), BYTE),
    **dict.fromkeys((Kind.USR, Kind.LABEL), _WORD),
    Kind.RND: Range(0, 65535 / 65536, False),
    Kind.PI: Range(3.1415, 3.1416, False),
}
_ARITHMETIC = frozenset((*SUMS, Kind.MULTIPLY, Kind.DIVIDE))
_UNARY = frozenset((Kind.NEGATE, Kind.ABS, Kind.INT, Kind.SGN))
# The ROM works these out by series, which is slow.
SERIES = frozenset((Kind.SIN, Kind.COS, Kind.SQR, Kind.POWER))
_STRING_FUNCTIONS = frozenset((Kind.LEN, Kind.CODE, Kind.VAL))
_UNKNOWN = Node(Kind.UNKNOWN)


class _Assignment(NamedTuple):
    """A variable or function may be given this value. If a statement's index is given, its facts hold there."""

    symbol: Symbol
    value: Node
    statement: int | None = None


class _Constraint(NamedTuple):
    """A variable compares with `other` by this kind of comparison, or has been given that value if it is LET."""

    kind: Kind
    other: Node


class _ConditionalStep(NamedTuple):
    """The last term of a sum is `amount` if the condition holds, and otherwise 0."""

    amount: Node
    condition: Node


class _Remainder(NamedTuple):
    """A sum comes to `rest` plus what is left when `dividend` is divided by `divisor`."""

    dividend: Node
    divisor: int
    rest: Node


class Bounds:
    """Works out the range of an expression from the `known` ranges of its variables and functions."""

    def __init__(self, known: Mapping[Symbol, Range]) -> None:
        self.known = known

    def of(self, node: Node) -> Range:
        kind = node.kind
        if node.is_named:
            return self.known.get(node.symbol, ANY)
        if kind in _FIXED_RANGES:
            return _FIXED_RANGES[kind]
        if kind == Kind.NUMBER or kind in _STRING_FUNCTIONS:
            return _range_without_variables(node)
        if kind in (Kind.AND, Kind.OR):
            return self._of_logic(node)
        if kind in _UNARY:
            return _unary(kind, self.of(node.operand))
        if kind in SERIES:
            return _series(kind, *map(self.of, node.args))
        return self._of_arithmetic(node) if kind in _ARITHMETIC else ANY

    def given(self, condition: Node, holds: bool = True) -> "Bounds":
        """Returns the bounds where a condition has just been found true, or false."""
        narrower: dict[Symbol, Range] = {}
        for fact in consequences(condition, holds):
            for symbol in _constraints(fact):
                old = narrower.get(symbol) or self.known.get(symbol, ANY)
                narrower[symbol] = self.narrowed(symbol, old, fact)
        return Bounds({**self.known, **narrower}) if narrower else self

    def narrowed(self, symbol: Symbol, old: Range, fact: Node) -> Range:
        """Returns the part of a variable's range that agrees with a fact."""
        constraint = _constraints(fact).get(symbol)
        if not constraint:
            return old
        kind = constraint.kind
        other = self.of(constraint.other)
        low, high, whole = old
        # The ROM compares by a subtraction that rounds, so only a comparison of whole numbers tells anything.
        if kind != Kind.LET and not (whole and other.whole):
            return old
        # A strict comparison leaves one more number out, but that makes no difference to a huge one.
        gap = int(kind in (Kind.LESS, Kind.GREATER) and other.is_exact)
        if kind in (Kind.LET, Kind.EQUAL, Kind.LESS, Kind.AT_MOST):
            high = min(high, other.high - gap)
        if kind in (Kind.LET, Kind.EQUAL, Kind.GREATER, Kind.AT_LEAST):
            low = max(low, other.low + gap)
        if kind == Kind.UNEQUAL and other.low == other.high:
            if low == other.low:
                low += 1
            if high == other.low:
                high -= 1
        return Range(low, high, whole or other.whole) if low <= high else NO_VALUES

    def _of_logic(self, node: Node) -> Range:
        """Returns the range of an AND, which is its left operand or 0, or of an OR, which is that or 1."""
        left, condition = node.args
        is_and = node.kind == Kind.AND
        # x+1 OR x>11 is x+1 only if x is 11 at most.
        bounds = self.given(condition, is_and) if left.kind in SUMS else self
        return bounds.of(left).joined(_range_without_variables(ZERO if is_and else ONE))

    def _of_arithmetic(self, node: Node) -> Range:
        left, right = node.args
        remainder = _remainder(node) if node.kind == Kind.SUBTRACT and right.kind == Kind.MULTIPLY else None
        if remainder and _divides_exactly(self.of(remainder.dividend)):
            rest = self.of(remainder.rest)
            if rest.whole and rest.magnitude < SMALL.stop:
                return _arithmetic(Kind.ADD, rest, Range(0, remainder.divisor - 1, True))
        left_range = self.of(left)
        plain = _arithmetic(node.kind, left_range, self.of(right))
        step = _conditional_step(node) if node.kind in SUMS and plain.whole else None
        if not step:
            return plain
        amount, condition = step
        if_taken = self.given(condition)
        # In x+(y-x AND c), x either stays or becomes y.
        if node.kind == Kind.ADD and amount.kind == Kind.SUBTRACT and amount.right == left and plain.is_exact:
            return left_range.joined(if_taken.of(amount.left))
        # In x+(n AND x<9), x either stays at 9 or more, or was less than 9.
        if condition.kind in COMPARISONS and symbols_in(left)[0] in symbols_in(condition):
            left_range = self.given(condition, False).of(left)
        return left_range.joined(_arithmetic(node.kind, if_taken.of(left), if_taken.of(amount)))


class Ranges(Bounds):
    """The ranges of a program's variables. As Bounds, it gives the ranges that hold wherever an expression stands."""

    def __init__(self, code: Code) -> None:
        self._facts = code.ask(Facts)
        self._byte_arrays = code.byte_arrays
        assignments = list(_assignments(code.ask(FlowGraph)))
        self._known = {assignment.symbol: NO_VALUES for assignment in assignments}
        super().__init__(self._known)
        self._solve(assignments)
        for symbol in [symbol for symbol, values in self._known.items() if values == NO_VALUES]:
            del self._known[symbol]
        self._mark_far_counters(assignments)

    def at(self, index: int, *nodes: Node) -> Bounds:
        """Returns the bounds of the names in these trees, just before a statement."""
        symbols = (symbol for node in nodes for symbol in symbols_in(node))
        return self._without_contradictions(self._narrowed_by_facts(index, symbols))

    def after(self, index: int, node: Node) -> Bounds:
        """Returns the bounds of the names in a tree, as control goes on from a statement to the next."""
        return self._without_contradictions(self._narrowed_by_facts(index, symbols_in(node), is_after=True))

    def anywhere(self, node: Node) -> Bounds:
        """Returns the bounds that hold everywhere, for the names in this tree alone."""
        return Bounds({symbol: self._known.get(symbol, ANY) for symbol in symbols_in(node)})

    def whole_values(self, node: Node, index: int) -> range:
        """Returns the values that an expression may have before a statement, if it is a small whole number."""
        low, high, is_whole = self.at(index, node).of(node)
        is_small = is_whole and SMALL.start < low <= high < SMALL.stop
        return range(math.ceil(low), math.floor(high) + 1) if is_small else range(0)

    def _without_contradictions(self, ranges: Mapping[Symbol, Range]) -> Bounds:
        """Replaces each empty range by the general one. Facts may contradict each other where control never comes."""
        return Bounds(
            {
                symbol: self._known.get(symbol, ANY) if values == NO_VALUES else values
                for symbol, values in ranges.items()
            }
        )

    def _narrowed_by_facts(self, index: int, symbols: Iterable[Symbol], is_after: bool = False) -> dict[Symbol, Range]:
        facts_about = self._facts.about_after if is_after else self._facts.about
        ranges = {symbol: self._known.get(symbol, ANY) for symbol in symbols}
        for symbol in ranges:
            for fact in facts_about(symbol, index):
                ranges[symbol] = self.narrowed(symbol, ranges[symbol], fact)
        return ranges

    def _solve(self, assignments: list[_Assignment]) -> None:
        """Grows each variable's range until it holds every value that is assigned to it."""
        # For each variable, the positions of the assignments that must be looked at again when its range grows.
        dependants: dict[Symbol, list[int]] = defaultdict(list)
        for position, assignment in enumerate(assignments):
            for symbol in self._inputs_of(assignment):
                dependants[symbol].append(position)
        changes = [0] * len(assignments)
        # The worklist is a dict, which serves as a queue without duplicates.
        pending = dict.fromkeys(range(len(assignments)))
        while pending:
            position = next(iter(pending))
            del pending[position]
            symbol, node, index = assignments[position]
            bounds = self if index is None else Bounds(self._narrowed_by_facts(index, symbols_in(node)))
            old = self._known[symbol]
            new = _capped_as_counter(old.joined(bounds.of(node)))
            limits = BYTE if symbol in self._byte_arrays else ANY
            if new.intersected(limits) != old:
                changes[position] += 1
                new = _widened(old, new) if changes[position] > _CHANGES_BEFORE_WIDENING else new
                self._known[symbol] = new.intersected(limits)
                pending |= dict.fromkeys(dependants[symbol])

    def _inputs_of(self, assignment: _Assignment) -> set[Symbol]:
        """Returns the names in the value, and those in the facts that narrow them."""
        read = symbols_in(assignment.value)
        if assignment.statement is None:
            return set(read)
        facts = [fact for symbol in read for fact in self._facts.about(symbol, assignment.statement)]
        return set(read).union(*map(symbols_in, facts))

    def _mark_far_counters(self, assignments: list[_Assignment]) -> None:
        """Gives `_COUNTED_FAR` to counters that start far out, take long steps or only fall, and to their copies."""
        counters = {symbol for symbol, values in self._known.items() if COUNTED <= values.magnitude < EXACT}
        with_counters_at_zero = Bounds(self._known | dict.fromkeys(counters, Range(0, 0, True)))
        of_counters = [assignment for assignment in assignments if assignment.symbol in counters]
        far = {symbol for symbol in counters if self._known[symbol].high < COUNTED}
        for symbol, node, _ in of_counters:
            is_a_step = symbol in symbols_in(node)
            if with_counters_at_zero.of(node).magnitude > (_SHORT_STEP if is_a_step else _NEAR_START):
                far.add(symbol)
        while True:
            copies = {symbol for symbol, node, _ in of_counters if not far.isdisjoint(symbols_in(node))}
            if copies <= far:
                break
            far |= copies
        for symbol in far:
            low, high, whole = self._known[symbol]
            self._known[symbol] = Range(_as_far(low), _as_far(high), whole)


@lru_cache(maxsize=1 << 14)
def _constraints(fact: Node) -> dict[Symbol, _Constraint]:
    """Returns what a fact says of each simple numeric variable that it is about."""
    if fact.kind == Kind.LET:
        sides = [(fact.target, _Constraint(Kind.LET, fact.value))]
    elif fact.kind in MIRRORED:
        sides = [
            _without_offsets(fact.left, _Constraint(fact.kind, fact.right)),
            (fact.right, _Constraint(MIRRORED[fact.kind], fact.left)),
        ]
    elif fact.kind == Kind.NOT:
        sides = [_without_offsets(fact.operand, _Constraint(Kind.EQUAL, ZERO))]
    else:
        sides = [_without_offsets(fact, _Constraint(Kind.UNEQUAL, ZERO))]
    return {side.symbol: constraint for side, constraint in sides if side.kind == Kind.VARIABLE and not side.is_string}


def _without_offsets(side: Node, constraint: _Constraint) -> tuple[Node, _Constraint]:
    """`x+5<9` → `x<4`"""
    base, offset = base_and_offset(side)
    limit = whole_within(constraint.other, SMALL)
    if side.kind not in SUMS or not offset or limit is None:
        return side, constraint
    return _without_offsets(base, _Constraint(constraint.kind, number(limit - offset)))


@lru_cache(maxsize=1 << 14)
def _conditional_step(total: Node) -> _ConditionalStep | None:
    """Recognises a short sum that starts with a variable, and whose last term counts only under a condition."""
    first, term = total.args
    for _ in range(_MOST_TERMS_BEFORE_A_STEP):
        if first.kind in SUMS:
            first = first.left
    if first.kind != Kind.VARIABLE or node_count(total) > _LARGEST_STEP:
        return None
    if term.kind in COMPARISONS or (term.kind == Kind.AND and term.left.kind in COMPARISONS):
        return _ConditionalStep(ONE, term)
    if term.kind == Kind.AND or (term.kind == Kind.MULTIPLY and term.right.kind in COMPARISONS):
        return _ConditionalStep(term.left, term.right)
    return None


@lru_cache(maxsize=1 << 14)
def _remainder(difference: Node) -> _Remainder | None:
    """Recognises `x-6*INT (x/6)`, which is how BASIC writes MOD, with any other terms beside the first x."""
    total, product = difference.args
    factor, whole_part = product.args if product.right.kind == Kind.INT else product.args[::-1]
    divisor = whole_within(factor, range(2, SMALL.stop))
    if not divisor or whole_part.kind != Kind.INT or whole_part.operand.kind not in (Kind.DIVIDE, Kind.MULTIPLY):
        return None
    quotient = whole_part.operand
    scale = divisor if quotient.kind == Kind.DIVIDE else 1 / divisor
    rest = _without_term(total, quotient.left) if value(quotient.right) == scale and is_pure(quotient) else None
    return _Remainder(quotient.left, divisor, rest) if rest else None


def _without_term(total: Node, term: Node) -> Node | None:
    """Returns the sum with 0 in place of a term that it adds, or None if it has no such term."""
    if total == term:
        return ZERO
    if total.kind == Kind.ADD and total.right == term:
        return total.left
    rest = _without_term(total.left, term) if total.kind in SUMS else None
    return total.with_args(rest, total.right) if rest else None


def _divides_exactly(dividend: Range) -> bool:
    """Whether INT of a quotient is right for all these values. It is not if a result is rounded, or comes to -65536."""
    return dividend.whole and SMALL.start < dividend.low <= dividend.high <= COUNTED + SMALL.stop


@lru_cache(maxsize=1 << 14)
def _range_without_variables(node: Node) -> Range:
    """Returns the range of a numeral, or of LEN, CODE or VAL."""
    constant = value(node)
    if constant is not None:
        return Range(constant, constant, constant.is_integer())
    if node.kind == Kind.LEN:
        return _TRUTH if node.operand.kind == Kind.INKEY else _WORD
    table = _indexed_literal(node.operand)
    if node.kind == Kind.CODE:
        return Range(min(table), max(table), True) if table else BYTE
    return Range(min(table) - ord("0"), max(table) - ord("0"), True) if table.isdigit() else ANY


def _indexed_literal(node: Node) -> bytes:
    """Returns the characters of the literal in `"abc"(n)`, and none for any other string."""
    if node.kind != Kind.SLICE:
        return b""
    text, subscript = node.args
    return text.data if text.kind == Kind.STRING and subscript.kind not in (Kind.RANGE, Kind.EMPTY) else b""


def _unary(kind: Kind, operand: Range) -> Range:
    """Returns the range of a negation, or of ABS, SGN or INT."""
    if operand == NO_VALUES:
        return NO_VALUES
    if kind == Kind.NEGATE:
        return Range(-operand.high, -operand.low, operand.whole)
    if kind == Kind.ABS:
        return Range(0, operand.magnitude, operand.whole)
    if kind == Kind.SGN:
        return Range(-1 if operand.low < 0 else 0, 1 if operand.high > 0 else 0, True)
    return Range(_floor(operand.low), _floor(operand.high), True)


def _series(kind: Kind, operand: Range, exponent: Range = _TRUTH) -> Range:
    """Returns the range of SIN, COS, SQR or a power. It is bounded only if no such operand is outside the domain."""
    if NO_VALUES in (operand, exponent):
        return NO_VALUES
    if operand.magnitude > _MODEST_OPERAND:
        return ANY
    if kind in (Kind.SIN, Kind.COS):
        return Range(-_SERIES_ERROR, _SERIES_ERROR, False)
    if operand.low < 0 or exponent.low < 0 or exponent.high > _MODEST_EXPONENT:
        return ANY
    highest = math.sqrt(operand.high) if kind == Kind.SQR else max(operand.high, 1) ** exponent.high
    return Range(0, highest * _SERIES_ERROR, False)


def _floor(bound: float) -> float:
    return bound if math.isinf(bound) else math.floor(bound)


def _arithmetic(kind: Kind, left: Range, right: Range) -> Range:
    if NO_VALUES in (left, right):
        return NO_VALUES
    if kind == Kind.MULTIPLY:
        # An infinite bound times 0 is 0.
        extremes = [a * b if a and b else 0 for a in (left.low, left.high) for b in (right.low, right.high)]
    elif kind == Kind.DIVIDE:
        if right.low <= 0 or math.isinf(right.high):
            return ANY
        extremes = [a / b for a in (left.low, left.high) for b in (right.low, right.high)]
    elif kind == Kind.ADD:
        extremes = [left.low + right.low, left.high + right.high]
    else:
        extremes = [left.low - right.high, left.high - right.low]
    whole = left.whole and right.whole and kind != Kind.DIVIDE
    low = min(extremes)
    high = max(extremes)
    return Range(low - _rounding_error(low, whole), high + _rounding_error(high, whole), whole)


def _rounding_error(bound: float, is_whole: bool) -> float:
    return 0 if is_whole and abs(bound) < EXACT else abs(bound) * _ROUNDING


def _capped_as_counter(values: Range) -> Range:
    """Takes back a short step beyond COUNTED, so that a counter's range stops growing there."""
    low, high, whole = values
    if whole and -COUNTED - _LONGEST_STEP <= low < -COUNTED < high:
        low = -COUNTED
    if whole and low < COUNTED < high <= COUNTED + _LONGEST_STEP:
        high = COUNTED
    return Range(low, high, whole)


def _as_far(bound: float) -> float:
    """Returns a counter's bound as it is for a counter that may go far."""
    if abs(bound) < COUNTED:
        return bound
    return math.copysign(_COUNTED_FAR if abs(bound) == COUNTED else math.inf, bound)


def _widened(old: Range, new: Range) -> Range:
    low, high, whole = new
    if low != old.low:
        low = max(threshold for threshold in _WIDENING_THRESHOLDS if threshold <= low)
    if high != old.high:
        high = min(threshold for threshold in _WIDENING_THRESHOLDS if threshold >= high)
    return Range(low, high, whole)


def _assignments(flow: FlowGraph) -> Iterator[_Assignment]:
    """Yields an expression for each value that a numeric variable or function may be given."""
    code = flow.code
    writes = Counter(target_symbol(target) for node in flow.nodes for target in targets(node))
    for function in code.functions:
        if not function.node.is_string:
            yield _Assignment(function.node.symbol, function.node.body)
    for statement in code.data:
        yield from (_Assignment(DATA_NUMBER.symbol, item) for item in statement.node.args if not item.is_string)
    if code.saved_variables:
        yield from (_Assignment(symbol, _UNKNOWN) for symbol in writes)
    for index, node in enumerate(flow.nodes):
        for target in targets(node):
            if target.is_string:
                continue
            symbol = target_symbol(target)
            if node.kind in (Kind.LET, Kind.FOR):
                yield _Assignment(symbol, node.value, index)
            elif node.kind == Kind.NEXT:
                is_plain = writes[symbol] == 2 and flow.is_left_for_good(index)
                for start in flow.loops[index]:
                    yield _Assignment(symbol, _value_after_next(flow.nodes[start], is_plain))
            elif node.kind == Kind.READ:
                yield _Assignment(symbol, DATA_NUMBER)
            else:
                yield _Assignment(symbol, ZERO if node.kind == Kind.DIM else _UNKNOWN)


def _value_after_next(loop: Node, is_plain: bool) -> Node:
    """Returns an expression whose range, joined with that of the FOR's first value, holds all that its NEXT assigns.

    A loop is plain if only its FOR and one NEXT set the variable, and that NEXT does not run again after the end.
    """
    limit, step = limit_and_step(loop)
    if is_plain and step != ONE and all(whole_within(node, SMALL) is not None for node in (loop.value, limit, step)):
        return make(Kind.ADD, limit, step)
    if not is_plain or step != ONE:
        return make(Kind.ADD, loop.target, step)
    # The counter stays below this, and is whole if its first value is.
    beyond = make(Kind.ADD, make(Kind.INT, limit), number(2))
    first = value(loop.value)
    return make(Kind.SUBTRACT, beyond, ONE) if first is not None and first.is_integer() else beyond
