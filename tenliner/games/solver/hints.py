"""Finds a cell that the numbers on the board prove safe, with its proof. Flags are ignored, as they may be wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.grid import Cells, Grid, Position
from tenliner.games.solver.deduction import MINE, NUMBER, UNKNOWN, UNREAD
from tenliner.games.solver.reasons import Reason, reason_by_number, reason_by_pair, reason_by_trial
from tenliner.games.solver.search import Clue, find_safe_cell
from tenliner.games.solver.solver import Solver

# The proofs of this many safe cells, the nearest to the player, are compared for length.
_CANDIDATES = 100
# The backtracking search uses this many numbers, the nearest to the player.
_CLUES_SEARCHED = 80
# With more unknown cells than this, the number of mines left seldom tells anything.
_ENDGAME = 24
# This key stands for the count of remaining mines among the clues, whose other keys are cells.
_MINE_COUNTER = -1
# A player can step through at most this many reasons.
_MOST_REASONS = 20


@dataclass(frozen=True)
class Hint:
    """A safe cell and its proof.

    `numbers` are all the numbers that the proof needs, and `counts_mines` says whether it needs the count of mines too.
    The first reason is about the safe cell, and rests on the later reasons.
    """

    safe: Position
    numbers: frozenset[Position]
    reasons: tuple[Reason, ...]
    counts_mines: bool = False


def find_hint(board: Board, near: Position) -> Hint | None:
    """Returns a safe cell, if one can be proved. It prefers a short proof, and then a cell close to `near`."""
    solver = Solver(
        board.grid, board.states == OPEN, board.numbers, board.mine_count, board.engine, reads_numbers=False
    )
    solver.deduce()
    proofs = _Proofs(board, solver)
    return _hint_by_deduction(board.grid, solver, proofs, near) or _hint_by_search(board.grid, solver, proofs, near)


def _hint_by_deduction(grid: Grid, solver: Solver, proofs: "_Proofs", near: Position) -> Hint | None:
    proven = solver.proofs[:, 0]
    safe = proven[solver.known[proven] == UNREAD]
    if not len(safe):
        return None
    # The first safe cell that was found rests on no other safe cell, so its proof is never very long.
    cell = int(safe[0])
    numbers = proofs.numbers_for([cell])
    for candidate in reversed(_nearest(grid, safe, near, _CANDIDATES)):
        candidate_numbers = proofs.numbers_for([candidate], limit=len(numbers))
        if len(candidate_numbers) <= len(numbers):
            cell = candidate
            numbers = candidate_numbers
    return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), proofs.reasons_for([cell]))


def _hint_by_search(grid: Grid, solver: Solver, proofs: "_Proofs", near: Position) -> Hint | None:
    result = _search(grid, solver, near)
    if not result:
        return None
    cell, clues = result
    counts_mines = _MINE_COUNTER in clues
    numbers = clues - {_MINE_COUNTER}
    # Deduction has found no safe cell, so all that it has proved are mines.
    proven = solver.proofs[:, 0]
    if counts_mines:
        # The count is of use only together with every mine that has been found.
        mines = proven.tolist()
    else:
        neighbours = np.add.outer(list(numbers), grid.steps)
        mines = np.intersect1d(proven, neighbours).tolist()
    lit_numbers = list(map(grid.position, numbers))
    shown_mines = list(map(grid.position, mines[: _MOST_REASONS**2]))
    first_reason = reason_by_trial(grid.position(cell), lit_numbers, shown_mines, counts_mines)
    reasons = (first_reason, *proofs.reasons_for(mines))
    numbers |= proofs.numbers_for(mines)
    return Hint(grid.position(cell), frozenset(map(grid.position, numbers)), reasons, counts_mines)


class _Proofs:
    """Traces a proven cell back through the solver's record to the steps that it rests on."""

    def __init__(self, board: Board, solver: Solver) -> None:
        self._board = board
        self._steps = board.grid.steps.tolist()
        self._known = solver.known
        self._proofs = solver.proofs
        # For each cell, this is its row in the proofs. A cell that is not proven comes after all rows.
        self._order = np.full(board.grid.length, len(self._proofs), np.int32)
        self._order[self._proofs[:, 0]] = np.arange(len(self._proofs))

    def numbers_for(self, cells: list[int], limit: float = math.inf) -> set[int]:
        """Returns the numbers that prove these cells, directly or not. It stops once it has more than `limit`."""
        numbers: set[int] = set()
        for _, number, partner in self._steps_to(cells):
            numbers |= {number, partner}
            if len(numbers) > limit:
                break
        return numbers

    def reasons_for(self, cells: list[int]) -> tuple[Reason, ...]:
        """Returns the steps of the cells' proofs in words, the last step first."""
        reasons: dict[tuple[int, int], Reason] = {}
        for cell, number, partner in self._steps_to(cells):
            if len(reasons) == _MOST_REASONS:
                break
            if (number, partner) not in reasons:
                reasons[number, partner] = self._reason(cell, number, partner)
        return tuple(reasons.values())

    def _reason(self, cell: int, number: int, partner: int) -> Reason:
        """Puts into words the step in which `number`, which touches `cell`, has proved it together with `partner`."""
        position = self._board.grid.position
        beside = {centre + step for centre in (number, partner) for step in self._steps}
        mines = [other for other in beside if self._known[other] == MINE]
        found = {position(mine) for mine in mines if {*self._proofs[self._order[mine], 1:]} == {number, partner}}
        known = {position(mine) for mine in mines if self._order[mine] < self._order[cell]} - found
        if number == partner:
            return reason_by_number(self._board, position(cell), position(number), known | found)
        a, b = (number, partner) if self._known[cell] == MINE else (partner, number)
        return reason_by_pair(self._board, position(cell), (position(a), position(b)), known, found)

    def _steps_to(self, cells: list[int]) -> Iterator[tuple[int, int, int]]:
        """Yields these cells and then, breadth first, those that they rest on, each with its two proving numbers."""
        pending = list(cells)
        seen = set(cells)
        for cell in pending:
            _, number, partner = self._proofs[self._order[cell]].tolist()
            yield cell, number, partner
            by_number = {number + step for step in self._steps}
            by_partner = {partner + step for step in self._steps}
            only_by_number = by_number if number == partner else by_number - by_partner
            only_by_partner = by_partner if number == partner else by_partner - by_number
            # A number finds mines by its safe neighbours, and safe cells by its mines; its partner does the reverse.
            for other in only_by_number | only_by_partner:
                is_alike = self._known[other] == self._known[cell]
                is_premise = (other in only_by_number) != is_alike
                if is_premise and self._order[other] < self._order[cell] and other not in seen:
                    seen.add(other)
                    pending.append(other)


def _search(grid: Grid, solver: Solver, near: Position) -> tuple[int, set[int]] | None:
    """Looks for a safe cell by backtracking. Returns the cell and the keys of the clues that prove it."""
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
    """Returns the `count` cells that are closest to `near`, the closest first."""
    offsets = np.array(np.unravel_index(cells, grid.shape)).T - 1 - near[::-1]
    closest_first = np.argsort((offsets**2).sum(axis=1), kind="stable")
    return list(cells[closest_first[:count]].tolist())
