"""What a player who asks for a hint is shown: a safe cell and why, or else the chances of a guess."""

from dataclasses import dataclass, replace

import numpy as np

from tenliner.games.board import Board
from tenliner.games.flood import FLAGGED, OPEN
from tenliner.games.grid import Bytes, Position
from tenliner.games.solver.chances import Chances, TooSlowError, find_chances
from tenliner.games.solver.hints import find_hint
from tenliner.games.solver.reasons import Reason

CERTAIN = 100


@dataclass(frozen=True, eq=False)
class Advice:
    """`cell` is the one to uncover: safe, unless there are `chances`."""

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

    def following(self) -> "Advice":
        return replace(self, step=(self.step + 1) % len(self.reasons))

    def percentages(self) -> Bytes | None:
        """Only what is certain is rounded to 0 or 100."""
        if self.chances is None:
            return None
        rounded = np.clip(np.rint(CERTAIN * self.chances), 1, CERTAIN - 1)
        return np.where(self.chances % 1, rounded, CERTAIN * self.chances).astype(np.uint8)

    def words(self, board: Board, pointed_at: Position) -> str:
        if self.chances is not None and board.state(pointed_at) != OPEN:
            return f"{self.reason.words[:-1]}, {self.chances[board.grid.cell(pointed_at)]:.1%} here."
        is_wrong = self.safe and board.state(self.safe) == FLAGGED
        words = self.reason.words.replace("marked cell is safe", "flag is wrong") if is_wrong else self.reason.words
        return words + " I:why?" * (self.step + 1 < len(self.reasons))


def advise(board: Board, near: Position, has_safe_corners: bool) -> Advice:
    if hint := find_hint(board, near):
        return Advice(hint.safe, hint.reasons)
    for corner in board.grid.corners() if has_safe_corners else ():
        if board.state(corner) != OPEN:
            return Advice(corner, (Reason("Safe Corners keeps mines out of the marked cell.", safe=corner),))
    try:
        chances = find_chances(board)
    except TooSlowError:
        return Advice(None, (Reason("No cell was proved safe, and to work out the chances would take over a second."),))
    covered = np.flatnonzero(board.states <= FLAGGED)
    least = chances[covered].min()
    safest = covered[chances[covered] == least]
    cell = board.grid.position(safest[np.abs(safest - board.grid.cell(near)).argmin()])
    if not least:
        return Advice(cell, (Reason("No layout that fits all the numbers has a mine in the marked cell.", safe=cell),))
    return Advice(cell, (Reason(f"You must guess. Chance of a mine: {least:.1%} at best."),), chances)
