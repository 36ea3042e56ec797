"""Two digits in one character cell."""

# Five rows of three pixels for each digit, as octal digits.
_SHAPES = ("75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717")


def small_number(number: int) -> bytes:
    tens, units = _SHAPES[number // 10] if number > 9 else "00000", _SHAPES[number % 10]
    return bytes([0, *(int(left) << 5 | int(right) << 1 for left, right in zip(tens, units, strict=True)), 0, 0])
