import itertools

import pytest

from basic_src import FOLDER
from emulator_shim.addresses import BORDCR
from emulator_shim.input.keys import chords_for
from emulator_shim.machine.screen import COLUMNS, ROWS
from tenliner.games.art import covered_picture, picture, tune
from tenliner.games.board import Action, Move, Status
from tenliner.games.flood import COVERED, OPEN
from tenliner.games.presets import levels
from tenliner.workbench.io.load import open_file
from tests.games.ten_liners.table import RED, YELLOW, Table, paper, shows, started
from tests.games.ten_liners.tapping import GAP, SWEEP, run_frames, tap_now
from tests.support.samples import sample
from tools.pilot import Pilot

RECOMMENDED = {"1": (5, 5, 4), "2": (6, 6, 3), "3": (7, 7, 3)}
BLUE = 1
GREEN = 4
GREY = 7


def block(size, difficulty, seed=1, machine="48k"):
    mines = list(levels("3d", size).values())[difficulty - 1].mines
    return Table("3d", size, mines, " ".join(map(str, (4, *size, difficulty))), seed, machine)


def beside(table, position, is_mine):
    return [each for each in table.where(COVERED, is_mine) if each in table.grid.neighbours(position)]


def marked(table):
    yellow = [each for each, cell in table.cells.items() if paper(table.pilot.look(cell)[1]) == YELLOW]
    return [each for each in yellow if each != table.cursor]


@pytest.fixture
def table():
    """The cursor is on a number with safe cells still covered around it."""
    table = block((5, 5, 3), 3)
    table.uncover((2, 2, 1))
    table.go(table.nearest([at for at in table.where(OPEN) if table.board.number(at) and beside(table, at, False)]))
    return table


@pytest.mark.parametrize(
    ("size", "difficulty"),
    [((5, 5, 1), 1), ((5, 5, 1), 2), ((8, 5, 1), 3), ((8, 5, 4), 1), ((8, 6, 3), 2), ((7, 8, 2), 3)],
)
def test_a_block_has_its_mines_and_plays_in_its_last_corner(size, difficulty):
    table = block(size, difficulty)
    corner = tuple(side - 1 for side in size)
    table.go(corner)
    table.pilot.type("DOWN", "RIGHT", "a")
    assert table.cursor == corner
    table.uncover()
    assert table.mines() and table.board.state(corner) == OPEN


@pytest.mark.parametrize(("key", "size"), RECOMMENDED.items())
def test_one_key_chooses_a_recommended_block_which_is_one_stack_of_parallelograms(key, size):
    assert shows(started("3d"), f"{key} {'x'.join(map(str, size))}")
    table = Table("3d", size, levels("3d", size)["normal"].mines, f"{key} 2")
    height, depth = size[1:]
    top, left = table.cells[0, 0, 0]
    for (x, y, z), cell in table.cells.items():
        assert cell == (top + y + (height + 1) * z, left + 2 * x - y)
        assert table.pilot.look(cell)[1] & 0o177 in (8 * GREY, 8 * YELLOW)
    for gap in range(1, depth):
        row = top + gap * (height + 1) - 1
        joins = [column for column in range(left - height, COLUMNS) if any(table.pilot.look((row, column))[0])]
        assert joins == [left - height, left + 2 * size[0] - 1]
    table.go(max(table.cells))
    table.uncover()


def test_a_question_takes_only_the_keys_that_it_offers():
    pilot = started("3d")
    questions = [
        ("4 Custom", "05", "4"),
        ("Width 5-8", "49", "8"),
        ("Height 5-6", "47", "6"),
        ("Depth 1-3", "04", "2"),
        ("3 Hard", "04", "1"),
    ]
    for question, bad, good in questions:
        screen = pilot.text()
        assert shows(pilot, question)
        pilot.type(*bad, "g", "u", "ENTER", "UP")
        assert pilot.text() == screen
        pilot.type(good)
    assert pilot.count(covered_picture("3d")) == 8 * 6 * 2 and pilot.flashing()


def _block_in_source(width, height, depth):
    values = {"width": width, "height": height, "depth": depth, "mines": width * height * depth // 5}
    return open_file(f"{FOLDER}/3d.ten", defines={f"chosen_{name}": str(value) for name, value in values.items()})


# These are the deepest blocks of layers at which the layout changes, or the screen or the memory is full.
LARGEST = [(width, height) for width in (5, 7, 9, 15, 16, 31) for height in (5, 6, 9, 10, 20)]


@pytest.mark.parametrize(("width", "height"), sample(LARGEST, 4))
def test_the_deepest_block_that_can_be_generated_is_drawn_whole(width, height):
    depth = COLUMNS // (width + 1) * ((ROWS - 3) // (height + 1))
    pilot = Pilot(_block_in_source(width, height, depth).program)
    assert pilot.count(covered_picture("3d")) == width * height * depth
    pilot.type(*["a"] * depth, *["DOWN"] * height, "m", "x")
    assert pilot.look(*pilot.flashing())[0] == picture("flag")


def test_a_block_in_two_stacks_plays_as_one():
    table = Table("3d", (6, 6, 6), 108, mines=108)
    table.uncover((5, 5, 2))
    assert marked(table) == [(5, 5, 1), (5, 5, 3)]
    table.uncover(table.nearest([each for each in table.where(COVERED) if each[2] == 3]))
    table.lose()
    assert shows(table.pilot, "You lose")
    table.pilot.type("g")
    table.begin()


def test_the_cells_above_and_below_the_cursor_are_marked():
    table = block((5, 5, 3), 1)
    for layer, others in ((0, [1]), (1, [0, 2]), (2, [1])):
        table.go((1, 3, layer))
        assert marked(table) == [(1, 3, other) for other in others]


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
    table.go(number)
    table.pilot.type("c")
    red = [each for each, cell in table.cells.items() if paper(table.pilot.look(cell)[1]) == RED]
    assert red == beside(table, number, True) and shows(table.pilot, "You lose")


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
    table = Table("3d", (6, 6, 6), 108, mines=108)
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
        assert table.labelled("Best") == min(times)
        table.pilot.type("SPACE")
        table.begin()


@pytest.mark.parametrize("machine", ["48k", "128k"])
def test_no_tap_is_lost_in_whichever_frame_it_comes(machine):
    table = block((5, 5, 3), 3, machine=machine)
    table.uncover((2, 2, 1))
    for delay in SWEEP:
        tap_now(table.pilot, "LEFT")
        run_frames(table.pilot, delay)
        tap_now(table.pilot, "RIGHT")
        run_frames(table.pilot, 5 * GAP)
        table.pilot.wait_until(table.pilot.is_waiting)
        assert table.cursor == (2, 2, 1), delay


def test_a_loss_explodes_and_has_its_words_and_its_tune_within_a_second(table):
    pilot = table.pilot
    table.go(table.nearest(table.where(COVERED, is_mine=True)))
    pilot.tap("u")
    start = pilot.machine.seconds
    for colour in (GREEN, RED, BLUE):
        pilot.wait_until(lambda colour=colour: paper(pilot.machine.memory[BORDCR]) == colour)
    # The explosion's last rumble is over in two frames, and the next sound is the tune.
    run_frames(pilot, 2)
    pilot.wait_until(pilot.is_beeping)
    assert pilot.machine.seconds - start < 1
    assert shows(pilot, "You lose") and not shows(pilot, "Best")
    assert pilot.wait_until(lambda: pilot.count(picture("mine"))) > sum(seconds for seconds, _ in tune("lose"))


def test_a_win_has_its_words_and_its_tune_within_a_second(table):
    while table.board.safe_left > 1:
        # The zeros go first, so that the last move is no flood.
        covered = table.where(COVERED)
        table.uncover(table.nearest([each for each in covered if not table.board.number(each)] or covered))
    table.go(table.where(COVERED)[0])
    table.pilot.tap("u")
    assert table.pilot.wait_until(table.pilot.is_beeping) < 1
    assert shows(table.pilot, "You win!")


def test_a_flood_that_wins_has_its_tune_within_a_second_of_its_last_cell():
    for seed in itertools.count(0, 137):
        table = block((5, 5, 4), 1, seed)
        table.uncover()
        if table.board.uncovered == 1:
            break
    # The numbers go first, so that the last move is a flood.
    while numbers := [each for each in table.where(COVERED) if table.board.number(each)]:
        table.uncover(table.nearest(numbers))
    pilot = table.pilot
    while True:
        table.go(table.nearest(table.where(COVERED)))
        pilot.tap("u")
        pilot.wait_until(lambda: pilot.count(covered_picture("3d")) == table.mine_count or pilot.is_waiting())
        if not pilot.is_waiting():
            break
        table.moves.append(Move(Action.UNCOVER, table.cursor))
        table.check()
    assert pilot.wait_until(pilot.is_beeping) < 1


def test_break_leaves_a_clean_screen(table):
    machine = table.pilot.machine
    machine.keyboard.press(*chords_for("BREAK"))
    run_frames(table.pilot, 20)
    assert machine.reports and shows(table.pilot, "3D MINES")


def test_the_first_number_and_a_move_are_quick():
    pilot = started("3d", "1")
    pilot.tap("1")
    seconds = pilot.wait_until(lambda: pilot.flashing() and pilot.is_waiting())
    [cell] = pilot.flashing()
    pilot.tap("u")
    assert seconds + pilot.wait_until(lambda: pilot.look(cell)[0] != covered_picture("3d")) < 5
    pilot.tap("LEFT")
    assert pilot.wait_until(lambda: pilot.flashing() not in ([], [cell])) < 0.15


def test_a_flood_of_most_of_a_block_takes_under_25_seconds():
    for seed in itertools.count(0, 137):
        table = block((5, 5, 4), 1, seed)
        start = table.pilot.machine.seconds
        table.uncover()
        if table.board.uncovered > 70:
            break
    assert table.pilot.machine.seconds - start < 25


def test_a_cell_that_a_flag_has_kept_from_a_flood_opens_with_c():
    for seed in itertools.count(0, 137):
        table = block((5, 5, 3), 1, seed)
        table.mark((1, 1, 1))
        table.uncover((0, 0, 0))
        if not table.board.number((0, 0, 0)):
            break
    table.mark((1, 1, 1))
    table.uncover_neighbours((0, 0, 0))
    assert table.board.state((1, 1, 1)) == OPEN
