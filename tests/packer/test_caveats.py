"""Ordinary programs that break what a packer would like to assume. Each must pack rightly at the first attempt."""

import pytest

import tenliner
from tenliner import ProgramError
from tenliner.packer.analysis.overflow import may_overflow
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.packing.pack import pack
from tests.support.ir import code_of, last_printed, names
from tests.support.packing import opened, packed, shortest


def plain(*rows):
    """Returns plain BASIC of more than ten lines, which cannot be left as it is."""
    return "".join(f"{10 * number} {row}\n" for number, row in enumerate([*rows, *["REM"] * (11 - len(rows))], 1))


def outcome(program, keys):
    result = tenliner.run(program, keys)
    return " ".join(" ".join(result.screen[:22]).split()), result.report[0]


def assert_packs_to(text, printed, report="0", keys="", **options):
    assert outcome(opened(text).program, keys) == (printed, report)
    assert outcome(packed(text, 256, keys=keys, **options), keys) == (printed, report)


PLOT = "FOR x=1 TO 3: PRINT VAL f$: NEXT x"
READ_KEYS = "PAUSE 0: LET k$=INKEY$: IF k$<>CHR$ 13 THEN LET f$=f$+k$: GO TO 20"


@pytest.mark.parametrize(
    ("text", "keys", "printed"),
    [
        (plain('INPUT "f(x)=";f$', PLOT), "x ENTER", "1 2 3"),
        (plain("LET top=7: INPUT LINE e$: LET f$=e$(2 TO )", PLOT), "q t o p ENTER", "7 7 7"),
        (plain("DIM e$(2,4): INPUT e$(2): LET f$=e$(2)", PLOT), "x ENTER", "1 2 3"),
        (plain('LET f$=""', READ_KEYS, PLOT), "x ENTER", "1 2 3"),
        (plain("DEF FN f(x)=VAL f$: LET k=3: INPUT f$: PRINT FN f(4);FN f(5)"), "k ENTER", "33"),
        (plain('LET p=5: LET q=6: PRINT "p or q": PAUSE 0: PRINT VAL INKEY$'), "q", "p or q 6"),
        ("radius = 4: INPUT f$: PRINT VAL f$", "r a d i u s ENTER", "4"),
        # The Spectrum allows no long name for a FOR or a parameter, so those cannot be kept.
        ("k = 3: INPUT f$: FOR turn = 1 TO 2: PRINT turn * VAL f$;: NEXT turn", "k ENTER", "36"),
        ("k = 3: INPUT f$: PRINT FN twice(VAL f$)\nDEF FN twice(num) = 2 * num", "k ENTER", "6"),
        (plain("LET y=1: LET n=0", 'INPUT "Again (y/n)? ";a', 'IF a=y THEN PRINT "again"'), "y ENTER", "again"),
        (plain("LET y=1: LET n=0", "INPUT a: PRINT a"), "y ENTER", "1"),
        (plain("READ rock,paper: DATA 5,6", "INPUT a: PRINT a"), "p a p e r ENTER", "6"),
        ("yes = 1: no = 0: done = no: INPUT answer: PRINT answer; done", "n o ENTER", "00"),
    ],
)
def test_a_name_that_is_typed_has_its_value(text, keys, printed):
    assert_packs_to(text, printed, keys=keys)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a=1: n$=INKEY$+INKEY$: PRINT a; VAL n$", "a n$"),
        ("a=1: DIM n$(3): n$(1)=INKEY$: PRINT a; VAL n$", "a n$"),
        ('DIM a(2): PRINT VAL (INKEY$+"(1)")', "a()"),
        ('a=1: INPUT f$: t$="{VAL}f$": PRINT a; VAL t$', "a f$ t$"),
        ("a=1: PRINT a; VAL INKEY$", ""),
        ('a=1: PRINT a; VAL ("0"+INKEY$)', ""),
        ("a=1: INPUT g$: PRINT a; VAL g$(1)", ""),
        ('a=1: n$="": DO: k$=INKEY$\nIF k$>="0" AND k$<="9" THEN n$=n$+k$\nPRINT a; VAL n$: LOOP', ""),
        ('a=1: n$="": DO: k$=INKEY$\nIF k$>="0" THEN n$=n$+k$\nPRINT a; VAL n$: LOOP', "a k$ n$"),
        ("size=20: up=1: down=2: INPUT d: PRINT size*down: IF d=up THEN CLS", "down up"),
        ('e=EXP 1: PRINT "Try e": INPUT x: PRINT x+e', "e"),
        ('cash=RND: all=cash: INPUT "Bet, or all?";b: PRINT b; cash', "all"),
        ('a=5: INPUT "Enter a number";n: PRINT a*n', ""),
        ('x=0: INPUT "x?";x: PRINT x', ""),
        ('score=0: PRINT "score ";score: INPUT b: PRINT score+b', ""),
        ("secret=INT (RND*9): INPUT g: IF g=secret THEN CLS", ""),
        ("y=10: n=20: INPUT a: PRINT AT y,n;a", ""),
        ("INPUT a: y=1: PRINT a", ""),
        ("y=1: n=0: INPUT a$: PRINT a$", ""),
    ],
)
def test_only_names_that_are_meant_to_be_typed_are_kept(text, kept):
    assert names(code_of(text).kept) == kept


def test_a_text_that_is_checked_to_be_digits_has_its_value():
    rows = ["LET cash=5", "INPUT LINE t$", 'FOR i=1 TO LEN t$: IF t$(i)<"0" OR t$(i)>"9" THEN GO TO 20']
    assert_packs_to(plain(*rows, "NEXT i: PRINT cash+VAL t$"), "17", keys="c a s h ENTER 1 2 ENTER")


def test_an_ordinary_input_costs_nothing():
    rest = ': bonus=3: area=width*height: PRINT "area ";area+bonus\nIF width>5 THEN height=height+2*width\nPRINT height'
    assert shortest("INPUT width;height" + rest) == shortest("width=RND: height=RND" + rest) - len("w=R:Lh=R") + len(
        "w;h"
    )


def test_a_bet_that_is_limited_to_the_cash_does_not_count_as_growth():
    code = code_of("cash=9: DO: INPUT bet\nIF bet>cash THEN bet=cash\ncash=cash-bet: PRINT 2*cash: LOOP")
    assert not may_overflow(last_printed(code), code)


def test_a_typed_colour_ends_with_its_print():
    text = plain("CLS: INPUT LINE n$", 'PRINT n$: PRINT "b"', "PRINT ATTR (0,0);ATTR (1,0)")
    assert_packs_to(text, "a b 1656", keys="EXTEND 2 a ENTER")


@pytest.mark.parametrize(
    ("rows", "printed"),
    [
        (["IF i<3 THEN LET y=y+x*x"], "5"),
        (["IF i<3 THEN IF x*x>1 THEN LET y=y+1"], "1"),
        (["IF i>2 THEN LET t=1: GO TO 50", "LET t=x*x", "LET y=y+t"], "33"),
        (["IF x<3 THEN LET t=x: LET y=y+t*t"], "5"),
    ],
)
def test_a_guarded_product_does_not_overflow(rows, printed):
    text = plain("LET x=1: LET y=0", "FOR i=1 TO 30: LET x=x*i", *rows, "NEXT i", "PRINT y")
    assert_packs_to(text, printed, smallest=True)


def test_a_guarded_square_of_a_typed_number_does_not_overflow():
    text = plain("INPUT x: LET y=1", "IF x<100 THEN LET y=y+x*x", "PRINT y")
    assert_packs_to(text, "1", keys="1 e 2 5 ENTER", smallest=True)


@pytest.mark.parametrize(
    ("rows", "report"),
    [
        (["LET t=1/x: LET y=a(x)+t: PRINT y;y"], "6"),
        (["LET t=a(x): POKE 40000+LN x,t"], "3"),
        (["DEF FN f(p,q)=q+p", "PRINT FN f(1/x,a(x))"], "6"),
        (["LET y=a(x)+SQR (x*x-x-1): PRINT y;SQR (x*x-x-1);SQR (x*x-x-1);y"], "3"),
    ],
)
def test_of_two_errors_the_first_is_reported(rows, report):
    assert_packs_to(plain("DIM a(3): LET x=INT RND", *rows), "", report, smallest=True)


@pytest.mark.parametrize(("line", "report"), [(40000, "N"), (70000, "B")])
def test_a_jump_to_a_line_that_cannot_exist_gives_the_same_report(line, report):
    keys = " ".join(str(line)) + " ENTER"
    assert_packs_to(plain("INPUT a: GO TO a", 'PRINT "x"'), "", report, keys=keys)


def test_a_falling_counter_meets_the_roms_fault_where_it_did():
    rows = ["LET x=x-d: IF x<0 THEN PRINT x+9-8;x-9+8", "IF x>-65540 THEN GO TO 20"]
    packed(plain("LET x=-65530: LET d=1", *rows), 256, smallest=True)


@pytest.mark.parametrize(
    "rows",
    [
        ['FOR i=1 TO 3: PRINT CHR$ 16;: PRINT CHR$ i;"a": PRINT "b": NEXT i'],
        ['PRINT CHR$ 16;: GO SUB 40: PRINT CHR$ 1;"a": PRINT "b"', "GO TO 50", "BEEP .01,1: RETURN"],
        ['LET c$=CHR$ 16: IF RND>2 THEN LET c$=""', 'PRINT c$;: BEEP .01,1: PRINT "{0x01}a": PRINT "b"'],
    ],
)
def test_a_colour_may_get_its_parameter_from_the_next_print(rows):
    assert_packs_to(plain("CLS", *rows, "LET t=ATTR (0,0): LET u=ATTR (1,0): CLS: PRINT t;u"), "5756")


def test_a_tab_may_get_its_parameters_from_the_next_print():
    packed(plain("CLS: PRINT CHR$ 23;: BEEP .01,1", 'PRINT "INKEY$"'), 256, smallest=True)


def test_a_computed_poke_may_make_the_lower_screen_taller():
    rows = ["LET p=23600+INT RND: LET p=p+59: POKE p,9", 'IF RND>2 THEN PRINT AT 20,1;"a"', 'PRINT AT 1,1;"b"']
    assert_packs_to(plain(*rows), "b", smallest=True)


HOT = "FOR j=1 TO 30: FOR i=1 TO 8: PRINT AT i,j;i*j>9;AT i+9,j;CHR$ (64+i): NEXT i: NEXT j: CLS"


@pytest.mark.parametrize(
    ("before", "after", "keys"),
    [
        ("DIM a(8200)", "LET a(1)=7: PRINT a(1)", ""),
        ("READ n: DATA 4100: DIM a(n,2)", "LET a(1,1)=7: PRINT a(1,1)", ""),
        ("INPUT n: DIM a(n)", "LET a(1)=7: PRINT a(1)", "8 2 0 0 ENTER"),
        ("CLEAR 24250", "PRINT 7", ""),
        ("DIM a(8200): LET a(1)=7: PRINT a(1): CLEAR 40000", "PRINT 7", ""),
        ('DIM b$(1705): LET a$="": FOR k=1 TO 8: LET a$=a$+b$: NEXT k', "PRINT LEN a$-13633", ""),
        ("FOR k=24400 TO 24600: POKE k,7: NEXT k", "PRINT PEEK 24400", ""),
        ("LET p=24600: FOR k=1 TO 200: POKE p,7: LET p=p-1: NEXT k", "PRINT PEEK 24401", ""),
    ],
)
def test_a_program_grows_only_as_far_as_its_memory_allows(before, after, keys):
    assert_packs_to(plain(before, HOT, after), "7", keys=keys)


def test_it_leaves_room_for_a_subroutine_that_calls_itself():
    rows = ["DIM a(7900): LET n=0: GO SUB 30", "GO TO 50", "LET n=n+1: IF n<500 THEN GO SUB 30: LET n=n+1", "RETURN"]
    assert_packs_to(plain(*rows, HOT, "PRINT n"), "999")


def test_an_array_that_a_clear_has_freed_takes_no_room():
    text = plain("DIM a(2000): LET a(2000)=5: PRINT a(2000)", "CLEAR 29999: POKE 30000,7", HOT, "PRINT PEEK 30000")
    assert_packs_to(text, "7")
    assert len(packed(text, 256).to_bytes()) > 2 * len(opened(text).program.to_bytes())


def test_a_typed_address_may_be_tested_by_way_of_a_flag():
    text = plain("INPUT a: LET ok=a>39999 AND a<60000", "IF NOT ok THEN GO TO 10", "POKE a,16: PRINT PEEK a")
    assert_packs_to(text, "16", keys="2 3 7 6 0 ENTER 4 0 0 0 0 ENTER")


def test_a_program_with_no_bound_on_its_memory_still_gets_the_speed_that_is_cheap():
    chase = "LET r(i)=r(i)+SGN (9-r(i)): PRINT AT r(i),r(i);r(i)>5;AT r(i)+1,r(i);r(i)<3"
    document = opened(plain("INPUT n: DIM r(n)", "FOR t=1 TO 60: FOR i=1 TO n", chase, "NEXT i: NEXT t", HOT))
    result = pack(document, Options(256, effort=QUICK, keys="5 ENTER"))
    assert len(result.program.to_bytes()) <= len(document.program.to_bytes()) + 64
    assert result.packing.speed > 1.2


def test_with_memory_to_spare_it_grows():
    text = plain("DIM a(100)", HOT)
    assert len(packed(text, 256).to_bytes()) > 2 * len(opened(text).program.to_bytes())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["INPUT a: PRINT PEEK a"], "the player may type an address for this PEEK"),
        (["INPUT a: FOR i=a TO a+7: POKE i,0: NEXT i"], "the player may type an address for this POKE"),
        (["LET a=23740", "PRINT PEEK a: LET a=a+1: IF a<23800 THEN GO TO 20"], "leads into the program"),
        (["LET a=23740: FOR i=1 TO 50: PRINT PEEK a: LET a=a+1: NEXT i"], "leads into the program"),
        (["LET a=26000: FOR i=1 TO 22: PRINT PEEK a: LET a=a-100: NEXT i"], "leads into the program"),
        (["DIM a(1000): POKE 26000,1: PRINT a(430)"], "leads into the program or its variables"),
    ],
)
def test_an_address_that_comes_into_the_program_is_refused(rows, cause):
    with pytest.raises(ProgramError, match=cause):
        packed(plain(*rows))


@pytest.mark.parametrize(
    "rows",
    [
        ["INPUT y;x: POKE 22528+32*(y>1)+(x>1),7"],
        ["INPUT a: IF a<16384 OR a>23295 THEN GO TO 10", "PRINT PEEK a"],
        ["LET p=22528: FOR y=1 TO 24: FOR x=1 TO 32: POKE p,x: LET p=p+1: NEXT x: NEXT y"],
        ["LET p=22528", "POKE p,7: LET p=p+32: IF p<23296 THEN GO TO 20"],
    ],
)
def test_an_address_that_stays_on_the_screen_is_not(rows):
    packed(plain(*rows))
