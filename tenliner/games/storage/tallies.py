"""Games played and won. Each run counts in files of its own, so that two open games lose no count."""

import os
from dataclasses import dataclass
from functools import partial

from msgspec import convert

from tenliner.games.options import Setup
from tenliner.games.storage.folder import Count, DataFolder, as_record
from tenliner.games.storage.scores import file_prefix, table_of


@dataclass(frozen=True)
class Tally:
    setup: Setup
    played: Count = 0
    won: Count = 0

    def plus(self, played: int, won: int) -> "Tally":
        return Tally(self.setup, self.played + played, self.won + won)

    def __str__(self) -> str:
        # A game that was begun before there were tallies is only counted when it is won.
        played = max(self.played, self.won)
        return f"Played {played}, won {self.won}" + (f" ({self.won / played:.0%})" if played else "")


class Tallies:
    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._run = folder, os.urandom(6).hex()
        self._own: dict[str, Tally] = {}

    def count(self, setup: Setup, played: int = 0, won: int = 0) -> None:
        name = f"tallies/{file_prefix(setup)}{self._run}.json"
        self._own[name] = self._own.get(name, Tally(table_of(setup))).plus(played, won)
        self._folder.write(name, as_record(self._own[name]))

    def tables(self, game: str = "") -> dict[Setup, Tally]:
        names = self._folder.names("tallies", game)
        stored = {name: self._folder.read(name, partial(convert, type=Tally)) for name in names}
        totals: dict[Setup, Tally] = {}
        for each in (stored | self._own).values():
            if each and game in ("", each.setup.game):
                totals[each.setup] = totals.get(each.setup, Tally(each.setup)).plus(each.played, each.won)
        return totals
