"""The solver against brute force: every arrangement of the mines that the open numbers allow."""

import itertools
import math
import re
import textwrap
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenliner.games.advice import advise
from tenliner.games.board import Action, Move, Status
from tenliner.games.flat.layout import MESSAGE_ROWS, NEEDS
from tenliner.games.flood import OPEN
from tenliner.games.game import Game
from tenliner.games.mine_laying import GuessNeededError, lay_mines
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.solver.chances import find_chances
from tenliner.games.solver.hints import find_hint
from tests.support.boards import board_with

SMALL_SIZES = [(4, 4), (5, 4), (7, 3), (9, 2), (3, 3, 2), (4, 3, 1)]


def possible_mines(board, numbers, counts_mines=True):
    """The covered cells that hold a mine in some arrangement that fits these numbers."""
    around = {number: set(board.grid.neighbours(number)) for number in numbers}
    covered = [position for position in board.grid.positions() if board.state(position) != OPEN]
    if counts_mines:
        arrangements = itertools.combinations(covered, board.mine_count)
        possible = set()
    else:
        near = [cell for cell in covered if any(cell in cells for cells in around.values())]
        most = min(len(near), sum(map(board.number, numbers)))
        arrangements = (mines for count in range(most + 1) for mines in itertools.combinations(near, count))
        possible = set(covered) - set(near)
    wanted = [(cells, board.number(number)) for number, cells in around.items()]
    for mines in arrangements:
        if all(len(cells.intersection(mines)) == count for cells, count in wanted):
            possible.update(mines)
    return possible


def provably_safe(board):
    opened = {position for position in board.grid.positions() if board.state(position) == OPEN}
    return set(board.grid.positions()) - opened - possible_mines(board, opened)


@st.composite
def positions_in_play(draw):
    size = draw(st.sampled_from(SMALL_SIZES))
    cells = draw(st.permutations(list(itertools.product(*map(range, size)))))
    mines, clicks = draw(st.integers(2, 4)), draw(st.integers(1, 6))
    board = board_with(THREE_D, size, cells[:mines])
    for position in cells[mines : mines + clicks]:
        board.play(Move(Action.UNCOVER, position))
    # A wrong flag must not mislead a hint.
    board.play(Move(Action.MARK, cells[-1]))
    return board


@settings(max_examples=150)
@given(positions_in_play())
def test_there_is_a_hint_just_when_a_cell_is_provably_safe_and_its_numbers_prove_it(board):
    hint = find_hint(board, (0,) * len(board.grid.size))
    assert (hint is not None) == bool(provably_safe(board))
    if hint:
        assert board.state(hint.safe) != OPEN
        assert all(board.state(number) == OPEN for number in hint.numbers)
        assert hint.safe not in possible_mines(board, hint.numbers, hint.counts_mines)


@settings(max_examples=60)
@given(st.sampled_from([(4, 4), (5, 4), (7, 3), (9, 2)]), st.sampled_from([2, 4]), st.integers(0, 999), st.data())
def test_brute_force_clears_a_no_guess_board_without_a_guess(size, mines, seed, data):
    game = Game(Setup("minefield", size, mines, no_guess=True), seed)
    game.play(Move(Action.UNCOVER, data.draw(st.tuples(*(st.integers(0, side - 1) for side in size)))))
    while not game.is_over:
        safe = provably_safe(game.board)
        assert safe
        for position in safe:
            game.board.play(Move(Action.UNCOVER, position))
    assert (game.board.status, game.board.mines.sum()) == (Status.WON, mines)


@pytest.mark.parametrize(
    "setup",
    [
        Setup("minefield", (30, 16), 99, safe_corners=True, no_guess=True),
        Setup("minesweeper", (13, 13), 120, no_guess=True),
        Setup("3d", (5, 5, 5), 20, no_guess=True),
        Setup("3d", (8, 8, 2), 16, no_guess=True),
    ],
)
def test_hints_alone_win_a_no_guess_game(setup):
    game, position = Game(setup, 1), (1,) * len(setup.size)
    while game.play(Move(Action.UNCOVER, position)) and not game.is_over:
        position = find_hint(game.board, position).safe
    assert (game.board.status, game.board.mines.sum()) == (Status.WON, setup.mines)
    assert not (setup.safe_corners and any(map(game.board.is_mine, game.board.grid.corners())))


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        (Setup("minesweeper", (13, 13), 167, no_guess=True), "every board"),
        (Setup("minesweeper", (13, 13), 162, no_guess=True), "starts there"),
        (Setup("3d", (6, 6, 2), 5, no_guess=True), "multiple of 2"),
    ],
)
def test_it_says_when_there_is_no_board_without_guesses(setup, reason):
    with pytest.raises(GuessNeededError, match=reason):
        lay_mines(setup, (1,) * len(setup.size), 0)


def test_a_search_that_outlasts_its_time_is_given_up(skip_time):
    with pytest.raises(GuessNeededError, match="was found"):
        lay_mines(Setup("3d", (40, 40, 1), 1000, no_guess=True), (1, 1, 0), 0, progress=lambda _: skip_time(1))


@pytest.mark.parametrize("no_guess", [False, True])
def test_a_seed_and_a_first_click_settle_the_board(no_guess):
    setup = Setup("minesweeper", (13, 13), 50, no_guess=no_guess)
    first, again, other = (lay_mines(setup, (3, 4), seed).tobytes() for seed in (7, 7, 8))
    assert first == again != other


def test_every_cell_but_the_first_and_the_safe_corners_is_as_likely_a_mine():
    setup = Setup("minefield", (5, 4), 5, safe_corners=True)
    grid = Game(setup, 0).board.grid
    counts = grid.inside(sum(lay_mines(setup, (1, 1), seed).astype(int) for seed in range(1500)))
    clear = grid.inside(grid.marked([(1, 1), *grid.corners()])) != 0
    assert not counts[clear].any()
    # 500 are expected of each, give or take 18.
    assert np.abs(counts[~clear] - 500).max() < 70


def test_the_only_safe_cell_is_the_first_one_clicked():
    game = Game(Setup("minesweeper", (13, 13), 168, no_guess=True), 0)
    game.play(Move(Action.UNCOVER, (5, 9)))
    assert game.board.status is Status.WON


@settings(max_examples=150)
@given(positions_in_play())
def test_each_reason_of_a_hint_is_true_and_fits_the_screen(board):
    advice = advise(board, (0,) * len(board.grid.size), False) if board.safe_left else None
    chances = chance_by_brute_force(board)
    for step, reason in enumerate(advice.reasons if advice else ()):
        assert all(chances[mine] == 1 for mine in reason.mines) and not (reason.safe and chances[reason.safe])
        assert len(textwrap.wrap(replace(advice, step=step).words(board, advice.cell), NEEDS.columns)) <= MESSAGE_ROWS
        if reason.letters:
            check_reason_about_a_pair(board, reason)
        if match := re.match(r"This (\d+) (already touches|has only)", reason.words):
            assert [board.number(each) for each in reason.numbers] == [int(match[1])] == [len(reason.mines)]


def check_reason_about_a_pair(board, reason):
    """Checks the counts in the words against the marked mines, and that they add up to the conclusion."""
    a, b = sorted(reason.letters, key=reason.letters.get)
    around_a = set(board.grid.neighbours(a))
    around_b = set(board.grid.neighbours(b))
    needed_by_a = int(re.match(rf"The {board.number(a)} at A needs (\d+)", reason.words)[1])
    needed_by_b = int(re.search(rf"the {board.number(b)} at B.*needs just (\d+)", reason.words)[1])
    assert needed_by_b == board.number(b) - len(around_b & reason.mines)
    if reason.safe:
        away = re.search(r"only (\d+) can lie away", reason.words)
        assert needed_by_a == board.number(a) - len(around_a & reason.mines)
        assert needed_by_a - int(away[1] if away else 0) == needed_by_b and reason.safe in around_b - around_a
    else:
        found = int(re.search(r"other (\d*) ?cell", reason.words)[1] or 1)
        assert needed_by_a - found == needed_by_b == board.number(a) - len(around_a & reason.mines)


def chance_by_brute_force(board):
    opened = [position for position in board.grid.positions() if board.state(position) == OPEN]
    covered = [position for position in board.grid.positions() if position not in opened]
    wanted = [(set(board.grid.neighbours(number)), board.number(number)) for number in opened]
    layouts = [
        mines
        for mines in itertools.combinations(covered, board.mine_count)
        if all(len(cells.intersection(mines)) == count for cells, count in wanted)
    ]
    return {cell: sum(cell in mines for mines in layouts) / len(layouts) for cell in covered}


@settings(max_examples=200)
@given(positions_in_play())
def test_the_chances_are_those_of_brute_force(board):
    chances = find_chances(board, timeout=math.inf)
    expected = chance_by_brute_force(board)
    assert {cell: chances[board.grid.cell(cell)] for cell in expected} == expected


def test_the_chances_of_a_million_cells_add_up_to_the_mines():
    game = Game(Setup("3d", (100, 100, 100), 200_000), 1)
    game.play(Move(Action.UNCOVER, (5, 5, 5)))
    assert find_chances(game.board, timeout=math.inf).sum() == pytest.approx(200_000)


def test_where_the_chances_take_over_a_second_it_says_so(monkeypatch):
    board = board_with(THREE_D, (5, 4), [(0, 0), (4, 3)])
    board.play(Move(Action.UNCOVER, (1, 1)))
    assert "12.5% here" in advise(board, (0, 0), False).words(board, (0, 1))
    monkeypatch.setattr("time.monotonic", itertools.count().__next__)
    assert "over a second" in advise(board, (0, 0), False).reason.words


@pytest.mark.parametrize("first", [(0, 0), (6, 6)])
def test_an_opening_start_is_a_zero_where_there_is_room(first):
    for mines in (50, 160, 168):
        game = Game(Setup("minesweeper", (13, 13), mines, opens_area=True), mines)
        game.play(Move(Action.UNCOVER, first))
        assert (game.board.mines.sum(), game.board.number(first) == 0) == (mines, mines < 168)


def test_seeds_give_the_boards_of_the_first_release():
    setups = [Setup("minefield", (10, 10), 18, no_guess=each) for each in (False, True)] + [Setup("3d", (6, 6, 3), 8)]
    boards = b"".join(lay_mines(setup, (1,) * len(setup.size), 7).tobytes() for setup in setups)
    assert zlib.crc32(boards) == 2513972983
