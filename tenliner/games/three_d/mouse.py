"""The mouse over the picture and the zoom bar. A press that has become a drag never ends in a click."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from emulator_shim.host import pygame
from tenliner.games.board import Action
from tenliner.games.flood import OPEN
from tenliner.games.three_d.panel import zoom_bar
from tenliner.games.three_d.scene import Pixel
from tenliner.games.three_d.view import FOCUS_SIDES
from tenliner.games.ui.screen import APPLE, LEFT, MIDDLE, RIGHT, Event

if TYPE_CHECKING:
    from tenliner.games.three_d.screen import ThreeD

# A hand may shake this many pixels in a click.
_SLACK = 5
# The middle button stands for both, and so does either with a modifier key.
_BOTH = MIDDLE


@dataclass
class _Gesture:
    """From the first button down to the first one up."""

    button: int
    start: Pixel
    # Where a drag has got to.
    reached: Pixel | None = None


class Mouse:
    def __init__(self, screen: "ThreeD") -> None:
        self._screen = screen
        self._held: set[int] = set()
        self._gesture: _Gesture | None = None
        self._is_on_zoom_bar = False

    @property
    def is_dragging(self) -> bool:
        return self._is_on_zoom_bar or bool(self._gesture and self._gesture.reached)

    def use(self, event: Event) -> None:
        if event.type == pygame.MOUSEWHEEL and pygame.key.get_mods() & pygame.KMOD_SHIFT:
            self._screen.viewer.step_layer(event.y or event.x)
        elif event.type == pygame.MOUSEWHEEL:
            self._screen.zoom(event.y)
        else:
            if event.type == pygame.MOUSEBUTTONDOWN:
                self._press(event.button, event.pos)
            self._move(event.pos)
            if event.type == pygame.MOUSEBUTTONUP:
                self._release(event.button)

    @property
    def _zoom_bar(self) -> pygame.Rect:
        return self._screen.display.rect(zoom_bar(*self._screen.display.cells))

    def _press(self, button: int, pixel: Pixel) -> None:
        if self._gesture:
            self._gesture.button = _BOTH
        elif self._zoom_bar.collidepoint(pixel):
            self._is_on_zoom_bar = True
        elif not self._held and self._screen.picture_rect.collidepoint(pixel):
            self._gesture = _Gesture(_BOTH if pygame.key.get_mods() & (APPLE | pygame.KMOD_SHIFT) else button, pixel)
        self._held.add(button)

    def _move(self, pixel: Pixel) -> None:
        screen, gesture = self._screen, self._gesture
        if self._is_on_zoom_bar:
            bar, knob = self._zoom_bar, screen.display.cell[1]
            screen.viewer.zoom_to((bar.bottom - knob / 2 - pixel[1]) / (bar.height - knob))
        elif gesture and pixel != gesture.reached and (gesture.reached or math.dist(pixel, gesture.start) > _SLACK):
            last, gesture.reached = gesture.reached or gesture.start, pixel
            right, down = ((now - then) / min(screen.picture_rect.size) for now, then in zip(pixel, last, strict=True))
            (screen.viewer.pan if gesture.button == LEFT else screen.viewer.orbit)(right, down)

    def _release(self, button: int) -> None:
        gesture, self._gesture, self._is_on_zoom_bar = self._gesture, None, False
        self._held.discard(button)
        self._screen.viewer.stop()
        if gesture and not gesture.reached:
            self._click(gesture.button, gesture.start)

    def _click(self, button: int, pixel: Pixel) -> None:
        screen = self._screen
        if screen.replay:
            screen.toggle_replay()
        elif position := screen.pick(pixel):
            is_number = screen.board.state(position) == OPEN
            if button == RIGHT and (is_number or screen.game.is_over):
                screen.focus(screen.viewer.view.focus_side or FOCUS_SIDES[1], position)
            elif is_number:
                screen.play(Action.UNCOVER_NEIGHBOURS, position)
            elif button != _BOTH:
                screen.play(Action.UNCOVER if button == LEFT else Action.MARK, position)
