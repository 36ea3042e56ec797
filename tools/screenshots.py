"""Makes the manual's pictures by playing the games: `python -m tools.screenshots [FOLDER]`."""

import itertools
import math
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import basic_src
from emulator_shim.host.display import pygame
from emulator_shim.machine.screen import PALETTE, Picture
from emulator_shim.tracing.capture import picture_of
from tenliner.games.art import covered_picture
from tenliner.games.board import Action
from tenliner.games.clock import Clock
from tenliner.games.flat.launcher import Launcher
from tenliner.games.flat.minefield import Minefield
from tenliner.games.flat.minesweeper import Minesweeper
from tenliner.games.flood import COVERED, OPEN
from tenliner.games.grid import Position
from tenliner.games.options import GameOptions, Setup
from tenliner.games.solver.hints import find_hint
from tenliner.games.ten_liners import generate
from tenliner.games.three_d.screen import ThreeD
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.game_screen import GameScreen
from tenliner.workbench.io.load import open_file
from tenliner.workbench.running.run import start_machine
from tools.hands import Hands, pixel_of
from tools.pilot import Pilot
from tools.rickrack_pilot import RickrackPilot

# The 3D camera has come to rest after this many seconds.
_GLIDE = 0.6
_RICKRACK_TITLE_SECONDS = 8
# Each ten-liner has the answers to its questions, and the fewest cells that its first click must open.
_TEN_LINERS = {"minesweeper": ("2 5 ENTER", 60), "minefield": ("2", 60), "3d": ("3 2", 50)}


def _save(path: Path) -> None:
    surface = pygame.display.get_surface()
    assert surface
    Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")).save(path, optimize=True)


def _play_by_logic(screen: GameScreen, first: Position, moves: int) -> None:
    """Uncovers up to `moves` safe cells, flags the mines that single numbers give away, and sets a likely time."""
    board = screen.game.board
    screen.play(Action.UNCOVER, first)
    for _ in range(moves):
        hint = find_hint(board, first)
        if hint:
            screen.play(Action.UNCOVER, hint.safe)
    for position in board.grid.positions():
        closed = [neighbour for neighbour in board.grid.neighbours(position) if board.state(neighbour) != OPEN]
        if board.state(position) == OPEN and len(closed) == board.number(position):
            for mine in closed:
                if board.state(mine) == COVERED:
                    screen.play(Action.MARK, mine)
    screen.game.clock = Clock(20 + 2 * moves)


def _flat_games(folder: Path) -> None:
    Hands(Launcher())
    _save(folder / "launcher.png")
    screen: GameScreen = Minesweeper(Arcade(print, 4), Setup("minesweeper", (13, 13), 35, no_guess=True))
    _play_by_logic(screen, (3, 4), 18)
    hands = Hands(screen)
    hands.keys("i")
    while screen.hint and not screen.hint.reason.letters:
        hands.keys("u i")
    _save(folder / "minesweeper.png")
    screen = Minefield(Arcade(print, 4), Setup("minefield", (31, 16), 90, no_guess=True))
    _play_by_logic(screen, (8, 8), 70)
    Hands(screen)
    _save(folder / "minefield.png")
    screen = Minesweeper(Arcade(print, 2), Setup("minesweeper", (13, 13), 40, opens_area=True))
    _play_by_logic(screen, (6, 6), 169)
    Hands(screen).keys("i")
    _save(folder / "chances.png")


def _three_d(folder: Path) -> None:
    screen = ThreeD(Arcade(print, 3), Setup("3d", (6, 6, 6), 20, no_guess=True))
    hands = Hands(screen)
    _play_by_logic(screen, (5, 0, 0), 10)
    board = screen.board
    hands.settle()
    scene = screen.scene()
    numbers = [cell for cell in board.grid.positions() if board.state(cell) == OPEN and scene.shows(cell)]
    hands.move((0, 0))
    _save(folder / "3d.png")
    hands.move(pixel_of(screen, min(numbers, key=lambda cell: math.dist(cell, (4, 2, 2)))))
    _save(folder / "3d-neighbours.png")
    hands.move((0, 0))
    hands.keys("3 q q t")
    hands.wait(_GLIDE)
    _save(folder / "3d-slice.png")


def _ten_liners(folder: Path) -> None:
    pictures = []
    for name, (answers, least_opened) in _TEN_LINERS.items():
        program = generate(name, GameOptions()).program
        for seed in itertools.count(1):
            pilot = Pilot(program, seed)
            pilot.type(*answers.split())
            covered = pilot.count(covered_picture(name))
            pilot.type("u")
            if covered - pilot.count(covered_picture(name)) >= least_opened:
                break
        pilot.wait(1)
        pictures.append(picture_of(pilot.machine))
    _save_side_by_side(pictures, folder / "ten-liners.png")


def _rickrack(folder: Path) -> None:
    program = open_file(str(Path(basic_src.FOLDER, "rickrack.ten"))).program
    title = start_machine(program)
    while title.seconds < _RICKRACK_TITLE_SECONDS:
        title.run_frame()
    pilot = RickrackPilot(program, shortest_run=2, slips=0.1)
    busiest = picture_of(pilot.machine)
    most_stitches = 0
    while not pilot.is_over():
        pilot.start_needle()
        while pilot.next_step():
            if pilot.stitches() > most_stitches:
                most_stitches = pilot.stitches()
                busiest = picture_of(pilot.machine)
            pilot.steer()
    _save_side_by_side([picture_of(title), busiest, picture_of(pilot.machine)], folder / "rickrack.png")


def _save_side_by_side(pictures: list[Picture], path: Path) -> None:
    Image.fromarray(np.array(PALETTE, np.uint8)[np.hstack(pictures)]).save(path, optimize=True)


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "pictures"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(TENLINER_DATA=data, SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        _flat_games(folder)
        _three_d(folder)
    _ten_liners(folder)
    _rickrack(folder)


if __name__ == "__main__":
    main()
