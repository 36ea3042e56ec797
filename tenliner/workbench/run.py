"""Runs a program on the ROM."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from emulator_shim.addresses import KSTATE_4, LAST_K
from emulator_shim.key_script import KeyScript
from emulator_shim.machine import Machine, Report
from emulator_shim.read_traps import Listener
from emulator_shim.replay import Game, Replay
from tenliner.basic.errors import TenlinerError
from tenliner.basic.program import Program
from tenliner.basic.scanner import scan
from tenliner.tape.blocks import program_blocks

# Without --seconds, a run that has no window ends this long after its last key.
DEFAULT_SECONDS = 60
_LONGEST_WITHOUT_A_READ = 600


def start_machine(program: Program, other_blocks: Iterable[bytes] = (), seed: int = 0) -> Machine:
    """A Spectrum that has loaded the program and is about to run it, from its autostart line if it has one."""
    machine = Machine((*program_blocks(replace(program, autostart=None)), *other_blocks))
    numerals = {lexeme.text for line in program.lines for lexeme in scan(line.body) if lexeme.kind == "number"}
    if numerals & {str(LAST_K), str(KSTATE_4)}:
        machine.watch_last_key(machine.keyboard.last_key_was_read)
    machine.load_and_start(program.autostart or 0, seed)
    return machine


class Run:
    """One run of a program, with scripted keys and a time limit. `watchers` see the machine after each frame.

    A recorded `game` is played before the keys, and has a seed of its own.
    """

    def __init__(
        self,
        program: Program,
        other_blocks: Iterable[bytes] = (),
        keys: str = "",
        seconds: float | None = None,
        seed: int = 0,
        watchers: Iterable[Callable[[Machine], None]] = (),
        game: Game | None = None,
    ) -> None:
        try:
            self._script = KeyScript(keys)
        except ValueError as error:
            raise TenlinerError(str(error)) from None
        other_blocks = tuple(other_blocks)
        content = program.to_bytes(), program.variables, program.autostart, other_blocks
        self._tape = hashlib.sha256(repr(content).encode()).hexdigest()[:16]
        self._seed = game.seed if game else seed
        self.machine = start_machine(program, other_blocks, self._seed)
        self._seconds, self.watchers = seconds, list(watchers)
        self.replay = Replay(self.machine, game, game.tape == self._tape) if game else None
        self.is_replaying = bool(game)
        self._ends_with_replay = bool(game) and self._script.is_done

    @property
    def report(self) -> Report | None:
        """How the program stopped, if it has."""
        return self.machine.reports[0] if self.machine.reports else None

    @property
    def failed(self) -> bool:
        return bool(self.report and self.report.is_error)

    def record(self) -> Callable[[], Game]:
        """Call it before the first frame. It gives a function for the game so far."""
        machine, listener = self.machine, Listener(self.machine)
        tape = self._tape if not self.replay or self.replay.is_exact else ""
        return lambda: Game(self._seed, tape, machine.frame, machine.keyboard.actions, listener.reads)

    def run_frame(self) -> bool:
        """Runs a frame, or up to where the machine is held, and tells whether there is time for another."""
        if not self.machine.is_mid_frame:
            self._press_keys()
        self.machine.run_frame()
        if self.machine.is_mid_frame:
            return True
        if self.is_replaying and self.replay and self.replay.is_over:
            self.is_replaying = False
            self.machine.keyboard.release_all()
        for watcher in self.watchers:
            watcher(self.machine)
        return self._seconds is None or self.machine.seconds < self._seconds

    def _press_keys(self) -> None:
        if self.is_replaying and self.replay:
            self.replay.before_frame()
        # After the end, keys would go to the editor and wipe the report.
        elif not self.machine.reports:
            self._script.before_frame(self.machine.keyboard)

    def finish(self, after_last_key: float = DEFAULT_SECONDS, ends_with_program: bool = False) -> None:
        """Runs for the given time, or else until the program or its recorded game ends, but not for ever."""
        last_key, progress = 0.0, 0
        while self.run_frame() and not self.machine.is_held:
            if self.is_replaying and self.replay:
                if self.replay.progress > progress:
                    last_key, progress = self.machine.seconds, self.replay.progress
            elif not self._script.is_done or self.machine.keyboard.is_holding:
                last_key = self.machine.seconds
            if self.report and ends_with_program:
                break
            if self._seconds is not None:
                continue
            if self.is_replaying:
                if self.machine.seconds > last_key + _LONGEST_WITHOUT_A_READ:
                    break
            elif self.report or self._ends_with_replay or self.machine.seconds > last_key + after_last_key:
                break
