"""Runs a program and its packed form on the ROM, and compares all that they print, draw, beep and POKE."""

from collections.abc import Sequence
from dataclasses import dataclass

from emulator_shim.machine import Report
from emulator_shim.observer import ENTER, Event, Observer
from emulator_shim.rom import glyph
from tenliner.basic.charset import CODES
from tenliner.basic.errors import Fault, ProgramError, TenlinerError
from tenliner.basic.program import Program
from tenliner.basic.scanner import scan
from tenliner.workbench.opened import Opened
from tenliner.workbench.running import start_machine, statement_place

DEFAULT_SECONDS = 120
_MOST_RUNS = 30
_LEAST_SECONDS_A_RUN = 4
_MOST_EVENTS = 20000
# The packed program may be slower, but is not silent for this many times as long as the other ran.
_PATIENCE = 10
_NAMED_KEYS = {"ENTER": ENTER, "SPACE": 32, "LEFT": 8, "RIGHT": 9, "DOWN": 10, "UP": 11, "DELETE": 12, "BACKSPACE": 12}


@dataclass(frozen=True)
class Verified:
    events: int
    runs: int


def verify(original: Opened, packed: Opened, keys: str = "", seconds: float = DEFAULT_SECONDS) -> Verified:
    """Raises ProgramError at the first difference. After `keys` come random ones, of those that the program names.

    Such keys may end a program early, so it is run again with others until the time is used up.
    """
    events, codes, likely = 0, _key_codes(keys), _likely_keys(original.program)
    for seed in range(1, _MOST_RUNS + 1):
        observed = _compare(original, packed, codes, likely, seconds, seed)
        events, seconds = events + len(observed.events), seconds - max(observed.seconds, _LEAST_SECONDS_A_RUN)
        if seconds <= 0 or not (observed.has_ended and observed.has_had_input):
            break
    return Verified(events, seed)


def _compare(
    original: Opened, packed: Opened, codes: Sequence[int], likely: Sequence[int], seconds: float, seed: int
) -> Observer:
    before, after = (
        Observer(start_machine(each.program, each.other_blocks, seed), codes, likely, seed)
        for each in (original, packed)
    )
    before.run(seconds, _MOST_EVENTS)
    seen, limit = -1, 0.0
    while seen < (seen := len(after.events)):
        after.run(limit := limit + seconds * _PATIENCE, len(before.events))
    for index, event in enumerate(before.events):
        other = after.events[index] if index < len(after.events) else None
        if other != event:
            place = statement_place(original, *before.places[index])
            message = f"packing changed the program: here it {_describe(event)}, but once packed it {_describe(other)}"
            raise ProgramError(
                [Fault(place, message, "--without switches a pass off; --keep keeps a name that is typed in")]
            )
    return before


def _key_codes(keys: str) -> list[int]:
    codes = []
    for word in keys.split():
        if code := CODES.get(word) or _NAMED_KEYS.get(word.upper()):
            codes.append(code)
        elif not word.removesuffix("s").replace(".", "", 1).isdecimal():
            raise TenlinerError(f"{word!r} is not a key that can be given to --verify")
    return codes


def _likely_keys(program: Program) -> Sequence[int]:
    lexemes = [lexeme for line in program.lines for lexeme in scan(line.body)]
    named = {lexeme.data[0] for lexeme in lexemes if lexeme.kind == "string" and len(lexeme.data) == 1}
    numbers = {
        int(lexeme.text)
        for lexeme in lexemes
        if lexeme.kind == "number" and lexeme.text.isdecimal() and len(lexeme.text) < 4
    }
    coded = {code for code in numbers if chr(code).isalpha()}
    return sorted({code for code in named | coded if code < 127} | {*range(8, 12), ENTER, *b"12359"})


def _describe(event: Event | None) -> str:
    if event is None:
        return "does nothing more"
    kind, *values = event
    if kind == "draw" and isinstance(bitmap := values[3], bytes):
        shown = next((repr(each) for each in map(chr, range(32, 128)) if glyph(each) == bitmap), "a graphic")
        return f"draws {shown} at {values[0]!s},{values[1]!s} with attribute {values[2]!s}"
    if kind == "report":
        return f"stops with report {Report(int(values[0]), 0, 0).code}"
    return f"does {kind!s} {','.join(map(str, values))}"
