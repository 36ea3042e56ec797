"""The leaderboard's dialogs: the tables of best times, the pause after a win, and the entry of a name."""

import string
import time
from collections.abc import Callable, Sequence
from functools import partial

from tenliner.games.options import Setup
from tenliner.games.storage.scores import NAME_LENGTH, PLACES, in_order, plain_name, table_of, table_title
from tenliner.games.storage.tallies import Tally
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.canvas import Area
from tenliner.games.ui.dialog import Act, Dialog
from tenliner.games.ui.page import ACCENT, BUTTON, FOCUSED, PLAIN, Control, Key, Page

# A win is shown for this many seconds, which is enough for the tune and the fireworks.
_CELEBRATION_SECONDS = 3
_SHORTEST_CELEBRATION = 1


class BestTimes(Dialog):
    """Pages through a game's tables. It opens at that of `setup`, and highlights the score with this `identity`."""

    title = "Best Times"
    width = 40
    height = PLACES + 6

    def __init__(self, arcade: Arcade, setup: Setup, identity: str) -> None:
        super().__init__()
        scores = arcade.leaderboard.tables(setup.game)
        self._tallies = arcade.tallies.tables(setup.game)
        self._tables = {table: scores.get(table, []) for table in in_order({table_of(setup), *scores, *self._tallies})}
        self._index = list(self._tables).index(table_of(setup))
        self._identity = identity

    def draw_body(self, page: Page) -> None:
        setup, scores = list(self._tables.items())[self._index]
        page.write_centred(0, self.width, table_title(setup), ACCENT)
        for place in range(PLACES):
            page.write(0, place + 2, f"{place + 1:2}", ACCENT)
        for y, score in enumerate(scores, 2):
            name = f"{score.name:{NAME_LENGTH}}"
            date = score.date.isoformat()
            time_width = self.width - 5 - len(name) - len(date)
            row = f" {name}{score.seconds:{time_width}.1f} {date} "
            page.write(2, y, row, FOCUSED if score.identity == self._identity else PLAIN)
        page.write_centred(PLACES + 3, self.width, str(self._tallies.get(setup, Tally(setup))), ACCENT)
        self.draw_buttons(page, {"OK": self.close})
        if len(self._tables) > 1:
            page.stepper(0, self.height - 1, " < ", lambda: self._turn(-1))
            page.stepper(self.width - 3, self.height - 1, " > ", lambda: self._turn(1))

    def key(self, key: Key) -> bool:
        self._turn({"left": -1, "right": 1}.get(key.name, 0))
        return super().key(key)

    def _turn(self, pages: int) -> None:
        self._index = (self._index + pages) % len(self._tables)


class Celebration(Dialog):
    """An invisible dialog that leaves a win in view for a while, and then calls `finish`.

    A click, Enter or Esc cuts it short, though not at once, since the player may still be playing.
    """

    def __init__(self, finish: Act) -> None:
        super().__init__()
        self._finish = finish
        self._started_at = time.monotonic()

    def draw(self, page: Page) -> None:
        pass

    def tick(self) -> object:
        self._end_after(_CELEBRATION_SECONDS)
        return None

    def key(self, key: Key) -> bool:
        if key.name in ("return", "escape"):
            self._end_after(_SHORTEST_CELEBRATION)
        return True

    def click_elsewhere(self, is_inside: bool) -> None:
        self._end_after(_SHORTEST_CELEBRATION)

    def _end_after(self, seconds: float) -> None:
        if time.monotonic() - self._started_at >= seconds:
            self.close()
            self._finish()


class NameEntry(Dialog):
    """Asks for the name to put on a score. Its letters can be clicked, for a player who has only the mouse."""

    width = 28
    height = 13

    def __init__(self, place: int, summary: Sequence[str], name: str, finish: Callable[[str], object]) -> None:
        super().__init__()
        self.title = "The best time!" if place == 1 else f"Number {place} of the best times"
        self._summary = summary
        self._default_name = name
        self._finish = finish
        self._typed: str | None = None

    def close(self) -> None:
        super().close()
        self._finish((self._typed or "").strip() or self._default_name)

    def draw_body(self, page: Page) -> None:
        for y, line in enumerate(self._summary):
            page.write_centred(y, self.width, line[: self.width], ACCENT)
        page.write(4, 4, "Name", PLAIN)
        name = self._default_name if self._typed is None else self._typed + "_"
        page.write(10, 4, f" {name:{NAME_LENGTH + 1}}", BUTTON)
        for index, letter in enumerate(string.ascii_uppercase + "<"):
            area = Area(index % 9 * 3, 6 + index // 9 * 2, 3)
            act = self._erase if letter == "<" else partial(self.type_text, letter)
            control = Control(area, act, letter, takes_focus=False)
            page.write(area.x, area.y, f" {letter} ", page.add(control, PLAIN))
        self.draw_buttons(page, {"OK": self.close})

    def key(self, key: Key) -> bool:
        if key.name == "backspace":
            self._erase()
        # Space is part of a name, so it must not press the button.
        return key.name in ("backspace", "space") or super().key(key)

    def type_text(self, text: str) -> None:
        self._typed = plain_name(((self._typed or "") + text).lstrip())

    def _erase(self) -> None:
        self._typed = (self._typed or "")[:-1]
