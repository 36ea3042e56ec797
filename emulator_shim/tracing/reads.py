"""A log of all that a program has read from the keyboard and the clock.

Any form of the program that is given the same reads plays the same game, however fast it runs.

An input is a read of the keyboard. Any other read is located by the number of inputs before it, and by its own number
since the last input. So two forms stay in step even if packing has dropped an unused read of the clock.
"""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from math import inf

from emulator_shim import addresses
from emulator_shim.input.keyboard import port_value

# A source is a string that names what was read. These sources are inputs. The value of PAUSE 0 is its length in frames,
# and that of the editor is a key for INPUT or `scroll?`.
INKEY = "INKEY$"
LONG_PAUSE = "PAUSE 0"
EDITOR = "INPUT"
# These sources are not inputs. The value of a timed PAUSE is the frames until a key ended it, or 0. That of WAIT is the
# frames until the editor got its key.
SEED = "RANDOMIZE"
TIMED_PAUSE = "PAUSE"
WAIT = "WAIT"
PEEKED_KEYS = (addresses.LAST_K, addresses.KSTATE_4)
# The ROM's interrupt changes these addresses, so a PEEK of them is recorded.
PEEKED_PLACES = frozenset(
    (*range(addresses.KSTATE, addresses.LAST_K + 1), addresses.FLAGS, *range(addresses.FRAMES, addresses.FRAMES + 3))
)

# A change is the number of inputs so far, the number of this read since the last input, and the new value.
Change = tuple[int, int, int]


def peek(address: int) -> str:
    return f"PEEK {address}"


def port(number: int) -> str:
    return f"IN {number}"


def port_of(source: str) -> int | None:
    """Returns the port that a source names, if it is an IN."""
    return int(source.removeprefix("IN ")) if source.startswith("IN ") else None


def is_input(source: str) -> bool:
    return source in (INKEY, LONG_PAUSE, EDITOR, *map(peek, PEEKED_KEYS)) or source.startswith("IN ")


@dataclass
class Cursor:
    """A position in the log: the number of inputs, and for every other source the reads since the last input."""

    inputs: int = 0
    since: dict[str, int] = field(default_factory=dict)

    def advance(self, source: str) -> tuple[int, int]:
        """Counts a read, and returns its position. `since` is replaced, never changed, so copies may share it."""
        if is_input(source):
            self.inputs = self.inputs + 1
            self.since = {}
            return self.inputs, 0
        self.since = self.since | {source: self.since.get(source, 0) + 1}
        return self.inputs, self.since[source]


@dataclass
class Reads:
    """The log. For every source, it keeps only the reads at which the value changed."""

    changes: dict[str, list[Change]] = field(default_factory=dict)
    end: Cursor = field(default_factory=Cursor)

    def add(self, source: str, value: int) -> None:
        place = self.end.advance(source)
        changes = self.changes.setdefault(source, [])
        if not changes or changes[-1][-1] != value:
            changes.append((*place, value))


@dataclass
class ReadsPlayback:
    """Gives the recorded reads back in order. It is over once the program asks for more than were recorded."""

    reads: Reads
    cursor: Cursor = field(default_factory=Cursor)
    is_over: bool = False
    # The program has asked for these sources of input, which the recorded program never read.
    strays: frozenset[str] = frozenset()

    def copy(self) -> "ReadsPlayback":
        return replace(self, cursor=replace(self.cursor))

    def take(self, source: str) -> int | None:
        """Returns the next value from a source, or None if the machine's own value should be used."""
        inputs, count = self.cursor.advance(source)
        end = self.reads.end
        self.is_over |= (inputs, count) > (end.inputs, end.since.get(source, 0))
        if self.is_over:
            return None
        changes = self.reads.changes.get(source, ())
        if earlier := bisect_right(changes, (inputs, count, inf)):
            return changes[earlier - 1][-1]
        if not is_input(source):
            return None
        self.strays |= {source}
        stray_port = port_of(source)
        return 0 if stray_port is None else port_value(stray_port, ())
