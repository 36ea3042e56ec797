"""The DEFADD block copy, in which a table of the program's own makes strings of blocks of memory."""

import random
from pathlib import Path

import pytest

import tenliner
from tenliner import ProgramError
from tenliner.workbench.running.run import Run
from tests.support.packing import opened, packed
from tests.support.random_programs import Writer
from tests.support.samples import sample

# a$ is the attributes but for their last row, and b$ the attributes from their second row on.
TABLE = "65,36,14,0,0,88,224,2,44,66,36,14,0,32,88,224,2,41"
ON = "POKE 23563,232: POKE 23564,253"


def program(body="a$=b$", table=TABLE, on=ON, off="POKE 23564,0", before=""):
    return f"""
        {before}
        FOR i=0 TO {table.count(",")}: READ byte: POKE 65000+i,byte: NEXT i
        DATA {table}
        {on}
        FOR turn=1 TO 5
          POKE 23264+turn,16
          {body}
        NEXT turn
        {off}
    """


def test_an_unpacked_build_keeps_the_names_of_a_table_that_cannot_be_read():
    text = """FOR i = 0 TO 8: READ byte: POKE 65000 + i, VAL STR$ byte: NEXT i
DATA 81, 36, 14, 0, 0, 88, 2, 0, 41
quite_another$ = "ab"
POKE 23563, 232: POKE 23564, 253: q$ = quite_another$: POKE 23564, 0
"""
    run = Run(opened(text).program, seconds=2)
    run.finish(ends_with_program=True)
    assert run.machine.memory[22528:22530] == b"ab"


def test_a_block_copy_scrolls_the_attributes_once_packed():
    text = program(off='POKE 23564,0: FOR row=18 TO 22: PRINT ATTR (row,1);" ";: NEXT row')
    assert tenliner.run(packed(text), seconds=5).screen[0].split() == ["16"] * 5


def test_strings_are_not_joined_in_the_let_of_a_block_above_the_program():
    table = "65,36,14,0,0,192,2,0,41"
    body = 'k$=CHR$ (64+turn): PRINT k$;: t$=k$+"b": a$=t$'
    text = program(body, table, off='POKE 23564,0: PRINT " ";PEEK 49152;" ";PEEK 49153')
    assert tenliner.run(packed(text, smallest=True), seconds=5).screen[0].split() == ["ABCDE", "69", "98"]


def test_a_block_needs_no_let_and_is_read_by_the_screen(cli):
    Path("a.ten").write_text(program(before="CLS"))
    result = cli("lint", "a.ten", "--category", "PUR-80", "--effort", "quick")
    assert (result.exit_code, "warning" in result.stdout + result.stderr) == (0, False)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(program('apple$=STR$ turn: bee$=apple$+"x": a$=b$: PRINT apple$;bee$'), id="other strings"),
        pytest.param(program("a$=b$: a$=b$: a$=b$: a$=b$"), id="no copy is redundant"),
        pytest.param(program("c$=b$: POKE 22560,turn: a$=c$: POKE 22560,7: PRINT CODE b$;CODE b$(2)"), id="reads"),
        pytest.param(program('a$="xx": PRINT ATTR (0,0): a$=b$'), id="no store is dead"),
        pytest.param(program("POKE 65013,32+turn: a$=b$"), id="a low byte that changes"),
        pytest.param(program(off='POKE 23564,0: POKE 23563,0: a$="plain": PRINT a$'), id="a variable again"),
        pytest.param(program().replace("65000", "23296").replace(ON, "POKE 23564,91"), id="the printer's buffer"),
        pytest.param(
            "t=65000"
            + "".join(f"\nPOKE t+{offset},{byte}" for offset, byte in enumerate((113, 36, 14, 0, 0, 88, 8, 0, 41)))
            + '\nPOKE 23563,t-256*INT (t/256): POKE 23564,INT (t/256): q$="00000000": POKE 23564,0',
            id="single POKEs from a variable",
        ),
    ],
)
def test_these_pack_and_do_the_same(text):
    packed(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (program(table=TABLE.replace("0,88,224", "203,92,224")), "gives a\\$ leads into the program"),
        (program(table=TABLE.replace("32,88", "0,128"), before="DIM m(3000): PRINT m(1)"), "gives b\\$ leads into"),
        (program(table=TABLE.replace("0,88,224", "0,91,224")), "a\\$ may reach the table or the system variables"),
        (program(table=TABLE.replace("0,88,224", "0,253,224")), "a\\$ may reach the table"),
        (program("POKE 65005,RND*255: a$=b$"), "a\\$ may reach"),
        (program(table=TABLE.replace("65,36,14,0", "65,36,14,1")), "is not a letter followed by"),
        (program(table="73,14,0,0,1,0,0,41"), "is not a letter followed by"),
        (program(table=TABLE.removesuffix(",41")), "what its table holds at 65017"),
        (program(table=TABLE.replace(",41", ",0")), "does not end with a closing bracket"),
        (program("POKE 65000,64+turn: a$=b$"), "what its table holds at 65000"),
        (program("POKE 64990+PEEK 23672,0: a$=b$"), "may be overwritten"),
        (program('LOAD "" CODE 4e4: a$=b$'), "may be overwritten"),
        (program(before=ON), "may not be complete"),
        (program(on="POKE 23564,253: POKE 23563,232"), "set its high byte last"),
        (program(off="POKE 23563,0: POKE 23564,0"), "clear that first"),
        (program(on="POKE 23563,232+PEEK 23672: POKE 23564,253"), "not a constant"),
        (program("POKE 23563,241: a$=b$"), "more than one table"),
        (program("a$=FN f$()", before="DEF FN f$()=b$"), "b\\$ is used in DATA or in a function"),
        (program("INPUT a$: a$=b$"), "is set in another way"),
        (program('t$="b$"+" " AND turn: a$=VAL$ t$: a$=b$'), "the text of a VAL may name"),
        (program('a$="x"'), "names b\\$, which the program never comes to use"),
        (program('a$="x"\nIF 0 THEN a$=b$'), "names b\\$, which the program never comes to use"),
    ],
    ids=lambda argument: argument if len(argument) < 60 else "",
)
def test_what_cannot_be_shown_safe_is_refused(text, cause):
    with pytest.raises(ProgramError, match=f"cannot pack: .*{cause}"):
        packed(text)


@pytest.mark.parametrize("seed", sample(range(60), 1))
def test_random_programs_around_block_copies_do_the_same(seed):
    rng = random.Random(seed)
    writer = Writer(rng)
    uses = (
        "LET x$=y$",
        'LET y$="ab"',
        'LET y$="cd"',
        "LET w$=y$( TO 3)",
        "LET x$=w$",
        "LET a=CODE y$(2)+CODE x$",
        "IF a>9 THEN LET x$=y$",
        'IF y$(1)="a" THEN LET y$="zz"',
        "POKE 22560,70",
        'PRINT AT 1,0;PAPER 2;"p"',
        "PRINT CODE y$;CODE y$(1)*2+CODE y$(2)*3+1;CODE y$(1)*2+CODE y$(2)*3+2",
        "LET b=ATTR (0,0)",
    )
    rows = [
        "FOR j=0 TO 17: READ n: POKE 65000+j,n: NEXT j: DATA 88,36,14,0,0,88,64,0,44,89,36,14,0,32,88,64,0,41",
        *writer.opening(),
        f'LET w$="w": {ON}: FOR j=1 TO 9: LET x$=y$',
        *(rng.choice((*uses, writer.quiet(), writer.quiet(), writer.quiet())) for _ in range(14)),
        "NEXT j: POKE 23564,0: PRINT a;b",
    ]
    packed("".join(f"{number} {row}\n" for number, row in enumerate(rows, 1)), 120, smallest=seed % 2 == 0)
