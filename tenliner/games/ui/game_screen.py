"""What happens around the board in every native game: starting, hints, undo, replays, records and saving."""

import datetime
import textwrap
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from tenliner.games.board import Action, Board, Change, Move, Status
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import FLAGGED, OPEN
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import GuessNeededError, Progress, lay_mines
from tenliner.games.options import Setup
from tenliner.games.replay import Replay
from tenliner.games.solver.hints import Hint, find_hint
from tenliner.games.storage.folder import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.storage.scores import Score
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.dialog import Notice, Pause, Question, ignore
from tenliner.games.ui.screen import Screen
from tenliner.games.ui.times import BestTimes, NameEntry
from tenliner.games.ui.work import Work

_Result = TypeVar("_Result")
# Work that is done sooner than this needs no dialog.
_UNNOTICED = 0.4
_SAVE_INTERVAL = 60
_MESSAGE_WIDTH = 30


class GameScreen(Screen):
    help_lines: Sequence[str] = ()

    def __init__(self, arcade: Arcade, setup: Setup, engine: Engine = INTERPRETED) -> None:
        super().__init__()
        self.arcade, self.engine = arcade, engine
        self.game = Game(setup, arcade.new_seed(False), engine)
        # The cell last played or moved to. Hints are looked for near it.
        self.cursor: Position = tuple(side // 2 for side in setup.size)
        self.hint: Hint | None = None
        self.replay: Replay | None = None
        self.message: Sequence[str] = ()
        self.ended_at = 0.0
        self._saved_at = time.monotonic()
        self._has_used_seed = False

    @property
    def board(self) -> Board:
        """The one to draw."""
        return (self.replay or self.game).board

    @property
    def seconds(self) -> float:
        return self.replay.seconds if self.replay else self.game.clock.seconds

    @property
    def is_paused(self) -> bool:
        """While the clock is stopped, the board must not be seen."""
        return self.game.is_under_way and any(each.is_open and each.stops_the_clock for each in self.dialogs)

    def take_up(self, game: Game, view: Record) -> None:
        self.game, self.hint, self.replay, self.message = game, None, None, ()
        self.cursor = tuple(side // 2 for side in game.setup.size)

    def view_record(self) -> Record:
        """What `take_up` is to be given back when the game is resumed."""
        return {}

    def board_changed(self, change: Change | None) -> None:
        """Runs after a move. Without a change, any part of the board may be different."""

    def start(self, setup: Setup) -> None:
        self.arcade.preferences.change(setup)
        self.take_up(Game(setup, self.arcade.new_seed(self._has_used_seed), self.engine), {})
        self._has_used_seed = False

    def restart(self, setup: Setup | None = None) -> None:
        """Gives up the game for a new one."""
        self.arcade.saves.discard(self.game)
        self.start(setup or self.arcade.preferences.settings.setup(self.game.setup.game))

    def resume(self, save: Listed) -> bool:
        if loaded := self.arcade.saves.load(save, self.engine):
            self.take_up(*loaded)
        return bool(loaded)

    def play(self, action: Action, position: Position) -> None:
        game, move = self.game, Move(action, position)
        self.cursor = position
        if not game.needs_mines_for(move):
            self._make(move)
            return

        def lay(progress: Progress) -> Bytes | GuessNeededError:
            try:
                return lay_mines(game.setup, position, game.seed, self.engine, progress)
            except GuessNeededError as error:
                return error

        def allow_guesses() -> None:
            game.setup = replace(game.setup, no_guess=False)
            self.play(action, position)

        def laid(mines: Bytes | GuessNeededError) -> None:
            if isinstance(mines, GuessNeededError):
                self.open(Question("No guessing", str(mines), {"Allow guesses": allow_guesses, "Cancel": ignore}))
            else:
                self._has_used_seed = True
                self._make(move, mines)

        self.work("Laying the mines", lay, laid)

    def work(self, title: str, job: Callable[[Progress], _Result], finish: Callable[[_Result], object]) -> None:
        work = Work(title, job, finish)
        work.wait(_UNNOTICED)
        work.tick()
        if work.is_open:
            self.open(work)

    def undo(self) -> None:
        self.hint = self.replay = None
        move = self.game.undo()
        self.message = ("Undone: this game sets no record",) if move else ("There is nothing to undo",)
        self.cursor = move.position if move else self.cursor
        self.board_changed(None)

    def ask_for_hint(self) -> None:
        board, near = self.game.board, self.cursor
        if self.game.is_over or not board.safe_left:
            return
        if board.uncovered:
            self.work("Looking for a safe cell", lambda _: find_hint(board, near), self.show_hint)
        else:
            self.message = ("The first one is always safe",)

    def show_hint(self, hint: Hint | None) -> None:
        corners = self.board.grid.corners() if self.game.setup.safe_corners else []
        safe_corners = (Hint(corner, frozenset()) for corner in corners if self.board.state(corner) != OPEN)
        self.hint = hint = hint or next(safe_corners, None)
        # To learn that a guess is needed is help too.
        self.game.was_helped = True
        if not hint:
            self.message = ("No cell was proved safe:", "you may have to guess")
            return
        self.cursor = hint.safe
        is_flagged = self.board.state(hint.safe) == FLAGGED
        if hint.numbers:
            grounds = "the marked numbers and the count" if hint.counts_mines else "the marked numbers"
        else:
            grounds = "the count" if hint.counts_mines else "Safe Corners"
        self.message = ("That flag is wrong, by" if is_flagged else "The marked cell is safe, by", grounds)

    def toggle_replay(self) -> None:
        if self.game.is_over:
            self.replay = None if self.replay else Replay(self.game)
            self.board_changed(None)
        else:
            self.message = ("A replay is for a finished game",)

    def pause(self) -> None:
        if not self.game.is_over:
            self.open(Pause())

    def show_help(self) -> None:
        self.open(Notice("Help", self.help_lines))

    def show_best_times(self) -> None:
        self.open(BestTimes(self.arcade.leaderboard, self.game.setup, self.game.identity, self.page.columns))

    def save(self) -> bool:
        """False if an unfinished game could not be kept."""
        self._saved_at = time.monotonic()
        if self.game.is_under_way:
            return self.arcade.saves.keep(self.game, self.view_record())
        self.arcade.saves.discard(self.game)
        return True

    def leave(self) -> None:
        self.save()
        super().leave()

    def dialogs_changed(self) -> None:
        # A finished game keeps its result on the screen; the notice waits for the next.
        if (notices := self.arcade.folder.notices) and not self.game.is_over:
            self.message = textwrap.wrap(notices[-1], _MESSAGE_WIDTH)
            notices.clear()
        self.game.clock.run(self.game.is_under_way and not self.is_paused)

    def tick(self) -> object:
        while self.replay and (move := self.replay.advance()):
            self.cursor = move.position
            self.board_changed(None)
        if self.replay and self.replay.is_over:
            self.toggle_replay()
        return int(self.seconds), self.replay and self.replay.seconds

    def _make(self, move: Move, mines: Bytes | None = None) -> None:
        game = self.game
        if not (change := game.play(move, mines)):
            if move.action is Action.MARK and not game.is_over and not game.board.flags_left:
                self.message = ("No flags are left",)
            return
        if not (self.hint and move.action is Action.MARK):
            self.hint, self.message = None, ()
        self.board_changed(change)
        if game.is_over:
            self._finish()
        elif move.action is Action.MARK:
            self.arcade.sound("click")
        if time.monotonic() - self._saved_at > _SAVE_INTERVAL:
            self.save()

    def _finish(self) -> None:
        game, arcade = self.game, self.arcade
        is_won = game.board.status is Status.WON
        self.hint, self.message, self.ended_at = None, (summary := game.summary()), time.monotonic()
        # The score is stored before its name is asked for, so that nothing can lose it.
        last_name = arcade.preferences.settings.name
        score = Score(game.identity, game.setup, game.clock.seconds, last_name, datetime.date.today())

        def named(name: str) -> None:
            arcade.leaderboard.enter(replace(score, name=name))
            arcade.preferences.change(name=name)
            self.show_best_times()

        if is_won and not game.was_helped and (place := arcade.leaderboard.enter(score)):
            self.open(NameEntry(place, summary, score.name, named))
        self.save()
        arcade.sound("win" if is_won else "lose")
