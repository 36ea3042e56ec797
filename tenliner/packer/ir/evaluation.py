"""Evaluates an expression at pack time with the ROM's own arithmetic, series and rounding included."""

from collections.abc import Callable, Mapping
from typing import Any

from tenliner.basic import calculator
from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.packer.ir.building import make, string
from tenliner.packer.ir.constants import COMPARE, exact_value, value

Value = float | bytes
# The values of variables, and the DEF FNs of functions.
Names = Mapping[Symbol, Value | Node]

# STR$ writes a whole number of less than this size with its plain digits.
_PLAIN_DIGITS = 10**7
# In characters. This bounds the memory that the values of a large table take.
_LONGEST_STRING = 10_000


def evaluate(node: Node, names: Names) -> Value | None:
    """Returns the value, or None if it depends on anything else, or if the ROM may stop with a report."""
    try:
        result: Value = _value(node, names)
    except (ArithmeticError, LookupError):
        return None
    return result


def _value(node: Node, names: Names) -> Any:
    kind = node.kind
    if kind == Kind.NUMBER:
        return value(node)
    if kind == Kind.STRING:
        return node.data
    if kind == Kind.VARIABLE:
        return names[node.symbol]
    if kind == Kind.FN:
        return _call(node, names)
    if kind == Kind.SLICE:
        return _slice(_value(node.left, names), node.right, names)
    if kind in COMPARISONS:
        return _compare(kind, _value(node.left, names), _value(node.right, names))
    operation = _concatenation if kind == Kind.ADD and node.is_string else _OPERATIONS[kind]
    return operation(*(_value(operand, names) for operand in node.args))


def _call(call: Node, names: Names) -> Any:
    function = names[call.symbol]
    assert isinstance(function, Node)
    if [argument.is_string for argument in call.args] != [parameter.is_string for parameter in function.parameters]:
        raise LookupError
    # The body does not see the function itself, so recursion ends the evaluation.
    inner = {symbol: meaning for symbol, meaning in names.items() if symbol != call.symbol}
    for parameter, argument in zip(function.parameters, call.args, strict=True):
        inner[parameter.symbol] = _value(argument, names)
    return _value(function.body, inner)


def _whole(number: float, allowed: range) -> int:
    """A fraction is refused, as the ROM's rounding of it is not modelled."""
    if number % 1 or int(number) not in allowed:
        raise ArithmeticError
    return int(number)


def _slice(text: bytes, subscript: Node, names: Names) -> bytes:
    bounds = subscript.args if subscript.kind == Kind.RANGE else (subscript, subscript)
    first, last = (
        default if bound.kind == Kind.EMPTY else _whole(_value(bound, names), range(1, len(text) + 1))
        for bound, default in zip(bounds, (1, len(text)), strict=True)
    )
    return text[first - 1 : last]


def _compare(kind: Kind, left: Any, right: Any) -> float:
    """The ROM compares numbers by a subtraction, whose rounding depends on the order of its operands."""
    if isinstance(left, bytes):
        return float(COMPARE[kind](left, right))
    if kind in (Kind.LESS, Kind.AT_LEAST):
        return float(COMPARE[kind](0, calculator.subtract(right, left)))
    return float(COMPARE[kind](calculator.subtract(left, right), 0))


def _concatenation(left: bytes, right: bytes) -> bytes:
    if len(left) + len(right) > _LONGEST_STRING:
        raise OverflowError
    return left + right


def _val(text: bytes) -> float:
    number = exact_value(make(Kind.VAL, string(text)))
    if number is None:
        raise ArithmeticError
    return number


_OPERATIONS: dict[Kind, Callable[..., Value]] = {
    Kind.ADD: calculator.add,
    Kind.SUBTRACT: calculator.subtract,
    Kind.MULTIPLY: calculator.multiply,
    Kind.DIVIDE: calculator.divide,
    Kind.POWER: calculator.power,
    Kind.NEGATE: lambda number: calculator.subtract(0, number),
    Kind.AND: lambda left, right: left if right else type(left)(),
    Kind.OR: lambda left, right: 1.0 if right else left,
    Kind.NOT: lambda number: float(not number),
    Kind.PI: lambda: 2 * calculator.HALF_PI,
    Kind.ABS: abs,
    Kind.SGN: lambda number: float((number > 0) - (number < 0)),
    Kind.INT: calculator.floor,
    Kind.SQR: calculator.sqr,
    Kind.LN: calculator.ln,
    Kind.EXP: calculator.exp,
    Kind.SIN: calculator.sin,
    Kind.COS: calculator.cos,
    Kind.TAN: calculator.tan,
    Kind.ASN: calculator.asn,
    Kind.ACS: calculator.acs,
    Kind.ATN: calculator.atn,
    Kind.LEN: lambda text: float(len(text)),
    Kind.CODE: lambda text: float(text[0] if text else 0),
    Kind.VAL: _val,
    Kind.CHR: lambda code: bytes([_whole(code, range(256))]),
    Kind.STR: lambda number: b"%d" % _whole(number, range(1 - _PLAIN_DIGITS, _PLAIN_DIGITS)),
}
