"""A scene is everything that one picture of the grid depends on.

It projects points, picks cells and calls the ray caster.
"""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tenliner.compiling import compile_with_callers, compiled
from tenliner.games.advice import CERTAIN
from tenliner.games.grid import Bytes, Grid, Position
from tenliner.games.three_d import rays
from tenliner.games.three_d.camera import FOCAL_LENGTH, Camera, Point, Vector
from tenliner.games.three_d.looks import cut_out, within
from tenliner.games.three_d.schemes import Scheme, palette
from tenliner.games.three_d.sprites import sprites
from tenliner.games.three_d.view import Box
from tenliner.games.ui.window import Pixel

Pixels = NDArray[np.uint32]

# The light travels in this direction, given in the picture's right, down and forward.
_LIGHT = np.array((0.5, 0.68, 0.54))
# This cell stands for the hovered cell when there is none. It is no neighbour of any real cell.
_NOWHERE = (-9, -9, -9)
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
# Two cells crowd each other if their middles are less than this many cells apart in the picture.
_SMALLEST_GAP = 0.65
# These are the middles of the quarters of a face that runs from -1 to 1.
_FACE_SAMPLES = np.array(list(itertools.product((-0.5, 0.5), repeat=2)))

compile_with_callers(*rays.HELPERS, fastmath=True, forceinline=True)


class Contents:
    """The cells to be drawn, which are those of `looks` inside the box.

    `part` is a grid of the box's size, and `part_looks` and `part_percents` are the ray caster's arrays on that grid.
    """

    def __init__(self, grid: Grid, looks: Bytes, box: Box, percents: Bytes | None = None) -> None:
        self.grid = grid
        self.looks = looks
        self.box = box
        self.percents = percents
        self.part = Grid(box.size)
        self.part_looks = cut_out(grid, looks, box)
        self.part_percents = self.part.filled(0 if percents is None else within(grid, percents, box) % CERTAIN)

    def look(self, position: Position) -> int:
        return int(self.looks[self.grid.cell(position)]) & ~rays.HINTED

    def is_number(self, position: Position) -> bool:
        return self.look(position) < rays.FLAG

    def nearest_to(self, point: Point) -> Position | None:
        """Returns the cell nearest to a point, among those that have something to draw."""
        # Looking close by first usually spares a search of the whole grid.
        for reach in (2, max(self.grid.size)):
            near = Box.around(tuple(map(int, point)), reach)
            box = Box(tuple(map(max, near.low, self.box.low)), tuple(map(min, near.high, self.box.high)))
            cells = np.argwhere(within(self.grid, self.looks, box).T < rays.EMPTY) + box.low
            if len(cells):
                distances = ((cells + 0.5 - point) ** 2).sum(axis=1)
                return tuple(cells[distances.argmin()].tolist())
        return None


@dataclass(frozen=True)
class Scene:
    """A picture of `size` pixels. Equal scenes give equal pictures."""

    contents: Contents
    camera: Camera
    scheme: Scheme
    size: Pixel
    # These say how far the exploded view and the blast of a mine have got, from 0 to 1.
    spread: float = 0.0
    blast: float = 0.0
    blast_centre: Position = (0, 0, 0)
    hovered: Position | None = None
    # A lifted scene is a few cells to draw over the picture. They are small, so that none hides another, and unfogged.
    is_lifted: bool = False

    @property
    def focal_length(self) -> float:
        # The blocks seem to move apart because they shrink within their cells while the grid grows in the picture.
        return FOCAL_LENGTH * min(self.size) * (1 + 0.1 * self.spread)

    @property
    def half_block(self) -> float:
        return 0.22 if self.is_lifted else 0.5 - 0.28 * self.spread

    @property
    def disc_radius(self) -> float:
        return 0.28 if self.is_lifted else 0.23 - 0.03 * self.spread

    @property
    def hovered_number(self) -> Position | None:
        return self.hovered if self.hovered and self.contents.is_number(self.hovered) else None

    def project(self, points: Vector) -> tuple[Vector, Vector]:
        """Returns the pixel and the depth of each point."""
        seen = (points - self.camera.eye) @ self.camera.axes.T
        depths = seen[..., 2]
        offsets = seen[..., :2] / np.maximum(depths, 1e-3)[..., None] * self.focal_length
        return offsets + np.array(self.size) / 2, depths

    def corners(self, box: Box) -> tuple[Vector, Vector]:
        """Returns the pixels and the depths of a box's eight corners."""
        return self.project(box.low + _CORNERS * np.array(box.size, float))

    def pixel_of(self, position: Position) -> Pixel:
        x, y = self.project(np.add(position, 0.5))[0]
        return int(x), int(y)

    def pick(self, pixel: Pixel) -> Position | None:
        """Returns the cell that is drawn at a pixel. It paints that one pixel, so it always agrees with the picture."""
        if not (0 <= pixel[0] < self.size[0] and 0 <= pixel[1] < self.size[1]):
            return None
        shot = self.shot
        shot = shot._replace(centre_x=shot.centre_x - pixel[0], centre_y=shot.centre_y - pixel[1])
        cell = self.paint(np.zeros((1, 1), np.uint32), shot, (0, 0, 1, 1))
        if cell < 0:
            return None
        position_in_box = self.contents.part.position(cell)
        return tuple(np.add(position_in_box, self.contents.box.low).tolist())

    def shows(self, position: Position) -> bool:
        """Returns whether the middle of a cell can be seen."""
        return self.pick(self.pixel_of(position)) == position

    def frames(self, position: Position) -> bool:
        """Returns whether a cell lies well inside the picture, be it covered or not."""
        pixel, depth = self.project(np.add(position, 0.5))
        return bool(depth > self.camera.cut) and all(np.abs(pixel / self.size - 0.5) < 0.45)

    def crowds(self, position: Position, other: Position) -> bool:
        """Returns whether a cell, if it were lifted over the picture, would cover much of the other."""
        pixels, depths = self.project(np.add([position, other], 0.5))
        return bool(math.dist(*pixels) * depths.min() < _SMALLEST_GAP * self.focal_length)

    def visible_area(self, block: Position) -> float:
        """Estimates how much of a block can be seen, by sampling its faces. A whole face, seen squarely, counts 1."""
        centre = np.add(block, 0.5)
        to_eye = self.camera.eye - centre
        area = 0.0
        for axis in range(3):
            points = np.insert(_FACE_SAMPLES, axis, np.sign(to_eye[axis]), axis=1)
            pixels, _ = self.project(centre + self.half_block * points)
            seen = sum(self.pick((int(x), int(y))) == block for x, y in pixels)
            foreshortening = max(0.0, abs(to_eye[axis]) - self.half_block) / math.hypot(*to_eye)
            area += foreshortening * seen / len(pixels)
        return area

    def lifted(self, box: Box, has_numbers: bool = True) -> "Scene":
        """Returns a scene of just the cells in the box, to be drawn over this one."""
        whole = self.contents
        box = box.within(self.camera.size)
        contents = Contents(whole.grid, whole.looks, box, whole.percents)
        if not has_numbers:
            is_number = contents.part_looks & ~np.uint8(rays.HINTED) < rays.FLAG
            contents.part_looks[is_number] = rays.EMPTY
        return replace(self, contents=contents, is_lifted=True)

    def shrunk(self, factor: int) -> "Scene":
        width, height = self.size
        return replace(self, size=(math.ceil(width / factor), math.ceil(height / factor)))

    def paint(self, pixels: Pixels, shot: rays.Shot, area: tuple[int, int, int, int], shares: int = 1) -> int:
        """Runs `rays.paint` on this scene's cells."""
        depth, height, width = self.contents.part.shape
        cells = self.contents.part_looks, self.contents.part_percents
        stage = rays.Stage(*cells, (width, height, depth), palette(self.scheme), sprites())
        return int(compiled(rays.paint, fastmath=True)(pixels, stage, shot, area, shares))

    @cached_property
    def shot(self) -> rays.Shot:
        """The camera and the effects in the form that the ray caster takes."""
        box = self.contents.box
        camera = self.camera
        # The ray caster's array starts one cell before the box, because of its margin.
        origin = np.subtract(box.low, 1)
        axes = camera.axes
        _, depths = self.corners(box)
        fog_start = max(float(depths.min()), camera.cut)
        fog_length = max(6.0, min(float(depths.max()) - fog_start, 3 * camera.distance))
        # In a single layer every number would be dimmed, which tells nothing.
        is_thick = np.greater(box.size, 1) & (not self.is_lifted)
        diagonal = math.hypot(*camera.size)
        return rays.Shot(
            eye=_triple(camera.eye - origin),
            right=_triple(axes[0]),
            down=_triple(axes[1]),
            forward=_triple(axes[2]),
            light=_triple(_LIGHT @ axes),
            centre_x=self.size[0] / 2,
            centre_y=self.size[1] / 2,
            pixel=1 / self.focal_length,
            cut=camera.cut,
            fog_start=fog_start,
            fog_rate=0.0 if self.is_lifted else 1 / fog_length,
            half_block=self.half_block,
            disc_radius=self.disc_radius,
            whole_from=_triple(box.low - origin + (is_thick & np.greater(box.low, 0))),
            whole_to=_triple(box.high - origin - (is_thick & np.less(box.high, camera.size))),
            hovered=_triple(np.add(self.hovered or _NOWHERE, 0.5) - origin),
            hovers_number=bool(self.hovered_number),
            blast=_triple(np.add(self.blast_centre, 0.5) - origin),
            blast_radius=1.3 * diagonal * self.blast,
            blast_front=0.3 * diagonal,
        )


def _triple(vector: Vector) -> rays.Triple:
    return float(vector[0]), float(vector[1]), float(vector[2])
