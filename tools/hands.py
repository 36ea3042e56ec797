"""A scripted player of the native games, for tests, screenshots and benchmarks."""

import time
from typing import TYPE_CHECKING, Any

from emulator_shim.host.display import pygame
from tenliner.games.flat.flat_game import FlatGame
from tenliner.games.grid import Position
from tenliner.games.ui.canvas import Area, Spot
from tenliner.games.ui.screen import LEFT, Screen
from tenliner.games.ui.window import Pixel
from tenliner.games.ui.work import Work

if TYPE_CHECKING:
    # Importing this at run time would load numba, which the flat games do without.
    from tenliner.games.three_d.screen import ThreeD

_MODIFIERS = {"ctrl": pygame.KMOD_LCTRL, "alt": pygame.KMOD_LALT, "cmd": pygame.KMOD_LGUI, "shift": pygame.KMOD_LSHIFT}


def pixel_at(screen: Screen, spot: Spot) -> Pixel:
    """Returns the pixel in the middle of a character cell."""
    return screen.window.cells.rect(Area(*spot)).center


def pixel_of(screen: "FlatGame | ThreeD", position: Position) -> Pixel:
    """Returns the pixel in the middle of a cell of the board."""
    if isinstance(screen, FlatGame):
        side = screen.layout.tile_side
        return pygame.Rect(screen.layout.corners[position], (side, side)).center
    x, y = screen.scene().pixel_of(position)
    return x + screen.window.picture_rect.x, y + screen.window.picture_rect.y


class Hands:
    """Posts key and mouse events, and runs one turn of the screen's own loop after each."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.settle()

    def post(self, kind: int, **details: Any) -> None:
        pygame.event.post(pygame.event.Event(kind, details))
        self.screen.step()

    def settle(self) -> None:
        """Runs the loop until any background work has finished."""
        self.screen.step()
        while isinstance(self.screen.dialog, Work):
            self.screen.dialog.wait(0.1)
            self.screen.step()

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)
        self.screen.step()

    def keys(self, names: str) -> None:
        """Presses and releases keys, which are named between spaces, as in "3 5 return ctrl+f"."""
        for name in names.split():
            modifier, _, name = name.rpartition("+")
            key = pygame.key.key_code(name.lower())
            text = name if len(name) == 1 else ""
            self.post(pygame.KEYDOWN, key=key, unicode=text, mod=_MODIFIERS.get(modifier, 0))
            if text and not modifier:
                self.post(pygame.TEXTINPUT, text=text)
            self.post(pygame.KEYUP, key=key)
            self.settle()

    def move(self, pixel: Pixel) -> None:
        self.post(pygame.MOUSEMOTION, pos=pixel)

    def press(self, pixel: Pixel, button: int = LEFT) -> None:
        self.post(pygame.MOUSEBUTTONDOWN, pos=pixel, button=button)

    def release(self, pixel: Pixel, button: int = LEFT) -> None:
        self.post(pygame.MOUSEBUTTONUP, pos=pixel, button=button)

    def click(self, pixel: Pixel, *buttons: int, modifier: str = "") -> None:
        pygame.key.set_mods(_MODIFIERS.get(modifier, 0))
        self.move(pixel)
        for act in (self.press, self.release):
            for button in buttons or (LEFT,):
                act(pixel, button)
        pygame.key.set_mods(0)
        self.settle()

    def drag(self, *pixels: Pixel, button: int = LEFT) -> None:
        self.press(pixels[0], button)
        for pixel in pixels[1:]:
            self.move(pixel)
        self.release(pixels[-1], button)

    def click_on(self, *labels: str) -> None:
        """Clicks the first control that has each label, in turn."""
        for label in labels:
            areas = {control.label: control.area for control in reversed(self.screen.page.controls)}
            self.click(pixel_at(self.screen, areas[label][:2]))
