"""Each routine of the library against the best form of it that we could write out, once both are packed."""

import pytest

from tenliner.contest.counting import line_length
from tenliner.language.syntax.modules import exported_routines
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.running.run import run_of
from tests.support.packing import opened

USE_ALL = "USE timing, keys, joystick, screen, random"
STEER = "x += (k = 112) - (k = 111): PRINT x"
STEER_BY_TEXT = 'x += (k$ = "p") - (k$ = "o"): PRINT x'
NEW_PRESS = 'REPEAT: PAUSE 1: UNTIL INKEY$ = "": PAUSE 0'
HAS_STICK = "FOR s = 9 TO 2 STEP -1: s = s OR IN 31 > 31: NEXT s"
TABLE = """FOR i = 0 TO 17: READ b: POKE 64768 + i, b: NEXT i
DATA 65, 36, 14, 0, 0, 88, {0}, 44, 66, 36, 14, 0, {1}, {0}, 41"""
COPY = "POKE 22560 + i, i: POKE 23564, 253: a$ = b$: POKE 23564, 0"
BIG_TEXT = """FOR l = 1 TO 2: FOR y = 2 TO 5
a = 15356 + 8 * CODE "Go"(l) + 2 * y: u = PEEK a: d = PEEK (a + 1)
FOR x = 0 TO 3
PRINT AT y, 3 + 4 * l - x; CHR$ (128 + u - 4 * INT (u / 4) + 4 * d - 16 * INT (d / 4))
u = INT (u / 4): d = INT (d / 4)
NEXT x: NEXT y: NEXT l"""

# For each, the body of a loop with the library, and the set-up and the body written out.
FORMS = {
    "pace": ("PRINT i: pace(6)", "", "PRINT i: WHILE PEEK 23672 < 6: PAUSE 1: END WHILE: POKE 23672, 0"),
    "start_clock, elapsed": (
        "start_clock: PRINT INT elapsed()",
        "",
        "POKE 23672, 0: POKE 23673, 0: POKE 23674, 0\n"
        "REPEAT: l = PEEK 23672: t = l + 256 * (PEEK 23673 + 256 * PEEK 23674): UNTIL PEEK 23672 >= l\n"
        "PRINT INT (t / 50)",
    ),
    "held, once": ('IF held("o") THEN PRINT i', "", "k = IN 57342 / 4: IF k - INT k < .5 THEN PRINT i"),
    "held, four keys": (
        'PRINT held("p") - held("o"); held("a") - held("q")',
        "DEF FN h(k) = k - INT k < .5",
        "PRINT FN h(IN 57342 / 2) - FN h(IN 57342 / 4); FN h(IN 65022 / 2) - FN h(IN 64510 / 2)",
    ),
    "held, within a FUNCTION": (
        'PRINT across(); across(); across()\nFUNCTION across()\nRETURN held("p") - held("o")\nEND FUNCTION',
        "DEF FN h(k) = k - INT k < .5: DEF FN a() = FN h(IN 57342 / 2) - FN h(IN 57342 / 4)",
        "PRINT FN a(); FN a(); FN a()",
    ),
    "pressed$, from three places": (
        'IF pressed$() = "p" THEN PRINT i\nSELECT CASE pressed$()\nCASE "a": PRINT 1\nCASE "b": CLS\nEND SELECT\n'
        'IF pressed$() <> "" THEN BEEP 1, i',
        "POKE 23560, 0\nSUB take\nk = PEEK 23560: POKE 23560 AND k, 0\nEND SUB",
        "take: IF k = 112 THEN PRINT i\ntake\nSELECT CASE k\nCASE 97: PRINT 1\nCASE 98: CLS\nEND SELECT\n"
        "take: IF k THEN BEEP 1, i",
    ),
    "wait_key$, from three places": (
        'IF wait_key$() = "p" THEN PRINT i\nk$ = wait_key$(): PRINT (k$ = "a") - (k$ = "b")\nPRINT CODE wait_key$()',
        f"SUB take\n{NEW_PRESS}: k = PEEK 23560\nEND SUB",
        "take: IF k = 112 THEN PRINT i\ntake: PRINT (k = 97) - (k = 98)\ntake: PRINT k",
    ),
    "pressed$": (f"k$ = pressed$(): {STEER_BY_TEXT}", "POKE 23560, 0", f"k = PEEK 23560: POKE 23560 AND k, 0: {STEER}"),
    "wait_key$": (f"k$ = wait_key$(): {STEER_BY_TEXT}", "", f"{NEW_PRESS}: k = PEEK 23560: {STEER}"),
    "wait_key": ("wait_key: PRINT i", "", f"{NEW_PRESS}: PRINT i"),
    "stick_x, stick_y, stick_fire": (
        "PRINT stick_x(); stick_y(); stick_fire()",
        f"{HAS_STICK}: DEF FN d(b) = b - 3 * INT (b / 2) + 2 * INT (b / 4)",
        "PRINT FN d(IN 31 AND s); FN d(INT (IN 31 / 4) AND s); IN 31 > 15 AND s",
    ),
    "colour_address": (
        "POKE colour_address(i, 3), 0: POKE colour_address(4, i), 9",
        "",
        "POKE 22531 + 32 * i, 0: POKE 22656 + i, 9",
    ),
    "blit": ("POKE 22560 + i, i: blit(22560, 22528, 672)", TABLE.format("160, 2", "32, 88"), COPY),
    "blit, by colour_address": (
        "POKE 22560 + i, i: blit(colour_address(1, 0), colour_address(0, 0), 21 * 32)",
        TABLE.format("160, 2", "32, 88"),
        COPY,
    ),
    "scroll_colours": ("POKE 22560 + i, i: scroll_colours(0, -1)", TABLE.format("255, 2", "1, 88"), COPY),
    "big_text": ('big_text(2, 4, "Go")', "", BIG_TEXT),
    "random": ("PRINT random(6)", "", "PRINT INT (RND * 6)"),
}
# The ROM's times differ by this share with the letters that the variables get, and with the place in a frame.
TIME_TOLERANCE = 1.03


def outcome(set_up, body):
    """Returns the characters, the frames and the final screen of the shortest packing."""
    text = f"{set_up}\nx = 0\nFOR i = 1 TO 5\n{body}\nNEXT i\n"
    document = pack(opened(text), Options(120, effort=QUICK, smallest=True))
    assert document.warnings == ()
    run = run_of(document, "0.4s p 0.4s o " * 8 if "PAUSE" in text or "wait" in text else "", seconds=20)
    while run.run_frame() and not run.machine.has_ended:
        pass
    assert run.machine.last_report.code == "0"
    characters = sum(line_length(line, "stored") for line in document.program.lines)
    return characters, run.machine.frame, run.machine.display


@pytest.mark.parametrize("routines", FORMS)
def test_a_routine_costs_no_more_than_writing_it_out(routines):
    calls, set_up, written_out = FORMS[routines]
    characters, frames, screen = outcome(USE_ALL, calls)
    least_characters, least_frames, same_screen = outcome(set_up, written_out)
    assert screen == same_screen
    assert characters <= least_characters
    assert frames <= least_frames * TIME_TOLERANCE + 1


def test_every_routine_is_compared():
    assert exported_routines().keys() <= {name for routines in FORMS for name in routines.split(", ")}
