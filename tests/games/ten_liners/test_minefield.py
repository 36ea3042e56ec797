import pytest

from tenliner.games.art import picture
from tenliner.games.board import Action, Status
from tenliner.games.flood import COVERED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.presets import MINEFIELD_LEVELS
from tests.games.ten_liners.table import Table, shows, started

POINTER = (2, 5)


@pytest.fixture
def table():
    table = Table("minefield", (10, 10), 18, "1")
    table.uncover()
    return table


def beside(table, position, state, is_mine=False):
    return [each for each in table.where(state, is_mine) if each in table.grid.neighbours(position)]


def frontier(table):
    """A number with both a mine and a safe cell still covered beside it."""
    return table.nearest(
        [each for each in table.where(OPEN) if table.board.number(each) and beside(table, each, COVERED)]
    )


@pytest.mark.parametrize(("key", "level"), list(zip("123", MINEFIELD_LEVELS.values(), strict=True)))
def test_each_level_has_its_size_and_mines(key, level):
    table = Table("minefield", level.size, level.mines, f"0 5 x ENTER {key}")
    table.uncover()
    assert len(table.mines()) == level.mines


def test_the_clock_leaves_out_the_laying_of_mines():
    table = Table("minefield", (31, 16), 248, "4 3 1 ENTER 1 6 ENTER 2 4 8 ENTER")
    table.uncover()
    table.pilot.wait(1)
    assert table.seconds <= 2


def test_a_custom_game_asks_again_after_a_bad_answer():
    pilot = started("minefield", "4")
    for question, bad, good in (("Width 2-31", "32", "5"), ("Height 2-16", "17", "3"), ("Mines 1-7", "8", "7")):
        for answer in ("0", bad, "2.5", "x", ""):
            pilot.type(*answer, "ENTER")
            assert shows(pilot, f"{question}? _"), answer
        pilot.type(good, "ENTER")
    assert pilot.flashing()


def test_safe_corners_refuse_a_board_without_room_for_its_mines():
    pilot = started("minefield", "c 4")
    for width, height, mines in ("221", "322", "321"):
        assert shows(pilot, "Safe Corners on") and shows(pilot, "Width 2-31? _")
        pilot.type(width, "ENTER", height, "ENTER", mines, "ENTER")
    assert pilot.flashing()


@pytest.mark.parametrize("seed", range(1, 4))
def test_safe_corners_and_the_first_click_leave_the_mines_one_place(seed):
    table = Table("minefield", (3, 3), 4, "c 4 3 ENTER 3 ENTER 4 ENTER", seed)
    table.uncover((1, 0))
    assert set(table.mines()) == {(0, 1), (1, 1), (2, 1), (1, 2)}


def test_without_safe_corners_any_cell_but_the_first_takes_a_mine():
    table = Table("minefield", (2, 2), 2, "c c 4 2 ENTER 2 ENTER 2 ENTER")
    seen = set()
    for _ in range(6):
        table.uncover((0, 0))
        seen.update(table.mines())
        table.pilot.type("g", "4", "2", "ENTER", "2", "ENTER", "2", "ENTER")
        table.begin()
    assert seen == {(0, 1), (1, 0), (1, 1)}


def test_the_flag_pointer_goes_round_flag_question_mark_and_plain(table):
    table.go(table.nearest(table.where(COVERED)))
    assert table.pilot.look(POINTER)[0] == picture("pointer")
    table.press("f")
    assert table.pilot.look(POINTER)[0] == picture("flag")
    for state in (FLAGGED, QUESTIONED, COVERED, FLAGGED, QUESTIONED):
        table.press("u", Action.MARK)
        assert table.board.state(table.cursor) == state
    table.press("EXTEND")
    table.uncover()
    table.mark()
    assert table.board.state(table.cursor) == OPEN


def test_a_flood_takes_question_marks_and_leaves_flags():
    for seed in range(1, 100):
        table = Table("minefield", (6, 6), 2, "4 6 ENTER 6 ENTER 2 ENTER", seed)
        for position in ((2, 2), (2, 2), (2, 3)):
            table.mark(position)
        table.uncover((3, 3))
        if not table.board.number((3, 3)):
            break
    assert (table.board.state((2, 2)), table.board.state((2, 3))) == (OPEN, FLAGGED)


def test_a_uncovers_the_neighbours_without_a_flag(table):
    number = frontier(table)
    for mine in beside(table, number, COVERED, is_mine=True):
        table.mark(mine)
    table.uncover_neighbours(number)
    assert table.board.status is Status.PLAYING and not beside(table, number, COVERED)
    table.uncover_neighbours()


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_as_the_first_move_is_safe_even_among_many_mines(seed):
    table = Table("minefield", (5, 5), 12, "4 5 ENTER 5 ENTER 1 2 ENTER", seed)
    table.uncover_neighbours((2, 2))
    assert not {(2, 2), *table.grid.neighbours((2, 2))} & set(table.mines())
    assert table.board.uncovered >= 9


@pytest.mark.parametrize(
    ("size", "mines", "answers"),
    [((3, 3), 1, "4 3 ENTER 3 ENTER 1 ENTER"), ((4, 4), 5, "c 4 4 ENTER 4 ENTER 5 ENTER")],
)
def test_a_as_the_first_move_uncovers_one_cell_if_the_mines_leave_no_room(size, mines, answers):
    table = Table("minefield", size, mines, answers)
    table.press("a", Action.UNCOVER, (1, 1))
    assert table.board.state((1, 1)) == OPEN


def test_a_on_a_covered_cell_uncovers_it_too(table):
    cell = table.nearest(table.where(COVERED))
    for mine in beside(table, cell, COVERED, is_mine=True):
        table.mark(mine)
    table.uncover_neighbours(cell)
    assert table.board.state(cell) == OPEN


def test_a_on_a_mine_loses_and_on_a_flag_does_nothing(table):
    first, second = table.mines()[:2]
    table.mark(first)
    table.uncover_neighbours()
    assert table.board.status is Status.PLAYING
    table.uncover_neighbours(second)
    assert table.board.status is Status.LOST


def test_a_does_not_count_the_flags_and_can_lose():
    table = Table("minefield", (3, 3), 4, "4 3 ENTER 3 ENTER 4 ENTER")
    table.uncover((1, 1))
    table.uncover_neighbours()
    assert table.board.status is Status.LOST


def test_a_pause_hides_the_board_and_stops_the_clock(table):
    table.mark(table.nearest(table.mines()))
    table.mark(table.nearest(table.where(COVERED)))
    table.mark()
    table.pilot.wait(1)
    before, cursor = table.seconds, table.cursor
    looks = [table.pilot.look(cell) for cell in table.cells.values()]
    table.pilot.type("p", "u", "LEFT")
    assert len({table.pilot.look(cell)[1] for cell in table.cells.values()}) == 1
    assert not any(table.pilot.look(cell)[0] == picture("covered") for cell in table.cells.values())
    table.pilot.wait(10)
    table.press("SPACE")
    assert [table.pilot.look(cell) for cell in table.cells.values()] == looks
    assert table.seconds - before <= 3 and table.cursor == cursor
    table.win()
