"""The event loop. It passes keys and clicks to the open dialog, to the controls, or else to the screen itself."""

import time

from emulator_shim.host.display import pygame
from emulator_shim.host.key_layouts import host_events
from tenliner.games.ui.canvas import Area, Spot
from tenliner.games.ui.dialog import Dialog
from tenliner.games.ui.double_click import DoubleClickGuard
from tenliner.games.ui.menu import Menu
from tenliner.games.ui.page import Control, Key, Page
from tenliner.games.ui.window import CellWindow

LEFT = pygame.BUTTON_LEFT
MIDDLE = pygame.BUTTON_MIDDLE
RIGHT = pygame.BUTTON_RIGHT
_BUTTONS = (LEFT, MIDDLE, RIGHT)
# Any of these modifiers stands for the Apple key.
APPLE = pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI
# These are in seconds. Waking up is most of what an idle game costs, so it wakes less often when it is left alone.
_BUSY_FRAME = 1 / 120
_IDLE_FRAME = 1 / 50
_IDLE_AFTER = 1
# A held key or button first repeats after the delay, and then at the interval. Both are in seconds.
_REPEAT_DELAY = 0.3
_REPEAT_INTERVAL = 0.05
_MODIFIERS = ("shift", "ctrl", "alt", "meta", "gui", "super", "lock")
_BUTTON_EVENTS = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
_FOCUS_KEYS = ("tab", "left", "right", "up", "down")

Event = pygame.event.Event


class Screen:
    """A window's contents. A subclass draws and shows them, and takes the input that no dialog or control wants."""

    window: CellWindow

    def __init__(self) -> None:
        self.is_open = True
        # This tells a closed window from a game that has been left for the launcher.
        self.window_was_closed = False
        self.dialogs: list[Dialog] = []
        self.page = self.blank_page()
        self.mouse: tuple[int, int] | None = None
        self.double_click = DoubleClickGuard()
        self._pressed: Control | None = None
        self._is_key_repeating = False
        self._next_repeat = self._busy_until = 0.0
        self.keys_down: set[int] = set()
        # These are the results of the `tick` methods when the last frame was drawn.
        self._last_ticks: object = object()
        pygame.key.set_repeat(round(1000 * _REPEAT_DELAY), round(1000 * _REPEAT_INTERVAL))

    def run(self) -> None:
        try:
            while self.is_open:
                # On Windows the monotonic clock ticks only every 15.6 ms.
                start = time.perf_counter()
                self.step()
                frame = _BUSY_FRAME if time.monotonic() < self._busy_until else _IDLE_FRAME
                time.sleep(max(0, start + frame - time.perf_counter()))
        finally:
            self.leave()

    def step(self) -> None:
        """Runs one turn of the loop. It handles all waiting input, and then draws a frame if anything has changed."""
        events = host_events()
        for event in events:
            self._handle(event)
            self._drop_closed_dialogs()
            # The next event must find the controls that this one has brought up.
            if event is not events[-1] and event.type in (pygame.KEYDOWN, *_BUTTON_EVENTS):
                self._draw()
        if events:
            self._busy_until = time.monotonic() + _IDLE_AFTER
        has_repeated = self._repeat()
        dialog = self.dialog
        dialog_tick = dialog and dialog.tick()
        self._drop_closed_dialogs()
        ticks = (dialog_tick, self.dialog, self.tick())
        if events or has_repeated or ticks != self._last_ticks:
            self._last_ticks = ticks
            self._draw()
            self.show()

    @property
    def dialog(self) -> Dialog | None:
        """The topmost open dialog."""
        return next((dialog for dialog in reversed(self.dialogs) if dialog.is_open), None)

    def open(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog)
        self.let_go()

    def quit(self) -> None:
        self.is_open = False

    def leave(self) -> None:
        """Runs last, however the loop has ended."""
        for dialog in reversed(self.dialogs):
            if dialog.is_open:
                dialog.close()
        pygame.key.set_repeat()

    def blank_page(self) -> Page:
        cells = self.window.cells
        return Page(cells.columns, cells.rows, cells.needs.cell_height)

    def draw(self, page: Page) -> None:
        raise NotImplementedError

    def show(self) -> None:
        """Puts the page that was last drawn into the window."""
        raise NotImplementedError

    def tick(self) -> object:
        """Runs with every turn of the loop. The screen is drawn again when the result changes."""
        return None

    def key(self, key: Key) -> None:
        """Handles a key that no dialog has taken."""

    def use_mouse(self, event: Event) -> None:
        """Handles a movement, a button or the wheel, if no dialog or control has taken it."""

    def let_go(self) -> None:
        """Abandons any click or drag that is in progress."""

    def dialogs_changed(self) -> None:
        """Runs after anything that may have opened or closed a dialog."""

    def _drop_closed_dialogs(self) -> None:
        self.dialogs = [dialog for dialog in self.dialogs if dialog.is_open]
        self.dialogs_changed()

    def _draw(self) -> None:
        page = self.blank_page()
        dialog = self.dialog
        pointer = self.window.cells.spot_at(self.mouse) if self.mouse else None
        page.pointer = None if dialog else pointer
        page.pressed = self._pressed.area if self._pressed else None
        self.draw(page)
        if dialog:
            self._draw_dialog(page, dialog, pointer)
        self.page = page

    def _draw_dialog(self, page: Page, dialog: Dialog, pointer: Spot | None) -> None:
        """Draws a dialog over the page. Its controls take the place of the screen's."""
        if dialog.focus < 0:
            # A negative focus counts from the last control, and only a drawing tells how many there are.
            trial = self.blank_page()
            dialog.draw(trial)
            dialog.focus %= len(trial.focusable())
        page.controls.clear()
        page.origin = (0, 0)
        page.focus = dialog.focus
        # In a menu the pointer moves the focus, so only the focus is shown.
        page.pointer = None if isinstance(dialog, Menu) else pointer
        dialog.draw(page)

    def _handle(self, event: Event) -> None:
        if event.type == pygame.QUIT:
            self.is_open = False
            self.window_was_closed = True
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self.window.forget_picture()
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._pressed = None
            self.keys_down.clear()
            self.let_go()
        elif event.type == pygame.WINDOWLEAVE:
            self.mouse = None
        elif event.type == pygame.KEYUP:
            self.keys_down.discard(event.key)
            self._is_key_repeating = False
        elif event.type == pygame.KEYDOWN:
            self._key_down(event)
        elif event.type == pygame.TEXTINPUT:
            # A key that is still held from the game must not type into a dialog that has opened since.
            if self.dialog and not self._is_key_repeating:
                self.dialog.type_text(event.text)
        elif event.type == pygame.MOUSEWHEEL:
            self._wheel(event)
        elif event.type == pygame.MOUSEMOTION or (event.type in _BUTTON_EVENTS and event.button in _BUTTONS):
            self.mouse = event.pos
            self._mouse_event(event, self.window.cells.spot_at(event.pos))

    def _key_down(self, event: Event) -> None:
        name = pygame.key.name(event.key)
        text = getattr(event, "unicode", "")
        # Digits need Shift on some keyboards, and the keypad's keys have names of their own.
        if text and text in "0123456789+-":
            name = text
        elif name == "enter":
            name = "return"
        modifiers = getattr(event, "mod", 0)
        key = Key(
            name,
            text,
            with_apple=bool(modifiers & APPLE),
            with_shift=bool(modifiers & pygame.KMOD_SHIFT),
            is_repeat=event.key in self.keys_down,
        )
        dialog = self.dialog
        self.keys_down.add(event.key)
        self._is_key_repeating = key.is_repeat
        if name == "f11" and not key.is_repeat:
            self.window.toggle_full_screen()
        elif name.endswith(_MODIFIERS) or (name == "tab" and key.with_apple):
            return
        elif not dialog:
            self.key(key)
        elif not key.is_repeat or name in (*_FOCUS_KEYS, "backspace"):
            is_used = dialog.key(key)
            if not is_used:
                self._key_to_controls(dialog, key)

    def _key_to_controls(self, dialog: Dialog, key: Key) -> None:
        """Offers a key to the focused control, or else uses the key to press that control or to move the focus."""
        controls = self.page.focusable()
        if not controls:
            return
        index = dialog.focus % len(controls)
        control = controls[index]
        if control.type_key and control.type_key(key):
            return
        if key.name in ("return", "space"):
            control.act()
        elif key.name in ("up", "down"):
            areas = [other.area for other in controls]
            direction = 1 if key.name == "down" else -1
            dialog.focus = _in_the_next_row(areas, index, direction, self.page.rows)
        elif key.name in _FOCUS_KEYS:
            is_backwards = key.name == "left" or key.with_shift
            dialog.focus = (index + (-1 if is_backwards else 1)) % len(controls)

    def _wheel(self, event: Event) -> None:
        control = self.page.control_at(self.window.cells.spot_at(self.mouse) if self.mouse else None)
        if control and control.turn_wheel:
            control.turn_wheel(event.y)
        elif not self.dialog:
            self.use_mouse(event)

    def _mouse_event(self, event: Event, spot: Spot) -> None:
        """Passes a movement or a button to the control under the pointer, to the dialog, or to `use_mouse`."""
        control = self.page.control_at(spot)
        dialog = self.dialog
        is_press = event.type == pygame.MOUSEBUTTONDOWN and event.button == LEFT
        is_release = event.type == pygame.MOUSEBUTTONUP and event.button == LEFT
        is_in_menu = isinstance(dialog, Menu)
        if event.type == pygame.MOUSEBUTTONDOWN:
            self.double_click.note_press(event.pos)
            if dialog or control:
                self.double_click.arm(event.pos)
        if dialog and control and control.takes_focus and (is_press or is_in_menu):
            dialog.focus = self.page.focusable().index(control)
        if is_press and control:
            self._pressed = control
            self._next_repeat = time.monotonic() + _REPEAT_DELAY
            if control.acts_on_press:
                control.act()
        elif is_release and self._pressed:
            pressed = self._pressed
            self._pressed = None
            # A menu's item may also be reached by dragging from its title.
            if control and not control.acts_on_press and (control.area == pressed.area or is_in_menu):
                control.act()
        elif dialog and event.type == pygame.MOUSEBUTTONDOWN and not control:
            dialog.click_elsewhere(dialog.area.holds(spot))
        elif not dialog and not (control and event.type == pygame.MOUSEBUTTONDOWN):
            self.use_mouse(event)

    def _repeat(self) -> bool:
        """Repeats a held button if its time has come, and returns whether it did."""
        if not (self._pressed and self._pressed.repeats and time.monotonic() >= self._next_repeat):
            return False
        self._next_repeat = time.monotonic() + _REPEAT_INTERVAL
        self._pressed.act()
        return True


def _in_the_next_row(areas: list[Area], index: int, direction: int, rows: int) -> int:
    """Returns the index of the nearest area in the next row up or down. The first row follows the last."""
    here = areas[index]
    distances = [(((area.y - here.y) * direction - 1) % rows, abs(area.x - here.x)) for area in areas]
    return distances.index(min(distances))
