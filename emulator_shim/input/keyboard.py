"""The keyboard and the joystick, as a program sees them.

A BASIC program polls the keyboard so seldom that it would miss a short press. So presses are queued, and a tap stays
down until the program has noticed it. A key is noticed when it is read (by INKEY$, IN or PEEK) or taken (by PAUSE or
the editor, which clear the ROM's new-key flag).
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from emulator_shim.input.keys import BREAK, CAPS, JOYSTICK, POSITIONS, SYMBOL, Chord, is_joystick_port, typed

# These times are in frames. A tap stays down after it is noticed, since a program may read INKEY$ twice running, or
# only some time after PAUSE has ended.
HOLD_AFTER_READ = 4
HOLD_AFTER_TAKEN = 15
TAP_TIMEOUT = 100
# The ROM repeats a key after 35 frames, and sees a key anew only once it has been up for 5.
BEFORE_REPEAT = 30
GAP = 2
GAP_FOR_SAME_KEY = 6
NO_KEYS = 0x1F


class KeyAction(NamedTuple):
    """One recorded change to the keyboard, made before `frame`. The same actions give the same run, to the T-state."""

    frame: int
    verb: Literal["down", "up", "tap", "shifts"]
    # The keys are joined by +.
    keys: str
    timeout: int = 0
    hold: int = 0

    @property
    def chord(self) -> Chord:
        return tuple(self.keys.split("+")) if self.keys else ()


@dataclass(eq=False)
class Stroke:
    """One press of a chord. `holder` identifies whatever holds the chord down, and is None once it is released."""

    chord: Chord
    holder: object = None
    timeout: int = TAP_TIMEOUT
    # If this is not 0, a tap stays down for this many frames once it has been noticed.
    hold: int = 0
    # The age is in frames, and `scans` counts the interrupts that have seen the chord.
    age: int = 0
    scans: int = 0
    # These are the ages at which the chord was first read and first taken.
    read_at: int | None = None
    taken_at: int | None = None
    # The program has overwritten the chord's code in LAST K without having noticed it.
    is_wiped: bool = False
    # IN has seen these keys of the chord.
    seen: set[str] = field(default_factory=set)

    @property
    def is_noticed(self) -> bool:
        return self.read_at is not None or self.taken_at is not None

    def see(self, port: int) -> None:
        """Notes an IN. A chord counts as read once all its keys have been seen, or one of them has been seen twice."""
        keys = {key for key in self.chord if key not in (CAPS, SYMBOL)} or {self.chord[-1]}
        visible = {key for key in keys if port_value(port, [key]) != port_value(port, [])}
        if self.read_at is None and (visible & self.seen or visible | self.seen == keys):
            self.read_at = self.age
        self.seen |= visible

    def is_over(self, others_wait: bool) -> bool:
        """Tells whether the chord may be released. It is released sooner if other strokes are waiting."""
        if self.holder is not None:
            return False
        noticed = [age for age in (self.read_at, self.taken_at) if age is not None]
        if self.hold and noticed:
            return self.age >= min(noticed) + self.hold
        if self.read_at is not None:
            return self.age >= self.read_at + HOLD_AFTER_READ
        if self.taken_at is not None:
            return self.age >= self.taken_at + (HOLD_AFTER_READ if others_wait else HOLD_AFTER_TAKEN)
        return self.age >= self.timeout


class Keyboard:
    """The keys that are down, and the queue of strokes that are waiting. `actions` records every change."""

    def __init__(self) -> None:
        self.actions: list[KeyAction] = []
        self.frame = 0
        self.joystick_was_read = False
        # This is set if the program has wiped the latest key from LAST K before it first looked there.
        self.has_lost_stroke = False
        # These shift keys are held down on their own, and not as part of a chord.
        self.shifts: frozenset[str] = frozenset()
        self._waiting: deque[Stroke] = deque()
        self._down: list[Stroke] = []
        # These are the frames at which every key, and any key at all, was last released.
        self._released_at: dict[str, int] = {}
        self._last_release = -GAP
        # The interrupt may break into a scan by INKEY$, so the two scans keep their keys apart.
        self._scanned: dict[bool, Iterable[str]] = {False: (), True: ()}

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._down)

    @property
    def has_waiting_strokes(self) -> bool:
        return bool(self._waiting)

    @property
    def is_holding(self) -> bool:
        """Tells whether a key that has been noticed is being held for a set time."""
        return any(stroke.hold and stroke.is_noticed for stroke in self._down)

    def press(self, chord: Chord, holder: object = None, timeout: int = TAP_TIMEOUT, hold: int = 0) -> None:
        """Holds a chord until `release(holder)`, or taps it. An unnoticed tap ends after `timeout` frames."""
        self.actions.append(KeyAction(self.frame, "tap" if holder is None else "down", "+".join(chord), timeout, hold))
        self.has_lost_stroke = False
        if chord == BREAK:
            # BREAK jumps the queue.
            self._waiting.clear()
            self._down = [Stroke(chord, holder, timeout, hold)]
        else:
            self._waiting.append(Stroke(chord, holder, timeout, hold))

    def release(self, holder: object) -> None:
        for stroke in (*self._down, *self._waiting):
            if stroke.holder == holder and holder is not None:
                self.actions.append(KeyAction(self.frame, "up", "+".join(stroke.chord)))
                stroke.holder = None

    def release_all(self) -> None:
        self.hold_shifts(())
        for stroke in (*self._down, *self._waiting):
            self.release(stroke.holder)

    def drop_strokes(self) -> None:
        """Lifts every key at once, noticed or not. This is not recorded, so it is not for a game that is saved."""
        self._released_at.update((stroke.chord[-1], self.frame) for stroke in self._down)
        self._down.clear()
        self._waiting.clear()

    def hold_shifts(self, keys: Iterable[str]) -> None:
        shifts = frozenset(keys)
        if shifts != self.shifts:
            self.actions.append(KeyAction(self.frame, "shifts", "+".join(sorted(shifts))))
            self.shifts = shifts

    def repeat(self, action: KeyAction) -> None:
        """Performs a recorded action again."""
        if action.verb == "shifts":
            self.hold_shifts(action.chord)
        elif action.verb == "up":
            self.release(action.keys)
        else:
            self.press(action.chord, action.keys if action.verb == "down" else None, action.timeout, action.hold)

    @property
    def _newest(self) -> Stroke | None:
        """The latest stroke that is down and has a key that the ROM can see, which a joystick is not."""
        return next((stroke for stroke in reversed(self._down) if typed(stroke.chord)), None)

    @property
    def has_unnoticed_tap(self) -> bool:
        stroke = self._newest
        return bool(stroke and stroke.holder is None and not stroke.is_noticed)

    def last_key_was_wiped(self) -> None:
        """Notes that the program has overwritten the ROM's last key before anything took it."""
        stroke = self._newest
        if stroke and stroke.scans and len(set(typed(stroke.chord)) - {CAPS, SYMBOL}) == 1:
            stroke.is_wiped = not stroke.is_noticed

    def last_key_was_read(self) -> None:
        """Notes that the program has read the keyboard by a PEEK of the ROM's last key."""
        stroke = self._newest
        if stroke and stroke.scans and stroke.read_at is None:
            self.has_lost_stroke = stroke.is_wiped
            stroke.read_at = stroke.age

    def end_frame(self, new_key_is_unread: bool) -> None:
        """Ages, releases and starts strokes.

        `new_key_is_unread` is the ROM's flag, which PAUSE and the editor clear.
        """
        self.frame += 1
        for stroke in list(self._down):
            stroke.age += 1
            if stroke.scans and stroke.taken_at is None and not new_key_is_unread:
                stroke.taken_at = stroke.age
            if stroke.is_over(bool(self._waiting)):
                self._down.remove(stroke)
                self._released_at[stroke.chord[-1]] = self.frame
                self._last_release = self.frame
        if self._waiting and self._may_start(self._waiting[0].chord[-1]):
            self._down.append(self._waiting.popleft())

    def scan(self, port: int, by_interrupt: bool) -> int:
        """Answers one IN of the ROM's key scan. The ROM rejects two keys at once, so it sees only the newest chord."""
        # A scan starts at this port. The keys are fixed then, so that all eight half-rows agree.
        if port == 0xFEFE:
            stroke = self._newest
            is_a_tap = stroke and stroke.holder is None and not stroke.hold
            would_repeat = stroke and is_a_tap and by_interrupt and stroke.scans >= BEFORE_REPEAT
            if would_repeat:
                self._scanned[by_interrupt] = ()
            else:
                self._scanned[by_interrupt] = stroke.chord if stroke else tuple(self.shifts)
            if stroke and by_interrupt:
                stroke.scans += 1
            elif stroke and stroke.read_at is None:
                stroke.read_at = stroke.age
        return row_bits(port, self._scanned[by_interrupt])

    def read(self, port: int, is_break_check: bool = False) -> int:
        """Answers any other IN of the keyboard, which sees all the keys that are down."""
        keys: set[str] = set()
        for stroke in self._down:
            keys.update(stroke.chord)
            if not is_break_check:
                stroke.see(port)
            elif stroke.chord == BREAK and stroke.read_at is None:
                stroke.read_at = stroke.age
        # If a symbol is being typed, a Shift that is held only served to type it, and is not CAPS SHIFT.
        return row_bits(port, keys if SYMBOL in keys else keys | self.shifts)

    def read_joystick(self, port: int) -> int:
        self.joystick_was_read = True
        for stroke in self._down:
            stroke.see(port)
        return port_value(port, [key for stroke in self._down for key in stroke.chord])

    def _may_start(self, key: str) -> bool:
        """Tells whether the next stroke may go down: no tap is down, and its key has been up for long enough."""
        if any(stroke.holder is None or stroke.chord[-1] == key for stroke in self._down):
            return False
        if key in self._released_at and self.frame < self._released_at[key] + GAP_FOR_SAME_KEY:
            return False
        return self.frame >= self._last_release + GAP


def row_bits(port: int, keys: Iterable[str]) -> int:
    """Returns the five key bits at a port. A 0 in the port's high byte selects a half-row, and a key down gives 0."""
    bits = NO_KEYS
    for key in keys:
        if key in POSITIONS:
            row, bit = POSITIONS[key]
            if not port & (0x100 << row):
                bits &= ~(1 << bit)
    return bits


def port_value(port: int, keys: Iterable[str]) -> int:
    """Returns what IN gives while these keys are down and the speaker is at rest."""
    if is_joystick_port(port):
        return sum(JOYSTICK.get(key, 0) for key in set(keys))
    return 0xFF if port & 1 else 0xA0 | row_bits(port, keys)
