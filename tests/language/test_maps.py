"""Each form of a MAP must show what printing its tiles one by one does."""

import random
import re
from pathlib import Path

import pytest

import tenliner
from emulator_shim.machine.screen import cell_attribute, cell_bitmap
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.costs.profile import profile
from tenliner.workbench.document import Document
from tenliner.workbench.running.run import Run
from tests.support.packing import faults, opened, packed, shortest
from tests.support.source_checks import check_text, outcome, unpacked_forms

LOOKS = ['"{INK 2}x"', '"{PAPER 1}{BRIGHT 1}{udg dot}"', '"y"', '"{INVERSE 1}"""', '"{PAPER 4} "']
DOT = "UDG dot\n" + "...##...\n" * 8 + "END UDG\n"
MINER = (Path(__file__).parents[1] / "support" / "games" / "miner.ten").read_text()


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def map_of(tiles, levels):
    rows = [f"TILE {quoted(name)} = {look}" for name, look in tiles.items()]
    rows += [row for level in levels for row in ("LEVEL", *map(quoted, level))]
    return "\n".join(["MAP m", *rows, "END MAP", DOT])


def display(program):
    run = Run(program, seconds=120)
    run.finish(ends_with_program=True)
    assert not run.failed
    screen = run.machine.display
    return [(cell_bitmap(screen, y, x), cell_attribute(screen, y, x)) for y in range(22) for x in range(32)]


@pytest.mark.parametrize("seed", range(16))
def test_every_form_prints_and_reads_the_same_as_plain_statements(seed):
    chance = random.Random(seed)
    height, width = chance.choice(((1, 1), (2, 32), (4, 9), (9, 14)))
    characters = chance.choice(("#", "# ", '#*"- ', "#*         ", "####*o  "))
    tiles = {each: chance.choice(LOOKS) for each in sorted(set(characters)) if chance.random() < seed % 3 / 2.5}

    def row(length):
        return "".join(chance.choice(characters) * chance.choice((1, 1, 6)) for _ in range(length))[:length]

    levels = [[row(chance.randint(0, width)) for _ in range(chance.randint(0, height))] for _ in range(seed % 4)]
    levels.insert(0, [row(width) for _ in range(height)])
    level, top, left = chance.randint(1, len(levels)), 22 - height, 32 - width
    rows = [each.ljust(width) for each in (levels[level - 1] + [""] * height)[:height]]
    opening = f'PAPER 6: CLS: PRINT AT 21, 31; "{{udg dot}}";: n = {level}\n'
    uses, plain = "", ""
    if seed % 5:
        uses += f"PRINT MAP m(n) AT {top}, {left}\n"
        cells = ((y, x, each) for y, text in enumerate(rows, top) for x, each in enumerate(text, left))
        plain += "".join(f"PRINT AT {y}, {x}; {tiles.get(each, quoted(each))};\n" for y, x, each in cells)
    if seed % 5 < 3:
        uses += f"READ MAP m(n) INTO g$: FOR y = 1 TO {height}: PRINT AT y, 0; INVERSE 1; g$(y);: NEXT y\n"
        plain += "".join(f"PRINT AT {y}, 0; INVERSE 1; {quoted(text)};\n" for y, text in enumerate(rows, 1))
    text, expected = opening + uses + map_of(tiles, levels), display(opened(opening + plain + DOT).program)
    programs = [write_unpacked(code).program for code in opened(text).source.forms]
    programs += [packed(text, 256, smallest=seed % 8 == 1)] if seed % 4 == 1 else []
    assert [display(each) == expected for each in programs] == [True] * len(programs)


def caves():
    """Miner's, as a MAP and as the DATA and the decoder that it has."""
    tests = re.findall(r'("[^"]+") AND tile\$ = "(.)"', MINER)
    tiles = {name: re.sub(r"udg \w+", "udg dot", look) for look, name in tests}
    levels = [re.findall(r'DATA "(.*)"\n', each + "\n") for each in re.split(r'DATA ".*", \d+', MINER)[1:]]
    data = "".join(f"DATA {quoted(row)}\n" for level in levels for row in [*level, ""][:8])
    items = "; ".join(f'{look} AND t$ = "{name}"' for name, look in tiles.items())
    decoder = f"""RESTORE: DIM m$(8, 20)
        FOR i = 1 TO n: FOR r = 1 TO 8: READ m$(r): NEXT r: NEXT i
        FOR r = 1 TO 8: FOR c = 1 TO 20: t$ = m$(r, c): IF t$ > " " THEN PRINT AT r + 5, c + 4; {items}
        NEXT c: NEXT r"""
    return f"INPUT n\nPRINT MAP m(n) AT 6, 5\n{map_of(tiles, levels)}", f"INPUT n\n{decoder}\n{data}{DOT}"


def seconds_a_cave(program):
    return [profile(Document("a.tap", program), f"{level} ENTER").busy for level in range(1, 8)]


def test_miners_caves_are_a_quarter_shorter_as_a_map_or_else_drawn_in_three_seconds():
    as_a_map, as_data = caves()
    assert shortest(as_a_map, 256) <= min(469, 0.75 * shortest(as_data, 256))
    program = packed(as_a_map, 256)
    assert max(seconds_a_cave(program)) < 3


@pytest.mark.parametrize("level", [0, 3])
def test_a_level_that_turns_out_not_to_exist_stops_the_program(level):
    document = opened(f"n = {level}: PRINT MAP m(n)\n" + map_of({"#": LOOKS[0]}, [["#  #"], [" ##"]]))
    programs = [write_unpacked(code).program for code in document.source.forms]
    assert all(tenliner.run(each).failed for each in programs)


CAVE = """
MAP m
TILE "#" = "{INK 2}#"
TILE "*" = "%s"
LEVEL
"*# #"
"#*  "
LEVEL
"  # "
"* #*"
END MAP"""
SCENES = [
    "PRINT MAP m(n) AT 1, 2",
    "PRINT MAP m(n + .6) AT n / 4, 28 - n / 4",
    "PRINT MAP m(n + .4) AT 19 + n, 2",
    "PRINT MAP m(1.6) AT n + .6, n + .6",
    "OVER 1: PRINT MAP m(n) AT 0, 28",
    "OVER 1: INVERSE 1: PAPER 8: PRINT MAP m(n)",
    "READ MAP m(n + .6) INTO g$: PRINT g$(1); g$(2);",
    # These stop the program.
    "PRINT MAP m(n + 1.6)",
    "PRINT MAP m(n - .6)",
    "READ MAP m(n + 2) INTO g$",
    "PRINT MAP m(1) AT -n, 0",
    "PRINT MAP m(1) AT 0, -n",
    "PRINT MAP m(1) AT 20 + n, 0",
    "PRINT MAP m(1) AT 0, 28 + n",
]


@pytest.mark.parametrize("star", ["{PAPER 1}*", "{OVER 1}{INK 8}*"])
@pytest.mark.parametrize("scene", SCENES)
def test_every_form_leaves_the_same_screen_and_position(scene, star):
    text = f'CLS: n = 1: PRINT INK 4; PAPER 6; "{"background" * 9}"\n{scene}\nPRINT "end";{CAVE % star}'
    assert check_text(text, is_packed=False, smallest=False)


@pytest.mark.parametrize("use", ["PRINT MAP m(n)", "READ MAP m(n) INTO g$: PRINT g$(1)"])
def test_a_map_of_one_level_has_no_second_even_when_packed(use):
    text = f'CLS: FOR n = 1 TO 2: {use}: NEXT n\nMAP m\n"ab"\nEND MAP'
    assert all(tenliner.run(program).failed for program in (*unpacked_forms(text), packed(text)))


def test_a_row_may_hold_pictures():
    text = f'CLS: PRINT MAP m: READ MAP m INTO g$: PRINT g$(1)\nMAP m\n"a{{udg dot}} {{udg dot}}"\nEND MAP\n{DOT}'
    expected = outcome(opened(f'CLS: FOR i = 1 TO 2: PRINT "a{{udg dot}} {{udg dot}}";: NEXT i\n{DOT}').program)
    assert all(outcome(program) == expected for program in unpacked_forms(text))


MISTAKES = {
    'PRINT MAP m(3) | MAP m | LEVEL | "a" | LEVEL | END MAP': "1:13 m has no level 3: they count from 1 to 2",
    'PRINT MAP m | MAP m | LEVEL | "a" | LEVEL | END MAP': "1:1 m has 2 levels",
    'PRINT MAP m AT 0, 31 | MAP m | "ab" | END MAP': "1:1 m has 1 rows of 2, which do not fit",
    'READ MAP m INTO g | MAP m | "a" | END MAP': "1:17 INTO needs a string",
    "PRINT MAP Cave(1)": "1:1 there is no MAP Cave",
    "MAP m | END MAP": "1:1 this MAP has no rows",
    'MAP m | "a"': "1:1 this MAP has no END MAP",
    'MAP m | "a" | CLS | END MAP': "3:1 a MAP holds only TILEs, LEVELs and rows in quotes",
    'MAP m | TILE "ab" = "c" | "a" | END MAP': "2:1 a TILE is one character",
    'MAP m | TILE "a" = "cd" | "a" | END MAP': "2:12 a TILE prints one cell",
    'MAP m | TILE "a" = c$ | "a" | END MAP': "2:12 a TILE prints one cell",
    'MAP m | "{INK 2}a" | END MAP': "2:1 a row of a MAP has one character for each cell",
    'CONST c = 2 | MAP m | "{INK c}a" | END MAP': "3:1 a row of a MAP has one character for each cell",
    f'MAP m | "{"a" * 129}" | END MAP': "1:1 a MAP has at most",
    'TILE "a" = "b"': "1:1 a TILE belongs in a MAP",
}


@pytest.mark.parametrize("rows", MISTAKES)
def test_a_mistake_is_told_once_at_its_place(rows):
    assert [each[: len(MISTAKES[rows])] for each in faults(rows.replace(" | ", "\n"))] == [MISTAKES[rows]]
