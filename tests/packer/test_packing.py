import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tenliner
from tenliner.basic.errors import LineError
from tenliner.basic.numbers import value_of
from tenliner.basic.parser import parse_line
from tenliner.basic.tree.kinds import Kind
from tenliner.packer.driver.pipeline import Trait, passes_with
from tenliner.packer.from_basic.computed_jumps import pin_lines
from tenliner.packer.ir.constants import exact_value
from tenliner.packer.ir.printer import Printer
from tenliner.workbench.running.run import Run
from tests.support.packing import packed, random_text
from tests.support.random_lines import random_line
from tests.support.rom_editor import rom_stores


def listed(text, **options):
    return tenliner.listing(packed(text, **options)).replace(": ", ":").replace(" :", ":").strip()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("10 REM note\n20 PAUSE 2*3+INT PI:GO TO 40\n30 CLS", "1 PAUSE 9"),
        ("10 BEEP 0.10,1000/1000:PAUSE 1000:PAUSE BIN 11", "1 BEEP .1,1:PAUSE 1e3:PAUSE 3"),
        ("10 INPUT a,b:PRINT ((a*b))+(a-b)*(-1);(NOT a) AND b", "1 INPUT a,b:PRINT a*b+(a-b)*-1;NOT a AND b"),
        ("10 INPUT score:IF score>5 THEN LET score=score+1\n20 PRINT score", "1 INPUT s:PRINT s+(s>5)"),
        ('10 PRINT "a":PRINT "b";:PRINT "c"', '1 PRINT "a"\'"bc"'),
        ('10 PRINT AT 10,12;INK 2;"a":PRINT "b"', '1 PRINT AT 10,12;"{INK 2}a":PRINT "b"'),
        ('10 PRINT AT 13,14;"a"', '1 PRINT AT 13,14;"a"'),
        ("10 GO SUB 30:STOP\n30 CLS:RETURN", "1 CLS:STOP"),
        ("10 INPUT first:PRINT first;first:INPUT second:PRINT second", "1 INPUT f:PRINT f;f:INPUT f:PRINT f"),
        ("10 INPUT a:FOR z=1 TO a>1:CLS:NEXT z", "1 INPUT a:IF a>1 THEN CLS"),
    ],
)
def test_a_shortening(before, after):
    assert listed(before, smallest=True) == after


def test_opening_lets_become_one_read():
    text = "a=1:b=2:c=3:d=4\nDO\nPRINT a;b;c;d:a=b:b=c:c=d:d=a+b\nLOOP UNTIL d>20"
    assert "READ a,b,c,d" in listed(text, smallest=True).splitlines()[0]


def test_a_function_is_made_only_when_room_is_short():
    text = "INPUT n\n" + "".join(f"BEEP .01, INT (RND * {k} + n * n)\n" for k in range(2, 9))
    assert "DEF FN" not in listed(text, without=passes_with(Trait.RESHAPES))
    assert "DEF FN" in listed(text, smallest=True, without=passes_with(Trait.RESHAPES))


@pytest.mark.parametrize(
    "text",
    [
        '10 LET total=3:LET t$="tot"+"al*2":INPUT a:IF a THEN LET t$="1"\n20 PRINT VAL t$;VAL ("total" AND RND<2)',
        "10 LET x=5:LET y=7:PRINT FN f(1);x:DEF FN f(x)=x+y+FN g():DEF FN g()=x",
        '10 PRINT "a":FOR i=1 TO 2:IF SCREEN$ (0,0)="a" THEN BEEP .01,i\n20 PRINT i:NEXT i',
        "10 FOR i=1 TO 3:GO SUB 100*i:NEXT i:STOP\n100 PRINT 1\n200 PRINT 2:RETURN\n300 PRINT 3:RETURN",
        "10 INPUT n:RESTORE 10*n+10:READ a:PRINT a\n20 DATA 1\n40 DATA 2\n9999 DATA 3",
        '10 LET v$="b":LET b=2:GO SUB 30+10*INT (RND*2):STOP\n40 PRINT VAL v$:RETURN',
        '10 INPUT a:FOR z=a TO 0:IF SCREEN$ (0,0)="x" THEN PRINT 1:NEXT z\n20 PRINT 2:BEEP .1,a',
        '10 LET a$="ab":SAVE "a" DATA a$():LET a$=STR$ 1+a$:SAVE "a" DATA a$()',
        '10 LET x=RND:PRINT INK 2;"a";STR$ x;' + ";".join(['AT 1,1;"bcd"'] * 2) + f';"{"e" * 90}"',
        '10 READ e$,j:PRINT -j+VAL e$:DATA "{LEN}{STR$}.5",7',
        "IF PEEK 50000 THEN PRINT v:END\nPOKE 50000,1:v=RND:w=RND:PRINT w;w\nGO TO @a AND RND>2\n@a:PRINT w",
        "".join(f"{n} DATA {'RND' if n == 2 else n}\n" for n in range(1, 13))
        + "".join(f"{20 + n} RESTORE {n}:READ a:PRINT a;RND\n" for n in range(1, 13)),
        "10 LET long=RND:PRINT long;long:NEW",
        "10 GO SUB 20:STOP\n20 GO SUB 30:PRINT 1\n30 PRINT 2:RETURN",
        "10 LET a=1:PRINT a:PRINT b",
        "INPUT c\nREAD b\nHOT\nPRINT b;c;c\nEND HOT\nDATA 5",
        "10 LET a=1:LET b=2:LET c=0:INPUT c:READ d:PRINT c;c:DATA a+b+c",
        "IF RND<2 THEN\nwipe:wipe\nELSE\nPRINT 1\nEND IF\nPRINT 2\nSUB wipe\nIF RND>2 THEN CLEAR\nEND SUB",
        "IF RND<2 THEN\nCLEAR\nELSE\nPRINT 1\nEND IF\nPRINT 2",
        '10 DIM a$(3):LET a$="x":PRINT a$;"|":INPUT LINE b$:PRINT b$;"|"',
        "10 LET n=2:CLEAR:INPUT a:IF a THEN CLEAR:PRINT 1\n20 PRINT 2",
    ],
)
def test_a_trap_does_not_change_the_meaning(text):
    assert len(packed(text).lines) <= 10


def test_a_new_function_takes_no_call_out_of_a_later_argument():
    rows = [f"PRINT FN m(12345, FN m({n}, {n + 1})) * 1001 + 77777" for n in range(5)]
    assert (
        len(packed("\n".join(["DEF FN m(a, b) = a * 10 + b", *rows]), smallest=True, without=["hoisting"]).lines) <= 10
    )


def test_thirty_ifs_and_thirteen_targets_fit_pur_120():
    generator = random.Random(13)
    targets = generator.sample(range(2, 36), 13)
    rows = ["LET a=0:LET b=1:LET c=2"]
    jumps = [*targets, *generator.choices(targets, k=3)]
    for line in range(2, 32):
        name, other = generator.sample("abc", 2)
        action = (
            f"GO TO {10 * jumps.pop()}" if line % 2 or line == 2 else f"PRINT {name};:LET {other}={other}+{line % 7}"
        )
        rows.append(f"IF RND*{name}<{line % 5} THEN {action}")
    rows += ["LET a=a+1", "LET b=b+a", "PRINT c", "LET c=c+1"]
    text = "".join(f"{10 * number} {row}\n" for number, row in enumerate(rows, 1))
    assert (len(rows), text.count("IF"), jumps) == (35, 30, [])
    assert "PUR-120" in tenliner.lint(packed(text, 120)).categories


@pytest.mark.parametrize("seed", range(12))
def test_a_jump_that_may_go_anywhere_can_keep_the_line_numbers(seed, monkeypatch):
    monkeypatch.setattr("tenliner.packer.driver.pack.spell_out_jumps", lambda *arguments, **_: pin_lines(*arguments))
    generator = random.Random(seed)
    bodies = ["REM empty", "DATA 1", "IF RND<.5 THEN PRINT 1", "GO TO RND*1e3/9", 'PRINT "%s";RND' % ("x" * 60)]
    rows = [f"{10 * n + 3} {generator.choice(bodies) if n % 2 else bodies[-1]}" for n in range(9)]
    program = packed("\n".join([*rows, "99 READ a:RESTORE:PRINT a:GO TO RND*99/a:DATA 1"]))
    assert [line.number for line in program.lines] == [*range(3, 93, 10), 99]


def test_joining_prints_never_makes_one_too_long_for_a_line():
    text = "".join(f'PRINT AT {row}, 0; "{"x" * 31}";\n' for row in range(1, 12))
    assert len(packed(text).lines) <= 10


def test_more_subroutines_than_lines():
    text = "".join(f"show{i}\n" for i in range(14)) * 3
    text += "".join(f'SUB show{i}\nPRINT "number {i} of these";RND\nEND SUB\n' for i in range(14))
    assert "POKE 23620" in listed(text, limit=120, without=["rolling", "outlining", "inlining"])


@pytest.mark.parametrize("rule", ["keys", "text"])
def test_it_packs_by_any_counting_rule(rule):
    assert len(packed(random_text(2), 256, rule).lines) <= 10


def test_a_name_that_the_player_types_can_be_kept():
    assert "LET price=" in listed("10 LET price=7:INPUT a:PRINT a", keep=["price"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10 PRINT PEEK 23635", "leads into the program"),
        ("10 FOR i=23755 TO 23760:PRINT PEEK i:NEXT i", "leads into the program"),
        ("10 INPUT a:PRINT a" + "+a" * 2000, "operations deep"),
        ("10 STOP:CONTINUE", "CONTINUE"),
        ("10 REM a:{DATA}1", "in this REM"),
    ],
)
def test_it_says_why_it_cannot_pack(text, cause):
    with pytest.raises(tenliner.ProgramError, match=cause):
        packed(text + "".join(f"\n{number} CLS" for number in range(20, 30)))


def test_what_cannot_be_packed_but_fits_is_left_as_it_is(cli):
    Path("a.bas").write_text("10 PRINT PEEK 23635")
    result = cli("pack", "a.bas", "--category", "PUR-80")
    assert (result.exit_code, "left as it is" in result.stderr) == (0, True)
    assert tenliner.load("a.tap").lines == tenliner.load("a.bas").lines


def test_saved_variables_keep_their_names_and_values():
    saved = b"a\0\0\x07\0\0".hex()
    text = f"10 IF a>5 THEN PRINT a;:LET a=a+1\n20 FOR z=1 TO a>1:PRINT a:NEXT z:CLS:PRINT a\n#variables {saved}"
    assert tenliner.run(packed(text)).screen[0].strip() == "8"


def test_the_same_input_gives_the_same_output_in_any_process(tmp_path):
    (tmp_path / "a.ten").write_text(random_text(233))
    command = [sys.executable, "-m", "tenliner", "pack", tmp_path / "a.ten", "--category", "SCHAU", "-o", "-"]
    runs = [
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=True)
        for seed in "123"
    ]
    assert runs[0].stdout == runs[1].stdout == runs[2].stdout


def test_what_does_not_fit_is_not_written(cli):
    rows = [f'PRINT RND;"{chr(65 + i) * 60}"' for i in range(14)]
    Path("a.ten").write_text("\n".join([*rows, f'PRINT RND;"{"z" * 70}"']))
    result = cli("pack", "a.ten", "--category", "PUR-80")
    assert (result.exit_code, Path("a.tap").exists()) == (1, False)
    assert 230 < int(re.search(r"no room for (\d+)", result.stderr.splitlines()[0])[1]) < 320
    assert result.stderr.splitlines()[2].startswith("a.ten:15:1: note: this line costs 76")


def test_printing_a_tree_gives_a_line_that_the_rom_reads_as_that_tree():
    generator, printer, count = random.Random(3), Printer(lambda node: node.symbol.name), 0
    for _ in range(1500):
        try:
            statements = parse_line(random_line(generator))
        except LineError:
            continue
        for node in (node for node in statements if node.kind not in (Kind.REM, Kind.INPUT)):
            text, count = printer.statement(node), count + 1
            assert parse_line(text) == [node]
            assert count % 5 or rom_stores(text)
    assert count > 1000


def test_folding_gives_just_what_the_rom_computes():
    generator, checked = random.Random(7), []
    numerals = ["0", "1", "2", "3", "7", "10", "256", "65535", "65536", "1e5", ".5", "2.5", ".1", "PI"]
    while len(checked) < 300:
        a, b, c = (generator.choice(("", "-")) + each for each in generator.choices(numerals, k=3))
        first, second = generator.choices([*"+-*/<=", " AND ", " OR "], k=2)
        text = f"{generator.choice(('', 'INT ', 'SGN ', 'NOT ', 'ABS '))}(({a}{first}{b}){second}{c})"
        if (found := exact_value(parse_line(tenliner.build(f"1 PAUSE {text}").lines[0].body)[0].args[0])) is not None:
            checked.append((text, found))
    run = Run(
        tenliner.build("1 DIM a(300)\n" + "".join(f"{i + 2} LET a({i + 1})={t}\n" for i, (t, _) in enumerate(checked)))
    )
    run.finish()
    start = run.machine.processor.word(23627) + 6
    forms = [bytes(run.machine.memory[start + 5 * i : start + 5 * i + 5]) for i in range(300)]
    assert [(text, value_of(form)) for (text, _), form in zip(checked, forms, strict=True)] == checked
