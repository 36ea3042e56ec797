"""Unfinished games. A save is the board as it stood some moves ago, and the moves since, which can then be undone."""

import base64
import zlib
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from tenliner.games.board import Action, Move
from tenliner.games.clock import Clock
from tenliner.games.engine import INTERPRETED, Engine
from tenliner.games.flood import COVERED, FLAGGED, OPEN, OUTSIDE, QUESTIONED
from tenliner.games.game import Game, Turn
from tenliner.games.grid import Bytes, Grid
from tenliner.games.options import Setup
from tenliner.games.storage.folder import DataFolder, Record, checked, field, setup_from

# More than any flat game takes, and few enough to play again at once.
_TURNS_KEPT = 2000
_PLANES = {"open": OPEN, "flagged": FLAGGED, "questioned": QUESTIONED}


@dataclass(frozen=True)
class Listed:
    """Enough of a save to choose it by."""

    file: str
    setup: Setup
    seconds: float


class Saves:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def listed(self, game: str) -> list[Listed]:
        """The latest first."""
        found = {name: self._folder.read(name, _heading_from) for name in self._folder.names("saves", f"{game}-")}
        return [Listed(name, *heading) for name, heading in found.items() if heading and heading[0].game == game]

    def keep(self, game: Game, view: Record) -> bool:
        """`view` is whatever the screen wants back, such as its camera."""
        grid, turns = game.board.grid, game.turns[-_TURNS_KEPT:]
        states = grid.inside(game.states_before(turns))
        record = {
            "setup": asdict(game.setup),
            "seed": game.seed,
            "seconds": game.clock.seconds,
            "was_helped": game.was_helped,
            "view": view,
            "mines": _packed(grid.inside(game.board.mines) != 0),
            **{name: _packed(states == state) for name, state in _PLANES.items()},
            "moves": [[turn.move.action.value, turn.move.position, round(turn.seconds, 3)] for turn in turns],
        }
        return self._folder.write(_file(game), record)

    def load(self, listed: Listed, engine: Engine = INTERPRETED) -> tuple[Game, Record] | None:
        loaded = self._folder.read(
            listed.file, lambda record: (_game_from(record, engine), field(record, "view", dict))
        )
        if loaded:
            loaded[0].identity = listed.file.removeprefix(f"saves/{listed.setup.game}-").removesuffix(".json")
        return loaded

    def discard(self, save: Game | Listed) -> None:
        self._folder.remove(_file(save) if isinstance(save, Game) else save.file)


def _file(game: Game) -> str:
    return f"saves/{game.setup.game}-{game.identity}.json"


def _packed(bits: NDArray[np.bool_]) -> str:
    return base64.b64encode(zlib.compress(np.packbits(bits).tobytes(), 3)).decode()


def _unpacked(text: str, grid: Grid) -> Bytes:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(base64.b64decode(text), grid.cell_count)
    if not unpacker.eof or len(data) != (grid.cell_count + 7) // 8:
        raise ValueError("the wrong number of cells")
    return grid.filled(np.unpackbits(np.frombuffer(data, np.uint8), count=grid.cell_count).reshape(grid.size[::-1]))


def _heading_from(record: Record) -> tuple[Setup, float]:
    if (seconds := field(record, "seconds", float)) < 0:
        raise ValueError("a time before the start")
    return setup_from(record["setup"]), seconds


def _game_from(record: Record, engine: Engine) -> Game:
    setup, seconds = _heading_from(record)
    game = Game(setup, abs(field(record, "seed", int)), engine)
    board, grid = game.board, game.board.grid
    mines, states = _unpacked(record["mines"], grid), grid.filled(COVERED, OUTSIDE)
    for name, state in _PLANES.items():
        np.maximum(states, _unpacked(record[name], grid) * np.uint8(state), out=states)
    game.restore(states, mines)
    for action, position, when in record["moves"]:
        move = Move(Action(action), tuple(checked(along, int) for along in position))
        if not (change := game.play(move, mines)):
            raise ValueError("a move that cannot be made")
        game.turns[-1] = Turn(move, checked(when, float), change)
    game.clock, game.was_helped = Clock(seconds), field(record, "was_helped", bool)
    has_its_mines = np.count_nonzero(board.mines) == setup.mines or not board.uncovered
    if game.is_over or not has_its_mines or board.flags_left < 0 or (board.mines & (board.states == OPEN)).any():
        raise ValueError("a board that no game leads to")
    return game
