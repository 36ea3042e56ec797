"""Renders a scene on several threads, and keeps the picture up to date with as little work as it can.

An unchanged scene is not rendered again, and a small change repaints only its own rectangle. While things move, the
picture is rendered at a lower resolution and enlarged.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from emulator_shim.host.display import pygame
from tenliner.games.three_d.lines import draw_box, draw_squares
from tenliner.games.three_d.rays import EMPTY, TILE
from tenliner.games.three_d.scene import Scene
from tenliner.games.three_d.view import Box
from tenliner.games.ui.shapes import channels
from tenliner.games.ui.window import Pixel

# While things move, the picture is made coarser until its rays take no longer than this.
_QUICK_SECONDS = 0.009
_COARSEST = 3
_THREADS = min(8, os.cpu_count() or 1)
# The rows are split into more shares than there are threads, so that one slow thread does not hold up the frame.
_SHARES = 2 * _THREADS


class Sheet:
    """A block of pixels that the ray caster writes as an array and pygame reads as a surface."""

    def __init__(self, size: Pixel) -> None:
        self.pixels = np.zeros(size[::-1], np.uint32)
        self.surface = pygame.image.frombuffer(self.pixels.data, size, "RGBX")


class Painter:
    """Holds the latest picture and the scene that it shows."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS)
        self._sheets: dict[int, Sheet] = {}
        self._picture = pygame.Surface((0, 0))
        self._scene: Scene | None = None
        self._seconds_per_pixel = 0.0
        # A square of this many pixels each way shares one ray.
        self.coarseness = 1

    def picture(self, scene: Scene, is_moving: bool) -> pygame.Surface:
        """Returns the picture of a scene. It may be coarse if the scene `is_moving`."""
        if self._picture.get_size() != scene.size:
            self._picture = pygame.Surface(scene.size).convert()
            self._sheets = {}
        is_good_enough = is_moving or self.coarseness == 1
        if scene == self._scene and is_good_enough:
            return self._picture
        area = self._changed_area(scene) if self.coarseness == 1 else None
        if area is None:
            self._paint_whole_picture(scene, is_moving)
        else:
            self._picture.blit(self._paint(scene, area), area, area)
        self._scene = scene
        return self._picture

    def close(self) -> None:
        self._threads.shutdown()

    def _paint_whole_picture(self, scene: Scene, is_moving: bool) -> None:
        width, height = scene.size
        full_cost = self._seconds_per_pixel * width * height
        self.coarseness = min(_COARSEST, int((full_cost / _QUICK_SECONDS) ** 0.5) + 1) if is_moving else 1
        small = scene.shrunk(self.coarseness)
        start = time.perf_counter()
        surface = self._paint(small, pygame.Rect((0, 0), small.size))
        cost = (time.perf_counter() - start) / (small.size[0] * small.size[1])
        # The cost is a moving average, so that the coarseness does not flicker.
        self._seconds_per_pixel += (cost - self._seconds_per_pixel) * (0.2 if is_moving else 1)
        pygame.transform.scale(surface.convert(self._picture), scene.size, self._picture)

    def _changed_area(self, scene: Scene) -> pygame.Rect | None:
        """Returns the rectangle to repaint if only cells or the hovered cell have changed, or else None."""
        old = self._scene
        if not old or old.contents.box != scene.contents.box or old.contents.percents is not scene.contents.percents:
            return None
        if replace(old, contents=scene.contents, hovered=scene.hovered) != scene:
            return None
        boxes = [Box.around(cell, 1) for cell in (old.hovered, scene.hovered) if cell]
        if old.contents is not scene.contents:
            # Empty cells look alike, whatever leap their looks hold.
            before = np.minimum(old.contents.part_looks, EMPTY)
            after = np.minimum(scene.contents.part_looks, EMPTY)
            differs = scene.contents.part.inside(before != after)
            if differs.any():
                boxes.append(_box_around_changes(scene.contents.box, differs))
        areas = [area_of(scene, box) for box in boxes]
        areas = [area for area in areas if area]
        return areas[0].unionall(areas) if areas else pygame.Rect(0, 0, 0, 0)

    def _paint(self, scene: Scene, area: pygame.Rect) -> pygame.Surface:
        if self.coarseness not in self._sheets:
            self._sheets[self.coarseness] = Sheet(scene.size)
        sheet = self._sheets[self.coarseness]
        _draw_backdrop(scene, sheet)
        shot = scene.shot
        shares = [(area.left, area.top + TILE * share, area.right, area.bottom) for share in range(_SHARES)]
        list(self._threads.map(lambda share: scene.paint(sheet.pixels, shot, share, _SHARES), shares))
        return sheet.surface


def area_of(scene: Scene, box: Box) -> pygame.Rect:
    """Returns the rectangle of the picture that a box may cover."""
    whole = pygame.Rect((0, 0), scene.size)
    pixels, depths = scene.corners(box)
    if depths.min() < 0.1:
        return whole
    return pygame.Rect(*pixels.min(axis=0), *np.ptp(pixels, axis=0)).inflate(6, 6).clip(whole)


def _box_around_changes(shown: Box, differs: NDArray[np.bool_]) -> Box:
    """Returns a box around the cells that differ and their neighbours, whose faces a block shades.

    `differs` covers the box `shown`, and is indexed [z, y, x].
    """
    spans = [np.flatnonzero(differs.any(axis=other_axes)) for other_axes in ((0, 1), (0, 2), (1, 2))]
    low = np.add(shown.low, [span[0] - 1 for span in spans])
    high = np.add(shown.low, [span[-1] + 2 for span in spans])
    return Box(tuple(low), tuple(high))


def _draw_backdrop(scene: Scene, sheet: Sheet) -> None:
    """Draws the sky, and the outline of the whole grid, which shows where a slice or a focus box is."""
    sky = np.array(channels(scene.scheme.sky))
    ground = np.array(channels(scene.scheme.ground))
    shades = np.linspace(sky, ground, scene.size[1]).astype(np.uint32)
    sheet.pixels[:] = (shades @ np.array((1, 1 << 8, 1 << 16), np.uint32))[:, None]
    faint = ((sky + ground + channels(scene.scheme.block)) // 3).tolist()
    for box in {Box((0, 0, 0), scene.camera.size), scene.contents.box}:
        draw_box(sheet.surface, scene, box, faint)
    draw_squares(sheet.surface, scene, faint)
