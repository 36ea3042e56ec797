"""The five-byte form of a value that another tool has printed in decimal."""

import math


def five_bytes(value: float) -> bytes:
    """The nearest form. Raises OverflowError or ValueError if there is none."""
    if value == int(value) and abs(value) <= 0xFFFF:
        return bytes((0, 0xFF * (value < 0))) + (int(value) & 0xFFFF).to_bytes(2, "little") + b"\0"
    fraction, exponent = math.frexp(abs(value))
    mantissa = round(fraction * 2**32)
    if mantissa >> 32:
        mantissa, exponent = mantissa >> 1, exponent + 1
    if exponent <= -128:
        return bytes(5)
    return bytes([exponent + 128]) + (mantissa - (value > 0) * 2**31).to_bytes(4)
