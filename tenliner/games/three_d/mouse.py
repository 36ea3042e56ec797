"""Turns mouse events over the picture and the zoom bar into commands. A press that became a drag is never a click."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from emulator_shim.host.display import pygame
from tenliner.games.three_d.commands import Click, Command, Do, Drag, StepLayer, ZoomBy, ZoomTo
from tenliner.games.three_d.display import Display
from tenliner.games.ui.screen import APPLE, LEFT, MIDDLE, Event
from tenliner.games.ui.window import Pixel

# A hand may shake this many pixels in a click.
_SLACK = 5
# Both buttons together count as the middle button, and so does either button with a modifier key.
_BOTH = MIDDLE


@dataclass
class _Gesture:
    """A click or a drag. It lasts from the first button that goes down to the first that comes up."""

    button: int
    start: Pixel
    # This is where the drag has got to, or None while the gesture may still be a click.
    reached: Pixel | None = None


class Mouse:
    """Keeps track of the buttons and of the gesture in progress."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._held: set[int] = set()
        self._gesture: _Gesture | None = None
        self._is_on_zoom_bar = False

    @property
    def is_dragging(self) -> bool:
        return self._is_on_zoom_bar or bool(self._gesture and self._gesture.reached)

    def commands_for(self, event: Event) -> Iterator[Command]:
        if event.type == pygame.MOUSEWHEEL:
            if pygame.key.get_mods() & pygame.KMOD_SHIFT:
                yield StepLayer(event.y or event.x)
            else:
                yield ZoomBy(event.y)
            return
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._press(event.button, event.pos)
        yield from self._move(event.pos)
        if event.type == pygame.MOUSEBUTTONUP:
            yield from self._release(event.button)

    def _press(self, button: int, pixel: Pixel) -> None:
        if self._gesture:
            self._gesture.button = _BOTH
        elif self._display.zoom_bar_rect.collidepoint(pixel):
            self._is_on_zoom_bar = True
        elif not self._held and self._display.picture_rect.collidepoint(pixel):
            has_modifier = pygame.key.get_mods() & (APPLE | pygame.KMOD_SHIFT)
            self._gesture = _Gesture(_BOTH if has_modifier else button, pixel)
        self._held.add(button)

    def _move(self, pixel: Pixel) -> Iterator[Command]:
        x, y = pixel
        if self._is_on_zoom_bar:
            bar = self._display.zoom_bar_rect
            _, knob_height = self._display.cells.cell_size
            yield ZoomTo((bar.bottom - knob_height / 2 - y) / (bar.height - knob_height))
            return
        gesture = self._gesture
        if not gesture or pixel == gesture.reached:
            return
        if gesture.reached or math.dist(pixel, gesture.start) > _SLACK:
            last_x, last_y = gesture.reached or gesture.start
            side = min(self._display.picture_rect.size)
            gesture.reached = pixel
            yield Drag((x - last_x) / side, (y - last_y) / side, orbits=gesture.button != LEFT)

    def _release(self, button: int) -> Iterator[Command]:
        gesture = self._gesture
        self._gesture = None
        self._is_on_zoom_bar = False
        self._held.discard(button)
        yield Do.END_DRAG
        if gesture and not gesture.reached:
            yield Click(gesture.button, gesture.start)
