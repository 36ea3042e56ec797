"""Dictionary coding of a MAP's rows, for maps that are too dense for run lengths.

A *phrase* is a piece of a row that one PRINT can show, with its colours as control codes. Each row starts as its runs,
and neighbouring phrases are then merged step by step, as in byte pair encoding. Every step gives a *parsing* that is
faster to draw than the one before, and sooner or later longer to store.

A mirrored row is kept up to its middle phrase, and is read forwards and then backwards. So its phrases must be
palindromes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from tenliner.language.assets.maps import Map, controls_in

# Each phrase needs a code that LIST can show.
MOST_PHRASES = 128
# These bound the time of the search.
_MOST_MERGES = 120
_MOST_CELLS = 8000
# A parsing is offered only if it has at most this share of the phrases in the one before.
_LEAST_PROGRESS = 0.94
# In characters: the bounds of a phrase in the dictionary.
_BOUNDS_SIZE = 2
# The colours 8 and 9 depend on what has been set before them.
_FIRST_RELATIVE_COLOUR = 8

_Row = tuple[bytes, ...]


class Parsing(NamedTuple):
    """The rows of all the levels, each cut into phrases."""

    rows: list[_Row]
    # Whether each row is given only up to its middle phrase.
    is_mirrored: bool

    @property
    def phrases(self) -> list[bytes]:
        return list(dict.fromkeys(phrase for row in self.rows for phrase in row))

    @property
    def total(self) -> int:
        """The number of phrases that it takes to draw all the levels."""
        return sum(2 * len(row) - 1 if self.is_mirrored else len(row) for row in self.rows)


class PhraseWriter:
    """Writes the string that prints a phrase. `permanent` has the permanent colours that are known, by control code."""

    def __init__(self, level_map: Map, permanent: Mapping[int, int]) -> None:
        self._map = level_map
        self._permanent = permanent
        self._change = cache(self._controls_between)

    def text(self, phrase: bytes) -> bytes:
        """Returns the colour controls and characters, or nothing if one PRINT cannot show the phrase."""
        text = self._map.tile(phrase[0]).text
        for before, character in pairwise(phrase):
            controls = self._change(before, character)
            if controls is None:
                return b""
            text += controls + self._map.tile(character).glyph
        return text

    def replaces_colours(self, before: bytes, phrase: bytes) -> bool:
        """Tells whether a phrase's text looks right after that of another in the same PRINT."""
        old = controls_in(self._map.tile(before[-1]).colours)
        new = controls_in(self._map.tile(phrase[0]).colours)
        # What the earlier phrase has set on its way, it has set again at its last cell, or else set back.
        return self._change(before[-1], phrase[0]) is not None and dict(old).keys() <= dict(new).keys()

    def _controls_between(self, first: int, second: int) -> bytes | None:
        """Returns the controls that lead from the colours of one character's tile to those of another, if any do."""
        old = controls_in(self._map.tile(first).colours)
        new = controls_in(self._map.tile(second).colours)
        if old == new:
            return b""
        if any(colour >= _FIRST_RELATIVE_COLOUR for _, colour in (*old, *new)):
            return None
        present = {**self._permanent, **dict(old)}
        wanted = {**self._permanent, **dict(new)}
        # Only the end of the PRINT brings back a permanent colour that is not known.
        if not present.keys() <= wanted.keys():
            return None
        return b"".join(bytes(control) for control in wanted.items() if control not in present.items())


def parsings_of(level_map: Map, writer: PhraseWriter) -> Iterator[Parsing]:
    """Yields ever faster parsings of the whole rows, and then of their halves if the map is mirrored."""
    if len(level_map.cells) > _MOST_CELLS:
        return
    rows = [tuple(bytes(run) for _, run in groupby(row)) for row in level_map.rows]
    yield from _merged_step_by_step(Parsing(rows, is_mirrored=False), writer)
    if level_map.has_mirrored_rows:
        # A palindrome has an odd number of runs.
        halves = [row[: len(row) // 2 + 1] for row in rows]
        yield from _merged_step_by_step(Parsing(halves, is_mirrored=True), writer)


class _Merge(NamedTuple):
    """Neighbouring phrases that can become one."""

    parts: _Row
    # Whether the parts are the middle phrase of a mirrored row and the phrase that stands on both its sides.
    is_in_the_middle: bool = False

    @property
    def phrase(self) -> bytes:
        mirror_image = self.parts[0] if self.is_in_the_middle else b""
        return b"".join(self.parts) + mirror_image


def _merged_step_by_step(parsing: Parsing, writer: PhraseWriter) -> Iterator[Parsing]:
    @cache
    def gain_per_character(merge: _Merge) -> float:
        text = writer.text(merge.phrase)
        return (len(merge.parts) - 1) / (len(text) + _BOUNDS_SIZE) if text else 0

    offered = None
    for _ in range(_MOST_MERGES):
        if len(parsing.phrases) > MOST_PHRASES:
            return
        counts = Counter(merge for row in parsing.rows for merge in _merges_in(row, parsing.is_mirrored))
        gains = {merge: count * gain_per_character(merge) for merge, count in counts.items()}
        is_last = not any(gains.values())
        if is_last or offered is None or parsing.total <= _LEAST_PROGRESS * offered.total:
            offered = parsing
            yield parsing
        if is_last:
            return
        best = max(gains, key=gains.__getitem__)
        parsing = parsing._replace(rows=[_with_merge(row, best, parsing.is_mirrored) for row in parsing.rows])


def _merges_in(row: _Row, is_mirrored: bool) -> Iterator[_Merge]:
    if not is_mirrored:
        yield from map(_Merge, pairwise(row))
        return
    side = row[:-1]
    for index in range(len(side) - 2):
        if side[index] == side[index + 2]:
            yield _Merge(side[index : index + 3])
    if side:
        yield _Merge(row[-2:], is_in_the_middle=True)


def _with_merge(row: _Row, merge: _Merge, is_mirrored: bool) -> _Row:
    if merge.is_in_the_middle:
        return (*row[:-2], merge.phrase) if row[-2:] == merge.parts else row
    if is_mirrored:
        return (*_replaced(row[:-1], merge), row[-1])
    return tuple(_replaced(row, merge))


def _replaced(phrases: _Row, merge: _Merge) -> Sequence[bytes]:
    if merge.parts[0] not in phrases:
        return phrases
    merged = []
    index = 0
    while index < len(phrases):
        is_match = phrases[index : index + len(merge.parts)] == merge.parts
        merged.append(merge.phrase if is_match else phrases[index])
        index += len(merge.parts) if is_match else 1
    return merged
