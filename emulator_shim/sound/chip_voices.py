"""Computes the output level of the AY sound chip: three square waves, noise and an envelope."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from emulator_shim.machine.sound_chip import ENVELOPE_PERIOD, ENVELOPE_SHAPE, MIXER, NOISE_PERIOD, VOLUMES, Write

TSTATES_A_TICK = 16
# These are the output levels of the 16 volumes, as Matthew Westcott measured them on a real chip.
LEVELS = np.array([0, 14, 20, 29, 42, 62, 85, 137, 169, 265, 353, 450, 570, 687, 848, 1000]) / 1000
CHANNELS = 3
FROM_ENVELOPE = 0x10
STEPS = 16
# These are the bits of the envelope's shape.
HOLD = 1
ALTERNATE = 2
ATTACK = 4
CONTINUE = 8

_Counts = NDArray[np.int64]


@dataclass
class _Divider:
    """A counter that divides the chip's clock. `ticks` have passed in this period, and `count` periods have ended."""

    ticks: int = 0
    count: int = 0

    def run(self, period: int, ticks: int) -> _Counts:
        """Advances by some ticks, and returns for every tick how many periods have ended."""
        elapsed = min(self.ticks, period - 1) + np.arange(1, ticks + 1, dtype=np.int64)
        counts = self.count + elapsed // period
        self.ticks = int(elapsed[-1] % period)
        self.count = int(counts[-1])
        return counts


@cache
def _noise() -> _Counts:
    """Returns the whole cycle of the noise generator, a 17-bit shift register."""
    bits = [1, *[0] * 16]
    for index in range((1 << 17) - 1 - len(bits)):
        bits.append(bits[index] ^ bits[index + 3])
    return np.array(bits, np.int64)


def _envelope(shape: int, steps: _Counts) -> _Counts:
    """Returns the volume that an envelope has after each of these numbers of steps."""
    sweep, step = np.divmod(steps, STEPS)
    rises = np.full(len(steps), bool(shape & ATTACK))
    if shape & CONTINUE and not shape & HOLD:
        rises ^= (sweep % 2 == 1) & bool(shape & ALTERNATE)
        return np.where(rises, step, STEPS - 1 - step)
    ends_high = shape & CONTINUE and bool(shape & ATTACK) != bool(shape & ALTERNATE)
    final_volume = STEPS - 1 if ends_high else 0
    first_sweep = np.where(rises, step, STEPS - 1 - step)
    return np.where(sweep > 0, final_volume, first_sweep)


class ChipVoices:
    """The chip's generators, which keep their phase from one frame to the next."""

    def __init__(self) -> None:
        self._tones = [_Divider() for _ in range(CHANNELS)]
        self._noise = _Divider()
        self._envelope = _Divider()
        # The next tick comes at this T-state of the coming frame.
        self._phase = 0

    def changes(self, before: bytes, writes: Sequence[Write], tstates: int) -> NDArray[np.float64]:
        """Returns one frame's output, as rows of a T-state and the level from then on. A channel adds at most 1."""
        times = np.arange(self._phase, tstates, TSTATES_A_TICK)
        self._phase = int(times[-1]) + TSTATES_A_TICK - tstates
        registers = bytearray(before)
        levels = np.zeros(len(times))
        start = 0
        for time, register, value in writes:
            end = int(np.searchsorted(times, time))
            self._add(registers, levels[start:end])
            registers[register] = value
            start = end
            if register == ENVELOPE_SHAPE:
                self._envelope = _Divider()
        self._add(registers, levels[start:])
        times[0] = 0
        return np.column_stack((times, levels))

    def _add(self, registers: bytearray, levels: NDArray[np.float64]) -> None:
        """Adds the three channels to `levels`, which covers ticks during which the registers do not change."""

        def period(register: int) -> int:
            return int.from_bytes(registers[register : register + 2], "little") or 1

        ticks = len(levels)
        if not ticks:
            return
        steps = self._envelope.run(2 * period(ENVELOPE_PERIOD), ticks)
        shifts = self._noise.run(2 * (registers[NOISE_PERIOD] or 1), ticks)
        for channel, tone in enumerate(self._tones):
            volume = registers[VOLUMES + channel]
            if not volume:
                continue
            # A source that is switched off counts as high.
            tone_is_off = (registers[MIXER] >> channel) & 1
            noise_is_off = (registers[MIXER] >> (CHANNELS + channel)) & 1
            is_high = (tone.run(period(2 * channel), ticks) & 1) | tone_is_off
            if not noise_is_off:
                is_high &= _noise()[shifts % len(_noise())]
            loudness = _envelope(registers[ENVELOPE_SHAPE], steps) if volume & FROM_ENVELOPE else volume
            levels += is_high * LEVELS[loudness]
