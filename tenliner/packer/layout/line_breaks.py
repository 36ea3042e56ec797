"""Finds where lines end, by a beam search over the lines: first so that all fits, then for the least length and time.

A subroutine needs the start of a line but seldom all of it. One that is a guest takes the start of a line in the
middle of other code, which hops over it with a FOR that skips.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tenliner.basic.tree import Kind, Purpose
from tenliner.packer.cost.sizes import GUARD_TIME, SCANNING_TIME
from tenliner.packer.ir import made_variable, make
from tenliner.packer.layout.filler import Filled, Filler
from tenliner.packer.layout.line_ends import Endings
from tenliner.packer.layout.pieces import Piece, Role
from tenliner.packer.layout.widths import Widths

_NARROW_BEAM = 10
_WIDE_BEAM = 60
_TIGHT = 14
_NO_GUEST, GUEST, HOPPED_GUEST = range(3)


class State(NamedTuple):
    """At the start of a line: the next piece, the guests placed, whether one starts this line, and the filler."""

    piece: int = 0
    guests: int = 0
    guest: int = _NO_GUEST
    filled: Filled = Filled()


# The cost so far, and the state at the start of each line.
_Path = tuple[float, tuple[State, ...]]
# The same fields as a State, much quicker to make.
_PlainState = tuple[int, int, int, Filled]


@dataclass(frozen=True)
class Breaks:
    """The state at the start of each line and after the last, and the characters left over if not all fits."""

    states: tuple[State, ...]
    left_over: int
    # Lower is better. For what does not fit it also counts the lines that are lacking.
    score: tuple[int, float]


class Breaker:
    """`guests` are ranges of pieces, all after those of the other code. `rooms` has one entry for each line."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        guests: Sequence[range],
        filler: Filler,
        widths: Widths,
        rooms: Sequence[int],
        only_at_starts: bool,
    ) -> None:
        self._filler, self._rooms = filler, rooms
        self._best: Breaks | None = None
        self._end = guests[0].start if guests else len(pieces)
        self._endings = Endings(pieces, self._end, widths, max(rooms), only_at_starts)
        self._guest_widths = [sum(self._endings.widths[index] for index in guest) for guest in guests]
        self._landing = widths.of(make(Kind.NEXT, made_variable(Purpose.GUARD)))
        self._rest = _sums_from(self._endings.widths[: self._end])
        self._starts_left = _sums_from([piece.role == Role.START for piece in pieces[: self._end]])
        self._guests_left = _sums_from(self._guest_widths)

    def fit(self) -> Breaks:
        """Quick, as it follows only the layouts that have got furthest."""
        return self._search(thorough=False)

    @property
    def fullness(self) -> float:
        """The share of all the lines that the pieces would take with no gaps and no IFs."""
        return self._left(State()) / sum(self._rooms)

    def best(self) -> Breaks:
        self._best = self._best or self._search(thorough=True)
        return self._best

    def _left(self, state: State) -> int:
        return self._rest[state.piece] + self._guests_left[state.guests] + self._filler.left(state.filled)

    def _is_done(self, state: State) -> bool:
        return state.piece == self._end and not self._left(state)

    def _lines_needed(self, state: State) -> int:
        return self._starts_left[state.piece] + len(self._guest_widths) - state.guests

    def _search(self, thorough: bool) -> Breaks:
        paths: dict[State, _Path] = {State(): (0.0, (State(),))}
        finished = []
        furthest = paths
        for line, room in enumerate(self._rooms):
            cheapest: dict[_PlainState, _Path] = {}
            for state, (cost, path) in paths.items():
                for following, more in self._moves(state, room):
                    known = cheapest.get(following)
                    if not known or cost + more < known[0]:
                        cheapest[following] = cost + more, path
            reached = {}
            for plain, (cost, path) in cheapest.items():
                state = State._make(plain)
                reached[state] = cost, (*path, state)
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

    def _survivors(self, reached: dict[State, _Path], lines: int, thorough: bool) -> set[State]:
        live = [state for state in reached if not self._is_done(state)]
        kept = set(sorted(live, key=self._shortfall)[:_NARROW_BEAM])
        by_lines_needed = sorted(live, key=lambda state: (self._lines_needed(state), -state.piece, self._left(state)))
        kept.update(by_lines_needed[:_NARROW_BEAM])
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

    def _moves(self, state: State, room: int) -> list[tuple[_PlainState, float]]:
        start, guests, guest, filled = state
        endings, filler = self._endings, self._filler
        taken = self._guest_widths[guests] if guest else 0
        if guest == HOPPED_GUEST:
            taken += self._landing
        guests += guest != _NO_GUEST
        empty_goes_on = guest == HOPPED_GUEST or (not guest and start < self._end)
        moves: list[tuple[_PlainState, float]] = []
        for next_is_guest in (False, True) if guests < len(self._guest_widths) else (False,):
            found = set(endings.within(start, taken, room, next_is_guest))
            for reserved in filler.bulky(filled):
                found.update(endings.within(start, taken, room - reserved, next_is_guest)[-2:])
            for end, width, cost in sorted(found):
                goes_on = endings.falls_through[end - 1] if end > start else empty_goes_on
                following = (HOPPED_GUEST if goes_on else GUEST) if next_is_guest else _NO_GUEST
                if following == HOPPED_GUEST:
                    width += endings.hop
                    # The guest is scanned by the hop, and again by each return to the line.
                    milliseconds = GUARD_TIME + 2 * SCANNING_TIME * self._guest_widths[guests]
                    cost += endings.hop + endings.time(end - 1, milliseconds)
                if width > room:
                    continue
                delay = 1.0
                for more, added in filler.fill(filled, room - width):
                    delay = endings.time(end - 1, SCANNING_TIME * added) if goes_on and not following else 0
                    moves.append(((end, guests, following, more), cost + added + delay + 2))
                # A gap is left only where filler would slow the line.
                if width and delay >= 1:
                    moves.append(((end, guests, following, filled), cost + 1))
        return moves


def _sums_from(values: Sequence[int]) -> list[int]:
    """For each index, the sum of the values from there on."""
    return [*accumulate(reversed(values), initial=0)][::-1]
