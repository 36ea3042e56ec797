"""The ROM's calculator, step by step, so that a result is the very number that a Spectrum would have.

A Python float holds any of the ROM's numbers exactly. Every function raises ArithmeticError where the ROM would stop
with a report, and also near the ends of its range, whose faults are not modelled.
"""

import math
from collections.abc import Sequence

from tenliner.basic.numbers import result_of, value_of

_MANTISSA_BITS = 32
_SMALLEST = 1e-30
_LARGEST = 1e30
# The ROM's sums and its INT go wrong at just this value.
_FAULTY = -65536


def _constants(forms: str) -> list[float]:
    return [value_of(bytes.fromhex(form)) for form in forms.split()]


# The ROM's constants in their five-byte forms, and the coefficients of its Chebyshev series.
HALF_PI, _LN_2, _LOG2_E, _TURNS_A_RADIAN, _FOUR_FIFTHS = _constants(
    "81490fdaa2 80317217f8 8138aa3b29 7e22f9836e 804ccccccd"
)
_SIN_SERIES = _constants("64e6000000 6c1f0b0000 738f38ee00 791563bb23 7e920dcded 81235d1bea")
_EXP_SERIES = _constants("6336000000 6865660000 6d78654000 726032c900 7721f7af24 7b2fb0b014 7e7ebb9458 813a7ef8cf")
_LN_SERIES = _constants(
    "61ac000000 6409000000 66daa50000 6930c50000 6c90aa0000 6e706f6100"
    " 71cbda9600 74319fb400 77a0fe5cfc 7a1b43ca36 7da79c7e5e 806e238093"
)
_ATN_SERIES = _constants(
    "60b2000000 630e000000 65e48d0000 6839bc0000 6b98fd0000 6e00367500"
    " 70dbe8b400 7342c40000 76b50936be 7936731b5d 7cd8de63be 8061a1b30c"
)


def _checked(number: float) -> float:
    if number == _FAULTY or (number and not _SMALLEST < abs(number) < _LARGEST):
        raise ArithmeticError
    # The ROM has no negative zero.
    return number or 0.0


def _split(number: float) -> tuple[int, int]:
    """Returns the exponent, and the mantissa as a signed whole number."""
    fraction, exponent = math.frexp(number)
    return exponent, int(math.ldexp(fraction, _MANTISSA_BITS))


def _shifted(mantissa: int, places: int) -> int:
    """Shifts a mantissa right in two's complement, and adds the last bit that is shifted out."""
    if places > _MANTISSA_BITS:
        return 0
    return (mantissa >> places) + (mantissa >> (places - 1) & 1) if places else mantissa


def add(left: float, right: float) -> float:
    if not (left and right):
        return _checked(left + right)
    (low_exponent, low), (exponent, high) = sorted((_split(left), _split(right)))
    total = high + _shifted(low, exponent - low_exponent)
    if not -(1 << _MANTISSA_BITS) <= total < 1 << _MANTISSA_BITS:
        total = _shifted(total, 1)
        exponent += 1
    return _checked(math.ldexp(total, exponent - _MANTISSA_BITS))


def subtract(left: float, right: float) -> float:
    return add(left, -right)


def _form_of_magnitude(number: float) -> bytes:
    exponent, mantissa = _split(abs(_checked(number)))
    return bytes([128 + exponent]) + (mantissa - (1 << _MANTISSA_BITS - 1)).to_bytes(4, "big")


def _product_or_quotient(sign: str, left: float, right: float) -> float:
    magnitude = value_of(result_of(sign, _form_of_magnitude(left), _form_of_magnitude(right)))
    if not magnitude:
        raise ArithmeticError
    return _checked(math.copysign(magnitude, left * right))


def multiply(left: float, right: float) -> float:
    return _product_or_quotient("*", left, right) if left and right else 0.0


def divide(left: float, right: float) -> float:
    if not right:
        raise ZeroDivisionError
    return _product_or_quotient("/", left, right) if left else 0.0


def floor(number: float) -> float:
    _checked(math.trunc(number))
    return _checked(float(math.floor(number)))


def _series(argument: float, coefficients: Sequence[float]) -> float:
    """Sums a Chebyshev series by Clenshaw's recurrence."""
    doubled = add(argument, argument)
    total = previous = before_previous = 0.0
    for coefficient in coefficients:
        before_previous = previous
        previous = total
        total = add(subtract(multiply(previous, doubled), before_previous), coefficient)
    return subtract(total, before_previous)


def _odd_series(argument: float, coefficients: Sequence[float]) -> float:
    square = multiply(argument, argument)
    return multiply(argument, _series(subtract(add(square, square), 1), coefficients))


def _reduced_angle(radians: float) -> tuple[float, bool]:
    """Returns the angle from -1 to 1 right angles that has the same sine, and whether the cosine is negative."""
    turns = multiply(radians, _TURNS_A_RADIAN)
    fraction = subtract(turns, floor(add(turns, 0.5)))
    halves = add(fraction, fraction)
    right_angles = add(halves, halves)
    excess = subtract(abs(right_angles), 1)
    if excess <= 0:
        return right_angles, False
    reflected = subtract(excess, 1)
    return reflected if right_angles < 0 else -reflected, True


def sin(radians: float) -> float:
    angle, _ = _reduced_angle(radians)
    return _odd_series(angle, _SIN_SERIES)


def cos(radians: float) -> float:
    angle, is_negative = _reduced_angle(radians)
    complement = subtract(abs(angle), 1)
    return _odd_series(complement if is_negative else -complement, _SIN_SERIES)


def tan(radians: float) -> float:
    return divide(sin(radians), cos(radians))


def atn(number: float) -> float:
    if abs(number) < 1:
        return _odd_series(number, _ATN_SERIES)
    return add(math.copysign(HALF_PI, number), _odd_series(divide(-1, number), _ATN_SERIES))


def asn(number: float) -> float:
    cosine = sqr(-subtract(multiply(number, number), 1))
    half = atn(divide(number, add(cosine, 1)))
    return add(half, half)


def acs(number: float) -> float:
    return _checked(-subtract(asn(number), HALF_PI))


def exp(number: float) -> float:
    power_of_two = multiply(number, _LOG2_E)
    whole = floor(power_of_two)
    fraction = subtract(power_of_two, whole)
    if abs(whole) > math.log2(_LARGEST):
        raise ArithmeticError
    return _checked(math.ldexp(_series(subtract(add(fraction, fraction), 1), _EXP_SERIES), int(whole)))


def ln(number: float) -> float:
    if number <= 0:
        raise ArithmeticError
    mantissa, exponent = math.frexp(number)
    if subtract(mantissa, _FOUR_FIFTHS) <= 0:
        mantissa *= 2
        exponent -= 1
    excess = subtract(subtract(mantissa, 0.5), 0.5)
    series = _series(subtract(multiply(excess, 2.5), 0.5), _LN_SERIES)
    return add(multiply(exponent, _LN_2), multiply(excess, series))


def power(base: float, exponent: float) -> float:
    if base:
        return exp(multiply(exponent, ln(base)))
    if exponent < 0:
        raise ZeroDivisionError
    return float(exponent == 0)


def sqr(number: float) -> float:
    return power(number, 0.5)
