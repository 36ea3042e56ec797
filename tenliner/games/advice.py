"""Decides what a player who asks for a hint is shown: a safe cell and its proof, or else the odds of a guess."""

from dataclasses import dataclass, replace

import numpy as np

from tenliner.games.board import Board
from tenliner.games.flood import FLAGGED, OPEN
from tenliner.games.grid import Bytes, Position
from tenliner.games.solver.chances import Chances, TooSlowError, find_chances
from tenliner.games.solver.hints import find_hint
from tenliner.games.solver.reasons import Reason

# The percentage of a cell that is sure to be a mine.
CERTAIN = 100


@dataclass(frozen=True, eq=False)
class Advice:
    """A hint as the screen shows it, one reason at a time.

    `cell` is the cell to uncover. It is safe unless `chances` is set, and then it is the best guess. `step` is the
    index of the reason that is being shown.
    """

    cell: Position | None
    reasons: tuple[Reason, ...]
    chances: Chances | None = None
    step: int = 0

    @property
    def reason(self) -> Reason:
        return self.reasons[self.step]

    @property
    def safe(self) -> Position | None:
        return self.reason.safe

    @property
    def marked_cell(self) -> Position | None:
        """The cell to show in green: the one that the current reason proves safe, or else the one to uncover."""
        return self.safe or self.cell

    @property
    def cells(self) -> frozenset[Position]:
        """All the cells that are highlighted for the current reason."""
        cells = self.reason.numbers | self.reason.mines
        return cells | {self.marked_cell} if self.marked_cell else cells

    def following(self) -> "Advice":
        """Returns the advice with its next reason shown. The first reason follows the last."""
        return replace(self, step=(self.step + 1) % len(self.reasons))

    def percentages(self) -> Bytes | None:
        """Returns each cell's chance of a mine in percent. Only a certainty is shown as 0 or 100."""
        if self.chances is None:
            return None
        rounded = np.clip(np.rint(CERTAIN * self.chances), 1, CERTAIN - 1)
        is_uncertain = self.chances % 1 != 0
        return np.where(is_uncertain, rounded, CERTAIN * self.chances).astype(np.uint8)

    def words(self, board: Board, pointed_at: Position) -> str:
        """Returns the text to show while the mouse or the cursor is on `pointed_at`."""
        if self.chances is not None and board.state(pointed_at) != OPEN:
            return f"{self.reason.words[:-1]}, {self.chances[board.grid.cell(pointed_at)]:.1%} here."
        words = self.reason.words
        if self.safe and board.state(self.safe) == FLAGGED:
            words = words.replace("marked cell is safe", "flag is wrong")
        if self.step + 1 < len(self.reasons):
            words += " I: why?"
        return words


def advise(board: Board, near: Position, has_safe_corners: bool) -> Advice:
    """Returns a provably safe cell close to `near`, or else a safe corner, or else the safest guess."""
    hint = find_hint(board, near)
    if hint:
        return Advice(hint.safe, hint.reasons)
    if has_safe_corners:
        for corner in board.grid.corners():
            if board.state(corner) != OPEN:
                return Advice(corner, (Reason("Safe Corners keeps mines out of the marked cell.", safe=corner),))
    try:
        chances = find_chances(board)
    except TooSlowError:
        return Advice(None, (Reason("No cell was proved safe, and to work out the chances would take over a second."),))
    covered = np.flatnonzero(board.states <= FLAGGED)
    least = chances[covered].min()
    safest = covered[chances[covered] == least]
    distances = np.abs(safest - board.grid.cell(near))
    cell = board.grid.position(safest[distances.argmin()])
    if not least:
        return Advice(cell, (Reason("No layout that fits all the numbers has a mine in the marked cell.", safe=cell),))
    return Advice(cell, (Reason(f"You must guess. Chance of a mine: {least:.1%} at best."),), chances)
