"""Finds where lines end, by dynamic programming: first so that all fits, then for the least length and time.

A subroutine needs the start of a line but seldom all of it. One that is a guest takes the start of a line in the
middle of other code, which hops over it with a FOR that skips.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from tenliner.packer.code import make, variable
from tenliner.packer.constants import ONE, ZERO
from tenliner.packer.layout.filler import Filled, Filler
from tenliner.packer.layout.forms import Piece
from tenliner.packer.layout.widths import Widths

# Costs are in characters. The ROM's times, in milliseconds, are weighed against them by a statement's heat.
_CHARACTERS_A_MILLISECOND = 0.02
_GUARD_TIME = 8
_SCANNING_TIME = 0.04
_LANDINGS = ("FOR", "GO SUB")
_MOST_STATEMENTS = 100
_LAST_ENDS = 5
_NARROW_BEAM = 10
_WIDE_BEAM = 60
_TIGHT = 14
_WARM = 16
_NO_GUEST, GUEST, HOPPED_GUEST = range(3)


class State(NamedTuple):
    """At the start of a line: the next piece, the guests placed, whether one starts this line, and the filler."""

    piece: int = 0
    guests: int = 0
    opening: int = _NO_GUEST
    filled: Filled = Filled()


class _Ending(NamedTuple):
    end: int
    width: int
    cost: float


@dataclass(frozen=True)
class Breaks:
    """The state at the start of each line and after the last, and the characters left over if not all fits."""

    states: tuple[State, ...]
    left_over: int
    # Lower is better. For what does not fit it also counts the lines that are lacking.
    score: tuple[int, float]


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


class Breaker:
    """`guests` are ranges of pieces, all after those of the other code. `rooms` has one entry for each line."""

    def __init__(
        self, pieces: Sequence[Piece], guests: Sequence[range], filler: Filler, widths: Widths, rooms: Sequence[int]
    ) -> None:
        self._pieces, self._filler, self._rooms = pieces, filler, rooms
        self._end = guests[0].start if guests else len(pieces)
        # A spot after THEN needs a statement between them.
        self._widths = [widths.of(piece.text) + (piece.role == "spot") for piece in pieces]
        self._as_if = {
            i: widths.of(make("IF", p.statement.node.args[0])) for i, p in enumerate(pieces) if p.role == "test"
        }
        self._keyword = widths.of(make("PRINT"))
        self._widths = [
            width - self._keyword * (p.role == "more") for width, p in zip(self._widths, pieces, strict=True)
        ]
        self._guest_widths = [sum(self._widths[index] for index in guest) for guest in guests]
        self._hop, self._landing = (
            widths.of(make("FOR", variable("v"), ONE, ZERO)),
            widths.of(make("NEXT", variable("v"))),
        )
        self._rest = [*accumulate(reversed(self._widths[: self._end]), initial=0)][::-1]
        self._starts_left = [*accumulate((p.role == "start" for p in reversed(pieces[: self._end])), initial=0)][::-1]
        self._endings = cache(self._find_endings)
        self.only_at_starts = False

    def fit(self) -> Breaks:
        """Quick, as it follows only the layouts that have got furthest."""
        return self._search(thorough=False)

    def best(self) -> Breaks:
        return self._search(thorough=True)

    def _left(self, state: State) -> int:
        return self._rest[state.piece] + sum(self._guest_widths[state.guests :]) + self._filler.left(state.filled)

    def _is_done(self, state: State) -> bool:
        return state.piece == self._end and not self._left(state)

    def _lines_needed(self, state: State) -> int:
        return self._starts_left[state.piece] + len(self._guest_widths) - state.guests

    def _search(self, thorough: bool) -> Breaks:
        paths: dict[State, tuple[float, tuple[State, ...]]] = {State(): (0.0, (State(),))}
        finished = []
        furthest = paths
        for line, room in enumerate(self._rooms):
            reached: dict[State, tuple[float, tuple[State, ...]]] = {}
            for state, (cost, path) in paths.items():
                for following, more in self._moves(state, room):
                    if following not in reached or cost + more < reached[following][0]:
                        reached[following] = cost + more, path
            reached = {state: (cost, (*path, state)) for state, (cost, path) in reached.items()}
            finished += [found for state, found in reached.items() if self._is_done(state)]
            if not reached or (finished and not thorough):
                break
            furthest = reached
            paths = {state: reached[state] for state in self._survivors(reached, line + 1, thorough)}
        if finished:
            cost, path = min(finished)
            return Breaks(path, 0, (0, cost))
        state = min(furthest, key=self._shortfall)
        return Breaks(furthest[state][1], max(1, self._left(state)), (1 + self._shortfall(state), 0))

    def _shortfall(self, state: State) -> int:
        return self._left(state) + self._lines_needed(state) * self._rooms[0] // 4

    def _survivors(
        self, reached: dict[State, tuple[float, tuple[State, ...]]], lines: int, thorough: bool
    ) -> set[State]:
        live = [state for state in reached if not self._is_done(state)]
        kept = set(sorted(live, key=self._shortfall)[:_NARROW_BEAM])
        kept.update(
            sorted(live, key=lambda state: (self._lines_needed(state), -state.piece, self._left(state)))[:_NARROW_BEAM]
        )
        if thorough:
            # IFs and loops at line starts may yet save a little.
            room, count = sum(self._rooms[lines:]) + 8 * len(self._rooms[lines:]), len(self._rooms) - lines
            cheapest: dict[tuple[int, ...], State] = {}
            for state in sorted(live, key=lambda state: -reached[state][0] - 2 * self._filler.left(state.filled)):
                if self._left(state) <= room and self._lines_needed(state) <= count:
                    # While the room is ample, which filler has been placed hardly matters.
                    is_tight = self._left(state) > room - _TIGHT * count
                    cheapest[(*state[:3], *(state.filled if is_tight else ()))] = state
            # Half for being cheap so far, half for having got far.
            states = sorted(cheapest.values(), key=lambda state: reached[state][0] + self._left(state))
            kept.update(states[:_WIDE_BEAM], sorted(states[_WIDE_BEAM:], key=self._shortfall)[:_WIDE_BEAM])
        return kept

    def _moves(self, state: State, room: int) -> Iterator[tuple[State, float]]:
        start, guests, opening, filled = state
        taken = self._guest_widths[guests] + self._landing * (opening == HOPPED_GUEST) if opening else 0
        guests += opening != _NO_GUEST
        for next_is_guest in (False, True)[: 1 + (guests < len(self._guest_widths))]:
            endings = set(self._endings(start, taken, room, next_is_guest))
            for reserved in self._filler.bulky(filled):
                endings.update(self._endings(start, taken, room - reserved, next_is_guest)[-2:])
            for end, width, cost in sorted(endings):
                goes_on = (
                    self._pieces[end - 1].statement.falls_through
                    if end > start
                    else opening == HOPPED_GUEST or (not opening and start < self._end)
                )
                following = _NO_GUEST if not next_is_guest else HOPPED_GUEST if goes_on else GUEST
                if following == HOPPED_GUEST:
                    width += self._hop
                    cost += self._hop + self._time(
                        end - 1, _GUARD_TIME + 2 * _SCANNING_TIME * self._guest_widths[guests]
                    )
                if width > room:
                    continue
                delay = 1.0
                for more in self._filler.fill(filled, room - width):
                    added = self._filler.left(filled) - self._filler.left(more)
                    delay = self._time(end - 1, _SCANNING_TIME * added) if goes_on and not following else 0
                    yield State(end, guests, following, more), cost + added + delay + 2
                # A gap is left only where filler would slow the line.
                if width and delay >= 1:
                    yield State(end, guests, following, filled), cost + 1

    def _time(self, index: int, milliseconds: float) -> float:
        return self._pieces[index].heat * milliseconds * _CHARACTERS_A_MILLISECOND

    def _find_endings(self, start: int, taken: int, room: int, before_guest: bool) -> list[_Ending]:
        """The places worth ending a line at. A guest on the next line would catch the jump of a false IF."""
        pieces = self._pieces
        endings = (
            [(_Ending(start, taken, taken), True)] if taken or start == self._end or not self.only_at_starts else []
        )
        width, time = taken, 0.0
        for index in range(start, min(self._end, start + _MOST_STATEMENTS)):
            piece, is_first = pieces[index], width == 0
            if (piece.role == "start" and not is_first) or width > 2 * room:
                break
            width += 0 if piece.role == "loop" and is_first else self._widths[index]
            width += self._keyword * (piece.role == "more" and index == start)
            if piece.role in ("join", "spot") or (piece.text.kind in _LANDINGS and piece.role != "test"):
                time += self._time(index, _SCANNING_TIME * width)
            time += self._time(index, _GUARD_TIME) if piece.role == "test" else 0
            following = pieces[index + 1] if index + 1 < self._end else None
            is_forced = following is None or following.role == "start"
            if piece.role in ("start", "spot") or not width or (self.only_at_starts and not is_forced):
                continue
            if before_guest and piece.statement.kind == "empty":
                # A hop would spoil the jump that this piece prepares.
                continue
            tests, joins = real_ifs(pieces, start, index + 1) if piece.join and not before_guest else ([], [])
            shorter = width - sum(self._widths[i] - self._as_if[i] for i in tests) - sum(self._widths[i] for i in joins)
            quicker = (
                time
                - sum(self._time(i, _GUARD_TIME) for i in tests)
                - sum(self._time(i, _SCANNING_TIME * width) for i in joins)
            )
            if shorter + self._hop * (before_guest and piece.statement.falls_through) <= room:
                helps = following and (
                    following.role == "loop" or (following.heat > _WARM and following.text.kind in _LANDINGS)
                )
                is_notable = bool(tests or is_forced or helps or not piece.statement.falls_through)
                endings.append((_Ending(index + 1, shorter, shorter + quicker), is_notable))
        return [
            ending for i, (ending, is_notable) in enumerate(endings) if is_notable or i >= len(endings) - _LAST_ENDS
        ]
