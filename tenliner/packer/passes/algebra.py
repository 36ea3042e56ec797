"""Shorter ways to write an expression, each of which gives the very same value."""

from collections.abc import Iterator

from tenliner.basic.tree import EMPTY, Node
from tenliner.packer.analysis.conditions import boolean, opposite, truth
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import Code, make
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ONE, ZERO, number, value, whole_within
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.purity import spoils_stack

# For whole numbers: the same test with the next limit.
_NEXT_LIMIT = {">=": (">", -1), "<": ("<=", -1), ">": (">=", 1), "<=": ("<", 1)}
_EXACT_SUMS = 60000
_SMALL = range(-_EXACT_SUMS, _EXACT_SUMS)
_MOVABLE = frozenset(("number", "variable"))


def shorten_expressions(code: Code) -> Code:
    ranges, effects = Ranges(Flow(code)), Effects(code)

    def shortened(statement: Node) -> Node:
        if statement.kind == "DEF FN" and effects.is_recursive(statement):
            return statement
        # Whether a change pays depends on the brackets around it, so each is tried in its whole statement.
        while (best := min(_variants(statement, ranges), key=statement_size, default=statement)) is not statement:
            if statement_size(best) >= statement_size(statement):
                break
            statement = best
        return statement

    return code.map(shortened)


def _variants(node: Node, ranges: Ranges) -> Iterator[Node]:
    yield from () if spoils_stack(node) else _alternatives(node, ranges)
    for index, arg in enumerate(node.args):
        for variant in _variants(arg, ranges) if arg.args else ():
            yield node.with_args(*node.args[:index], variant, *node.args[index + 1 :])


def _alternatives(node: Node, ranges: Ranges) -> Iterator[Node]:
    kind, args = node.kind, node.args
    if kind == "unless":
        yield node.with_args(truth(args[0]), args[1])
    elif (kind == "FOR" and args[3:] == (ONE,)) or (kind == "RANDOMIZE" and args == (ZERO,)):
        yield node.with_args(*args[:-1])
    elif kind in ("element", "slice") and args[-1].kind == "range":
        first, last = args[-1].args
        if first == ONE:
            yield node.with_args(*args[:-1], make("range", EMPTY, last))
        if kind == "element" and len(args) == 1 and last == make("LEN", Node("variable", name=node.name)):
            yield node.with_args(make("range", first, EMPTY))
    elif kind == "NOT":
        yield boolean(opposite(args[0]), ranges)
    elif kind == "INT" and ranges.of(args[0]).whole and ranges.of(args[0]).low >= 0:
        yield args[0]
    elif kind in ("AND", "OR"):
        yield node.with_args(args[0], truth(args[1]))
        if args[1].kind == kind and not node.is_string:
            yield make(kind, make(kind, args[0], args[1].args[0]), args[1].args[1])
    elif len(args) == 2 and not args[0].is_string:
        yield from _arithmetic(kind, *args, ranges)


def _arithmetic(kind: str, left: Node, right: Node, ranges: Ranges) -> Iterator[Node]:
    if kind == "=" and ZERO in (left, right):
        yield make("NOT", right if left == ZERO else left)
    if kind in ("<>", ">") and right == ZERO and (kind == "<>" or ranges.of(left).low >= 0):
        yield boolean(left, ranges)
    if kind == "=" and right == ONE and ranges.of(left).is_boolean:
        yield left
    if kind in _NEXT_LIMIT and (limit := whole_within(right, _SMALL)) is not None and ranges.of(left).whole:
        other, step = _NEXT_LIMIT[kind]
        yield make(other, left, number(limit + step))
    if kind == "+" and left.kind == "negate" and left.args[0].kind in _MOVABLE:
        yield make("-", right, left.args[0])
    if kind in ("+", "*") and _MOVABLE & {left.kind, right.kind}:
        yield make(kind, right, left)
    if kind == "*" and ranges.of(right).is_boolean:
        yield make("AND", left, right)
    if kind == "*" and ranges.of(left).is_boolean and right.kind in _MOVABLE:
        yield make("AND", right, left)
    if kind in ("+", "-"):
        yield from _regrouped(kind, left, right, ranges)


def _regrouped(kind: str, left: Node, right: Node, ranges: Ranges) -> Iterator[Node]:
    def are_exact(*parts: Node) -> bool:
        found = [ranges.of(part) for part in parts]
        return all(each.whole for each in found) and sum(max(-each.low, each.high) for each in found) < _EXACT_SUMS

    if right.kind in ("+", "-") and are_exact(left, *right.args):
        yield make("+" if kind == right.kind else "-", make(kind, left, right.args[0]), right.args[1])
    if (
        left.kind in ("+", "-")
        and value(right) is not None
        and value(left.args[1]) is not None
        and are_exact(*left.args, right)
    ):
        total = folded(make(kind, folded(make(left.kind, ZERO, left.args[1])), right))
        yield folded(make("+", left.args[0], total))
