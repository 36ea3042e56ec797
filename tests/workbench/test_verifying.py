import re
from dataclasses import replace
from pathlib import Path

import pytest

import basic_src
import tenliner
from tenliner.workbench.verify.comparison import verify
from tenliner.workbench.verify.differences import difference_at_the_end
from tenliner.workbench.verify.games import observer_of
from tests.support.packing import opened
from tests.support.samples import sample

OURS, OTHERS = Path(basic_src.__file__).parent, Path(__file__).parents[1] / "support" / "games"
GAMES = [OURS / "minefield.ten", OTHERS / "canyon.ten", OURS / "3d.ten", OTHERS / "miner.ten"]


def compare(text, old, new, **options):
    assert old in text
    original = opened(text)
    return verify(original, replace(original, program=tenliner.build(text.replace(old, new))), **options)


@pytest.mark.parametrize("game", sample(GAMES, 1), ids=lambda game: game.stem)
def test_it_reaches_most_of_a_game_by_itself(real_cli, game):
    result = real_cli("pack", game, "-o", "a.tap", "--verify")
    reached, statements = map(int, re.search(r"reached (\d+) of (\d+) statements", result.stderr).groups())
    assert 0.85 * statements <= reached <= statements


@pytest.mark.parametrize(
    ("old", "new"),
    [('"a"', '"b"'), ('"a"', 'INK 1;"a"'), ("BEEP .1,1", "BEEP .1,2"), (":BEEP .1,1", ""), ("BEEP .1,1", "PAUSE 0")],
)
def test_it_notices_a_difference(old, new):
    with pytest.raises(tenliner.ProgramError, match="packing changed the program"):
        compare('1 PRINT "a":BEEP .1,1', old, new)


DRAWN_TWICE = '1 PRINT AT 21,0;"a";: {}: PRINT AT 21,0;"a";: BEEP .1,1'


def test_drawing_what_a_cell_shows_already_is_no_event():
    assert compare(DRAWN_TWICE.format("BORDER 1"), 'PRINT AT 21,0;"a";: BEEP', "BEEP").events


@pytest.mark.parametrize(
    "between", ["CLS", "INK 1", "OVER 1", "POKE 20640,1", "POKE 23200,7", "PLOT 0,0", "POKE 23692,9: PRINT ''"]
)
def test_it_is_one_once_the_cell_or_its_colours_have_changed(between):
    with pytest.raises(tenliner.ProgramError, match=r"here it draws .* at 21,0 .* but once packed it does beep"):
        compare(DRAWN_TWICE.format(between), 'PRINT AT 21,0;"a";: BEEP', "BEEP")


@pytest.mark.parametrize(
    "gate",
    [
        "INPUT n: IF n<731 OR n>735 THEN GO TO 1",
        'INPUT LINE a$: IF a$<>"xyzzy" THEN GO TO 1',
        'IF INKEY$<>"j" THEN GO TO 1',
        "PAUSE 0: IF PEEK 23560<>107 THEN GO TO 1",
        "IF IN 49150<>187 THEN GO TO 1",
        "IF IN 31<>16 THEN GO TO 1",
        "IF RND>.01 THEN STOP",
    ],
)
def test_it_finds_a_difference_behind_three_gates(gate):
    text = f"1 {gate}\n2 INPUT a: IF a<>42 THEN GO TO 2\n3 INPUT a: IF a<>1999 THEN GO TO 3\n4 PRINT 7"
    with pytest.raises(tenliner.ProgramError, match=r"a.bas:4:3: error: .* draws '7' .* it had read .* 1 9 9 9 ENTER"):
        compare(text, "PRINT 7", "PRINT 8")


@pytest.mark.parametrize(
    ("text", "old", "new", "found"),
    [
        (
            "1 FOR i=0 TO 8: READ n: POKE 6e4+i,n: NEXT i: DATA 65,36,14,0,64,156,1,0,41\n"
            '2 POKE 23563,96: POKE 23564,234: LET a$="x"',
            '"x"',
            '"y"',
            "address 40000 holds 120, but once packed it holds 121",
        ),
        ("1 RANDOMIZE 5", "5", "6", "address 23670"),
        ("1 INK 5", "5", "6", "address 23693"),
        ('1 LPRINT "a"', '"a"', '"b"', "printer"),
        ('1 DIM a(1): LET a(1)=5: SAVE "a" DATA a()', "5", "6", "saved other bytes"),
    ],
)
def test_it_compares_what_is_written_other_than_by_poke(text, old, new, found):
    compare(text, old, old, seconds=20)
    with pytest.raises(tenliner.ProgramError, match=found):
        compare(text, old, new, seconds=20)


def test_the_interpreters_own_litter_is_no_difference():
    text = '1 CLEAR 50000: LET a$="x": FOR i=1 TO 12: LET a$=a$+a$: NEXT i: LET a$="": GO SUB 2: STOP\n2 RETURN'
    assert compare(text, "a$", "b$", seconds=5).events


def test_a_name_that_it_types_itself_is_no_difference_but_the_authors_is():
    text = '1 LET y=1: INPUT LINE a$: PRINT VAL a$: IF a$="y" THEN CLS'
    assert compare(text, "LET y", "LET z", seconds=20).events
    with pytest.raises(tenliner.ProgramError, match="--keep"):
        compare(text, "LET y", "LET z", keys="y ENTER", seconds=20)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("1 CLEAR 30000: DIM a(500): PRINT 1", "25000"),
        # The ROM's editor drops the keys that it has no room for, and gives no report.
        ("1 CLEAR 30000: INPUT LINE a$: PRINT LEN a$", "23930"),
    ],
)
def test_it_names_a_lack_of_memory_as_the_cause(text, address):
    keys = "1 " * 40 + "ENTER"
    with pytest.raises(tenliner.ProgramError, match=r"(?s)once packed it runs out of memory.*address of any CLEAR"):
        compare(text, "30000", address, keys=keys, seconds=20)


def test_it_says_so_if_only_the_original_runs_out_of_memory():
    with pytest.raises(tenliner.ProgramError, match="the program itself runs out of memory"):
        compare("1 CLEAR 25000: DIM a(500): PRINT 1", "25000", "30000", seconds=5)


def test_keeping_a_name_is_suggested_only_if_one_was_typed():
    text = "1 LET y=1: INPUT n: PRINT n;7"
    with pytest.raises(tenliner.ProgramError, match="--keep"):
        compare(text, "LET y", "LET z", keys="y ENTER", seconds=5)
    with pytest.raises(tenliner.ProgramError) as raised:
        compare(text, ";7", ";8", keys="1 ENTER", seconds=5)
    assert "--keep" not in str(raised.value)


def test_it_names_the_lines_that_it_did_not_reach_the_same_each_time(cli):
    Path("b.ten").write_text("SUB never\n  PRINT 2\nEND SUB")
    Path("a.ten").write_text('INCLUDE "b.ten"\nINPUT n\nIF n * n < 0 THEN\n  never\nEND IF\nPRINT n')
    first, second = (cli("pack", "a.ten", "--category", "PUR-80", "--verify", "--seconds", 30).stderr for _ in "12")
    assert "reached 4 of 7 statements" in first
    assert "not reached in a.ten: line 4\nnot reached in b.ten: lines 2, 3\n" in first
    assert first == second


def test_a_key_that_happens_to_be_a_name_in_a_val_hides_no_difference():
    text = '1 LET a=1: LET f$="a*2"\n2 IF INKEY$<>"a" THEN GO TO 2\n3 PRINT VAL "a";VAL f$;7'
    with pytest.raises(tenliner.ProgramError, match="draws '7'"):
        compare(text, ";7", ";8")


def test_a_slow_calculation_that_packing_has_cut_short_is_no_endless_loop():
    compare("1 PRINT 1\n2 FOR i=1 TO 30000: LET x=i: NEXT i: PRINT x", "i=1 TO", "i=30000 TO")


def test_it_notices_a_packed_program_that_leaves_an_endless_loop():
    with pytest.raises(tenliner.ProgramError, match=r"a.bas:2:3: .* but once packed it goes on"):
        compare("1 PRINT 1\n2 GO TO 2", "GO TO 2", "STOP")


def test_the_authors_keys_reach_the_ports_too():
    text = "1 IF IN 57342<>190 THEN GO TO 1\n2 IF IN 32766<>190 THEN GO TO 2\n3 PRINT 7{=0x00FFFBFF00}"
    with pytest.raises(tenliner.ProgramError, match="packing changed"):
        compare(text, "PRINT", "PRINT 1;", keys="▚ BREAK 2s p SPACE", seconds=0.1)


@pytest.mark.parametrize(("divisor", "is_different"), [(0, False), (1, True)])
def test_the_seed_may_differ_only_if_a_step_ends_just_before_an_error(divisor, is_different):
    def step_of(value):
        observer = observer_of(opened(f"1 POKE 40000,1: PRINT {value}"))
        return observer.run(observer.start, lambda request: None, 1, events=1, seconds=1, timeout=1)

    difference = difference_at_the_end(step_of(f"RND+1/{divisor}"), step_of(f"1/{divisor}"))
    assert bool(difference) == is_different
