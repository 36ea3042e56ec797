"""Turns the input that a game was given into words for `--keys`."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from emulator_shim.addresses import CLOCK_RATE, FRAME_SECONDS
from emulator_shim.input.keys import HALF_ROWS, JOYSTICK, chords_for, is_joystick_port
from emulator_shim.machine.rom import beep_tstates
from emulator_shim.tracing.observer import Answer, Event, ObservedStep
from tenliner.workbench.verify.players import NO_KEY, key_name

# A message shows this many of a game's last keys.
_MOST_SHOWN = 40


@dataclass
class Keystroke:
    """The keys that were down during one look at the keyboard, which may be none. Several statements may share it."""

    # The time since the start of the game, with its beeps and pauses.
    seconds: float
    keys: list[str] = field(default_factory=list)

    @property
    def word(self) -> str:
        return "+".join(self.keys)


def keystrokes(steps: Sequence[ObservedStep]) -> list[Keystroke]:
    """Groups a game's reads into keystrokes.

    A key stays down until a place in the program that has seen it looks again, and there the next keystroke starts.
    """
    strokes: list[Keystroke] = []
    seen_by: set[Hashable] = set()
    for answer, seconds in _timed_answers(steps):
        if answer.kind not in ("key", "port") or answer.site in seen_by or not seen_by:
            strokes.append(Keystroke(seconds))
            seen_by = set()
        strokes[-1].keys += [key for key in _keys_down(answer) if key not in strokes[-1].keys]
        # The ROM's editor takes its key away.
        if answer.kind in ("key", "port", "pause"):
            seen_by.add(answer.site)
    return strokes


def last_words(strokes: Sequence[Keystroke]) -> str:
    """Returns the last keys of a game, for a message."""
    words = [stroke.word for stroke in strokes if stroke.keys]
    return " ".join(["...", *words[-_MOST_SHOWN:]] if len(words) > _MOST_SHOWN else words)


def duration(steps: Sequence[ObservedStep]) -> float:
    """Returns the seconds that a game would take on a Spectrum, with the beeps and pauses that the search skips."""
    return sum(step.seconds + sum(map(_skipped_seconds, step.events)) for step in steps)


def _timed_answers(steps: Sequence[ObservedStep]) -> Iterator[tuple[Answer, float]]:
    start = 0.0
    for step in steps:
        answers = iter(step.answers)
        for event in step.events:
            start += _skipped_seconds(event)
            if event[0] == "read":
                answer = next(answers)
                yield answer, start + answer.seconds
        start += step.seconds


def _skipped_seconds(event: Event) -> float:
    match event:
        case ("pause", int(frames)):
            return frames * FRAME_SECONDS
        case ("beep", int(cycles), int(delay)):
            return beep_tstates(cycles, delay) / CLOCK_RATE
    return 0


def _keys_down(answer: Answer) -> list[str]:
    if answer.kind != "port":
        if answer.value == NO_KEY:
            # A recording does not say which key ended a PAUSE.
            return ["SPACE"] if answer.kind == "pause" else []
        name = key_name(answer.value)
        return [name] if chords_for(name) else []
    if is_joystick_port(answer.port):
        return [name for name, bit in JOYSTICK.items() if answer.value & bit]
    # A 0 in the port's high byte selects a half-row of the keyboard, and a 0 in the value is a key that is down.
    rows = [keys for row, keys in enumerate(HALF_ROWS) if not (answer.port >> (8 + row)) & 1]
    if answer.port & 1 or not rows:
        return []
    return [key for bit, key in enumerate(rows[0]) if not answer.value >> bit & 1]
