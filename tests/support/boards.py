from tenliner.games.board import Board
from tenliner.games.engine import INTERPRETED


def board_with(rules, size, mines, engine=INTERPRETED):
    positions = set(mines)
    board = Board(rules, size, len(positions), engine)
    board.lay(board.grid.marked(positions))
    return board
