"""How far players of three skills get in Rickrack: `python -m tools.benchmarks.rickrack [NAME=VALUE...]`."""

import re
import sys
from pathlib import Path
from statistics import mean

import basic_src
from tenliner.workbench.io.load import open_file
from tools.rickrack_pilot import RickrackPilot

_GAMES = 8
# Each player has the fewest steps between turns, and the share of turns that come late.
_PLAYERS = {"beginner": (3, 0.35), "practised": (2, 0.2), "expert": (2, 0.03)}


def main() -> None:
    defines = dict(argument.split("=", 1) for argument in sys.argv[1:])
    # The pilot goes by steps, so it plays the unpacked build just as it plays the tape.
    program = open_file(str(Path(basic_src.FOLDER, "rickrack.ten")), defines=defines).program
    for name, (shortest_run, slips) in _PLAYERS.items():
        cloths = []
        scores = []
        for seed in range(1, _GAMES + 1):
            pilot = RickrackPilot(program, seed, shortest_run=shortest_run, slips=slips)
            while not pilot.is_over():
                pilot.sew()
            finished, _, score, _ = map(int, re.findall(r"\d+", " ".join(pilot.text())))
            cloths.append(finished)
            scores.append(score)
        print(f"{name}: cloths finished {sorted(cloths)}, mean score {mean(scores):.0f}")


if __name__ == "__main__":
    main()
