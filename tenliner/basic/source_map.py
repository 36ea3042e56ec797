"""The source map: leads from bytes of a stored program to the rows that they came from, and back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from tenliner.basic.errors import Place
from tenliner.basic.tree.symbols import Symbol

if TYPE_CHECKING:
    from tenliner.basic.reader import Origin


class Span(NamedTuple):
    """A range of bytes in a stored line, and the places of its source statements. Messages use the first place."""

    line: int
    start: int
    end: int
    places: tuple[Place, ...]


class Replacement(NamedTuple):
    """Says that the packer has put one variable in the place of another. Neither symbol names a live range."""

    original: Symbol
    holder: Symbol
    # Whether the holder has the values in another form, as the CODE of a key is.
    is_recoded: bool


@dataclass(frozen=True)
class SourceMap:
    """Maps a program's lines, by their numbers, to their source.

    A line that was written as it is stored is in `typed`. A line that the packer made is in `spans`. A program from a
    tape has neither.
    """

    typed: Mapping[int, "Origin"] = field(default_factory=dict)
    spans: Mapping[int, Sequence[Span]] = field(default_factory=dict)
    # For a packed line, this gives the symbol that every name stands for, from left to right.
    symbols: Mapping[int, Sequence[Symbol]] = field(default_factory=dict)
    # The packer has changed how these variables hold their values, so they differ from the source's.
    recoded: frozenset[Symbol] = frozenset()
    # The variables that the packer has merged with others, or replaced by new ones.
    replacements: tuple[Replacement, ...] = ()
    # The strings that DEFADD lays over blocks of memory.
    blocks: frozenset[Symbol] = frozenset()

    def place_of(self, line: int, offset: int | None = None) -> Place | None:
        """Returns where a byte of a line, or else the line's start, was written."""
        if line in self.typed:
            return self.typed[line].place_of(offset)
        spans = self.spans.get(line, ())
        before = [span for span in spans if span.start <= (offset or 0)] or spans[:1]
        return before[-1].places[0] if before else None

    def spans_within(self, line: int, start: int, end: int) -> list[Span]:
        """Returns the spans that overlap a range of bytes in a line."""
        if line in self.typed:
            return [Span(line, start, end, (self.typed[line].place_of(start),))]
        return [span for span in self.spans.get(line, ()) if span.start < end and start < span.end]

    def spans_of(self, file: str, row: int) -> Sequence[Span]:
        """Returns the spans of the packed program that a row of the source went into."""
        return self._by_row.get((file, row), ())

    @cached_property
    def _by_row(self) -> dict[tuple[str, int], list[Span]]:
        by_row = defaultdict(list)
        for span in chain.from_iterable(self.spans.values()):
            for row in {place.row for place in span.places}:
                by_row[row].append(span)
        return by_row
