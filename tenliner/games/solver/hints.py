"""A cell that the numbers on the board prove safe. Flags count for nothing, since they may be wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.grid import Cells, Grid, Position
from tenliner.games.solver.deduction import MINE, NUMBER, UNKNOWN, UNREAD
from tenliner.games.solver.reasons import Reason, reason_by_trial, reason_for
from tenliner.games.solver.search import Clue, find_safe_cell
from tenliner.games.solver.solver import Solver

_CANDIDATES = 100
_CLUES_SEARCHED = 80
# With more unknown cells than this, the number of mines left seldom tells anything.
_ENDGAME = 24
_MINE_COUNTER = -1
_MOST_REASONS = 20


@dataclass(frozen=True)
class Hint:
    """`numbers` are all that the proof needs. Its first reason is for the safe cell, and rests on the later ones."""

    safe: Position
    numbers: frozenset[Position]
    reasons: tuple[Reason, ...]
    counts_mines: bool = False


def find_hint(board: Board, near: Position) -> Hint | None:
    """Prefers a short proof, and then a cell that is near."""
    grid = board.grid
    solver = Solver(grid, board.states == OPEN, board.numbers, board.mine_count, board.engine, reads_numbers=False)
    solver.deduce()
    proofs, proven = _Proofs(board, solver), solver.proofs[:, 0]
    if len(safe := proven[solver.known[proven] == UNREAD]):
        # The first one found rests on no other safe cell, so its proof is never very long.
        cell = int(safe[0])
        numbers = proofs.numbers_for([cell])
        for candidate in reversed(_nearest(grid, safe, near, _CANDIDATES)):
            if len(others := proofs.numbers_for([candidate], len(numbers))) <= len(numbers):
                cell, numbers = candidate, others
        return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), proofs.reasons_for([cell]))
    if not (found := _search(grid, solver, near)):
        return None
    cell, numbers = found
    counts_mines, numbers = _MINE_COUNTER in numbers, numbers - {_MINE_COUNTER}
    # The count is of use only with every mine that has been found.
    mines = (proven if counts_mines else np.intersect1d(proven, np.add.outer(list(numbers), grid.steps))).tolist()
    lit, shown = (list(map(grid.position, each)) for each in (numbers, mines[: _MOST_REASONS**2]))
    reasons = reason_by_trial(grid.position(cell), lit, shown, counts_mines), *proofs.reasons_for(mines)
    numbers |= proofs.numbers_for(mines)
    return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), reasons, counts_mines)


class _Proofs:
    def __init__(self, board: Board, solver: Solver) -> None:
        self._board, self._steps, self._known, self._proofs = (
            board,
            board.grid.steps.tolist(),
            solver.known,
            solver.proofs,
        )
        self._order = np.full(board.grid.length, len(self._proofs), np.int32)
        self._order[self._proofs[:, 0]] = np.arange(len(self._proofs))

    def numbers_for(self, cells: list[int], limit: float = math.inf) -> set[int]:
        """The numbers that prove these cells, and those that the proofs rest on. It gives up beyond `limit`."""
        numbers: set[int] = set()
        for _, number, partner in self._steps_to(cells):
            numbers |= {number, partner}
            if len(numbers) > limit:
                break
        return numbers

    def reasons_for(self, cells: list[int]) -> tuple[Reason, ...]:
        reasons: dict[tuple[int, int], Reason] = {}
        position = self._board.grid.position
        for cell, number, partner in self._steps_to(cells):
            if len(reasons) == _MOST_REASONS:
                break
            beside = (each + step for each in (number, partner) for step in self._steps)
            known = (each for each in beside if self._known[each] == MINE and self._is_known_by(each, cell))
            found = reason_for(
                self._board, position(cell), position(number), position(partner), {*map(position, known)}
            )
            reasons.setdefault((number, partner), found)
        return tuple(reasons.values())

    def _is_known_by(self, other: int, cell: int) -> bool:
        """Earlier, or in the same step."""
        first, second = self._order[other], self._order[cell]
        return bool(first <= second) or {*self._proofs[first, 1:]} == {*self._proofs[second, 1:]}

    def _steps_to(self, cells: list[int]) -> Iterator[tuple[int, int, int]]:
        """Each cell that is needed, with the numbers that prove it."""
        pending, seen = list(cells), set(cells)
        for each in pending:
            cell, number, partner = self._proofs[self._order[each]].tolist()
            yield cell, number, partner
            own, partners = ({each + step for step in self._steps} for each in (number, partner))
            if number != partner:
                own, partners = own - partners, partners - own
            # A number finds mines by its safe neighbours, and safe cells by its mines; its partner does the reverse.
            for other in own | partners:
                is_alike = self._known[other] == self._known[cell]
                if self._order[other] < self._order[cell] and (other in own) != is_alike and other not in seen:
                    seen.add(other)
                    pending.append(other)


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
