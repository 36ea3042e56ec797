import re

import pytest

from emulator_shim.machine.rom import glyph
from tenliner.games.art import picture
from tenliner.games.board import Status
from tenliner.games.flood import COVERED, OPEN
from tests.games.ten_liners.table import Table, paper, shows, started

FACE = (4, 15)
FIRST = (0, 0)


def minesweeper(mines, seed=1):
    return Table("minesweeper", (13, 13), mines, " ".join([*str(mines), "ENTER"]), seed)


def best(table):
    found = re.search(r"Best (\d+)", "".join(table.pilot.text()))
    return found and int(found[1])


def again(table, mines):
    table.pilot.type("SPACE", *str(mines), "ENTER")
    table.begin()


def test_it_asks_again_after_a_bad_answer():
    pilot = started("minesweeper")
    assert all(shows(pilot, word) for word in ("10", "Beginner", "35", "Intermediate", "50", "Expert"))
    for answer in ("0", "170", "2.5", "x", "", "-1", "1e1", "9" * 12):
        pilot.type(*answer, "ENTER")
        assert shows(pilot, "Mines? _") and not pilot.flashing(), answer
    pilot.type("x", "DELETE", "7", "ENTER")
    assert shows(pilot, "007") and pilot.flashing()


@pytest.mark.parametrize("mines", [35, 85, 130])
def test_a_mine_under_the_first_click_moves_away(mines):
    table = minesweeper(mines)
    table.uncover(table.nearest(table.mines()))
    assert table.board.state(table.cursor) == OPEN
    table.lose()
    assert table.pilot.look(FACE)[0] == picture("dead")


def test_168_mines_are_won_by_the_first_click():
    table = minesweeper(168)
    assert table.pilot.look(FACE)[0] == picture("smiling")
    table.uncover()
    assert table.board.status is Status.WON
    assert table.pilot.look(FACE)[0] == picture("sunglasses")


def test_169_mines_are_lost_by_a_click_and_won_by_flags_against_the_clock():
    table = minesweeper(169)
    table.lose()
    again(table, 169)
    for row in range(13):
        for column in range(13)[:: 1 if row % 2 else -1]:
            table.mark((column, row))
    assert table.board.status is Status.WON
    assert best(table) == table.seconds > 60


def test_only_flags_on_exactly_the_mines_win():
    table = minesweeper(2)
    first, second = table.mines()
    table.mark(first)
    table.mark(table.nearest(table.where(COVERED)))
    assert table.board.status is Status.PLAYING
    table.mark()
    table.mark(second)
    assert (table.board.status, table.board.uncovered) == (Status.WON, 167)


def test_the_window_is_in_the_middle_and_each_counter_has_a_box_of_its_own():
    pilot = minesweeper(10).pilot
    papers = "".join(str(paper(pilot.look((1, column))[1])) for column in range(32))
    assert papers == "5555555" + "7" + "1" * 15 + "7" + "55555555"
    red_on_black = [column for column in range(32) if pilot.look((4, column))[1] & 0o077 == 0o002]
    assert red_on_black == [9, 10, 11, 19, 20, 21]


def test_the_face_has_an_outline_on_every_side():
    pilot = minesweeper(10).pilot
    row, column = FACE
    # The window is drawn inverted, so its black pixels are those that are not set.
    above, below = pilot.look((row - 1, column))[0], pilot.look((row + 1, column))[0]
    left, right = pilot.look((row, column - 1))[0], pilot.look((row, column + 1))[0]
    assert above[7] == below[0] == 0b11000011
    assert (left[2:6], right[2:6]) == (b"\xfe" * 4, b"\x7f" * 4)


def test_a_mine_that_moves_under_the_only_flag_wins():
    table = minesweeper(1)
    table.mark(FIRST)
    table.go(table.mines()[0])
    table.pilot.type("u")
    assert table.mines() == [FIRST] and table.pilot.look(FACE)[0] == picture("sunglasses")


def test_the_record_is_the_best_time_without_a_cheat():
    table = minesweeper(1)
    times = []
    for delay, cheat in ((200, "x"), (300, "x"), (0, "t"), (0, "r"), (100, "x")):
        table.mark()
        table.mark()
        table.skip(delay)
        table.pilot.type(cheat)
        table.go(table.mines()[0])
        table.pilot.type("m")
        assert table.pilot.look(FACE)[0] == picture("sunglasses")
        times += [table.seconds] * (cheat == "x")
        assert best(table) == (min(times) if cheat == "x" else None)
        again(table, 1)


def test_the_cheats_show_the_mines_and_the_numbers():
    table = minesweeper(35)
    table.uncover()
    board = table.board
    table.pilot.type("t")
    assert [each for each, cell in table.cells.items() if table.pilot.look(cell)[0] == picture("mine")] == table.mines()
    table.pilot.type("r")
    for position in table.where(COVERED) + table.where(OPEN):
        assert table.pilot.look(table.cells[position])[0] == glyph(" 12345678"[board.number(position)])
    table.go(table.nearest(table.mines()))
    table.pilot.type("u")
    assert table.pilot.look(FACE)[0] == picture("dead")


@pytest.mark.parametrize("key", ["u", "g"])
def test_help_stays_until_a_key_which_does_nothing_else(key):
    table = minesweeper(10)
    table.pilot.type("h")
    table.pilot.wait(2)
    assert shows(table.pilot, "uncover")
    table.press(key)
    assert not shows(table.pilot, "uncover")


def test_the_clock_stops_at_999():
    table = minesweeper(50)
    table.uncover()
    table.skip(2000)
    assert table.seconds == 999


@pytest.mark.parametrize("mines", ["50", "169"])
def test_laying_mines_shows_a_percentage_within_ten_seconds_in_all(mines):
    pilot = started("minesweeper", " ".join(mines))
    pilot.tap("ENTER")
    seconds = pilot.wait_until(lambda: glyph("%") in (pilot.look((4, 20))[0], pilot.look((4, 21))[0]))
    assert seconds < 2 and seconds + pilot.wait_until(pilot.flashing) < 10
    pilot.wait_until(pilot.is_waiting)
    assert not shows(pilot, "%")
