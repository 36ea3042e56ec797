"""Plays the keys of a TEST's PRESS statements, at the signals that language/lowering/presses.py has left for them."""

from typing import TYPE_CHECKING

from emulator_shim.addresses import MEMBOT, POKE
from emulator_shim.input.key_script import read_steps
from tenliner.basic.errors import Fault, ProgramError
from tenliner.basic.escapes import write_literal
from tenliner.language.lowering.presses import FIRST_PRESS_ADDRESS, PRESS_BYTE, presses_in
from tenliner.language.source import Source
from tenliner.language.syntax.tree import Block, Clause, as_written

if TYPE_CHECKING:
    from tenliner.workbench.running.run import Run

_HALT_RET = b"\x76\xc9"
# A key is queued after one frame, and is down for the interrupt that ends the next.
_FRAMES_TO_GO_DOWN = 2


def check_presses(source: Source) -> None:
    """Raises ProgramError if a PRESS has a word that is no key."""
    faults = []
    for test in source.tests:
        for press in presses_in(test):
            try:
                list(read_steps(_words_of(press)))
            except ValueError as error:
                faults.append(Fault(press.place_of(press.args[0]), str(error)))
    if faults:
        raise ProgramError(as_written(source.tree, faults))


def play_presses(run: "Run", test: Block) -> None:
    """Has each PRESS of the test start its keys in this run. It lasts until the ROM has seen the first of them."""
    from emulator_shim.machine.processor import PC, A, B

    machine = run.machine
    processor = machine.processor
    scripts = dict(enumerate(map(_words_of, presses_in(test)), FIRST_PRESS_ADDRESS))
    # The frame in which the PRESS that is running has started.
    started: int | None = None

    def at_poke() -> None:
        nonlocal started
        if processor.pair(B) not in scripts or processor.registers[A] != PRESS_BYTE:
            return
        if started is None:
            started = machine.frame
            run.play(scripts[processor.pair(B)])
        if machine.frame >= started + _FRAMES_TO_GO_DOWN and not machine.keyboard.has_waiting_strokes:
            started = None
            return
        # The processor waits for a frame in the calculator's memory, which is free by now, and comes back here.
        machine.memory[MEMBOT : MEMBOT + len(_HALT_RET)] = _HALT_RET
        processor.push(POKE)
        processor.registers[PC] = MEMBOT

    if scripts:
        processor.trap(POKE, at_poke, covers=2)


def _words_of(press: Clause) -> str:
    (words,) = press.args
    # The words are the string's own characters, in which a brace is not doubled.
    return write_literal(words.data).replace("{{", "{").replace('""', '"')
