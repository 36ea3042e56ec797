"""Lookup tables: encodes a list of whole numbers as a string with one character for each, as in `CODE "+- "(i)-33`."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from tenliner.basic.charset import CONTROLS, QUOTE
from tenliner.basic.keywords import FIRST_TOKEN, KEYWORDS_128K
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.contest.counting import Rule, byte_lengths
from tenliner.packer.ir.building import concatenation, make, string
from tenliner.packer.ir.constants import number
from tenliner.packer.ir.printer import expression_size

# The numbers that a table may hold, on which the ROM's arithmetic is exact, and the numbers that POKE takes.
WHOLE_NUMBERS = range(-30_000, 30_000)
POKED_NUMBERS = range(-255, 256)
# In characters: what a code below 32 costs, as it must be spelt `"+CHR$ 9+"`.
_SPELT_SIZE = 7
# A colour, AT or TAB code costs more, as the characters after it are its parameters and must be spelt too.
_SPELT_CONTROL_SIZE = 18
# This size rules a code out. The 128K Spectrum lists two of the UDGs as keywords.
_BARRED = 1 << 20
# With a larger scale, a code times the scale might not be one of the ROM's small whole numbers.
_LARGEST_SCALE = 250


class LookupTable(NamedTuple):
    """A string that encodes numbers. Each number is `function(character) * scale - shift`."""

    text: Node
    # CODE, or VAL for a string of digits.
    function: Kind
    shift: int = 0
    scale: int = 1

    def value_of(self, character: Node) -> Node:
        """Returns the expression that decodes one character of the text."""
        decoded = make(self.function, character)
        if self.scale != 1:
            decoded = make(Kind.MULTIPLY, decoded, number(self.scale))
        return plus(decoded, -self.shift)

    def at(self, index: Node) -> Node:
        """Returns the expression for the number at this index, which counts from 1."""
        return self.value_of(make(Kind.SLICE, self.text, index))


def plus(node: Node, amount: int) -> Node:
    """Returns `node+amount`, with a minus for a negative amount and no operator for 0."""
    if not amount:
        return node
    return make(Kind.ADD if amount > 0 else Kind.SUBTRACT, node, number(abs(amount)))


@lru_cache(maxsize=256)
def tables_of(values: tuple[int, ...], rule: Rule, is_poked: bool = False) -> tuple[LookupTable, ...]:
    """Returns the shortest table of each form that can hold the values: by VAL or CODE, with a scale or without.

    A value that `is_poked` may come out 256 too low, since POKE adds 256 to a negative number.
    """
    least = min(values)
    common_step = math.gcd(*(value - least for value in values))
    tables: list[LookupTable] = []
    for scale in (1, common_step) if common_step > 1 else (1,):
        quotients = [value // scale for value in values]
        remainder = least % scale
        if least >= 0 and max(quotients) <= 9:
            digits = b"".join(b"%d" % quotient for quotient in quotients)
            tables.append(LookupTable(string(digits), Kind.VAL, -remainder, scale))
        if scale > _LARGEST_SCALE:
            continue
        may_wrap = is_poked and scale == 1
        shifts = range(256) if may_wrap else range(-min(quotients), 256 - max(quotients))
        shift = best_shift(quotients, shifts, rule)
        if shift is not None:
            text = _listable_text(bytes((quotient + shift) % 256 for quotient in quotients))
            tables.append(LookupTable(text, Kind.CODE, shift * scale - remainder, scale))
    return tuple(tables)


def shortest_lookup(values: Sequence[int], index: Node) -> Node:
    """Returns the shortest expression for the value at `index`, from 1. An index out of range stops the program."""
    return min((table.at(index) for table in tables_of(tuple(values), "stored")), key=expression_size)


def best_shift(values: list[int], shifts: range, rule: Rule) -> int | None:
    """Returns the shift to add to every value for the shortest string, or None if every shift gives a barred code."""
    code_sizes = _code_sizes(rule)
    counts = Counter(values).items()

    def size(shift: int) -> int:
        text_size = sum(code_sizes[(value + shift) % 256] * count for value, count in counts)
        return text_size + len(f"{shift:+}") if shift else text_size

    def token_count(shift: int) -> int:
        return sum(count for value, count in counts if (value + shift) % 256 >= FIRST_TOKEN)

    sizes = {shift: size(shift) for shift in shifts}
    least = min(sizes.values(), default=_BARRED)
    if least >= _BARRED:
        return None
    # Tokens make a listing long, even where each counts as one character.
    return min((shift for shift in shifts if sizes[shift] == least), key=token_count)


@cache
def _code_sizes(rule: Rule) -> list[int]:
    """Returns, for each code, the characters that it costs within a string."""
    sizes = [byte_lengths(bytes([QUOTE, code, QUOTE]), rule)[1] for code in range(256)]
    for code in range(ord(" ")):
        sizes[code] = _SPELT_CONTROL_SIZE if code in CONTROLS else _SPELT_SIZE
    for code in KEYWORDS_128K:
        sizes[code] = _BARRED
    # A quote is written twice.
    sizes[QUOTE] = 2
    return sizes


def _listable_text(text: bytes) -> Node:
    """Returns an expression for the text, with CHR$ for each byte that LIST would not show."""
    terms: list[Node] = []
    for is_shown, codes in groupby(text, lambda code: code >= ord(" ")):
        if is_shown:
            terms.append(string(bytes(codes)))
        else:
            terms += [make(Kind.CHR, number(code)) for code in codes]
    return concatenation(terms)
