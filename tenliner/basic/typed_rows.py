"""Leads from the rows that are read, with a word processor's improvements undone, back to the text as it was saved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenliner.basic.decoding import UNEVEN, as_typed
from tenliner.basic.rows import split_lines


class TypedRow(NamedTuple):
    text: str
    # The saved row that it is, or is a part of, and its index.
    saved: str
    index_of_saved: int
    # Where in that each character stands, and the end.
    offsets: Sequence[int]

    def as_saved(self, start: int, end: int) -> str:
        return self.saved[self.offsets[start] : self.offsets[end]]


def typed_rows(text: str) -> list[TypedRow]:
    rows = []
    for index, saved in enumerate(split_lines(text)):
        if saved.isascii() and saved.isprintable():
            rows.append(TypedRow(saved, saved, index, range(len(saved) + 1)))
        else:
            parts = zip(as_typed(saved).split("\n"), _offsets(saved), strict=True)
            rows += (TypedRow(typed, saved, index, offsets) for typed, offsets in parts)
    return rows


def _offsets(saved: str) -> Iterator[Sequence[int]]:
    offsets: list[int] = []
    position = 0
    for found in UNEVEN.finditer(saved):
        typed = as_typed(found[0])
        offsets += [*range(position, found.start()), *(found.start() for _ in typed)]
        position = found.end()
        if typed == "\n":
            yield offsets
            offsets = []
    rest = range(position, len(saved) + 1)
    yield [*offsets, *rest] if offsets else rest
