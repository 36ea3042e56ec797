"""Unfinished games. A save is the board as it stood some moves ago, and the moves since, which can then be undone."""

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
from tenliner.games.storage.folder import Count, DataFolder, Finite, Record, Seconds, as_record, without_unused

# More than any flat game takes, and few enough to play again at once.
_TURNS_KEPT = 2000
_PLANES = {"open": OPEN, "flagged": FLAGGED, "questioned": QUESTIONED}


@dataclass(frozen=True)
class Listed:
    """Enough of a save to choose it by."""

    file: str
    setup: Setup
    seconds: Seconds


class _Save(Struct):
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
    # Those that made no move that still stands.
    idle_clicks: Count = 0


class Saves:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def listed(self, game: str) -> list[Listed]:
        """The latest first."""
        names = self._folder.names("saves", f"{game}-")
        found = (self._folder.read(name, partial(_listed_from, name)) for name in names)
        return [save for save in found if save and save.setup.game == game]

    def keep(self, game: Game, view: Record) -> bool:
        """`view` is whatever the screen wants back, such as its camera."""
        grid, turns = game.board.grid, game.turns[-_TURNS_KEPT:]
        states = grid.inside(game.states_before(turns))
        mines = _packed(grid.inside(game.board.mines) != 0)
        planes = [_packed(states == state) for state in _PLANES.values()]
        moves = [(turn.move.action, turn.move.position, round(turn.seconds, 3)) for turn in turns]
        heading = as_record(game.setup), game.seed, game.clock.seconds, game.was_helped, view
        fields = *heading, mines, *planes, moves, game.clicks - len(turns)
        return self._folder.write(_file(game), without_unused(zip(_Save.__struct_fields__, fields, strict=True)))

    def load(self, listed: Listed, engine: Engine = INTERPRETED) -> tuple[Game, Record] | None:
        if loaded := self._folder.read(listed.file, partial(_game_from, engine)):
            loaded[0].identity = listed.file.removeprefix(f"saves/{listed.setup.game}-").removesuffix(".json")
        return loaded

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
    return grid.filled(np.unpackbits(np.frombuffer(data, np.uint8), count=grid.cell_count).reshape(grid.size[::-1]))


def _listed_from(file: str, record: Record) -> Listed:
    return convert({**record, "file": file}, Listed)


def _game_from(engine: Engine, record: Record) -> tuple[Game, Record]:
    save = convert(record, _Save)
    game = Game(save.setup, abs(save.seed), engine)
    board, grid = game.board, game.board.grid
    mines, states = _unpacked(save.mines, grid), grid.filled(COVERED, OUTSIDE)
    for name, state in _PLANES.items():
        np.maximum(states, _unpacked(getattr(save, name), grid) * np.uint8(state), out=states)
    game.restore(states, mines)
    for action, position, when in save.moves:
        move = Move(action, position)
        if not (change := game.play(move, mines)):
            raise ValueError("a move that cannot be made")
        game.turns[-1] = Turn(move, when, change)
    game.clock, game.was_helped = Clock(save.seconds), save.was_helped
    game.clicks += save.idle_clicks
    has_its_mines = np.count_nonzero(board.mines) == save.setup.mines or not board.uncovered
    if game.is_over or not has_its_mines or board.flags_left < 0 or (board.mines & (board.states == OPEN)).any():
        raise ValueError("a board that no game leads to")
    return game, save.view
