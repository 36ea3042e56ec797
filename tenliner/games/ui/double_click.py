"""Keeps the second half of a double-click from hitting what the first half has revealed."""

import math
import time

from tenliner.games.ui.window import Pixel

# The two clicks of a double-click are at most this far apart, in time and in place.
_SECONDS = 0.5
_PIXELS = 8


class DoubleClickGuard:
    """Tells whether the latest press `is_stray`: it has followed a click that changed what lies under the pointer."""

    def __init__(self) -> None:
        self.is_stray = False
        self._pixel = (0, 0)
        self._armed_until = -math.inf

    def arm(self, pixel: Pixel) -> None:
        """Notes that a click has removed something at this pixel, such as a block or a dialog."""
        self._pixel = pixel
        self._armed_until = time.monotonic() + _SECONDS

    def note_press(self, pixel: Pixel) -> None:
        self.is_stray = time.monotonic() < self._armed_until and math.dist(pixel, self._pixel) <= _PIXELS
        if self.is_stray:
            # A third click is as stray as the second.
            self.arm(pixel)
        else:
            self._armed_until = -math.inf
