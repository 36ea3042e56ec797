"""Keeps the ten best times. Each time has its own file, so games that finish together need no lock and lose nothing."""

import datetime
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from msgspec import convert

from tenliner.games.options import Setup
from tenliner.games.presets import levels, size_text
from tenliner.games.storage.folder import DataFolder
from tenliner.games.storage.records import Record, Seconds, record_with_setup

PLACES = 10
NAME_LENGTH = 10


@dataclass(frozen=True)
class Score:
    """The time of one won game. `identity` is that of the Game."""

    identity: str
    setup: Setup
    seconds: Seconds
    name: str
    date: datetime.date


def table_of(setup: Setup) -> Setup:
    """Returns the setup that names a game's table. Games compete with each other if their table is the same."""
    return replace(setup, safe_corners=False, opens_area=False)


def in_order(tables: Iterable[Setup]) -> list[Setup]:
    return sorted(tables, key=lambda setup: (len(setup.size), setup.game, setup.size, setup.mines, setup.no_guess))


def table_title(setup: Setup) -> str:
    noun = "mine" if setup.mines == 1 else "mines"
    title = f"{size_text(setup.size)}, {setup.mines} {noun}"
    return f"{title}, no guessing" if setup.no_guess else title


def level_title(setup: Setup) -> str:
    for level in levels(setup.game, setup.size).values():
        if level.size == setup.size and level.mines == setup.mines:
            return level.title
    return "Custom"


def plain_name(name: str) -> str:
    """Returns as much of a name as fits the table, without control characters. A letter and its accent count as one."""
    printable = "".join(filter(str.isprintable, name))
    return unicodedata.normalize("NFC", printable)[:NAME_LENGTH]


class Leaderboard:
    """The tables of best times in a data folder."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        # A score that could not be written is kept here until the game closes.
        self._unwritten: dict[str, Score] = {}

    def tables(self, game: str = "") -> dict[Setup, list[Score]]:
        tables: dict[Setup, list[Score]] = {}
        for score in self._ranked(game).values():
            tables.setdefault(table_of(score.setup), []).append(score)
        return {setup: tables[setup][:PLACES] for setup in in_order(tables)}

    def best(self, setup: Setup) -> list[Score]:
        return list(self._ranked(file_prefix(setup)).values())[:PLACES]

    def enter(self, score: Score) -> int | None:
        """Stores a score, and returns its place from 1 if it is among the best. Entering it again changes its name."""
        name = f"scores/{file_prefix(score.setup)}{score.identity}.json"
        if not self._folder.write(name, record_with_setup(score)):
            self._unwritten[name] = score
        ranked = list(self._ranked(file_prefix(score.setup)))
        for beaten in ranked[PLACES:]:
            self._folder.remove(beaten)
        return ranked.index(name) + 1 if name in ranked[:PLACES] else None

    def _ranked(self, prefix: str) -> dict[str, Score]:
        """Returns the scores whose file names start with `prefix`, by file name, the fastest first."""
        scores = {}
        for name in self._folder.names("scores", prefix):
            stored = self._folder.read(name, _score_from)
            if stored:
                scores[name] = stored
        for name, score in self._unwritten.items():
            if name.startswith(f"scores/{prefix}"):
                scores[name] = score
        ranking = sorted(scores, key=lambda name: (scores[name].seconds, scores[name].date, name))
        return {name: scores[name] for name in ranking}


def file_prefix(setup: Setup) -> str:
    """Returns how the file names of a table's scores and tallies start."""
    return f"{setup.game}-{size_text(setup.size)}-{setup.mines}-{'logic' if setup.no_guess else 'random'}-"


def _score_from(record: Record) -> Score:
    score = convert(record, Score)
    return replace(score, name=plain_name(score.name))
