"""A box over the screen that takes all input until it is closed."""

import textwrap
from collections.abc import Callable, Mapping, Sequence

from tenliner.games.ui.canvas import Area
from tenliner.games.ui.page import ACCENT, PLAIN, TITLE, Key, Page

Act = Callable[[], object]


def ignore() -> None:
    """The act of a button that only closes its dialog."""


class Dialog:
    """`width` and `height` are those of the body, which is drawn from (0, 0)."""

    title = ""
    width, height = 28, 10
    stops_the_clock = True

    def __init__(self) -> None:
        self.is_open = True
        self.focus = 0
        self.area = Area(0, 0)

    def close(self) -> None:
        self.is_open = False

    def closing(self, act: Act) -> Act:
        def close_and_act() -> None:
            self.close()
            act()

        return close_and_act

    def draw(self, page: Page) -> None:
        width, height = self.width + 2, self.height + 3
        self.area = Area((page.columns - width) // 2, max(0, (page.rows - height + 1) // 2), width, height)
        page.origin = self.area[:2]
        page.fill(Area(0, 0, width, height), PLAIN)
        page.outline(Area(0, 0, width, height))
        page.write(0, 0, self.title.center(width), TITLE)
        page.origin = (self.area.x + 1, self.area.y + 2)
        self.draw_body(page)

    def draw_body(self, page: Page) -> None:
        raise NotImplementedError

    def draw_buttons(self, page: Page, buttons: Mapping[str, Act]) -> None:
        x = (self.width - sum(len(label) + 3 for label in buttons) + 1) // 2
        for label, act in buttons.items():
            x = page.button(x, self.height - 1, f" {label} ", act)

    def key(self, key: Key) -> bool:
        """Has the first look at a key, and returns whether it has used it."""
        if key.name == "escape":
            self.close()
        return key.name == "escape"

    def click_elsewhere(self, is_inside: bool) -> None:
        """A click has hit none of its controls."""

    def tick(self) -> object:
        """Runs with every turn of the loop. The screen is drawn again when the result changes."""
        return None


class Question(Dialog):
    def __init__(self, title: str, text: str, answers: Mapping[str, Act]) -> None:
        super().__init__()
        self.title, self._lines, self._answers = title, textwrap.wrap(text, self.width), answers
        self.height = len(self._lines) + 2

    def draw_body(self, page: Page) -> None:
        for y, line in enumerate(self._lines):
            page.write(0, y, line, PLAIN)
        self.draw_buttons(page, {label: self.closing(act) for label, act in self._answers.items()})


class Notice(Dialog):
    """Text that any key or click puts away. The part of a line before a `|` stands out."""

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        super().__init__()
        self.title, self._lines = title, lines
        self.width, self.height = max(len(line.replace("|", "")) for line in lines), len(lines)

    def draw_body(self, page: Page) -> None:
        for y, line in enumerate(self._lines):
            keys, _, meaning = line.rpartition("|")
            page.write(0, y, keys, ACCENT)
            page.write(len(keys), y, meaning, PLAIN)

    def key(self, key: Key) -> bool:
        self.is_open = key.is_repeat
        return True

    def click_elsewhere(self, is_inside: bool) -> None:
        self.close()


class Pause(Notice):
    def __init__(self) -> None:
        super().__init__("Paused", ["Click or press", "Space to go on"])

    def key(self, key: Key) -> bool:
        return super().key(key) if key.name in ("space", "escape", "p", "return") else True
