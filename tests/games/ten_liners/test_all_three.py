from pathlib import Path

import pytest

import tenliner
from basic_src import FOLDER
from emulator_shim.addresses import STKEND
from emulator_shim.input.keys import POSITIONS
from emulator_shim.machine.processor import SP
from tenliner.games.board import Action, Status
from tenliner.games.flood import COVERED, FLAGGED, OPEN
from tenliner.workbench.io.load import open_file
from tests.games.ten_liners.table import Table, packed
from tools.timing import seconds_for

GAMES = {
    "minesweeper": ((13, 13), 10, "1 0 ENTER"),
    "minefield": ((10, 10), 18, "1"),
    "3d": ((5, 5, 3), 9, "4 5 5 3 3"),
}
OWN_KEYS = {"minesweeper": "umghtr", "minefield": "umgfap", "3d": "umgqacx"}


@pytest.fixture(params=GAMES)
def table(request):
    return Table(request.param, *GAMES[request.param])


@pytest.mark.parametrize("game", GAMES)
def test_a_tape_keeps_the_rules_of_the_contest(game):
    verdict = tenliner.lint(packed(game).program, "EXTREME-256")
    assert verdict.ok, verdict.problems


@pytest.mark.parametrize(("game", "seconds"), [("minesweeper", 16), ("minefield", 22.5), ("3d", 128)])
def test_a_game_takes_no_more_time(game, seconds):
    source = open_file(str(Path(FOLDER, f"{game}.ten")))
    assert seconds_for(source, packed(game), source.source.facts["keys"])[1] <= seconds


@pytest.mark.parametrize("machine", ["48k", "128k"])
@pytest.mark.parametrize("game", GAMES)
def test_a_loss_and_then_a_win_on_a_new_board(game, machine):
    table = Table(game, *GAMES[game], machine=machine)
    table.uncover()
    first_mines = table.mines()
    table.mark(table.nearest(first_mines))
    table.mark(table.nearest(table.where(COVERED)))
    table.lose()
    table.pilot.type("SPACE", *GAMES[table.game][2].split() * (table.game != "3d"))
    table.begin()
    table.win()
    assert table.mines() != first_mines


def test_g_starts_a_new_game(table):
    table.mark()
    table.pilot.type("g", *GAMES[table.game][2].split())
    table.begin()
    assert table.seconds == 0


def test_the_cursor_stops_at_every_edge(table):
    size = table.grid.size
    for keys, corner in (("LEFT UP q", [0] * len(size)), ("RIGHT DOWN a", [side - 1 for side in size])):
        for key, side in zip(keys.split(), size, strict=False):
            table.pilot.type(*[key] * side)
        assert table.cursor == tuple(corner)
    table.check()


def test_flags_run_out_and_protect_their_cells(table):
    while table.board.flags_left:
        table.mark(table.nearest(table.where(COVERED) + table.where(COVERED, is_mine=True)))
    last = table.cursor
    table.uncover()
    table.mark(table.nearest(table.where(COVERED)))
    assert table.board.state(table.cursor) == COVERED
    table.uncover()
    assert table.board.state(last) == FLAGGED
    table.mark(last)
    assert table.board.flags_left == 1


def test_stray_keys_do_nothing_and_capitals_work(table):
    cursor = table.cursor
    strays = [key for key in POSITIONS if len(key) == 1 and key not in OWN_KEYS[table.game]]
    table.pilot.type(*strays, *'"£?@', "ENTER", "SPACE", "DELETE", "EDIT", "CAPSLOCK", "GRAPHICS")
    table.check()
    assert table.cursor == cursor
    table.press("U", Action.UNCOVER)
    assert table.board.state(cursor) == OPEN
    table.press("M", Action.MARK, table.nearest(table.where(COVERED)))
    assert table.where(FLAGGED)


def test_the_clock_counts_seconds_from_the_first_move(table):
    table.pilot.wait(3)
    assert table.seconds == 0
    table.uncover()
    table.pilot.wait(1)
    before = table.seconds
    table.pilot.wait(10)
    assert table.seconds - before in (10, 11)


def test_the_clock_stands_still_in_a_flood(table):
    for seed in range(1, 60):
        table = Table(table.game, *GAMES[table.game], seed)
        table.uncover()
        board = table.board
        if zeros := [each for each in table.where(COVERED) if not board.number(each)]:
            break
    table.go(table.nearest(zeros))
    table.pilot.wait(1)
    shown, start = table.seconds, table.pilot.machine.seconds
    table.uncover()
    assert table.pilot.machine.seconds - start > 2 and table.seconds - shown <= 1


@pytest.mark.parametrize(
    ("game", "size", "mines", "answers"),
    [
        ("minesweeper", (13, 13), 1, "1 ENTER"),
        ("minefield", (31, 16), 1, "4 3 1 ENTER 1 6 ENTER 1 ENTER"),
    ],
)
def test_a_flood_of_the_whole_board_leaves_nothing_on_the_stack(game, size, mines, answers):
    table = Table(game, size, mines, answers)
    processor = table.pilot.machine.processor
    room = processor.registers[SP] - processor.word(STKEND)
    table.win()
    assert table.board.status is Status.WON
    assert processor.registers[SP] - processor.word(STKEND) > room - 500
