"""Holds the player's camera and view, and animates the glide from one to the next."""

import itertools
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from msgspec import ValidationError, convert

from tenliner.games.grid import Grid, Position
from tenliner.games.presets import Size
from tenliner.games.storage.records import Record
from tenliner.games.three_d.camera import Camera, distance_to_see
from tenliner.games.three_d.view import Box, View

# A drag across the whole picture turns the camera by this many radians.
_ORBIT_PER_PICTURE = 1.2 * math.pi
# A notch of the wheel multiplies the distance by this.
_ZOOM_PER_NOTCH = 0.87
_GLIDE_SECONDS = 0.35
# The picture stays coarse for this long after the camera has moved, as more movement is likely.
_SETTLING_SECONDS = 0.12
# These changes of yaw and pitch are tried to bring a hint into sight, the smallest first.
_TURNS = sorted(
    itertools.product((0.3 * step for step in range(-10, 11)), (0, 0.3, -0.3, 0.7, -0.7, -1.2)),
    key=lambda turn: math.hypot(*turn),
)
# A turn must gain this much rating for each radian, so a block that can be seen is never swapped for its far side.
_PRICE_OF_TURNING = 0.15
_GOOD_RATING = 0.9
# A hint tilts the camera no farther than this, since a view from straight above is hard to read.
_STEEPEST_TURN = 1.1
# Layers are seen too nearly edge on if the cosine between their axis and the line of sight is below this.
_FACING = 0.88
# These are the yaw and the pitch from which the layers across X, Y and Z are seen well.
_SLICE_ANGLES = ((-1.2, 0.3), (-0.2, 1.15), (-0.35, 0.3))


class Viewer:
    """`camera` and `view` are what the player has asked for. During a glide, `now` gives what is shown so far."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.camera = Camera.whole_grid(size)
        self.view = View(tuple(side // 2 for side in size))
        self._glide_from = self.camera, 0.0
        self._glide_start = self._moved_at = -math.inf

    @property
    def box(self) -> Box:
        return self.view.box(self.size)

    @property
    def is_moving(self) -> bool:
        return time.monotonic() < max(self._glide_start + _GLIDE_SECONDS, self._moved_at + _SETTLING_SECONDS)

    def now(self) -> tuple[Camera, float]:
        """Returns the camera at this moment, and how far apart the blocks are, from 0 to 1."""
        share = (time.monotonic() - self._glide_start) / _GLIDE_SECONDS
        spread = float(self.view.is_exploded)
        if share >= 1:
            return self.camera, spread
        eased = share * share * (3 - 2 * share)
        earlier_camera, earlier_spread = self._glide_from
        return earlier_camera.part_way_to(self.camera, eased), earlier_spread + (spread - earlier_spread) * eased

    def pan(self, right: float, down: float) -> None:
        """Pans as by a drag across these fractions of the picture."""
        self._move(self.camera.panned(right, down))

    def orbit(self, right: float, down: float) -> None:
        self._move(self.camera.orbited(right * _ORBIT_PER_PICTURE, down * _ORBIT_PER_PICTURE))

    def zoom_to(self, zoom: float, towards: Position | None = None) -> None:
        point = tuple(coordinate + 0.5 for coordinate in towards) if towards else None
        self._move(self.camera.zoomed(zoom, point, self.box.centre))

    def zoom_by(self, notches: float, towards: Position | None) -> None:
        zoomed = replace(self.camera, distance=self.camera.distance * _ZOOM_PER_NOTCH**notches)
        self.zoom_to(zoomed.zoom, towards)

    def cursor_step(self, right: int, down: int, away: int) -> Position:
        """Turns a step in the picture into a step along the grid's axis that looks most like it.

        The arrows stay within a slice, or within a grid's only layer.
        """
        view = self.view
        depth_axis = view.slice_axis
        if depth_axis is None and self.size[2] == 1:
            depth_axis = 2
        # An order names the grid's axes for right, down and away.
        orders = (order for order in itertools.permutations(range(3)) if depth_axis in (None, order[2]))
        axes = self.camera.axes
        best = max(orders, key=lambda order: abs(axes[0][order[0]]) + abs(axes[1][order[1]]))
        step = [0, 0, 0]
        for way, axis, amount in zip(axes, best, (right, down, away), strict=True):
            step[axis] = amount if axis == view.slice_axis or way[axis] > 0 else -amount
        return tuple(step)

    def follow(self, position: Position, is_in_picture: bool) -> None:
        """Moves the slice, the focus box or the camera as needed to keep the cursor at `position` in view."""
        axis = self.view.slice_axis
        if not self.box.holds(position) or (axis is not None and position[axis] != self.view.centre[axis]):
            self.change(centre=position)
        if not is_in_picture or self.camera.lone_cell:
            self._glide(replace(self.camera, target=tuple(coordinate + 0.5 for coordinate in position)), self.view)

    def stop(self) -> None:
        """Notes that a drag has ended, so that the picture can be made sharp at once."""
        self._moved_at = -math.inf

    def toggle_exploded(self) -> None:
        self.change(is_exploded=not self.view.is_exploded)

    def change(self, **changes: Any) -> None:
        """Changes the view. The camera keeps its place beside whatever is shown."""
        view = replace(self.view, **changes)
        box = view.box(self.size)
        camera = self.camera
        if view.focus_side != self.view.focus_side:
            camera = replace(camera, distance=distance_to_see((view.focus_side,) * 3) if view.focus_side else math.inf)
        if camera != self.camera:
            self._glide(replace(camera, target=box.centre), view)
            return
        has_focus = view.focus_side or self.view.focus_side
        target = list(camera.target)
        for axis, centre in enumerate(box.centre):
            follows = has_focus or axis == view.slice_axis or not camera.zoom
            if follows and centre != self.box.centre[axis]:
                target[axis] = centre
        self._glide(replace(camera, target=tuple(target)), view)

    def slice_along(self, axis: int | None, through: Position) -> None:
        """Shows a slice, and turns the camera towards it if it would be seen edge on."""
        self.change(slice_axis=axis, centre=self.view.centre if self.view.focus_side else through)
        if axis is not None and abs(self.camera.axes[2][axis]) < _FACING:
            yaw, pitch = _SLICE_ANGLES[axis]
            self._glide(replace(self.camera, yaw=yaw, pitch=pitch), self.view)

    def step_layer(self, step: int) -> None:
        axis = self.view.slice_axis
        if axis is None:
            self.slice_along(2, self.view.centre)
            return
        centre = list(self.view.centre)
        centre[axis] = min(max(centre[axis] + step, 0), self.size[axis] - 1)
        self.change(centre=tuple(centre))

    def show_whole_grid(self) -> None:
        self._glide(Camera.whole_grid(self.size), replace(self.view, slice_axis=None, focus_side=None))

    def bring_into_sight(self, position: Position, rate: Callable[[Camera, View], float]) -> None:
        """Glides to the first camera and view that rate well, or else to the best.

        It tries other angles first, then a focus box, then an exploded box, and last a single layer.
        """
        focused = replace(self.view, centre=position, slice_axis=None, focus_side=5)
        close = replace(self.camera, target=focused.box(self.size).centre, distance=distance_to_see((5, 5, 5)))
        views = (focused, replace(focused, is_exploded=True), replace(focused, slice_axis=2, thickness=1))
        starts = [(self.camera, self.view)] + [(close, view) for view in views]
        best_rating = 0.0
        best_camera = self.camera
        best_view = self.view
        for camera, view in starts:
            turned = _best_turn(camera, view, rate)
            rating = rate(turned, view)
            if rating > best_rating:
                best_rating = rating
                best_camera = turned
                best_view = view
            if rating >= _GOOD_RATING:
                break
        self._glide(best_camera, best_view)

    def step_back(self, is_far_enough: Callable[[Camera], bool]) -> None:
        """Glides straight back, without turning, until the camera is far enough or can go no farther."""
        camera = self.camera
        while camera.distance < distance_to_see(self.size) and not is_far_enough(camera):
            camera = replace(camera, distance=camera.distance / _ZOOM_PER_NOTCH)
        self._glide(camera, self.view)

    def record(self) -> Record:
        """Returns the camera and the view for a save."""
        camera = {name: value for name, value in asdict(self.camera).items() if name != "size"}
        return {"camera": camera, **asdict(self.view)}

    def restore(self, record: Record) -> None:
        """Takes the camera and the view from a save. A record that makes no sense costs only the view, not the game."""
        with suppress(ValidationError, LookupError, TypeError, ValueError):
            camera = convert({**record["camera"], "size": self.size}, Camera)
            view = convert(record, View)
            if Grid(self.size).contains(view.centre):
                self.camera = camera
                self.view = view

    def _move(self, camera: Camera) -> None:
        self.camera = camera
        self._moved_at = time.monotonic()

    def _glide(self, camera: Camera, view: View) -> None:
        if camera != self.camera or view.is_exploded != self.view.is_exploded:
            self._glide_from = self.now()
            self._glide_start = time.monotonic()
        self.camera = camera
        self.view = view


def _best_turn(camera: Camera, view: View, rate: Callable[[Camera, View], float]) -> Camera:
    """Returns the turned camera whose rating, less the price of its turn, is highest."""
    best_score = 0.0
    best_camera = camera
    for turn in _TURNS:
        price = _PRICE_OF_TURNING * math.hypot(*turn)
        if best_score >= 1 - price:
            break
        turned = camera.orbited(*turn)
        if abs(turned.pitch) > max(_STEEPEST_TURN, abs(camera.pitch)):
            continue
        score = rate(turned, view) - price
        if score > best_score:
            best_score = score
            best_camera = turned
    return best_camera
