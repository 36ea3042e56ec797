"""A coverage-guided fuzzer, which looks for input that reaches every statement of a program.

The games form a tree of moves, each about a second of play, with the machine's state saved after every move. Play goes
on from a state on the frontier: one from which a statement ran that may lead to a statement that has never run.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from emulator_shim.tracing.observer import Checkpoint, Input, ObservedStep, Observer, Position
from emulator_shim.tracing.reads import Reads
from tenliner.workbench.document import Document
from tenliner.workbench.running.run import start_machine
from tenliner.workbench.verify.coverage import coverage_map_of
from tenliner.workbench.verify.differences import MOST_SPEED_UP, has_failed
from tenliner.workbench.verify.players import Experience, RandomPlayer, ScriptedPlayer, replay
from tenliner.workbench.verify.vocabulary import vocabulary_of

# All times are Spectrum seconds, so that the search is the same on any computer. This is the length of a move.
_STEP = 1.0
# A move costs the search at least the first, and at least the second for every input, since what is quick for the
# Spectrum is not always quick to emulate.
_LEAST_CHARGE = 0.25
_CHARGE_AN_INPUT = 0.02
# A game is given up when it has had no event for this long.
_LONGEST_SILENCE = 120
# After a new statement, a program that reads no input is given this long to finish setting up.
_LONGEST_SETTING_UP = 60
# The packed program may be slower, but may not take more than this many times as long plus these seconds.
_MOST_SLOWDOWN = 10
_SPARE_SECONDS = 30
# A silent original gets this many times as long before it counts against a packed program that has gone on.
_SECOND_CHANCE = 5
# An exploring game ends after a number of moves without anything new, which is drawn from these.
_IDLE_MOVES_ALLOWED = (2, 4, 4, 8, 8, 16, 32)
# This many saved states are kept for a statement. A move without input adds its state only with this probability.
_STATES_KEPT = 12
_KEEP_WITHOUT_INPUT = 0.05
# This share of the exploring games aims at no statement.
_AIMLESS = 0.3
# The probability that a player keeps to the keys that the program tests.
_FOCUS = 0.4
# A game ends after this many moves in a row that miss its aim.
_MOST_ASTRAY = 4
# This limit on the events of a move is never reached.
_ANY_NUMBER = 1 << 30


def observer_of(document: Document, recorded: Reads | None = None, unordered: Collection[Position] = ()) -> Observer:
    """Returns a Spectrum that is about to run the document, and that records the events of every step."""
    return Observer(start_machine(document.program, document.other_blocks, 1, document.start), recorded, unordered)


@dataclass(eq=False)
class GameMove:
    """A node of the tree of games: one step of play, and the move that it follows."""

    parent: "GameMove | None"
    step: ObservedStep
    # The value that RND's seed was given before the step, if it was changed.
    seed: int | None = None
    # Whether the input was the author's, and not the search's own.
    is_scripted: bool = False

    def path(self) -> Iterator["GameMove"]:
        """Yields this move and its ancestors, back to the root."""
        move: GameMove | None = self
        while move:
            yield move
            move = move.parent

    def steps(self) -> list[ObservedStep]:
        """Returns the whole game up to here, from its start."""
        return [move.step for move in self.path()][::-1]

    def repeated(self, other: Observer, start: Checkpoint) -> ObservedStep:
        """Returns what another program does with the same input, up to the same number of events."""
        step = self.step
        events = len(step.ordered_events)
        if step.end or (events and not step.is_unordered):
            # The other program stops at the last event, so a generous limit costs nothing.
            seconds = step.seconds * _MOST_SLOWDOWN + _SPARE_SECONDS
        elif events:
            seconds = step.seconds
        else:
            # The original was given up in silence, and even a much faster program must stay silent for this long.
            seconds = step.seconds / MOST_SPEED_UP
        return other.run(start, replay(step.inputs), self.seed, events, seconds, 0, step.is_unordered)


class Games:
    """The tree of games that have been played on one program, and the ways to grow it.

    `accept` is shown every move, and whether it reached anything new. It ends that game by returning False. A game is
    given up when nothing has happened in it for `seconds`. With `maps_in_any_order`, a MAP counts as one picture and
    not as a row of cells, so that a program with another form of it can follow the game.
    """

    def __init__(
        self,
        document: Document,
        seconds: float,
        accept: Callable[[GameMove, bool], bool],
        recorded: Reads | None = None,
        maps_in_any_order: bool = False,
    ) -> None:
        self.document = document
        self.recorded = recorded
        self.statements = coverage_map_of(document)
        self.vocabulary = vocabulary_of(document.program)
        self._observer = observer_of(document, recorded, self.statements.of_maps if maps_in_any_order else ())
        self._accept = accept
        # The moves that have ended with an error report.
        self.failures: list[GameMove] = []
        self._rng = random.Random(0)
        self._experience = Experience()
        self.root = GameMove(None, ObservedStep(end=self._observer.start))
        # For each statement, some states from just before and after it ran, and the time spent playing on from them.
        self._states_near: dict[Position, list[GameMove]] = defaultdict(list)
        self._seconds_aimed_at: dict[Position, float] = defaultdict(float)
        # States in which some input led to something new, so that another may too.
        self._turning_points = [self.root]
        self.reached: set[Position] = set()
        # The Spectrum seconds that the search has been charged so far.
        self.spent = 0.0
        self._silence = min(_LONGEST_SILENCE, seconds)

    def follow(self, keys: str, is_finished: Callable[[], bool]) -> None:
        """Plays the author's game: the recorded input, and then these keys."""
        for move, _ in self.play(self.root, ScriptedPlayer(keys, self.document), None, is_finished):
            if not move.step.events:
                return

    def is_only_slow(self, move: GameMove) -> bool:
        """Whether the original, which was given up in silence in this move, goes on if it is given longer."""
        step = move.step
        start = move.parent.step.end if move.parent else None
        if step.end or not start:
            return False
        seconds = _SECOND_CHANCE * step.seconds
        again = self._observer.run(start, replay(step.inputs), move.seed, len(step.ordered_events), seconds, 0)
        return again.end is not None

    def explore(self, is_finished: Callable[[], bool]) -> None:
        """Plays games in search of new statements until `is_finished`."""
        while not is_finished():
            self._explore_once(is_finished)

    def _explore_once(self, is_finished: Callable[[], bool]) -> None:
        """Plays on from a saved state for as long as that brings something new, or keeps passing the aim."""
        aim = self._choose_aim()
        start = self._rng.choice(self._states_near[aim]) if aim else self._rng.choice(self._turning_points)
        player = RandomPlayer(self.vocabulary, self._experience, self._rng, aim, _FOCUS)
        most_idle = self._rng.choice(_IDLE_MOVES_ALLOWED)
        idle = 0
        astray = 0
        setting_up_left = 0.0
        for move, is_new in self.play(start, player, self._rng.getrandbits(16), is_finished):
            # Setting up may take long, and the game is beyond it.
            if is_new:
                setting_up_left = _LONGEST_SETTING_UP
            elif move.step.answers:
                setting_up_left = 0
            else:
                setting_up_left -= move.step.seconds
            idle = 0 if is_new or setting_up_left > 0 else idle + 1
            if not move.step.answers:
                player.note_wait(move.step.seconds)
            if aim:
                self._seconds_aimed_at[aim] += max(move.step.seconds, _LEAST_CHARGE)
                astray = 0 if is_new or aim in move.step.statements or not move.step.answers else astray + 1
            if idle >= most_idle or astray >= _MOST_ASTRAY:
                return

    def _choose_aim(self) -> Position | None:
        """Returns a statement on the frontier, preferring those that have had little time, or now and then None."""
        successors = self.statements.successors
        frontier = [position for position in self._states_near if not successors.get(position, set()) <= self.reached]
        if not frontier or self._rng.random() < _AIMLESS:
            return None
        weights = [(_STEP + self._seconds_aimed_at[position]) ** -2 for position in frontier]
        (aim,) = self._rng.choices(frontier, weights)
        return aim

    def play(
        self, move: GameMove, player: Input, seed: int | None, is_finished: Callable[[], bool]
    ) -> Iterator[tuple[GameMove, bool]]:
        """Plays on from a move. Yields every new move, and whether it reached anything new.

        A game without a `seed` is the author's.
        """
        is_scripted = seed is None
        while move.step.end and not move.step.has_ended and not is_finished():
            step = self._observer.run(move.step.end, player, seed, _ANY_NUMBER, _STEP, self._silence)
            self.spent += max(step.seconds, _LEAST_CHARGE, len(step.answers) * _CHARGE_AN_INPUT)
            if not step.end:
                self._silence = max(_STEP, self._silence / 2)
            move = GameMove(move, step, seed, is_scripted)
            # Only the first move of a game reseeds RND.
            seed = None
            is_new = not step.statements <= self.reached
            if has_failed(step):
                self.failures.append(move)
            if not self._accept(move, is_new):
                return
            self.reached.update(step.statements)
            self._keep_states(move)
            if is_new and step.answers and move.parent:
                self._turning_points.append(move.parent)
            yield move, is_new

    def _keep_states(self, move: GameMove) -> None:
        """Keeps the states before and after a move as starting points for the statements that it ran."""
        states = [state for state in (move.parent, move) if state and state.step.end and not state.step.has_ended]
        for position in sorted(move.step.statements):
            near = self._states_near[position]
            if not near:
                near += states
            elif move.step.answers or self._rng.random() < _KEEP_WITHOUT_INPUT:
                # The earlier state is the one to keep, as from there other input may take the statement another way.
                near.append(states[0])
                if len(near) > _STATES_KEPT:
                    del near[self._rng.randrange(len(near))]
