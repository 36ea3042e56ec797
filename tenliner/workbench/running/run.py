"""Runs a program on the emulated Spectrum, frame by frame, with scripted keys or a recorded game as its input."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from emulator_shim.addresses import (
    INKEY,
    KEY_WANTED,
    KSTATE_4,
    LAST_K,
    PAUSE_LOOKS_FOR_A_KEY,
    PPC,
    PROG,
    STATEMENT_STARTS,
    SUBPPC,
    VARS,
)
from emulator_shim.input.key_script import KeyScript
from emulator_shim.machine import high_memory
from emulator_shim.machine.model import MODELS
from emulator_shim.machine.spectrum import Machine, Report
from emulator_shim.tracing.read_traps import InputRecorder
from emulator_shim.tracing.replay import GameReplay, RecordedGame
from tenliner.basic.errors import TenlinerError
from tenliner.basic.program import Program
from tenliner.basic.scanner import scan
from tenliner.tape.blocks import program_blocks
from tenliner.workbench.document import Document, Start

# Without --seconds, a run that has no window ends this long after its last key.
DEFAULT_SECONDS = 60
# In Spectrum seconds. A replay is given up if the program takes none of the recorded input for this long.
_LONGEST_WITHOUT_A_READ = 600
# In Spectrum seconds. A program that starts no statement for this long, and waits for no key, has crashed.
_LONGEST_STATEMENT = 180
_AFTER_RUN = Start()


def start_machine(
    program: Program, other_blocks: Iterable[bytes] = (), seed: int = 0, start: Start = _AFTER_RUN
) -> Machine:
    """Returns a Spectrum that has loaded the program and is about to run it, from its autostart line if any."""
    model = MODELS[start.machine]
    line = program.autostart or 0
    as_loaded = start.as_loaded and program.autostart is not None
    starts_itself = as_loaded or model.is_128k
    blocks = program_blocks(replace(program, autostart=line if starts_itself else None))
    machine = Machine((*blocks, *other_blocks), model)
    if _reads_last_key(program):
        machine.watch_last_key(machine.keyboard.last_key_was_read)
    if starts_itself:
        machine.load(seed, clears=not as_loaded)
    else:
        machine.load_and_start(line, seed)
    if start.memory and not machine.reports:
        high_memory.restore(machine.processor, start.memory)
    return machine


def _reads_last_key(program: Program) -> bool:
    """Whether the program holds the address of a system variable in which the ROM leaves the last key."""
    numerals = {lexeme.text for line in program.lines for lexeme in scan(line.body) if lexeme.kind == "number"}
    return bool(numerals & {str(LAST_K), str(KSTATE_4)})


def _tape_fingerprint(program: Program, other_blocks: tuple[bytes, ...], start: Start) -> str:
    """Returns a hash of all that the timing of a run depends on. Recordings store it, so it must not change.

    A game with the same fingerprint is replayed frame by frame, and any other game read by read.
    """
    content = program.to_bytes(), program.variables, program.autostart, other_blocks
    # The same tape has another timing if it is started in another way.
    setting = "" if start == _AFTER_RUN else repr((start, program.name))
    if _reads_last_key(program):
        # A game that was recorded with another first value of LAST K is replayed by its reads, which hold that value.
        setting += "LAST K is ENTER"
    return hashlib.sha256((repr(content) + setting).encode()).hexdigest()[:16]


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
        game: RecordedGame | None = None,
        start: Start = _AFTER_RUN,
    ) -> None:
        try:
            self._script = KeyScript(keys)
        except ValueError as error:
            raise TenlinerError(str(error)) from None
        other_blocks = tuple(other_blocks)
        self._tape = _tape_fingerprint(program, other_blocks, start)
        self._seed = game.seed if game else seed
        self.machine = start_machine(program, other_blocks, self._seed, start)
        if keys and _reads_last_key(program):
            self.machine.watch_for_wiped_keys()
        self._other_blocks = other_blocks
        self._start = start
        self._seconds = seconds
        self.watchers = list(watchers)
        self.replay = GameReplay(self.machine, game, game.tape == self._tape) if game else None
        self.is_replaying = bool(game)
        self._ends_with_replay = bool(game) and self._script.is_done

    def with_program(self, program: Program) -> "Run":
        """Returns a run of another program that starts as this one did, with no keys and no time limit."""
        return Run(program, self._other_blocks, seed=self._seed, start=self._start)

    def play(self, keys: str) -> None:
        """Lifts the keys that are down, and plays these instead of the rest of the script."""
        self.machine.keyboard.drop_strokes()
        self._script = KeyScript(keys)

    def repeat_early_taps(self, is_waiting_for_release: Callable[[], bool]) -> None:
        """Taps a scripted key again if it has come too early for a program that wants a new press.

        `is_waiting_for_release` tells whether the INKEY$ that is being evaluated only waits for all keys to be up.
        """

        def at_inkey() -> None:
            if self.machine.keyboard.has_unnoticed_tap and is_waiting_for_release():
                self._script.repeat_last_tap()

        self.machine.processor.trap(INKEY, at_inkey)

    @property
    def report(self) -> Report | None:
        """How the program stopped, if it has."""
        return self.machine.reports[0] if self.machine.reports else None

    @property
    def failed(self) -> bool:
        return bool(self.report and self.report.is_error)

    def has_crashed(self) -> bool:
        """Whether the Spectrum has been reset or hangs. This runs it on until the next sign of life."""
        if self.report:
            return False
        machine = self.machine
        processor = machine.processor
        if processor.word(VARS) <= processor.word(PROG):
            # A reset has wiped the program.
            return True
        signs_of_life: list[int] = []
        for address in (*STATEMENT_STARTS, KEY_WANTED, PAUSE_LOOKS_FOR_A_KEY):
            processor.trap(address, lambda: signs_of_life.append(machine.frame))
        limit = machine.seconds + _LONGEST_STATEMENT
        while not (signs_of_life or machine.has_ended) and machine.seconds < limit:
            machine.run_frame()
        return machine.seconds >= limit

    def record(self) -> Callable[[], RecordedGame]:
        """Starts recording, before the first frame. Returns a function that gives the game so far."""
        machine = self.machine
        recorder = InputRecorder(machine)
        tape = self._tape if not self.replay or self.replay.is_exact else ""
        return lambda: RecordedGame(self._seed, tape, machine.frame, machine.keyboard.actions, recorder.reads)

    def run_frame(self) -> bool:
        """Runs a frame, or until the debugger holds the machine. Returns whether there is time for another."""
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
        """Runs for the time that the run was given.

        A run without a time limit ends with its program or its recorded game, or else `after_last_key` seconds after
        its last key. With `ends_with_program`, a run with a time limit also ends when the program does.
        """
        last_key = 0.0
        progress = 0
        while self.run_frame() and not self.machine.is_held:
            if self.is_replaying and self.replay:
                if self.replay.progress > progress:
                    last_key = self.machine.seconds
                    progress = self.replay.progress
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


def run_of(
    document: Document, keys: str = "", seconds: float | None = None, seed: int = 0, game: RecordedGame | None = None
) -> Run:
    """Returns a run of the document. An unpacked program runs as it was stored, even with a wrong line length."""
    program = document.unmended if document.unmended and not document.packing else document.program
    run = Run(program, document.other_blocks, keys, seconds, seed, game=game, start=document.start)
    if document.source and document.source.lowering.linkage.waits_for_a_press:
        run.repeat_early_taps(lambda: _is_in_the_library(document, run.machine))
    return run


def _is_in_the_library(document: Document, machine: Machine) -> bool:
    """Whether the statement that is running is the library's, whose only INKEY$ is that of `wait_key$`."""
    from tenliner.language.syntax.modules import module_of
    from tenliner.workbench.diagnostics import statement_place

    return bool(module_of(statement_place(document, machine.processor.word(PPC), machine.memory[SUBPPC]).file))
