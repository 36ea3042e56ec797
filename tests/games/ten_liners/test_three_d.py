import itertools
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
    questions = {
        "Width 5-31": ("32", "7"),
        "Height 5-20": ("4", "7"),
        "Depth 1-8": ("9", "2"),
        "Easy Normal Hard 1-3": ("4", "1"),
    }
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
        assert int(re.search(r"Best (\d+)", table.pilot.text()[1])[1]) == min(times)
        table.pilot.type("SPACE")
        table.begin()


@pytest.mark.parametrize("size", [(5, 5, 2), (6, 6, 4), (7, 7, 4), (5, 5, 5)])
def test_the_layers_are_numbered_joined_and_centred_on_a_diagonal(size):
    table = block(size, 1)
    corners = [table.cells[0, 0, layer] for layer in range(size[2])]
    [(down, across)] = {(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(corners)}
    assert down >= 3 and across > size[0]
    assert [table.pilot.text()[row - 1][column] for row, column in corners] == list("12345"[: size[2]])
    (top, left), (bottom, right) = corners[0], max(table.cells.values())
    assert abs(left + right - 31) <= 1 and abs(top + bottom - 23) <= 1
    for row, column in corners[:-1]:
        assert any(table.pilot.look((row, column + size[0]))[0]) and any(table.pilot.look((row + size[1], column))[0])


def test_a_flood_of_nearly_all_of_6x6x4_takes_under_45_seconds():
    for seed in itertools.count():
        table = block((6, 6, 4), 1, seed)
        start = table.pilot.machine.seconds
        table.uncover()
        if table.board.uncovered > 120:
            break
    assert table.pilot.machine.seconds - start < 45


def test_a_cell_that_a_flag_has_kept_from_a_flood_opens_with_c():
    for seed in itertools.count():
        table = block((5, 5, 3), 1, seed)
        table.mark((1, 1, 1))
        table.uncover((0, 0, 0))
        if not table.board.number((0, 0, 0)):
            break
    table.mark((1, 1, 1))
    table.uncover_neighbours((0, 0, 0))
    assert table.board.state((1, 1, 1)) == OPEN
