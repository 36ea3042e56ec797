"""Runs a program on the ROM."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from emulator_shim.addresses import KSTATE_4, LAST_K
from emulator_shim.key_script import KeyScript
from emulator_shim.machine import Machine, Report
from tenliner.basic.errors import TenlinerError
from tenliner.basic.program import Program
from tenliner.basic.scanner import scan
from tenliner.tape.blocks import program_blocks

# Without --seconds, a run that has no window ends this long after its last key.
DEFAULT_SECONDS = 60


def start_machine(program: Program, other_blocks: Iterable[bytes] = (), seed: int = 0) -> Machine:
    """A Spectrum that has loaded the program and is about to run it, from its autostart line if it has one."""
    machine = Machine((*program_blocks(replace(program, autostart=None)), *other_blocks))
    numerals = {lexeme.text for line in program.lines for lexeme in scan(line.body) if lexeme.kind == "number"}
    if numerals & {str(LAST_K), str(KSTATE_4)}:
        machine.watch_last_key(machine.keyboard.last_key_was_read)
    machine.load_and_start(program.autostart or 0, seed)
    return machine


class Run:
    """One run of a program, with scripted keys and a time limit. `watchers` see the machine after each frame."""

    def __init__(
        self,
        program: Program,
        other_blocks: Iterable[bytes] = (),
        keys: str = "",
        seconds: float | None = None,
        seed: int = 0,
        watchers: Iterable[Callable[[Machine], None]] = (),
    ) -> None:
        try:
            self._script = KeyScript(keys)
        except ValueError as error:
            raise TenlinerError(str(error)) from None
        self.machine = start_machine(program, other_blocks, seed)
        self._seconds, self._watchers = seconds, list(watchers)

    @property
    def report(self) -> Report | None:
        """How the program stopped, if it has."""
        return self.machine.reports[0] if self.machine.reports else None

    @property
    def failed(self) -> bool:
        return bool(self.report and self.report.is_error)

    def run_frame(self) -> bool:
        """Runs a frame, and tells whether there is time for another."""
        # After the end, keys would go to the editor and wipe the report.
        if not self.machine.reports:
            self._script.before_frame(self.machine.keyboard)
        self.machine.run_frame()
        for watcher in self._watchers:
            watcher(self.machine)
        return self._seconds is None or self.machine.seconds < self._seconds

    def finish(self, after_last_key: float = DEFAULT_SECONDS, ends_with_program: bool = False) -> None:
        """Runs for the given time or else until the program stops, but not for ever."""
        last_key = 0.0
        while self.run_frame():
            if not self._script.is_done:
                last_key = self.machine.seconds
            if self.report and ends_with_program:
                break
            if self._seconds is None and (self.report or self.machine.seconds > last_key + after_last_key):
                break
