"""Key scripts: keys and waits written as words, such as `p SPACE 2s`, for runs without a player."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.input.keyboard import Keyboard
from emulator_shim.input.keys import CAPS, KEY_NAMES, SYMBOL, Chord, chords_for

_TIME = r"([0-9]{1,6}\.?[0-9]*|\.[0-9]+)s"
_WAIT = re.compile(_TIME)
_HELD = re.compile(f"(.+):{_TIME}")
_IN_A_CHORD = re.compile(r"(\w+|.)(?:\+(?=.)|$)")
# A scripted key waits this many frames to be noticed, which is long enough for a slow start-up.
_TAP_TIMEOUT = 1500


class KeyStep(NamedTuple):
    """A chord to hold for some frames, or to tap if `frames` is 0. A step without keys is a wait."""

    chord: Chord
    frames: int = 0
    is_repeat: bool = False


def read_steps(words: str) -> Iterator[KeyStep]:
    """Parses a script. Raises ValueError for an unknown word."""
    for word in words.split():
        if wait := _WAIT.fullmatch(word):
            yield KeyStep((), _frames(wait[1]))
            continue
        held = _HELD.fullmatch(word)
        chords = _chords(held[1] if held else word)
        if not chords:
            kinds = "single characters, waits such as 2.5s, chords such as p+SPACE, held keys such as p:2s"
            raise ValueError(f"{word[:40]!r} is not a key; write {kinds}, or {', '.join(KEY_NAMES)}")
        yield from map(KeyStep, chords[:-1])
        yield KeyStep(chords[-1], max(1, _frames(held[2])) if held else 0)


def _frames(seconds: str) -> int:
    return round(float(seconds) / FRAME_SECONDS)


def _chords(word: str) -> tuple[Chord, ...]:
    """Returns the chords for one key, or for several keys joined by +. Returns nothing for an unknown word."""
    if single := chords_for(word):
        return single
    names = _IN_A_CHORD.findall(word)
    parts = list(map(chords_for, names))
    if "+".join(names) != word or any(len(part) != 1 for part in parts):
        return ()
    keys = dict.fromkeys(key for (chord,) in parts for key in chord)
    shifts_first = sorted(keys, key=lambda key: (key != CAPS, key != SYMBOL))
    return (tuple(shifts_first),)


class KeyScript:
    """Types a key once the program has noticed the previous key. Raises ValueError for an unknown word."""

    def __init__(self, words: str = "") -> None:
        self._steps = deque(read_steps(words))
        self._last_tap: KeyStep | None = None

    @property
    def is_done(self) -> bool:
        return not self._steps

    def repeat_last_tap(self) -> None:
        """Has the latest key tapped once more, after its release. Does nothing if that was held for a set time."""
        if self._last_tap:
            self._steps.appendleft(self._last_tap._replace(is_repeat=True))
        self._last_tap = None

    def before_frame(self, keyboard: Keyboard) -> None:
        # A program may wipe every key, so a lost tap has only one more try.
        if keyboard.has_lost_stroke and self._last_tap and not self._last_tap.is_repeat:
            self.repeat_last_tap()
        if self._steps and keyboard.is_idle:
            step = self._steps.popleft()
            chord, frames = step.chord, step.frames
            if chord:
                self._last_tap = None if frames else step
                keyboard.press(chord, timeout=_TAP_TIMEOUT, hold=frames)
            elif frames > 1:
                self._steps.appendleft(KeyStep((), frames - 1))
