"""The form that each test and jump gets from its place. Each layout is run on the ROM, and its width is checked."""

import re
from dataclasses import replace

import pytest

import tenliner
from tenliner.contest.counting import line_length
from tenliner.packer.cost.line_budget import LineBudget
from tenliner.packer.cost.widths import Widths
from tenliner.packer.layout.arrangements import Wish
from tenliner.packer.layout.cooling import costed
from tenliner.packer.layout.pieces import Role
from tenliner.packer.layout.search import first_layout
from tenliner.workbench.verify.comparison import verify
from tests.support.ir import after_pass, code_of
from tests.support.packing import opened
from tests.support.random_layouts import assembled_from, tables_for


def arranged(text, order, wishes=None):
    """`order` has the numbers of the pieces, with `|` for a line break, `T` for the trampoline, `L` and `S` for the
    LETs of the two addresses, and `+n` for the nth optional piece. Pieces are numbered in the order of the text,
    without GO TOs, and with the filler last.
    """
    layout = first_layout(after_pass("dead-code", code_of(text)), Widths(LineBudget(256)), False, 1e8)
    graph = layout.graph
    usual = [index for index, piece in enumerate(graph.pieces) if not piece.is_optional]
    usual = [index for index in usual if graph.pieces[index].role not in (Role.EXIT, Role.BREAK)]
    optional = [index for index, piece in enumerate(graph.pieces) if piece.is_optional]
    names = {"|": graph.line_break, "T": graph.trampoline}
    names |= dict(zip("LS", graph.address_lets, strict=True))
    names |= {str(number): index for number, index in enumerate(usual)}
    names |= {f"+{number}": index for number, index in enumerate(optional)}
    pieces = [names[name] for name in order.split()] + [graph.line_break, graph.exit]
    arrangement = layout.arrangement
    arrangement.order[: len(pieces)] = pieces
    arrangement.is_present[:] = [index in pieces for index in range(len(graph.pieces))]
    for number, wish in (wishes or {}).items():
        arrangement.wishes[usual[number]] = wish
    return layout, tables_for(graph, layout.widths)


def written(text, order, wishes=None):
    layout, tables = arranged(text, order, wishes)
    cost = costed(tables, layout.arrangement).cost
    assert not cost.faults
    program = assembled_from(layout, tables, layout.arrangement).written.program
    verify(opened(text), replace(opened(text), program=program), seconds=2)
    # A POKE is given room for a statement number of two digits.
    listing = tenliner.listing(program)
    assert 0 <= cost.width - sum(map(line_length, program.lines)) <= listing.count("POKE")
    return listing.strip().replace("\n", " | ").removeprefix("#tenliner 1 | ")


def faults(text, order):
    layout, tables = arranged(text, order)
    return costed(tables, layout.arrangement).cost.faults


IF = "IF RND>.5 THEN CLS\nBORDER 1"
REPEAT = "CLS\nREPEAT\nBORDER 1\nUNTIL RND>.5\nBORDER 2"
ELSE = "IF RND>.5 THEN CLS ELSE BORDER 1\nBORDER 2"
ELSE_IF = "k=PEEK 0\nIF k=1 THEN\nCLS\nELSE IF k=243 THEN\nBORDER 1\nEND IF\nBORDER 2"
FOR_EVER = "CLS\nDO\nBORDER 1\nLOOP"
CALLS = "GO SUB @a: GO SUB @a: STOP\n@a:\nCLS: RETURN"
LOOP = "FOR i=1 TO 9\nIF i>2 THEN PLOT i,1\nNEXT i\nCLS"
SKIPPING = "n=PEEK 0-243\nFOR i=1 TO n: CLS: NEXT i\nFOR i=1 TO 2: BORDER i: NEXT i"
CASES = {
    "an IF": (IF, "0 1 | 2", {}, "1 IF RND>.5 THEN CLS | 2 BORDER 1"),
    "an IF turned round": (
        IF,
        "0 2 | 1",
        {},
        "1 IF RND<=.5 THEN : BORDER 1: GO TO 3 | 2 CLS : POKE 23618,1: POKE 23620,3",
    ),
    "a guard": (IF, "0 1 2", {}, "1 FOR z=1 TO RND>.5: CLS : NEXT z: BORDER 1"),
    "a guard across lines": (IF, "0 | 1 2", {0: Wish.NO_JUMP}, "1 FOR z=1 TO RND>.5 | 2 CLS : NEXT z: BORDER 1"),
    "an IF and a skip": (IF, "0 | 1 2", {}, "1 IF RND<=.5 THEN FOR z=1 TO 0 | 2 CLS : FOR z=1 TO 0: NEXT z: BORDER 1"),
    "a guard turned round": (IF, "0 2 1", {}, "1 FOR z=1 TO RND<=.5: BORDER 1: GO TO 2: NEXT z: CLS : POKE 23620,2"),
    "a POKE": (IF, "0 1 2", {0: Wish.POKED_TEST}, "1 POKE 23618,1: POKE 23620 OR RND>.5,4: CLS : BORDER 1"),
    "a POKE with its addresses in variables": (
        "CLS\n" + IF,
        "0 S L 1 2 3",
        {1: Wish.POKED_TEST},
        "1 CLS : LET z=23620: LET y=23618: POKE y,1: POKE z OR RND>.5,7: CLS : BORDER 1",
    ),
    "a POKE whose variable a CLEAR may have destroyed": (
        "CLS\nIF RND<2 THEN CLEAR\n" + IF,
        "0 S 1 2 3 4 5",
        {1: Wish.POKED_TEST, 3: Wish.POKED_TEST},
        "1 CLS : LET z=23620: POKE 23618,1: POKE z OR RND<2,6: CLEAR : POKE 23620 OR RND>.5,8: CLS : BORDER 1",
    ),
    "a subtraction for a comparison that is turned round": (
        "IF PEEK 0=5 THEN STOP\nBORDER 1",
        "0 2 | 1",
        {},
        "1 IF PEEK 0-5 THEN BORDER 1: GO TO 3 | 2 STOP",
    ),
    "a POKE after a jump to its line": (
        "GO SUB @a: STOP\n@a:\n" + IF + ": RETURN",
        "0 1 | 2 3 4 5",
        {2: Wish.POKED_TEST},
        "1 GO SUB 2: STOP | 2 POKE 23620 OR RND>.5,3: CLS : BORDER 1: RETURN",
    ),
    "a choice of two lines": (
        "CLS\n" + IF + "\nSTOP",
        "0 | 2 | 3 4 1",
        {},
        "1 CLS : FOR z=1 TO 0 | 2 CLS | 3 BORDER 1: STOP : NEXT z: GO TO 3-(1 AND RND>.5)",
    ),
    "UNTIL": (REPEAT, "0 1 2 3", {}, "1 CLS : FOR z=0 TO 1: BORDER 1: LET z=RND>.5: NEXT z: BORDER 2"),
    "a guard around a GO TO": (
        REPEAT,
        "0 | 1 2 3",
        {},
        "1 CLS | 2 BORDER 1: FOR z=1 TO RND<=.5: GO TO 2: NEXT z: BORDER 2",
    ),
    "a POKE back to the line's start": (
        "GO SUB @a: STOP\n@a:\n" + REPEAT[4:] + ": RETURN",
        "0 1 | 2 3 4 5",
        {3: Wish.POKED_TEST},
        "1 GO SUB 2: STOP | 2 BORDER 1: POKE 23620 OR RND>.5,0: BORDER 2: RETURN",
    ),
    "an IF at the end of the program": ("CLS\nIF RND>.5 THEN BORDER 1", "0 1 2", {}, "1 CLS : IF RND>.5 THEN BORDER 1"),
    "an ELSE by lines": (ELSE, "0 1 | 2 | 3", {}, "1 IF RND>.5 THEN CLS : GO TO 3 | 2 BORDER 1 | 3 BORDER 2"),
    "an ELSE by skips": (
        ELSE,
        "0 1 2 3",
        {},
        "1 FOR y=1 TO RND>.5: CLS : FOR z=1 TO 0: NEXT y: BORDER 1: FOR z=1 TO 0: NEXT z: BORDER 2",
    ),
    "an ELSE chain": (
        ELSE,
        "+1 1 +0 +2 2 3",
        {},
        "1 FOR z=1 TO RND>.5: CLS : NEXT z: FOR z=z TO 1: BORDER 1: NEXT z: BORDER 2",
    ),
    "an ELSE IF chain": (
        ELSE_IF,
        "0 +1 2 +0 +2 4 5",
        {},
        "1 LET k=PEEK 0: FOR z=1 TO k=1: CLS : NEXT z: FOR k=z TO k=243: BORDER 1: NEXT k: BORDER 2",
    ),
    "an endless FOR": (FOR_EVER, "0 1", {}, "1 CLS : FOR z=0 TO 1e9: BORDER 1: NEXT z"),
    "a GO TO": (FOR_EVER, "0 | 1", {}, "1 CLS | 2 BORDER 1: GO TO 2"),
    "a POKE where a CLEAR would destroy the FOR": (
        "CLS\nDO\nCLEAR\nLOOP",
        "0 1",
        {},
        "1 CLS : CLEAR : POKE 23618,1: POKE 23620,2",
    ),
    "no POKE target after THEN": (
        "CLS\nIF RND<2 THEN\nREPEAT\nCLEAR\nUNTIL RND>.5\nEND IF",
        "0 1 2 3",
        {},
        "1 CLS : IF RND<2 THEN : CLEAR : IF RND<=.5 THEN POKE 23618,1: POKE 23620,4",
    ),
    "calls": (CALLS, "0 1 2 | 3 4", {}, "1 GO SUB 2: GO SUB 2: STOP | 2 CLS : RETURN"),
    "calls through the trampoline": (
        CALLS,
        "0 1 2 3 4 | T",
        {},
        "1 LET z=1006: GO SUB 2: LET z=1006: GO SUB 2: STOP : CLS : RETURN"
        " | 2 POKE 23618,z/1e3: POKE 23620,z-1e3*PEEK 23618",
    ),
    "a copy of RETURN": (CALLS, "0 1 2 4 | 3", {}, "1 GO SUB 2: GO SUB 2: STOP : RETURN | 2 CLS : RETURN"),
    "a copy of NEXT": (
        LOOP,
        "0 1 2 +2 | 3 | 4",
        {},
        "1 FOR i=1 TO 9: IF i>2 THEN PLOT i,1: NEXT i: GO TO 3 | 2 NEXT i | 3 CLS",
    ),
    "a cut PRINT": ('PRINT "abcdef";RND;"ghijklmn"', "0 | 1", {}, '1 PRINT "abcdef"; | 2 PRINT RND;"ghijklmn"'),
    "a PRINT that stays whole": ('PRINT "abcdef";RND;"ghijklmn"', "0 1", {}, '1 PRINT "abcdef";RND;"ghijklmn"'),
    "DATA anywhere": (
        "READ a,b,c: PRINT a;b;c\nDATA 1,2,3",
        "4 0 2 3 | 1",
        {},
        "1 DATA 1: READ a,b,c: DATA 2,3 | 2 PRINT a;b;c",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_form(name):
    text, order, wishes, expected = CASES[name]
    assert written(text, order, wishes) == expected


@pytest.mark.parametrize(
    ("condition", "limits"),
    [("n=0", "=n TO 0"), ("n", "=1 TO SGN n"), ("NOT x", "=1 TO NOT x"), ('STR$ x="1"', '=STR$ x<>"1" TO 0')],
)
def test_the_shortest_guard_that_is_safe_is_chosen(condition, limits):
    assert limits in written(f"x=RND-RND: n=PEEK 0\nIF {condition} THEN CLS\nPRINT n;x;", "0 1 2 3 4")


def test_the_line_is_poked_again_after_a_search_for_a_function():
    text = "DEF FN f(n)=n\nFOR i=1 TO 4\nIF i>1 THEN PLOT i,{}\nIF i>2 THEN PLOT i,1\nNEXT i\nPRINT FN f(1);"
    wishes = dict.fromkeys((1, 3), Wish.POKED_TEST)
    listings = [written(text.format(row), "0 1 2 3 4 5 6 7", wishes) for row in ("0", "FN f(0)")]
    assert [listing.count("POKE 23618") for listing in listings] == [1, 2]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        pytest.param(IF, "0 1 2", "2 | 0 1", id="the program starts in the first line"),
        pytest.param(CALLS, "0 1 2 | 3 4", "0 1 2 3 4", id="a call needs a line or the trampoline"),
        pytest.param(CALLS, "0 1 2 3 4 | T", "0 1 2 3 4 T", id="the trampoline needs a line"),
        pytest.param(SKIPPING, "0 1 2 3 4 5 6", "0 3 4 5 6 1 2", id="a FOR that may skip needs its NEXT ahead"),
        pytest.param(SKIPPING, "0 4 5 6 1 2 3", "0 1 2 4 5 6 3", id="and no other NEXT of its variable before that"),
        pytest.param("RUN @a\n@a:\nCLS", "0 | 1", "0 1", id="RUN needs a line"),
        pytest.param(
            "RESTORE @b: READ a: RESTORE: READ b: PRINT a;b;\nDATA 1\n@b:\nDATA 2",
            "0 1 2 3 4 5 | 6",
            "0 1 2 3 4 5 6",
            id="RESTORE finds only the first DATA of a line",
        ),
    ],
)
def test_an_arrangement_that_would_change_the_program_has_a_fault(text, right, wrong):
    assert faults(text, wrong)
    assert written(text, right)


def test_a_for_that_skips_does_not_run_into_the_join_of_a_guard_in_its_loop():
    text = "n=PEEK 0-243\nFOR i=1 TO n\nIF RND>.5 THEN EXIT FOR\nNEXT i\nCLS"
    assert re.search(r"NEXT i: FOR (.)=1 TO 0: NEXT \1: CLS", written(text, "0 1 2 3 4"))
