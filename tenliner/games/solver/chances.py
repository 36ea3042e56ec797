"""Each covered cell's exact chance of a mine, when every layout that fits the numbers is as likely as the next.

Cells that touch the same numbers are a group. The groups are filled in turn, and layouts that leave the same needs
behind are counted together: so the work grows with the width of a frontier, and hardly with its length.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.solver.deduction import MINE, NUMBER, UNKNOWN
from tenliner.games.solver.solver import Solver

PATIENCE = 1.0
# By the grid's cells. One that is open has 0.
Chances = NDArray[np.float64]
# The mines still needed by each number that has been begun and not finished.
_Needs = frozenset[tuple[int, int]]
# For some needs: by the mines used so far, how many layouts.
_Layer = dict[_Needs, Counter[int]]


class TooSlowError(Exception):
    pass


@dataclass(frozen=True)
class _Group:
    cells: list[int]
    # For each of its numbers: the mines that it needs in all, and the cells that it has in later groups.
    numbers: dict[int, tuple[int, int]]

    def fillings(self, needs: _Needs) -> Iterator[tuple[int, int, _Needs]]:
        """Each count of mines that it can take, in how many ways, and what is needed afterwards."""
        others = dict(needs)
        own = [(number, others.pop(number, needed), later) for number, (needed, later) in self.numbers.items()]
        fewest = max(0, *(needed - later for _, needed, later in own))
        for mines in range(fewest, min(len(self.cells), *(needed for _, needed, _ in own)) + 1):
            left = ((number, needed - mines) for number, needed, later in own if later)
            yield mines, comb(len(self.cells), mines), frozenset((*others.items(), *left))


def find_chances(board: Board, patience: float = PATIENCE) -> Chances:
    """Raises TooSlowError after so many seconds."""
    counting = _Counting(time.monotonic() + patience)
    solver = Solver(board.grid, board.states == OPEN, board.numbers, board.mine_count, board.engine, False)
    solver.deduce()
    groups = counting.groups(solver, board.grid.steps.tolist())
    chances: Chances = np.where(solver.known == MINE, 1.0, 0.0)
    is_unknown = solver.known == UNKNOWN
    rest = int(np.count_nonzero(is_unknown)) - sum(len(each.cells) for each in groups)
    chances[is_unknown], shares = counting.shares(groups, solver.mines_left, rest)
    for group, share in zip(groups, shares, strict=True):
        chances[group.cells] = share
    return chances


class _Counting:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooSlowError

    def groups(self, solver: Solver, steps: list[int]) -> list[_Group]:
        """In an order that finishes each number soon after it is begun."""
        numbers_of: dict[int, list[int]] = defaultdict(list)
        room: Counter[int] = Counter()
        for number in np.flatnonzero((solver.known == NUMBER) & (solver.unknown != 0)).tolist():
            self._check_time()
            bits = int(solver.unknown[number])
            room[number] = bits.bit_count()
            for cell in (number + step for index, step in enumerate(steps) if bits >> index & 1):
                numbers_of[cell].append(number)
        cells_of: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for cell, numbers in numbers_of.items():
            cells_of[tuple(numbers)].append(cell)
        keys_of: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        for key in cells_of:
            for number in key:
                keys_of[number].append(key)
        groups, begun = [], set[int]()
        while cells_of:
            self._check_time()
            nearly_done = min(begun, key=room.__getitem__) if begun else next(iter(cells_of))[0]
            key = min(
                (each for each in keys_of[nearly_done] if each in cells_of), key=lambda each: len({*each} - begun)
            )
            cells = cells_of.pop(key)
            room.subtract(dict.fromkeys(key, len(cells)))
            begun = {number for number in (*begun, *key) if room[number]}
            groups.append(_Group(cells, {number: (int(solver.needed[number]), room[number]) for number in key}))
        return groups

    def shares(self, groups: list[_Group], mines: int, rest: int) -> tuple[float, list[float]]:
        """The chance for the `rest` of the cells, which touch no number, and that for each group."""
        layers = self._forwards(groups, mines)
        ends = layers.pop()[frozenset()]
        # In proportion to comb(rest, mines - used), which is itself far too large on a big grid.
        most = max(ends)
        weights = Counter({used: perm(mines, used) * perm(rest - mines + most, most - used) for used in ends})
        total = sum(ends[used] * weights[used] for used in ends)
        elsewhere = sum(ends[used] * weights[used] * (mines - used) for used in ends)
        after: _Layer = {frozenset(): weights}
        shares = []
        for group in reversed(groups):
            after, held = self._backwards(group, layers.pop(), after)
            shares.append(held / (total * len(group.cells)))
        return elsewhere / (total * max(rest, 1)), shares[::-1]

    def _forwards(self, groups: list[_Group], most: int) -> list[_Layer]:
        layers: list[_Layer] = [{frozenset(): Counter({0: 1})}]
        for group in groups:
            layer: _Layer = defaultdict(Counter)
            for needs, counts in layers[-1].items():
                self._check_time()
                for mines, ways, left in group.fillings(needs):
                    for used, count in counts.items():
                        if used + mines <= most:
                            layer[left][used + mines] += count * ways
            layers.append(layer)
        return layers

    def _backwards(self, group: _Group, before: _Layer, after: _Layer) -> tuple[_Layer, int]:
        """`after` has the ways to go on from beyond the group. Gives those from before it, and its mines in all."""
        ways_on: _Layer = defaultdict(Counter)
        held = 0
        for needs, counts in before.items():
            self._check_time()
            for mines, ways, left in group.fillings(needs):
                for used, count in counts.items() if left in after else ():
                    if onwards := ways * after[left][used + mines]:
                        ways_on[needs][used] += onwards
                        held += count * onwards * mines
        return ways_on, held
