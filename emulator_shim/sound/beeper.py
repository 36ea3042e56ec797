"""Converts the speaker's changes of level to sound samples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from emulator_shim.addresses import CLOCK_RATE, FRAME_TSTATES

SAMPLE_RATE = 44100
Samples = NDArray[np.int16]

VOLUME = 14000
# A speaker that is left on drifts back to rest by this factor a sample. Otherwise a note would end in a click.
DECAY = 0.997
# The filter works on this many samples at a time, so that dividing by the weights stays accurate.
_BLOCK = 1024
_WEIGHTS = DECAY ** np.arange(1, _BLOCK + 1)
# This is the frequency of BEEP's pitch 0, in hertz.
_MIDDLE_C = 261.63


class Beeper:
    """A resampler. A sample is the mean level over its period, which keeps the pitch true and high notes clean."""

    def __init__(self, clock_rate: int = CLOCK_RATE) -> None:
        self._clock_rate = clock_rate
        # These count the T-states and the samples so far.
        self._time = 0
        self._sample = 0
        # This is the integral of the level over the sample that is not yet complete.
        self._area = 0.0
        # These are the filter's last input and output.
        self._level = 0.0
        self._output = 0.0

    def render(
        self, changes: Sequence[tuple[int, bool]] | NDArray[np.float64], tstates: int = FRAME_TSTATES
    ) -> Samples:
        """Returns the samples for the next `tstates`, given the level at their start and every change within them."""
        first = self._sample
        start = self._time
        self._time += tstates
        self._sample = self._time * SAMPLE_RATE // self._clock_rate
        times, levels = np.vstack((np.asarray(changes, float), (tstates, 0))).T
        times = np.minimum(times, tstates)
        areas = self._area + np.concatenate(([0], np.cumsum(np.diff(times) * levels[:-1])))
        ends = np.arange(first + 1, self._sample + 1) * self._clock_rate / SAMPLE_RATE - start
        totals = np.concatenate(([0], np.interp(ends, times, areas)))
        self._area = areas[-1] - totals[-1]
        return self._filtered(np.diff(totals) * SAMPLE_RATE / self._clock_rate)

    def _filtered(self, levels: NDArray[np.float64]) -> Samples:
        """Applies a first-order high-pass filter, in a closed form that numpy can vectorise."""
        output = np.empty_like(levels)
        for start in range(0, len(levels), _BLOCK):
            block = levels[start : start + _BLOCK]
            weights = _WEIGHTS[: len(block)]
            steps = np.diff(block, prepend=self._level)
            filtered = weights * (self._output + np.cumsum(steps / weights))
            output[start : start + _BLOCK] = filtered
            self._level = block[-1]
            self._output = filtered[-1]
        return (output * VOLUME).astype(np.int16)


def tune(notes: Sequence[tuple[float, float]]) -> Samples:
    """Returns the sound of a series of BEEPs, each given as its duration in seconds and its pitch."""
    changes = [(0, False)]
    time = 0.0
    for seconds, pitch in notes:
        frequency = _MIDDLE_C * 2 ** (pitch / 12)
        for half_wave in range(2 * max(1, round(seconds * frequency))):
            changes.append((round(time), half_wave % 2 == 0))
            time += CLOCK_RATE / frequency / 2
    return Beeper().render(changes, round(time) + 3 * FRAME_TSTATES)
