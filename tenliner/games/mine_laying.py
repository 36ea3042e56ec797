"""Where the mines go, once the first click is known."""

import math
import time
from collections.abc import Callable

import numpy as np

from tenliner.basic.errors import TenlinerError
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.grid import Bytes, Grid, Position
from tenliner.games.options import Setup
from tenliner.games.solver.deduction import NO_ROOM
from tenliner.games.solver.solver import Solver

# Is told how much of the allowed time has gone, from 0 to 1. It may raise to cancel the work.
Progress = Callable[[float], None]

_PATIENCE = 1.6
_PATIENCE_PER_CELL = 15e-6
# Between two looks at the clock.
_MOVES_AT_ONCE = 50
# A board that still needs mending after so many rounds is likely going in circles.
_ROUNDS = 60


class GuessNeededError(TenlinerError):
    """There is no board that logic alone can clear, or none was found in time."""


def lay_mines(
    setup: Setup, first: Position, seed: int, engine: Engine = INTERPRETED, progress: Progress = lambda _: None
) -> Bytes:
    grid = Grid(setup.size)
    # The raw bits of a numpy generator, unlike its distributions, are the same in every version.
    random = np.random.PCG64(seed)
    clear = grid.corners() if setup.safe_corners else []
    safe_cells = grid.cell_count - setup.mines
    if not setup.no_guess or safe_cells <= 1:
        if setup.opens_area and len(wider := {first, *clear, *grid.neighbours(first)}) <= safe_cells:
            clear = list(wider)
        return _scatter(grid, setup.mines, [first, *clear] if safe_cells else [], random)
    if reason := why_guesses_are_forced(setup):
        raise GuessNeededError(reason)
    # Two cells across a side of 2 touch the same numbers, so they must be alike: one layer is solved and doubled.
    layer = Grid(tuple(1 if side == 2 else side for side in setup.size))
    first, *clear = (tuple(map(min, position, (side - 1 for side in layer.size))) for position in (first, *clear))
    mines_in_layer = setup.mines * layer.cell_count // grid.cell_count
    mines = _without_guesses(layer, mines_in_layer, first, clear, random, engine, progress)
    return grid.filled(layer.inside(mines))


def why_guesses_are_forced(setup: Setup) -> str | None:
    """The reason, if it can be told without a search that every such board needs a guess."""
    safe_cells = math.prod(setup.size) - setup.mines
    alike = 2 ** setup.size.count(2)
    if safe_cells <= 1:
        return None
    if safe_cells < math.prod(min(side, 2) for side in setup.size):
        return "With so many mines, every board needs a guess."
    if setup.mines % alike:
        return f"With a side of 2, guesses are forced unless the mines are a multiple of {alike}."
    return None


def _scatter(grid: Grid, count: int, clear: list[Position], random: np.random.PCG64) -> Bytes:
    keys = random.random_raw(grid.cell_count) >> np.uint64(1)
    keys[np.flatnonzero(grid.inside(grid.marked(clear)))] = 1 << 63
    mines = np.zeros(grid.cell_count, np.uint8)
    mines[np.argpartition(keys, count - 1)[:count]] = 1
    return grid.filled(mines.reshape(grid.size[::-1]))


def _without_guesses(
    grid: Grid,
    count: int,
    first: Position,
    clear: list[Position],
    random: np.random.PCG64,
    engine: Engine,
    progress: Progress,
) -> Bytes:
    # Unless the first number is a zero, the second click is a guess.
    clear = list({first, *grid.neighbours(first), *clear})
    if count > grid.cell_count - len(clear):
        raise GuessNeededError("With so many mines, a game that starts there needs a guess.")
    opened, barred = grid.marked([first]), grid.marked(clear) | grid.filled(0, margin=1)
    start, patience = 0.0, _PATIENCE + _PATIENCE_PER_CELL * grid.cell_count
    while True:
        mines = _scatter(grid, count, clear, random)
        # Moving a mine can spoil an earlier proof, so only a round that moves none shows that the board is good.
        for _ in range(_ROUNDS):
            solver = Solver(grid, opened, grid.count_around(mines), count, engine, reads_numbers=True)
            total, moves = 0, _MOVES_AT_ONCE
            while moves == _MOVES_AT_ONCE:
                if (spent := (time.monotonic() - start) / patience if start else 0) > 1:
                    raise GuessNeededError("No board without guesses was found for so many mines.")
                progress(spent)
                moves = solver.deduce_moving_mines(mines, barred, _MOVES_AT_ONCE, int(random.random_raw()))
                total += moves
                # The first call may have had to compile the solver, which is no sign of a hopeless search.
                start = start or time.monotonic()
            if moves == NO_ROOM:
                break
            if not total:
                return mines
