"""Measures the flat games in a real window: their start, a click, their idle load, and boards without guesses."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from emulator_shim.host.display import pygame
from tenliner.games.flat.flat_game import FlatGame
from tenliner.games.flood import COVERED
from tenliner.games.launch import open_game
from tenliner.games.mine_laying import GuessNeededError, lay_mines
from tenliner.games.options import Setup
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.screen import Screen
from tools.benchmarks.measuring import measure, virtual_screen
from tools.hands import Hands, pixel_of

# This script runs the real command, and exits as soon as a frame is on the screen with no work pending.
_UNTIL_FIRST_FRAME = """
import os
from tenliner.cli import main
from tenliner.games.ui.screen import Screen
from tenliner.games.ui.work import Work
step = Screen.step
Screen.step = lambda screen: step(screen) or isinstance(screen.dialog, Work) or os._exit(0)
main()
"""
_IDLE_SECONDS = 5


@contextmanager
def own_screen_and_data() -> Iterator[None]:
    """Gives this process and its children a virtual screen and an empty data folder."""
    with tempfile.TemporaryDirectory() as folder, virtual_screen() as environment:
        os.environ.update(environment, TENLINER_DATA=folder)
        try:
            yield
        finally:
            pygame.quit()


def report_start(*arguments: str) -> None:
    cost = measure([sys.executable, "-c", _UNTIL_FIRST_FRAME, "play", *arguments])
    print(f"first frame of `play {' '.join(arguments)}`: {cost}, {cost.cpu_seconds:.3f} s of CPU")


def idle_share(screen: Screen) -> float:
    """Returns the share of a core that the game uses while nobody touches it. This closes the game."""
    pygame.time.set_timer(pygame.QUIT, 1000 * _IDLE_SECONDS, loops=1)
    start = time.process_time()
    screen.run()
    return (time.process_time() - start) / _IDLE_SECONDS


def milliseconds(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return 1000 * (time.perf_counter() - start)


def _boards_without_guesses() -> None:
    expert = Setup("minefield", (30, 16), 99, no_guess=True)
    times = [milliseconds(partial(lay_mines, expert, (seed % 30, seed % 16), seed)) for seed in range(300)]
    print(f"no-guess 30x16, 99 mines: mean {statistics.mean(times):.1f} ms, worst {max(times):.0f} ms of {len(times)}")
    tatham = shutil.which("sgt-mines", path=os.environ["PATH"] + os.pathsep + "/usr/games")
    if tatham:
        cost = measure([tatham, "--generate", "500", "30x16n99"], 1)
        print(f"  Simon Tatham's Mines: mean {1000 * cost.seconds / 500:.1f} ms")
    slowest = 0.0
    refused = []
    for mines in range(150, 495, 23):
        start = time.perf_counter()
        try:
            lay_mines(Setup("minefield", (31, 16), mines, no_guess=True), (15, 8), 0)
        except GuessNeededError:
            refused.append(mines)
        slowest = max(slowest, time.perf_counter() - start)
    print(f"crowded 31x16, 150 to 472 mines: slowest answer {slowest:.2f} s; none found for {refused or 'no count'}")


def _clicks_and_idling() -> None:
    arcade = Arcade(print, seed=1)
    screen = open_game(arcade, "minefield", Setup("minefield", (31, 16), 90))
    assert isinstance(screen, FlatGame)
    hands = Hands(screen)
    board = screen.board
    times = []
    for position in board.grid.positions():
        if board.state(position) == COVERED and not board.is_mine(position) and board.safe_left > 100:
            hands.press(pixel_of(screen, position))
            before = screen.tiles
            times.append(milliseconds(partial(hands.release, pixel_of(screen, position))))
            assert screen.tiles != before
    print(f"a click to its frame: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms of {len(times)}")
    arcade.sound("click")
    print(f"idle, with the clock running and the sound device open: {idle_share(screen):.1%} of a core")


def main() -> None:
    with own_screen_and_data():
        for arguments in ((), ("minesweeper",), ("minefield",)):
            report_start(*arguments)
        _clicks_and_idling()
        _boards_without_guesses()


if __name__ == "__main__":
    main()
