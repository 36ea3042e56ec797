"""Plays a paced source on the real machines, to see whether it keeps its pace.

The packer's other plays run without interrupts and memory contention, which is too rough for this. Here only the reads
of input are answered by a simulated player, and all else takes the time that it takes on a Spectrum.
"""

import random
from collections.abc import Iterator

from emulator_shim import addresses
from emulator_shim.machine.spectrum import Machine
from emulator_shim.tracing import reads
from emulator_shim.tracing.observer import Input, Question, Request, question_of_the_editor
from emulator_shim.tracing.read_traps import InputReplayer
from emulator_shim.tracing.reads import Reads, ReadsPlayback
from tenliner.basic.extensions import needs_a_128k
from tenliner.packer.cost.pace import PaceReport
from tenliner.packer.driver.options import Options
from tenliner.workbench.document import MACHINES, Document
from tenliner.workbench.running.recordings import read_recording
from tenliner.workbench.running.run import start_machine
from tenliner.workbench.verify.pace_meter import PaceMeter, pace_reports
from tenliner.workbench.verify.players import Experience, RandomPlayer, ScriptedPlayer
from tenliner.workbench.verify.vocabulary import vocabulary_of

# In Spectrum seconds, for each machine: the play is as long as the profiled one, within these bounds.
_SHORTEST_PLAY = 20
_LONGEST_PLAY = 120
# It goes on for up to this many times as long until it has seen so many passes.
_PATIENCE = 4
_ENOUGH_PASSES = 30
# A program that ends is started again, up to so many runs in all.
_MOST_RUNS = 8
# A random player has its own likings, so another takes over after this many reads.
_READS_A_PLAYER = 60
_FOCUS = 0.7


def machines_for(document: Document) -> tuple[str, ...]:
    """Returns the machines on which the program should keep its pace, with its own first."""
    needs_128k = any(needs_a_128k(line.body) for line in document.program.lines)
    is_only_for_128k = needs_128k or (document.source and document.source.facts.get("machine", "").lower() == "128k")
    if is_only_for_128k:
        return ("128k",)
    return MACHINES[::-1] if document.start.is_128k else MACHINES


def play_paces(document: Document, options: Options) -> tuple[PaceReport, ...]:
    """Returns a report on each call of `pace`. The author's own game comes first, as in the profile."""
    assert document.source
    meters = [meter for machine in machines_for(document) for meter in _runs(document.on(machine), options)]
    return pace_reports(document.source.paces, meters)


def _runs(document: Document, options: Options) -> Iterator[PaceMeter]:
    seconds = min(max(options.effort.seconds, _SHORTEST_PLAY), _LONGEST_PLAY)
    game = read_recording(options.recording) if options.recording else None
    keys = options.keys or ("" if game else document.typical_keys)
    player = _Players(document, keys)
    played = 0.0
    passes = 0
    for run in range(_MOST_RUNS):
        recorded = game if run == 0 else None
        seed = recorded.seed if recorded else run + 1
        machine = start_machine(document.program, document.other_blocks, seed, document.start)
        meter = PaceMeter(machine, document)
        replayer = InputReplayer(machine, _LiveReads(machine, player, recorded.reads if recorded else Reads()))
        yield meter
        while not machine.has_ended:
            has_enough = passes + meter.count >= _ENOUGH_PASSES
            if played + machine.seconds >= (seconds if has_enough else _PATIENCE * seconds):
                return
            options.checkpoint(1)
            replayer.before_frame()
            machine.run_frame()
        played += machine.seconds
        passes += meter.count
        if not player.reads:
            # Every run would be much the same.
            return


class _Players:
    """Presses the author's keys, and then those of one random player after another."""

    def __init__(self, document: Document, keys: str) -> None:
        self.reads = 0
        self._script = ScriptedPlayer(keys, document)
        self._vocabulary = vocabulary_of((document.unpacked or document).program)
        self._experience = Experience()
        self._rng = random.Random(0)
        self._random: Input | None = None

    def __call__(self, request: Request) -> int | None:
        self.reads += 1
        answer = self._script(request)
        if answer is not None:
            return answer
        if not self._random or not self.reads % _READS_A_PLAYER:
            self._random = RandomPlayer(self._vocabulary, self._experience, self._rng, None, _FOCUS)
        return self._random(request)


class _LiveReads(ReadsPlayback):
    """Gives the input of a recorded game, and then a player's. The clock is always the machine's own."""

    def __init__(self, machine: Machine, player: Input, recorded: Reads) -> None:
        super().__init__(Reads())
        self._machine = machine
        self._player = player
        self._recorded = ReadsPlayback(recorded)

    def take(self, source: str) -> int | None:
        if source == reads.SEED:
            return self._recorded.take(source)
        if not reads.is_input(source):
            return None
        value = self._recorded.take(source)
        if value is None:
            port = reads.port_of(source)
            site = self._machine.processor.word(addresses.CH_ADD)
            value = self._player(Request(self._question(source), site, frozenset(), port or 0))
        # The value for a PAUSE 0 is its length in frames.
        return 1 if source == reads.LONG_PAUSE else value

    def _question(self, source: str) -> Question:
        if source == reads.EDITOR:
            return question_of_the_editor(self._machine.memory[addresses.FLAGX])
        if source == reads.LONG_PAUSE:
            return "pause"
        return "key" if reads.port_of(source) is None else "port"
