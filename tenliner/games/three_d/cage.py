"""Decides which number's cage is up while the mouse moves, so that the pointer can reach the cage's cubes."""

import math
import time

from tenliner.games.grid import Position
from tenliner.games.three_d.painter import area_of
from tenliner.games.three_d.scene import Scene
from tenliner.games.three_d.view import Box
from tenliner.games.ui.window import Pixel

# A number keeps its cage once it has been pointed at for this many seconds. One that is only passed over does not.
_SECONDS_TO_HOLD = 0.15
# A cage goes when the pointer has rested beside its cubes for this many seconds.
_SECONDS_TO_LET_GO = 0.5


class Cage:
    """`number` is the number whose neighbours are shown as cubes, if there is one."""

    def __init__(self) -> None:
        self.number: Position | None = None
        self._held_from = math.inf
        self._let_go_at = math.inf
        self._pixel = (0, 0)

    @property
    def has_expired(self) -> bool:
        return self.number is not None and time.monotonic() >= self._let_go_at

    def follow(self, scene: Scene, pixel: Pixel, pointed_at: Position | None, is_on_cage: bool) -> None:
        """Keeps, drops or moves the cage, for a pointer that is at a pixel of the picture.

        `pointed_at` is the cell that is drawn there, and `is_on_cage` says whether as a part of the cage.
        """
        now = time.monotonic()
        has_moved = pixel != self._pixel
        self._pixel = pixel
        if is_on_cage:
            self._let_go_at = math.inf
        elif has_moved:
            # Clicking a cube away starts no countdown, since the player may want to click the next.
            self._let_go_at = now + _SECONDS_TO_LET_GO
        is_kept = is_on_cage if pointed_at == self.number else now >= self._held_from and self._surrounds(scene, pixel)
        if is_kept and not self.has_expired:
            return
        self.number = pointed_at if pointed_at and scene.contents.is_number(pointed_at) else None
        self._held_from = now + _SECONDS_TO_HOLD
        self._let_go_at = math.inf

    def _surrounds(self, scene: Scene, pixel: Pixel) -> bool:
        if not self.number or not scene.contents.is_number(self.number):
            return False
        outline = Box.around(self.number, 1).within(scene.camera.size)
        return area_of(scene, outline).collidepoint(pixel)
