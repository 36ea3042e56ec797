import json
from pathlib import Path

import pytest

import basic_src
from tenliner.language.warnings import source_warnings
from tenliner.workbench.io.load import open_file
from tests.support.packing import opened

PICTURE = "UDG dot | " + "...##... | " * 8 + "END UDG"
SPOILING = (
    "FOR i = 1 TO 3 | outer | NEXT i | SUB outer | inner | END SUB | SUB inner | {} FOR i = 1 TO 2: NEXT i | END SUB"
)
FINDINGS = {
    "PAUSE lost + gone: later = RND: PAUSE later + later": ["undefined-variable 1:7", "undefined-variable 1:14"],
    "n = 1: s(n) | SUB s(p) | LOCAL n | PAUSE p + n + p(1) | END SUB": [
        "undefined-variable 4:11",
        "undefined-variable 4:15",
    ],
    'MAP m | "x" | END MAP | READ MAP m INTO g$: INPUT n: PAUSE FN f(n) + LEN g$(1) | DEF FN f(x) = x': [],
    "score = 1: scroe = score + 10: scroe = 2": ["never-read 1:12"],
    "DIM a(3): a(1) = 2": ["never-read 1:11"],
    'a = 1: b = 2: c = 3: t$ = "a": READ skipped: PAUSE VAL t$ + FN f() | DATA c | DEF FN f() = b': [],
    "s(1) | SUB s(ignored) | LOCAL n | n = 1 | END SUB": ["never-read 4:1"],
    'n = 1 | TEST "t" | ASSERT n | END TEST': [],
    SPOILING.format(""): ["spoilt-loop 2:1"],
    SPOILING.format("LOCAL i:"): [],
    "FOR i = 1 TO 3: NEXT i: s | SUB s | FOR i = 1 TO 2: NEXT i | END SUB": [],
    f'CONST a = 1 | CONST b = a | TUNE t 1 "c" | SUB s | END SUB | {PICTURE}': [
        f"unused {row}:1" for row in (2, 3, 4, 6)
    ],
    f'CONST a = 1 | CLS: PRINT "{{INK a}}{{udg dot}}" | {PICTURE}': [],
    "BORDER 1 | IF RND > .5 THEN CLS | PRINT 1 | PRINT 2": ["no-cls 3:1"],
    "PAUSE ATTR (1, 1): CLS": ["no-cls 1:1"],
    'PRINT #0; "a": wipe: PRINT 1 | SUB wipe | CLS | END SUB': [],
}


def found(document):
    return [f"{code} {fault.place.line}:{fault.place.column}" for code, fault in source_warnings(document.source)]


@pytest.mark.parametrize("rows", FINDINGS)
def test_what_is_suspected(rows):
    assert found(opened(rows.replace(" | ", "\n"))) == FINDINGS[rows]


@pytest.mark.parametrize("name", ["minesweeper", "minefield", "3d", "counter", "lander", "starter", "floe", "rickrack"])
def test_our_own_sources_have_no_findings(name):
    assert found(open_file(str(Path(basic_src.FOLDER, f"{name}.ten")))) == []


def test_lint_and_pack_tell_of_them(cli):
    Path("a.ten").write_text('ABOUT category "PUR-80"\nscore = 1\nscroe = score + 10')
    for command in ("lint", "pack"):
        result = cli(command, "a.ten")
        assert "a.ten:3:1: warning: scroe is set, but never read [never-read]" in result.stderr
        assert ("did you mean score?" in result.stderr, result.exit_code) == (True, 0)
    assert [each["code"] for each in json.loads(cli("lint", "a.ten", "--json").stdout)[0]["problems"]] == ["never-read"]
    assert cli("lint", "a.ten", "--ignore", "never-read").stderr == ""
