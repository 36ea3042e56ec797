"""Which names get which letters."""

import pytest

from tenliner import ProgramError
from tenliner.packer.emit.letters import assign_letters
from tests.support.ir import code_of


def letters(code):
    return {str(symbol): letter for symbol, letter in assign_letters(code).items()}


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("a=1: PRINT a: b=2: PRINT b", "a", "b"),
        ("a=1: b=a+1: PRINT b", "a", "b"),
        ('a$="x": PRINT a$: b$="y": PRINT b$', "a$", "b$"),
        ("FOR a=1 TO 2: NEXT a: FOR b=1 TO 2: NEXT b", "a", "b"),
        ("a=1: PRINT a: s\nSUB s: b=2: PRINT b: END SUB", "a", "b"),
    ],
)
def test_variables_that_are_never_live_together_share_a_letter(text, first, second):
    found = letters(code_of(text))
    assert found[first] == found[second]


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        pytest.param("a=1: b=2: PRINT a,b", "a", "b", id="live together"),
        pytest.param("a=1: b=2: PRINT a", "a", "b", id="an unread value still overwrites"),
        pytest.param("a=1: DO: PRINT a: b=2: PRINT b: LOOP", "a", "b", id="live round a loop"),
        pytest.param("a=1: s: PRINT a\nSUB s: b=2: PRINT b: END SUB", "a", "b", id="live through a call"),
        pytest.param("FOR a=1 TO 2: b=2: PRINT b: NEXT a", "a", "b", id="a counter is live up to its NEXT"),
        pytest.param("READ a,b: DATA 1,2", "a", "b", id="set by one statement"),
        pytest.param("a=1: INPUT b;(a);c", "a", "b", id="read after its statement has set another"),
        pytest.param("PRINT a,b", "a", "b", id="never set"),
        pytest.param('DIM a$(3): PRINT a$: b$="y": PRINT b$', "a$", "b$", id="a DIM would pad the other"),
        pytest.param("a=1: PRINT FN f(2): DEF FN f(b)=a+b", "a", "b", id="a parameter would hide the other"),
        pytest.param("PRINT FN a(),FN b(): DEF FN a()=1: DEF FN b()=2", "FN a", "FN b", id="functions"),
        pytest.param(
            "10 FOR a=1 TO PEEK 0: FOR b=1 TO 2: NEXT b: STOP: NEXT a", "a", "b", id="a skip would find the other NEXT"
        ),
    ],
)
def test_these_need_different_letters(text, first, second):
    found = letters(code_of(text))
    assert found[first] != found[second]


def test_a_name_gets_its_initial_where_that_is_free():
    found = letters(code_of('score=1: speed=2: name$="x": DIM snake(2): PRINT score,score,speed,name$,snake(1)'))
    assert found == {"score": "s", "speed": "p", "name$": "n$", "snake()": "s"}


def test_a_kept_name_stays_as_it_is():
    assert letters(code_of("score=1: PRINT score", keep=["score"])) == {"score": "score"}


def test_a_counter_has_one_letter_when_others_must_take_two():
    numbers = [f"n{count}" for count in range(26)]
    text = "".join(f"{name}=1\n" for name in numbers) + f"FOR turn=1 TO 2: PRINT {'+'.join(numbers * 2)}: NEXT turn"
    found = letters(code_of(text))
    assert len(found["turn"]) == 1
    assert sorted(map(len, set(found.values()))) == [1] * 26 + [2]


def test_a_27th_string_is_refused():
    strings = [f"s{count}$" for count in range(27)]
    with pytest.raises(ProgramError, match="over 26 strings are in use at once"):
        assign_letters(code_of("".join(f'{name}=""\n' for name in strings) + "PRINT " + ";".join(strings)))


def test_a_busy_variable_takes_the_letter_of_one_that_is_made_early():
    found = letters(
        code_of("early=RND: kept=RND: late=RND: PRINT late: PRINT early\nDO: busy=RND: PRINT busy,busy,kept: LOOP")
    )
    assert found["busy"] == found["early"] != found["late"]
