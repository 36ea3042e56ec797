"""A cell that the numbers on the board prove safe. Flags count for nothing, since they may be wrong."""

import math
from dataclasses import dataclass

import numpy as np

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.grid import Cells, Grid, Position
from tenliner.games.solver.deduction import NUMBER, UNKNOWN, UNREAD
from tenliner.games.solver.search import Clue, find_safe_cell
from tenliner.games.solver.solver import Solver

_CANDIDATES = 100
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
    proofs, proven = _Proofs(grid, solver), solver.proofs[:, 0]
    counts_mines = False
    if len(safe := proven[solver.known[proven] == UNREAD]):
        # The first one found rests on no other safe cell, so its proof is never very long.
        cell = int(safe[0])
        numbers = proofs.numbers_for([cell])
        for candidate in reversed(_nearest(grid, safe, near, _CANDIDATES)):
            if len(others := proofs.numbers_for([candidate], len(numbers))) <= len(numbers):
                cell, numbers = candidate, others
    elif found := _search(grid, solver, near):
        cell, numbers = found
        if counts_mines := _MINE_COUNTER in numbers:
            numbers.remove(_MINE_COUNTER)
        # The count is of use only with every mine that has been found.
        mines = proven if counts_mines else np.intersect1d(proven, np.add.outer(list(numbers), grid.steps))
        numbers |= proofs.numbers_for(mines.tolist())
    else:
        return None
    return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), counts_mines)


class _Proofs:
    def __init__(self, grid: Grid, solver: Solver) -> None:
        self._steps, self._known, self._proofs = grid.steps.tolist(), solver.known, solver.proofs
        self._order = np.full(grid.length, len(self._proofs), np.int32)
        self._order[self._proofs[:, 0]] = np.arange(len(self._proofs))

    def numbers_for(self, cells: list[int], limit: float = math.inf) -> set[int]:
        """The numbers that prove these cells, and those that the proofs rest on. It gives up beyond `limit`."""
        numbers: set[int] = set()
        seen = set(cells)
        while cells and len(numbers) <= limit:
            cell, number, partner = self._proofs[self._order[cells.pop()]].tolist()
            numbers |= {number, partner}
            own, partners = ({each + step for step in self._steps} for each in (number, partner))
            if number != partner:
                own, partners = own - partners, partners - own
            # A number finds mines by its safe neighbours, and safe cells by its mines; its partner does the reverse.
            for other in own | partners:
                is_alike = self._known[other] == self._known[cell]
                if self._order[other] < self._order[cell] and (other in own) != is_alike and other not in seen:
                    seen.add(other)
                    cells.append(other)
        return numbers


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
