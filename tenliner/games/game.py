"""One game from the first click to the last: a board, its clock, and the moves that have been made."""

import os
from dataclasses import dataclass, replace

import numpy as np

from tenliner.games.board import Action, Board, Change, Move, Status
from tenliner.games.clock import Clock
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import OPEN, QUESTIONED
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import Progress, lay_mines
from tenliner.games.options import Setup
from tenliner.games.rules import RULES


@dataclass(frozen=True)
class Turn:
    """A move that has been made, the clock's reading at that moment, and what the move changed."""

    move: Move
    seconds: float
    change: Change


class Game:
    """A game in play. The setup, the seed and the first uncovered cell decide where the mines are."""

    def __init__(self, setup: Setup, seed: int, engine: Engine = INTERPRETED) -> None:
        self.setup = setup
        self.seed = seed
        # The identity goes into the names of the game's files, so that no game overwrites another's.
        self.identity = os.urandom(6).hex()
        self.board = Board(RULES[setup.game], setup.size, setup.mines, engine)
        self.clock = Clock()
        self.turns: list[Turn] = []
        # This counts the moves, and also the attempts that did nothing.
        self.clicks = 0
        # A hint, an undo, a retry or a cheat keeps a game off the leaderboard.
        self.was_helped = False
        # So does a seed that the player has chosen, since the board can then be learnt beforehand.
        self.has_chosen_seed = False
        if not self.board.safe_left:
            self.board.lay(self.board.grid.filled(1))

    @property
    def is_over(self) -> bool:
        return self.board.status is not Status.PLAYING

    @property
    def is_under_way(self) -> bool:
        return bool(self.turns or self.board.uncovered) and not self.is_over

    @property
    def can_set_record(self) -> bool:
        return not (self.was_helped or self.has_chosen_seed)

    def restore(self, states: Bytes, mines: Bytes) -> None:
        """Takes up an unfinished game. If no cell is uncovered yet, the first uncovering will lay the mines."""
        self.board.restore(states)
        if self.board.uncovered:
            self.board.lay(mines)

    def needs_mines_for(self, move: Move) -> bool:
        """Returns whether the move uncovers the game's first cell, so that the mines must be laid now."""
        if self.board.uncovered or self.is_over or move.action is Action.MARK:
            return False
        if move.action is Action.UNCOVER_NEIGHBOURS and self.board.rules.counts_flags_first:
            return False
        return self.board.state(move.position) <= QUESTIONED

    def mines_for(self, move: Move, progress: Progress = lambda _: None) -> Bytes:
        """Returns the mines for this first move. They avoid every cell that it uncovers, if there is room."""
        opens_area = self.setup.opens_area or move.action is Action.UNCOVER_NEIGHBOURS
        setup = replace(self.setup, opens_area=opens_area)
        return lay_mines(setup, move.position, self.seed, self.board.engine, progress)

    def play(self, move: Move, mines: Bytes | None = None) -> Change | None:
        """Makes a move and returns what it changed, or None if it does nothing.

        The first uncovering lays the mines. A caller that cannot wait for that passes in `mines` laid beforehand.
        """
        if not self.is_over:
            self.clicks += 1
        if self.needs_mines_for(move):
            self.board.lay(self.mines_for(move) if mines is None else mines)
            move = self._made_safe(move)
        change = self.board.play(move)
        if change:
            self.clock.run(not self.is_over)
            self.turns.append(Turn(move, self.clock.seconds, change))
        return change

    def _made_safe(self, first: Move) -> Move:
        """Returns the first move, limited to its own cell if the board is so crowded that a neighbour would explode."""
        board = self.board
        neighbours = board.grid.neighbours(first.position)
        if any(board.is_mine(neighbour) and board.state(neighbour) <= QUESTIONED for neighbour in neighbours):
            return Move(Action.UNCOVER, first.position)
        return first

    def undo(self) -> Move | None:
        """Takes back the last move and returns it. Undoing the first uncovering removes the mines too."""
        if not self.turns:
            return None
        turn = self.turns.pop()
        self.board.take_back(turn.change)
        self.was_helped = True
        if not self.board.uncovered and self.board.safe_left:
            self.board.lay(self.board.grid.filled(0))
        self.clock.run(self.is_under_way)
        return turn.move

    def states_before(self, turns: list[Turn]) -> Bytes:
        """Returns the cells' states as they were before `turns`, which must be the latest turns."""
        states = self.board.states.copy()
        for turn in reversed(turns):
            states[turn.change.cells] = turn.change.before
        return states

    def again(self) -> "Game":
        """Returns a new game with the same mines. Its first cell is uncovered already, as any other might be a mine."""
        game = Game(self.setup, self.seed, self.board.engine)
        game.was_helped = True
        if self.board.uncovered:
            game.play(Move(Action.UNCOVER, self._first_cell()), self.board.mines)
        return game

    def _first_cell(self) -> Position:
        """Returns the cell that was uncovered first.

        A long game that has been resumed no longer has that move. The lowest number that was open before its oldest
        move stands in.
        """
        early = np.flatnonzero(self.states_before(self.turns) == OPEN)
        if len(early):
            return self.board.grid.position(early[self.board.numbers[early].argmin()])
        return next(turn.move.position for turn in self.turns if turn.move.action is not Action.MARK)

    def summary(self) -> tuple[str, str, str]:
        """Returns three short lines on a finished game: its outcome, its 3BV, and its clicks."""
        seconds = self.clock.seconds
        total = self.board.fewest_clicks()
        done = total - self.board.fewest_clicks(from_here=True)
        outcome = "Won in" if self.board.status is Status.WON else "Lost after"
        share = f"{done} of " if done < total else ""
        rate = f", {done / seconds:.2f} a second" if seconds >= 0.05 else ""
        remark = ""
        if self.was_helped:
            remark = ", with help"
        elif self.has_chosen_seed and self.board.status is Status.WON:
            remark = "; --seed sets no record"
        noun = "click" if self.clicks == 1 else "clicks"
        clicks = f"{self.clicks} {noun}, efficiency {done / max(1, self.clicks):.0%}"
        return f"{outcome} {seconds:.1f} s{remark}", f"3BV {share}{total}{rate}", clicks
