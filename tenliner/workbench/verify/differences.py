"""Finds the first difference between what two programs did in a step, and words it."""

from itertools import pairwise

from emulator_shim import addresses as at
from emulator_shim.footprint import first_difference
from emulator_shim.machine import Report
from emulator_shim.observer import Event, Position, Snapshot, Step
from emulator_shim.rom import glyph

_HEADER, _PROGRAM = 0, 0
# No packing makes a program this many times faster, over a silence of so many seconds.
FASTER, _LONG_SILENCE = 100, 60


def difference(before: Step, after: Step) -> tuple[Position | None, str] | None:
    """Where the original was, and what it does that the packed program does not."""
    for index, event in enumerate(before.events):
        other = after.events[index] if index < len(after.events) else None
        if other != event:
            return before.places[index], f"here it {_describe(event)}, but once packed it {_describe(other)}"
    if not before.end:
        if after.end and before.seconds > max(_LONG_SILENCE, FASTER * after.seconds):
            return max(before.statements, default=None), "here it does nothing more, but once packed it goes on"
        return None
    place = _position(before.end)
    if not after.end:
        return place, "it goes on to here, but once packed it does nothing more"
    memories = before.end.memory, after.end.memory
    address = first_difference(*memories, before.end.footprint, after.end.footprint)
    # An error may come before or after an RND of the same expression.
    if address is not None and not (address in (at.SEED, at.SEED + 1) and _has_failed(before)):
        old, new = (memory[address] for memory in memories)
        return place, f"by here address {address} holds {old}, but once packed it holds {new}"
    if _saved_data(before.end) != _saved_data(after.end):
        return place, "by here it has saved other bytes to tape than it has once packed"
    return None


def _has_failed(step: Step) -> bool:
    return step.has_ended and step.events[-1][0] == "report" and Report(int(step.events[-1][1]), 0, 0).is_error


def _position(snapshot: Snapshot) -> Position:
    return int.from_bytes(snapshot.memory[at.PPC : at.PPC + 2], "little"), snapshot.memory[at.SUBPPC]


def _saved_data(snapshot: Snapshot) -> list[bytes]:
    """Without the headers, which hold an array's letter, and without the program itself."""
    pairs = pairwise(snapshot.deck[1])
    return [block for header, block in pairs if header[0] == _HEADER and header[1] != _PROGRAM]


def _describe(event: Event | None) -> str:
    if event is None:
        return "does nothing more"
    kind, *values = event
    if kind == "draw" and isinstance(bitmap := values[3], bytes):
        shown = next((repr(each) for each in map(chr, range(32, 128)) if glyph(each) == bitmap), "a graphic")
        return f"draws {shown} at {values[0]!s},{values[1]!s} with attribute {values[2]!s}"
    if kind == "report":
        return f"stops with report {Report(int(values[0]), 0, 0).code}"
    if kind == "reset":
        return "resets the Spectrum"
    if kind == "read":
        return "reads a key"
    if kind == "printer":
        return "sends a line of its own to the printer"
    return f"does {kind!s} {','.join(map(str, values))}"
