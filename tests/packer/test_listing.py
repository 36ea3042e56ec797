"""Whether a listing can be read is found out by running LIST on the ROM."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basic_src
import tenliner
from tests.games.ten_liners.table import packed as generated
from tests.support.packing import opened, packed
from tests.support.random_traps import control_codes, trap_program
from tests.support.rom_listing import flaws_loaded_or_after, listing_flaws
from tests.support.samples import sample

GAMES = Path(__file__).parents[1] / "support" / "games"
WHITE_ON_BLACK = '10 PAPER 0: INK 7: CLS\n20 PRINT AT 5,5;INK 7;"a";INK 0;"b"\n30 PRINT CHR$ 16+CHR$ 7+"c"'


def lint_warns(program):
    return any(each.code == "hidden-listing" for each in tenliner.lint(program).problems)


@pytest.mark.parametrize("name", ["minesweeper", "minefield", "3d", "counter"])
def test_what_generate_writes_is_readable(name):
    program = generated(name).program
    assert (flaws_loaded_or_after(program, 8), lint_warns(program)) == (set(), False)


@pytest.mark.parametrize(
    ("path", "category"),
    sample(
        [
            (Path(basic_src.__file__).with_name("minesweeper.ten"), "EXTREME-256"),
            (Path(basic_src.__file__).with_name("lander.ten"), "PUR-80"),
            (GAMES / "canyon.ten", "PUR-80"),
            (GAMES / "lamps.ten", "PUR-80"),
            (GAMES / "miner.ten", "EXTREME-256"),
        ],
        4,
    ),
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_packed_game_is_readable(path, category):
    assert flaws_loaded_or_after(tenliner.pack(path, category), 8) == set()


@pytest.mark.parametrize("seed", range(30))
def test_the_authors_own_codes_are_made_readable(seed):
    assert flaws_loaded_or_after(packed(trap_program(random.Random(seed), control_codes)[1], 256)) == set()


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ('1 PRINT "a";INK 2;"b";AT 1,2;"c"', '1 PRINT "a{INK 2}b";AT 1,2;"c"'),
        ('1 PRINT INK 6;"a"', '1 PRINT INK 6;"a"'),
        ('1 PRINT "{INK 6}a{AT 1,2}b"', '1 PRINT INK 6;"a";AT 1,2;"b"'),
        ('1 PRINT "{INK 6}a" AND RND', '1 PRINT {PAPER 9}"{INK 6}a" AND RND'),
        ('1 PRINT "a{FLASH 1}b" AND RND', '1 PRINT "a"+CHR$ 18+CHR$ 1+"b" AND RND'),
        ('1 PAPER 0: PRINT INK 7;"a"', '1 {PAPER 9}PAPER 0: PRINT "{INK 7}a"'),
        ('1 PAPER 0: INK 7: PRINT "a"', '1 PAPER 0: INK 7: PRINT "a"'),
    ],
)
def test_a_code_is_added_or_spelt_out_only_where_it_is_needed(text, listed):
    program = packed(text, smallest=True)
    assert program.lines == tenliner.build(listed).lines
    assert tenliner.build(tenliner.listing(program)).lines == program.lines


def test_unlistable_gives_the_freedom_with_a_warning(cli):
    Path("a.bas").write_text(WHITE_ON_BLACK)
    assert "warning" not in cli("pack", "a.bas", "--category", "PUR-80").stderr
    assert flaws_loaded_or_after(tenliner.load("a.tap")) == set()
    assert "warning: with --unlistable" in cli("pack", "a.bas", "--category", "PUR-80", "--unlistable").stderr
    assert "{AT 5,5}" in tenliner.listing(tenliner.load("a.tap"))
    assert listing_flaws(tenliner.load("a.tap")) and lint_warns(tenliner.load("a.tap"))


def test_even_an_unlistable_program_has_no_byte_14_in_a_string():
    text = '1 FOR i=1 TO 2+RND: READ a$: PRINT a$;LEN a$\n2 NEXT i: DATA "{AT 14,3}a","b"'
    program = packed(text, unlistable=True)
    assert "CHR$ 14" in tenliner.listing(program)


@pytest.mark.parametrize(("rows", "is_only_listing"), [(75, True), (0, False)])
def test_a_refusal_says_if_only_an_unreadable_listing_would_fit(real_cli, rows, is_only_listing):
    cli = real_cli
    texts = "" if rows else "".join(f'PRINT RND;"{chr(65 + row) * 60}"\n' for row in range(14))
    Path("a.ten").write_text(
        texts + "".join(f'PRINT AT {row % 3 + 15}, {row % 15 + 15}; "{row}";\n' for row in range(rows))
    )
    result = cli("pack", "a.ten", "--category", "PUR-80")
    assert (result.exit_code, "would fit with --unlistable" in result.stderr) == (1, is_only_listing)
    assert cli("pack", "a.ten", "--category", "PUR-80", "--unlistable").exit_code == (not is_only_listing)


def test_what_cannot_be_packed_is_left_as_it_is_only_if_it_is_readable(cli):
    Path("a.bas").write_text('1 PRINT "{AT 1,1}";PEEK 23635')
    result = cli("pack", "a.bas", "--category", "PUR-80")
    assert (result.exit_code, "only with --unlistable" in result.stderr, Path("a.tap").exists()) == (1, True, False)
    assert cli("pack", "a.bas", "--category", "PUR-80", "--unlistable").exit_code == 0


CODES = [f"{{{name} {value}}}" for name in ("INK", "PAPER") for value in range(10)]
CODES += ["{FLASH 1}", "{FLASH 0}", "{BRIGHT 1}", "{INVERSE 1}", "{TAB 3}", "{AT 0,0}", "{0x08}", "{INK 12}", "{0x0E}"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from([*CODES, *"xxxxxxxx"]), max_size=4), st.sampled_from(["", "PAPER 0: INK 7: CLS: "]))
def test_lint_warns_just_when_the_rom_shows_a_flaw(parts, colours):
    program = opened(f'1 {colours}LET a$="x{"".join(parts)}x": STOP\n2 STOP').program
    assert lint_warns(program) == bool(flaws_loaded_or_after(program, 0.5))


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ('1 PAPER 0: CLS: PRINT INK 7;"a"', True),
        ("1 FLASH 1: PAUSE 0", True),
        ("1 POKE 23693,9: PAUSE 0", True),
        ("1 PAPER 0: CLS: INK 7: PAUSE 0", False),
        ("1 PAPER 0: INK 2: PAUSE 9: INK 6: PAUSE 0", False),
        ("1 PAPER 0: INK RND*0+7: PAUSE 0", False),
    ],
)
def test_lint_knows_the_programs_own_colours(text, warns):
    program = tenliner.build(text)
    assert lint_warns(program) == bool(flaws_loaded_or_after(program)) == warns
