"""Reads a flat game from its screen."""

import string
from collections import Counter

import pytest

from emulator_shim.host.display import pygame
from tenliner.games.flood import COVERED, OPEN
from tenliner.games.options import Setup
from tenliner.games.ui.font import character_bitmap
from tools.hands import pixel_of

SWEEPER = Setup("minesweeper", (13, 13), 35, no_guess=True)
FIELD = Setup("minefield", (10, 10), 18, no_guess=True)
BOTH_GAMES = pytest.mark.parametrize("setup", [SWEEPER, FIELD], ids=lambda setup: setup.game)
_CHARACTERS = {character_bitmap(character)[:-1]: character for character in string.printable[:95] + "ëŁÉ"}


def text(screen):
    """The characters on the page. The last line of a cell is left out, as it may hold an underline."""
    return "\n".join("".join(_CHARACTERS.get(bytes(cell[:-1]), "?") for cell in row) for row in screen.page.bitmap)


def words(screen):
    return " ".join(text(screen).split())


def symbols(screen, positions):
    return {screen.tiles[position].symbol for position in positions}


def having_paper(screen, colour):
    return [position for position, tile in screen.tiles.items() if tile.paper == colour]


def colours_in(screen, position):
    """The colours of a cell's pixels in the window, the commonest first."""
    side = screen.layout.tile_side
    cell = screen.window.surface.subsurface(screen.layout.corners[position], (side, side))
    pixels = Counter(map(tuple, pygame.surfarray.array3d(cell).reshape(-1, 3).tolist()))
    return [colour for colour, _ in pixels.most_common()]


def wait(hands, skip_time, seconds=5):
    """Lets a tune or the celebration of a win come to its end."""
    skip_time(seconds)
    hands.settle()


def covered(screen, mines):
    board = screen.board
    return [each for each in board.grid.positions() if board.state(each) == COVERED and board.is_mine(each) == mines]


def win(screen, hands):
    while not screen.game.is_over:
        hands.click(pixel_of(screen, covered(screen, mines=False)[0]))


def number_beside_both_kinds(screen):
    board, mines, safe = screen.board, set(covered(screen, True)), set(covered(screen, False))
    for position in board.grid.positions():
        around = set(board.grid.neighbours(position))
        if board.state(position) == OPEN and around & mines and around & safe:
            return position, around & mines, around & safe
    raise AssertionError("the seed gives no such number")
