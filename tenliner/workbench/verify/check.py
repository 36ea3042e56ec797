"""The check that every packing gets: a short play of the program, which the packed one must follow."""

from dataclasses import replace
from functools import cached_property

from tenliner.basic.errors import Fault, ProgramError, TenlinerError
from tenliner.basic.extensions import needs_a_128k
from tenliner.packer.cost.profile import Profile
from tenliner.packer.driver.options import Options
from tenliner.packer.driver.result import Packed
from tenliner.workbench.document import Document, Start
from tenliner.workbench.forms import has_another_form, in_form
from tenliner.workbench.running.recordings import read_recording
from tenliner.workbench.verify.failures import failure_warnings
from tenliner.workbench.verify.follower import Follower, Mismatch
from tenliner.workbench.verify.players import presses_of
from tenliner.workbench.verify.timing import Play, PlayComparison

# Reproducing the program's own errors may take this many times as long as the play.
_FOR_REPRODUCING = 2


class PackingCheck:
    """The plays of one document. Each is made once, however often the document is packed.

    The packer's input is the document in one of its forms and without its ASSERTs, and that is what is profiled. If
    `run` executes anything else, or on another machine, that is played as well.
    """

    def __init__(self, document: Document, options: Options) -> None:
        self._document = document
        self._options = options
        self._plays: dict[tuple[object, ...], Play] = {}
        # The weights do not depend on the machine that is chosen, so neither does the tape.
        needs_128k = any(needs_a_128k(line.body) for line in document.program.lines)
        self._usual_start = Start("128k" if needs_128k else "48k")
        self._own_start = Start("128k") if document.start.is_128k else self._usual_start

    def profile(self, form: int) -> Profile:
        """Returns how often and how long every statement of this form runs, to guide the packer."""
        return self._play_of_input(form).profile(self._options.pace_weights or {}, self._options.turns_of_a_wait)

    def compare(self, packed: Packed) -> PlayComparison:
        """Has the packed program repeat every play, and raises Mismatch at a difference.

        The times that are returned compare it with the build that `run` executes.
        """
        timed = self._play_of_run(packed.form, self._usual_start)
        plays = [timed, self._play_of_input(packed.form), self._play_of_run(packed.form, self._own_start)]
        comparisons = []
        for play in dict.fromkeys(plays):
            tape = replace(play.games.document, program=packed.program)
            comparisons.append(play.compare(Follower(play.games, tape, packed.reads_its_text)))
        return comparisons[0]

    def failures(self, form: int) -> list[Fault]:
        """Returns warnings of the program's own errors that the play has met."""
        games = self._play_of_run(form, self._own_start).games
        return failure_warnings(games, _FOR_REPRODUCING * self._options.effort.seconds)

    def refuse_if_a_tape_lacks_memory(self) -> None:
        """Raises ProgramError if the program needs graphics or data that its snapshot holds but no tape keeps."""
        document = self._document
        if not document.start.memory:
            return
        play = self._play(document, maps_in_any_order=False)
        try:
            play.compare(Follower(play.games, replace(document, start=Start(document.start.machine))))
        except Mismatch as mismatch:
            message = f"the program needs more of the snapshot than a tape keeps: {mismatch.described('from a tape')}"
            hint = "have the program POKE its own graphics and data; `build` writes it as it is"
            raise ProgramError([Fault(mismatch.place, message, hint)]) from None

    def _play_of_input(self, form: int) -> Play:
        """Returns the play of the code that the packer is given for this form."""
        if ("input", form) not in self._plays:
            document = in_form(self._document, form)
            if document is self._document:
                return self._play_of_run(form, self._usual_start)
            self._plays["input", form] = self._play(replace(document, start=self._usual_start), maps_in_any_order=False)
        return self._plays["input", form]

    def _play_of_run(self, form: int, start: Start) -> Play:
        """Returns the play of the build that `run` executes, recorded so that this form can be compared with it."""
        is_reordered = has_another_form(self._document, form)
        key = "run", is_reordered, start
        if key not in self._plays:
            self._plays[key] = self._play(replace(self._document, start=start), is_reordered)
        return self._plays[key]

    def _play(self, document: Document, maps_in_any_order: bool) -> Play:
        options = self._options
        recorded = read_recording(options.recording).reads if options.recording else None
        seconds = options.effort.seconds
        return Play(document, self._keys, seconds, lambda: options.checkpoint(0), recorded, maps_in_any_order)

    @cached_property
    def _keys(self) -> str:
        """The author's keys: those of the options, or else those of the source's ABOUT keys line."""
        if self._options.keys or self._options.recording:
            return self._options.keys
        keys = self._document.typical_keys
        try:
            presses_of(keys)
        except TenlinerError as error:
            raise ProgramError([Fault(self._document.place_of_fact("keys"), f"ABOUT keys: {error}")]) from None
        return keys
