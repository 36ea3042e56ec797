"""Has every compiled loop run once. The first time ever that compiles them; later it loads them."""

from tenliner.games.board import Action, Move
from tenliner.games.compiled import COMPILED
from tenliner.games.game import Game
from tenliner.games.hints import find_hint
from tenliner.games.layout import Progress, lay_mines
from tenliner.games.options import Setup
from tenliner.games.storage.settings import Settings
from tenliner.games.three_d.camera import Camera
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.scene import Contents, Scene
from tenliner.games.three_d.schemes import scheme_called
from tenliner.games.three_d.view import Box


def warm_up(progress: Progress) -> None:
    """The fractions are each step's share of a first compilation."""
    size, corner, settings = (6, 6, 6), (0, 0, 0), Settings()
    game = Game(Setup("3d", size, 20, no_guess=True), 0, COMPILED)
    board = game.board
    board.fewest_clicks()
    progress(0.1)
    game.play(Move(Action.UNCOVER, corner), lay_mines(game.setup, corner, 0, COMPILED, lambda _: None))
    progress(0.5)
    find_hint(board, corner)
    progress(0.6)
    contents = Contents(board.grid, looks_of(board, settings, None, corner), Box(corner, size))
    Scene(contents, Camera.whole_grid(size), scheme_called(settings.scheme), (1, 1)).pick((0, 0))
