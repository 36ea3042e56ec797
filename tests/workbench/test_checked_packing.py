"""Every packing is compared on the ROM. These tests break the packer, and see that no wrong tape comes of it."""

from dataclasses import replace
from pathlib import Path

import pytest

import tenliner
from tenliner.basic.tree.kinds import Kind
from tenliner.language import source
from tenliner.language.lowering.map_routines import MapStyle
from tenliner.packer.driver import pack as driver
from tenliner.packer.driver import pipeline
from tenliner.packer.ir.building import string
from tenliner.packer.ir.constants import number
from tenliner.workbench.forms import has_another_form
from tenliner.workbench.packing import pack as packing
from tests.support import random_checks
from tests.support.packing import opened, packed
from tests.support.random_checks import Case
from tools import check_packer
from tools.reducer import reduce_program

PROGRAM = 'ABOUT category "PUR-80"\nCLS\nFOR i = 1 TO 40: x = i * (2 + 3): NEXT i\nPRINT x\nBORDER 4\n'
# The short play of a quick packing does not come to the BORDER.
BEHIND_A_GATE = 'ABOUT category "PUR-80"\nFOR i = 1 TO 3000: PRINT AT 0, 0; i: NEXT i\nBORDER 4\n'
MAZE = """ABOUT category "PUR-80"
MAP maze
  TILE "#" = "{INK 2}#"
  TILE "*" = "{INK 1}*"
  "########"
  "#*  #  #"
  "# * # *#"
  "#*# #* #"
  "# #*  *#"
  "########"
END MAP
CLS
PRINT MAP maze
PAUSE 1
CLS
"""


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("TENLINER_CACHE", str(tmp_path / "cache"))


def wrong_border(code):
    return code.map(lambda node: node.with_args(number(5)) if node.kind == Kind.BORDER else node)


def magenta_for_red(node):
    if node.kind == Kind.STRING:
        return string(node.data.replace(b"\x10\x02", b"\x10\x03"))
    return node.with_args(number(3)) if node.kind == Kind.INK else node


def break_pass(monkeypatch, name):
    """Has one pass change each BORDER, after its usual work."""
    sound = pipeline.PASSES[name]

    def broken(code, editor):
        sound.run(code, editor)
        editor.replace_code(wrong_border(editor.commit()))

    monkeypatch.setitem(pipeline.PASSES, name, sound._replace(run=broken))


def break_layout(monkeypatch, is_broken=lambda options: True):
    """Changes each BORDER after all the passes, so that none of them can be blamed."""

    def spoilt(packed, options):
        if not packed.source_map or not is_broken(options):
            return packed
        return replace(packed, program=tenliner.build(tenliner.listing(packed.program).replace("BORDER 4", "BORDER 5")))

    pack_source, pack_program = driver.pack_source, driver.pack_program

    def broken_source(code, options, measure):
        return spoilt(pack_source(code, options, measure), options)

    def broken_program(program, place_of, options, measure):
        return spoilt(pack_program(program, place_of, options, measure), options)

    monkeypatch.setattr(driver, "pack_source", broken_source)
    monkeypatch.setattr(driver, "pack_program", broken_program)


def listed(file):
    return tenliner.listing(tenliner.load(file))


@pytest.mark.parametrize("name", ["folding", "algebra", "unrolling", "prints", "reads"])
def test_the_pass_at_fault_is_named_and_left_out(cli, monkeypatch, name):
    break_pass(monkeypatch, name)
    Path("a.ten").write_text(PROGRAM)
    result = cli("pack", "a.ten")
    assert result.stderr.startswith(f"a.ten:5:1: warning: the program is packed without the pass at fault, {name}, ")
    assert "here it does border 4, but once packed it does border 5" in result.stderr
    assert (result.exit_code, "BORDER 4" in listed("a.tap")) == (0, True)


def test_two_passes_can_be_at_fault(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    break_pass(monkeypatch, "reads")
    Path("a.ten").write_text(PROGRAM)
    assert "without the passes at fault, algebra and reads" in cli("pack", "a.ten").stderr
    assert "BORDER 4" in listed("a.tap")


@pytest.mark.parametrize(
    "command", ["lint", "size", "run --headless --category PUR-80", "profile --category PUR-80", "entry --seconds 1"]
)
def test_every_command_that_packs_says_so(cli, monkeypatch, command):
    break_pass(monkeypatch, "algebra")
    Path("a.ten").write_text(PROGRAM)
    assert "without the pass at fault, algebra" in cli(*command.split(), "a.ten").stderr


def test_python_is_told_too(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    with pytest.warns(UserWarning, match="without the pass at fault, algebra"):
        program = tenliner.pack(tenliner.build("".join(f"{line} BORDER 4\n" for line in range(1, 13))), "PUR-80")
    assert "BORDER 5" not in tenliner.listing(program)


def test_a_fault_of_the_layout_is_avoided_by_another_layout(cli, monkeypatch):
    break_layout(monkeypatch, lambda options: not options.smallest)
    Path("a.ten").write_text(PROGRAM)
    assert "the program is packed for size rather than speed" in cli("pack", "a.ten").stderr
    assert "BORDER 4" in listed("a.tap")


@pytest.mark.parametrize("command", ["pack", "entry"])
def test_nothing_is_written_or_cached_if_no_packing_agrees(cli, monkeypatch, command):
    break_layout(monkeypatch)
    Path("a.ten").write_text(PROGRAM)
    result = cli(command, "a.ten")
    assert result.exit_code == 1
    assert result.stderr.startswith("a.ten:5:1: error: packing changed the program")
    assert result.stderr.endswith("a.ten: error: no tape is made: no packing agrees with the program\n")
    assert [path.name for path in Path().rglob("*")] == ["a.ten"]


def test_plain_basic_that_fits_is_then_left_as_it_is(cli, monkeypatch):
    break_layout(monkeypatch)
    Path("a.bas").write_text("10 BORDER 4\n")
    assert "left as it is; packing changed the program" in cli("pack", "a.bas", "--category", "PUR-80").stderr
    assert listed("a.tap") == "10 BORDER 4\n"


def test_what_only_the_long_search_finds_is_mended_for_later_commands_too(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    Path("a.ten").write_text(BEHIND_A_GATE)
    assert "a short play reached 3 of 4 statements" in cli("pack", "a.ten").stderr
    assert "BORDER 5" in listed("a.tap")
    told = cli("pack", "a.ten", "--verify").stderr
    assert "without the pass at fault, algebra" in told and "verified: reached 4 of 4" in told
    cli("pack", "a.ten", "-o", "later.tap")
    assert "BORDER 4" in listed("a.tap") and "BORDER 4" in listed("later.tap")


def test_a_long_silent_start_does_not_end_a_quick_check(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    Path("a.ten").write_text('ABOUT category "PUR-80"\nFOR i = 1 TO 1500: x = RND: NEXT i\nBORDER 4')
    assert "without the pass at fault, algebra" in cli("pack", "a.ten").stderr


@pytest.mark.parametrize("options", [(), ("--verify",)])
def test_a_map_in_another_form_is_compared_with_the_one_that_run_draws(cli, monkeypatch, options):
    Path("a.ten").write_text(MAZE)
    options = ("--smallest", *options)
    document = opened(MAZE)
    assert has_another_form(document, packing.pack(document, packing.Options(80, smallest=True)).packing.form)
    assert "warning" not in cli("pack", "a.ten", *options).stderr
    monkeypatch.setenv("TENLINER_CACHE", "another")
    lower = source.Lowering.code

    def wrong_when_short(lowering, style=MapStyle.QUICK, has_checks=False):
        code = lower(lowering, style, has_checks)
        return code.rewrite(magenta_for_red) if style == MapStyle.SHORT else code

    monkeypatch.setattr(source.Lowering, "code", wrong_when_short)
    told = cli("pack", "a.ten", *options).stderr
    assert "packed with its MAPs as `run` has them" in told and "on the screen at 0,0" in told


def test_the_build_with_its_asserts_is_the_one_that_is_compared(cli, monkeypatch):
    lower = source.Lowering.code

    def wrong_without_checks(lowering, style=MapStyle.QUICK, has_checks=False):
        code = lower(lowering, style, has_checks)
        return code if has_checks else wrong_border(code)

    monkeypatch.setattr(source.Lowering, "code", wrong_without_checks)
    Path("a.ten").write_text(PROGRAM + "ASSERT x = 200")
    assert "no packing agrees" in cli("pack", "a.ten").stderr


def test_a_program_for_the_128k_is_compared_there(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    Path("a.ten").write_text('ABOUT category "PUR-80"\nIF PEEK 23296 THEN BORDER 4')
    assert "at fault" not in cli("pack", "a.ten").stderr
    assert "without the pass at fault, algebra" in cli("pack", "a.ten", "--machine", "128k").stderr


def test_a_source_that_reads_its_own_lines_is_compared_until_it_does(cli, monkeypatch):
    break_pass(monkeypatch, "algebra")
    Path("a.ten").write_text('ABOUT category "PUR-80"\nBORDER 4\nPRINT PEEK 23756')
    result = cli("pack", "a.ten", "--verify")
    assert (result.exit_code, "without the pass at fault, algebra, as" in result.stderr) == (0, True)


def test_the_reducer_keeps_only_what_the_failure_needs():
    text = 'x = 1: y = 2\nFOR i = 1 TO 3\n  IF x THEN\n    PRINT "a:b"; 3 * (y + 7): CLS\n  END IF\nNEXT i\nBEEP 1, 2\n'

    def fails(candidate):
        try:
            opened(candidate)
        except tenliner.TenlinerError:
            return False
        return "PRINT" in candidate and "7" in candidate and candidate.count("FOR") == candidate.count("NEXT")

    assert reduce_program(text, fails) == "PRINT 7\n"


def test_the_random_check_prints_a_minimal_program_for_a_broken_pass(monkeypatch):
    break_pass(monkeypatch, "algebra")
    case = Case("general", "10 LET a=2: BORDER a\n20 PRINT a\n", lambda text: packed(text))
    monkeypatch.setattr(random_checks, "case_for", lambda seed: case)
    heading, *rows = check_packer.reduced(0).splitlines()
    assert "without the pass at fault, algebra" in heading
    assert rows in (["10 BORDER a"], ["10 LET a=2: BORDER a"])


def test_half_of_the_random_programs_are_sources():
    is_a_source = [bool(opened(random_checks.case_for(seed).text).source) for seed in range(20)]
    assert is_a_source == [False, True] * 10
