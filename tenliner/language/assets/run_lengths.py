"""Run-length encoding of a MAP's levels as listable strings.

A *stripe* is a run of one tile, together with the gap of blanks before it. A stripe is stored as one character, or as
a pair of characters. lowering/maps/striped.py writes the BASIC that decodes them.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

from tenliner.language.assets.maps import BLANK, Map
from tenliner.language.assets.udgs import LISTABLE

# The number of different codes that a string can hold and still be listed, at best.
_LISTABLE_COUNT = 220
# In cells. With one character for a stripe, longer runs would leave too few codes for the gaps.
_LONGEST_RUN_TRIED = 12


class Stripe(NamedTuple):
    """`gap` blanks, and then `length` cells of the tile with this index in the alphabet."""

    gap: int
    tile: int
    length: int


class RunLengthCoding(NamedTuple):
    """A MAP's levels, encoded.

    A stripe's code is `(gap * length_count + length) * len(alphabet) + tile`. If the coding is paired, the gap has a
    code of its own, which comes before the code for the length and the tile.
    """

    # The MAP's characters, by the index of their tile.
    alphabet: bytes
    # A stripe's length is from 0 to one less than this.
    length_count: int
    is_paired: bool
    # Unless this is 0, a stripe of no cells has this many more blanks for each step of its tile, counted from 1.
    leap: int
    # The number that has been added to each code, so that LIST can show it.
    shift: int
    levels: tuple[bytes, ...]
    # The numbers of stripes, and of cells in them, in an average level.
    mean_stripes: float
    mean_cells: float

    def padded(self, level: bytes, unit: int) -> bytes:
        """Adds stripes of no cells to a level, until its length is a multiple of `unit`."""
        length = unit * ceil(max(len(level), 1) / unit)
        padding = bytes([self.shift])
        # A leap does harm before the level's cells. Otherwise the padding must not move an AT beyond the last row.
        return level.ljust(length, padding) if self.leap else level.rjust(length, padding)


def alphabet_of(level_map: Map) -> bytes:
    """Returns the characters that make runs. A blank makes gaps instead, unless it has a TILE."""
    characters = dict.fromkeys(level_map.cells)
    return bytes(code for code in characters if code != BLANK or BLANK in level_map.tiles) or b" "


def stripes_of(rows: Sequence[bytes], alphabet: bytes, may_wrap: bool) -> list[Stripe]:
    """Returns the stripes of one level. With `may_wrap`, a run can go on from one row into the next."""
    if may_wrap:
        rows = [b"".join(rows)]
    stripes = []
    gap = 0
    for row in rows:
        for character, run in groupby(row):
            length = len(list(run))
            if character in alphabet:
                stripes.append(Stripe(gap, alphabet.index(character), length))
                gap = 0
            else:
                gap += length
    return stripes


def codings_of(level_map: Map, may_wrap: bool) -> Iterator[RunLengthCoding]:
    """Yields the shortest codings with one character for a stripe, and then the paired coding, if they exist."""
    alphabet = alphabet_of(level_map)
    levels = [stripes_of(rows, alphabet, may_wrap) for rows in level_map.levels]
    longest = max((stripe.length for level in levels for stripe in level), default=1)
    run_limits = range(1, min(longest, _LONGEST_RUN_TRIED) + 1)
    for may_leap in (False, True) if may_wrap else (False,):
        unpaired = filter(None, (_encode(levels, alphabet, limit, may_leap=may_leap) for limit in run_limits))
        if shortest := min(unpaired, key=lambda coding: sum(map(len, coding.levels)), default=None):
            yield shortest
    paired_limit = _LISTABLE_COUNT // 2 // len(alphabet) - 1
    if paired := _encode(levels, alphabet, max(min(longest, paired_limit), 1), is_paired=True):
        yield paired


def _encode(
    levels: Sequence[Sequence[Stripe]],
    alphabet: bytes,
    longest_run: int,
    is_paired: bool = False,
    may_leap: bool = False,
) -> RunLengthCoding | None:
    """Encodes the levels with the widest gaps for which some shift makes every code listable."""
    length_count = longest_run + 1
    run_codes = length_count * len(alphabet)
    most_gaps = _LISTABLE_COUNT // 2 if is_paired else _LISTABLE_COUNT // run_codes

    def codes_of(stripe: Stripe) -> tuple[int, ...]:
        run = stripe.length * len(alphabet) + stripe.tile
        return (stripe.gap, run) if is_paired else (stripe.gap * run_codes + run,)

    for widest_gap in reversed(range(1, most_gaps)):
        most_leaps = len(alphabet) if may_leap else 0
        split = [
            [part for stripe in level for part in _split(stripe, widest_gap, longest_run, most_leaps)]
            for level in levels
        ]
        codes = [[code for stripe in level for code in codes_of(stripe)] for level in split]
        # Code 0 is an empty stripe, with which levels are padded.
        shift = listable_shift({0, *(code for level in codes for code in level)})
        if shift is None:
            continue
        texts = tuple(bytes(code + shift for code in level) for level in codes)
        mean_stripes = sum(map(len, split)) / len(levels)
        mean_cells = sum(stripe.length for level in split for stripe in level) / len(levels)
        leap = widest_gap + 1 if may_leap else 0
        return RunLengthCoding(alphabet, length_count, is_paired, leap, shift, texts, mean_stripes, mean_cells)
    return None


def listable_shift(codes: set[int]) -> int | None:
    """Returns the least number that takes all these codes past the quote and makes them listable."""
    for shift in range(ord("#"), 256 - max(codes)):
        if all(code + shift in LISTABLE for code in codes):
            return shift
    return None


def _split(stripe: Stripe, widest_gap: int, longest_run: int, most_leaps: int) -> Iterator[Stripe]:
    """Splits a stripe into stripes that are within these limits."""
    gap, tile, length = stripe
    while gap > widest_gap:
        leaps = min(gap // (widest_gap + 1), most_leaps)
        gap -= leaps * (widest_gap + 1)
        blanks = min(gap, widest_gap)
        yield Stripe(blanks, max(leaps - 1, 0), 0)
        gap -= blanks
    while length:
        run = min(length, longest_run)
        yield Stripe(gap, tile, run)
        gap = 0
        length -= run
