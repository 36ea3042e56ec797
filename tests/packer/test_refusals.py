"""What the packer will not do, and what it must not take for that."""

from pathlib import Path

import pytest

import tenliner
from tests.support.packing import opened, packed

MANY_LINES = "".join(f"\n{number} BORDER 1" for number in range(100, 111))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 PRINT USR 23760", "machine code within the program"),
        ("1 PRINT USR 7962", "part of the ROM"),
        ('1 LOAD "" CODE: PRINT USR 40000', "may look at the program"),
        ("1 FOR i=0 TO 2: READ n: POKE 6e4+i,n: NEXT i: PRINT USR 6e4: DATA 42,83,92", "may look at the program"),
        ('1 PRINT PEEK VAL "23760"', "leads into the program"),
        ('1 READ a$: PRINT PEEK VAL a$: DATA "23760"', "leads into the program"),
        ('1 READ a$: PRINT VAL a$: DATA "{PEEK}23635"', "text of this VAL"),
        ("1 DEF FN p(a)=PEEK a: PRINT FN p(23627)", "VARS"),
        ("1 FOR a=23000 TO 24000: PRINT PEEK a: NEXT a", "leads into the program"),
        ("1 PRINT PEEK (92*256+210)", "leads into the program"),
        ("1 READ h,l: PRINT PEEK (256*h+l): DATA 92,208", "leads into the program"),
        ("1 POKE 23676,92", "leads UDG into"),
        ("1 READ a,v: POKE a,v: DATA 23607,91", "leads CHARS into"),
        ("1 GO TO 65536", "past 32767"),
        ("1 POKE 23564,234", "DEFADD"),
        ('1 SAVE "a" CODE 23000,1000', "block of this SAVE"),
    ],
)
def test_a_program_that_reaches_itself_is_refused_with_the_cause(text, cause):
    with pytest.raises(tenliner.ProgramError, match=f"a.bas:1:.*cannot pack: .*{cause}"):
        packed(text + MANY_LINES)


@pytest.mark.parametrize(
    "text",
    [
        '1 LET a=23760: PRINT a: LET a=USR "a": POKE a,1: PRINT PEEK a',
        "1 READ x,y,score: POKE 22528+32*y+x,40: PRINT score: DATA 3,4,23760,39,255",
        "1 POKE 23675,0: POKE 23676,250: POKE 23607,60: POKE 23692,255: PRINT PEEK 23672",
        "1 RANDOMIZE USR 3582",
        "1 FOR i=0 TO 3: READ n: POKE 6e4+i,n: NEXT i: PRINT USR 6e4: DATA 1,7,0,201",
    ],
)
def test_other_addresses_and_plain_numbers_are_packed(text):
    assert len(packed(text + MANY_LINES).lines) < 10


def test_a_source_may_read_the_stored_program_but_not_steer_the_interpreter(cli):
    Path("a.ten").write_text("PRINT PEEK 23635")
    result = cli("pack", "a.ten", "--category", "PUR-80")
    assert (result.exit_code, "a.ten:1:1: warning: this reads the stored program" in result.stderr) == (0, True)
    with pytest.raises(tenliner.ProgramError, match="DEFADD"):
        packed("POKE 23564, 234")


def test_a_statement_that_cannot_be_cut_is_named():
    with pytest.raises(tenliner.ProgramError, match=r"a.ten:2:1: error: this INPUT is wider than a line of 80"):
        packed("CLS\nINPUT " + ";".join(['"?";x'] * 20))


def test_a_long_parameter_that_text_cannot_tell_from_a_variable_is_an_error():
    with pytest.raises(tenliner.ProgramError, match=r"a.ten:4:1: error: .* may name the parameter count"):
        opened('count = 1: f$ = "count"\nshow(2)\nSUB show(count)\nPRINT VAL f$\nEND SUB')


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("CLS\n" * 2001, "at most 2000 statements"),
        ("".join(f"s{i}\nSUB s{i}\nEND SUB\n" for i in range(501)), "at most 500 subroutines"),
        ("".join(f"{i} INPUT x: GO TO x\n" for i in range(1, 99)), "passes 2000 statements"),
        (f'CONST t$ = "{"x" * 5000}"\n' + "PRINT t$\n" * 2000, "passes 41474 bytes"),
        (
            "CONST c0 = SQR 2\n" + "".join(f"CONST c{i + 1} = c{i} + c{i}\n" for i in range(60)),
            "too long for a Spectrum",
        ),
        ("CONST c0 = SQR 2\n" + "".join(f"CONST c{i + 1} = SQR c{i}\n" for i in range(5000)), "operations deep"),
        ("PRINT 1" + ";1" * 250000, "at most 500000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_past_a_limit_is_refused(text, limit):
    with pytest.raises(tenliner.ProgramError, match=limit):
        packed(text, 256)


def test_a_long_chain_of_subs_leaves_only_its_end():
    text = "s0\n" + "".join(f"SUB s{i}\ns{i + 1}\nEND SUB\n" for i in range(400)) + "SUB s400\nCLS\nEND SUB"
    assert tenliner.listing(packed(text)).split() == ["1", "CLS"]


def test_an_unknown_way_of_counting_is_an_error():
    program = tenliner.build("1 CLS")
    for job in (lambda: tenliner.lint(program, count="bogus"), lambda: tenliner.pack(program, "PUR-80", count="bogus")):
        with pytest.raises(tenliner.TenlinerError, match="'bogus' is not a way of counting"):
            job()
