"""A canvas that remembers the controls drawn on it. A new page is drawn whenever anything changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tenliner.games.art import picture
from tenliner.games.ui.canvas import BLACK, BLUE, CYAN, GREEN, RED, WHITE, YELLOW, Area, Canvas, Spot, colours

PLAIN = colours(BLACK, WHITE)
ACCENT = colours(BLUE, WHITE)
WARNING = colours(RED, WHITE)
TITLE = colours(WHITE, BLUE)
BUTTON = colours(BLACK, WHITE, is_bright=False)
BUTTON_ON = colours(BLACK, GREEN)
FOCUSED = colours(BLACK, YELLOW)
_HOVERED = colours(BLACK, CYAN)
_PRESSED = colours(WHITE, BLACK)
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


@dataclass(frozen=True)
class Key:
    """A key press. `with_apple` means that Cmd, Ctrl or Alt is held, which stand for the Apple key."""

    # The name is pygame's, such as "a", "left" or "return".
    name: str
    text: str = ""
    with_apple: bool = False
    with_shift: bool = False
    is_repeat: bool = False


@dataclass(frozen=True)
class Control:
    """An area that responds to the mouse or the keys by calling `act`."""

    area: Area
    act: Callable[[], object]
    # The label names the control, and the tip says what it does in more words.
    label: str = ""
    tip: str = ""
    takes_focus: bool = True
    acts_on_press: bool = False
    repeats: bool = False
    # Only a field has these two. `type_key` returns whether the field had a use for the key.
    type_key: Callable[[Key], bool] | None = None
    turn_wheel: Callable[[int], object] | None = None


class Page(Canvas):
    """One frame of a screen's cells, with its controls. Their colours follow `pointer`, `pressed` and `focus`."""

    def __init__(self, columns: int, rows: int, cell_height: int) -> None:
        super().__init__(columns, rows, cell_height)
        self.controls: list[Control] = []
        self.pointer: Spot | None = None
        self.pressed: Area | None = None
        # This is an index into the controls that can take the focus.
        self.focus: int | None = None

    def add(self, control: Control, attribute: int = BUTTON) -> int:
        """Registers a control, and returns the attribute to draw it in: `attribute`, unless it is highlighted."""
        area = self.placed(control.area)
        has_focus = control.takes_focus and self.focus == len(self.focusable())
        self.controls.append(replace(control, area=area))
        is_hovered = self.pointer is not None and area.holds(self.pointer)
        if self.is_pressed(area):
            return _PRESSED
        if has_focus:
            return FOCUSED
        if is_hovered and attribute != BUTTON_ON:
            return _HOVERED
        return attribute

    def is_pressed(self, area: Area) -> bool:
        """Returns whether the mouse is held down on the control in this area, counted from the page's corner."""
        return self.pressed == area and self.pointer is not None and area.holds(self.pointer)

    def button(
        self, x: int, y: int, label: str, act: Callable[[], object], attribute: int = BUTTON, tip: str = ""
    ) -> int:
        """Draws a button, and returns the column where the next button can go."""
        self.write(x, y, label, self.add(Control(Area(x, y, len(label)), act, label.strip(), tip), attribute))
        return x + len(label) + 1

    def check_box(
        self, x: int, y: int, label: str, is_on: bool, act: Callable[[], object], attribute: int = PLAIN, tip: str = ""
    ) -> None:
        attribute = self.add(Control(Area(x, y, len(label) + 2), act, label, tip), attribute)
        self.put(x, y, picture("ticked_box" if is_on else "empty_box"), attribute)
        self.write(x + 1, y, f" {label}", attribute)

    def stepper(self, x: int, y: int, label: str, act: Callable[[], object], tip: str = "") -> None:
        """Draws a button that acts again and again while it is held."""
        control = Control(
            Area(x, y, len(label)), act, label.strip(), tip, takes_focus=False, acts_on_press=True, repeats=True
        )
        self.write(x, y, label, self.add(control))

    def focusable(self) -> list[Control]:
        return [control for control in self.controls if control.takes_focus]

    def control_at(self, spot: Spot | None) -> Control | None:
        """Returns the topmost control at a spot."""
        for control in reversed(self.controls):
            if spot and control.area.holds(spot):
                return control
        return None
