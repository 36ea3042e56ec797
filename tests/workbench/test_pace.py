"""The reports on paced loops, and the room that the optimiser gives such loops."""

import json
from pathlib import Path

import pytest

from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.costs.profile import profile
from tenliner.workbench.packing.pack import pack
from tests.support.packing import opened

OPTIONS = Options(120, effort=QUICK)
GAME = """USE timing, keys
DIM heights(4)
DO
  CLS: PRINT "Press S"
  REPEAT: UNTIL wait_key$() = "s"
  x = 0
  FOR turn = 1 TO 30
    x += held("p") - held("o")
    FOR i = 1 TO 4: heights(i) = i * i + x: PRINT AT i, 0; heights(i): NEXT i
    pace({})
  NEXT turn
  BEEP .5, 0
LOOP
"""


def packed(frames, **options):
    return pack(opened(GAME.format(frames)), Options(120, effort=QUICK, **options))


def length(document):
    return OPTIONS.budget.length_of(document.program)


def timings(text, seconds=6):
    """Returns the timings of the unpacked source's only pace on the 48K and on the 128K."""
    (report,) = profile(opened(f"USE timing\n{text}"), seconds=seconds).paces
    return report.timings


@pytest.fixture(scope="module")
def late():
    return packed(3)


def test_the_work_is_the_time_that_a_pass_takes_when_it_never_waits():
    loop = "FOR i = 1 TO 21: x = SQR 2: pace({}): NEXT i"
    for waiting, late in zip(timings(loop.format(12)), timings(loop.format(1)), strict=True):
        assert (waiting.passes, waiting.late, late.late) == (20, 0, 20)
        assert waiting.length == pytest.approx(12, abs=0.1)
        assert waiting.work == pytest.approx(late.length, abs=0.1)
    # The same pass by the clock on the wall.
    seconds = [profile(opened(f"USE timing\n{loop.format(1)}".replace("21", n))).seconds for n in ("21", "41")]
    assert (seconds[1] - seconds[0]) / 20 * 50.08 == pytest.approx(timings(loop.format(1))[0].work, abs=0.1)


def test_the_worst_pass_is_found_and_an_interlude_is_not():
    on_48k, _ = timings("FOR i = 1 TO 20\nIF i = 5 THEN x = SQR 2\nIF i = 9 THEN CLS: x = SQR SQR 2\npace(4)\nNEXT i")
    assert (on_48k.passes, on_48k.late) == (18, 1)
    assert on_48k.work < 2 and 6 < on_48k.worst < 8


def test_sound_is_no_work():
    on_48k, _ = timings("FOR i = 1 TO 12: BEEP .1, 0: pace(6): NEXT i")
    assert on_48k.sound == pytest.approx(5, abs=0.3)
    assert (on_48k.late, round(on_48k.length)) == (0, 6)


def test_a_pace_that_varies_is_late_when_it_does_not_wait():
    on_48k, _ = timings("FOR speed = 12 TO 1 STEP -1: x = SQR 2: pace(speed): NEXT speed")
    assert on_48k.late in (6, 7, 8)


def test_each_call_has_its_own_report_once_packed():
    text = "USE timing\nFOR i = 1 TO 9: pace(9): NEXT i\nFOR i = 1 TO 9: PRINT SQR i: pace(2): NEXT i\nEND\npace(5)"
    for smallest in (False, True):
        document = pack(opened(text), Options(effort=QUICK, smallest=smallest))
        slow, fast, unreached = document.packing.paces
        assert [timing.late for timing in (*slow.timings, *fast.timings)] == [0, 0, 9, 9]
        assert str(unreached) == "pace 5: the play has not gone round this loop"
        assert [warning.place.line for warning in document.warnings] == [3]


def test_a_loop_that_cannot_keep_its_pace_gets_a_warning(late):
    (warning,) = late.warnings
    assert (warning.place.line, warning.place.column) == (10, 5)
    assert warning.message.startswith("this loop cannot keep its pace 3: ")
    assert "48K" in warning.message and "128K" in warning.message


def test_a_loop_that_is_late_only_on_the_128k_gets_one_too():
    text = "USE timing\nDO: FOR i = 1 TO 30: POKE 5e4, i: NEXT i: pace({}): LOOP"
    options = Options(effort=QUICK, smallest=True)
    on_48k, on_128k = pack(opened(text.format(50)), options).packing.paces[0].timings
    frames = round((on_48k.worst + on_128k.work) / 2)
    (warning,) = pack(opened(text.format(frames)), options).warnings
    assert "late on a 128K" in warning.message and "48K" not in warning.message


def test_a_loop_that_keeps_its_pace_gets_no_room_for_speed(late):
    easy = packed(25)
    assert easy.warnings == ()
    assert [timing.length for timing in easy.packing.paces[0].timings] == pytest.approx([25, 25], abs=0.1)
    assert length(easy) < min(length(packed(25, pace_weights={})), length(late))
    assert length(easy) < length(packed(25, smallest=True, pace_weights={})) + 20


def test_a_wait_that_a_tight_layout_would_slow_down_is_kept_quick():
    variables = "".join(f"v{n} = PEEK {n}\n" for n in range(12))
    pokes = "".join(f"POKE {50000 + 7 * n}, v{n % 12}\n" for n in range(26))
    document = opened(f"USE timing\n{variables}FOR i = 1 TO 40\n{pokes}pace(12)\nNEXT i")
    (report,) = pack(document, Options(256, effort=QUICK, lines=2)).packing.paces
    assert [timing.length for timing in report.timings] == pytest.approx([12, 12], abs=0.1)


def test_a_pace_that_varies_gets_all_the_speed():
    text = GAME.replace("pace({})", "pace(40 - turn / 9)")
    assert (
        pack(opened(text), OPTIONS).program == pack(opened(text), Options(120, effort=QUICK, pace_weights={})).program
    )


def test_the_commands_print_the_reports(cli):
    Path("a.ten").write_text("USE timing\nDO\n  PRINT AT 0, 0; SQR 2 + RND\n  pace(4)\nLOOP\n")
    packing = cli("pack", "a.ten", "--category", "PUR-80").stderr
    assert "a.ten:4: pace 4: the work takes " in packing
    assert "a.ten:4:3: warning: this loop cannot keep its pace 4" in packing
    profiling = cli("profile", "a.ten", "--category", "PUR-80", "--seconds", 2)
    assert "a.ten:4: pace 4: the work takes " in profiling.stdout
    assert profiling.stderr.count("cannot keep its pace") == 1
    (data,) = json.loads(cli("profile", "a.ten", "--seconds", 2, "--json").stdout)["paces"]
    assert (data["frames"], [timing["machine"] for timing in data["machines"]]) == (4, ["48k", "128k"])
