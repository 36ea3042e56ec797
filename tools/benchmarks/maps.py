"""Miner's seven caves as a MAP, and as the DATA with its decoder that the game has."""

import importlib


def main() -> None:
    # The tests have no types, so they are kept out of mypy's sight.
    tests = importlib.import_module("tests.language.test_maps")
    for name, text in zip(("MAP", "DATA"), tests.caves(), strict=True):
        seconds = max(tests.seconds_a_cave(tests.packed(text, 256)))
        print(
            f"{name:5}{tests.shortest(text, 256)} characters with --smallest; otherwise {seconds:.1f} s a cave at most"
        )


if __name__ == "__main__":
    main()
