import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenliner
from tenliner import Line, Program, ProgramError
from tests.support.random_lines import random_line
from tests.support.rom_editor import rom_stores

BODIES = st.binary(max_size=30) | st.lists(st.sampled_from([*b'"a1e.: {}\\$(\r\x0e\x10\xea\xce\xf5\xb0']), max_size=20)
LINES = st.builds(Line, st.integers(0, 16383), BODIES.map(bytes), st.just(True))


@settings(max_examples=400)
@given(
    st.lists(LINES, min_size=1, max_size=4),
    st.none() | st.integers(0, 9999),
    st.binary(max_size=40),
    st.binary(max_size=6),
)
def test_an_exact_listing_restores_any_program(lines, autostart, variables, tail):
    program = Program.from_bytes(Program(tuple(lines)).to_bytes() + tail, autostart, variables, b" a{\x90")
    assert tenliner.build(tenliner.listing(program, exact=True)) == program


def test_lines_from_the_rom_list_plainly_and_read_back():
    generator = random.Random(48)
    stored = filter(None, (rom_stores(random_line(generator).replace(b"Long Name", b"lng")) for _ in range(400)))
    program = Program(tuple(Line(number, body) for number, body in enumerate(stored, 1)), 1)
    text = tenliner.listing(program)
    assert "{RAW}" not in text and "{UNCHECKED}" not in text
    assert tenliner.build(text) == program


def test_a_listing_is_readable():
    text = '10 IF a<=1 THEN PRINT AT 1,2;"£©↑▚{A}{INK 2}{AT 1,2}{SQR}{{": GO TO 10\n'
    assert tenliner.listing(tenliner.build(text)) == text


def test_a_disguised_number_is_shown():
    program = tenliner.build("1 PRINT 0{=7}")
    assert tenliner.run(program).screen[0].strip() == "7"
    assert tenliner.listing(program) == "1 PRINT 0{=7}\n"


@pytest.mark.parametrize("line", ["PRINT 1+NOT x", "PRINT p$(m)( TO 8)", "FOR i=1 TO 2:FOR j=1 TO 2:NEXT i:NEXT j"])
def test_accepts_what_only_looks_wrong(line):
    assert len(tenliner.build(f"1 {line}").lines) == 1


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ('1 LET a="x"', 9, "needs a number"),
        ("1 PRINT 1e39", 9, "cannot hold"),
        ('1 PRINT "abc', 9, "no closing quote"),
        ("1 PRINT (1+2", 13, "expected ')'"),
        ("1 PRNT 1", 3, "did you mean PRINT"),
        ("1 a=1", 3, "starts with LET"),
        ('1 LET name$="x"', 7, "one letter"),
        ('1 PRINT "é"', 10, "no character"),
        ("10000 STOP", 1, "9999"),
    ],
)
def test_a_fault_names_its_place_and_cause(line, column, cause):
    with pytest.raises(ProgramError) as caught:
        tenliner.build("# a comment\n" + line)
    first, shown, caret = str(caught.value).splitlines()[:3]
    assert first.startswith(f"<text>:2:{column}: error: ")
    assert (shown, caret) == ("  " + line, " " * (column + 1) + "^")
    assert cause in str(caught.value)


def test_twenty_faults_are_reported():
    with pytest.raises(ProgramError) as caught:
        tenliner.build("".join(f"{number} PRINT +\n" for number in range(1, 40)))
    assert str(caught.value).count(": error: ") == 20
