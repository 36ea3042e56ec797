"""Finds the first difference between what two programs did in a step, and describes it."""

from itertools import pairwise
from typing import NamedTuple

from emulator_shim import addresses
from emulator_shim.machine.rom import glyph
from emulator_shim.machine.spectrum import Report
from emulator_shim.tracing.footprint import first_difference
from emulator_shim.tracing.observer import Checkpoint, Event, ObservedStep, Position

# The first byte of a tape's header block, and the second byte if it is the header of a program.
_HEADER = 0
_PROGRAM = 0
# No packing makes a program this many times faster over a long stretch without events.
MOST_SPEED_UP = 100
# In Spectrum seconds: the shortest stretch to which that applies.
_LONG_SILENCE = 60
# The code of the report "Out of memory".
_OUT_OF_MEMORY = "4"
# In bytes. With less than this free, the ROM's editor may drop a key at an INPUT, and gives no report.
_LEAST_FREE = 128


class Difference(NamedTuple):
    """Where the original was, what it did, and what the other program did instead."""

    position: Position | None
    original: str
    other: str


def difference_in_events(before: ObservedStep, after: ObservedStep, count: int | None = None) -> Difference | None:
    """Compares the original's first `count` events, or all of them."""
    others = iter(after.ordered_events)
    for event, position in zip(before.events[:count], before.places, strict=False):
        if before.is_unordered and event[0] == "draw":
            continue
        other = next(others, None)
        if other != event:
            return Difference(position, f"here it {_describe(event)}", f"it {_describe(other)}")
    return None


def difference_at_the_end(before: ObservedStep, after: ObservedStep) -> Difference | None:
    """Compares the states in which two steps with the same events have ended."""
    if not before.end:
        if after.end and before.seconds > max(_LONG_SILENCE, MOST_SPEED_UP * after.seconds):
            return Difference(max(before.statements, default=None), "here it does nothing more", "it goes on")
        return None
    place = _position(before.end)
    if not after.end:
        return Difference(place, "it goes on to here", "it does nothing more")
    address = first_difference(before.end.memory, after.end.memory, before.end.footprint, after.end.footprint)
    # An error may come before or after an RND of the same expression.
    is_at_an_error = has_failed(before) or _is_an_error(before.next_event)
    if address is not None and not (address in (addresses.SEED, addresses.SEED + 1) and is_at_an_error):
        old = before.end.memory[address]
        new = after.end.memory[address]
        return Difference(place, f"by here {_place_in_memory(address)} holds {old}", f"it holds {new}")
    if _saved_data(before.end) != _saved_data(after.end):
        return Difference(place, "by here it has saved data to tape", "it has saved other bytes")
    return None


def _place_in_memory(address: int) -> str:
    if addresses.DISPLAY <= address < addresses.ATTRIBUTES:
        # The display file keeps the screen's third in bits 11 and 12, and the cell within it in the low byte.
        cell = (address - addresses.DISPLAY) >> 3 & 0x300 | address & 0xFF
    elif addresses.ATTRIBUTES <= address < addresses.DISPLAY_END:
        cell = address - addresses.ATTRIBUTES
    else:
        return f"address {address}"
    row, column = divmod(cell, 32)
    return f"address {address}, on the screen at {row},{column},"


def has_failed(step: ObservedStep) -> bool:
    """Whether the step ends with an error report."""
    return step.has_ended and _is_an_error(step.events[-1])


def _is_an_error(event: Event | None) -> bool:
    return event is not None and event[0] == "report" and Report(int(event[1]), 0, 0).is_error


def has_run_out_of_memory(step: ObservedStep) -> bool:
    """Whether the step ends with the report "Out of memory", or with next to no memory free."""
    if has_failed(step) and Report(int(step.events[-1][1]), 0, 0).code == _OUT_OF_MEMORY:
        return True
    if not step.end:
        return False
    free = system_variable(step, addresses.ERR_SP) - system_variable(step, addresses.STKEND)
    return 0 <= free < _LEAST_FREE


def system_variable(step: ObservedStep, address: int) -> int:
    """Returns a two-byte system variable as the step has left it."""
    assert step.end
    return int.from_bytes(step.end.memory[address : address + 2], "little")


def _position(checkpoint: Checkpoint) -> Position:
    return int.from_bytes(checkpoint.memory[addresses.PPC : addresses.PPC + 2], "little"), checkpoint.memory[
        addresses.SUBPPC
    ]


def _saved_data(checkpoint: Checkpoint) -> list[bytes]:
    """Returns the blocks saved to tape, without the headers, which hold an array's letter, and without the program."""
    pairs = pairwise(checkpoint.deck.saved)
    return [block for header, block in pairs if header[0] == _HEADER and header[1] != _PROGRAM]


def _describe(event: Event | None) -> str:
    if event is None:
        return "does nothing more"
    kind, *values = event
    if kind == "draw":
        row, column, attribute, bitmap = values[:4]
        characters = map(chr, range(32, 128))
        shown = next((repr(character) for character in characters if glyph(character) == bitmap), "a graphic")
        return f"draws {shown} at {row!s},{column!s} with attribute {attribute!s}"
    if kind == "report":
        return f"stops with report {Report(int(values[0]), 0, 0).code}"
    if kind == "reset":
        return "resets the Spectrum"
    if kind == "read":
        return "reads a key"
    if kind == "printer":
        return "sends a line of its own to the printer"
    return f"does {kind!s} {','.join(map(str, values))}"
