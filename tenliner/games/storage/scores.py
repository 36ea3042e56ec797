"""The ten best times. Each is a file of its own, so games that finish together need no lock and lose nothing."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from msgspec import convert

from tenliner.games.options import Setup
from tenliner.games.presets import levels, size_text
from tenliner.games.storage.folder import DataFolder, Record, Seconds, as_record

PLACES = 10
NAME_LENGTH = 10


@dataclass(frozen=True)
class Score:
    identity: str
    setup: Setup
    seconds: Seconds
    name: str
    date: datetime.date


def table_of(setup: Setup) -> Setup:
    """Games with the same result here compete with each other."""
    return replace(setup, safe_corners=False, opens_area=False)


def in_order(tables: Iterable[Setup]) -> list[Setup]:
    return sorted(tables, key=lambda setup: (len(setup.size), setup.game, setup.size, setup.mines, setup.no_guess))


def table_title(setup: Setup) -> str:
    title = f"{size_text(setup.size)}, {setup.mines} mine{'s' * (setup.mines != 1)}"
    return f"{title}, no guessing" if setup.no_guess else title


def level_title(setup: Setup) -> str:
    fitting = (it for it in levels(setup.game, setup.size).values() if (it.size, it.mines) == (setup.size, setup.mines))
    return next((level.title for level in fitting), "Custom")


def plain_name(name: str) -> str:
    """As much of a name as the Spectrum's font and the table's width allow."""
    return "".join(letter for letter in name if " " <= letter <= "~")[:NAME_LENGTH]


class Leaderboard:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        # What could not be written lasts until the game closes.
        self._unwritten: dict[str, Score] = {}

    def tables(self, game: str = "") -> dict[Setup, list[Score]]:
        tables: dict[Setup, list[Score]] = {}
        for score in self._ranked(game).values():
            tables.setdefault(table_of(score.setup), []).append(score)
        return {setup: tables[setup][:PLACES] for setup in in_order(tables)}

    def best(self, setup: Setup) -> list[Score]:
        return list(self._ranked(file_prefix(setup)).values())[:PLACES]

    def enter(self, score: Score) -> int | None:
        """Its place from 1, if it has one. Entering a score again changes its name."""
        name = f"scores/{file_prefix(score.setup)}{score.identity}.json"
        if not self._folder.write(name, as_record(score)):
            self._unwritten[name] = score
        ranked = list(self._ranked(file_prefix(score.setup)))
        for beaten in ranked[PLACES:]:
            self._folder.remove(beaten)
        return ranked.index(name) + 1 if name in ranked[:PLACES] else None

    def _ranked(self, prefix: str) -> dict[str, Score]:
        names = self._folder.names("scores", prefix)
        scores = {name: score for name in names if (score := self._folder.read(name, _score_from))}
        scores |= {name: score for name, score in self._unwritten.items() if name.startswith(f"scores/{prefix}")}
        return dict(sorted(scores.items(), key=lambda item: (item[1].seconds, item[1].date, item[0])))


def file_prefix(setup: Setup) -> str:
    return f"{setup.game}-{size_text(setup.size)}-{setup.mines}-{'logic' if setup.no_guess else 'random'}-"


def _score_from(record: Record) -> Score:
    score = convert(record, Score)
    return replace(score, name=plain_name(score.name))
