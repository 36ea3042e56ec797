"""Numbers as trees, and arithmetic on them only where the ROM's result is certain."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache

from tenliner.basic.numbers import hidden_form, value_of
from tenliner.basic.tree import Node

COMPARE: dict[str, Callable[..., bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_FOLDABLE = {*COMPARE, *_ARITHMETIC, "negate", "ABS", "AND", "OR", "NOT", "INT", "SGN", "LEN", "CODE"}
# The ROM's sums of small whole numbers go wrong at just this value.
_FAULTY_SUM = -65536


def _spellings(value: float) -> list[str]:
    spellings = []
    for precision in range(10):
        mantissa, _, exponent = f"{value:.{precision}e}".partition("e")
        digits, power = mantissa.replace(".", ""), int(exponent) - precision
        padded = digits.rjust(-power, "0")
        spellings += [digits + "0" * power if power >= 0 else f"{padded[:power]}.{padded[power:]}", f"{digits}e{power}"]
    return sorted(spellings, key=len)


@lru_cache(maxsize=4096)
def numeral(value: float) -> Node | None:
    """The shortest tree that the ROM takes for exactly this value, if there is one."""
    if value < 0:
        magnitude = numeral(-value)
        return magnitude and Node("negate", (magnitude,))
    for spelling in _spellings(abs(value)):
        try:
            if value_of(form := hidden_form(spelling)) == value:
                return Node("number", (), spelling, form)
        except OverflowError:
            continue
    return None


def number(whole: int) -> Node:
    node = numeral(float(whole))
    assert node
    return node


ZERO, ONE = number(0), number(1)


def value(node: Node) -> float | None:
    """The value of a numeral, or of one with a minus before it."""
    if node.kind == "negate" and node.args[0].kind == "number":
        return -value_of(node.args[0].data)
    return value_of(node.data) if node.kind == "number" else None


def whole_within(node: Node, allowed: range) -> int | None:
    found = value(node)
    return int(found) if found is not None and found.is_integer() and int(found) in allowed else None


def _is_tame(number: float) -> bool:
    """Whether it has so few bits that the ROM rounds nothing in adding it to another such."""
    return number != _FAULTY_SUM and abs(number) < 1 << 22 and (number * 256).is_integer()


def exact_value(node: Node) -> float | None:
    """What the ROM gives for a constant expression, where no rounding can come into it."""
    kind = node.kind
    if kind == "number":
        return value_of(node.data)
    # The CODE of LOAD may stand alone.
    if kind not in _FOLDABLE or node.is_string or not node.args:
        return None
    if node.args[0].is_string:
        return (
            _of_strings(kind, [arg.data for arg in node.args])
            if all(arg.kind == "string" for arg in node.args)
            else None
        )
    if kind in ("INT", "SGN", "NOT") and (rough := _rough_value(node.args[0])) is not None:
        if kind == "NOT":
            return 0.0 if abs(rough) > 1e-3 else None if exact_value(node.args[0]) is None else float(rough == 0)
        if abs(rough - round(rough)) > 1e-3 or (exact_value(node.args[0]) is not None and _is_tame(rough)):
            return float(math.floor(rough) if kind == "INT" else (rough > 0) - (rough < 0))
        return None
    operands = []
    for arg in node.args:
        if (operand := exact_value(arg)) is None:
            return None
        operands.append(operand)
    return _of_numbers(kind, *operands[:2])


def _of_numbers(kind: str, left: float, right: float = 0.0) -> float | None:
    if kind in ("negate", "ABS"):
        return -left if kind == "negate" else abs(left)
    if kind in ("AND", "OR"):
        return (left if right else 0.0) if kind == "AND" else (1.0 if right else left)
    if not (_is_tame(left) and _is_tame(right)):
        is_clear = kind in COMPARE and abs(left - right) > 1e-3 and max(abs(left), abs(right)) < 30000
        return float(COMPARE[kind](left, right)) if is_clear else None
    if kind in COMPARE:
        return float(COMPARE[kind](left, right)) if _is_tame(left - right) and _is_tame(right - left) else None
    if kind in _ARITHMETIC and (right or kind != "/"):
        result = _ARITHMETIC[kind](left, right)
        return result if _is_tame(result) else None
    return None


def _of_strings(kind: str, texts: list[bytes]) -> float | None:
    if kind in COMPARE:
        return float(COMPARE[kind](*texts))
    return float(len(texts[0])) if kind == "LEN" else float(texts[0][0] if texts[0] else 0) if kind == "CODE" else None


def _rough_value(node: Node) -> float | None:
    if node.kind == "PI":
        return math.pi
    if node.kind in _ARITHMETIC:
        left, right = map(_rough_value, node.args)
        if left is None or right is None or (node.kind == "/" and abs(right) < 1e-3):
            return None
        rough = _ARITHMETIC[node.kind](left, right)
    elif (exact := exact_value(node)) is not None:
        rough = exact
    else:
        return None
    return rough if abs(rough) < 0x10000 else None
