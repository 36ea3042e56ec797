"""One board for all three games. Only moves change it, and each can be taken back."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import COVERED, EXPLODED, FLAGGED, OPEN, OUTSIDE, QUESTIONED, flood, open_zeros
from tenliner.games.grid import Bytes, Cells, Grid, Position
from tenliner.games.presets import Size
from tenliner.games.rules import Rules


class Action(Enum):
    UNCOVER = "uncover"
    MARK = "mark"
    UNCOVER_NEIGHBOURS = "neighbours"


class Status(Enum):
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


@dataclass(frozen=True)
class Move:
    action: Action
    position: Position


@dataclass(frozen=True)
class Change:
    """What a move did: the cells that it altered, with a mine that it hit last, and their states before it."""

    cells: Cells
    before: Bytes


class Board:
    """`states`, `mines` and `numbers` are indexed by the grid's cells. There are no mines until `lay`."""

    def __init__(self, rules: Rules, size: Size, mine_count: int, engine: Engine = INTERPRETED) -> None:
        self.rules, self.grid, self.mine_count, self.engine = rules, Grid(size), mine_count, engine
        self.states = self.grid.filled(COVERED, OUTSIDE)
        self.mines, self.numbers = self.grid.filled(0), self.grid.filled(0)
        self.status = Status.PLAYING
        self.flags_left = mine_count
        self.uncovered = 0
        self._changed = np.empty(self.grid.cell_count, np.int32)

    def lay(self, mines: Bytes) -> None:
        self.mines, self.numbers = mines, self.grid.count_around(mines)

    def restore(self, states: Bytes) -> None:
        """Takes up an unfinished game."""
        self.states = states
        self.flags_left = self.mine_count - int(np.count_nonzero(states == FLAGGED))
        self.uncovered = int(np.count_nonzero(states == OPEN))

    @property
    def safe_left(self) -> int:
        return self.grid.cell_count - self.mine_count - self.uncovered

    def state(self, position: Position) -> int:
        return int(self.states[self.grid.cell(position)])

    def number(self, position: Position) -> int:
        return int(self.numbers[self.grid.cell(position)])

    def is_mine(self, position: Position) -> bool:
        return bool(self.mines[self.grid.cell(position)])

    def play(self, move: Move) -> Change | None:
        """None means that the move does nothing."""
        cell = self.grid.cell(move.position)
        if self.status is not Status.PLAYING:
            return None
        if move.action is Action.MARK:
            change = self._mark(cell)
        else:
            change = self._uncover([cell] if move.action is Action.UNCOVER else self._with_neighbours(cell))
        if change and self.status is Status.PLAYING and self._is_won():
            self.status = Status.WON
            return self._tidied(change) if self.rules.win_flags_the_rest else change
        return change

    def is_satisfied(self, position: Position) -> bool:
        """Whether it is a number with as many flags around it."""
        return self._is_satisfied(self.grid.cell(position))

    def take_back(self, change: Change) -> None:
        """Undoes the latest change that still stands."""
        after = self.states[change.cells]
        self.uncovered -= int(np.count_nonzero(after == OPEN))
        self.flags_left += int(np.count_nonzero(after == FLAGGED)) - int(np.count_nonzero(change.before == FLAGGED))
        self.states[change.cells] = change.before
        self.status = Status.PLAYING

    def fewest_clicks(self, from_here: bool = False) -> int:
        """The board's 3BV: one click for each patch of zeros, and one for each number that no patch opens."""
        states = self.grid.filled(COVERED, OUTSIDE)
        states[(self.mines != 0) | ((self.states == OPEN) & from_here)] = OPEN
        buffers = map(self.engine.buffer, (states, self.numbers, self.grid.steps, self._changed))
        return self.engine.loop(open_zeros)(*buffers) + int(np.count_nonzero(states == COVERED))

    def _mark(self, cell: int) -> Change | None:
        """Flags a plain cell, if a flag is left. A flag gives way to a question mark or to nothing."""
        before = int(self.states[cell])
        if before == COVERED and self.flags_left:
            after = FLAGGED
        elif before == FLAGGED and self.rules.has_question_marks:
            after = QUESTIONED
        elif before in (FLAGGED, QUESTIONED):
            after = COVERED
        else:
            return None
        self.states[cell] = after
        self.flags_left += (before == FLAGGED) - (after == FLAGGED)
        return Change(np.array([cell], np.int32), np.array([before], np.uint8))

    def _is_won(self) -> bool:
        if self.rules.flags_can_win and not self.flags_left and self.mines[self.states == FLAGGED].all():
            return True
        return bool(self.uncovered) and not self.safe_left

    def _tidied(self, change: Change) -> Change:
        """Uncovers the safe cells that are left, and flags the mines."""
        rest = np.flatnonzero(self.states <= QUESTIONED).astype(np.int32)
        before = self.states[rest]
        self.states[rest] = np.where(self.mines[rest], FLAGGED, OPEN)
        self.uncovered, self.flags_left = self.grid.cell_count - self.mine_count, 0
        return Change(np.concatenate((change.cells, rest)), np.concatenate((change.before, before)))

    def _is_satisfied(self, cell: int) -> bool:
        flags = np.count_nonzero(self.states[cell + self.grid.steps] == FLAGGED)
        return bool(self.states[cell] == OPEN and flags == self.numbers[cell])

    def _with_neighbours(self, cell: int) -> list[int]:
        is_allowed = self._is_satisfied(cell) if self.rules.counts_flags_first else self.states[cell] != FLAGGED
        return [cell, *(cell + self.grid.steps).tolist()] if is_allowed else []

    def _uncover(self, cells: list[int]) -> Change | None:
        # Only the small boards of Minefield can have anything but plain cover where a flood has been.
        earlier = self.states.copy() if self.rules.has_question_marks else None
        buffers = [self.engine.buffer(each) for each in (self.states, self.numbers, self.grid.steps, self._changed)]
        count = 0
        for cell in cells:
            if self.states[cell] <= QUESTIONED and not self.mines[cell]:
                count = self.engine.loop(flood)(*buffers, cell, count)
        self.uncovered += count
        others = [cell for cell in cells if self.states[cell] <= QUESTIONED][:1]
        if others:
            self.status = Status.LOST
            self.states[others] = EXPLODED
        elif not count:
            return None
        changed = np.concatenate((self._changed[:count], np.array(others, np.int32)))
        return Change(changed, np.full(len(changed), COVERED, np.uint8) if earlier is None else earlier[changed])
