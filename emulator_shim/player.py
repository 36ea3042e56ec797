"""Runs a machine in a window at the Spectrum's own speed."""

import time
from collections.abc import Callable

import numpy as np

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.beeper import Beeper
from emulator_shim.host import pygame
from emulator_shim.host_keys import pass_key
from emulator_shim.machine import Machine
from emulator_shim.recording import picture_of
from emulator_shim.rom import font
from emulator_shim.screen import BORDER_HEIGHT, BORDER_WIDTH, COLUMNS, Picture
from emulator_shim.speaker import Speaker
from emulator_shim.window import Window

HELP = (
    "F1    Show or hide these keys",
    "F2    Pause",
    "F3    Fast-forward while held",
    "F5    Restart",
    "F11   Full screen",
    "F12   Save a screenshot",
    "",
    "Esc   BREAK",
    "Shift CAPS SHIFT",
    "Ctrl  SYMBOL SHIFT",
    "Tab   EXTEND MODE",
    "Home  EDIT",
    "Ins   GRAPHICS",
)
_FAST_FORWARD = 10
# After a longer stall, catching up would only play the game without the player.
_LONGEST_CATCH_UP = 0.25
_WHITE_ON_BLUE = np.array((9, 15), np.uint8)


class Player:
    """`start` gives a fresh machine, now and at each restart. `on_screenshot` stores a picture.

    `run_frame` runs the machine for a frame, and returns False when it is time to close. `wants_restart` is asked
    fifty times a second.
    """

    def __init__(
        self,
        title: str,
        start: Callable[[], Machine],
        run_frame: Callable[[], bool],
        on_screenshot: Callable[[Picture], None],
        speed: float = 1,
        wants_restart: Callable[[], bool] = bool,
    ) -> None:
        self._title, self._start, self._run_frame, self._on_screenshot = title, start, run_frame, on_screenshot
        self._speed, self._wants_restart = speed, wants_restart
        self._window = Window(f"{title} (F1 for keys)")
        self._speaker, self._beeper = Speaker(), Beeper()
        self._machine = start()
        self._is_open = True
        self._is_paused = self._shows_help = self._is_fast = False
        self._frames_due = 0.0

    def play(self) -> None:
        deadline = time.monotonic()
        try:
            while self._is_open:
                for event in pygame.event.get():
                    self._handle(event)
                if self._wants_restart():
                    self._restart()
                if not (self._is_paused or self._shows_help):
                    self._advance()
                self._draw()
                deadline = max(deadline + FRAME_SECONDS, time.monotonic() - _LONGEST_CATCH_UP)
                time.sleep(max(0, deadline - time.monotonic()))
        finally:
            self._speaker.close()
            self._window.close()

    def _restart(self) -> None:
        self._machine = self._start()
        # A machine that is paused before its first frame would show only a blank screen.
        self._pause(False)

    def _pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        self._window.set_title(f"{self._title} ({'paused; F2 goes on' if is_paused else 'F1 for keys'})")

    def _advance(self) -> None:
        speed = self._speed * (_FAST_FORWARD if self._is_fast else 1)
        self._frames_due += speed
        give_up = time.monotonic() + 2 * FRAME_SECONDS
        while self._frames_due >= 1 and self._is_open:
            self._frames_due -= 1
            self._is_open = self._run_frame()
            if speed == 1:
                self._speaker.stream(self._beeper.render(self._machine.speaker_changes))
            if time.monotonic() > give_up:
                self._frames_due = 0

    def _draw(self) -> None:
        picture = picture_of(self._machine)
        if self._shows_help:
            _write_panel(picture, HELP)
        self._window.show(picture)

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self._is_open = False
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self._window.forget_picture()
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._is_fast = False
            self._machine.keyboard.release_all()
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_F3:
            self._is_fast = event.type == pygame.KEYDOWN
        elif event.type == pygame.KEYDOWN:
            self._key_down(event)
        elif event.type == pygame.KEYUP:
            pass_key(event, self._machine.keyboard)

    def _key_down(self, event: pygame.event.Event) -> None:
        if event.key == pygame.K_F1 or self._shows_help:
            self._shows_help = not self._shows_help
        elif event.key == pygame.K_F2:
            self._pause(not self._is_paused)
        elif event.key == pygame.K_F5:
            self._restart()
        elif event.key == pygame.K_F11:
            self._window.toggle_full_screen()
        elif event.key == pygame.K_F12:
            self._on_screenshot(picture_of(self._machine))
        elif not self._is_paused:
            pass_key(event, self._machine.keyboard)


def _write_panel(picture: Picture, lines: tuple[str, ...]) -> None:
    glyphs = np.unpackbits(np.frombuffer(font(), np.uint8)).reshape(-1, 8, 8)
    for row, line in enumerate(("", *lines, ""), 4):
        pixels = np.hstack([glyphs[ord(character) - 32] for character in f" {line}".ljust(COLUMNS)])
        picture[BORDER_HEIGHT + 8 * row :][:8, BORDER_WIDTH:-BORDER_WIDTH] = _WHITE_ON_BLUE[pixels]
