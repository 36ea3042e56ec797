"""Mixes a machine's beeper and sound chip into samples, a frame at a time."""

import numpy as np

from emulator_shim.machine.spectrum import Machine
from emulator_shim.sound.beeper import Beeper, Samples
from emulator_shim.sound.chip_voices import ChipVoices

# This is a channel's loudness relative to the beeper. All three and the beeper together still fit a sample.
CHANNEL_GAIN = 0.4


class Mixer:
    """The sound of one machine. The beeper and the chip each have a resampler, which keeps state between frames."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._voices = ChipVoices()
        self._beeper = Beeper(machine.model.clock_rate)
        self._chip = Beeper(machine.model.clock_rate)

    def render(self) -> Samples:
        """Returns the samples of the frame that has just ended."""
        chip = self._machine.sound_chip
        tstates = self._machine.model.frame_tstates
        samples = self._beeper.render(self._machine.speaker_changes, tstates)
        if chip:
            changes = self._voices.changes(chip.before, chip.writes, tstates)
            samples += self._chip.render(changes * np.array((1, CHANNEL_GAIN)), tstates)
        return samples
