"""Which part of the grid is shown."""

from dataclasses import dataclass
from typing import Literal

from tenliner.games.grid import Position
from tenliner.games.presets import Size

FOCUS_SIDES = (3, 5, 7)
THICKNESSES = (1, 3)


@dataclass(frozen=True)
class Box:
    """From `low` up to, but without, `high`."""

    low: Position
    high: Position

    @classmethod
    def around(cls, position: Position, reach: int) -> "Box":
        return cls(tuple(along - reach for along in position), tuple(along + reach + 1 for along in position))

    @property
    def size(self) -> Size:
        return tuple(high - low for low, high in zip(self.low, self.high, strict=True))

    @property
    def centre(self) -> tuple[float, ...]:
        return tuple((low + high) / 2 for low, high in zip(self.low, self.high, strict=True))

    def within(self, size: Size) -> "Box":
        return Box(tuple(max(0, low) for low in self.low), tuple(map(min, self.high, size)))

    def holds(self, position: Position) -> bool:
        return all(low <= along < high for low, along, high in zip(self.low, position, self.high, strict=True))


@dataclass(frozen=True)
class View:
    """A slice and a focus box both lie around `centre`. With both, the slice is of the box."""

    centre: Position
    is_exploded: bool = False
    slice_axis: Literal[0, 1, 2] | None = None
    thickness: Literal[1, 3] = 1
    focus_side: Literal[3, 5, 7] | None = None

    def box(self, size: Size) -> Box:
        sides = [self.thickness if axis == self.slice_axis else self.focus_side or 2 * max(size) for axis in range(3)]
        spans = [
            (max(0, at - side // 2), min(most, at + side // 2 + 1))
            for at, side, most in zip(self.centre, sides, size, strict=True)
        ]
        return Box(*zip(*spans, strict=True))
