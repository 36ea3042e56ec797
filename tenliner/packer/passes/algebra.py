"""Shorter ways to write an expression, each of which gives the very same value."""

from collections.abc import Iterable, Iterator

from tenliner.basic.tree import COMPARISONS, EMPTY, SUMS, Kind, Node
from tenliner.packer.analysis import Effects, Ranges, boolean, opposite, truth
from tenliner.packer.ir import Code, folded, make, spoils_stack, variable
from tenliner.packer.ir.constants import ONE, ZERO, number, value, whole_within
from tenliner.packer.ir.printer import statement_size

# For whole numbers: the same test with the next limit.
_NEXT_LIMIT = {
    Kind.AT_LEAST: (Kind.GREATER, -1),
    Kind.LESS: (Kind.AT_MOST, -1),
    Kind.GREATER: (Kind.AT_LEAST, 1),
    Kind.AT_MOST: (Kind.LESS, 1),
}
_EXACT_SUMS = 60000
_SMALL = range(-_EXACT_SUMS, _EXACT_SUMS)
_MOVABLE = frozenset((Kind.NUMBER, Kind.VARIABLE))


def shorten_expressions(code: Code) -> Code:
    ranges, effects = code.ask(Ranges), code.ask(Effects)

    def shortened(statement: Node) -> Node:
        if statement.kind == Kind.DEF_FN and effects.is_recursive(statement):
            return statement
        # Whether a change pays depends on the brackets around it, so each is tried in its whole statement.
        while True:
            best = min(_variants(statement, ranges), key=statement_size, default=statement)
            if statement_size(best) >= statement_size(statement):
                return statement
            statement = best

    return code.map(shortened)


def _variants(node: Node, ranges: Ranges) -> Iterator[Node]:
    yield from () if spoils_stack(node) else _alternatives(node, ranges)
    for index, arg in enumerate(node.args):
        for variant in _variants(arg, ranges) if arg.args else ():
            yield node.with_args(*node.args[:index], variant, *node.args[index + 1 :])


def _alternatives(node: Node, ranges: Ranges) -> Iterator[Node]:
    kind, args = node.kind, node.args
    if kind == Kind.UNLESS:
        # IF x<>0 → IF x
        yield node.with_args(truth(args[0]), args[1])
    elif (kind == Kind.FOR and args[3:] == (ONE,)) or (kind == Kind.RANDOMIZE and args == (ZERO,)):
        # FOR i=a TO b STEP 1 → FOR i=a TO b, and RANDOMIZE 0 → RANDOMIZE
        yield node.with_args(*args[:-1])
    elif kind in (Kind.ELEMENT, Kind.SLICE) and args[-1].kind == Kind.RANGE:
        first, last = args[-1].args
        if first == ONE:
            # a$(1 TO n) → a$( TO n)
            yield node.with_args(*args[:-1], make(Kind.RANGE, EMPTY, last))
        if kind == Kind.ELEMENT and len(args) == 1 and last == make(Kind.LEN, variable(node.symbol)):
            # a$(n TO LEN a$) → a$(n TO )
            yield node.with_args(make(Kind.RANGE, first, EMPTY))
    elif kind == Kind.NOT:
        # NOT x<y → x>=y
        yield boolean(opposite(args[0]), ranges)
    elif kind == Kind.INT and ranges.of(args[0]).whole and ranges.of(args[0]).low >= 0:
        # INT n → n
        yield args[0]
    elif kind in (Kind.AND, Kind.OR):
        # a AND x<>0 → a AND x
        yield node.with_args(args[0], truth(args[1]))
        if args[1].kind == kind and not node.is_string:
            # a AND (b AND c) → a AND b AND c
            yield make(kind, make(kind, args[0], args[1].args[0]), args[1].args[1])
    elif len(args) == 2 and not args[0].is_string:
        yield from _comparisons(kind, *args, ranges) if kind in COMPARISONS else _arithmetic(kind, *args, ranges)


def _comparisons(kind: Kind, left: Node, right: Node, ranges: Ranges) -> Iterator[Node]:
    if kind == Kind.EQUAL and ZERO in (left, right):
        # x=0 → NOT x
        yield make(Kind.NOT, right if left == ZERO else left)
    if right == ZERO and (kind == Kind.UNEQUAL or (kind == Kind.GREATER and ranges.of(left).low >= 0)):
        # n>0 → SGN n, and flag<>0 → flag
        yield boolean(left, ranges)
    if kind == Kind.EQUAL and right == ONE and ranges.of(left).is_boolean:
        # flag=1 → flag
        yield left
    if kind in _NEXT_LIMIT and (limit := whole_within(right, _SMALL)) is not None and ranges.of(left).whole:
        # n>=10 → n>9
        other, step = _NEXT_LIMIT[kind]
        yield make(other, left, number(limit + step))


def _arithmetic(kind: Kind, left: Node, right: Node, ranges: Ranges) -> Iterator[Node]:
    if kind == Kind.ADD and left.kind == Kind.NEGATE and left.args[0].kind in _MOVABLE:
        # -4+n → n-4
        yield make(Kind.SUBTRACT, right, left.args[0])
    if kind in (Kind.ADD, Kind.MULTIPLY) and _MOVABLE & {left.kind, right.kind}:
        # a*(b*c) → b*c*a
        yield make(kind, right, left)
    if kind == Kind.MULTIPLY and ranges.of(right).is_boolean:
        # a*(x<y) → a AND x<y
        yield make(Kind.AND, left, right)
    if kind == Kind.MULTIPLY and ranges.of(left).is_boolean and right.kind in _MOVABLE:
        # (x<y)*a → a AND x<y
        yield make(Kind.AND, right, left)
    if kind in SUMS and right.kind in SUMS and _add_exactly((left, *right.args), ranges):
        # a-(b+c) → a-b-c
        yield make(Kind.ADD if kind == right.kind else Kind.SUBTRACT, make(kind, left, right.args[0]), right.args[1])
    if kind in SUMS and left.kind in SUMS:
        rest, term = left.args
        if None not in (value(term), value(right)) and _add_exactly((rest, term, right), ranges):
            # n+5-2 → n+3
            total = folded(make(kind, folded(make(left.kind, ZERO, term)), right))
            yield folded(make(Kind.ADD, rest, total))


def _add_exactly(terms: Iterable[Node], ranges: Ranges) -> bool:
    found = [ranges.of(term) for term in terms]
    return all(each.whole for each in found) and sum(max(-each.low, each.high) for each in found) < _EXACT_SUMS
