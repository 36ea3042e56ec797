"""DIM with items or a formula, AS BYTE, and COUNT MAP."""

from pathlib import Path

import pytest

import tenliner
from tenliner.language.warnings import source_warnings
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.costs.profile import profile
from tenliner.workbench.document import Document
from tenliner.workbench.formatting import format_text
from tenliner.workbench.io.files import read_ordinary_file
from tenliner.workbench.packing.pack import pack
from tests.support.packing import faults, opened, packed, shortest

DOT = "UDG dot | " + "...##... | " * 8 + "END UDG"
CAVES = 'MAP m | LEVEL | "..o#" | "#" | LEVEL | "...." | "o." | END MAP'
LONG = ", ".join(str(index * index % 97) for index in range(60))
PRINTED = {
    "DIM a(4) = 0, 1, 0, -1 | FOR i = 1 TO 4: PRINT a(i);: NEXT i": "010-1",
    'DIM n$(3) = "Blinky", "", "Inky" | PRINT n$(3); n$(2); n$(1); LEN n$(2)': "Inky        Blinky6",
    'x$ = "long": DIM n$(2, 3) = "a", x$ | PRINT n$(1); n$(2)': "a  lon",
    'DIM n$(2, 2) = "a", "b", "cd", "e" | PRINT n$(1, 2); n$(2, 1)': "b cd",
    "DIM n$(12) = STR$ n FOR n | PRINT n$(9); n$(12)": "9 12",
    "DIM g(2, 3) = 1, 2, 3, \\ | 4, 5, 6 | PRINT g(2, 1); g(1, 3)": "43",
    "DIM g(2, 3) = 10 * r + c FOR r, c | PRINT g(2, 1); g(1, 3)": "2113",
    'n = 3: DIM a(n) = VAL "n * 2" FOR n | PRINT a(3); n': "63",
    "CONST n = 2 | DIM a(n) = n FOR n | PRINT a(1); n": "12",
    "k = 2.6: DIM a(k) = n FOR n | PRINT a(3)": "3",
    "DIM a(5) = a(n - (n > 1)) + n FOR n | PRINT a(5)": "15",
    "DIM a(3) = f(n) + n FOR n | PRINT a(2); a(3) | FUNCTION f(x) | LOCAL b | DIM b(2) = n * x FOR n | RETURN b(2)"
    " | END FUNCTION": "69",
    "x = 4: DIM a(3) = x, a(1) + 1, 7 MOD x | PRINT a(1); a(2); a(3)": "453",
    "DIM a(2) = 8, 9: READ x: DIM b(2) = 6, 7: READ y | PRINT x; y; a(x); b(y) | DATA 1, 2": "1287",
    "DIM go(2) = @one, @two | GO TO go(2) | @one: PRINT 1; | @two: PRINT 2": "2",
    f"DIM a(60) = {LONG} | PRINT a(11); a(60)": "386",
    f'DIM a(41) = CODE "{{udg dot}}", {"1, " * 39}2 | PRINT a(1) = CODE "{{udg dot}}"; a(41) | {DOT}': "12",
    "DIM b(2, 2) AS BYTE: x = 255: b(1, 2) = x: b(1, 2) -= 1 | READ b(2, 1): PRINT b(1, 2); b(2, 1) | DATA 0": "2540",
    "RANDOMIZE 1: DIM b(9) AS BYTE: x = 5: b(1 + INT (RND * 9)) = x + INT (RND * 100): PRINT b(1)": "22",
    "DIM b(2) AS BYTE = 2, 0: x = 1: b(b(1)) = x: b(b(2)) = x + 254: PRINT b(1); b(2)": "2551",
    f'FOR l = 1 TO 2: PRINT COUNT MAP m(l) OF "." + 1; COUNT MAP m(l) OF "o ";: NEXT l | {CAVES}': "3463",
    f'CONST dots = 2 * COUNT MAP m(2) OF "." | DIM a(dots) = n FOR n | PRINT a(10) | {CAVES}': "10",
    'PRINT f(2); COUNT MAP m(f(1)) OF "." | FUNCTION f(l) | RETURN COUNT MAP m(l) OF "." | END FUNCTION | '
    + CAVES: "55",
    f'PRINT COUNT MAP m OF "{{udg dot}}" | MAP m | "{{udg dot}}a{{udg dot}}" | END MAP | {DOT}': "2",
    'FOR l = 1 TO 3: PRINT COUNT MAP m(l) OF " ";: NEXT l | MAP m | LEVEL | LEVEL | "a" | LEVEL | '
    + f'"{"a" * 100}" | ' * 9
    + "END MAP": "9008990",
    # The new words are still names.
    "byte = 2: count = 3: of = 4: map = 5: DIM as(byte) AS BYTE = of FOR as: PRINT as(2); count; map MOD count": "432",
    'CONST map = .01 | TUNE count map "c" | BEEP TUNE count | PRINT 1': "1",
}
MISTAKES = {
    "DIM a(2) = 1, 2, 3, 4": "1:18 too many items: a takes 2, but is given 4",
    "DIM a(2, 2) = 1, 2, 3": "1:21 too few items: a takes 4, but is given 3",
    'DIM n$(3) = "abc"': "1:13 too few items",
    'DIM a(2) = 1, "b"': "1:15 a needs a number",
    "k = 2: DIM a(k) = 1, 2": "1:14 a DIM with a list of items needs sizes that are constant",
    "DIM a(2) = 1,": "1:14 expected an expression",
    "DIM a = 1, 2": "1:5 DIM needs a name and its sizes",
    'DIM n$(2, 3) = "a", "long"': "1:21 this string has 4 characters, but those of n$ have 3",
    'DIM n$(2) = "a", INKEY$': "1:18 the length of this string is not known",
    'DIM n$(2, 1e9) = "a", "b"': "1:5 n$ is too large for a Spectrum's memory",
    "DIM g(2, 2) = n FOR n": "1:21 FOR needs one name for each subscript, and g has 2",
    "DIM g(2, 2) = n FOR n, n": "1:24 each subscript needs a name of its own",
    "DIM a(2) = 1 FOR n$": "1:18 a FOR variable cannot be a string",
    "DIM a(2) = 1, 2 FOR n": "1:17 expected",
    'CONST n$ = "a" | DIM n$(1) = "b"': "2:1 n$ is a CONST",
    "DIM b(2) AS BYTE = 1, 256": "1:23 b is AS BYTE, and cannot hold 256",
    "DIM b(2) AS BYTE = 1.5, 2": "1:20 b is AS BYTE, and cannot hold 1.5",
    "DIM b(9) AS BYTE = INT (9 * SIN n) FOR n": "1:20 b is AS BYTE, and cannot hold -7",
    "CONST c = -1 | DIM b(2) AS BYTE | b(1) = c": "3:8 b is AS BYTE, and cannot hold -1",
    "DIM b$(2) AS BYTE": "1:11 AS BYTE is for an array of numbers",
    "DIM b(2) AS WORD": "1:10 AS is followed by BYTE",
    "DIM b(2) AS BYTE | DIM b(3)": "2:5 b is AS BYTE at line 1, so this DIM must say so too",
    'DIM b(2) AS BYTE | LOAD "" DATA b()': "2:14 b is AS BYTE, and what LOAD brings cannot be checked",
    "DIM b(2) AS BYTE | INPUT b(i), i": "2:7 this element of b cannot be found again",
    "ASSERT f | FUNCTION f | DIM a(1) = 1 | RETURN 1 | END FUNCTION": "1:1 this ASSERT has a side effect",
    f'x = COUNT MAP cave(1) OF "." | {CAVES}': "1:5 there is no MAP cave",
    f'CONST c = COUNT MAP m(3) OF "." | PRINT c | {CAVES}': "1:23 m has no level 3",
    f'x = COUNT MAP m OF "." | {CAVES}': "1:5 m has 2 levels",
    f"x = COUNT MAP m(1) OF x$ | {CAVES}": "1:23 OF needs a constant string",
    f"x = COUNT MAP m(1) OF 46 | {CAVES}": "1:23 OF needs a string",
    f"x = COUNT MAP m(1) | {CAVES}": "1:5 COUNT MAP needs a MAP and characters",
}


def source_of(rows):
    return rows.replace(" | ", "\n")


@pytest.mark.parametrize("rows", PRINTED)
def test_it_prints_the_same_unpacked_and_packed(rows):
    text = "CLS\n" + source_of(rows)
    document = opened(text)
    assert [warning.code for warning in source_warnings(document.source) if warning.code != "never-read"] == []
    smallest = pack(document, Options(80, effort=QUICK, smallest=True))
    assert not smallest.packing.fallback
    assert [tenliner.run(each.program).screen[0].rstrip() for each in (document, smallest)] == [PRINTED[rows]] * 2


@pytest.mark.parametrize("rows", MISTAKES)
def test_a_mistake_is_told_once_at_its_place(rows):
    assert [each[: len(MISTAKES[rows])] for each in faults(source_of(rows))] == [MISTAKES[rows]]


@pytest.mark.parametrize("machine", ["48k", "128k"])
@pytest.mark.parametrize(
    ("row", "value"),
    [("b(2) += x", "256"), ("b(1) = -x", "-1"), ("READ b(x)", "2.5"), ("DIM b(3) AS BYTE = 100 * n * x FOR n", "300")],
)
def test_an_unpacked_run_stops_at_a_value_that_is_no_byte(cli, machine, row, value):
    Path("a.ten").write_text(f"DIM b(2) AS BYTE = 0, 255: x = 1\n{row}\nDATA 2.5\n")
    told = cli("run", "a.ten", "--headless", "--machine", machine).stderr
    assert f"a.ten:2:1: error: an array AS BYTE cannot hold {value}:" in told


def test_packing_drops_the_checks_and_warns_of_one_that_has_failed():
    text = "DIM b(2){}: FOR i = 1 TO 300: b(1) += 1: PRINT AT 0, 0; b(1): NEXT i: PRINT b(i - 300)"
    assert shortest(text.format(" AS BYTE")) <= shortest(text.format(""))
    packing = pack(opened(text.format(" AS BYTE")), Options(80, effort=QUICK)).packing
    assert ["cannot hold 256" in failure.message for failure in packing.failures] == [True]


def test_a_level_that_turns_out_not_to_exist_cannot_be_counted():
    text = source_of(f'l = 3 + PEEK 60000: PRINT COUNT MAP m(l) OF "." | {CAVES}')
    assert tenliner.run(opened(text).program).failed and tenliner.run(packed(text)).failed


def test_a_long_list_is_quick_unpacked_and_becomes_one_look_up():
    items = ", ".join(str(40 + index * index % 83) for index in range(200))
    text = f"DIM a(200) = {items}: INPUT k: PRINT a(k)"
    assert profile(opened(text), "2 ENTER").busy < 5
    assert shortest(text, 256) < 225


def test_the_formatter_spells_the_new_words():
    text = 'dim a( 2 )as byte=n*count  map m(1)of"."for n\nDIM b(2)=-1,-2\n'
    tidy = 'DIM a(2) AS BYTE = n * COUNT MAP m(1) OF "." FOR n\nDIM b(2) = -1, -2\n'
    assert format_text(text, "a.ten", "a.ten", read_ordinary_file) == tidy


# Each table, what is done with it, and the ways in which an author could write it out.
WRITTEN_OUT = [
    (
        "DIM t(4) = 0, 1, 0, -1",
        "INPUT k: PRINT t(k)",
        ["DIM t(4): t(2) = 1: t(4) = -1", "DIM t(4): FOR i = 1 TO 4: READ t(i): NEXT i: DATA 0, 1, 0, -1"],
    ),
    (
        'DIM t$(3) = "Blinky", "Pinky", "Inky"',
        "INPUT k: PRINT t$(k)",
        ['DIM t$(3, 6): FOR i = 1 TO 3: READ t$(i): NEXT i: DATA "Blinky", "Pinky", "Inky"'],
    ),
    (
        "DIM t(16) = INT (4 * SIN (n * PI / 8)) FOR n",
        "INPUT k: t(k) += 1: PRINT t(k + 1)",
        [
            "DIM t(16): FOR i = 1 TO 16: t(i) = INT (4 * SIN (i * PI / 8)): NEXT i",
            'DIM t(16): FOR i = 1 TO 16: t(i) = VAL "5677765421000124"(i) - 4: NEXT i',
        ],
    ),
    (
        "DIM t(6) = 10, 250, 3000, 7, .5, 12: DIM u(6) = 9, 2, 800, 41, 3, 77",
        "INPUT k: t(k) += u(k): u(k) = 0: PRINT t(k + 1); u(k + 1)",
        [
            "DIM t(6): DIM u(6): FOR i = 1 TO 6: READ t(i), u(i): NEXT i"
            ": DATA 10, 9, 250, 2, 3000, 800, 7, 41, .5, 3, 12, 77"
        ],
    ),
    (
        "DIM t(10) AS BYTE = 1, 5, 20, 8, 3, 0, 0, 90, 4, 7",
        "",
        ['t$ = "!%4(#  z$\'": INPUT k: t$(k) = ")": INPUT k: PRINT CODE t$(k) - 32'],
    ),
]


@pytest.mark.parametrize(("table", "use", "written_out"), WRITTEN_OUT)
def test_a_table_is_no_longer_and_no_slower_than_what_an_author_could_write(table, use, written_out):
    def seconds(text):
        program = pack(opened(text), Options(80, effort=QUICK, keys="2 ENTER 2 ENTER")).program
        return profile(Document("a.tap", program), "2 ENTER 2 ENTER").busy

    ours = f"{table}\n{use or 'INPUT k: t(k) = 9: INPUT k: PRINT t(k)'}"
    others = [f"{text}\n{use}" for text in written_out]
    assert shortest(ours) <= min(map(shortest, others))
    # Runs differ by up to a frame, in where they meet the keyboard's scan.
    assert seconds(ours) <= min(map(seconds, others)) + 0.02
