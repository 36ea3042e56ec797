"""Caches what there is to see of a board, so that it is not worked out again for every frame."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tenliner.games.advice import Advice
from tenliner.games.board import Board
from tenliner.games.grid import Position
from tenliner.games.solver.reasons import Reason
from tenliner.games.storage.settings import Settings
from tenliner.games.three_d.camera import Camera
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.scene import Contents, Scene
from tenliner.games.three_d.view import Box, View

# A hinted block must be this many pixels wide, as a smaller one is hard to click.
_SMALLEST_HINT = 24
# It is well in sight if this much of it can be seen, counted in faces.
_AMPLE_AREA = 0.55
# A view in which the hint's cells crowd each other, or lie outside the picture, rates at most this.
_CLUTTERED_RATING = 0.9


class Scenery:
    """The looks of a board's cells. The screen makes a new Scenery when the board, a setting or the hint changes."""

    def __init__(self, board: Board, settings: Settings, hint: Advice | None, latest: Position) -> None:
        self._grid = board.grid
        self._looks = looks_of(board, settings, hint, latest)
        self._percents = hint.percentages() if hint else None
        self._latest: Contents | None = None

    def contents(self, view: View, lone_cell: Position | None = None) -> Contents:
        box = Box.around(lone_cell, 0) if lone_cell else view.box(self._grid.size)
        if not self._latest or self._latest.box != box:
            self._latest = Contents(self._grid, self._looks, box, self._percents)
        return self._latest

    def rating(self, scene: Scene, block: Position, reason: Reason) -> Callable[[Camera, View], float]:
        """Returns a function that rates, from 0 to 1, how well a camera and a view show a hint's block.

        The reason's numbers and hidden mines are drawn through whatever covers them, so they need only keep clear.
        """
        contents = cache(self.contents)
        # A long proof cannot all be kept clear; the cells that finish it can.
        distance = partial(math.dist, block)
        numbers = sorted(reason.numbers, key=distance)[:2]
        mines = sorted(reason.mines, key=distance)[:3]

        def rate(camera: Camera, view: View) -> float:
            trial = replace(scene, camera=camera, contents=contents(view, camera.lone_cell))
            trial = replace(trial, spread=float(view.is_exploded))
            _, depth = trial.project(np.add(block, 0.5))
            if trial.focal_length < _SMALLEST_HINT * depth or not trial.shows(block):
                return 0
            lifted = numbers + [mine for mine in mines if not trial.shows(mine)]
            is_crowded = any(trial.crowds(*pair) for pair in itertools.combinations([block, *lifted], 2))
            is_clear = not is_crowded and all(map(trial.frames, numbers))
            rating = min(1.0, trial.visible_area(block) / _AMPLE_AREA)
            return rating if is_clear else rating * _CLUTTERED_RATING

        return rate
