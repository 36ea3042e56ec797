"""The generated games in Spectrum seconds. Give the path of Matthew Begg's Minesweeper tape to time his too."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence

import tenliner
from emulator_shim.addresses import ATTRIBUTES, DISPLAY_END
from tenliner.games.options import GameOptions
from tenliner.games.ten_liners import generate
from tools.pilot import Cell, Pilot

_SEEDS = range(1, 13)
_COVERED = 120


def _covered(pilot: Pilot) -> int:
    return sum(attribute & 0x7F == _COVERED for attribute in pilot.machine.memory[ATTRIBUTES:DISPLAY_END])


def _until_changed(pilot: Pilot, key: str, cell: Cell) -> float:
    before = pilot.look(cell)[0]
    pilot.tap(key)
    return pilot.wait_until(lambda: pilot.look(cell)[0] != before)


def _one_game(program: tenliner.Program, answers: Sequence[str], seed: int, times: dict[str, list[float]]) -> None:
    """A move or an uncovering lasts until the cursor flashes again."""
    pilot = Pilot(program, seed)
    pilot.type(*answers[:-1])
    pilot.tap(answers[-1])
    setting_up = pilot.wait_until(lambda: pilot.flashing() and pilot.is_waiting())
    times["to the first number"].append(setting_up + _until_changed(pilot, "u", pilot.flashing()[0]))
    pilot.wait_until(pilot.is_waiting)
    for key in ("RIGHT", "DOWN", "LEFT", "LEFT", "UP", "UP"):
        if not (cursor := pilot.flashing()):
            return
        pilot.tap(key)
        times["a cursor move"].append(pilot.wait_until(lambda: pilot.flashing() not in ([], cursor)))  # noqa: B023
        pilot.wait_until(pilot.is_waiting)
        covered = _covered(pilot)
        pilot.tap("u")
        seconds = pilot.wait_until(lambda: not pilot.flashing()) + pilot.wait_until(
            lambda: pilot.flashing() or pilot.is_waiting()
        )
        if pilot.flashing() and (opened := covered - _covered(pilot)):
            times["uncovering one number" if opened == 1 else "flood fill, a cell"].append(seconds / opened)


def _report(title: str, program: tenliner.Program, answers: Sequence[str]) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    for seed in _SEEDS:
        _one_game(program, answers, seed, times)
    print(title)
    for name, found in sorted(times.items()):
        print(f"  {name:24} mean {statistics.mean(found):6.2f}  worst {max(found):6.2f}  of {len(found)}")


def _time_begg(path: str) -> None:
    """His game lays its mines at the first U, redraws the window, and has no covered colour to count."""
    pilot = Pilot(tenliner.load(path))
    pilot.type("3", "5")
    pilot.tap("ENTER")
    setting_up = pilot.wait_until(
        lambda: len(pilot.flashing()) == 1 and pilot.flashing()[0][0] < 20 and pilot.is_waiting()
    )
    [cursor] = pilot.flashing()
    pilot.tap("u")
    first = pilot.wait_until(lambda: not pilot.flashing()) + pilot.wait_until(pilot.flashing)
    pilot.tap("RIGHT")
    move = pilot.wait_until(lambda: pilot.flashing() not in ([], [cursor]))
    print(
        f"Begg's Minesweeper, 35 mines\n  to the first number {setting_up + first:.2f}, a cursor move {move:.2f}, uncovering {first:.2f}"
    )


def main() -> None:
    minesweeper, minefield, three_d = (
        generate(name, GameOptions()).program for name in ("minesweeper", "minefield", "3d")
    )
    _report("Minesweeper, 35 mines", minesweeper, ["3", "5", "ENTER"])
    _report("Minefield, Easy", minefield, ["1"])
    _report("3D, 5x5x4 easy", three_d, ["5", "ENTER", "5", "ENTER", "4", "ENTER", "1", "ENTER"])
    _report("Minefield, Well Done", minefield, ["3"])
    for mines in ("84", "85", "169"):
        pilot = Pilot(minesweeper)
        pilot.type(*mines)
        pilot.tap("ENTER")
        print(f"Minesweeper, {mines} mines: ready in {pilot.wait_until(pilot.flashing):.2f}")
    for path in sys.argv[1:]:
        _time_begg(path)


if __name__ == "__main__":
    main()
