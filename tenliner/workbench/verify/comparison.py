"""Has a packed program follow the games that are played on its original, and stops at the first difference."""

import re
from dataclasses import dataclass
from itertools import takewhile

from emulator_shim.observer import Position, Snapshot, Step
from emulator_shim.reads import Reads
from tenliner.basic.errors import Fault, ProgramError
from tenliner.workbench.diagnostics import statement_place
from tenliner.workbench.document import Document
from tenliner.workbench.forms import as_it_was_packed
from tenliner.workbench.verify.differences import difference
from tenliner.workbench.verify.games import Games, Move, observer_of
from tenliner.workbench.verify.players import NO_KEY, key_name

# In Spectrum seconds.
DEFAULT_SECONDS = 1000
# This much is compared whether or not it reaches anything new, since a statement may be wrong for some values only.
_ALWAYS_COMPARED = 120
_MOST_KEYS_SHOWN = 40
_NAME = re.compile(rb"[a-z][a-z0-9]*")


@dataclass(frozen=True)
class Verified:
    events: int
    reached: int
    statements: int
    # The lines that hold a statement which never ran, by file.
    unreached: dict[str, list[int]]


def verify(
    original: Document,
    packed: Document,
    keys: str = "",
    seconds: float = DEFAULT_SECONDS,
    recorded: Reads | None = None,
) -> Verified:
    """Plays what is recorded and `keys`, or else the source's typical game, and then its own.

    It takes so many of the original's seconds. Raises ProgramError at a difference.
    """
    keys = keys if keys or recorded else original.typical_keys
    return _Comparison(as_it_was_packed(original, packed), packed, seconds, recorded).run(keys)


class _Comparison:
    def __init__(self, original: Document, packed: Document, seconds: float, recorded: Reads | None) -> None:
        self._original, self._seconds = original, seconds
        self._games, self._after = Games(original, seconds, self._accept, recorded), observer_of(packed, recorded)
        self._vocabulary = self._games.vocabulary
        # Where the packed program was after each move that has been compared.
        self._ends: dict[Move | None, Snapshot | None] = {self._games.root: self._after.start}
        self._events = 0

    def run(self, keys: str) -> Verified:
        games = self._games
        games.follow(keys, self._is_finished)
        games.explore(self._is_finished)
        places = games.statements.places
        missed = places.keys() - games.reached
        return Verified(self._events, len(places) - len(missed), len(places), games.statements.rows(missed))

    def _is_finished(self) -> bool:
        is_covered = self._games.statements.reachable <= self._games.reached
        return self._games.spent >= (min(_ALWAYS_COMPARED, self._seconds) if is_covered else self._seconds)

    def _accept(self, move: Move, is_new: bool) -> bool:
        return not (is_new or move.is_scripted or self._games.spent <= _ALWAYS_COMPARED) or self._compare(move)

    def _compare(self, last: Move) -> bool:
        """Has the packed program catch up. False if it cannot be expected to."""
        for move in reversed(list(takewhile(lambda move: move not in self._ends, last.path()))):
            if not (start := self._ends[move.parent]):
                return False
            after, self._ends[move] = move.repeated(self._after, start), None
            if self._games.spent > _ALWAYS_COMPARED:
                self._games.spent += after.seconds
            if found := difference(move.step, after):
                if self._has_typed_a_name(move):
                    return False
                raise self._error(move, *found)
            self._ends[move] = after.end
            self._events += len(move.step.events)
        return True

    def _has_typed_a_name(self, last: Move) -> bool:
        """Whether VAL may have been given a name by our own typing, which the packer assumes that no player does."""
        typed = bytes(code for move in last.path() if not move.is_scripted for code in _keys(move.step)).lower()
        for text in last.step.evaluated - self._vocabulary.evaluated:
            is_own = text in self._vocabulary.strings and text.lower() not in typed
            if not is_own and any(name in typed for name in _NAME.findall(text.lower())):
                return True
        return False

    def _error(self, last: Move, position: Position | None, what: str) -> ProgramError:
        keys = [key_name(code) for move in reversed(list(last.path())) for code in _keys(move.step)]
        if keys:
            shown = ["...", *keys[-_MOST_KEYS_SHOWN:]] if len(keys) > _MOST_KEYS_SHOWN else keys
            what += f"; it had read the keys {' '.join(shown)}"
        place = statement_place(self._original, *position) if position else self._original.place_of(None)
        hint = "--without switches a pass off; --keep keeps a name that is typed in"
        return ProgramError([Fault(place, f"packing changed the program: {what}", hint)])


def _keys(step: Step) -> list[int]:
    reads = (event for event in step.events if event[0] == "read")
    return [code for event, code in zip(reads, step.inputs, strict=True) if event[1] != "port" and code != NO_KEY]
