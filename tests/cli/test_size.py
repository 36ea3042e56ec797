import json
from pathlib import Path

import pytest

import tenliner

GAMES = Path(__file__).parents[1] / "support" / "games"
SOURCE = f"""UDG dot
{"#.#.##.#" + chr(10) + ("..#..#.#" + chr(10)) * 7}END UDG
DO: greet: PRINT "{{udg dot}}"; RND: LOOP

SUB greet
  PRINT RND; "abcdefghijklmnopqrstuvwxyz0123456789ABCD"
END SUB
"""


@pytest.fixture
def size(cli):
    def size(text, *options, file="a.ten"):
        Path(file).write_text(text)
        result = cli("size", file, "--json", *options)
        found = json.loads(result.stdout)
        sums = [sum(each["characters"] for each in found[name]) for name in ("parts", "rows")]
        assert (result.exit_code, sums) == (0, [found["total"]] * 2)
        return found

    return size


def parts(found):
    return {each["name"]: each["characters"] for each in found["parts"]}


@pytest.mark.parametrize("rule", ["stored", "keys", "text"])
def test_the_total_is_that_of_the_packed_tape(size, cli, rule):
    found = size(SOURCE, "--category", "PUR-80", "--count", rule)
    cli("pack", "a.ten", "--category", "PUR-80", "--count", rule)
    lines = tenliner.lint(tenliner.load("a.tap"), count=rule).lines
    assert (found["total"], found["budget"], found["fits"]) == (sum(each.length for each in lines), 800, True)


def test_a_tune_pays_for_its_notes_wherever_they_are_stored(size):
    found = parts(size('TUNE waltz .1 "c e g c5 b4 a g f d f b a g f e c"\nBEEP TUNE waltz UNTIL INKEY$ <> ""'))
    assert found["waltz"] > 16 > found.get("main program", 0)


def test_a_sub_a_picture_and_a_row_each_have_their_cost(size):
    found = size(SOURCE)
    assert 42 <= parts(found)["greet"] <= 50 and parts(found)["dot"] > 8
    assert {"file": "a.ten", "line": 14, "characters": parts(found)["greet"]} in found["rows"]


def test_a_map_is_a_part_of_its_own(size):
    found = size((Path(tenliner.__file__).parents[1] / "basic_src" / "floe.ten").read_text())
    assert {"MAP", "TUNE", "UDG", "SUB"} <= {each["kind"] for each in found["parts"]}


def test_what_does_not_fit_is_laid_out_with_its_overflow(size, cli):
    found = size("\n".join(f'PRINT RND;"{chr(65 + i) * 60}"' for i in range(16)), "--category", "PUR-80")
    assert not found["fits"] and found["total"] > found["budget"] and len(found["lines"]) > 10
    assert max(each["length"] for each in found["lines"]) <= 80
    assert "█" in cli("size", "a.ten", "--category", "PUR-80").stdout


def test_plain_basic_that_fits_is_measured_as_it_is(size):
    found = size('1 PRINT "abc"\n\n2 STOP', file="a.bas")
    assert [(each["line"], each["characters"]) for each in found["rows"]] == [(1, 8), (3, 3)]


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("int", "PRINT AT INT (RND * 9), 0; 1", "PRINT AT RND * 9, 0; 1"),
        ("digits", "PRINT RND * .01734", "PRINT RND * .017"),
        ("pause", "PAUSE 100", "PAUSE 99"),
        ("sound", "PRINT RND: BEEP .1, 12", "PRINT RND"),
        ("colours", "PAPER 7: PRINT RND", "PRINT RND"),
    ],
)
def test_a_hint_saves_what_it_says(size, code, before, after):
    found = size(before, "--smallest")
    saving = found["total"] - size(after, "--smallest")["total"]
    assert [(each["code"], each["characters"]) for each in found["hints"]] == [(code, saving)]


def test_levels_in_data_get_the_hint_of_a_map(size):
    assert "map" in [each["code"] for each in size((GAMES / "miner.ten").read_text())["hints"]]
