"""The shortest ways of writing a condition and its opposite."""

from collections.abc import Iterable

from tenliner.basic.tree import Kind, Node
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir import make, spoils_stack
from tenliner.packer.ir.constants import ZERO
from tenliner.packer.ir.printer import expression_size

_OPPOSITES = {
    Kind.EQUAL: Kind.UNEQUAL,
    Kind.UNEQUAL: Kind.EQUAL,
    Kind.LESS: Kind.AT_LEAST,
    Kind.AT_LEAST: Kind.LESS,
    Kind.GREATER: Kind.AT_MOST,
    Kind.AT_MOST: Kind.GREATER,
}


def shortest(candidates: Iterable[Node]) -> Node:
    """The first of the shortest."""
    return min(candidates, key=expression_size)


def truth(node: Node) -> Node:
    """Something that is 0 just when this is."""
    if spoils_stack(node):
        return node
    # x<>0 → x
    if node.kind == Kind.UNEQUAL and node.args[1] == ZERO:
        return truth(node.args[0])
    if node.kind in (Kind.AND, Kind.OR):
        return node.with_args(*map(truth, node.args))
    # NOT x<y → x>=y
    if node.kind == Kind.NOT:
        return shortest([node, opposite(node.args[0])])
    return node


def opposite(node: Node) -> Node:
    """Something that is 0 just when this is not."""
    candidates = []
    if node.kind in _OPPOSITES:
        # x<y → x>=y, and x<>0 → NOT x
        flipped = Node(_OPPOSITES[node.kind], node.args)
        is_zero_test = flipped.kind == Kind.EQUAL and node.args[1] == ZERO
        candidates.append(make(Kind.NOT, node.args[0]) if is_zero_test else truth(flipped))
    elif node.kind in (Kind.AND, Kind.OR) and not spoils_stack(node):
        # x<1 AND y<1 → x>=1 OR y>=1
        candidates.append(make(Kind.OR if node.kind == Kind.AND else Kind.AND, *map(opposite, node.args)))
    elif node.kind == Kind.NOT:
        candidates.append(truth(node.args[0]))
    return shortest([*candidates, make(Kind.NOT, node)])


def boolean(node: Node, ranges: Ranges) -> Node:
    """Something that is 0 when this is, and otherwise 1."""
    if ranges.of(node).is_boolean:
        return node
    candidates = [make(Kind.UNEQUAL, node, ZERO), make(Kind.NOT, opposite(node))]
    if ranges.of(node).low >= 0:
        candidates.append(make(Kind.SGN, node))
    if node.kind in (Kind.AND, Kind.OR) and not spoils_stack(node):
        # Both give their left side or a constant, whatever is on the right.
        candidates.append(node.with_args(boolean(node.args[0], ranges), node.args[1]))
    return shortest(candidates)


def never_negative(node: Node, ranges: Ranges) -> Node:
    """Something that is 0 when this is, and otherwise more."""
    return node if ranges.of(node).low >= 0 else shortest([boolean(node, ranges), make(Kind.ABS, node)])
