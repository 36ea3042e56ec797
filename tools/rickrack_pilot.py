"""Plays Rickrack by reading the colours on its screen. The tests, the benchmark and the manual's picture use it."""

import random
from functools import cache

from emulator_shim import addresses
from emulator_shim.input.keys import chords_for
from emulator_shim.machine.processor import B
from emulator_shim.machine.screen import COLUMNS
from tenliner.basic.program import Program
from tools.pilot import Cell, Pilot

_BUTTON = 54
_STEEL = 127
_THREADS = range(66, 70)
# The needle keeps to one row of the screen as it sews up, and to another as it sews down.
_STRIDES = {16: -1, 6: 1}
_ROWS_AHEAD = 12
_KEYS = {-1: "o", 1: "p"}
# What a route gains by a button, and loses by a snag and by a turn.
_BUTTON_GAIN = 10
_SNAG_LOSS = 100
_TURN_LOSS = 2


class RickrackPilot(Pilot):
    """A player who plans at least `shortest_run` steps between turns, and is a step late for the share `slips`."""

    def __init__(
        self, program: Program, seed: int = 1, machine: str = "48k", shortest_run: int = 1, slips: float = 0
    ) -> None:
        super().__init__(program, seed, has_title=True, machine=machine)
        self._shortest_run = shortest_run
        self._slips = slips
        self._rng = random.Random(seed)
        self._direction = 1
        self._run = 0

    def is_over(self) -> bool:
        return "Score" in self.text()[16]

    def needle(self) -> Cell | None:
        """Returns the needle's cell, or None if it is not sewing."""
        for row in _STRIDES:
            start = addresses.ATTRIBUTES + COLUMNS * row
            column = bytes(self.machine.memory[start : start + COLUMNS]).find(_STEEL)
            if column >= 0:
                return row, column
        return None

    def stitches(self) -> int:
        """Returns how many of the needle's own stitches are on the screen."""
        return sum(colour in _THREADS for colour in self.machine.memory[addresses.ATTRIBUTES : addresses.DISPLAY_END])

    def start_needle(self) -> None:
        """Answers the game's wait for a key, with the direction that has the better route."""
        needle = self.needle()
        assert needle
        self._direction = max(_KEYS, key=lambda direction: self._best_gain(needle, direction, 0))
        self._run = 0
        self.tap(_KEYS[self._direction])

    def next_step(self) -> bool:
        """Runs until the needle has moved and the field is drawn. Returns False if the game waits for a key instead."""
        before = self.needle()
        self.wait_until(lambda: self.needle() not in (before, None) or self.is_waiting())
        self.machine.run_frame()
        return not self.is_waiting()

    def steer(self) -> None:
        """Turns the needle if that starts a better route than going on."""
        needle = self.needle()
        self._run += 1
        if not needle or self._run < self._shortest_run:
            return
        turning = self._best_gain(needle, -self._direction, 0) - _TURN_LOSS
        if turning > self._best_gain(needle, self._direction, self._run) and self._rng.random() >= self._slips:
            self._direction = -self._direction
            self._run = 0
            for chord in chords_for(_KEYS[self._direction]):
                self.machine.keyboard.press(chord)

    def sew(self) -> None:
        """Starts a needle, and steers it until the game waits for a key again."""
        self.start_needle()
        while self.next_step():
            self.steer()

    def is_waiting(self) -> bool:
        """Leaves out the PAUSE 1 of the game's pace. The ROM counts frames down in BC, which stays 0 for PAUSE 0."""
        return super().is_waiting() and self.machine.processor.pair(B) == 0

    def _best_gain(self, needle: Cell, first_direction: int, first_run: int) -> int:
        """Returns the gain of the best route over the rows ahead, found by dynamic programming."""
        stride = _STRIDES[needle[0]]
        last_row = needle[0] + _ROWS_AHEAD * stride

        @cache
        def gain_from(row: int, column: int, direction: int, run: int) -> int:
            row += stride
            column += direction
            colour = self.machine.memory[addresses.ATTRIBUTES + COLUMNS * row + column]
            if colour > _BUTTON:
                # A snag that is far away may yet be avoided by a quick turn.
                return -_SNAG_LOSS - _BUTTON_GAIN * abs(last_row - row)
            gain = _BUTTON_GAIN if colour == _BUTTON else 0
            if row == last_row:
                return gain
            onward = gain_from(row, column, direction, min(run + 1, self._shortest_run))
            if run + 1 >= self._shortest_run:
                onward = max(onward, gain_from(row, column, -direction, 0) - _TURN_LOSS)
            return gain + onward

        return gain_from(*needle, first_direction, first_run)
