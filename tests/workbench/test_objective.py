"""What the packer makes fast: the waits that its play finds, their weights, and the report of them."""

import re
from pathlib import Path

import pytest

from tenliner.basic.tree.kinds import Kind
from tenliner.workbench.io.load import open_file
from tenliner.workbench.verify.follower import Follower
from tenliner.workbench.verify.games import observer_of
from tenliner.workbench.verify.objective import WaitKind
from tenliner.workbench.verify.players import ScriptedPlayer
from tenliner.workbench.verify.rounds import leg_seconds
from tenliner.workbench.verify.timing import Play, _profile_keys
from tests.support.packing import opened
from tools.benchmarks.corpus import MINESWEEPER_GAMES

GAMES = Path(__file__).parents[1] / "support" / "games"
QUICK = 10
# The player crashes after a few passes, whatever the keys.
ACTION = """
DO
  CLS: PRINT "The title of the game"
  REPEAT: BORDER RND * 7: UNTIL INKEY$ = "s"
  CLS: FOR i = 1 TO 100: PLOT i, 0: NEXT i
  x = 9: y = 0
  REPEAT
    k$ = INKEY$
    IF k$ = "p" THEN x += 1
    IF k$ = "o" THEN x -= 1
    y += 1
    PRINT AT y, x; "*"
  UNTIL y = 8
LOOP
"""
TURNS = """
x = 0: FOR i = 1 TO 50: PLOT i, 0: NEXT i
DO
  REPEAT: k$ = INKEY$: UNTIL k$ <> ""
  IF k$ = "p" THEN x += 1: FOR i = 1 TO 9: PRINT AT 0, 0; x: NEXT i
  IF k$ = "f" THEN FOR i = 1 TO {turns}: PLOT i / 9, 9: NEXT i
LOOP
"""


def shares_of_kinds(play):
    objective = play.objective
    seconds = {kind: sum(objective.weights[w] * w.seconds for w in waits) for kind, waits in objective.waits.items()}
    return {kind: time / sum(seconds.values()) for kind, time in seconds.items()}


def shares_of_rows(times):
    rows = {}
    for (place, _), time in times.items():
        rows[place.line] = rows.get(place.line, 0) + time / sum(times.values())
    return rows


def overlap(first, second):
    """The share of the time on which two profiles agree."""
    rows = shares_of_rows(second)
    return sum(min(share, rows.get(row, 0)) for row, share in shares_of_rows(first).items())


def count_of(profile, text, kind):
    (count,) = [n for (place, other), n in profile.counts.items() if text in place.text and other == kind]
    return count


def waits_of(document, seconds=QUICK):
    play = Play(document, "", seconds)
    return play.compare(Follower(play.games, document)).waits


def test_the_main_loop_outweighs_the_title_and_restarts_however_often_the_player_dies():
    play = Play(opened(ACTION), "z " * 40, QUICK)
    shares = shares_of_kinds(play)
    assert len(play.objective.waits[WaitKind.INTERLUDE]) > 1
    assert shares[WaitKind.PASS] > 0.8
    assert shares[WaitKind.START_UP] > 0.03 < shares[WaitKind.INTERLUDE]
    assert shares[WaitKind.IDLE] < 0.02


def test_the_counts_are_a_flow():
    profile = Play(opened(ACTION), "", QUICK).profile()
    passes = count_of(profile, "k$ = INKEY$", Kind.LET)
    games = count_of(profile, "The title", Kind.CLS)
    # The start-up ends within the statement that reads the key.
    assert passes - count_of(profile, "y += 1", Kind.LET) == pytest.approx(1)
    assert count_of(profile, "PLOT i, 0", Kind.PLOT) == pytest.approx(100 * games, rel=0.2)


@pytest.mark.parametrize("turns", [100, 1500])
def test_a_slow_response_neither_swamps_the_quick_ones_nor_is_lost_among_them(turns):
    shares = shares_of_kinds(Play(opened(TURNS.format(turns=turns)), "p " * 20, 20))
    assert 0.25 < shares[WaitKind.SLOW_RESPONSE] < 0.65
    assert 0.25 < shares[WaitKind.RESPONSE] < 0.65


def test_a_program_without_input_counts_once():
    assert count_of(Play(opened("FOR i = 1 TO 300: PLOT i / 2, 0: NEXT i"), "", QUICK).profile(), "", Kind.PLOT) == 300


@pytest.mark.parametrize(("name", "least"), [("snake", 0.85), ("raiders", 0.7), ("scrapyard", 0.75), ("lamps", 0.9)])
def test_a_short_play_agrees_with_keys_that_it_has_not_seen(name, least):
    document = open_file(str(GAMES / f"{name}.ten"))
    observer = observer_of(document)
    step = observer.run(observer.start, ScriptedPlayer((GAMES / f"{name}.keys").read_text()), None, 1 << 30, 40, 9)
    real = {key: step.times[position] for position, key in reversed(list(_profile_keys(document)))}
    assert overlap(Play(document, "", QUICK).profile().times, real) > least


@pytest.mark.parametrize("edit", ["Title", "The much longer title of the game, which takes a while to print"])
def test_an_edit_to_the_title_hardly_moves_the_weights(edit):
    texts = (ACTION, ACTION.replace("The title of the game", edit))
    assert overlap(*(Play(opened(text), "", QUICK).profile().times for text in texts)) > 0.98


def test_a_game_in_real_time_has_a_start_up_and_a_main_loop():
    start_up, main_loop_pass, response = waits_of(opened(ACTION))
    assert 0.7 < start_up.before == start_up.after < 1.3
    assert 0.02 < main_loop_pass.before == main_loop_pass.after < 0.03
    assert response is None


def test_a_game_that_waits_for_keys_has_a_slowest_response():
    short, long = (waits_of(opened(TURNS.format(turns=turns))) for turns in (100, 200))
    assert short.main_loop_pass is None
    assert long.slowest_response.before == pytest.approx(2 * short.slowest_response.before, rel=0.1)


def test_a_response_that_outlasts_the_play_is_not_passed_over_for_a_quicker_one():
    document = opened(TURNS.format(turns=2000))
    play = Play(document, "p p f", QUICK / 2)
    assert play.compare(Follower(play.games, document)).waits.slowest_response is None


def test_a_blinking_cursor_is_no_main_loop():
    text = (
        'x = 0: f = 0\nDO\nf = NOT f: PRINT AT 0, x; INVERSE f; " "\nIF INKEY$ = "p" THEN x = 1 - x: BEEP .1, x\nLOOP'
    )
    assert waits_of(opened(text)).main_loop_pass is None


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (ACTION, ["start-up", "main loop"]),
        (TURNS.format(turns=100), ["start-up", "slowest response to a key"]),
        ("FOR i = 1 TO 99: PLOT i, i: NEXT i", []),
    ],
    ids=["action", "turns", "no input"],
)
def test_pack_reports_the_waits_that_a_program_has(cli, text, rows):
    Path("a.ten").write_text(text)
    told = cli("pack", "a.ten", "--category", "PUR-80", "--effort", "quick").stderr
    assert re.findall(r"^  (.*): [\d.]+ (?:s|passes a second), now [\d.]+", told, re.MULTILINE) == rows


def test_the_authors_small_letters_arrive_as_capitals_under_caps_lock():
    observer = observer_of(opened("k$ = INKEY$: PAUSE 0: POKE 23658, 8: PRINT k$; INKEY$; CHR$ PEEK 23560"))
    step = observer.run(observer.start, ScriptedPlayer("u u"), None, 1 << 30, 1, 1)
    assert bytes(step.inputs) == b"uuUU"


@pytest.mark.parametrize("path", MINESWEEPER_GAMES, ids=lambda path: path.stem)
def test_the_benchmarks_games_of_minesweeper_have_floods(path):
    observer = observer_of(open_file(str(path)))
    for keys in MINESWEEPER_GAMES[path]:
        step = observer.run(observer.start, ScriptedPlayer(keys), None, 1 << 30, 99, 99)
        responses = zip(step.inputs, leg_seconds(step)[1:], strict=True)
        assert max(seconds for key, seconds in responses if key == ord("U")) > 4


def test_a_moving_title_is_no_main_loop_even_if_the_game_has_yet_to_answer():
    play = Play(open_file(str(GAMES / "fourrow.ten")), "", QUICK)
    assert shares_of_kinds(play)[WaitKind.PASS] == 0
    assert shares_of_kinds(play)[WaitKind.RESPONSE] > 0.5
