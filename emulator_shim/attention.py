"""Notices when a program looks at the keyboard. By then it has drawn all that the player is meant to see."""

from emulator_shim import addresses as at
from emulator_shim.machine import Machine
from emulator_shim.recording import Shot, shot_of


class Attention:
    """`shot` is the screen at the first look from now on."""

    def __init__(self, machine: Machine) -> None:
        self.shot: Shot | None = None
        self._machine = machine
        for address in (at.INKEY, at.PAUSE_LOOKS_FOR_A_KEY, at.KEY_WANTED, at.IN_FUNCTION):
            machine.processor.trap(address, self._look)
        machine.watch_last_key(self._look)

    def _look(self) -> None:
        self.shot = self.shot or shot_of(self._machine)
