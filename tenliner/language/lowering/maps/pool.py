"""A string pool: lays texts and tables of numbers out in one string, and gives the expressions that look them up."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.assets.run_lengths import listable_shift
from tenliner.language.lowering.maps.frame import add, let, multiply, substring
from tenliner.packer.ir.building import make, sliced
from tenliner.packer.ir.constants import number
from tenliner.packer.ir.operands import base_and_offset, shifted
from tenliner.packer.ir.printer import expression_size, statement_size
from tenliner.packer.ir.superstring import short_superstring
from tenliner.packer.ir.tables import plus

# A table whose numbers lie too far apart for one character has two digits in this base.
_BASE = 100


class Span(NamedTuple):
    """The indices of a text's first and last characters in the pool. They are valid once `setup` has run."""

    setup: list[Node]
    first: Node
    last: Node


class StringPool:
    """Builds the text for the variable `holder`. Each method takes an `index` whose first value is `first_index`."""

    def __init__(self, holder: Node, text: bytes = b"") -> None:
        self.holder = holder
        self.text = text

    def slice_of(self, span: Span) -> Node:
        return substring(self.holder, span.first, span.last)

    def add_table(self, values: Sequence[int], index: Node, first_index: int) -> Node:
        """Returns the expression that gives one of the values."""
        return self._table(values)(index, first_index)

    def add_texts(self, texts: Sequence[bytes], index: Node, first_index: int, spare: Node) -> Span:
        """Adds the texts in their shortest layout, and returns the span of one. Its setup may set `spare`."""
        layouts = []
        for lay_out in (StringPool._in_order, StringPool._overlapping):
            pool = StringPool(self.holder, self.text)
            span = lay_out(pool, texts, index, first_index, spare)
            size = sum(map(statement_size, span.setup)) + expression_size(pool.slice_of(span))
            layouts.append((len(pool.text) + size, pool.text, span))
        _, self.text, span = min(layouts, key=lambda layout: layout[0])
        return span

    def add_overlapping(self, texts: Sequence[bytes]) -> list[int]:
        """Adds a short string that contains all the texts, and returns the index of each one's first character."""
        joined = short_superstring(texts)
        firsts = [len(self.text) + joined.index(text) + 1 for text in texts]
        self.text += joined
        return firsts

    def _in_order(self, texts: Sequence[bytes], index: Node, first_index: int, spare: Node) -> Span:
        start = len(self.text) + 1
        self.text += b"".join(texts)
        return self.add_ranges(list(map(len, texts)), start, index, first_index)

    def add_ranges(self, lengths: Sequence[int], start: int, index: Node, first_index: int) -> Span:
        """Returns the bounds of one of the ranges with these lengths, which follow each other from `start` on.

        One table has both bounds, and ranges of one length need none.
        """
        starts = list(accumulate(lengths, initial=start))
        if len(set(lengths)) == 1:
            length = lengths[0]
            scaled = multiply(number(length), index)
            shift = starts[0] - length * first_index
            return Span([], plus(scaled, shift), plus(scaled, shift + length - 1))
        look_up = self._table(starts)
        return Span([], look_up(index, first_index), shifted(look_up(index, first_index - 1), -1))

    def _overlapping(self, texts: Sequence[bytes], index: Node, first_index: int, spare: Node) -> Span:
        firsts = self.add_overlapping(texts)
        extents = [len(text) - 1 for text in texts]
        lasts = [first + extent for first, extent in zip(firsts, extents, strict=True)]
        first = self.add_table(firsts, index, first_index)
        if len(set(extents)) == 1:
            return Span([let(spare, first)], spare, plus(spare, extents[0]))
        if _shift_for(lasts) is not None:
            return Span([], first, self.add_table(lasts, index, first_index))
        return Span([let(spare, first)], spare, add(self.add_table(extents, index, first_index), spare))

    def _table(self, values: Sequence[int]) -> Callable[[Node, int], Node]:
        """Adds a table, and returns a function that makes a look-up from an index and its first value."""
        shift = _shift_for(values)
        if shift is None:
            high = self._table([value // _BASE for value in values])
            low = self._table([value % _BASE for value in values])
            return lambda index, first_index: _in_two_digits(high(index, first_index), low(index, first_index))
        start = len(self.text) + 1
        self.text += bytes(value + shift for value in values)

        def look_up(index: Node, first_index: int) -> Node:
            return plus(make(Kind.CODE, sliced(self.holder, plus(index, start - first_index))), -shift)

        return look_up


def _shift_for(values: Sequence[int]) -> int | None:
    """Returns a number that makes every value a listable code when it is added, if there is one."""
    least = min(values)
    shift = listable_shift({value - least for value in values})
    return None if shift is None else shift - least


def _in_two_digits(high: Node, low: Node) -> Node:
    high, high_shift = base_and_offset(high)
    low, low_shift = base_and_offset(low)
    return plus(add(multiply(number(_BASE), high), low), _BASE * high_shift + low_shift)
