"""The standard library: what each routine does on the ROM, and the errors in its use."""

import random
from itertools import pairwise
from pathlib import Path

import pytest

from emulator_shim.addresses import POKE
from emulator_shim.input.keys import POSITIONS
from emulator_shim.machine.processor import B
from emulator_shim.machine.spectrum import Machine
from tenliner import ProgramError
from tenliner.language.syntax.modules import module_paths
from tenliner.language.warnings import source_warnings
from tenliner.packer.cost.effort import EFFORTS, QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.debugging.reports import report_fault
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.running.run import run_of
from tenliner.workbench.testing import run_tests
from tenliner.workbench.verify.timing import Play
from tests.support.packing import faults, opened, shortest
from tests.support.samples import sample

MACHINES = ("48k", "128k")
# The programs here leave their results at this address.
RESULT = 50000


def builds(text, effort=QUICK, limit=120):
    """Yields the source unpacked and packed, on each machine."""
    unpacked = opened(text)
    packed = pack(unpacked, Options(limit, effort=effort))
    assert packed.warnings == ()
    for document in (unpacked, packed):
        yield from map(document.on, MACHINES)


def finished(document, keys=""):
    run = run_of(document, keys, seconds=30)
    run.finish(ends_with_program=True)
    assert run.report.code == "0", run.report
    return run.machine


def passes(document, keys=""):
    """Returns the frames from each POKE at RESULT to the next, to the T-state."""
    run = run_of(document, keys, seconds=30)
    machine = run.machine
    moments = []

    def at_poke():
        if machine.processor.pair(B) == RESULT:
            moments.append(machine.tstates / machine.model.frame_tstates)

    machine.processor.trap(POKE, at_poke, covers=2)
    run.finish(ends_with_program=True)
    return [later - earlier for earlier, later in pairwise(moments)]


def assert_paced(document, keys, frames):
    """The first pass is left out, as the first `pace` has no other before it."""
    _, *lengths = passes(document, keys)
    assert lengths == pytest.approx([frames] * 11, abs=0.1)


@pytest.mark.parametrize("module", module_paths())
def test_a_module_passes_its_own_tests(module):
    document = open_file(module_paths()[module])
    outcomes = [*run_tests(document, 30, 0, Options(256, effort=QUICK)), *run_tests(document.on("128k"), 30, 0, None)]
    assert outcomes
    assert [str(fault) for outcome in outcomes for fault in (*outcome.faults, *outcome.warnings)] == []


def test_the_modules_are_formatted(cli):
    assert cli("format", "--check", *module_paths().values()).exit_code == 0


def test_what_is_not_used_costs_nothing():
    plain = "CLS\nFOR i = 1 TO 3: PRINT i: NEXT i\n"
    using = f"USE {', '.join(module_paths())}\n{plain}"
    assert opened(using).program == opened(plain).program
    assert list(source_warnings(opened(using).source)) == []
    only_in_dead_code = (
        "CONST debug = 0\nIF debug THEN pace(3)\nSUB idle\nblit(16384, 22528, 9): x$ = pressed$()\nEND SUB\n"
    )
    assert shortest(using + only_in_dead_code) == shortest(plain)


def test_a_test_changes_nothing_in_the_program():
    text = "USE timing, keys, screen\nstart_clock: PRINT elapsed(): blit(1, 22528, 9)\n"
    test = 'TEST "t"\nRANDOMIZE: pace(1): blit(2, 22529, 8): PRINT pressed$()\nEND TEST'
    assert opened(text + test).program == opened(text).program


PACED = """USE timing
FOR i = 1 TO 13
  pace(10)
  POKE 50000, i
  FOR j = 1 TO i - 3 * INT (i / 3): x = j: NEXT j
NEXT i
"""
# A jump takes longer for each line above its target.
MANY_LINES = "".join(f"IF PEEK {n} < 256 THEN v{n // 8} = 1\n" for n in range(200))


@pytest.mark.parametrize("effort", sample(list(EFFORTS), 1))
@pytest.mark.parametrize("clock", ["", "start_clock: PRINT INT elapsed()"], ids=["alone", "with the clock"])
def test_a_paced_loop_takes_its_frames_in_every_pass(effort, clock):
    for document in builds(PACED + clock, EFFORTS[effort]):
        for keys in ("", "o:9s"):
            assert_paced(document, keys, 10)


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("clock", ["", "PRINT elapsed()"], ids=["alone", "with the clock"])
def test_a_long_unpacked_program_keeps_its_pace(machine, clock):
    document = opened(MANY_LINES + PACED.replace("pace(10)", "pace(20)") + clock).on(machine)
    assert_paced(document, "o:30s", 20)


def test_beep_stops_the_clock_and_so_lengthens_a_pass():
    document = opened("USE timing\nFOR i = 1 TO 5: BEEP .1, 0: pace(10): POKE 50000, i: NEXT i")
    assert all(13.5 < length < 15.5 for length in passes(document))


def test_play_does_the_same():
    document = opened('USE timing\nFOR i = 1 TO 5: PLAY "T240N3c": pace(10): POKE 50000, i: NEXT i').on("128k")
    assert min(passes(document)) > 14


@pytest.mark.parametrize("reader", ["INT elapsed()", "INT ((PEEK 23672 + 256 * PEEK 23673) / 50)"])
@pytest.mark.parametrize("start", ["CLEAR 49999", "RANDOMIZE"])
def test_pace_leaves_the_clock_right(reader, start):
    text = f"USE timing\n{start}: start_clock\nFOR i = 1 TO 13: pace(25): NEXT i\nPOKE 50000, {reader}"
    assert finished(opened(text)).memory[RESULT] == 6


def test_pressed_loses_no_tap_at_any_moment_of_a_busy_loop():
    text = """USE keys
count = 0
DO
  IF pressed$() = "a" THEN count += 1: POKE 50000, count
  x = SIN count
LOOP
"""
    for document in builds(text):
        machine = run_of(document).machine
        # The loop is shorter than 12 frames, and no whole number of them, so the taps come at all its points.
        for frame in range(13 * 60 + 12):
            if frame % 13 == 12:
                machine.keyboard.press(("a",), timeout=2)
            machine.run_frame()
        assert machine.memory[RESULT] == 60


def test_a_scripted_tap_is_not_too_early_for_wait_key():
    text = "USE keys\nFOR i = 0 TO 2: x = SQR SQR SQR 2: POKE 50000 + i, CODE wait_key$(): NEXT i"
    for document in builds(text):
        assert finished(document, "a a B").memory[RESULT : RESULT + 3] == b"aaB"


@pytest.mark.parametrize("wait", ["", "PAUSE 25: "])
def test_a_scripted_tap_is_not_lost_in_the_start_up_of_pressed(wait):
    loop = f'FOR i = 0 TO 2\nREPEAT: {wait}k$ = pressed$(): UNTIL k$ <> ""\nPOKE 50000 + i, CODE k$\nNEXT i'
    text = "USE keys\nUDG dot\n" + "#.......\n" * 8 + 'END UDG\nPRINT "{udg dot}"\n' + loop
    for document in builds(text):
        assert finished(document, "a a B").memory[RESULT : RESULT + 3] == b"aaB"


@pytest.mark.parametrize("ear_bit", [0, 0x40], ids=["issue 3", "issue 2"])
def test_held_knows_every_key_among_any_others(monkeypatch, ear_bit):
    rng = random.Random(ear_bit)
    down = {key for key in POSITIONS if rng.random() < 0.5} - {"CAPS" if ear_bit else "SPACE"}
    names = [*POSITIONS, "Q", "Z", " "]
    read = Machine.read
    monkeypatch.setattr(Machine, "read", lambda machine, port: read(machine, port) | ear_bit)
    pokes = "".join(f'POKE {RESULT + index}, held("{name}")\n' for index, name in enumerate(names))
    wanted = [{"Q": "q", "Z": "z", " ": "SPACE"}.get(name, name) in down for name in names]
    for document in builds(f"USE keys\n{pokes}", limit=256):
        run = run_of(document, seconds=9)
        run.machine.keyboard.hold_shifts(down)
        run.finish(ends_with_program=True)
        assert list(run.machine.memory[RESULT : RESULT + len(names)]) == wanted


STICK = "USE joystick\nFOR i = 1 TO 40\nIF stick_x() OR stick_y() OR stick_fire() THEN POKE 50000, 1\nNEXT i"


@pytest.mark.parametrize("screen_byte", [255, 56, 7, 1, 16, 24])
def test_the_stick_is_at_rest_where_there_is_no_interface(monkeypatch, screen_byte):
    read = Machine.read

    def floating_bus(machine, port):
        is_in_the_border = not 14300 < machine.tstates % machine.model.frame_tstates < 58200
        if port == 31:
            return 255 if is_in_the_border else screen_byte
        return read(machine, port)

    monkeypatch.setattr(Machine, "read", floating_bus)
    documents = builds(STICK) if screen_byte == 7 else map(opened(STICK).on, MACHINES)
    assert {finished(document).memory[RESULT] for document in documents} == {0}


BLIT_LOOP = "USE screen\nREAD a, b, c: DATA 22560, 22528, 672\nFOR i = 1 TO 9: blit({}): POKE 50000, i: NEXT i"
BLIT_ARGUMENTS = {"constant": "22560, 22528, 672", "source": "a, 22528, 672", "variable": "a, b, c"}


@pytest.mark.parametrize("kind", BLIT_ARGUMENTS)
def test_a_blit_of_672_attributes_takes_under_80_ms(kind):
    for document in builds(BLIT_LOOP.format(BLIT_ARGUMENTS[kind])):
        # Three variable arguments and their ASSERT take longer than that unpacked.
        is_excused = kind == "variable" and not document.is_packed
        assert max(passes(document)) / 50 < (0.125 if is_excused else 0.08)


@pytest.mark.parametrize("seed", range(3))
def test_blits_copy_as_a_slice_assignment_does(seed):
    rng = random.Random(seed)
    copies = [(rng.randrange(300), rng.randrange(300), rng.randrange(300)) for _ in range(1 + seed)]
    calls = "".join(f"blit({RESULT + source}, {RESULT + target}, {count})\n" for source, target, count in copies)
    for document in builds(f"USE screen\nblit(15616, 50000, 600)\n{calls}"):
        memory = finished(document).memory
        wanted = bytearray(run_of(document.on("48k")).machine.memory[15616 : 15616 + 600])
        for source, target, count in copies:
            wanted[target : target + count] = wanted[source : source + count]
        assert bytes(memory[RESULT : RESULT + 600]) == wanted


def test_a_computed_blit_into_the_program_stops_an_unpacked_run():
    document = opened("USE screen\nFOR i = 0 TO 1: blit(16384, 22528 + 1300 * i, 32): NEXT i")
    run = run_of(document, seconds=5)
    run.finish(ends_with_program=True)
    assert str(report_fault(document, run.report)).startswith("a.ten:2:17: error: in blit: this ASSERT does not hold")


def test_the_packer_refuses_a_blit_that_it_can_follow_into_the_program():
    with pytest.raises(ProgramError, match=r"a.ten:2:25: error: in blit: cannot pack"):
        pack(opened("USE screen\nFOR i = 23800 TO 23900: blit(16384, i, 32): NEXT i"), Options(effort=QUICK))


def test_the_authors_names_do_not_disturb_the_library():
    text = """CONST frames = 99
CONST n = 7
z$ = "mine": key = 5
POKE 50000, count() + random(1) + LEN z$ + key + held("a"): pace(1): big_text(0, 0, "a")
FUNCTION count()
  RETURN n
END FUNCTION
FUNCTION row()
  USE screen, keys, random, timing
  RETURN 1
END FUNCTION
"""
    assert finished(opened(text)).memory[RESULT] == 16


def test_the_library_outlives_clear_and_run():
    text = "USE joystick\nCLEAR: x = stick_x(): RUN @again\n@again: POKE 50000, stick_fire() + 7"
    assert {finished(document).memory[RESULT] for document in builds(text)} == {7}


def test_the_authors_first_key_reaches_wait_key_in_the_packers_play():
    text = 'USE keys\nIF wait_key$() = "j" THEN PRINT 1'
    play = Play(opened(text), "j", 1)
    scripted = [move for move in play._moves if move.is_scripted]
    assert any(event[0] == "draw" for move in scripted for event in move.step.events)


def test_a_define_cannot_reach_into_the_library(cli):
    Path("a.ten").write_text("USE screen\nCONST lives = 3\nPRINT lives")
    assert cli("build", "a.ten", "-D", "_page=1").stderr.endswith("the source has no such CONST; it has lives\n")


def test_use_and_press_can_still_be_names():
    text = "use = 1: press = 2\nuse += press\nuse(3)\nSUB use(n)\nPOKE 50000, use + n\nEND SUB"
    assert finished(opened(text)).memory[RESULT] == 6


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("USE keys, timer", "1:11 there is no module timer"),
        ('USE "keys"', "1:5 USE takes a row of its own, with names between commas: USE keys, timing"),
        ("USE keys timing", "1:5 USE takes a row of its own, with names between commas: USE keys, timing"),
        ("CLS: USE keys", "1:6 USE takes a row of its own, with names between commas: USE keys, timing"),
        ('USE keys\nCONST fire$ = "space"\nx = held(fire$)', "3:10 the keyboard has no such key"),
        ('USE keys\nx = held("")', "2:10 the keyboard has no such key"),
        ("USE keys\nx = held(1)", "2:5 this call does not match FUNCTION held(key$)"),
        ("SUB pace\nEND SUB\nUSE timing", "1:1 SUB pace is already in the module timing"),
        ("USE screen\nCONST _table = 1", "2:1 CONST _table is already in the module screen"),
        ("USE random\nrandom = 1", "2:1 random is a FUNCTION, so it can only give a value"),
        ("USE joystick\n_has_stick = 1", "2:1 _has_stick belongs to the module joystick"),
        ('USE screen\nscroll_colours(1, 0): z$ = ""', "2:23 z$ belongs to the module screen"),
        ("USE timing\npace(300)", "2:6 pace takes its frames from 0 to 250, and this is 300"),
        ("USE screen\nblit(22528, 23800, 9)", "2:13 the target of this blit reaches the program or its variables"),
        ("USE screen\nblit(1, colour_address(23, 0), 33)", "2:9 the target of this blit reaches the system variables"),
        ("USE screen\nblit(22528, 22560, 768)", "2:13 the target of this blit reaches the system variables"),
        ("USE screen\nblit(23760, 22528, n)", "2:6 the source of this blit reaches the program or its variables"),
        ("USE screen\nblit(22528, 64500, 768)", "2:13 the target of this blit reaches its own table"),
        ("USE screen\nblit(22528, 65000, 768)", "2:13 the target of this blit reaches beyond the end of memory"),
        (
            "USE screen\nCLEAR 64800: blit(1, 22528, 9)",
            "2:1 this CLEAR puts the stack on the table that blit keeps at 64768",
        ),
        ('USE screen\nbig_text(0, 4, "Too long")', "2:16 there is room here for 7 large letters, and this has 8"),
        ('PRESS "a"', "1:1 PRESS belongs in a TEST"),
        ('TEST "t"\nPRESS a$\nEND TEST', '2:1 PRESS is followed by keys in quotes, as in PRESS "p SPACE o:2s"'),
    ],
)
def test_a_mistake_is_reported_at_its_position(text, fault):
    assert faults(text) == [fault]


def test_an_unknown_word_of_press_is_reported_at_its_position():
    (fault,) = faults('TEST "t"\n  PRESS "o:2s jump"\nEND TEST')
    assert fault.startswith("2:9 'jump' is not a key")


@pytest.mark.parametrize(("row", "module"), [("pace(5)", "timing"), ('x = held("o")', "keys"), ("wait_key", "keys")])
def test_a_missing_use_is_hinted_at(row, module):
    with pytest.raises(ProgramError, match=f"is in the library; add USE {module}"):
        opened(row)


def test_a_press_replaces_the_keys_of_the_one_before():
    text = """USE keys
TEST "t"
  PRESS "o:9s x"
  ASSERT held("o")
  PRESS "o+p:9s"
  ASSERT held("o") AND held("p")
  PRESS ""
  ASSERT NOT (held("o") OR held("p") OR held("x"))
  PRESS "1s a b ENTER"
  INPUT LINE t$
  ASSERT t$ = "ab"
END TEST
"""
    assert [outcome.faults for outcome in run_tests(opened(text), 30, 0, Options(effort=QUICK))] == [()]


@pytest.mark.parametrize("packing", [(), ("--category", "PUR-80")], ids=["unpacked", "packed"])
def test_the_debugger_stops_within_the_library(cli, packing):
    Path("a.ten").write_text("USE timing\nzest = PEEK 0: PRINT zest; zest\npace(3)\nPRINT zest\n")
    rows = Path(module_paths()["timing"]).read_text("utf-8").splitlines()
    line = rows.index("    POKE 23672, 0") + 1
    result = cli("run", "a.ten", "--headless", "--break", f"timing.ten:{line}", "--vars", *packing)
    assert f"at timing.ten:{line} in SUB pace" in result.stdout
    variables = [row for row in result.stdout.splitlines() if " = " in row]
    assert variables == (["zest = 243"] if packing else ["zest = 243", "_due = 3", "pace.frames = 3"])
