"""Tells clicks from drags. A press that has become a drag never ends in a click."""

import math
from enum import Enum, auto

from tenliner.games.three_d.scene import Pixel
from tenliner.games.ui.screen import LEFT, RIGHT

# A hand may shake this many pixels in a click.
_SLACK = 5


class Buttons(Enum):
    LEFT = auto()
    RIGHT = auto()
    BOTH = auto()


class Gesture:
    """From the first button down to the first one up. The middle button, or a modifier key, stands for both."""

    def __init__(self, button: int, pixel: Pixel, has_modifier: bool) -> None:
        self.start = self._last = pixel
        self.is_drag = False
        self.buttons = (
            Buttons.BOTH if has_modifier else {LEFT: Buttons.LEFT, RIGHT: Buttons.RIGHT}.get(button, Buttons.BOTH)
        )

    def add_button(self) -> None:
        self.buttons = Buttons.BOTH

    def move(self, pixel: Pixel) -> Pixel:
        """How far it has dragged since the last call."""
        self.is_drag |= math.dist(pixel, self.start) > _SLACK
        if not self.is_drag:
            return 0, 0
        last, self._last = self._last, pixel
        return pixel[0] - last[0], pixel[1] - last[1]
