"""Plays a game's moves again on a board of its own."""

import time

from tenliner.games.game import Game
from tenliner.games.grid import Position

SPEEDS = (0.5, 1, 2, 4, 8)
# Nobody wants to watch themselves think.
_LONGEST_WAIT = 0.6


class Replay:
    def __init__(self, game: Game) -> None:
        self._game, self._mines = Game(game.setup, game.seed, game.board.engine), game.board.mines
        self._game.restore(game.states_before(game.turns), self._mines)
        self.board = self._game.board
        self._turns = list(game.turns)
        self.is_paused, self.speed = False, 1.0
        self._moved_at = time.monotonic()

    @property
    def done(self) -> int:
        return len(self._game.turns)

    @property
    def is_over(self) -> bool:
        return self.done == len(self._turns) and not self.is_paused

    @property
    def seconds(self) -> float:
        return self._turns[self.done - 1].seconds if self.done else 0

    @property
    def position(self) -> Position:
        return self._turns[max(0, self.done - 1)].move.position

    def __str__(self) -> str:
        return f"Replay: move {self.done} of {len(self._turns)}"

    def advance(self) -> None:
        """Makes the moves whose time has come."""
        while not (self.is_paused or self.is_over):
            wait = min(_LONGEST_WAIT, self._turns[self.done].seconds - self.seconds) if self.done else _LONGEST_WAIT
            if (due := self._moved_at + wait / self.speed) > time.monotonic():
                break
            self._moved_at = due
            self._game.play(self._turns[self.done].move, self._mines)

    def toggle_pause(self) -> None:
        self.is_paused, self._moved_at = not self.is_paused, time.monotonic()

    def step(self, is_forward: bool) -> None:
        self.is_paused = True
        if not is_forward:
            self._game.undo()
        elif self.done < len(self._turns):
            self._game.play(self._turns[self.done].move, self._mines)

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]
