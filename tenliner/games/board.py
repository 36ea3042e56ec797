"""The board of all three games, and the moves on it. Only moves change a board, and every move can be taken back."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import COVERED, EXPLODED, FLAGGED, OPEN, OUTSIDE, QUESTIONED, flood, open_zeros
from tenliner.games.grid import Bytes, Cells, Grid, Position
from tenliner.games.presets import Size
from tenliner.games.rules import Rules


class Action(Enum):
    """What a move does at its position."""

    UNCOVER = "uncover"
    MARK = "mark"
    UNCOVER_NEIGHBOURS = "neighbours"


class Status(Enum):
    """Whether a game goes on, or how it has ended."""

    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


@dataclass(frozen=True)
class Move:
    """An action at a position."""

    action: Action
    position: Position


@dataclass(frozen=True)
class Change:
    """The cells that a move has altered, and their states before the move. A mine that was hit comes last."""

    cells: Cells
    before: Bytes
    # A win uncovers or flags all remaining cells. They are the last so many of `cells`.
    remaining_count: int = 0


class Board:
    """The cells of one game. A board knows the rules, and nothing of the clock or the screen.

    `states`, `mines` and `numbers` are indexed by the grid's cells. There are no mines until `lay` is called.
    """

    def __init__(self, rules: Rules, size: Size, mine_count: int, engine: Engine = INTERPRETED) -> None:
        self.rules = rules
        self.grid = Grid(size)
        self.mine_count = mine_count
        self.engine = engine
        self.states = self.grid.filled(COVERED, OUTSIDE)
        self.mines = self.grid.filled(0)
        self.numbers = self.grid.filled(0)
        self.status = Status.PLAYING
        self.flags_left = mine_count
        self.uncovered = 0
        # The flood fill lists the cells that it opens in this scratch array.
        self._changed = np.empty(self.grid.cell_count, np.int32)

    def lay(self, mines: Bytes) -> None:
        self.mines = mines
        self.numbers = self.grid.count_around(mines)

    def restore(self, states: Bytes) -> None:
        """Sets the cells' states to those of an unfinished game."""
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
        """Makes a move and returns what it changed, or None if the move does nothing."""
        cell = self.grid.cell(move.position)
        if self.status is not Status.PLAYING:
            return None
        if move.action is Action.MARK:
            change = self._mark(cell)
        elif move.action is Action.UNCOVER:
            change = self._uncover([cell])
        else:
            change = self._uncover(self._with_neighbours(cell))
        if change and self.status is Status.PLAYING and self._is_won():
            self.status = Status.WON
            return self._finish_won_board(change)
        return change

    def is_satisfied(self, position: Position) -> bool:
        """Returns whether the cell shows a number and has exactly that many flags around it."""
        return self._is_satisfied(self.grid.cell(position))

    def take_back(self, change: Change) -> None:
        """Undoes the latest change that still stands."""
        after = self.states[change.cells]
        self.uncovered -= int(np.count_nonzero(after == OPEN))
        self.flags_left += int(np.count_nonzero(after == FLAGGED)) - int(np.count_nonzero(change.before == FLAGGED))
        self.states[change.cells] = change.before
        self.status = Status.PLAYING

    def fewest_clicks(self, from_here: bool = False) -> int:
        """Returns the board's 3BV: one click for each patch of zeros, and one for each number that no patch opens.

        With `from_here`, the cells that are open already need no click.
        """
        states = self.grid.filled(COVERED, OUTSIDE)
        states[(self.mines != 0) | ((self.states == OPEN) & from_here)] = OPEN
        buffers = map(self.engine.buffer, (states, self.numbers, self.grid.steps, self._changed))
        patches = self.engine.loop(open_zeros)(*buffers)
        return patches + int(np.count_nonzero(states == COVERED))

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

    def _finish_won_board(self, change: Change) -> Change:
        """Uncovers the safe cells that are left and flags the mines. Returns `change` with those cells added."""
        rest = np.flatnonzero(self.states <= QUESTIONED).astype(np.int32)
        before = self.states[rest]
        self.states[rest] = np.where(self.mines[rest], FLAGGED, OPEN)
        self.uncovered = self.grid.cell_count - self.mine_count
        self.flags_left = 0
        return Change(np.concatenate((change.cells, rest)), np.concatenate((change.before, before)), len(rest))

    def _is_satisfied(self, cell: int) -> bool:
        flags = np.count_nonzero(self.states[cell + self.grid.steps] == FLAGGED)
        return bool(self.states[cell] == OPEN and flags == self.numbers[cell])

    def _with_neighbours(self, cell: int) -> list[int]:
        """Returns the cell and its neighbours if the rules let a click on it uncover them, or else no cells."""
        is_allowed = self._is_satisfied(cell) if self.rules.counts_flags_first else self.states[cell] != FLAGGED
        return [cell, *(cell + self.grid.steps).tolist()] if is_allowed else []

    def _uncover(self, cells: list[int]) -> Change | None:
        """Flood-fills from those of the cells that are safe. If one of the others is a mine, the game is lost."""
        # A flood also opens question marks, which an undo must bring back. Only Minefield has them, and its boards are
        # small enough to copy.
        earlier = self.states.copy() if self.rules.has_question_marks else None
        buffers = [self.engine.buffer(array) for array in (self.states, self.numbers, self.grid.steps, self._changed)]
        count = 0
        for cell in cells:
            if self.states[cell] <= QUESTIONED and not self.mines[cell]:
                count = self.engine.loop(flood)(*buffers, cell, count)
        self.uncovered += count
        hit = [cell for cell in cells if self.states[cell] <= QUESTIONED][:1]
        if hit:
            self.status = Status.LOST
            self.states[hit] = EXPLODED
        elif not count:
            return None
        changed = np.concatenate((self._changed[:count], np.array(hit, np.int32)))
        before = np.full(len(changed), COVERED, np.uint8) if earlier is None else earlier[changed]
        return Change(changed, before)
