"""The page's Spectrum against the Python runtime: the same input must give the same state, picture and sound."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import basic_src
from emulator_shim.input.keys import chords_for
from emulator_shim.machine.processor import HALTED, INTERRUPTS_ON, PC, SP, TIME
from emulator_shim.machine.screen import HEIGHT, PALETTE, WIDTH
from emulator_shim.sound.beeper import SAMPLE_RATE
from emulator_shim.sound.mixer import Mixer
from emulator_shim.tracing.capture import picture_of, text_of
from tenliner.workbench.document import MACHINES
from tenliner.workbench.io.load import open_data, open_file
from tenliner.workbench.running.run import run_of
from tests.support.pages import advance, bytes_of, load_stopped, screen_words, state_in_page, state_in_python

on_both_machines = pytest.mark.parametrize("model", MACHINES)
PREFIXES = ([], [0xCB], [0xED], [0xDD], [0xFD], [0xDD, 0xCB, None], [0xFD, 0xCB, None])
INTERRUPT_MODE = 27
MEMPTR = 29
# This reads keys in every way, and folds what it sees into a sum.
READER = """
10 LET s=0
20 FOR i=1 TO 3: LET s=s+CODE INKEY$+IN 64510+IN 65278+IN 31: NEXT i: PAUSE 9
30 LET s=s+PEEK 23560: POKE 23560,0: PRINT AT 0,0;s
40 IF RND<.2 THEN CLS: PAUSE 20
50 IF RND<.1 THEN INPUT LINE a$
60 GO TO 20
"""
KEYS = ("q", "q", "w", "z", "Q", "ENTER", "ENTER", "SPACE", "LEFT", "$", "CAPS", "JOY_UP", "JOY_FIRE")


def document_of(text, model):
    return open_data(text.encode(), "a.bas").on(model)


@pytest.fixture
def both(new_tab, page_file):
    """Starts a document in a tab and in Python. Each has run one frame."""

    def start(document, seed=0):
        document = replace(document, program=replace(document.program, name=b"game"))
        machine = run_of(document, seed=seed).machine
        machine.run_frame()
        return load_stopped(new_tab(), page_file(document), seed), machine

    return start


def run_both(tab, machine, frames):
    advance(tab, frames)
    for _ in range(frames):
        machine.run_frame()


def random_instruction(rng, prefix, opcode, frame_tstates):
    """Returns the bytes of an instruction, and registers that point at them."""
    code = [rng.randrange(256) if byte is None else byte for byte in (*prefix, opcode, None, None)]
    registers = [rng.choice((0, 1, 0x7F, 0x80, 0xFF, *rng.randbytes(5))) for _ in range(MEMPTR + 1)]
    registers[SP : SP + 2] = rng.randrange(0x10000), 0
    registers[PC] = rng.randrange(0x4000, 0xBFF0)
    registers[TIME] = rng.choice((frame_tstates - rng.randrange(1, 30), *rng.sample(range(frame_tstates), 9)))
    registers[INTERRUPTS_ON] = rng.randrange(2)
    registers[INTERRUPT_MODE] = rng.randrange(3)
    registers[HALTED] = 0
    return code, registers


@on_both_machines
def test_every_instruction_does_the_same_in_the_same_time(both, model):
    tab, machine = both(document_of("1 PAUSE 0", model))
    rng = random.Random(1)
    opcodes = [(prefix, opcode) for prefix in PREFIXES for opcode in range(256)] * 4
    rng.shuffle(opcodes)
    cases = [random_instruction(rng, *opcode, machine.model.frame_tstates) for opcode in opcodes]
    script = """(cases) => JSON.stringify(JSON.parse(cases).map(([code, registers]) => {
        const { processor } = player.machine;
        processor.registers.set(registers);
        processor.memory.image.set(code, registers[PC]);
        processor.run(0);
        return [...processor.registers];
    }))"""
    results = json.loads(tab.evaluate(script, json.dumps(cases)))
    for (code, registers), result in zip(cases, results, strict=True):
        machine.processor.set_registers(registers)
        machine.memory[registers[PC] : registers[PC] + len(code)] = bytes(code)
        machine.processor.run(registers[TIME] + 1)
        assert result == list(machine.processor.registers), (bytes(code).hex(), registers)
    assert state_in_page(tab)[1:] == state_in_python(machine)[1:]


@on_both_machines
def test_random_taps_and_held_keys_give_the_same_state(both, model):
    tab, machine = both(document_of(READER, model), seed=7)
    rng = random.Random(2)
    steps = [(rng.choice("tttdduu"), rng.choice(KEYS), rng.choice((0, 1, 3, 10, 45))) for _ in range(150)]
    steps += [("u", key, 0) for key in KEYS] + [("t", "BREAK", 50)]
    script = """(steps) => steps.map(([verb, key, frames]) => {
        const { machine } = player;
        if (verb === "u") machine.keyboard.release(key);
        else machine.keyboard.press(CHORDS[key][0], verb === "d" ? key : null);
        for (let frame = 0; frame < frames; frame++) machine.runFrame();
        return [machine.tstates, machine.registers[PC]];
    })"""
    for (verb, key, frames), result in zip(steps, tab.evaluate(script, steps), strict=True):
        if verb == "u":
            machine.keyboard.release(key)
        else:
            machine.keyboard.press(chords_for(key)[0], key if verb == "d" else None)
        for _ in range(frames):
            machine.run_frame()
        assert result == [machine.tstates, machine.processor.registers[PC]]
    assert state_in_page(tab) == state_in_python(machine)


@on_both_machines
def test_a_game_that_is_played_on_the_browsers_keyboard_ends_in_the_same_state(both, model):
    tab, machine = both(open_file(str(Path(basic_src.FOLDER, "minesweeper.ten"))).on(model), seed=5)
    run_both(tab, machine, 400)
    before = machine.display
    presses = {"1": "1", "0": "0", "Enter": "ENTER", "u": "u", "ArrowUp": "UP", "m": "m"}
    for browser_key, key in presses.items():
        tab.keyboard.down(browser_key)
        machine.keyboard.press(chords_for(key)[0], key)
        run_both(tab, machine, 2)
        tab.keyboard.up(browser_key)
        machine.keyboard.release(key)
        run_both(tab, machine, 200)
    assert machine.display != before and not machine.reports
    assert state_in_page(tab) == state_in_python(machine)


@on_both_machines
def test_the_canvas_has_the_same_picture_with_flash_and_a_striped_border(both, model):
    text = """
    10 FOR i=0 TO 63: PRINT INK i/9;PAPER i-8*INT (i/8);BRIGHT i>31;FLASH i>47;CHR$ (48+i);: NEXT i: PLOT 255,0
    20 BORDER 1: BORDER 2: BORDER 4: BORDER 6: GO TO 20
    """
    tab, machine = both(document_of(text, model))
    run_both(tab, machine, 200)
    pictures = []
    for _ in range(2):
        run_both(tab, machine, 16)
        pixels = bytes_of(tab, "document.querySelector('canvas').getContext('2d').getImageData(0, 0, 320, 240).data")
        pictures.append(picture_of(machine))
        shown = np.frombuffer(pixels, np.uint8).reshape(HEIGHT, WIDTH, 4)[..., :3]
        assert np.array_equal(shown, np.array(PALETTE)[pictures[-1]])
    assert len(set(pictures[0][:, 0])) > 1
    assert not np.array_equal(pictures[0][24:40, 32:-32], pictures[1][24:40, 32:-32])


@pytest.mark.parametrize(
    ("model", "text"),
    [
        ("48k", "1 BEEP .2,0: BEEP .1,40: GO TO 1"),
        ("128k", '1 BEEP .1,9: PLAY "M15 T240 1cegC", "W6 X300 U 1gbDG", "O3 1cccc": PLAY "W3 X200 U 3c": GO TO 1'),
    ],
    ids=MACHINES,
)
def test_the_sound_is_the_same(both, model, text):
    tab, machine = both(document_of(text, model))
    script = """(rate) => {
        const mixer = new Mixer();
        const samples = [];
        for (let frame = 0; frame < 80; frame++) {
            player.machine.runFrame();
            samples.push(...mixer.render(player.machine, rate));
        }
        window.samples = Int16Array.from(samples, (sample) => sample * 32768);
    }"""
    tab.evaluate(script, SAMPLE_RATE)
    heard = np.frombuffer(bytes_of(tab, "new Uint8Array(samples.buffer)"), np.int16).astype(float)
    mixer = Mixer(machine)
    frames = []
    for _ in range(80):
        machine.run_frame()
        frames.append(mixer.render())
    expected = np.concatenate(frames).astype(float)
    assert len(heard) == len(expected)
    assert expected.std() > 2000
    assert (heard - expected).std() < 0.01 * expected.std()


@on_both_machines
def test_the_further_blocks_of_the_tape_load_and_a_saved_block_comes_back(both, model):
    saver = run_of(document_of('1 POKE 60000,42: SAVE "art" CODE 60000,1', "48k"), "ENTER")
    saver.finish()
    text = '1 LOAD "" CODE: POKE 60001,PEEK 60000+1: SAVE "b" CODE 60001,1: VERIFY "b" CODE: LOAD "b" CODE 60002'
    text += '\n2 CLS: PRINT PEEK 60000;" ";PEEK 60002: LOAD "none" CODE'
    tab, machine = both(replace(document_of(text, model), other_blocks=tuple(saver.machine.deck.saved)))
    run_both(tab, machine, 50)
    tab.keyboard.press("Enter")
    machine.keyboard.press(("ENTER",))
    run_both(tab, machine, 200)
    assert screen_words(tab)[:2] == ["42", "43"]
    assert "Tape loading error" in text_of(machine)[-1]
    assert state_in_page(tab) == state_in_python(machine)
