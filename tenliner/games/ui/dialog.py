"""Modal dialogs: boxes over the screen that take all input until they are closed."""

import textwrap
from collections.abc import Callable, Mapping, Sequence

from tenliner.games.ui.canvas import Area
from tenliner.games.ui.page import ACCENT, PLAIN, TITLE, Key, Page

# A control calls its callback when it is used.
Act = Callable[[], object]


def ignore() -> None:
    """Does nothing. It is the callback of a button that only closes its dialog."""


class Dialog:
    """The base class of dialogs. `width` and `height` are those of the body, which `draw_body` draws from (0, 0)."""

    title = ""
    width = 28
    height = 10
    stops_the_clock = True

    def __init__(self) -> None:
        self.is_open = True
        # This is the index of the control that has the focus. A negative index counts from the last control.
        self.focus = 0
        self.area = Area(0, 0)

    def close(self) -> None:
        self.is_open = False

    def closing(self, act: Act) -> Act:
        """Returns a callback that closes the dialog and then calls `act`."""

        def close_and_act() -> None:
            self.close()
            act()

        return close_and_act

    def draw(self, page: Page) -> None:
        width = self.width + 2
        height = self.height + 3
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
        """Sees a key before the controls do, and returns whether it has used the key."""
        if key.name == "escape":
            self.close()
        return key.name == "escape"

    def type_text(self, text: str) -> None:
        """Receives typed text. Unlike a key, it can be a letter that a dead key or an input method has composed."""

    def click_elsewhere(self, is_inside: bool) -> None:
        """Runs when a click has hit none of the dialog's controls."""

    def tick(self) -> object:
        """Runs with every turn of the loop. The screen is drawn again when the result changes."""
        return None


class Question(Dialog):
    """A text with a button for each answer."""

    def __init__(self, title: str, text: str, answers: Mapping[str, Act]) -> None:
        super().__init__()
        self.title = title
        self._lines = textwrap.wrap(text, self.width)
        self._answers = answers
        self.height = len(self._lines) + 2

    def draw_body(self, page: Page) -> None:
        for y, line in enumerate(self._lines):
            page.write(0, y, line, PLAIN)
        self.draw_buttons(page, {label: self.closing(act) for label, act in self._answers.items()})


class Notice(Dialog):
    """A text that any key or click puts away. The part of a line before a `|` is highlighted."""

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        super().__init__()
        self.title = title
        self._lines = lines
        self.width = max(len(line.replace("|", "")) for line in lines)
        self.height = len(lines)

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
    """The notice of a paused game. Only a click or a few keys put it away."""

    def __init__(self) -> None:
        super().__init__("Paused", ["Click or press", "Space to go on"])

    def key(self, key: Key) -> bool:
        return super().key(key) if key.name in ("space", "escape", "p", "return") else True
