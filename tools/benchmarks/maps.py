"""Measures MAPs: Miner's sparse caves against the game's own DATA and decoder, and dense mazes in ever less room."""

import importlib


def main() -> None:
    # The tests have no types, so they are kept out of mypy's sight.
    tests = importlib.import_module("tests.language.test_maps")
    for name, text in zip(("MAP", "DATA"), tests.caves(), strict=True):
        seconds = max(tests.seconds_a_cave(tests.packed(text, 256)))
        length = tests.shortest(text, 256)
        print(f"{name:5}{length} characters with --smallest; otherwise {seconds:.1f} s a cave at most")
    mazes = importlib.import_module("tests.language.test_map_forms")
    uses = {"drawn": mazes.PRINTING, "read": mazes.READING, "both": f"{mazes.PRINTING}\n{mazes.READING}"}
    for name, use in uses.items():
        times = [f"{limit}: {mazes.seconds_a_maze(use, limit):.1f} s" for limit in (256, 120, 80)]
        length = tests.shortest(mazes.with_mazes(f"INPUT level\n{use}"), 256)
        smallest = mazes.seconds_a_maze(use, 256, smallest=True)
        print(f"a maze {name}, in lines of {'; '.join(times)}; with --smallest {length} characters, {smallest:.1f} s")


if __name__ == "__main__":
    main()
