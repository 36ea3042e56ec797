"""Records what a program does, in a way that does not depend on how fast it runs.

The clock moves only when the program looks at it or waits, and a key arrives whenever the program asks for one.
"""

import random
from collections import deque
from collections.abc import Iterable, Sequence

from emulator_shim import addresses as at
from emulator_shim.machine import Machine
from emulator_shim.processor import PC, A, B, C, D, H
from emulator_shim.screen import COLUMNS, cell_bitmap

Event = tuple[str | int | bytes, ...]
ENTER = 13

# Each is an instruction in the ROM, named for what is about to happen there.
_BEEPER = 0x03B5
_ATTRIBUTE_SET = 0x0C08
_CLEAR_SCREEN = 0x0DAF
_KEY_TAKEN = 0x10B0
_REPORT = 0x1313
_OUT = 0x1E7D
_POKE = 0x1E83
_PAUSE = 0x1F3D
_BORDER = 0x229B
_INKEY, _INKEY_FOUND, _INKEY_EMPTY = 0x2646, 0x2657, 0x2660
_IN, _STACK_A = 0x34A8, 0x2D28
_ONE_BYTE_LONG = (_ATTRIBUTE_SET, _REPORT, _POKE)
_READS_OF_ONE_PRESS = 4
_EI_RET = b"\xfb\xc9"
_ATTR_P = 23693
# A packed program jumps by POKEing these.
_JUMP_ADDRESSES = (23618, 23620)


class Observer:
    """`keys` are character codes, given first; after them come random ones from `likely_keys`."""

    def __init__(self, machine: Machine, keys: Iterable[int], likely_keys: Sequence[int], seed: int) -> None:
        self.events: list[Event] = []
        # The line and statement at which each event happened.
        self.places: list[tuple[int, int]] = []
        self.has_ended = self.has_had_input = False
        self._machine, self._processor, self._registers = machine, machine.processor, machine.processor.registers
        self._keys, self._likely_keys, self._random = deque(keys), likely_keys, random.Random(seed)
        self._typing: deque[int] = deque()
        self._held: list[int] = []
        machine.memory[at.INTERRUPT : at.INTERRUPT + 2] = _EI_RET
        pair, registers = self._processor.pair, self._registers
        traps = {
            _BEEPER: lambda: self._instead("beep", pair(D), pair(H)),
            _ATTRIBUTE_SET: self._cell,
            _CLEAR_SCREEN: lambda: self._record("clear", machine.memory[_ATTR_P]),
            _KEY_TAKEN: self._key_for_the_editor,
            _REPORT: self._report,
            _OUT: lambda: self._record("out", pair(B), registers[A]),
            _POKE: self._poke,
            _PAUSE: self._pause,
            _BORDER: lambda: self._record("border", registers[A]),
            _INKEY: self._inkey,
            _IN: self._in,
            at.PEEKED: self._peek,
        }
        for address, handler in traps.items():
            self._processor.trap(address, handler, 2 if address in _ONE_BYTE_LONG else 1)

    @property
    def seconds(self) -> float:
        return self._machine.seconds

    def run(self, seconds: float, events: int) -> None:
        """Until the program ends, the time is up, or there are this many events."""
        while not self.has_ended and self._machine.seconds < seconds and len(self.events) < events:
            self._machine.run_frame()

    def _record(self, *event: str | int | bytes) -> None:
        line = self._processor.word(at.PPC)
        # The direct command that starts the program clears part of the screen.
        if not self.has_ended and (line < 0x8000 or event[0] == "report"):
            self.events.append(event)
            self.places.append((line, self._machine.memory[at.SUBPPC]))

    def _instead(self, *event: str | int) -> None:
        self._record(*event)
        self._processor.return_from_call()

    def _cell(self) -> None:
        row, column = divmod(self._processor.pair(H) - at.ATTRIBUTES, COLUMNS)
        bitmap = cell_bitmap(self._machine.display, row % 24, column)
        self._record("draw", row, column, self._registers[A], bitmap)

    def _report(self) -> None:
        self._record("report", self._registers[A])
        self.has_ended = True

    def _poke(self) -> None:
        if self._processor.pair(B) not in _JUMP_ADDRESSES:
            self._record("poke", self._processor.pair(B), self._registers[A])

    def _tick(self, frames: int) -> None:
        clock = int.from_bytes(self._machine.memory[at.FRAMES : at.FRAMES + 3], "little") + frames
        self._machine.memory[at.FRAMES : at.FRAMES + 3] = (clock % (1 << 24)).to_bytes(3, "little")

    def _pause(self) -> None:
        self._tick(self._processor.pair(B) or 10)
        self._instead("pause", self._processor.pair(B))
        if self._processor.pair(B) == 0 and not self._keys:
            # The key that ends the wait is still down for the next few reads.
            self._held = [self._random.choice(self._likely_keys)] * _READS_OF_ONE_PRESS

    def _key(self) -> int:
        self._tick(3)
        self.has_had_input = True
        if self._keys or self._held:
            return self._keys.popleft() if self._keys else self._held.pop()
        return self._random.choice(self._likely_keys) if self._random.random() < 0.8 else 0

    def _inkey(self) -> None:
        key = self._registers[A] = self._key()
        self._record("key", key)
        self._registers[C], self._registers[PC] = 0, _INKEY_FOUND if key else _INKEY_EMPTY

    def _in(self) -> None:
        self._registers[A] = 0xBF ^ (1 << self._random.randrange(10) & 0x1F)
        self._registers[PC] = _STACK_A

    def _peek(self) -> None:
        if self._processor.pair(B) == at.LAST_K:
            self._registers[A] = self._key()
        elif self._processor.pair(B) == at.FRAMES:
            self._tick(1)

    def _key_for_the_editor(self) -> None:
        memory, self.has_had_input = self._machine.memory, True
        if not (self._keys or self._typing):
            letters = [key for key in self._likely_keys if key > ord(" ") and key != ord('"')]
            pool = b"1123456789" if memory[at.FLAGX] & at.NUMBER_INPUT_FLAG else letters
            self._typing += [*self._random.choices(pool, k=self._random.choice((1, 1, 2))), ENTER]
        memory[at.LAST_K] = (self._keys or self._typing).popleft()
        memory[at.FLAGS] |= at.NEW_KEY_FLAG
