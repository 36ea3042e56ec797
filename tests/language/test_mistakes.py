"""One run tells every mistake once, in the author's words, and blames nothing else."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basic_src
from tenliner import FileError, ProgramError
from tenliner.language.syntax.parser import parse
from tenliner.language.syntax.tree import Block, Word, walk
from tests.support.packing import faults, opened
from tests.support.random_programs import structured_program

# The rows of a source, and the place and the start of each fault.
MISTAKES = {
    "WHILE x < | PRINT 1 | END WHILE": ["1:10 expected an expression, found the end of the line"],
    'x = | drawShip | GOTO @Nowhere | PRINT "{udg Bee}" | CONST a = Zed': [
        "1:4 expected an expression",
        "2:1 there is no SUB drawShip",
        "3:6 there is no label @Nowhere",
        "4:8 there is no UDG called Bee",
        "5:11 Zed is not a constant",
    ],
    "x = 1 +: missing": ["1:8 expected an expression, found ':'", "1:10 there is no SUB missing"],
    "x = (1: y = 2)": ["1:7 expected ')', found ':'"],
    "IF a THEN x = ELSE x = 2": ["1:15 expected an expression, found 'ELSE'"],
    "x = 1 goto": ["1:7 expected the end of the statement, found 'goto'"],
    'Score = "x"': ["1:9 Score needs a number"],
    "Print = 2": ["1:1 Print is a keyword"],
    "PRNT 1": ["1:1 PRNT needs = and a value"],
    "@top | GO TO @top": ["1:1 @top needs a colon"],
    "IF x > 1 | CLS | ELSE | CLS | END IF": ["1:9 expected 'THEN'"],
    "IF a THEN | WHILE b | IF c | CLS | END IF | END WHILE | END IF": ["3:5 expected 'THEN'"],
    "IF a THEN // why | ELSE | END IF": ["1:11 expected a command"],
    "ELSE IF a THEN | ELSE | END IF": ["1:1 ELSE has no IF"],
    "IF a THEN | ELSE | ELSE | END IF": ["3:1 the IF at line 1 has had its ELSE"],
    "IFa THEN | ELSE | END IF": ["1:1 IFa needs"],
    'UGD a | ........ | #....... | END UDG | PRINT "{udg a}"': ["1:1 a picture starts with UDG"],
    "IF a THEN | ELSE IF b < | ELSE | END IF": ["2:12 expected an expression"],
    "IF a THEN | ELSEIF b THEN | ELSE | END IF": ["2:1 ELSEIF needs"],
    "WHILEE x < 3 | EXIT WHILE | END WHILE": ["1:1 WHILEE needs"],
    "DO | IF a THEN | ENDIF | LOOP": ["3:1 there is no SUB ENDIF"],
    "IF a THEN | END FI": ["2:5 'FI' cannot follow END"],
    "WHILE a | WEND": ["2:1 there is no SUB WEND"],
    "a | SUB a | ENDSUB": ["3:1 there is no SUB ENDSUB"],
    "WHILE a | LOOP": ["2:1 LOOP has no DO"],
    "WHILE a | IF b THEN | END WHILE | END IF": ["3:1 the IF at line 2 has no END IF"],
    "a | b | SUB a | SUB b | a | END SUB": ["4:1 the SUB at line 3 has no END SUB"],
    "IF a THEN | HOT | SUB b | END SUB | END HOT | END IF": ["3:1 the HOT at line 2", "3:1 the IF at line 1"],
    "IF a THEN WHILE b | END WHILE": ["1:11 a WHILE block cannot start after a one-line IF"],
    "Show(1, 2) | SUB Show(x, ) | END SUB": ["2:13 expected a name"],
    "SBU go | EXIT SUB | END SUB | go": ["1:1 SBU needs"],
    "CONST a = 1 + | CONST b = a * 2 | PRINT b": ["1:14 expected an expression"],
    "FOR i = 1 TO | EXIT FOR | NEXT i": ["1:13 expected an expression"],
    "FOR i = 1 TO 3 | EXIT FOR | NXT i": ["3:1 NXT needs"],
    'UDG a | ........ | PRINT "{udg a}" | x =': ["1:1 this UDG has no END UDG", "4:4 expected an expression"],
    'INCLUDE "lost.ten" | go | PRINT "{udg x}" | CONST a = b': ["1:1 cannot include"],
    "IF a THEN | END IF | END IF | DO": ["3:1 END IF has no IF", "4:1 this DO has no LOOP"],
    "@a: | @A: | CONST k = 1 | CONST K = 2": ["2:1 @A is already at line 1", "4:1 CONST k is already at line 3"],
}
SOURCES = [
    Path(basic_src.FOLDER, "lander.ten").read_text("utf-8"),
    *(structured_program(random.Random(seed)) for seed in range(6)),
]


def no_file(path):
    raise FileError(path, "there is no such file")


@pytest.mark.parametrize("rows", MISTAKES)
def test_each_mistake_is_told_once(rows):
    found = faults(rows.replace(" | ", "\n"))
    assert [text[: len(start)] for text, start in zip(found, MISTAKES[rows], strict=True)] == MISTAKES[rows]


@pytest.mark.parametrize(("escape", "hint"), [("{Dot}", "write {udg Dot} for"), ("{a b}", "escapes look like")])
def test_a_name_in_braces_is_taken_for_a_graphic(escape, hint):
    with pytest.raises(ProgramError) as raised:
        opened(f'PRINT "{escape}"')
    assert raised.value.faults[0].hint.startswith(hint)


def test_the_faults_of_a_source_come_before_those_of_what_it_includes(tmp_path):
    included = tmp_path / "included.ten"
    included.write_text("y =")
    assert [text.split()[0] for text in faults(f'INCLUDE "{included}"\nmissing\nx =')] == ["2:1", "3:4", "1:4"]


@pytest.mark.parametrize("source", range(len(SOURCES)))
def test_a_slip_at_the_end_of_any_row_is_one_fault_at_that_row(source):
    rows = SOURCES[source].splitlines()
    for index in random.Random(source).sample(range(len(rows)), min(25, len(rows))):
        if re.match(r"\s*(?!UDG|END UDG|ABOUT)[A-Za-z][^#]*$", rows[index]):
            spoilt = [*rows[:index], rows[index] + " ) (", *rows[index + 1 :]]
            found = faults("\n".join(spoilt))
            assert [text.partition(":")[0] for text in found] == [str(index + 1)], (rows[index], found)


PIECES = [
    *(word.value for word in Word),
    "THEN",
    "FOR i",
    "NEXT i",
    "TO",
    "UDG",
    "END",
    "INCLUDE",
    "VAL",
    "PRINT",
    "FN",
]
PIECES += ["MOD", "+=", "f", "f(", "INTO", "AT", "\\\n", '"{INK a}"', '"c d"']
PIECES += [*'a=1(),:"@#$\n\n\n{}é\0', "b$", '"{udg a}"', "@l", "........\n", "ABOUT", "#tenliner 2"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join) | st.text())
def test_any_text_gives_a_tree_and_then_a_program_or_faults(text):
    tree = parse(text, "a.ten", no_file)
    assert all(each.place.line for each in tree.faults)
    found = (
        faults("CLS\n" + text) if text.isprintable() or ("\n" in text and text.isascii() and "\0" not in text) else None
    )
    assert found is None or bool(found) >= bool(tree.faults)


def test_the_tree_has_blocks_spans_and_comments_in_spite_of_a_mistake():
    tree = parse("# Count.\nWHILE x <\n  x = x + 1: Show(x)  # up\nEND WHILE", "a.ten", no_file)
    [loop] = tree.body
    assert isinstance(loop, Block) and loop.head.is_broken
    spans = [(each.word, each.place.text[each.place.column - 1 : each.place.end - 1]) for each, _ in walk(tree.body)]
    assert spans == [
        (Word.WHILE, "WHILE x <"),
        (Word.BASIC, "x = x + 1"),
        (Word.CALL, "Show(x)"),
        (Word.END_WHILE, "END WHILE"),
    ]
    assert [(each.above, each.beside) for each in tree.text.comments.values()] == [("Count.", ""), ("", "up")]
