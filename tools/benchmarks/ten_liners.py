"""Times the generated games in Spectrum seconds. Give the path of Matthew Begg's Minesweeper tape to time that too."""

import random
import statistics
import sys
from collections import defaultdict

import tenliner
from tenliner.games.art import covered_picture
from tenliner.games.options import GameOptions
from tenliner.games.ten_liners import generate
from tools.pilot import Pilot

_STEPS_A_GAME = 12
# Games are played until every figure has this many samples, up to a limit.
_SAMPLES = 20
_MOST_GAMES = 60
_FIRST = "to the first number"
_MOVE = "a cursor move"
_NUMBER = "uncovering one number"
_FLOOD = "flood fill, a cell"
_GAMES = (
    ("Minesweeper, 35 mines", "minesweeper", "3 5 ENTER"),
    ("Minesweeper, 10 mines", "minesweeper", "1 0 ENTER"),
    ("Minefield, Easy", "minefield", "1"),
    ("Minefield, Well Done", "minefield", "3"),
    ("3D, 5x5x4 easy", "3d", "1 1"),
    ("3D, 7x7x3 hard", "3d", "3 3"),
)


def _start(pilot: Pilot, answers: str) -> float:
    """Answers a game's questions, and returns the seconds from the last key until the cursor is ready."""
    *first, last = answers.split()
    pilot.type(*first)
    pilot.tap(last)
    return pilot.wait_until(lambda: pilot.flashing() and pilot.is_waiting())


def _move(pilot: Pilot, key: str) -> float | None:
    """Returns the seconds until another cell flashes, or None if the cursor is at an edge."""
    cursor = pilot.flashing()
    end = pilot.machine.seconds + 1
    pilot.tap(key)
    seconds = pilot.wait_until(lambda: pilot.flashing() not in ([], cursor) or pilot.machine.seconds > end)
    pilot.wait_until(pilot.is_waiting)
    return None if pilot.flashing() == cursor else seconds


def _uncover(pilot: Pilot) -> tuple[float, float]:
    """Returns the seconds until the cell changes, and those until the cursor flashes again or the game is over."""
    [cell] = pilot.flashing()
    before = pilot.look(cell)[0]
    pilot.tap("u")
    shown = pilot.wait_until(lambda: pilot.look(cell)[0] != before)
    return shown, shown + pilot.wait_until(lambda: pilot.flashing() or pilot.is_waiting())


def _one_game(program: tenliner.Program, tile: bytes, answers: str, seed: int, times: dict[str, list[float]]) -> None:
    """Uncovers cells along a random walk. The first uncovering may lay the mines, so it counts towards the start."""
    pilot = Pilot(program, seed)
    walk = random.Random(seed)
    times[_FIRST].append(_start(pilot, answers) + _uncover(pilot)[0])
    for _ in range(_STEPS_A_GAME):
        pilot.wait_until(pilot.is_waiting)
        if not pilot.flashing():
            return
        for key in [walk.choice(("LEFT", "RIGHT", "UP", "DOWN"))] * 3:
            seconds = _move(pilot, key)
            if seconds:
                times[_MOVE].append(seconds)
        if pilot.look(pilot.flashing()[0])[0] == tile:
            covered = pilot.count(tile)
            _, seconds = _uncover(pilot)
            if pilot.flashing():
                opened = covered - pilot.count(tile)
                times[_NUMBER if opened == 1 else _FLOOD].append(seconds / opened)


def _report(title: str, program: tenliner.Program, tile: bytes, answers: str) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    for seed in range(1, _MOST_GAMES + 1):
        _one_game(program, tile, answers, seed, times)
        if min(len(times[name]) for name in (_FIRST, _MOVE, _NUMBER, _FLOOD)) >= _SAMPLES:
            break
    print(title)
    for name, samples in times.items():
        if samples:
            print(f"  {name:24} mean {statistics.mean(samples):6.2f}  worst {max(samples):6.2f}  of {len(samples)}")


def _first_press(pilot: Pilot) -> float:
    _start(pilot, "3 1")
    return _uncover(pilot)[1]


def _time_begg(path: str) -> None:
    """Times Begg's game. It lays its mines at the first U, and its question has a flashing cursor of its own."""
    pilot = Pilot(tenliner.load(path))
    pilot.type("3", "5")
    pilot.tap("ENTER")
    setting_up = pilot.wait_until(
        lambda: len(pilot.flashing()) == 1 and pilot.flashing()[0][0] < 20 and pilot.is_waiting()
    )
    shown, _ = _uncover(pilot)
    pilot.wait_until(pilot.is_waiting)
    print("Begg's Minesweeper, 35 mines")
    print(f"  {_FIRST:24} {setting_up + shown:6.2f}")
    print(f"  {_MOVE:24} {_move(pilot, 'RIGHT'):6.2f}")
    print(f"  {_NUMBER:24} {_uncover(pilot)[1]:6.2f}")


def main() -> None:
    programs = {name: generate(name, GameOptions()).program for name in ("minesweeper", "minefield", "3d")}
    for title, name, answers in _GAMES:
        _report(title, programs[name], covered_picture(name), answers)
    for mines in (85, 112, 113, 169):
        seconds = _start(Pilot(programs["minesweeper"]), " ".join([*str(mines), "ENTER"]))
        print(f"Minesweeper, {mines} mines: ready in {seconds:.2f}")
    pilots = (Pilot(programs["3d"], seed) for seed in range(_MOST_GAMES))
    print(f"3D, 7x7x3 easy: the longest first press takes {max(map(_first_press, pilots)):.1f}")
    for path in sys.argv[1:]:
        _time_begg(path)


if __name__ == "__main__":
    main()
