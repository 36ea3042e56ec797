"""Plays a game's moves again on a board of its own."""

import time
from collections import deque

from tenliner.games.board import Move
from tenliner.games.game import Game

# Nobody wants to watch themselves think.
_LONGEST_WAIT = 0.6


class Replay:
    def __init__(self, game: Game) -> None:
        self._game, self._mines = Game(game.setup, game.seed, game.board.engine), game.board.mines
        self._game.restore(game.states_before(game.turns), self._mines)
        self.board = self._game.board
        self.seconds = 0.0
        self._turns = deque(game.turns)
        self._due = time.monotonic() + _LONGEST_WAIT

    @property
    def is_over(self) -> bool:
        return not self._turns

    def advance(self) -> Move | None:
        """Makes the next move, if its time has come."""
        if self.is_over or time.monotonic() < self._due:
            return None
        turn = self._turns.popleft()
        self._game.play(turn.move, self._mines)
        self.seconds = turn.seconds
        if self._turns:
            self._due += min(_LONGEST_WAIT, self._turns[0].seconds - turn.seconds)
        return turn.move
