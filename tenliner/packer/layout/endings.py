"""The places at which one line may end, each with the line's width and its cost in length and time."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tenliner.packer.code import make, variable
from tenliner.packer.constants import ONE, ZERO
from tenliner.packer.layout.forms import Piece
from tenliner.packer.layout.widths import Widths

# Costs are in characters. The ROM's times, in milliseconds, are weighed against them by a statement's heat.
_CHARACTERS_A_MILLISECOND = 0.02
GUARD_TIME = 8
# For each character before a statement that is jumped or returned to.
SCANNING_TIME = 0.04
_LANDINGS = ("FOR", "GO SUB")
_MOST_STATEMENTS = 100
_LAST_ENDS = 5
_WARM = 16


class Ending(NamedTuple):
    end: int
    width: int
    cost: float


def real_ifs(pieces: Sequence[Piece], start: int, end: int) -> tuple[list[int], list[int]]:
    """In a line of these pieces, the tests that can be IFs, and the joins that then need no NEXT."""
    tests: list[int] = []
    joins = []
    for index in range(end - 1, start - 1, -1):
        join = pieces[index].join
        if not join or join.is_counting or index - 1 in join.tests:
            break
        is_whole = join.first_jump >= start and not join.has_skips
        if is_whole or not join.is_run or (join.is_rooted and min(join.tests, default=start) < start):
            tests += [test for test in join.tests if test >= start]
            joins += [index] * is_whole
    return tests, joins


class Endings:
    """For lines of the pieces before `end`. With `only_at_starts`, a line ends only where another must start."""

    def __init__(self, pieces: Sequence[Piece], end: int, widths: Widths, most_room: int, only_at_starts: bool) -> None:
        self._pieces, self._end, self._most_room, self._only_at_starts = pieces, end, most_room, only_at_starts
        self._keyword = widths.of(make("PRINT"))
        # A spot after THEN needs a statement between them.
        self.widths = [widths.of(p.text) + (p.role == "spot") - self._keyword * (p.role == "more") for p in pieces]
        self.hop = widths.of(make("FOR", variable("v"), ONE, ZERO))
        self.falls_through = [piece.statement.falls_through for piece in pieces]
        self._if_saves = {
            index: self.widths[index] - widths.of(make("IF", piece.statement.node.args[0]))
            for index, piece in enumerate(pieces)
            if piece.role == "test"
        }
        self._is_landing = [
            piece.role in ("join", "spot") or (piece.text.kind in _LANDINGS and piece.role != "test")
            for piece in pieces
        ]
        # Whether the piece must start a line, and whether it gains by doing so.
        self._is_start = [*(piece.role == "start" for piece in pieces[:end]), True]
        self._gains = [
            *(p.role == "loop" or (p.heat > _WARM and p.text.kind in _LANDINGS) for p in pieces[:end]),
            False,
        ]
        self.within, self._scan = cache(self._within), cache(self._scan_line)

    def time(self, index: int, milliseconds: float) -> float:
        return self._pieces[index].heat * milliseconds * _CHARACTERS_A_MILLISECOND

    def _within(self, start: int, taken: int, room: int, before_guest: bool) -> list[Ending]:
        """The endings worth trying for a line that has `taken` characters already: the notable ones and the last."""
        has_own = taken or start == self._end or not self._only_at_starts
        fitting = [(Ending(start, taken, taken), True)] if has_own else []
        fitting += [
            (ending, is_notable)
            for needed, ending, is_notable in self._scan(start, taken, before_guest)
            if needed <= room
        ]
        return [
            ending for i, (ending, is_notable) in enumerate(fitting) if is_notable or i >= len(fitting) - _LAST_ENDS
        ]

    def _scan_line(self, start: int, taken: int, before_guest: bool) -> list[tuple[int, Ending, bool]]:
        """Each ending with the room that it needs. A guest on the next line would catch the jump of a false IF."""
        found = []
        width, time, savable = taken, 0.0, 0
        for index in range(start, min(self._end, start + _MOST_STATEMENTS)):
            piece, is_first = self._pieces[index], width == 0
            if (piece.role == "start" and not is_first) or width - savable > self._most_room:
                break
            width += 0 if piece.role == "loop" and is_first else self.widths[index]
            width += self._keyword * (piece.role == "more" and index == start)
            if self._is_landing[index]:
                time += self.time(index, SCANNING_TIME * width)
            if piece.role == "test":
                time += self.time(index, GUARD_TIME)
            if not before_guest:
                savable += self.widths[index] if piece.join else self._if_saves.get(index, 0)
            is_forced = self._is_start[index + 1]
            if piece.role in ("start", "spot") or not width or (self._only_at_starts and not is_forced):
                continue
            if before_guest and piece.statement.kind == "empty":
                # A hop would spoil the jump that this piece prepares.
                continue
            tests, joins = real_ifs(self._pieces, start, index + 1) if piece.join and not before_guest else ([], [])
            shorter, quicker = width, time
            if tests:
                shorter -= sum(self._if_saves[i] for i in tests) + sum(self.widths[i] for i in joins)
                quicker -= sum(self.time(i, GUARD_TIME) for i in tests)
                quicker -= sum(self.time(i, SCANNING_TIME * width) for i in joins)
            is_notable = bool(tests) or is_forced or self._gains[index + 1] or not self.falls_through[index]
            needed = shorter + self.hop * (before_guest and self.falls_through[index])
            found.append((needed, Ending(index + 1, shorter, shorter + quicker), is_notable))
        return found
