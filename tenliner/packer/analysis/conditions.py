"""The shortest ways of writing a condition and its opposite."""

from collections.abc import Iterable

from tenliner.basic.tree import Node
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import make
from tenliner.packer.ir.constants import ZERO
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.purity import spoils_stack

_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def shortest(candidates: Iterable[Node]) -> Node:
    """The first of the shortest."""
    return min(candidates, key=expression_size)


def truth(node: Node) -> Node:
    """Something that is 0 just when this is."""
    if spoils_stack(node):
        return node
    if node.kind == "<>" and node.args[1] == ZERO:
        return truth(node.args[0])
    if node.kind in ("AND", "OR"):
        return node.with_args(*map(truth, node.args))
    if node.kind == "NOT":
        return shortest([node, opposite(node.args[0])])
    return node


def opposite(node: Node) -> Node:
    """Something that is 0 just when this is not."""
    candidates = []
    if node.kind in _OPPOSITES:
        flipped = Node(_OPPOSITES[node.kind], node.args)
        candidates.append(make("NOT", node.args[0]) if flipped.kind == "=" and node.args[1] == ZERO else truth(flipped))
    elif node.kind in ("AND", "OR") and not spoils_stack(node):
        candidates.append(make("OR" if node.kind == "AND" else "AND", *map(opposite, node.args)))
    elif node.kind == "NOT":
        candidates.append(truth(node.args[0]))
    return shortest([*candidates, make("NOT", node)])


def boolean(node: Node, ranges: Ranges) -> Node:
    """Something that is 0 when this is, and otherwise 1."""
    if ranges.of(node).is_boolean:
        return node
    candidates = [make("<>", node, ZERO), make("NOT", opposite(node))]
    if ranges.of(node).low >= 0:
        candidates.append(make("SGN", node))
    if node.kind in ("AND", "OR") and not spoils_stack(node):
        # Both give their left side or a constant, whatever is on the right.
        candidates.append(node.with_args(boolean(node.args[0], ranges), node.args[1]))
    return shortest(candidates)


def never_negative(node: Node, ranges: Ranges) -> Node:
    """Something that is 0 when this is, and otherwise more."""
    return node if ranges.of(node).low >= 0 else shortest([boolean(node, ranges), make("ABS", node)])
