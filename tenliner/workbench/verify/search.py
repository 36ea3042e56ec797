"""Looks for inputs that reach every statement of a program, and has the packed program follow them.

The runs form a tree of steps. Play goes on from the saved state of a step that came close: one that ran a statement
which may lead to another that has never run.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from emulator_shim.observer import Observer, Position, Snapshot, Step
from tenliner.basic.errors import Fault, ProgramError
from tenliner.workbench.diagnostics import statement_place
from tenliner.workbench.document import Document
from tenliner.workbench.run import start_machine
from tenliner.workbench.verify.coverage import statements_of
from tenliner.workbench.verify.differences import FASTER, difference
from tenliner.workbench.verify.players import (
    NO_KEY,
    Experience,
    Player,
    RandomPlayer,
    key_codes,
    key_name,
    replay,
    scripted,
)
from tenliner.workbench.verify.vocabulary import vocabulary_of

# All times are Spectrum seconds, so that the search is the same on any computer.
DEFAULT_SECONDS = 1000
# This much is compared whether or not it reaches anything new, since a statement may be wrong for some values only.
_ALWAYS_COMPARED = 120
_STEP = 1.0
# What is quick for the Spectrum is not always so for us.
_LEAST_CHARGE, _CHARGE_AN_INPUT = 0.25, 0.02
_LONGEST_SILENCE = 120
# The packed program may be slower, but not silent for this many times as long, and this much more.
_SLOWER, _LATER = 10, 30
_STEPS_IN_A_GAME = (2, 4, 4, 8, 8, 16, 32)
_STATES_KEPT, _WHILE_BUSY = 12, 0.05
_AIMLESS = 0.3
_MOST_ASTRAY = 4
_ANY_NUMBER = 1 << 30
_MOST_KEYS_SHOWN = 40
_NAME = re.compile(rb"[a-z][a-z0-9]*")


@dataclass(frozen=True)
class Verified:
    events: int
    reached: int
    statements: int
    # The lines that hold a statement which never ran, by file.
    unreached: dict[str, list[int]]


@dataclass(eq=False)
class _Node:
    parent: "_Node | None"
    step: Step
    luck: int | None = None
    is_scripted: bool = False
    is_compared: bool = False
    packed_end: Snapshot | None = None

    def path(self) -> Iterator["_Node"]:
        """From this one back to the start."""
        node: _Node | None = self
        while node:
            yield node
            node = node.parent


def verify(original: Document, packed: Document, keys: str = "", seconds: float = DEFAULT_SECONDS) -> Verified:
    """Plays `keys` and then its own for so many of the original's seconds. Raises ProgramError at a difference."""
    return _Search(original, packed, seconds).run(key_codes(keys))


class _Search:
    def __init__(self, original: Document, packed: Document, seconds: float) -> None:
        self._original, self._seconds = original, seconds
        self._before, self._after = (
            Observer(start_machine(each.program, each.other_blocks, 1)) for each in (original, packed)
        )
        self._statements, self._vocabulary = statements_of(original), vocabulary_of(original.program)
        self._chance, self._experience = random.Random(0), Experience()
        self._root = _Node(None, Step(end=self._before.start), is_compared=True, packed_end=self._after.start)
        # For each statement, some states from just before and after it ran, and the time spent playing on from them.
        self._near: dict[Position, list[_Node]] = defaultdict(list)
        self._time_on: dict[Position, float] = defaultdict(float)
        # States in which some input led to something new, so that another may too.
        self._turns = [self._root]
        self._reached: set[Position] = set()
        self._spent, self._events = 0.0, 0
        self._silence = min(_LONGEST_SILENCE, seconds)

    def run(self, keys: list[int]) -> Verified:
        self._follow(keys)
        while not self._is_finished():
            self._play()
        places = self._statements.places
        missed = places.keys() - self._reached
        return Verified(self._events, len(places) - len(missed), len(places), self._statements.rows(missed))

    def _is_finished(self) -> bool:
        is_covered = self._statements.reachable <= self._reached
        return self._spent >= (min(_ALWAYS_COMPARED, self._seconds) if is_covered else self._seconds)

    def _play(self) -> None:
        """Plays on from a saved state while that brings something new, or keeps coming by what it aims at."""
        aim = self._aim()
        start = self._chance.choice(self._near[aim]) if aim else self._chance.choice(self._turns)
        player = RandomPlayer(self._vocabulary, self._experience, self._chance, aim)
        most_idle = self._chance.choice(_STEPS_IN_A_GAME)
        idle = astray = 0
        for node, is_new in self._steps(start, player, self._chance.getrandbits(16)):
            idle = 0 if is_new else idle + 1
            if not node.step.inputs:
                player.is_kept_waiting(node.step.seconds)
            if aim:
                self._time_on[aim] += max(node.step.seconds, _LEAST_CHARGE)
                astray = 0 if is_new or aim in node.step.statements or not node.step.inputs else astray + 1
            if idle >= most_idle or astray >= _MOST_ASTRAY:
                return

    def _aim(self) -> Position | None:
        """Mostly, one that has had little time among the statements that border on what has never run."""
        successors = self._statements.successors
        frontier = [each for each in self._near if not successors.get(each, set()) <= self._reached]
        if not frontier or self._chance.random() < _AIMLESS:
            return None
        return self._chance.choices(frontier, [(_STEP + self._time_on[each]) ** -2 for each in frontier])[0]

    def _follow(self, keys: list[int]) -> None:
        for node, _ in self._steps(self._root, scripted(keys), None):
            if not node.step.events:
                return

    def _steps(self, node: _Node, player: Player, luck: int | None) -> Iterator[tuple[_Node, bool]]:
        """Each step of a game, and whether it reached anything new. A game without `luck` is the author's."""
        is_scripted = luck is None
        while node.step.end and not node.step.has_ended and not self._is_finished():
            step = self._before.run(node.step.end, player, luck, _ANY_NUMBER, _STEP, self._silence)
            self._spent += max(step.seconds, _LEAST_CHARGE, len(step.inputs) * _CHARGE_AN_INPUT)
            if not step.end:
                self._silence = max(_STEP, self._silence / 2)
            node, luck = _Node(node, step, luck, is_scripted), None
            is_new = not step.statements <= self._reached
            if (is_new or is_scripted or self._spent <= _ALWAYS_COMPARED) and not self._compare(node):
                return
            self._keep(node)
            if is_new and step.inputs and node.parent:
                self._turns.append(node.parent)
            yield node, is_new

    def _keep(self, node: _Node) -> None:
        states = [each for each in (node.parent, node) if each and each.step.end and not each.step.has_ended]
        for position in sorted(node.step.statements):
            near = self._near[position]
            if not near:
                near += states
            elif node.step.inputs or self._chance.random() < _WHILE_BUSY:
                # The state before, as from there other input may take the statement another way.
                near.append(states[0])
                if len(near) > _STATES_KEPT:
                    del near[self._chance.randrange(len(near))]

    def _compare(self, last: _Node) -> bool:
        """Has the packed program catch up. False if it cannot be expected to."""
        for node in reversed(list(takewhile(lambda node: not node.is_compared, last.path()))):
            start = node.parent and node.parent.packed_end
            if not start:
                return False
            step = node.step
            seconds = step.seconds * _SLOWER + _LATER if step.end or step.events else step.seconds / FASTER
            after = self._after.run(start, replay(step.inputs), node.luck, len(step.events), seconds, 0)
            node.is_compared = True
            if self._spent > _ALWAYS_COMPARED:
                self._spent += after.seconds
            if found := difference(step, after):
                if self._has_typed_a_name(node):
                    return False
                raise self._error(node, *found)
            node.packed_end = after.end
            self._events += len(step.events)
            self._reached |= step.statements
        return True

    def _has_typed_a_name(self, last: _Node) -> bool:
        """Whether VAL may have been given a name by our own typing, which the packer assumes that no player does."""
        typed = bytes(code for node in last.path() if not node.is_scripted for code in _keys(node.step)).lower()
        for text in last.step.evaluated - self._vocabulary.evaluated:
            is_own = text in self._vocabulary.strings and text.lower() not in typed
            if not is_own and any(name in typed for name in _NAME.findall(text.lower())):
                return True
        return False

    def _error(self, last: _Node, position: Position | None, what: str) -> ProgramError:
        keys = [key_name(code) for node in reversed(list(last.path())) for code in _keys(node.step)]
        if keys:
            shown = ["...", *keys[-_MOST_KEYS_SHOWN:]] if len(keys) > _MOST_KEYS_SHOWN else keys
            what += f"; it had read the keys {' '.join(shown)}"
        place = statement_place(self._original, *position) if position else self._original.place_of(None)
        hint = "--without switches a pass off; --keep keeps a name that is typed in"
        return ProgramError([Fault(place, f"packing changed the program: {what}", hint)])


def _keys(step: Step) -> list[int]:
    reads = (event for event in step.events if event[0] == "read")
    return [code for event, code in zip(reads, step.inputs, strict=True) if event[1] != "port" and code != NO_KEY]
