"""Works out each cell's "look": the byte that tells the ray caster what to draw there. `rays.py` lists the values."""

import numpy as np
from numpy.typing import NDArray

from tenliner.games.advice import CERTAIN, Advice
from tenliner.games.board import Board, Status
from tenliner.games.flood import COVERED, EXPLODED, FLAGGED, OPEN
from tenliner.games.grid import Bytes, Grid, Position
from tenliner.games.storage.settings import Settings
from tenliner.games.three_d import rays
from tenliner.games.three_d.view import Box

# The empty space around each cell is measured by erosion, in steps of these many cells. So that no cell is skipped,
# a step is at most twice the sum of those before it, plus one.
_LEAP_STEPS = (1, 1, 1, 2, 3, 6)


def looks_of(board: Board, settings: Settings, hint: Advice | None, latest: Position) -> Bytes:
    """Returns the look of every cell. A flag at `latest` is never hidden, so that a slip can be seen and undone."""
    grid = board.grid
    numbers = board.numbers
    covered = board.states == COVERED
    flagged = board.states == FLAGGED
    is_open = board.states == OPEN
    flags = grid.count_around(flagged)
    is_number = is_open & (numbers != 0)
    has_too_many = is_number & (flags > numbers)
    is_needed = is_number & ((flags != numbers) | (grid.count_around(covered) != 0))
    shown = numbers.copy()
    if settings.subtracts_flags:
        shown -= flags
        _set(shown, has_too_many, rays.TOO_MANY_FLAGS)
    looks = np.full(grid.length, rays.EMPTY, np.uint8)
    _set(looks, is_needed if settings.hides_spent_numbers else is_number, shown)
    _set(looks, covered, rays.BLOCK)
    _set(looks, flagged, rays.FLAG)
    if board.status is not Status.PLAYING:
        is_mine = board.mines != 0
        _set(looks, flagged, rays.WRONG_FLAG)
        _set(looks, is_mine, rays.MINE if board.status is Status.LOST else rays.FLAGGED_MINE)
        _set(looks, is_mine & flagged, rays.FLAGGED_MINE)
        _set(looks, board.states == EXPLODED, rays.HIT_MINE)
        if board.status is Status.WON:
            _set(looks, is_number, rays.EMPTY)
    elif settings.hides_finished_flags:
        # A flag is finished when no number beside it has to be read with it any more.
        readers = has_too_many if settings.subtracts_flags else is_needed
        is_finished = flagged & (grid.count_around(readers) == 0) & (grid.count_around(is_open) != 0)
        is_finished[grid.cell(latest)] = False
        _set(looks, is_finished, rays.EMPTY)
    if hint:
        _show_advice(looks, board, hint, shown)
    return looks


def _show_advice(looks: Bytes, board: Board, hint: Advice, numbers: Bytes) -> None:
    """Alters the looks to highlight a hint's numbers, its mines and its cell."""
    proof = [board.grid.cell(position) for position in hint.reason.numbers]
    mines = [board.grid.cell(position) for position in hint.reason.mines]
    if proof:
        # The other numbers would float in front of the hint's block, and catch the click that is meant for it.
        _set(looks, looks < rays.FLAG, rays.EMPTY)
    looks[proof] = numbers[proof] | rays.HINTED
    looks[mines] = np.where(board.states[mines] == FLAGGED, rays.FLAG, rays.SURE_MINE)
    percentages = hint.percentages()
    if percentages is not None:
        _set(looks, (percentages == CERTAIN) & (board.states == COVERED), rays.SURE_MINE)
    cell = hint.marked_cell
    if cell:
        looks[board.grid.cell(cell)] = (rays.FLAG if board.state(cell) == FLAGGED else rays.BLOCK) | rays.HINTED


def within(grid: Grid, array: Bytes, box: Box) -> Bytes:
    """Returns a view of the part of the array that is inside the box, indexed [z, y, x]."""
    return grid.inside(array)[tuple(map(slice, box.low[::-1], box.high[::-1]))]


def cut_out(grid: Grid, looks: Bytes, box: Box) -> Bytes:
    """Returns the looks inside the box, on a grid of the box's size.

    Each empty cell also gets its distance to the nearest cell that is not empty, roughly. A ray may leap that far from
    it.
    """
    part = Grid(box.size)
    result = part.filled(within(grid, looks, box), rays.EMPTY)
    is_clear = result == rays.EMPTY
    for step in _LEAP_STEPS:
        for shift in (step * stride for stride in part.strides):
            before = is_clear.copy()
            is_clear[shift:] &= before[:-shift]
            is_clear[:-shift] &= before[shift:]
        if not is_clear.any():
            break
        result += is_clear.view(np.uint8) * np.uint8(step)
    return result


def _set(array: Bytes, where: NDArray[np.bool_], value: Bytes | int) -> None:
    """Does `array[where] = value`, or `value[where]` if the value is an array."""
    # On a million cells, arithmetic is ten times as fast as indexing by a mask.
    array += (np.asarray(value, np.uint8) - array) * where.view(np.uint8)
