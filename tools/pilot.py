"""Plays a BASIC game through the emulator's keyboard, and reads its screen. The tests and a benchmark use it."""

from collections.abc import Callable

from emulator_shim import addresses
from emulator_shim.input.keys import chords_for
from emulator_shim.machine.processor import PC, SP
from emulator_shim.machine.screen import COLUMNS, ROWS, cell_attribute, cell_bitmap
from emulator_shim.tracing.capture import text_of
from tenliner.basic.program import Program
from tenliner.workbench.document import Start
from tenliner.workbench.running.run import start_machine

# A cell is a row and a column of the screen.
Cell = tuple[int, int]
# A game that does not respond within this many Spectrum seconds has hung.
_LONGEST_WAIT = 300
# The ROM sounds a note in this routine.
_BEEPER = range(0x03B5, 0x03F8)


class Pilot:
    """Runs a program on an emulated Spectrum, and types keys whenever the program waits for them."""

    def __init__(self, program: Program, seed: int = 1, has_title: bool = False, machine: str = "48k") -> None:
        """Starts the program. If it `has_title`, Space is pressed to end a title screen that would play on for ever."""
        self.machine = start_machine(program, seed=seed, start=Start(machine))
        if has_title:
            for chord in chords_for("SPACE"):
                self.machine.keyboard.press(chord, timeout=50 * _LONGEST_WAIT)
        self.wait_until(self.is_waiting)

    def is_waiting(self) -> bool:
        """Returns whether all keys have been typed and the program is in an INPUT or a PAUSE."""
        processor = self.machine.processor
        in_editor = self.machine.memory[addresses.FLAGX] & addresses.INPUT_FLAG
        in_a_pause = processor.place(processor.word(processor.registers[SP])) == addresses.PAUSE_GOES_ON
        return self.machine.keyboard.is_idle and bool(in_editor or in_a_pause)

    def is_beeping(self) -> bool:
        return self.machine.processor.place(self.machine.processor.registers[PC]) in _BEEPER

    def wait_until(self, condition: Callable[[], object]) -> float:
        """Runs until the condition holds, and returns the Spectrum seconds that this took."""
        start = self.machine.seconds
        while not condition():
            self.machine.run_frame()
            if self.machine.reports or self.machine.seconds > start + _LONGEST_WAIT:
                raise RuntimeError(f"the game stopped or hung: {self.machine.reports}")
        return self.machine.seconds - start

    def wait(self, seconds: float) -> None:
        end = self.machine.seconds + seconds
        self.wait_until(lambda: self.machine.seconds >= end and self.is_waiting())

    def tap(self, key: str) -> None:
        """Presses a key, and returns as soon as it is down."""
        self.wait(0.15)
        for chord in chords_for(key):
            self.machine.keyboard.press(chord, timeout=50 * _LONGEST_WAIT)
        self.machine.run_frame()

    def type(self, *keys: str) -> None:
        """Presses the keys in turn, and returns when the game waits again."""
        for key in keys:
            self.tap(key)
            self.wait_until(self.is_waiting)

    def text(self) -> list[str]:
        return text_of(self.machine)

    def look(self, cell: Cell) -> tuple[bytes, int]:
        """Returns a cell's bitmap and attribute."""
        display = self.machine.display
        return cell_bitmap(display, *cell), cell_attribute(display, *cell)

    def count(self, bitmap: bytes) -> int:
        """Returns how many cells of the screen show this bitmap."""
        display = self.machine.display
        return sum(cell_bitmap(display, row, column) == bitmap for row in range(ROWS) for column in range(COLUMNS))

    def flashing(self) -> list[Cell]:
        attributes = self.machine.memory[addresses.ATTRIBUTES : addresses.DISPLAY_END]
        return [divmod(index, COLUMNS) for index, attribute in enumerate(attributes) if attribute >= 0x80]
