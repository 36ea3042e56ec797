import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenliner.games.board import Action, Move, Status
from tenliner.games.engine import INTERPRETED
from tenliner.games.flood import COVERED, EXPLODED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.rules import MINEFIELD, MINESWEEPER, RULES, THREE_D
from tests.support.boards import board_with


class NaiveBoard:
    """The rules in the plainest words, with sets and recursion."""

    def __init__(self, rules, size, mines):
        self.rules, self.mines, self.status = rules, mines, Status.PLAYING
        self.states = dict.fromkeys(itertools.product(*map(range, size)), COVERED)

    def around(self, position):
        near = [other for other in self.states if max(abs(a - b) for a, b in zip(position, other, strict=True)) == 1]
        return sorted(near, key=lambda other: other[::-1])

    def number(self, position):
        return len(self.mines.intersection(self.around(position)))

    def having(self, *states):
        return {position for position, state in self.states.items() if state in states}

    def is_satisfied(self, position):
        flags = self.having(FLAGGED) & {*self.around(position)}
        return self.states[position] == OPEN and len(flags) == self.number(position)

    def uncover(self, position):
        if self.states[position] not in (COVERED, QUESTIONED):
            return
        if position not in self.mines:
            self.states[position] = OPEN
            for other in self.around(position) * (self.number(position) == 0):
                self.uncover(other)
        elif self.status is Status.PLAYING:
            self.states[position], self.status = EXPLODED, Status.LOST

    def play(self, action, position):
        if self.status is not Status.PLAYING:
            return
        state, flags = self.states[position], self.having(FLAGGED)
        if action is Action.UNCOVER:
            self.uncover(position)
        elif action is Action.MARK:
            self.states[position] = {
                COVERED: FLAGGED if len(flags) < len(self.mines) else COVERED,
                FLAGGED: QUESTIONED if self.rules is MINEFIELD else COVERED,
                QUESTIONED: COVERED,
                OPEN: OPEN,
            }[state]
        elif state != FLAGGED if self.rules is MINEFIELD else self.is_satisfied(position):
            for other in (position, *self.around(position)):
                self.uncover(other)
        is_cleared = self.mines != self.having(COVERED, QUESTIONED, FLAGGED, OPEN) == self.mines | self.having(OPEN)
        if self.status is Status.PLAYING and (
            is_cleared or (self.rules is MINESWEEPER and self.having(FLAGGED) == self.mines)
        ):
            self.status = Status.WON
            self.states = dict.fromkeys(self.states, OPEN) | dict.fromkeys(self.mines, FLAGGED)


@st.composite
def games(draw):
    rules = draw(st.sampled_from(list(RULES.values())))
    size = draw(st.tuples(*[st.integers(1, 5)] * 3) if rules is THREE_D else st.tuples(*[st.integers(2, 7)] * 2))
    positions = st.tuples(*(st.integers(0, side - 1) for side in size))
    moves = st.lists(st.tuples(st.sampled_from(Action), positions), min_size=5, max_size=25)
    return rules, size, draw(st.sets(positions, min_size=1, max_size=6)), draw(moves)


def snapshot(board):
    return board.states.tobytes(), board.status, board.flags_left, board.safe_left


@settings(max_examples=150)
@given(games())
def test_moves_agree_with_a_naive_board_and_can_be_taken_back(game):
    rules, size, mines, moves = game
    board, naive = board_with(rules, size, mines, INTERPRETED), NaiveBoard(rules, size, mines)
    assert all(board.number(position) == naive.number(position) for position in naive.states)
    history = []
    for action, position in moves:
        before = snapshot(board)
        change = board.play(Move(action, position))
        naive.play(action, position)
        assert {position: board.state(position) for position in board.grid.positions()} == naive.states
        assert (board.status, board.flags_left) == (naive.status, len(mines) - len(naive.having(FLAGGED)))
        assert (change is None) == (snapshot(board) == before)
        history += [(change, before)] * bool(change)
    for change, before in reversed(history):
        board.take_back(change)
        assert snapshot(board) == before


@pytest.mark.parametrize(("rules", "status"), [(MINESWEEPER, Status.PLAYING), (MINEFIELD, Status.LOST)])
def test_only_minefield_uncovers_neighbours_without_counting_flags(rules, status):
    board = board_with(rules, (3, 3), [(0, 0)])
    board.play(Move(Action.UNCOVER, (1, 1)))
    board.play(Move(Action.UNCOVER_NEIGHBOURS, (1, 1)))
    assert board.status is status


def test_a_board_full_of_mines_is_won_with_flags():
    board = board_with(MINESWEEPER, (13, 13), itertools.product(range(13), repeat=2))
    for position in board.grid.positions():
        assert board.status is Status.PLAYING
        board.play(Move(Action.MARK, position))
    assert board.status is Status.WON


@pytest.mark.parametrize(
    ("size", "mines", "clicks"), [((3, 3), [(1, 1)], 8), ((3, 3), [(0, 0)], 1), ((7, 2), [(3, 0)], 3)]
)
def test_3bv(size, mines, clicks):
    assert board_with(MINESWEEPER, size, mines).fewest_clicks() == clicks
