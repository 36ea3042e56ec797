"""The programs that the optimiser is measured on, and the figures of one packing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tenliner import Program
from tenliner.contest.categories import MAX_LINES, smallest_category
from tenliner.contest.counting import line_length
from tenliner.packer.cost.effort import NORMAL
from tenliner.packer.driver.options import Options
from tenliner.workbench.document import Document
from tenliner.workbench.packing.pack import named_category, pack
from tenliner.workbench.verify.check import PackingCheck
from tools.benchmarks.measuring import SOURCES
from tools.timing import seconds_for

_FOLDER = SOURCES.parent / "tests" / "support" / "games"
GAMES = sorted(path for path in _FOLDER.iterdir() if path.suffix in (".ten", ".bas"))
# The Minesweepers are timed on these games, which the packer has not seen. Each has a flood, flags and moves.
MINESWEEPER_GAMES = {
    SOURCES / "minesweeper.ten": (
        "2 0 ENTER LEFT LEFT LEFT UP UP u LEFT LEFT DOWN DOWN m m u RIGHT UP UP u LEFT LEFT DOWN u",
        "1 5 ENTER RIGHT RIGHT RIGHT UP UP u LEFT LEFT LEFT UP UP m m u RIGHT DOWN u LEFT LEFT LEFT DOWN u",
    ),
    SOURCES / "minefield.ten": (
        "1 LEFT UP u RIGHT RIGHT DOWN DOWN m m m u LEFT LEFT UP UP u RIGHT RIGHT RIGHT UP UP u",
        "2 RIGHT DOWN u LEFT LEFT LEFT DOWN DOWN m m m u RIGHT RIGHT RIGHT UP UP u LEFT LEFT DOWN u",
    ),
    SOURCES / "3d.ten": (
        "2 1 LEFT LEFT LEFT UP u LEFT LEFT LEFT UP UP m m u RIGHT RIGHT DOWN DOWN a u",
        "4 7 5 2 1 LEFT LEFT LEFT UP UP u LEFT LEFT DOWN m m u RIGHT RIGHT DOWN DOWN a u",
    ),
}


class Figures(NamedTuple):
    # How many times as fast the packed program is, and its length in characters.
    speed: float
    length: int
    # The names of the passes that have changed it.
    passes: frozenset[str]


def length_of(program: Program) -> int:
    return sum(map(line_length, program.lines))


def limit_for(document: Document) -> int:
    """Returns the line length of the category that the program names, or of the smallest that it fits as it is."""
    lines = document.program.lines
    longest = max(map(line_length, lines)) if len(lines) <= MAX_LINES else 256
    return (named_category(document) or smallest_category(longest)).limit


def games_for(path: Path) -> Sequence[str]:
    """Returns the keys of each game that a program is timed on: a Minesweeper's, or those in the file beside it."""
    if path.resolve() in MINESWEEPER_GAMES:
        return MINESWEEPER_GAMES[path.resolve()]
    keys = path.with_suffix(".keys")
    return [keys.read_text()] if keys.exists() else []


def figures_of(document: Document, options: Options) -> Figures:
    """Packs the program and times it."""
    packed = pack(document, options)
    assert packed.packing
    passes = frozenset(name for name, _ in packed.packing.history)
    return Figures(_speed_of(document, packed, options), length_of(packed.program), passes)


def _speed_of(document: Document, packed: Document, options: Options) -> float:
    """Times a packing on the program's games. If it has none, every effort is timed on the normal effort's play."""
    packing = packed.packing
    assert packing
    if not packing.speed or options.smallest:
        return packing.speed or 1
    if games := games_for(Path(document.file)):
        times = [seconds_for(document, packed, keys) for keys in games]
        return sum(before for before, _ in times) / sum(after for _, after in times)
    if options.effort == NORMAL:
        return packing.speed
    comparison = PackingCheck(document, replace(options, effort=NORMAL)).compare(packing)
    return comparison.before / comparison.after
