"""Has one program repeat the games that were played on another, and stops at the first difference."""

import re
from dataclasses import replace
from itertools import takewhile

from emulator_shim.tracing.observer import Checkpoint, ObservedStep, Position
from tenliner.basic.errors import Fault, ProgramError
from tenliner.basic.program import Program
from tenliner.workbench.diagnostics import statement_place
from tenliner.workbench.document import Document
from tenliner.workbench.verify.differences import (
    Difference,
    difference_at_the_end,
    difference_in_events,
    has_failed,
    has_run_out_of_memory,
)
from tenliner.workbench.verify.games import GameMove, Games, observer_of
from tenliner.workbench.verify.keystrokes import keystrokes, last_words
from tenliner.workbench.verify.players import NO_KEY

_NAME = re.compile(rb"[a-z][a-z0-9]*")
_SAVING_MEMORY = "raise the address of any CLEAR, or limit its strings, arrays and nested calls"


class Mismatch(ProgramError):
    """The follower did not do what the original did in this move. `step` is what it did instead."""

    def __init__(
        self, games: Games, move: GameMove, step: ObservedStep, difference: Difference, reads_its_text: bool
    ) -> None:
        self._games = games
        self._move = move
        self._reads_its_text = reads_its_text
        self._lacks_memory = has_run_out_of_memory(step) and not has_run_out_of_memory(move.step)
        self._difference = difference._replace(other="it runs out of memory") if self._lacks_memory else difference
        original = games.document
        position = difference.position
        self.place = statement_place(original, *position) if position else original.place_of(None)
        message = f"packing changed the program: {self.described('once packed')}"
        super().__init__([Fault(self.place, message, self._hint())])

    def _hint(self) -> str:
        if self._lacks_memory:
            return f"a packed program may need more memory than its original; {_SAVING_MEMORY}"
        if has_run_out_of_memory(self._move.step):
            return f"the program itself runs out of memory here; {_SAVING_MEMORY}"
        answers = (answer for step in self._move.steps() for answer in step.answers)
        typed_for_numbers = bytes(answer.value for answer in answers if answer.kind == "number")
        if self._move.step.evaluated or _NAME.search(typed_for_numbers.lower()):
            return "if the player types the name of a variable, --keep NAME keeps it"
        return ""

    def described(self, other: str) -> str:
        """`other` names the follower, as in "but once packed it draws..."."""
        text = f"{self._difference.original}, but {other} {self._difference.other}"
        keys = last_words(keystrokes(self._move.steps()))
        return f"{text}; it had read the keys {keys}" if keys else text

    def shows_in(self, program: Program) -> bool:
        """Whether this program, too, differs from the original in that game."""
        document = replace(self._games.document, program=program)
        try:
            Follower(self._games, document, self._reads_its_text).follow(self._move)
        except Mismatch:
            return True
        return False


class Follower:
    """`document` is to do all that the original does in these games.

    If it `reads_its_text`, a game is compared only up to the first PEEK of its own lines, which packing has changed.
    """

    def __init__(self, games: Games, document: Document, reads_its_text: bool = False) -> None:
        self._games = games
        self._reads_its_text = reads_its_text
        # A LOAD prints the names that it passes on the tape, and the program's own is among them.
        named = replace(document.program, name=games.document.program.name)
        self._observer = observer_of(replace(document, program=named), games.recorded)
        # Memory can be compared only if both have started with the same.
        self._compares_memory = document.start == games.document.start
        source = games.document.source
        self._lacks_assertions = bool(source and source.checked is not source.code)
        # Where the follower was after each move, or None if that game can be followed no further.
        self._ends: dict[GameMove | None, Checkpoint | None] = {games.root: self._observer.start}
        # What has been compared so far: the original's events and statements, and the follower's seconds.
        self.events = 0
        self.reached: set[Position] = set()
        self.seconds = 0.0

    def follow(self, last: GameMove) -> ObservedStep | None:
        """Catches up with the original, and gives the follower's last step. Raises Mismatch at a difference.

        It gives None if the game has come to a point beyond which the two need not agree.
        """
        step = None
        for move in reversed(list(takewhile(lambda move: move not in self._ends, last.path()))):
            start = self._ends[move.parent]
            step = self._repeat(move, start) if start else None
            self._ends[move] = step.end if step else None
        return step

    def _repeat(self, move: GameMove, start: Checkpoint) -> ObservedStep | None:
        step = move.repeated(self._observer, start)
        self.seconds += step.seconds
        count = self._comparable_events(move.step)
        difference = difference_in_events(move.step, step, count)
        if not difference and count is None and self._compares_memory:
            difference = difference_at_the_end(move.step, step)
        if difference:
            if self._has_typed_a_name(move) or self._games.is_only_slow(move):
                return None
            raise Mismatch(self._games, move, step, difference, self._reads_its_text)
        self.events += len(move.step.events[:count])
        self.reached.update(move.step.statements)
        return step if count is None else None

    def _comparable_events(self, step: ObservedStep) -> int | None:
        """How many of the step's events the follower must repeat, if it need not repeat the whole step."""
        if self._reads_its_text and step.events_before_own_text is not None:
            return step.events_before_own_text
        if self._lacks_assertions and has_failed(step) and self._may_be_an_assertion(step):
            return len(step.events) - 1
        return None

    def _may_be_an_assertion(self, step: ObservedStep) -> bool:
        """Whether the error that ends the step can come from an ASSERT, or from a FUNCTION that one has called."""
        assertions = self._games.statements.of_assertions
        return not assertions.isdisjoint(step.statements) or step.places[-1] in assertions

    def _has_typed_a_name(self, last: GameMove) -> bool:
        """Whether a key that the search pressed by chance may have given VAL the name of a variable."""
        answers = (answer for move in last.path() if not move.is_scripted for answer in move.step.answers)
        typed = bytes(answer.value for answer in answers if answer.kind != "port" and answer.value != NO_KEY).lower()
        vocabulary = self._games.vocabulary
        for text in last.step.evaluated - vocabulary.evaluated:
            is_own = text in vocabulary.strings and text.lower() not in typed
            if not is_own and any(name in typed for name in _NAME.findall(text.lower())):
                return True
        return False
