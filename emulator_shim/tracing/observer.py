"""Runs a program and records its observable events, in a way that does not depend on how fast it runs.

The verifier compares these events between a program and its packed form. The ROM's routines for input, output and
waiting are replaced by stand-ins, and the interrupt does nothing. So the clock moves only when the program reads it or
waits, and input arrives whenever the program asks for it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, KeysView, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from emulator_shim import addresses
from emulator_shim.machine.deck import Deck, DeckState
from emulator_shim.machine.paging import LOCKED
from emulator_shim.machine.processor import SP, TIME, A, B, C, D, H, NoPorts, Processor, Suspended
from emulator_shim.machine.spectrum import Machine
from emulator_shim.tracing import reads
from emulator_shim.tracing.footprint import Footprint
from emulator_shim.tracing.reads import Reads, ReadsPlayback

# An event is its name, such as "draw", "beep" or "read", and then its details.
Event = tuple[str | int | bytes, ...]
# A position is a line number and a statement number.
Position = tuple[int, int]
Question = Literal["key", "port", "pause", "number", "text", "scroll"]

# These are addresses of instructions in the ROM, named for what is about to happen there.
_CLEAR_SCREEN = 0x0DAF
_LINES_CLEARED = 0x0E85
_PRINTER_LINE = 0x0ECE
_RESET = 0x11CB
_REPORT = 0x1313
_ROOM_MADE = 0x165A
_POINTERS = 0x1664
_OUT = 0x1E7D
_GO_SUB = 0x1EFF
_GO_TO = 0x1E67
_BORDER = 0x229B
_IN = 0x34A8
_STACK_A = 0x2D28
_VAL = 0x35DE
_RESET_128K = addresses.ROM_0 + 0x019D
_REPORT_128K = addresses.ROM_0 + 0x034E
_PLAY = addresses.ROM_0 + 0x0985
# The ROM counts columns down from this.
_LEFTMOST_COLUMN = 0x21
# A value on the calculator stack takes this many bytes.
_STACKED_SIZE = 5
# This machine code replaces the interrupt routine.
_EI_RET = b"\xfb\xc9"
# A packed program jumps by POKEing NEWPPC and NSPPC, and POKEs the ROM at 1 when it does not. These are not events.
_JUMP_ADDRESSES = (1, 23618, 23620)
# FRAMES advances by these amounts at a read of the keyboard, and at a PAUSE 0.
_FRAMES_A_KEY = 3
_FRAMES_A_WAIT = 10
# This many bytes of the GO SUB stack, which is four calls, are part of a request's site.
_CALLS_TOLD_APART = 12
# A line number from here up means that a direct command is running.
_DIRECT_COMMAND = 0x8000
# With CAPS LOCK on, the ROM makes capitals of these.
_SMALL_LETTERS = range(ord("a"), ord("z") + 1)
_ENDINGS = ("report", "reset")


class Request(NamedTuple):
    """A program's request for input: the key that is down, a port's bits, an end to PAUSE 0, or a key for the ROM."""

    kind: Question
    # The site is equal whenever the same place in the program asks by way of the same calls.
    site: Hashable
    # These statements have run since the last request.
    since: frozenset[Position]
    port: int = 0
    # This counts from the start of the step.
    seconds: float = 0


# An input function returns a character's code or a port's bits, or None to end the step.
Input = Callable[[Request], int | None]


class Answer(NamedTuple):
    """The input that a request was given. `seconds` counts from the start of the step."""

    kind: Question
    site: Hashable
    port: int
    value: int
    seconds: float


@dataclass(frozen=True)
class Checkpoint:
    """A program's complete state, from which a step can be run any number of times."""

    memory: bytes
    registers: tuple[int, ...]
    deck: DeckState
    footprint: Footprint
    # These are the screen's pixels as they were before the cell that may be half drawn.
    shown: bytes
    # If a recorded game is being played, this has the rest of it.
    reader: ReadsPlayback | None = None


class Leg(NamedTuple):
    """The part of a step between two reads of input: how often every statement ran, and its T-states."""

    counts: defaultdict[Position, int]
    times: defaultdict[Position, int]


@dataclass
class ObservedStep:
    """The record of a program's run from one checkpoint to the next."""

    events: list[Event] = field(default_factory=list)
    # This has the position of every event.
    places: list[Position] = field(default_factory=list)
    # This says how often every statement ran.
    counts: Counter[Position] = field(default_factory=Counter)
    # A statement's time is in T-states, from its start to that of the next statement.
    times: Counter[Position] = field(default_factory=Counter)
    answers: list[Answer] = field(default_factory=list)
    # These are the source and the value of every read, from which a real machine can play the step again. The seeds
    # of RANDOMIZE are among them only if the observer was given a recorded game, which may be empty.
    reads: list[tuple[str, int]] = field(default_factory=list)
    # The answers divide the step into these, so there is one more leg than there are answers.
    legs: list[Leg] = field(default_factory=list)
    # If the step has ended just before a read of input, this is the site of that read.
    next_site: Hashable = None
    # If it has ended just before any other event, this is that event.
    next_event: Event | None = None
    # These are the texts that VAL was given, and the last such text with its statement.
    evaluated: set[bytes] = field(default_factory=set)
    last_evaluated: tuple[Position, bytes] | None = None
    # If this is set, the order of drawing does not matter. Such a step never ends just before a cell is drawn.
    is_unordered: bool = False
    # If the program PEEKed its own lines, this many events came before the first such PEEK.
    events_before_own_text: int | None = None
    seconds: float = 0
    # This is the state just before the next event, or at the report. It is None if no event came in time.
    end: Checkpoint | None = None

    @property
    def inputs(self) -> list[int]:
        return [answer.value for answer in self.answers]

    @property
    def ordered_events(self) -> list[Event]:
        """The events that another program must repeat one by one."""
        return [event for event in self.events if event[0] != "draw"] if self.is_unordered else self.events

    @property
    def statements(self) -> KeysView[Position]:
        return self.counts.keys()

    @property
    def has_ended(self) -> bool:
        return bool(self.events) and self.events[-1][0] in _ENDINGS


class Observer:
    """Runs the program that `machine` is about to start, a step at a time and from any checkpoint.

    If a `recorded` game is given, its input is used first, up to the first step that has a seed of its own.

    The `unordered` statements draw a picture that another program may draw in another order. A step in which one of
    them draws goes on until the next event that is not drawing, where the two screens can be compared.
    """

    def __init__(self, machine: Machine, recorded: Reads | None = None, unordered: Collection[Position] = ()) -> None:
        self._unordered = unordered
        self._clock_rate = machine.model.clock_rate
        self._is_recorded = bool(recorded)
        self._switch_on(machine.processor.image(), machine.processor.registers)
        self._deck.state = machine.deck.state
        self._footprint = Footprint()
        # The ROM has written a cell's pixels by the time that `_cell` sees it. This copy still has the old ones.
        self._shown = self._pixels()
        self._reader = ReadsPlayback(recorded) if recorded else None
        self._step = ObservedStep()
        self._since: set[Position] = set()
        self._start_leg()
        # This is the statement that is running, and the T-state at which it started.
        self._running = (0, 0), 0
        self._input: Input = lambda request: None
        self._is_over: Callable[[], bool] = lambda: False
        self._began = 0
        # These are the number of events that count towards the end of the step, and the most that there may be.
        self._counted = 0
        self._most_events = 0
        self.start = self._checkpoint()

    def _switch_on(self, image: bytes, registers: Sequence[int]) -> None:
        """Creates a processor with this state, and installs the stand-ins."""
        processor = Processor(image, registers, NoPorts(), contention=False)
        self._processor = processor
        self._memory = processor.memory
        self._registers = processor.registers
        self._deck = Deck(processor, ())
        interrupts = [addresses.INTERRUPT]
        if processor.paged:
            interrupts.append(addresses.ROM_0 + addresses.INTERRUPT)
        for address in interrupts:
            self._memory[address : address + 2] = _EI_RET
        stand_ins: dict[int, Callable[[], int]] = {
            addresses.BEEPER: self._beep,
            addresses.ATTRIBUTE_SET: self._cell,
            _CLEAR_SCREEN: self._clear,
            _LINES_CLEARED: self._lines_cleared,
            _PRINTER_LINE: self._printer_line,
            addresses.KEY_WANTED: self._key_for_the_rom,
            **dict.fromkeys((_RESET, _RESET_128K), lambda: self._end("reset")),
            **dict.fromkeys((_REPORT, _REPORT_128K), lambda: self._end("report", self._registers[A])),
            _PLAY: self._play,
            _ROOM_MADE: self._make_room,
            _OUT: self._out,
            addresses.POKE: self._poke,
            _GO_SUB: self._go_sub,
            addresses.PAUSE_WAITS: self._pause,
            _BORDER: self._border,
            addresses.INKEY: self._inkey,
            _IN: self._in,
            addresses.PEEKED: self._peek,
            _VAL: self._val,
        }
        for start, back in zip(addresses.STATEMENT_STARTS, addresses.STATEMENT_RETURNS, strict=True):
            stand_ins[start] = partial(self._statement, start, back)
        if self._is_recorded:
            stand_ins[addresses.SEED_FROM_FRAMES] = self._seed
        for address, handler in stand_ins.items():
            processor.stand_in(address, handler)

    def run(
        self,
        start: Checkpoint,
        given: Input,
        seed: int | None,
        events: int,
        seconds: float,
        timeout: float,
        is_unordered: bool = False,
    ) -> ObservedStep:
        """Runs one step from `start`, with input from `given`.

        The step ends just before an event, once it has `events` events, has run for `seconds`, or is given no input. If
        no event comes within `timeout` more seconds, the step is abandoned. A `seed` sets FRAMES and the seed of RND.
        If the step `is_unordered`, the cells that it draws do not count towards `events`.
        """
        if self._processor.paged and self._processor.paged.paging & LOCKED:
            # Only a new processor can page again.
            self._switch_on(start.memory, start.registers)
        else:
            self._processor.restore(start.memory, start.registers)
        self._deck.state = start.deck
        self._footprint = start.footprint.copy()
        self._shown = bytearray(start.shown)
        self._reader = start.reader.copy() if start.reader and seed is None else None
        if seed is not None:
            self._processor.set_word(addresses.SEED, seed & 0xFFFF)
            self._tick(seed & 0xFF)
        step = ObservedStep(is_unordered=is_unordered)
        registers = self._registers
        began = self._registers[TIME]
        due = began + int(seconds * self._clock_rate)
        self._step = step
        self._start_leg()
        self._input = given
        self._running = (self._position(), began)
        self._began = began
        self._counted = 0
        self._most_events = events
        self._is_over = lambda: self._counted >= self._most_events or (registers[TIME] > due and bool(step.events))
        limit = due + int(timeout * self._clock_rate)
        try:
            while registers[TIME] < limit:
                self._processor.run(limit)
        except Suspended:
            step.end = self._checkpoint()
        self._note_time(self._position())
        step.seconds = (registers[TIME] - began) / self._clock_rate
        for leg in step.legs:
            step.counts.update(leg.counts)
            step.times.update(leg.times)
        return step

    def _start_leg(self) -> None:
        self._leg = Leg(defaultdict(int), defaultdict(int))
        self._step.legs.append(self._leg)

    def _checkpoint(self) -> Checkpoint:
        self._footprint.note(self._processor)
        image = self._processor.image()
        shown = bytes(self._shown)
        return Checkpoint(image, tuple(self._registers), self._deck.state, self._footprint, shown, self._reader)

    def _pixels(self) -> bytearray:
        return bytearray(self._memory[addresses.DISPLAY : addresses.ATTRIBUTES])

    def _position(self) -> Position:
        memory = self._memory
        return memory[addresses.PPC] | memory[addresses.PPC + 1] << 8, memory[addresses.SUBPPC]

    def _record(self, *event: str | int | bytes) -> None:
        """Records an event, or ends the step before it. A stand-in must call this before it changes any state."""
        position = self._position()
        line, _ = position
        name = event[0]
        # The direct command that starts the program clears part of the screen.
        if line >= _DIRECT_COMMAND and name not in _ENDINGS:
            return
        step = self._step
        if name == "draw" and position in self._unordered:
            step.is_unordered = True
            self._most_events = 0
        if not (name == "draw" and step.is_unordered):
            if self._is_over():
                step.next_event = event
                raise Suspended
            self._counted += 1
        step.events.append(event)
        step.places.append(position)

    def _ask(self, kind: Question, source: str, port: int = 0) -> int:
        """Gets input from the recorded game or else from the input function, and records it as an event."""
        calls = self._processor.word(addresses.ERR_SP) + 2
        # The GO SUB stack ends at RAMTOP, and the program may keep its own data beyond that.
        end_of_calls = min(calls + _CALLS_TOLD_APART, self._processor.word(addresses.RAMTOP))
        subroutine_calls = bytes(self._memory[calls : max(calls, end_of_calls)])
        site = self._processor.word(addresses.CH_ADD), subroutine_calls, self._function_calls()
        seconds = (self._registers[TIME] - self._began) / self._clock_rate
        self._step.next_site = site
        if self._is_over():
            raise Suspended
        value = self._recorded(source)
        if self._reader and value is None:
            self._reader = None
            # A step never mixes recorded and fresh input, so that another program can be given the same.
            if self._step.answers:
                raise Suspended
        if value is None:
            value = self._input(Request(kind, site, frozenset(self._since), port, seconds))
            has_caps_lock = self._memory[addresses.FLAGS2] & addresses.CAPS_LOCK_FLAG
            if has_caps_lock and kind != "port" and value is not None and value in _SMALL_LETTERS:
                value = ord(chr(value).upper())
        if value is None:
            raise Suspended
        self._since = set()
        self._record("read", kind, port, value)
        self._step.answers.append(Answer(kind, site, port, value, seconds))
        self._step.reads.append((source, value))
        self._step.next_site = None
        self._note_time(self._running[0])
        self._start_leg()
        self._tick(_FRAMES_A_WAIT if kind == "pause" else _FRAMES_A_KEY)
        return value

    def _function_calls(self) -> tuple[int, ...]:
        """Returns the places in the program's text to which the FNs that are being evaluated will return."""
        word = self._processor.word
        if not self._is_own_text(word(addresses.DEFADD)):
            return ()
        stacked = map(word, range(self._registers[SP], word(addresses.ERR_SP), 2))
        return tuple(filter(self._is_own_text, stacked))

    def _recorded(self, source: str) -> int | None:
        """Returns the next value from a source in the recorded game, or None if there is no such value."""
        value = self._reader.take(source) if self._reader else None
        if value is None:
            return None
        if source == reads.LONG_PAUSE:
            # The length of the wait is of no account here.
            return 0
        return value & (0xFFFF if source == reads.SEED else 0xFF)

    # A method that is listed in `_switch_on` is a stand-in, and returns the address at which the ROM goes on.

    def _seed(self) -> int:
        seed = self._recorded(reads.SEED)
        self._processor.set_pair(B, self._processor.word(addresses.FRAMES) if seed is None else seed)
        self._step.reads.append((reads.SEED, self._processor.pair(B)))
        return addresses.SEED_FOUND

    def _tick(self, frames: int) -> None:
        """Advances FRAMES."""
        clock = int.from_bytes(self._memory[addresses.FRAMES : addresses.FRAMES + 3], "little") + frames
        self._memory[addresses.FRAMES : addresses.FRAMES + 3] = (clock % (1 << 24)).to_bytes(3, "little")

    def _load_hl(self, value: int, address: int) -> int:
        """Does the work of the three-byte LD HL at `address`."""
        self._processor.set_pair(H, value)
        return address + 3

    def _call(self, target: int, address: int) -> int:
        """Does the work of the three-byte CALL at `address`."""
        self._processor.push(address + 3)
        return target

    def _statement(self, start: int, back: int) -> int:
        position = self._position()
        if position[0] < _DIRECT_COMMAND:
            self._note_time(position)
            self._leg.counts[position] += 1
            self._since.add(position)
        if start >= addresses.ROM_0:
            # The 128K's first ROM has a GO SUB of its own, which `_go_sub` does not see.
            self._footprint.note(self._processor)
        return self._load_hl(back, start)

    def _note_time(self, following: Position) -> None:
        """Charges the time so far to the running statement, and starts timing the following one."""
        position, began = self._running
        now = self._registers[TIME]
        self._running = following, now
        self._leg.times[position] += now - began

    def _make_room(self) -> int:
        self._footprint.note(self._processor, self._processor.pair(B))
        return self._call(_POINTERS, _ROOM_MADE)

    def _go_sub(self) -> int:
        self._footprint.note(self._processor)
        return self._call(_GO_TO, _GO_SUB)

    def _val(self) -> int:
        text = self._string_at(self._processor.word(addresses.STKEND) - _STACKED_SIZE)
        self._step.evaluated.add(text)
        self._step.last_evaluated = self._position(), text
        return self._load_hl(self._processor.word(addresses.CH_ADD), _VAL)

    def _string_at(self, stacked: int) -> bytes:
        """Returns the string that an entry on the calculator stack describes."""
        start = self._processor.word(stacked + 1)
        length = self._processor.word(stacked + 3)
        return bytes(self._memory[start : start + length])

    def _play(self) -> int:
        end = self._processor.word(addresses.STKEND)
        first = end - _STACKED_SIZE * self._registers[B]
        self._record("play", *map(self._string_at, range(first, end, _STACKED_SIZE)))
        self._processor.set_word(addresses.STKEND, first)
        return self._processor.pop()

    def _beep(self) -> int:
        self._record("beep", self._processor.pair(D), self._processor.pair(H))
        return self._processor.pop()

    def _cell(self) -> int:
        """Records a cell's row, column, attribute and bitmap, as the ROM finishes printing or plotting in it.

        It is no event if the cell showed just that already.
        """
        address = self._processor.pair(H)
        attribute = self._registers[A]
        cell = address - addresses.ATTRIBUTES
        offset = (cell & 0x300) << 3 | cell & 0xFF
        pixels = addresses.DISPLAY + offset
        bitmap = bytes(self._memory[pixels : pixels + 0x800 : 0x100])
        old_bitmap = slice(offset, offset + 0x800, 0x100)
        if attribute != self._memory[address] or bitmap != self._shown[old_bitmap]:
            self._record("draw", cell >> 5, cell & 31, attribute, bitmap)
            self._shown[old_bitmap] = bitmap
            self._memory[address] = attribute
        return self._processor.pop()

    def _lines_cleared(self) -> int:
        """Every clearing and scrolling of the screen ends here."""
        self._shown = self._pixels()
        self._registers[C] = _LEFTMOST_COLUMN
        return _LINES_CLEARED + 2

    def _clear(self) -> int:
        self._record("clear", self._memory[addresses.ATTR_P])
        return self._load_hl(0, _CLEAR_SCREEN)

    def _printer_line(self) -> int:
        self._record("printer", bytes(self._memory[addresses.PRINTER_BUFFER : addresses.SYSTEM_VARIABLES]))
        return self._load_hl(addresses.PRINTER_BUFFER, _PRINTER_LINE)

    def _border(self) -> int:
        self._record("border", self._registers[A])
        return _BORDER + 2

    def _out(self) -> int:
        self._record("out", self._processor.pair(B), self._registers[A])
        return self._processor.pop()

    def _poke(self) -> int:
        address = self._processor.pair(B)
        value = self._registers[A]
        if address not in _JUMP_ADDRESSES:
            self._record("poke", address, value)
        if address >= addresses.DISPLAY:
            self._memory[address] = value
        if addresses.DISPLAY <= address < addresses.ATTRIBUTES:
            self._shown[address - addresses.DISPLAY] = value
        return self._processor.pop()

    def _end(self, *event: str | int) -> int:
        self._record(*event)
        raise Suspended

    def _pause(self) -> int:
        if frames := self._processor.pair(B):
            self._record("pause", frames)
            self._tick(frames)
        else:
            self._ask("pause", reads.LONG_PAUSE)
        return self._processor.pop()

    def _inkey(self) -> int:
        key = self._ask("key", reads.INKEY)
        self._registers[A] = key
        self._registers[C] = 0
        return addresses.INKEY_FOUND if key else addresses.INKEY_DONE

    def _in(self) -> int:
        self._registers[A] = self._ask("port", reads.port(self._processor.pair(B)), self._processor.pair(B))
        return _STACK_A

    def _peek(self) -> int:
        """Treats a PEEK of the keyboard as input, and advances the clock at a PEEK of FRAMES."""
        address = self._processor.pair(B)
        if address == addresses.LAST_K:
            self._registers[A] = self._ask("key", reads.peek(address))
            return _STACK_A
        if address == addresses.KSTATE_4:
            key = self._ask("key", reads.peek(address))
            # KSTATE holds a letter as a capital, and 255 for no key.
            self._registers[A] = bytes([key]).upper()[0] or 0xFF
            self._step.reads[-1] = reads.peek(address), self._registers[A]
            return _STACK_A
        recorded = self._recorded(reads.peek(address)) if address in reads.PEEKED_PLACES else None
        if recorded is not None:
            self._registers[A] = recorded
        elif address in (addresses.FRAMES, addresses.FRAMES + 1):
            self._tick(1)
        elif self._step.events_before_own_text is None and self._is_own_text(address):
            self._step.events_before_own_text = len(self._step.events)
        if address in reads.PEEKED_PLACES:
            self._step.reads.append((reads.peek(address), self._registers[A]))
        return _STACK_A

    def _is_own_text(self, address: int) -> bool:
        return self._processor.word(addresses.PROG) <= address < self._processor.word(addresses.VARS)

    def _key_for_the_rom(self) -> int:
        """Supplies a key to INPUT, or to the `scroll?` prompt."""
        question = question_of_the_editor(self._memory[addresses.FLAGX])
        self._memory[addresses.LAST_K] = self._ask(question, reads.EDITOR)
        return addresses.KEY_FOUND


def question_of_the_editor(flagx: int) -> Question:
    """Tells from the system variable FLAGX what the ROM wants a key for."""
    if not flagx & addresses.INPUT_FLAG:
        return "scroll"
    return "number" if flagx & addresses.NUMBER_INPUT_FLAG else "text"
