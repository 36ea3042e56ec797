"""A cell that the numbers on the board prove safe. Flags count for nothing, since they may be wrong."""

from dataclasses import dataclass

import numpy as np

from tenliner.games.board import Board
from tenliner.games.deduction import NUMBER, UNKNOWN, UNREAD
from tenliner.games.flood import OPEN
from tenliner.games.grid import Cells, Grid, Position
from tenliner.games.search import Clue, find_safe_cell
from tenliner.games.solver import Solver

_CANDIDATES = 60
_CLUES_SEARCHED = 80
# With more unknown cells than this, the number of mines left seldom tells anything.
_ENDGAME = 24
_MINE_COUNTER = -1


@dataclass(frozen=True)
class Hint:
    safe: Position
    numbers: frozenset[Position]
    counts_mines: bool = False


def find_hint(board: Board, near: Position) -> Hint | None:
    """Prefers a short proof, and then a cell that is near."""
    grid = board.grid
    solver = Solver(grid, board.states == OPEN, board.numbers, board.mine_count, board.engine, reads_numbers=False)
    solver.deduce()
    proven = solver.proofs[:, 0]
    order = np.full(grid.length, len(proven), np.int32)
    order[proven] = np.arange(len(proven))

    def with_their_grounds(numbers: set[int], before: int, limit: int = grid.length) -> set[int]:
        """Adds the numbers that prove what was known, at step `before`, of these numbers' neighbours."""
        pending, seen = [(number, before) for number in numbers], set()
        while pending and len(numbers) <= limit:
            number, step = pending.pop()
            for earlier in order[number + grid.steps].tolist():
                if earlier < step and earlier not in seen:
                    seen.add(earlier)
                    grounds = solver.proofs[earlier, 1:].tolist()
                    numbers = numbers.union(grounds)
                    pending += [(ground, earlier) for ground in grounds]
        return numbers

    best: tuple[int, set[int]] | None = None
    for cell in _nearest(grid, proven[solver.known[proven] == UNREAD], near, _CANDIDATES):
        limit = len(best[1]) if best else grid.length
        numbers = with_their_grounds(set(solver.proofs[order[cell], 1:].tolist()), order[cell], limit)
        if len(numbers) < limit:
            best = cell, numbers
    if best:
        return Hint(grid.position(best[0]), frozenset(map(grid.position, best[1])))
    if not (found := _search(grid, solver, near)):
        return None
    cell, numbers = found
    counts_mines = _MINE_COUNTER in numbers
    numbers = with_their_grounds(numbers - {_MINE_COUNTER}, len(proven))
    if counts_mines:
        # The count is of use only with every mine that has been found.
        numbers.update(np.unique(solver.proofs[:, 1:]).tolist())
    return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), counts_mines)


def _search(grid: Grid, solver: Solver, near: Position) -> tuple[int, set[int]] | None:
    unknown = np.flatnonzero(solver.known == UNKNOWN).astype(np.int32)
    if not solver.mines_left and len(unknown):
        return _nearest(grid, unknown, near, 1)[0], {_MINE_COUNTER}
    frontier = np.flatnonzero((solver.known == NUMBER) & (solver.unknown != 0)).astype(np.int32)
    clues = {}
    for number in _nearest(grid, frontier, near, _CLUES_SEARCHED):
        around = number + grid.steps
        clues[number] = Clue(frozenset(around[solver.known[around] == UNKNOWN].tolist()), int(solver.needed[number]))
    if len(unknown) <= _ENDGAME:
        clues[_MINE_COUNTER] = Clue(frozenset(unknown.tolist()), solver.mines_left)
    return find_safe_cell(clues)


def _nearest(grid: Grid, cells: Cells, near: Position, count: int) -> list[int]:
    offsets = np.array(np.unravel_index(cells, grid.shape)).T - 1 - near[::-1]
    return list(cells[np.argsort((offsets**2).sum(axis=1), kind="stable")[:count]].tolist())
