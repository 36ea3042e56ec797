"""Saves and loads unfinished games.

A save holds the board as it stood some moves ago, and the moves since then. Loading plays those moves again, so they
can still be undone.
"""

import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import Struct, convert
from numpy.typing import NDArray

from tenliner.games.board import Action, Move
from tenliner.games.clock import Clock
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import COVERED, FLAGGED, OPEN, OUTSIDE, QUESTIONED
from tenliner.games.game import Game, Turn
from tenliner.games.grid import Bytes, Grid, Position
from tenliner.games.options import Setup
from tenliner.games.storage.folder import DataFolder
from tenliner.games.storage.records import Count, Finite, Record, Seconds, record_with_setup

# A save keeps this many moves. That is more than any flat game takes, and few enough to play again at once.
_TURNS_KEPT = 2000


@dataclass(frozen=True)
class Listed:
    """An entry in the list of saves, which has enough for the player to choose by."""

    file: str
    setup: Setup
    seconds: Seconds


class _Save(Struct, omit_defaults=True):
    """The fields of a save's file. Each `bytes` field has one bit for each cell, compressed."""

    setup: Setup
    seed: int
    seconds: Seconds
    was_helped: bool
    view: Record
    mines: bytes
    open: bytes
    flagged: bytes
    questioned: bytes
    moves: list[tuple[Action, Position, Finite]]
    # This counts the clicks that are not among `moves`. It is left out of the file when it is 0.
    idle_clicks: Count = 0
    has_chosen_seed: bool = False


class Saves:
    """The unfinished games in a data folder."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def listed(self, game: str) -> list[Listed]:
        """Returns the saves of one of the three games, the latest first."""
        names = self._folder.names("saves", f"{game}-")
        saves = (self._folder.read(name, partial(_listed_from, name)) for name in names)
        return [save for save in saves if save and save.setup.game == game]

    def keep(self, game: Game, view: Record) -> bool:
        """Saves a game, and returns whether that worked. `view` is what the screen wants back, such as its camera."""
        grid = game.board.grid
        turns = game.turns[-_TURNS_KEPT:]
        states = grid.inside(game.states_before(turns))
        save = _Save(
            setup=game.setup,
            seed=game.seed,
            seconds=game.clock.seconds,
            was_helped=game.was_helped,
            view=view,
            mines=_packed(grid.inside(game.board.mines) != 0),
            open=_packed(states == OPEN),
            flagged=_packed(states == FLAGGED),
            questioned=_packed(states == QUESTIONED),
            moves=[(turn.move.action, turn.move.position, round(turn.seconds, 3)) for turn in turns],
            idle_clicks=game.clicks - len(turns),
            has_chosen_seed=game.has_chosen_seed,
        )
        return self._folder.write(_file(game), record_with_setup(save))

    def load(self, listed: Listed, engine: Engine = INTERPRETED) -> tuple[Game, Record] | None:
        """Returns the game and its view, or None if the file cannot be used."""
        loaded = self._folder.read(listed.file, partial(_game_from, engine))
        if not loaded:
            return None
        game, view = loaded
        game.identity = listed.file.removeprefix(f"saves/{listed.setup.game}-").removesuffix(".json")
        return game, view

    def discard(self, save: Game | Listed) -> None:
        self._folder.remove(_file(save) if isinstance(save, Game) else save.file)


def _file(game: Game) -> str:
    return f"saves/{game.setup.game}-{game.identity}.json"


def _packed(bits: NDArray[np.bool_]) -> bytes:
    return zlib.compress(np.packbits(bits).tobytes(), 3)


def _unpacked(packed: bytes, grid: Grid) -> Bytes:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(packed, grid.cell_count)
    if not unpacker.eof or len(data) != (grid.cell_count + 7) // 8:
        raise ValueError("the wrong number of cells")
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=grid.cell_count)
    return grid.filled(bits.reshape(grid.size[::-1]))


def _listed_from(file: str, record: Record) -> Listed:
    return convert({**record, "file": file}, Listed)


def _game_from(engine: Engine, record: Record) -> tuple[Game, Record]:
    """Rebuilds a game from its record. Raises ValueError for a record that no real game can have written."""
    save = convert(record, _Save)
    game = Game(save.setup, abs(save.seed), engine)
    board = game.board
    grid = game.board.grid
    mines = _unpacked(save.mines, grid)
    states = grid.filled(COVERED, OUTSIDE)
    for packed, state in ((save.open, OPEN), (save.flagged, FLAGGED), (save.questioned, QUESTIONED)):
        np.maximum(states, _unpacked(packed, grid) * np.uint8(state), out=states)
    game.restore(states, mines)
    for action, position, seconds in save.moves:
        move = Move(action, position)
        change = game.play(move, mines)
        if not change:
            raise ValueError("a move that cannot be made")
        game.turns[-1] = Turn(move, seconds, change)
    game.clock = Clock(save.seconds)
    game.was_helped = save.was_helped
    game.has_chosen_seed = save.has_chosen_seed
    game.clicks += save.idle_clicks
    has_its_mines = np.count_nonzero(board.mines) == save.setup.mines or not board.uncovered
    has_open_mine = (board.mines & (board.states == OPEN)).any()
    if game.is_over or not has_its_mines or board.flags_left < 0 or has_open_mine:
        raise ValueError("a board that no game leads to")
    return game, save.view
