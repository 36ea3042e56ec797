"""`tenliner play` and `tenliner scores` as processes, and in a real window."""

import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest

from emulator_shim.machine.rom import glyph
from tenliner.games import ten_liners
from tenliner.games.board import Action, Move
from tenliner.games.flat.layout import NEEDS, Layout
from tenliner.games.flood import COVERED
from tenliner.games.game import Game
from tenliner.games.options import GameOptions, Setup
from tenliner.games.storage.saves import Saves
from tenliner.games.storage.scores import Leaderboard
from tenliner.games.ui.window import CellGrid

PLAY = [sys.executable, "-m", "tenliner", "play"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--mines 5", "name the game"),
        ("minefield --size 20by12", "such as 20x12"),
        ("minesweeper --mines 170", "1 to 169 mines"),
        ("minesweeper --basic --no-guess", "native games"),
        ("minesweeper --mines 167 --no-guess", "every board needs a guess"),
        ("3d --size 6x6x2 --mines 5 --no-guess", "multiple of 2"),
    ],
)
def test_wrong_options_are_refused_with_the_reason(cli, arguments, reason):
    result = cli("play", *arguments.split())
    assert (result.exit_code, reason in result.output) == (2, True)


def test_scores_says_so_when_there_are_none(cli, data_path):
    assert "no times yet" in cli("scores").output
    assert not data_path.exists()


def test_without_a_display_it_says_so():
    environment = {**os.environ, "SDL_VIDEODRIVER": "x11", "DISPLAY": ""}
    result = subprocess.run(PLAY, env=environment, capture_output=True, text=True)
    assert (result.returncode, "cannot open a window" in result.stderr) == (2, True)


def test_the_flat_games_do_without_numba_and_the_rules_without_pygame():
    rules = "import tenliner.games.solver.hints, tenliner.games.replay, tenliner.games.storage.saves"
    lacks = "assert {!r} not in sys.modules".format
    code = f"import sys; {rules}; {lacks('pygame')}; import tenliner.games.launch; {lacks('numba')}"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("setup", [Setup("minesweeper", (13, 13), 10), Setup("minefield", (10, 10), 18)])
def test_a_real_mouse_wins_a_resumed_game_in_a_real_window(x_display, folder, setup):
    def xdotool(*arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=x_display, check=True, timeout=30, capture_output=True, text=True).stdout

    game = Game(setup, 7)
    game.play(Move(Action.UNCOVER, (0, 0)))
    assert Saves(folder).keep(game, {})
    with subprocess.Popen([*PLAY, setup.game], env=x_display) as process:
        try:
            xdotool("search", "--sync", "--onlyvisible", "--class", ".", "windowfocus", "--sync", "sleep", 0.5)
            geometry = xdotool("getwindowfocus", "getwindowgeometry", "--shell")
            left, top, width, height = map(int, re.findall(r"^(?:X|Y|WIDTH|HEIGHT)=(\d+)", geometry, re.MULTILINE))
            clicks = []
            for position, (x, y) in Layout(CellGrid(NEEDS, (width, height)), setup.size).corners.items():
                if game.board.state(position) == COVERED and not game.board.is_mine(position):
                    game.play(Move(Action.UNCOVER, position))
                    clicks += ["mousemove", left + x + 9, top + y + 9, "click", "--delay", 5, 1]
            xdotool("key", "space", *clicks)
            deadline = time.monotonic() + 30
            while not Leaderboard(folder).best(setup) and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            # SDL takes this signal as the window's close button.
            process.terminate()
    assert (process.returncode, len(Leaderboard(folder).best(setup))) == (0, 1)


def test_in_a_ten_liners_window_esc_pauses_and_f1_shows_its_keys(monkeypatch):
    from emulator_shim.host.display import pygame
    from emulator_shim.host.player import WindowPlayer

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(WindowPlayer, "play", lambda player: players.append(player))
    players = []
    ten_liners.play("minefield", GameOptions(), 1, print)
    [player] = players
    machine, shown = player._machine, []
    monkeypatch.setattr(player._window, "show", shown.append)

    def press(*keys):
        for key in keys:
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, mod=0, unicode=""))
        before = machine.frame
        for _ in range(100):
            player.turn()
        return machine.frame > before

    assert [press(), press(pygame.K_ESCAPE), press(pygame.K_ESCAPE), press(pygame.K_F1)] == [True, False, True, False]
    rows = shown[-1][24:-24, 32:-32].reshape(24, 8, 32, 8).swapaxes(1, 2) == 15
    letters = {glyph(chr(code)): chr(code) for code in range(32, 127)}
    assert "Tab F   Arrow or flag" in "".join(
        letters.get(np.packbits(cell).tobytes(), "?") for row in rows for cell in row
    )
    assert press(pygame.K_x, pygame.K_LSHIFT, pygame.K_SPACE) and not machine.reports
    pygame.display.quit()
