"""Whole-process `pack` of the shipped sources, three of which nearly fill EXTREME-256."""

import tempfile
from pathlib import Path

from tools.benchmarks.measuring import SOURCES, TENLINER, measure


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("lander", "minesweeper", "minefield", "3d"):
            print(f"{name:12}{measure([TENLINER, 'pack', SOURCES / f'{name}.ten', '-o', Path(folder, 'a.tap')])}")


if __name__ == "__main__":
    main()
