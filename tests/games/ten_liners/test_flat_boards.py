"""What Minesweeper and Minefield share: the keyboard, the grey tiles and the endings."""

import pytest

from tenliner.games.art import picture, tune
from tenliner.games.flood import COVERED
from tests.games.ten_liners.table import Table, shows, started
from tests.games.ten_liners.tapping import GAP, SWEEP, run_frames, tap_now

GAMES = {"minesweeper": ((13, 13), 10, "1 0 ENTER"), "minefield": ((10, 10), 18, "1")}
GREY = 0o070


@pytest.fixture(params=GAMES)
def table(request):
    return Table(request.param, *GAMES[request.param])


@pytest.mark.parametrize("machine", ["48k", "128k"])
@pytest.mark.parametrize("game", GAMES)
def test_no_tap_is_lost_in_whichever_frame_it_comes(game, machine):
    table = Table(game, *GAMES[game], machine=machine)
    pilot = table.pilot
    table.uncover()
    start = table.cursor
    for delay in SWEEP:
        tap_now(pilot, "LEFT")
        run_frames(pilot, delay)
        tap_now(pilot, "RIGHT")
        run_frames(pilot, 3 * GAP)
        pilot.wait_until(pilot.is_waiting)
        assert table.cursor == start, delay


def test_no_tap_is_lost_while_a_flag_is_put_down(table):
    pilot = table.pilot
    start = table.cursor
    for delay in range(GAP, 25):
        tap_now(pilot, "m")
        run_frames(pilot, delay)
        tap_now(pilot, "LEFT")
        pilot.wait(0.5)
        pilot.type("RIGHT")
        assert table.cursor == start, delay


def test_no_digit_of_a_quick_answer_is_lost():
    pilot = started("minesweeper")
    for delay in range(GAP, 20):
        for digit in "123":
            tap_now(pilot, digit)
            run_frames(pilot, delay)
        pilot.wait(0.3)
        assert shows(pilot, "Mines? 123_"), delay
        pilot.type("DELETE")


def test_tiles_are_grey(table):
    assert {table.pilot.look(cell)[1] & 0x7F for cell in table.cells.values()} == {GREY}


def seconds_to_the_tune(pilot, key):
    pilot.tap(key)
    return pilot.wait_until(pilot.is_beeping)


def test_a_loss_has_its_words_and_its_tune_at_once_and_then_shows_the_mines(table):
    pilot = table.pilot
    table.uncover()
    table.go(table.nearest(table.mines()))
    assert seconds_to_the_tune(pilot, "u") < 1
    assert shows(pilot, "You hit a mine!")
    assert pilot.wait_until(lambda: pilot.count(picture("mine")) > 1) > sum(seconds for seconds, _ in tune("lose"))
    pilot.wait_until(pilot.is_waiting)
    assert pilot.count(picture("mine")) == table.mine_count
    assert shows(pilot, "You hit a mine!") and shows(pilot, "Press a key")


def test_a_win_has_its_words_and_its_tune_at_once_and_then_flags_the_mines(table):
    pilot = table.pilot
    table.uncover()
    while table.board.safe_left > 1:
        # The zeros go first, so that the last move is no flood.
        covered = table.where(COVERED)
        table.uncover(table.nearest([each for each in covered if not table.board.number(each)] or covered))
    table.go(table.where(COVERED)[0])
    assert seconds_to_the_tune(pilot, "u") < 1
    assert shows(pilot, "You win!") and not pilot.count(picture("flag"))
    pilot.wait_until(pilot.is_waiting)
    assert pilot.count(picture("flag")) == table.mine_count


def test_a_win_by_flags_has_its_tune_before_the_board_is_uncovered():
    table = Table("minesweeper", (13, 13), 1, "1 ENTER")
    pilot = table.pilot
    table.go(table.mines()[0])
    pilot.tap("m")
    assert pilot.wait_until(lambda: shows(pilot, "You win!")) + pilot.wait_until(pilot.is_beeping) < 1
    assert pilot.count(picture("covered")) == 168


def test_a_loss_by_uncovering_around_has_its_tune_at_once():
    table = Table("minefield", (3, 3), 4, "4 3 ENTER 3 ENTER 4 ENTER")
    table.uncover((1, 1))
    assert seconds_to_the_tune(table.pilot, "a") < 1
