"""FUNCTION, LOCAL, SELECT CASE, MOD, `+=`, continued rows, constants in escapes, ASSERT, TEST and PLAY."""

from pathlib import Path

import pytest

import tenliner
from tests.support.packing import faults, opened, packed, shortest

CLAMP = """FUNCTION clamp(value, least, most)
IF value < least THEN RETURN least
IF value > most THEN RETURN most
RETURN value
END FUNCTION"""
PRINTED = {
    f"PRINT clamp(40, 0, 31); clamp(-1, 0, 31); clamp(clamp(9, 0, 5), 1, clamp(9, 0, 7)) | {CLAMP}": "3105",
    "PRINT f(1, f(2, 3)) | FUNCTION f(a, b) | RETURN 10 * a + b | END FUNCTION": "33",
    'PRINT "a"; f$(.5); "b" + f$(.5) | FUNCTION f$(n) | RETURN STR$ n | END FUNCTION': "a0.5b0.5",
    'n = 1: PRINT n; up; n + up + n | FUNCTION up | n += 1: PRINT ".";: RETURN n | END FUNCTION': "1.2.8",
    "FOR i = 1 TO 2: s: NEXT i | SUB s | LOCAL i, a | DIM a(1): FOR i = 7 TO 8: PRINT i;: NEXT i | END SUB": "7878",
    "PRINT 7 MOD 3; -7 MOD 3; 7 MOD -3; 5.5 MOD 2; 2 * 5 MOD 3 + 1; 9 MOD 5 * 2": "12-21.528",
    "CONST c = 17 MOD 5 | PRINT c": "2",
    "RANDOMIZE 1: DIM a(9): a(1 + INT (RND * 9)) += 5: PRINT a(1); INT (RND * 100)": "517",
    'x = 9: x -= 1 + 2: x *= 1 + 1: LET x /= 4: s$ = "a": s$ += "b": PRINT x; s$': "3ab",
    'FOR n = 0 TO 5 | SELECT CASE n | CASE 1, 3 TO 4: PRINT "a"; | CASE (0) | CASE ELSE: PRINT n; | END SELECT'
    " | NEXT n": "a2aa5",
    'PRINT "a\\"; \\  # why |   # and | "b"': "a\\b",
    'CONST c = 3 | PRINT "a{TAB c}b{AT 0, c}{INK c}c"': "a  c",
    "DIM test(2) | test(2) += 3 | ASSERT (test(2) + 1) * 2 = 8 | ASSERT (4) MOD 2 = 0 | PRINT test(2)": "3",
    'ASSERT 1 | TEST "never run" | PRINT 2 | END TEST | PRINT 1': "1",
    # The new words are still names.
    "map = 1: tune = 2: mod = 3: DIM case(1): case(1) = 4: PRINT map; tune; mod MOD tune; case(1)": "1214",
    "IF 1 THEN | case ELSE CLS | END IF | test(2): level | SUB case | END SUB | SUB test(play) | PRINT play; | END SUB"
    " | SUB level | local = 3: PRINT local | END SUB": "23",
}
MISTAKES = {
    "x = f(1) | FUNCTION f(n) | IF n THEN RETURN 1 | END FUNCTION": "4:1 FUNCTION f can come to its end with no value",
    "FUNCTION f(n) | RETURN g(n) | END FUNCTION | FUNCTION g(n) | RETURN f(n) | END FUNCTION": (
        "5:8 recursion is not possible: f calls g calls f"
    ),
    'FUNCTION f | RETURN "a" | END FUNCTION': "2:1 FUNCTION f must RETURN a number",
    "FUNCTION f$ | RETURN | END FUNCTION": "2:1 FUNCTION f$ must RETURN a string",
    "RETURN 1": "1:1 only a FUNCTION can RETURN a value",
    f"x = clamp(1, 2) | {CLAMP}": "1:5 this call does not match FUNCTION clamp(value, least, most)",
    f"clamp = 1 | {CLAMP}": "1:1 clamp is a FUNCTION",
    f"DATA clamp(1, 2, 3) | {CLAMP}": "1:6 FUNCTION clamp cannot be worked out within DATA",
    f"CONST c = clamp(1, 2, 3) | {CLAMP}": "1:11 clamp is not a constant",
    "DEF FN r() = RND MOD 2": "1:14 this MOD cannot be worked out within DEF FN",
    "FUNCTION f | RETURN 1": "1:1 this FUNCTION has no END FUNCTION",
    "LOCAL a": "1:1 LOCAL belongs in a SUB or a FUNCTION",
    "SUB s(a) | LOCAL b, a | END SUB": "2:10 a is a parameter",
    'SELECT CASE x | CASE 1, "a" | END SELECT': "2:9 the SELECT at line 1 tests a number",
    "SELECT CASE x | CLS | CASE 1 | END SELECT": "2:1 only a CASE can follow SELECT CASE",
    "SELECT CASE x | CASE ELSE | CASE 1 | END SELECT": "3:1 the SELECT at line 1 has had its ELSE",
    "SELECT x | CASE 1 | END SELECT": "1:1 SELECT is followed by CASE",
    "CASE 1": "1:1 CASE has no SELECT before it",
    's$ -= "a"': "1:1 - needs a number",
    "CONST c = 1 | c += 1": "2:1 c is a CONST",
    "PRINT 1; \\ |   2 +": "2:6 expected an expression",
    "PRINT 1; \\": "1:10 no row follows this backslash",
    'PRINT "{INK Colour}"': "1:13 Colour is not a CONST",
    'CONST c = 13 | PRINT "{AT c, 1}"': "2:8 these values do not suit {AT}",
}
LOOP = "DO: INPUT x, y: {}: PRINT x; y: LOOP"
BY_HAND = {
    "x += y: y = (y + 1) MOD 4": "x = x + y: y = y + 1 - 4 * INT ((y + 1) / 4)",
    "x = INT (RND * 99) MOD y": "x = INT (RND * 99): x = x - y * INT (x / y)",
    "SELECT CASE x\nCASE 1, 2: CLS\nCASE ELSE: y = 0\nEND SELECT": "IF x = 1 OR x = 2 THEN\nCLS\nELSE\ny = 0\nEND IF",
    "x = die(x) + die(y) + die(6)": "x = FN d(x) + FN d(y) + FN d(6)",
    "x = clamp(x, 0, 31): y = clamp(y, 0, 21)": "limit(x, 0, 31): x = v: limit(y, 0, 21): y = v",
}
DEFINITIONS = f"""
{CLAMP}
FUNCTION die(n)
RETURN 1 + INT (RND * n)
END FUNCTION
DEF FN d(n) = 1 + INT (RND * n)
SUB limit(value, least, most)
IF value < least THEN v = least: EXIT SUB
IF value > most THEN v = most: EXIT SUB
v = value
END SUB"""


@pytest.mark.parametrize("rows", PRINTED)
def test_it_prints_what_it_should_packed_or_not(rows):
    text = "CLS\n" + rows.replace(" | ", "\n")
    for result in map(tenliner.run, (opened(text).program, packed(text))):
        assert (result.screen[0].rstrip(), result.failed) == (PRINTED[rows], False)


@pytest.mark.parametrize("rows", MISTAKES)
def test_a_mistake_is_told_once_at_its_place(rows):
    assert [each[: len(MISTAKES[rows])] for each in faults(rows.replace(" | ", "\n"))] == [MISTAKES[rows]]


@pytest.mark.parametrize("new", BY_HAND)
def test_it_costs_no_more_than_by_hand(new):
    assert shortest(LOOP.format(new) + DEFINITIONS) <= shortest(LOOP.format(BY_HAND[new]) + DEFINITIONS)


def test_a_print_keeps_its_colours_past_a_function_that_prints():
    text = (
        'CLS: PRINT INK 2; "a"; f; "c": PRINT ATTR (0, 1); ATTR (0, 3)\nFUNCTION f\nPRINT "b";: RETURN 1\nEND FUNCTION'
    )
    assert [row.rstrip() for row in tenliner.run(opened(text).program).screen[:2]] == ["ab1c", "5658"]


def test_a_report_points_into_a_continued_row(cli):
    Path("a.ten").write_text('PRINT "a"; \\\n  missing')
    assert cli("run", "a.ten", "--headless").stderr.startswith("a.ten:2:3: error: 2 Variable not found")


def test_an_assert_is_checked_unpacked_and_dropped_in_packing(cli):
    Path("a.ten").write_text("x = 1\nASSERT x = 1\nASSERT x = 2\nCLS")
    assert cli("run", "a.ten", "--headless").stderr.startswith("a.ten:3:1: error: this ASSERT does not hold")
    assert cli("run", "a.ten", "--headless", "--category", "PUR-80").exit_code == 0


def test_play_is_stored_as_the_128k_has_it(cli):
    Path("a.ten").write_text('a$ = "cde": PLAY a$, "g"')
    cli("pack", "a.ten", "--category", "PUR-80")
    assert tenliner.load("a.tap").lines[0].body == b'\xa4"cde","g"'
