from pathlib import Path

import pytest

import basic_src
from tenliner import build
from tenliner.workbench.io.load import open_file
from tenliner.workbench.page.used_keys import used_keys

DIGITS = "1 2 3 4 5 6 7 8 9 0"


def described(keys):
    """Returns the pad, from top to bottom, and then the other keys."""
    return " ".join([*keys.pad.values(), "|", *keys.others]).strip()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('LET k$=INKEY$: LET x=x+(k$="p")-("o"=k$): IF k$=" " OR b$="x" THEN STOP', "o p | SPACE"),
        ('LET k=CODE INKEY$: LET j=k: IF j=13 OR k=CODE "m" OR ATTR (0,0)=70 THEN STOP', "| m ENTER"),
        ('IF INKEY$="qaop"(i) THEN STOP', "q o p a |"),
        ('IF INKEY$="y" OR INKEY$="Y" OR INKEY$="N" THEN STOP', "| y N"),
        ("LET k=PEEK 23560: IF k>7 AND k<=11 THEN STOP", "UP LEFT RIGHT DOWN |"),
        ('IF INKEY$=CHR$ 8 OR INKEY$=CHR$ 9 OR INKEY$="o" THEN STOP', "LEFT RIGHT | o"),
        ("LET n=CODE INKEY$-48", f"| {DIGITS}"),
        ("INPUT n", f"| {DIGITS} DELETE ENTER"),
        ("PRINT IN 57342", "o p | i u y"),
        ("PAUSE 0", "| SPACE"),
        ("PAUSE 50: PRINT IN 31", "|"),
    ],
)
def test_keys_are_found_in_the_programs_tests(line, expected):
    keys = used_keys(build(f"1 {line}"))
    assert described(keys) == expected
    assert not keys.needs_whole_keyboard


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        ("Z left, X right, K=up, M for down. Press the space bar to FIRE.", "k z x m | SPACE"),
        ("QAOP move the cursor, M puts a disc.", "q o p a | m"),
        ("1 to 3 drop a counter; a hint is H, or Tab.", "| h EXTEND 1 2 3"),
        ("Cursor keys steer, and 0 fires.", "UP LEFT RIGHT DOWN | 0"),
        ("Ü up, É down, ٣ to ٥, ß left, ſ right", "| SPACE"),
    ],
)
def test_keys_are_found_in_the_description_of_the_controls(controls, expected):
    assert described(used_keys(build("1 LET d=t(CODE INKEY$+1)"), controls)) == expected


@pytest.mark.parametrize(
    "line",
    [
        "INPUT a$",
        "LET a$=a$+INKEY$: IF INKEY$=CHR$ 13 THEN STOP",
        'LET d=t(CODE INKEY$+1): IF INKEY$="s" THEN STOP',
        "READ a$: IF INKEY$=a$ THEN STOP",
        "READ p: PRINT IN p",
    ],
)
def test_typed_text_and_unknown_keys_need_the_whole_keyboard(line):
    assert used_keys(build(f"1 {line}")).needs_whole_keyboard


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("floe", "q o p a | r"),
        ("lander", "o p | q"),
        ("minesweeper", f"UP LEFT RIGHT DOWN | {DIGITS} u m g h ENTER t r DELETE"),
    ],
)
def test_our_games_get_their_keys(name, expected):
    document = open_file(str(Path(basic_src.FOLDER, f"{name}.ten")))
    keys = used_keys(document.program, document.source.facts["controls"])
    assert sorted(described(keys).upper().split()) == sorted(expected.upper().split())
    assert not keys.needs_whole_keyboard
