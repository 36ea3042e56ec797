"""What an expression may come to: its range, its characters, its origins, and its forms as a condition."""

from math import inf

import pytest

from tenliner.basic.tree.kinds import Kind
from tenliner.packer.analysis.memory import bytes_added_by_passes
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.ranges import ANY, COUNTED, Ranges
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.cost.line_budget import LineBudget
from tenliner.packer.cost.widths import Widths
from tenliner.packer.driver.pipeline import PASSES
from tenliner.packer.editor import PassSettings
from tenliner.packer.simplify.conditions import boolean, never_negative, opposite, truth
from tests.support.ir import code_of, cost_model_for, expression_text, last_printed

WHOLE, FRACTIONAL = True, False
EVERY_CHARACTER = bytes(range(256))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PRINT -2.5", (-2.5, -2.5, FRACTIONAL)),
        ("PRINT a<b", (0, 1, WHOLE)),
        ("PRINT PEEK 0-5", (-5, 250, WHOLE)),
        ("PRINT 5-PEEK 0", (-250, 5, WHOLE)),
        ("PRINT -PEEK 0", (-255, 0, WHOLE)),
        ("PRINT SGN a*PEEK 0", (-255, 255, WHOLE)),
        ("PRINT ABS (5-PEEK 0)", (0, 250, WHOLE)),
        ("PRINT INT (RND*6)+1", (1, 6, WHOLE)),
        ("PRINT INT -RND", (-1, 0, WHOLE)),
        ("PRINT 5 AND a", (0, 5, WHOLE)),
        ("PRINT 5 OR a", (1, 5, WHOLE)),
        ("PRINT 0*RND", (0, 0, FRACTIONAL)),
        ("PRINT INT (PEEK 0/2)", (0, 127, WHOLE)),
        ("PRINT 2/PEEK 0", ANY),
        ("a=PEEK 0: PRINT 1+a-6*INT (a/6)", (1, 6, WHOLE)),
        ("a=PEEK 0: PRINT a-6*INT (a/5)", (-306, 255, WHOLE)),
        ("PRINT PEEK 0-6*INT (PEEK 0/6)", (-252, 255, WHOLE)),
        ("PRINT INT (9*SIN PEEK 0)", (-10, 9, WHOLE)),
        ("PRINT INT SQR PEEK 0", (0, 15, WHOLE)),
        ("PRINT SQR (PEEK 0-1)", ANY),
        ('PRINT VAL "352"(a)', (2, 5, WHOLE)),
        ('PRINT CODE "AC"(a)', (65, 67, WHOLE)),
        ('PRINT VAL "352"(a TO )', ANY),
        ("PRINT never_set", ANY),
        ("INPUT a: PRINT a", ANY),
        ("INPUT a: PRINT ABS a*0", (0, 0, FRACTIONAL)),
        ('DIM a(1): LOAD "" DATA a(): PRINT a(1)', ANY),
        # The order of statements does not count.
        ("a=1: PRINT a: a=7", (1, 7, WHOLE)),
        ("a=1: a=1.5: PRINT a", (1, 1.5, FRACTIONAL)),
        ("DIM a(2): a(1)=3: PRINT a(2)", (0, 3, WHOLE)),
        ('READ a: PRINT a: DATA 2,"x",9', (2, 9, WHOLE)),
        ("DEF FN f(x)=x>1: PRINT FN f(2)", (0, 1, WHOLE)),
        ("x=1: DEF FN f(x)=x: PRINT FN f(2)", ANY),
        ("b=a+1: a=5: PRINT b", (6, 6, WHOLE)),
        # Only small steps are assumed not to take a number far.
        ("a=1: DO: a=a*2: PRINT a: LOOP", (1, inf, WHOLE)),
        ("a=0: DO: a=a+2000: PRINT a: LOOP", (0, inf, WHOLE)),
        ("a=0: DO: a=a+1: PRINT a: LOOP", (0, COUNTED, WHOLE)),
        ("a=9: DO: a=a-1: PRINT a: LOOP", (1 - COUNTED, 9, WHOLE)),
        # The conditions under which a variable changes do count.
        ("a=9: WHILE a>0: a=a-1: END WHILE: PRINT a", (0, 9, WHOLE)),
        ("a=9: DO: a=a+(RND<.5 AND a<31)-(RND<.5 AND a>0): PRINT a: LOOP", (0, 32, WHOLE)),
        # A counter ends one past its limit, unless something else may move it.
        ("FOR i=1 TO 9: NEXT i: PRINT i", (1, 10, WHOLE)),
        ("FOR i=1.5 TO 9: NEXT i: PRINT i", (1.5, 11, FRACTIONAL)),
        ("FOR i=1 TO 9 STEP 4: NEXT i: PRINT i", (1, 13, WHOLE)),
        ("FOR i=1 TO 9: i=20: NEXT i: PRINT i", (1, COUNTED, WHOLE)),
        ("10 FOR i=1 TO 9\n20 NEXT i: PRINT i: GO TO 20", (1, COUNTED, WHOLE)),
    ],
)
def test_the_range_of_what_is_printed(text, expected):
    code = code_of(text)
    assert code.ask(Ranges).of(last_printed(code)) == expected


@pytest.mark.parametrize(("expression", "exact"), [("1.5+1.5", 3), ("65535*65535", 65535**2)])
def test_a_range_leaves_room_for_the_roms_rounding(expression, exact):
    code = code_of(f"PRINT {expression}")
    low, high, _ = code.ask(Ranges).of(last_printed(code))
    assert exact * 0.9999 < low < exact < high < exact * 1.0001


def test_a_saved_variable_may_hold_anything():
    code = code_of('PRINT q: q=1: a$="x": PRINT a$', saved=True)
    assert code.ask(Ranges).of(code.statements[1].node.args[0]) == ANY
    assert code.ask(StringContents).of(last_printed(code)) == set(EVERY_CHARACTER)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('PRINT "ab"+("c" AND x$="z")', b"abc"),
        ('PRINT c$(1): c$=b$: b$=a$+"b": a$="a"', b"ab"),
        ('a$="a": a$(1)="b": PRINT a$', b"ab"),
        ('READ a$: PRINT a$: DATA "a",1,"b"', b"ab"),
        ('DEF FN f$(p$)=p$+"b": PRINT FN f$("a")', b"ab"),
        ("PRINT CHR$ (65+(RND>.5))", b"AB"),
        ("PRINT CHR$ 65.5", b"AB"),
        ("INPUT n: PRINT CHR$ n", EVERY_CHARACTER),
        ("PRINT SCREEN$ (0,0)", bytes(range(32, 128))),
        ("PRINT VAL$ a$", EVERY_CHARACTER),
        ('LOAD "" DATA a$(): PRINT a$', EVERY_CHARACTER),
        pytest.param("INPUT a$: PRINT a$+STR$ RND", bytes([*range(8), *range(16, 22)]), id="typed colours"),
    ],
)
def test_the_characters_of_what_is_printed(text, expected):
    code = code_of(text)
    assert bytes(sorted(code.ask(StringContents).of(last_printed(code)))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=1: b=a+2: c=3: PRINT b", "1 2"),
        ("a=1: a=a*2: PRINT a", "1 2"),
        ("FOR i=1 TO 2 STEP 3: NEXT i: PRINT i", "1 2"),
        ('READ a: PRINT a: DATA 1,"x",2', "1 2"),
        ('READ a$: PRINT a$: DATA 1,"x",2', '"x"'),
        ("DEF FN f(p,q)=p+1: PRINT FN f(2,3)", "1 2"),
        # These only choose or measure a value.
        ("PRINT (1 AND 2)+(3 OR 4)", "1 3"),
        ("a(1)=2: PRINT a(3)", "2"),
        ('PRINT "abc"(2)', '"abc"'),
        ('PRINT (1<2)+PEEK 3+LEN "x"', ""),
    ],
)
def test_the_constants_that_go_into_what_is_printed(text, expected):
    code = code_of(text)
    parts = code.ask(Origins).parts(last_printed(code))
    constants = [expression_text(part) for part in parts if part.kind in (Kind.NUMBER, Kind.STRING)]
    assert " ".join(sorted(constants)) == expected


def condition(expression):
    """x and y may be anything, n is a count, and flag is 0 or 1."""
    code = code_of(f"10 INPUT x,y: LET n=PEEK 0: LET flag=x>y: PRINT {expression}")
    return last_printed(code), code.ask(Ranges)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x<>0", "x"),
        ("x<>1", "x<>1"),
        ("x<>0 AND y<>0", "x AND y"),
        ("NOT x<y", "x>=y"),
        ("NOT NOT x", "x"),
        ("NOT x", "NOT x"),
        ("LEN STR$ x<>0", "LEN STR$ x<>0"),
    ],
)
def test_truth(expression, expected):
    assert expression_text(truth(condition(expression)[0])) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x", "NOT x"),
        ("NOT x", "x"),
        ("x<y", "x>=y"),
        ("x>y", "x<=y"),
        ("x<=y", "x>y"),
        ("x>=y", "x<y"),
        ("x=0", "x"),
        ("x<>0", "NOT x"),
        ("x<>1", "x=1"),
        ("x<1 AND y<1", "x>=1 OR y>=1"),
        ("x<1 OR y<1", "x>=1 AND y>=1"),
        ('x<1 AND STR$ n="1"', 'NOT (x<1 AND STR$ n="1")'),
    ],
)
def test_opposite(expression, expected):
    assert expression_text(opposite(condition(expression)[0])) == expected


@pytest.mark.parametrize(
    ("expression", "as_boolean", "as_never_negative"),
    [
        ("flag", "flag", "flag"),
        ("n", "SGN n", "n"),
        ("x", "x<>0", "ABS x"),
        ("RND", "SGN RND", "RND"),
        ("SGN x", "SGN x<>0", "ABS SGN x"),
        ("x AND LEN STR$ n", "(x AND LEN STR$ n)<>0", "ABS (x AND LEN STR$ n)"),
        ("flag AND x", "flag AND x", "flag AND x"),
        ("x AND y", "x<>0 AND y", "x<>0 AND y"),
    ],
)
def test_a_condition_as_a_number(expression, as_boolean, as_never_negative):
    node, ranges = condition(expression)
    assert expression_text(boolean(node, ranges)) == as_boolean
    assert expression_text(never_negative(node, ranges)) == as_never_negative


def test_a_table_that_the_packer_makes_counts_as_memory():
    code = code_of("FOR n=1 TO 999: k=PEEK n: PLOT (k=1)+(k=5)-(k=9),0: NEXT n", played=True)
    settings = PassSettings(cost_model_for(code, Widths(LineBudget(256)), worth=5000))
    assert bytes_added_by_passes(code, PASSES["tables"].apply(code, settings)) == 6 + 5 * 256
