"""`--category FREE`: packing with no limit on lines."""

import random
import string
from dataclasses import replace
from pathlib import Path

import pytest

import tenliner
from tenliner.contest.categories import FREE
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.packer.from_basic.computed_jumps import spell_out_jumps
from tenliner.packer.layout.strategies import FreeLines
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.verify.comparison import verify
from tests.support.ir import line_numbers, read
from tests.support.packing import check_free, opened, packed_free
from tests.support.random_jumps import jumping_program
from tests.support.samples import sample

BATCH = 8
LOOP = "10 LET s=0\n20 FOR i=1 TO 40\n30 LET s=s+i*RND\n40 NEXT i\n50 PRINT s\n"


def numbered(rows):
    return "".join(f"{10 * number} {row}\n" for number, row in enumerate(rows, 1))


@pytest.mark.parametrize("first", sample(range(0, 5 * BATCH, BATCH), 1))
def test_random_programs_act_the_same_and_are_no_slower(first):
    assert sum(check_free(seed) for seed in range(first, first + BATCH)) >= BATCH // 2


def test_the_busy_code_of_a_long_program_comes_first(monkeypatch):
    # The annealing would find this too in so short a program, but not in one of thousands of statements.
    monkeypatch.setattr(FreeLines, "share_of_steps", 0)
    cold = [f'IF PEEK {40000 + i} THEN PRINT "{string.ascii_letters[i:] * 3}": BEEP .1,{i}' for i in range(50)]
    hot = ["POKE 50000,PEEK 50000+1", "IF PEEK 50000<200 THEN GO TO 510"]
    after = packed_free(numbered(cold + hot))
    lines = tenliner.listing(after.program).splitlines()
    assert len(lines) > 25
    assert any("POKE 5" in line for line in lines[:3])
    assert after.packing.speed > 1.25


def test_a_program_that_uses_every_letter_at_once_is_packed():
    letters = string.ascii_lowercase
    heads = [f"FOR {letter}=1 TO 1+PEEK 40000" for letter in letters]
    tests = [f"IF {letter}>RND*2 THEN POKE 40001,{letter}+(1+2+3+4)*(5-4)*2: PRINT {letter};" for letter in letters]
    after = packed_free(numbered([*heads, *tests, *(f"NEXT {letter}" for letter in reversed(letters))]))
    assert not after.warnings


def test_a_call_that_may_reach_any_of_many_lines_reaches_each():
    cases = [f"LET s=s+{i}*SQR 4: PRINT s;: RETURN" for i in range(1, 14)]
    after = packed_free(numbered(["LET s=1: FOR n=0 TO 12", "GO SUB 40+10*n", "NEXT n: STOP", *cases]))
    assert not after.warnings


def test_the_lines_keep_their_numbers_if_a_computed_jump_is_faster_than_tests():
    cases = [f"LET s=s+{i}*2*2: GO TO 20" for i in range(1, 31)]
    rows = ["LET s=1: LET n=0", "LET n=n+1: IF n>60 THEN PRINT s: STOP", "GO TO 40+10*INT (RND*30)", *cases]
    after = packed_free(numbered(rows))
    assert not after.warnings and after.program.lines[-1].number == 330


def test_a_statement_wider_than_the_usual_line_stays_whole():
    text = "x" * 400
    after = packed_free(f'5 READ a$: PRINT a$(1+RND*300)\n6 DATA "{text}"\n{LOOP}', without=("data-strings",))
    assert not after.warnings and text in tenliner.listing(after.program)


def test_data_stays_together_at_the_end_and_restore_names_its_line():
    rows = [
        "DATA 7,8,9",
        "FOR i=1 TO 30: RESTORE 10: READ a: POKE a,i*2*2",
        "IF RND<.5 THEN READ a: PRINT a;",
        "NEXT i",
    ]
    *code, data = tenliner.listing(packed_free(numbered(rows), without=("data-strings",)).program).splitlines()
    number, text = data.split(maxsplit=1)
    assert text.startswith("DATA 7,8") and f"RESTORE {number}" in "".join(code)


@pytest.mark.parametrize("seed", sample(range(30), 8))
def test_a_binary_search_reaches_the_same_lines_as_a_computed_jump(seed):
    rng = random.Random(seed)
    text = jumping_program(rng, counts=(5, 9, 12))
    while "RESTORE" in text:
        text = jumping_program(rng, counts=(5, 9, 12))
    code = spell_out_jumps(read(text), line_numbers(text), may_bisect=True)
    before = opened(text)
    verify(before, replace(before, program=write_unpacked(code).program), seconds=4)


def test_no_line_has_more_statements_than_the_rom_counts():
    assert not packed_free(numbered(["CLS"] * 135) + "9000 FOR i=1 TO 9\n9010 PRINT i*2*2\n9020 NEXT i\n").warnings


def test_it_grows_only_as_far_as_the_memory_allows():
    loops = numbered(f"FOR i=1 TO 16: POKE {40000 + 100 * j}+i,PEEK (50000+i*{j + 2}): NEXT i" for j in range(4))
    roomy = packed_free(loops).program
    tight = packed_free("1 CLEAR 24500\n" + loops).program
    assert len(tight.to_bytes()) < 24500 - 23755 < len(roomy.to_bytes())


def test_plain_basic_that_is_refused_is_left_as_it_is():
    before = opened("10 POKE 23760,49\n20 PRINT 0\n")
    after = pack(before, Options(effort=QUICK).for_category(FREE))
    assert after.program.lines == before.program.lines
    assert after.warnings[0].message.startswith("it is left as it is; cannot pack")


def test_a_source_that_is_refused_is_written_unpacked():
    before = opened("POKE 23760, PEEK 23760\nPRINT 0\n")
    after = pack(before, Options(effort=QUICK).for_category(FREE))
    assert after.program.lines == before.program.lines
    assert after.warnings[0].message.startswith("it is written unpacked; cannot pack")


def test_the_commands_and_the_api_pack_plain_basic_that_would_fit_any_category(cli):
    Path("a.bas").write_text(LOOP)
    report = cli("pack", "a.bas", "--category", "free").stderr
    assert ", the longest " in report and "room" not in report and "█" not in report
    assert len(tenliner.pack("a.bas", "FREE").lines) < 3
    assert "0 OK, 50:" not in cli("run", "a.bas", "--category", "FREE", "--headless", "--text").output
    assert cli("profile", "a.bas", "--category", "FREE").stdout != cli("profile", "a.bas").stdout


def test_a_source_may_name_it_and_lint_then_applies_no_rule_of_the_contest(cli):
    Path("a.ten").write_text('ABOUT category "FREE"\nIF RND > 2 THEN LOAD ""\nPRINT 1\n')
    result = cli("lint", "a.ten")
    assert result.exit_code == 0 and "FREE has no limits" in result.stdout
    assert cli("lint", "a.ten", "--category", "PUR-80").exit_code == 1


@pytest.mark.parametrize("command", ["entry", "size"])
@pytest.mark.parametrize(("about", "option"), [('ABOUT category "FREE"\n', ()), ("", ("--category", "FREE"))])
def test_the_contests_own_commands_refuse_it(cli, command, about, option):
    Path("a.ten").write_text(about + "PRINT 1\n")
    result = cli(command, "a.ten", *option)
    assert result.exit_code and "FREE is not a category of the contest" in result.stderr
    assert not Path("a.zip").exists()
