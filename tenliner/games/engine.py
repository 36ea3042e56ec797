"""Where the inner loops run. The flat games interpret them, and so start without numba."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tenliner.games.flood import Buffer


@dataclass(frozen=True)
class Engine:
    # The form of a loop that this engine runs, and the form of an array that the loop takes.
    loop: Callable[[Callable[..., int]], Callable[..., int]]
    buffer: Callable[[Any], Buffer]


INTERPRETED = Engine(lambda loop: loop, memoryview)
