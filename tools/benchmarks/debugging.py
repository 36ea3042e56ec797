"""A run that is watched, and `test`."""

import tempfile
from pathlib import Path

from tools.benchmarks.measuring import SOURCES, TENLINER, measure

_SECONDS, _TESTS = 300, 20
# Its statements are the ROM's shortest, and two of three change a traced variable.
_BUSY = "DIM board(500): n = 0\nDO\n  n = n + 1: board(1) = n\nLOOP UNTIL n < 0\nPRINT board(1)"
_TEST = """
TEST "a number counts mine {0}"
  DIM mine(last_cell + 33)
  cell = first_cell + 33: mine(cell + {0}) = 1
  count_mines
  ASSERT around = ({0} = 1)
END TEST
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "a.ten")
        source.write_text(_BUSY)
        for options in ("", "--break 5", "--trace n,board"):
            cost = measure([TENLINER, "run", source, "--headless", "--seconds", str(_SECONDS), *options.split()], 3)
            print(f"run {options:16} {_SECONDS / cost.seconds:4.0f} times real speed, {cost.megabytes:.0f} MB")
        for each in SOURCES.glob("*.ten"):
            Path(folder, each.name).write_text(each.read_text("utf-8").partition("\nTEST ")[0], "utf-8")
        source.write_text('INCLUDE "minesweeper.ten"\n' + "".join(map(_TEST.format, range(1, _TESTS + 1))))
        print(f"test, with {_TESTS} tests of Minesweeper: {measure([TENLINER, 'test', source])}")


if __name__ == "__main__":
    main()
