"""Keys and waits, written as words, for runs without a player."""

import re
from collections import deque

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.keyboard import Keyboard
from emulator_shim.keys import KEY_NAMES, Chord, chords_for

_WAIT = re.compile(r"([0-9]{1,6}\.?[0-9]*|\.[0-9]+)s")
# In frames: long enough for a slow start-up.
_PATIENCE = 1500


class KeyScript:
    """Types each key once the program has noticed the one before. Raises ValueError for an unknown word."""

    def __init__(self, words: str = "") -> None:
        self._steps: deque[Chord | int] = deque()
        for word in words.split():
            if wait := _WAIT.fullmatch(word):
                self._steps.append(round(float(wait[1]) / FRAME_SECONDS))
            elif chords := chords_for(word):
                self._steps += chords
            else:
                names = ", ".join(KEY_NAMES)
                raise ValueError(f"{word!r} is not a key; write single characters, waits such as 2.5s, or {names}")

    @property
    def is_done(self) -> bool:
        return not self._steps

    def before_frame(self, keyboard: Keyboard) -> None:
        if self._steps and keyboard.is_idle:
            step = self._steps.popleft()
            if not isinstance(step, int):
                keyboard.press(step, patience=_PATIENCE)
            elif step > 1:
                self._steps.appendleft(step - 1)
