"""Finds a good moment for a screenshot, by watching for a program's polls of the keyboard.

By the time that a program polls, it has usually drawn all that the player is meant to see.
"""

from collections.abc import Callable

import numpy as np

from emulator_shim import addresses
from emulator_shim.machine.spectrum import Machine
from emulator_shim.tracing.capture import Shot, shot_of

_PIXEL_BYTES = 6144


def watch_polls(machine: Machine, on_poll: Callable[[], None]) -> None:
    """Calls `on_poll` whenever the program looks at the keyboard, by any means."""
    for address in (addresses.INKEY, addresses.PAUSE_LOOKS_FOR_A_KEY, addresses.KEY_WANTED, addresses.IN_FUNCTION):
        machine.processor.trap(address, on_poll)
    machine.watch_last_key(on_poll)


class KeyPollWatcher:
    """Watches a machine from now on. `shot` is the screen at the first poll, and `looks` counts the polls."""

    def __init__(self, machine: Machine) -> None:
        self.shot: Shot | None = None
        self._machine = machine
        self.looks = 0
        self._displays_at_polls: set[bytes] = set()
        # These have the screens that statements have left between two polls, by their display bytes.
        self._between_polls: dict[bytes, Shot] = {}
        self._since_last_poll: dict[bytes, Shot] = {}
        watch_polls(machine, self._on_poll)

    def _on_poll(self) -> None:
        self.shot = self.shot or shot_of(self._machine)
        self.looks += 1
        self._displays_at_polls.add(self._machine.display)
        self._between_polls |= self._since_last_poll
        self._since_last_poll = {}

    def follow_statements(self) -> None:
        """Starts to note the screen at every statement, which `fuller_shot` needs."""

        def note() -> None:
            shot = shot_of(self._machine)
            self._since_last_poll.setdefault(shot[0], shot)

        for address in addresses.STATEMENT_STARTS:
            self._machine.processor.trap(address, note)

    def fuller_shot(self) -> Shot | None:
        """Returns the screen with the most shapes that were not showing at any poll, if there is such a screen.

        Many games erase a sprite, poll the keyboard, and only then draw the sprite again.
        """
        at_polls = [_shapes(display) for display in self._displays_at_polls]
        ever_shown = set[bytes]().union(*at_polls)
        always_shown = set.intersection(*at_polls)
        best = None
        most_new_shapes = 0
        for display, shot in self._between_polls.items():
            shapes = _shapes(display)
            new_shapes = len(shapes - ever_shown)
            if always_shown <= shapes and new_shapes > most_new_shapes:
                best = shot
                most_new_shapes = new_shapes
        return best


def _shapes(display: bytes) -> set[bytes]:
    """Returns the distinct eight-byte bitmaps of the cells that are not blank."""
    thirds = np.frombuffer(display, np.uint8, _PIXEL_BYTES).reshape(3, 8, 256)
    return set(map(bytes, thirds.transpose(0, 2, 1).reshape(-1, 8))) - {bytes(8)}
