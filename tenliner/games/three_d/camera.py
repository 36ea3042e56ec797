"""The camera. The grid stands still, with x to the right, y down and z away; block (0, 0, 0) spans 0 to 1."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tenliner.games.grid import Position
from tenliner.games.presets import Size
from tenliner.games.storage.folder import Finite

Vector = NDArray[np.float64]
Point = tuple[Finite, ...]

# The focal length, in widths or heights of the picture, whichever is less.
FOCAL_LENGTH = 1.3
_MARGIN = 1.06
_STEEPEST = math.radians(89)


def distance_to_see(size: Size) -> float:
    """From how far a box of this size fits the picture at any angle."""
    return math.hypot(*size) / 2 * math.hypot(1, 2 * FOCAL_LENGTH) * _MARGIN


NEAREST = distance_to_see((1, 1, 1))
# From this near, the block that is looked at is shown alone.
_ALONE = 1.3 * NEAREST


@dataclass(frozen=True)
class Camera:
    size: Size
    target: Point
    yaw: Finite
    pitch: Finite
    distance: Finite

    def __post_init__(self) -> None:
        within = (min(max(float(along), 0.0), float(side)) for along, side in zip(self.target, self.size, strict=True))
        object.__setattr__(self, "target", tuple(within))
        object.__setattr__(self, "pitch", min(max(self.pitch, -_STEEPEST), _STEEPEST))
        object.__setattr__(self, "distance", min(max(self.distance, NEAREST), distance_to_see(self.size)))

    @classmethod
    def whole_grid(cls, size: Size) -> "Camera":
        yaw, pitch = (-0.2, 0.2) if size[2] == 1 else (-0.6, 0.45)
        return cls(size, tuple(side / 2 for side in size), yaw, pitch, math.inf)

    @property
    def axes(self) -> Vector:
        """The rows are the picture's right, down and forward."""
        (sin_yaw, cos_yaw), (sin_pitch, cos_pitch) = ((math.sin(it), math.cos(it)) for it in (self.yaw, self.pitch))
        right = (cos_yaw, 0, -sin_yaw)
        down = (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch)
        return np.array((right, down, (sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch)))

    @property
    def eye(self) -> Vector:
        eye: Vector = self.target - self.distance * self.axes[2]
        return eye

    @property
    def cut(self) -> float:
        """Blocks nearer than this are left out, so that the camera can go inside the grid."""
        return min(3.0, 0.7 * self.distance)

    @property
    def lone_cell(self) -> Position | None:
        cell = tuple(min(int(along), side - 1) for along, side in zip(self.target, self.size, strict=True))
        return cell if self.distance < _ALONE else None

    @property
    def zoom(self) -> float:
        """From 0, the whole grid, to 1, one block."""
        farthest = distance_to_see(self.size)
        return math.log(farthest / self.distance) / math.log(farthest / NEAREST)

    def zoomed(self, zoom: float, towards: Point | None = None, home: Point | None = None) -> "Camera":
        """Going in ends at `towards`; going out drifts back to `home`, or the middle."""
        farthest = distance_to_see(self.size)
        distance = farthest * (NEAREST / farthest) ** min(max(zoom, 0), 1)
        if distance > self.distance:
            fixed, share = np.array(home or np.divide(self.size, 2)), (farthest - distance) / (farthest - self.distance)
        else:
            fixed, share = np.array(towards or self.target), (distance - NEAREST) / max(self.distance - NEAREST, 1e-9)
        return replace(self, distance=distance, target=tuple(fixed + (self.target - fixed) * share))

    def orbited(self, yaw: float, pitch: float) -> "Camera":
        return replace(self, yaw=(self.yaw + yaw) % math.tau, pitch=self.pitch + pitch)

    def panned(self, right: float, down: float) -> "Camera":
        """The grid slides by these shares of the picture."""
        shift = (right, down) @ self.axes[:2] * self.distance / FOCAL_LENGTH
        return replace(self, target=tuple(self.target - shift))

    def part_way_to(self, other: "Camera", share: float) -> "Camera":
        target = tuple(mine + (theirs - mine) * share for mine, theirs in zip(self.target, other.target, strict=True))
        shortest_turn = math.remainder(other.yaw - self.yaw, math.tau)
        turned = self.orbited(shortest_turn * share, (other.pitch - self.pitch) * share)
        return replace(turned, target=target, distance=self.distance * (other.distance / self.distance) ** share)
