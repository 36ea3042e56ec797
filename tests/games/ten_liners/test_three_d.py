import re

import pytest

from tenliner.games.board import Status
from tenliner.games.flood import COVERED, OPEN
from tenliner.games.presets import levels
from tests.games.ten_liners.table import YELLOW, Table, paper, shows, started


def answers(*numbers):
    return " ".join(key for number in numbers for key in (*str(number), "ENTER"))


def block(size, difficulty, seed=1):
    mines = list(levels("3d", size).values())[difficulty - 1].mines
    return Table("3d", size, mines, answers(*size, difficulty), seed)


def beside(table, position, is_mine):
    return [each for each in table.where(COVERED, is_mine) if each in table.grid.neighbours(position)]


@pytest.fixture
def table():
    """The cursor is on a number with safe cells still covered around it."""
    table = block((5, 5, 3), 3)
    table.uncover((2, 2, 1))
    table.go(table.nearest([at for at in table.where(OPEN) if table.board.number(at) and beside(table, at, False)]))
    return table


@pytest.mark.parametrize(
    ("size", "difficulty"),
    [((5, 5, 1), 1), ((5, 5, 1), 2), ((31, 20, 1), 3), ((5, 5, 4), 1), ((7, 7, 6), 2), ((5, 6, 15), 3)],
)
def test_a_block_has_its_mines_and_plays_in_its_last_corner(size, difficulty):
    table = block(size, difficulty)
    corner = tuple(side - 1 for side in size)
    table.go(corner)
    table.pilot.type("DOWN", "RIGHT", "a")
    assert table.cursor == corner
    table.uncover()
    assert table.mines() and table.board.state(corner) == OPEN


def test_it_asks_again_after_a_bad_answer():
    pilot = started("3d")
    questions = {"Width 5-31": ("32", "7"), "Height 5-20": ("4", "7"), "Depth 1-8": ("9", "2"), "1-3": ("4", "1")}
    for question, (bad, good) in questions.items():
        for answer in ("0", bad, "2.5", "x", "", "1000"):
            pilot.type(*answer, "ENTER")
            assert shows(pilot, f"{question}? _"), answer
        pilot.type(good, "ENTER")
    assert pilot.flashing()


def test_the_cells_above_and_below_the_cursor_are_marked():
    table = block((5, 5, 3), 1)
    for layer, others in ((0, [1]), (1, [0, 2]), (2, [1])):
        table.go((1, 3, layer))
        marked = [each for each, cell in table.cells.items() if paper(table.pilot.look(cell)[1]) == YELLOW]
        assert marked == [(1, 3, other) for other in others]


def test_c_uncovers_the_neighbours_only_with_as_many_flags_as_the_number(table):
    number = table.cursor
    safe = beside(table, number, False)
    table.uncover_neighbours()
    for position in (*beside(table, number, True), safe[0]):
        table.mark(position)
    table.uncover_neighbours(number)
    assert beside(table, number, False) == safe[1:]
    table.mark(safe[0])
    table.uncover_neighbours(number)
    assert not beside(table, number, False)


def test_c_loses_with_a_flag_in_the_wrong_place(table):
    number = table.cursor
    for position in (*beside(table, number, True)[1:], beside(table, number, False)[0]):
        table.mark(position)
    table.uncover_neighbours(number)
    assert table.board.status is Status.LOST


def test_x_hides_only_the_spent_numbers_near_the_cursor(table):
    number = table.cursor
    for mine in beside(table, number, True):
        table.mark(mine)
    table.press("x", position=number)
    table.uncover_neighbours()
    near = [number, *table.grid.neighbours(number)]
    table.hidden = {each for each in near if not beside(table, each, True) and not beside(table, each, False)}
    table.press("x")
    assert number in table.hidden and table.board.status is Status.PLAYING
    table.win()


def test_numbers_over_nine_are_letters():
    table = Table("3d", (5, 5, 3), 37, mines=37)
    table.uncover((2, 2, 1))
    table.uncover(max(table.where(COVERED), key=table.board.number))
    assert table.board.number(table.cursor) > 9


def test_the_best_time_stands_until_a_better_one():
    table = block((5, 5, 1), 1)
    times = []
    for delay in (200, 300, 100):
        table.uncover()
        table.skip(delay)
        table.win()
        times.append(table.seconds)
        assert int(re.search(r"Best (\d+)", table.pilot.text()[0])[1]) == min(times)
        table.pilot.type("SPACE", *answers(5, 5, 1, 1).split())
        table.begin()
