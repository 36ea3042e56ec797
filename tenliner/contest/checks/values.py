"""The least and the most that an expression can be, where that is plain without running it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from tenliner.basic.numbers import value_of
from tenliner.basic.tree import COMPARISONS, Node
from tenliner.contest.checks.names import assignments
from tenliner.contest.checks.outline import Outline, expression_in

_DEEPEST = 50
_ROUNDS = 3


class Bounds(NamedTuple):
    low: float
    high: float


_BYTE = Bounds(0, 255)
_RANGES = {"RND": Bounds(0, 65535 / 65536), "PI": Bounds(math.pi, math.pi), "PEEK": _BYTE, "IN": _BYTE, "CODE": _BYTE}
_RANGES |= dict.fromkeys((*COMPARISONS, "NOT"), Bounds(0, 1))


def constant(node: Node) -> float | None:
    found = bounds(node, {})
    return found.low if found and found.low == found.high else None


def bounds(node: Node, variables: Mapping[str, Bounds], depth: int = _DEEPEST) -> Bounds | None:
    if node.kind == "number":
        return _around(value_of(node.data))
    if node.kind == "variable":
        return variables.get(node.name)
    if not depth or node.is_string:
        return None
    if node.kind in ("VAL", "CODE", "LEN") and node.args[0].kind == "string":
        literal = node.args[0].data
        if node.kind != "VAL":
            return _around(len(literal) if node.kind == "LEN" else (literal or b"\0")[0])
        inner = expression_in(literal)
        return bounds(inner, variables, depth - 1) if inner else None
    operands = [each for arg in node.args if (each := bounds(arg, variables, depth - 1))]
    found = _applied(node.kind, *operands) if operands and len(operands) == len(node.args) <= 2 else None
    return found if found and math.isfinite(found.high - found.low) else _RANGES.get(node.kind)


def _around(*values: float) -> Bounds:
    return Bounds(min(values), max(values))


def _applied(kind: str, left: Bounds, right: Bounds | None = None) -> Bounds | None:
    if right is None:
        if kind == "NOT" and left.low == left.high:
            return _around(left.low == 0)
        results = {"negate": [-x for x in left], "INT": map(math.floor, left), "SGN": [(x > 0) - (x < 0) for x in left]}
        return _around(*results[kind]) if kind in results else None
    if kind == "+":
        return Bounds(left.low + right.low, left.high + right.high)
    if kind == "-":
        return Bounds(left.low - right.high, left.high - right.low)
    if kind == "*":
        return _around(*(float(x) * y for x in left for y in right))
    if kind == "/" and right.low * right.high > 0:
        return _around(*(x / y for x in left for y in right))
    return _around(*left, 0) if kind == "AND" else None


def variable_bounds(outline: Outline) -> dict[str, Bounds]:
    """For each variable that is only ever given bounded values. A FOR variable counts as within its limits."""
    given: dict[str, list[Node]] = {}
    for statement in outline.statements:
        node = statement.node
        for name, _ in assignments(node):
            given.setdefault(name, []).extend(node.args[1:3] if node.kind in ("LET", "FOR") else [Node("unknown")])
    known: dict[str, Bounds] = {}
    for _ in range(_ROUNDS):
        for name, values in given.items():
            found = [each for value in values if (each := bounds(value, known))]
            if len(found) == len(values):
                known[name] = _around(*(limit for each in found for limit in each))
    return known
