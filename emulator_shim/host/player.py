"""The window's main loop: runs a machine at the Spectrum's own speed, with keys, sound and a debugger's panel."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from emulator_shim.host.display import pygame
from emulator_shim.host.gamepads import GAMEPAD_EVENTS, Gamepads
from emulator_shim.host.help_sheet import draw_help
from emulator_shim.host.host_keys import pass_key
from emulator_shim.host.key_layouts import host_events
from emulator_shim.host.panel import SidePanel
from emulator_shim.host.panel_rows import Insight
from emulator_shim.host.speaker import Speaker
from emulator_shim.host.status import Label, Status
from emulator_shim.host.window import Window
from emulator_shim.machine.rom import font
from emulator_shim.machine.screen import BORDER_HEIGHT, BORDER_WIDTH, COLUMNS, ROWS, Picture
from emulator_shim.machine.spectrum import Machine
from emulator_shim.sound.mixer import Mixer
from emulator_shim.tracing.capture import picture_of

_BELOW_GAME_KEYS = ("", "Esc F1  Pause", "F3      Fast-forward", "F5      Restart", "F11     Full screen")
_PAUSE_KEYS = (pygame.K_ESCAPE, pygame.K_PAUSE)
# A game ignores Shift, since Shift with Space would be BREAK.
_SHIFT_KEYS = (pygame.K_LSHIFT, pygame.K_RSHIFT)
# Fast-forward multiplies the speed by this.
_FAST_FORWARD = 10
# The panel is redrawn after this many frames, and scrolls by these rows for a page and a notch of the wheel.
_FRAMES_A_PANEL = 5
_ROWS_A_PAGE = 15
_ROWS_A_NOTCH = 3
# After a stall of more seconds than this, catching up would only play the game without the player.
_LONGEST_CATCH_UP = 0.25
_WHITE_ON_BLUE = np.array((9, 15), np.uint8)


class Playable(Protocol):
    """The interface through which a WindowPlayer starts and runs its machine. The caller implements it."""

    def start(self) -> tuple[Machine, Insight]:
        """Returns a fresh machine. It is called at the start, and at every restart."""

    def run_frame(self) -> bool:
        """Runs the machine for a frame. Returns False when the window should close."""

    def takes_keys(self) -> bool:
        """Tells whether the player's keys should reach the machine now."""

    def wants_restart(self) -> bool:
        """Tells whether to restart. It is called fifty times a second, so it must be quick."""

    def label(self) -> Label:
        """Tells which program has been started."""

    def status(self) -> Status:
        """Tells what to say about the program. It is called fifty times a second too."""

    def open(self, path: str) -> None:
        """Takes a file that has been dropped on the window. If that is to run, `wants_restart` soon says so."""

    def keep_screenshot(self, picture: Picture) -> None:
        """Saves a picture that the player has asked for."""


class WindowPlayer:
    """Plays a machine in a window.

    `game_keys` are lines of help for F1. If they are given, the program is a finished game that cannot be broken into,
    and Esc pauses it.
    """

    def __init__(
        self, session: Playable, speed: float = 1, game_keys: Sequence[str] = (), joystick: bool = False
    ) -> None:
        self._session = session
        self._speed = speed
        self._game_keys = game_keys
        self._machine, self._insight = session.start()
        self._label = session.label()
        self._window = Window(self._label.name)
        self._speaker = Speaker()
        self._mixer = Mixer(self._machine)
        self._gamepads = Gamepads()
        self._arrows_are_a_joystick = joystick
        self._status = session.status()
        self._panel: SidePanel | None = None
        self._is_open = True
        self._is_paused = False
        self._shows_help = False
        # Whether the window holds the sheet of help as it should be.
        self._is_help_drawn = False
        self._is_fast = False
        self._frames_due = 0.0
        self._frames_until_panel = 0
        # These events reach the keyboard only between frames, so that a recording can say exactly when.
        self._key_events: list[pygame.event.Event] = []
        self._pause(False)

    def play(self) -> None:
        """Runs until the window is closed."""
        # On Windows the monotonic clock ticks only every 15.6 ms.
        deadline = time.perf_counter()
        try:
            while self._is_open:
                self.turn()
                deadline = max(deadline + self._machine.model.frame_seconds, time.perf_counter() - _LONGEST_CATCH_UP)
                time.sleep(max(0, deadline - time.perf_counter()))
        finally:
            self._speaker.close()
            self._window.close()

    def turn(self) -> None:
        """Makes one pass of the main loop: handles the input, runs the frames that are due, and draws."""
        for event in host_events():
            self._handle(event)
        if self._session.wants_restart():
            self._restart()
        if self._session.status() != self._status:
            self._status = self._session.status()
            self._set_title()
        if not (self._is_paused or self._shows_help):
            self._advance()
        self._draw()

    def _restart(self) -> None:
        self._machine, self._insight = self._session.start()
        self._label = self._session.label()
        self._is_help_drawn = False
        self._mixer = Mixer(self._machine)
        # A machine that is paused before its first frame would show only a blank screen.
        self._pause(False)

    def _pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        self._frames_until_panel = 0
        self._set_title()

    def _set_title(self) -> None:
        version = f", {self._status.version}" if self._status.version else ""
        arrows = "the arrows are a joystick; " if self._arrows_are_a_joystick else ""
        state = "paused; F2 goes on" if self._is_paused else "F1 for keys"
        self._window.set_title(f"{self._label.name}{version} ({arrows}{state})")

    def _show_panel(self, is_shown: bool) -> None:
        if is_shown != bool(self._panel):
            self._panel = SidePanel() if is_shown else None
            self._window.reserve(self._panel.width if self._panel else 0)

    def _advance(self) -> None:
        """Runs the frames that are due. It drops the rest if the host cannot keep up."""
        speed = self._speed * (_FAST_FORWARD if self._is_fast else 1)
        self._frames_due += speed
        give_up = time.perf_counter() + 2 * self._machine.model.frame_seconds
        while self._frames_due >= 1 and self._is_open:
            self._frames_due -= 1
            if not self._machine.is_mid_frame:
                self._pass_keys()
            self._is_open = self._session.run_frame()
            if speed == 1 and not self._machine.is_mid_frame:
                self._speaker.stream(self._mixer.render())
            if self._machine.is_held:
                self._pause(True)
                self._show_panel(True)
            if self._machine.is_held or time.perf_counter() > give_up:
                self._frames_due = 0

    def _pass_keys(self) -> None:
        events = self._key_events
        self._key_events = []
        if not self._session.takes_keys():
            return
        for event in events:
            if event.type == pygame.WINDOWFOCUSLOST:
                self._machine.keyboard.release_all()
            elif event.type in GAMEPAD_EVENTS:
                self._gamepads.pass_event(event, self._machine.keyboard)
            else:
                pass_key(event, self._machine.keyboard, self._arrows_are_a_joystick)

    def _draw(self) -> None:
        if self._shows_help and not self._game_keys:
            if not self._is_help_drawn:
                draw_help(self._label.controls, self._machine.model.is_128k)
                self._is_help_drawn = True
            return
        picture = picture_of(self._machine)
        if self._shows_help:
            _write_help(picture, ("Paused: any key goes on", "", *self._game_keys, *_BELOW_GAME_KEYS))
        if self._status.caption:
            _write_caption(picture, self._status.caption)
        self._window.show(picture)
        self._frames_until_panel -= 1
        if self._panel and self._frames_until_panel < 0:
            self._frames_until_panel = _FRAMES_A_PANEL
            self._panel.draw(self._window.reserved_area(), "Paused" if self._is_paused else "Running", self._insight)

    def _forget_pictures(self) -> None:
        """Makes the next turn draw all of the window."""
        self._is_help_drawn = False
        self._window.forget_picture()
        if self._panel:
            self._panel.forget_picture()

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self._is_open = False
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self._forget_pictures()
        elif event.type == pygame.DROPFILE:
            self._session.open(event.file)
            self._shows_help = False
            self._forget_pictures()
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._is_fast = False
            self._key_events.append(event)
        elif event.type == pygame.MOUSEWHEEL and self._panel:
            self._panel.scroll(-event.y * _ROWS_A_NOTCH)
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_F3:
            self._is_fast = event.type == pygame.KEYDOWN
        elif event.type == pygame.KEYDOWN:
            self._key_down(event)
        elif event.type == pygame.JOYDEVICEADDED:
            self._gamepads.open(event.device_index)
        elif event.type == pygame.KEYUP or event.type in GAMEPAD_EVENTS:
            self._key_events.append(event)

    def _key_down(self, event: pygame.event.Event) -> None:
        if self._game_keys and event.key in _SHIFT_KEYS:
            return
        if event.key == pygame.K_F1 or self._shows_help or (self._game_keys and event.key in _PAUSE_KEYS):
            self._shows_help = not self._shows_help
            self._forget_pictures()
        elif event.key == pygame.K_F2:
            self._insight.go_on()
            self._pause(not self._is_paused)
        elif event.key == pygame.K_F4:
            self._show_panel(not self._panel)
        elif event.key == pygame.K_F5:
            self._restart()
        elif event.key == pygame.K_F6 and not self._game_keys:
            self._arrows_are_a_joystick = not self._arrows_are_a_joystick
            self._pause(self._is_paused)
        elif event.key in (pygame.K_F7, pygame.K_F8):
            self._insight.step(over=event.key == pygame.K_F8)
            self._pause(False)
        elif event.key == pygame.K_F11:
            self._window.toggle_full_screen()
        elif event.key == pygame.K_F12:
            self._session.keep_screenshot(picture_of(self._machine))
        elif event.key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN) and self._panel:
            self._panel.scroll(_ROWS_A_PAGE if event.key == pygame.K_PAGEDOWN else -_ROWS_A_PAGE)
        # With the panel open, a key can be made ready for the next steps.
        elif self._panel or not self._is_paused:
            self._key_events.append(event)


def _write_help(picture: Picture, lines: Sequence[str]) -> None:
    """Covers the screen with lines of text in the ROM's font."""
    blank_above = [""] * ((ROWS - len(lines)) // 2)
    blank_below = [""] * ROWS
    for row, line in enumerate([*blank_above, *lines, *blank_below][:ROWS]):
        top = BORDER_HEIGHT + 8 * row
        picture[top : top + 8, BORDER_WIDTH:-BORDER_WIDTH] = _lettering(f" {line}".ljust(COLUMNS))


def _write_caption(picture: Picture, caption: str) -> None:
    """Draws a line of text in the middle of the bottom border, where it hides nothing of the program's screen."""
    lettering = _lettering(f" {caption} ")
    height, width = lettering.shape
    top = picture.shape[0] - (BORDER_HEIGHT + height) // 2
    left = (picture.shape[1] - width) // 2
    picture[top : top + height, left : left + width] = lettering


@lru_cache(maxsize=64)
def _lettering(text: str) -> Picture:
    glyphs = np.unpackbits(np.frombuffer(font(), np.uint8)).reshape(-1, 8, 8)
    lettering: Picture = _WHITE_ON_BLUE[np.hstack([glyphs[ord(character) - 32] for character in text])]
    return lettering
