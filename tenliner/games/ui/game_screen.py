"""The base class of every native game's screen. It handles starting, hints, undo, replays, records and saving."""

import datetime
import textwrap
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tenliner.games.advice import Advice, advise
from tenliner.games.board import Action, Board, Change, Move, Status
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import GuessNeededError, Progress
from tenliner.games.options import Setup
from tenliner.games.replay import Replay
from tenliner.games.storage.records import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.storage.scores import Score
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.dialog import Act, Notice, Pause, Question, ignore
from tenliner.games.ui.page import Key
from tenliner.games.ui.screen import Screen
from tenliner.games.ui.times import BestTimes, Celebration, NameEntry
from tenliner.games.ui.work import Work

_Result = TypeVar("_Result")
# Work that takes less than this many seconds needs no progress dialog.
_UNNOTICED = 0.4
# A move saves the game if the last save is more than this many seconds old.
_SAVE_INTERVAL = 60


class GameScreen(Screen):
    """A screen with a game on it. A subclass draws the board, and turns input into calls of these methods."""

    help_lines: Sequence[str] = ()

    def __init__(self, arcade: Arcade, setup: Setup, engine: Engine = INTERPRETED) -> None:
        super().__init__()
        self.arcade = arcade
        self.engine = engine
        self._has_used_seed = False
        self.game = self._new_game(setup)
        # The cursor is on the cell that was last played or moved to. Hints are looked for near it.
        self.cursor: Position = tuple(side // 2 for side in setup.size)
        # The cursor is hidden while the mouse is in use.
        self.shows_cursor = True
        self.hint: Advice | None = None
        self.replay: Replay | None = None
        self.message: Sequence[str] = ()
        self.ended_at = 0.0
        self.tune_ends_at = 0.0
        self._saved_at = time.monotonic()
        self._moves_replayed = 0

    @property
    def board(self) -> Board:
        """The board to draw, which during a replay is the replay's."""
        return (self.replay or self.game).board

    @property
    def seconds(self) -> float:
        return self.replay.seconds if self.replay else self.game.clock.seconds

    @property
    def is_paused(self) -> bool:
        """Whether a dialog has stopped the clock. The board must then be hidden."""
        return self.game.is_under_way and any(dialog.is_open and dialog.stops_the_clock for dialog in self.dialogs)

    @property
    def message_width(self) -> int:
        """The number of characters in a line of the text under the board."""
        raise NotImplementedError

    def lines_to_say(self, pointed_at: Position) -> Sequence[str]:
        """Returns the text under the board: a replay's keys, a hint, or else the latest message."""
        if self.replay:
            return str(self.replay), "Space pauses, Left/Right step", "Up/Down change the speed"
        if self.hint:
            return textwrap.wrap(self.hint.words(self.board, pointed_at), self.message_width)
        return self.message

    def take_up(self, game: Game, view: Record) -> None:
        """Makes `game` the current game. `view` is what `view_record` gave when it was saved, or is empty."""
        self.game = game
        self.hint = None
        self.replay = None
        self.message = ()
        self.cursor = tuple(side // 2 for side in game.setup.size)

    def view_record(self) -> Record:
        """Returns what is to be saved of the screen's own state, such as its cursor or its camera."""
        return {}

    def board_changed(self, change: Change | None) -> None:
        """Runs when the board has changed. If `change` is None, any part of the board may be different."""

    def start(self, setup: Setup) -> None:
        self.arcade.preferences.change(setup)
        self.take_up(self._new_game(setup), {})
        self._has_used_seed = False

    def restart(self, setup: Setup | None = None) -> None:
        """Gives up the game for a new one."""
        self.arcade.saves.discard(self.game)
        self.start(setup or self.arcade.preferences.settings.setup(self.game.setup.game))

    def ask_to_restart(self, setup: Setup | None = None) -> None:
        self._give_up_for("New game", partial(self.restart, setup))

    def ask_to_retry(self) -> None:
        def retry() -> None:
            self.arcade.saves.discard(self.game)
            self.take_up(self.game.again(), {})
            self.message = ("Same board: it sets no record",)

        if self.game.board.uncovered:
            self._give_up_for("Retry", retry)

    def _give_up_for(self, name: str, act: Act) -> None:
        """Calls `act`, but asks first if that would end a game that is under way."""
        if self.game.is_under_way:
            self.open(Question(name, "Give up the game that you are playing?", {"Give up": act, "Play on": ignore}))
        else:
            act()

    def resume(self, save: Listed) -> bool:
        loaded = self.arcade.saves.load(save, self.engine)
        if loaded:
            self.take_up(*loaded)
        return bool(loaded)

    def play(self, action: Action, position: Position) -> None:
        """Makes a move. Uncovering a number that has all its flags uncovers its neighbours."""
        if action is Action.UNCOVER and self.game.board.is_satisfied(position):
            action = Action.UNCOVER_NEIGHBOURS
        move = Move(action, position)
        self.cursor = position
        if self.game.needs_mines_for(move):
            self._make_first_move(move)
        else:
            self._make_move(move)

    def mines_for(self, game: Game, first: Move, progress: Progress) -> Bytes:
        return game.mines_for(first, progress)

    def work(self, title: str, job: Callable[[Progress], _Result], finish: Callable[[_Result], object]) -> None:
        """Runs `job` on a thread and passes its result to `finish`. A progress dialog opens if the job is slow."""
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
        board = self.game.board
        near = self.cursor
        if self.game.is_over or not board.safe_left:
            return
        if self.hint:
            self.show_hint(self.hint.following())
        elif board.uncovered:
            has_safe_corners = self.game.setup.safe_corners
            self.work("Looking for a safe cell", lambda _: advise(board, near, has_safe_corners), self.show_hint)
        else:
            self.message = ("The first one is always safe",)

    def show_hint(self, hint: Advice) -> None:
        self.hint = hint
        self.message = ()
        self.cursor = hint.cell or self.cursor
        # Learning that a guess is needed counts as help too.
        self.game.was_helped = True

    def toggle_replay(self) -> None:
        if self.game.is_over:
            self.replay = None if self.replay else Replay(self.game)
            self.board_changed(None)
        else:
            self.message = ("A replay is for a finished game",)

    def replay_controls(self, replay: Replay) -> dict[str, Act]:
        return {
            " < ": partial(replay.step, False),
            " Play  " if replay.is_paused else " Pause ": replay.toggle_pause,
            " > ": partial(replay.step, True),
            f"x{replay.speed:g}".center(5): replay.next_speed,
            " Stop ": self.toggle_replay,
        }

    def steer_replay(self, replay: Replay, key: Key) -> bool:
        """Applies a key to the replay, and returns whether the key means anything there."""
        if key.name in ("left", "right"):
            replay.step(key.name == "right")
        elif key.is_repeat:
            return key.name in ("up", "down")
        elif key.name in ("up", "down"):
            replay.change_speed(1 if key.name == "up" else -1)
        elif key.name in ("space", "p"):
            replay.toggle_pause()
        elif key.name in ("escape", "v", "return"):
            self.toggle_replay()
        else:
            return False
        return True

    def pause(self) -> None:
        if not self.game.is_over:
            self.open(Pause())

    def show_help(self) -> None:
        self.open(Notice("Help", self.help_lines))

    def show_best_times(self) -> None:
        self.open(BestTimes(self.arcade, self.game.setup, self.game.identity))

    def save(self) -> bool:
        """Saves a game that is under way, or else removes its save. Returns False if it could not be saved."""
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
        notices = self.arcade.folder.notices
        if notices and not self.game.is_over:
            self.message = textwrap.wrap(notices[-1], self.message_width)
            notices.clear()
        self.game.clock.run(self.game.is_under_way and not self.is_paused)

    def tick(self) -> object:
        replay = self.replay
        if replay:
            replay.advance()
            if replay.done != self._moves_replayed:
                self.cursor = replay.position
                self._moves_replayed = replay.done
                self.board_changed(None)
            if replay.is_over:
                self.toggle_replay()
        return int(self.seconds), self.replay and self.replay.done

    def _new_game(self, setup: Setup) -> Game:
        game = Game(setup, self.arcade.new_seed(self._has_used_seed), self.engine)
        game.has_chosen_seed = self.arcade.seed is not None
        return game

    def _make_first_move(self, move: Move) -> None:
        """Lays the mines in the background and then makes the move. If a guess cannot be avoided, it asks first."""
        game = self.game

        def lay(progress: Progress) -> Bytes | GuessNeededError:
            try:
                return self.mines_for(game, move, progress)
            except GuessNeededError as error:
                return error

        def allow_guesses() -> None:
            game.setup = replace(game.setup, no_guess=False)
            self.play(move.action, move.position)

        def finish(result: Bytes | GuessNeededError) -> None:
            if isinstance(result, GuessNeededError):
                self.open(Question("No guessing", str(result), {"Allow guesses": allow_guesses, "Cancel": ignore}))
            else:
                self._has_used_seed = True
                self.arcade.tallies.count(game.setup, played=int(game.can_set_record))
                self._make_move(move, result)

        self.work("Laying the mines", lay, finish)

    def _make_move(self, move: Move, mines: Bytes | None = None) -> None:
        game = self.game
        change = game.play(move, mines)
        if not change:
            if move.action is Action.MARK and not game.is_over and not game.board.flags_left:
                self.message = ("No flags are left",)
            return
        if not (self.hint and move.action is Action.MARK):
            self.hint = None
            self.message = ()
        self.board_changed(change)
        if game.is_over:
            self._end_game()
        elif move.action is Action.MARK:
            self.arcade.sound("click")
        if time.monotonic() - self._saved_at > _SAVE_INTERVAL:
            self.save()

    def _end_game(self) -> None:
        game = self.game
        arcade = self.arcade
        is_won = game.board.status is Status.WON
        summary = game.summary()
        self.hint = None
        self.message = summary
        self.ended_at = time.monotonic()
        # The score is stored before its name is asked for, so that nothing can lose it.
        last_name = arcade.preferences.settings.name
        score = Score(game.identity, game.setup, game.clock.seconds, last_name, datetime.date.today())

        def named(name: str) -> None:
            arcade.leaderboard.enter(replace(score, name=name))
            arcade.preferences.change(name=name)
            self.show_best_times()

        if is_won and game.can_set_record:
            arcade.tallies.count(game.setup, won=1)
            place = arcade.leaderboard.enter(score)
            if place:
                self.open(Celebration(partial(self.open, NameEntry(place, summary, score.name, named))))
        self.save()
        tune_seconds = arcade.sound("win" if is_won else "lose")
        self.tune_ends_at = time.monotonic() + tune_seconds
