"""Cells in 2 or 3 dimensions, laid out in one flat array with a margin, so that a neighbour is a fixed step away."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tenliner.games.presets import Size

# x, y and in 3D z, each from 0.
Position = tuple[int, ...]
Bytes = NDArray[np.uint8]
Cells = NDArray[np.int32]
_Array = TypeVar("_Array", bound=NDArray[Any])


class Grid:
    """A `cell` is an index into an array of `length` items; a `position` is what the player sees."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.cell_count = math.prod(size)
        self.shape = tuple(side + 2 for side in reversed(size))
        self.length = math.prod(self.shape)
        self.strides = tuple(math.prod(side + 2 for side in size[:axis]) for axis in range(len(size)))
        self.directions = self.directions_within(1)
        self.steps: Cells = np.array([self.step(direction) for direction in self.directions], np.int32)

    def directions_within(self, reach: int) -> list[Position]:
        """In reading order, so the list reversed holds the opposite of each."""
        spans = [range(-reach, reach + 1) if side > 1 else range(1) for side in reversed(self.size)]
        return [direction[::-1] for direction in itertools.product(*spans) if any(direction)]

    def step(self, direction: Position) -> int:
        return sum(along * stride for along, stride in zip(direction, self.strides, strict=True))

    def contains(self, position: Position) -> bool:
        return all(0 <= along < side for along, side in zip(position, self.size, strict=True))

    def cell(self, position: Position) -> int:
        if not self.contains(position):
            raise IndexError(f"{position} is outside {self.size}")
        return self.step(position) + sum(self.strides)

    def position(self, cell: int) -> Position:
        return tuple(int(cell) // stride % (side + 2) - 1 for stride, side in zip(self.strides, self.size, strict=True))

    def positions(self) -> Iterator[Position]:
        return (position[::-1] for position in itertools.product(*map(range, reversed(self.size))))

    def neighbours(self, position: Position) -> list[Position]:
        around = (self.position(cell) for cell in self.cell(position) + self.steps)
        return [neighbour for neighbour in around if self.contains(neighbour)]

    def corners(self) -> list[Position]:
        return list(itertools.product(*({0, side - 1} for side in self.size)))

    def inside(self, array: _Array) -> _Array:
        """A view without the margin, indexed [y, x] or [z, y, x]."""
        view: _Array = array.reshape(self.shape)[(slice(1, -1),) * len(self.shape)]  # type: ignore[assignment]
        return view

    def filled(self, inside: Any, margin: int = 0) -> Bytes:
        array = np.full(self.length, margin, np.uint8)
        self.inside(array)[...] = inside
        return array

    def marked(self, positions: Iterable[Position]) -> Bytes:
        array = self.filled(0)
        array[[self.cell(position) for position in positions]] = 1
        return array

    def count_around(self, marks: NDArray[Any]) -> Bytes:
        """How many of each cell's neighbours are marked. Nothing in the margin may be."""
        total = own = marks.view(np.uint8)
        for stride in self.strides:
            along, total = total, total.copy()
            total[stride:] += along[:-stride]
            total[:-stride] += along[stride:]
        total -= own
        return total
