import json
from pathlib import Path

import pytest

import tenliner


def source(rows, category=""):
    about = f'ABOUT category "{category}"\n' * bool(category)
    Path("a.ten").write_text(about + "".join(f'PRINT "{row:03}{"x" * 47}": CLS\n' for row in range(rows)))


def lint(cli, *options):
    result = cli("lint", "a.ten", "--json", *options)
    return result.exit_code, json.loads(result.stdout)[0]


@pytest.mark.parametrize(("rows", "smallest"), [(5, "PUR-80"), (17, "PUR-120"), (30, "EXTREME-256")])
def test_a_source_is_packed_for_the_smallest_category_that_it_fits(cli, rows, smallest):
    source(rows)
    status, found = lint(cli)
    assert (status, found["categories"][0]) == (0, smallest)


def test_the_option_overrides_the_about_line(cli):
    source(17, "PUR-80")
    status, found = lint(cli)
    assert (status, [each["code"] for each in found["problems"]]) == (1, ["too-many-lines", "no-cls"])
    assert lint(cli, "--category", "PUR-120")[0] == 0


def test_fitting_nothing_is_only_a_warning_without_a_category(cli):
    source(70)
    status, found = lint(cli)
    assert (status, found["categories"], found["problems"][0]["severity"]) == (0, [], "warning")


def test_a_wrong_about_category_has_its_place(cli):
    source(1, "PUR-90")
    result = cli("lint", "a.ten")
    assert result.exit_code == 1
    assert result.stderr.startswith("a.ten:1:1: error: ABOUT category: 'PUR-90' is not a category")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("INPUT score: PRINT score + Scroe", "1:28: warning: nothing sets the variable Scroe ["),
        ("INPUT score: PRINT score + Scroe", "hint: did you mean score?"),
        ("PRINT board(1)", "no DIM makes the array board() ["),
        ("PRINT FN far(1)", "there is no DEF FN far ["),
        ("NEXT turn", "there is no FOR turn for this NEXT ["),
    ],
)
def test_a_finding_gives_the_written_name(cli, text, told):
    Path("a.ten").write_text(text)
    assert told in cli("lint", "a.ten").stderr


def test_the_api_packs_a_file_or_a_program(cli):
    Path("a.ten").write_text("CONST n = 1\nPRINT n")
    assert tenliner.run(tenliner.pack("a.ten", "PUR-80", {"n": "42"})).screen[0].strip() == "42"
    program = tenliner.build("".join(f"{number} PRINT {number}\n" for number in range(1, 21)))
    packed = tenliner.pack(program, "PUR-80")
    assert len(packed.lines) <= 10
    assert tenliner.run(packed).screen[:20] == tenliner.run(program).screen[:20]
