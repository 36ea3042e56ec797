"""Where the player is looking from and at what, and the glides from one view to the next."""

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
from tenliner.games.storage.folder import Record
from tenliner.games.three_d.camera import Camera, distance_to_see
from tenliner.games.three_d.view import Box, View

_ORBIT_PER_PICTURE = 1.2 * math.pi
_ZOOM_PER_NOTCH = 0.87
_GLIDE_SECONDS = 0.35
# The picture stays coarse for this long after the camera has moved, as more movement is likely.
_SETTLING_SECONDS = 0.12
_TURNS = sorted(
    itertools.product((0.3 * step for step in range(-10, 11)), (0, 0.3, -0.3, 0.7, -0.7, -1.2)),
    key=lambda turn: math.hypot(*turn),
)


class Viewer:
    """`camera` and `view` are where it is going; `now` is where it has got to."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.camera, self.view = Camera.whole_grid(size), View(tuple(side // 2 for side in size))
        self._glide_from = self.camera, 0.0
        self._glide_start = self._moved_at = -math.inf

    @property
    def box(self) -> Box:
        return self.view.box(self.size)

    @property
    def is_moving(self) -> bool:
        return time.monotonic() < max(self._glide_start + _GLIDE_SECONDS, self._moved_at + _SETTLING_SECONDS)

    def now(self) -> tuple[Camera, float]:
        """The camera, and how far apart the blocks are from 0 to 1."""
        share, spread = (time.monotonic() - self._glide_start) / _GLIDE_SECONDS, float(self.view.is_exploded)
        if share >= 1:
            return self.camera, spread
        eased, (camera, earlier) = share * share * (3 - 2 * share), self._glide_from
        return camera.part_way_to(self.camera, eased), earlier + (spread - earlier) * eased

    def pan(self, right: float, down: float) -> None:
        """By a drag across these shares of the picture."""
        self._move(self.camera.panned(right, down))

    def orbit(self, right: float, down: float) -> None:
        self._move(self.camera.orbited(right * _ORBIT_PER_PICTURE, down * _ORBIT_PER_PICTURE))

    def zoom_to(self, zoom: float, towards: Position | None = None) -> None:
        point = tuple(along + 0.5 for along in towards) if towards else None
        self._move(self.camera.zoomed(zoom, point, self.box.centre))

    def zoom_by(self, notches: float, towards: Position | None) -> None:
        self.zoom_to(replace(self.camera, distance=self.camera.distance * _ZOOM_PER_NOTCH**notches).zoom, towards)

    def cursor_step(self, right: int, down: int, away: int) -> Position:
        """Along the axis that looks most like that way. The arrows stay within a slice."""
        size, view = self.size, self.view
        depth = view.slice_axis if view.slice_axis is not None else 2 if size[2] == 1 else None
        orders = (order for order in itertools.permutations(range(3)) if depth in (None, order[2]))
        axes = self.camera.axes
        best = max(orders, key=lambda order: abs(axes[0][order[0]]) + abs(axes[1][order[1]]))
        step = [0, 0, 0]
        for way, axis, amount in zip(axes, best, (right, down, away), strict=True):
            step[axis] = amount if axis == view.slice_axis or way[axis] > 0 else -amount
        return tuple(step)

    def follow(self, position: Position, is_in_picture: bool) -> None:
        """Keeps the cursor in view."""
        axis = self.view.slice_axis
        if not self.box.holds(position) or (axis is not None and position[axis] != self.view.centre[axis]):
            self.change(centre=position)
        if not is_in_picture or self.camera.lone_cell:
            self._glide(replace(self.camera, target=tuple(along + 0.5 for along in position)), self.view)

    def stop(self) -> None:
        self._moved_at = -math.inf

    def toggle_exploded(self) -> None:
        self.change(is_exploded=not self.view.is_exploded)

    def change(self, **changes: Any) -> None:
        """Changes the view. The camera keeps its place beside whatever is shown."""
        view = replace(self.view, **changes)
        box, camera = view.box(self.size), self.camera
        if view.focus_side != self.view.focus_side:
            camera = replace(camera, distance=distance_to_see((view.focus_side,) * 3) if view.focus_side else math.inf)
        follows = view.focus_side or self.view.focus_side
        target = tuple(
            new if new != old and (follows or axis == view.slice_axis or not camera.zoom) else kept
            for axis, (new, old, kept) in enumerate(zip(box.centre, self.box.centre, camera.target, strict=True))
        )
        self._glide(replace(camera, target=box.centre if camera != self.camera else target), view)

    def slice_along(self, axis: int | None, through: Position) -> None:
        """Turns to the layers if they would be seen edge on."""
        self.change(slice_axis=axis, centre=self.view.centre if self.view.focus_side else through)
        if axis is not None and abs(self.camera.axes[2][axis]) < 0.88:
            yaw, pitch = ((-1.2, 0.3), (-0.2, 1.15), (-0.35, 0.3))[axis]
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
        """Finds a sight that rates 1, or the best there is. It tries other angles, then a focus box, then one layer."""
        focused = replace(self.view, centre=position, slice_axis=None, focus_side=5)
        close = replace(self.camera, target=focused.box(self.size).centre, distance=distance_to_see((5, 5, 5)))
        views = (focused, replace(focused, is_exploded=True), replace(focused, slice_axis=2, thickness=1))
        best = 0.0, self.camera, self.view
        for camera, view in ((self.camera, self.view), *((close, view) for view in views)):
            for turned in (camera.orbited(*turn) for turn in _TURNS):
                if best[0] < 1 and (rating := rate(turned, view)) > best[0]:
                    best = rating, turned, view
        self._glide(*best[1:])

    def record(self) -> Record:
        camera = {name: value for name, value in asdict(self.camera).items() if name != "size"}
        return {"camera": camera, **asdict(self.view)}

    def restore(self, record: Record) -> None:
        """A record that makes no sense costs only the view, not the game."""
        with suppress(ValidationError, LookupError, TypeError, ValueError):
            camera, view = convert({**record["camera"], "size": self.size}, Camera), convert(record, View)
            if Grid(self.size).contains(view.centre):
                self.camera, self.view = camera, view

    def _move(self, camera: Camera) -> None:
        self.camera, self._moved_at = camera, time.monotonic()

    def _glide(self, camera: Camera, view: View) -> None:
        if camera != self.camera or view.is_exploded != self.view.is_exploded:
            self._glide_from, self._glide_start = self.now(), time.monotonic()
        self.camera, self.view = camera, view
