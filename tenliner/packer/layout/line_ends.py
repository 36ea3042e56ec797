"""The places at which one line may end, each with the line's width and its cost in length and time."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from tenliner.basic.tree import Kind, Purpose
from tenliner.basic.tree.nodes import EMPTY
from tenliner.packer.cost.sizes import CHARACTERS_A_MILLISECOND, GUARD_TIME, SCANNING_TIME
from tenliner.packer.ir import made_variable, make
from tenliner.packer.ir.constants import ONE, ZERO
from tenliner.packer.layout.pieces import Piece, Role
from tenliner.packer.layout.print_splits import rejoined
from tenliner.packer.layout.widths import Widths

_LANDINGS = (Kind.FOR, Kind.GO_SUB)
_MOST_STATEMENTS = 100
_LAST_ENDS = 5
_WARM = 16

# These are plain tuples because a search makes them by the hundred thousand.
# The piece after the line, the line's width, and its cost.
Ending = tuple[int, int, float]
# The room needed, whether it is notable, the piece after, the width, the time, and the time for each character before.
_Scanned = tuple[int, bool, int, int, float, float]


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
            if is_whole:
                joins.append(index)
    return tests, joins


class Endings:
    """For lines of the pieces before `end`. With `only_at_starts`, a line ends only where another must start."""

    def __init__(self, pieces: Sequence[Piece], end: int, widths: Widths, most_room: int, only_at_starts: bool) -> None:
        self._pieces, self._end, self._most_room, self._only_at_starts = pieces, end, most_room, only_at_starts
        # A spot after THEN needs a statement between them.
        self.widths = [widths.of(piece.text) + (piece.role == Role.SPOT) for piece in pieces]
        # What the rest of a PRINT takes besides when it starts a line.
        self._restarts = {}
        for index, (before, piece) in enumerate(pairwise(pieces), 1):
            if piece.role == Role.MORE:
                joined = make(Kind.PRINT, *rejoined(before.text.args, piece.text.args))
                self.widths[index] = widths.of(joined) - widths.of(before.text)
                self._restarts[index] = widths.of(piece.alone) - self.widths[index]
        self.hop = widths.of(make(Kind.FOR, made_variable(Purpose.GUARD), ONE, ZERO))
        self.falls_through = [piece.statement.falls_through for piece in pieces]
        self._if_saves = {
            index: self.widths[index] - widths.of(make(Kind.IF, piece.statement.node.args[0]))
            for index, piece in enumerate(pieces)
            if piece.role == Role.TEST
        }
        # The cost in time of each character before a piece that is landed on, and of a piece that is a guard.
        self._scanning = [self.time(i, SCANNING_TIME) if _is_landing(piece) else 0 for i, piece in enumerate(pieces)]
        self._guarding = [self.time(i, GUARD_TIME) if piece.role == Role.TEST else 0 for i, piece in enumerate(pieces)]
        self._savable = [self.widths[i] if piece.join else self._if_saves.get(i, 0) for i, piece in enumerate(pieces)]
        # Whether the piece must start a line, and whether a line that ends before it is worth a try.
        self._is_start = [*(piece.role == Role.START for piece in pieces[:end]), True]
        self._is_notable = [
            self._is_start[i] or not self.falls_through[i - 1] or _gains_by_starting(pieces[i]) for i in range(end + 1)
        ]
        self._may_end = [
            piece.role not in (Role.START, Role.SPOT) and (self._is_start[i + 1] or not only_at_starts)
            for i, piece in enumerate(pieces[:end])
        ]
        self.within, self._scan = cache(self._within), cache(self._scan_line)

    def time(self, index: int, milliseconds: float) -> float:
        return self._pieces[index].heat * milliseconds * CHARACTERS_A_MILLISECOND

    def _within(self, start: int, taken: int, room: int, before_guest: bool) -> list[Ending]:
        """The endings worth trying for a line that has `taken` characters already: the notable ones and the last."""
        endings: list[Ending] = []
        for needed, is_notable, end, width, time, slowing in reversed(self._scan(start, not taken, before_guest)):
            if needed + taken <= room and (is_notable or len(endings) < _LAST_ENDS):
                endings.append((end, width + taken, width + taken + time + slowing * taken))
        endings.reverse()
        may_take_no_piece = taken or start == self._end or not self._only_at_starts
        return [(start, taken, float(taken)), *endings] if may_take_no_piece else endings

    def _scan_line(self, start: int, opens_line: bool, before_guest: bool) -> list[_Scanned]:
        """A guest on the next line would catch the jump of a false IF."""
        found = []
        pieces, widths, scanning, guarding = self._pieces, self.widths, self._scanning, self._guarding
        width, time, slowing, savable = 0, 0.0, 0.0, 0
        for index in range(start, min(self._end, start + _MOST_STATEMENTS)):
            piece, is_first = pieces[index], opens_line and not width
            if (self._is_start[index] and not is_first) or width - savable > self._most_room:
                break
            if not is_first or piece.role != Role.LOOP:
                width += widths[index]
            if index == start:
                width += self._restarts.get(index, 0)
            time += scanning[index] * width + guarding[index]
            slowing += scanning[index]
            if not self._may_end[index] or (opens_line and not width):
                continue
            end = index + 1
            if before_guest:
                # A hop would spoil the jump that an empty statement prepares.
                if piece.statement.node is not EMPTY:
                    needed = width + self.hop if self.falls_through[index] else width
                    found.append((needed, self._is_notable[end], end, width, time, slowing))
                continue
            savable += self._savable[index]
            tests, joins = real_ifs(pieces, start, end) if piece.join else ((), ())
            if tests:
                shorter = width - sum([self._if_saves[i] for i in tests]) - sum([widths[i] for i in joins])
                unscanned = sum([scanning[i] for i in joins])
                quicker = time - sum([guarding[i] for i in tests]) - unscanned * width
                found.append((shorter, True, end, shorter, quicker, slowing - unscanned))
            else:
                found.append((width, self._is_notable[end], end, width, time, slowing))
        return found


def _is_landing(piece: Piece) -> bool:
    return piece.role in (Role.JOIN, Role.SPOT) or (piece.text.kind in _LANDINGS and piece.role != Role.TEST)


def _gains_by_starting(piece: Piece) -> bool:
    return piece.role == Role.LOOP or (piece.heat > _WARM and piece.text.kind in _LANDINGS)
