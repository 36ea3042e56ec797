"""Measures how much breakpoints and tracing slow down `run`, and times `test`."""

import tempfile
from pathlib import Path

from tools.benchmarks.measuring import SOURCES, TENLINER, measure

_SECONDS = 300
# This program is the worst case: its statements are the ROM's quickest, and two of three change a traced variable.
_BUSY = "DIM board(500): n = 0\nDO\n  n = n + 1: board(1) = n\nLOOP UNTIL n < 0\nPRINT board(1)"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "a.ten")
        source.write_text(_BUSY)
        for options in ("", "--break 5", "--trace n,board"):
            cost = measure([TENLINER, "run", source, "--headless", "--seconds", str(_SECONDS), *options.split()], 3)
            print(f"run {options:16} {_SECONDS / cost.seconds:4.0f} times real speed, {cost.megabytes:.0f} MB")
    print(f"test, on Minesweeper's own tests: {measure([TENLINER, 'test', SOURCES / 'minesweeper.ten'])}")


if __name__ == "__main__":
    main()
