"""The schedule of the search: which attempts are made, and in which order.

The schedule is a generator, because later attempts depend on how earlier ones came out. It only reads the scoreboard,
which the driver brings up to date before it asks for the next attempt.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from tenliner.packer.driver.attempts import Attempt, Configuration
from tenliner.packer.driver.evaluation import Candidate, Evaluation, PackingProblem
from tenliner.packer.driver.pipeline import Trait, passes_with
from tenliner.packer.ir.code import Code, size_of

# Time values, in characters. The first guess is so many for each character that is to spare, within the bounds.
_TIME_VALUE_A_SPARE_CHARACTER = 9
_LEAST_TIME_VALUE = 60
_MOST_TIME_VALUE = 60_000
# The time value goes up or down by this factor until the best is bracketed.
_TIME_VALUE_FACTOR = 4
# This is the lowest first guess, which leaves one step down.
_CAUTIOUS_TIME_VALUE = _LEAST_TIME_VALUE * _TIME_VALUE_FACTOR

# Shares of the lines' capacity: what can usually be filled, and what leaves more room than the layout can use.
_USUAL_FULLNESS = 0.97
_ROOMY_FULLNESS = 0.9
# In characters. A layout that is over by no more than this is searched for again, so many times at most.
_NEAR_MISS = 90
_TRIES_AT_A_NEAR_MISS = 3
# With so little over, it is mostly chance whether a search finds a way to fill the lines, so it gets more tries.
_VERY_NEAR_MISS = 30
_TRIES_AT_A_VERY_NEAR_MISS = 16
# Making room for one character is expected to add this share to a layout's cost.
_COST_OF_A_REPAIR = 0.001
# A candidate that the cost model puts this far behind the best will hardly win on the ROM.
_RIVAL_COST_RATIO = 1.05
# A wide statement that is cut at this share of a line is longer in all, but leaves smaller gaps.
_SMALLER_CUT_SHARE = 0.55


@dataclass
class Scoreboard:
    """The results of a search so far."""

    problem: PackingProblem
    # The latest state of each candidate, by the first configuration that gave its code.
    candidates: dict[Configuration, Candidate] = field(default_factory=dict)
    latest: Evaluation = field(default_factory=lambda: Evaluation(steps=0))

    def record(self, evaluation: Evaluation) -> None:
        self.latest = evaluation
        if evaluation.candidate:
            self.candidates[evaluation.candidate.configuration] = evaluation.candidate

    def cost_of(self, candidate: Candidate) -> tuple[int, float]:
        return candidate.layout.cost(not self.problem.options.smallest, self.problem.running_time)

    @property
    def ranked(self) -> list[Candidate]:
        """The candidates, the best first. One that fits is better than any that does not."""
        return sorted(self.candidates.values(), key=self.cost_of)

    @property
    def best(self) -> Candidate:
        return self.ranked[0]

    @property
    def has_a_fit(self) -> bool:
        return any(candidate.fits for candidate in self.candidates.values())

    @property
    def most_promising(self) -> list[Candidate]:
        """The candidates by what they may cost after a longer search, which may also make a near miss fit."""

        def promise(candidate: Candidate) -> float:
            left_over, cost = self.cost_of(candidate)
            return cost * (1 + _COST_OF_A_REPAIR * left_over)

        near = [candidate for candidate in self.candidates.values() if candidate.layout.left_over <= _NEAR_MISS]
        return sorted(near, key=promise)

    @property
    def finalists(self) -> list[Candidate]:
        """The best candidate, which must fit, and its close rivals."""
        best, *others = (candidate for candidate in self.ranked if candidate.fits)
        rivals = [rival for rival in others if self.cost_of(rival)[1] < _RIVAL_COST_RATIO * self.cost_of(best)[1]]
        return [best, *rivals[: max(0, self.problem.options.effort.finalists - 1)]]


def schedule(problem: PackingProblem, board: Scoreboard) -> Iterator[Attempt]:
    """Yields the attempts of one search."""
    effort = problem.options.effort
    wants_speed = not problem.options.smallest
    if wants_speed:
        yield from _probe_time_values(problem, board)
        if not board.has_a_fit and board.candidates and board.best.layout.left_over <= _NEAR_MISS:
            yield from _mend_a_near_miss(problem, board)
    if not board.has_a_fit:
        yield from _make_it_fit(problem, board)
        if wants_speed and board.has_a_fit:
            reason = "only a short layout fits, so make that faster"
            yield Attempt(reason, board.best.configuration, is_for_speed=True, thoroughness=effort.probing)
    if not board.has_a_fit:
        return
    yield from _ablate_passes(problem, board)
    for finalist in board.most_promising[: effort.finalists]:
        yield Attempt("a finalist is worth a longer search", finalist.configuration, wants_speed, effort.finishing)


def _probe_time_values(problem: PackingProblem, board: Scoreboard) -> Iterator[Attempt]:
    """Bisects the time value: it goes up while that leaves room, and otherwise down."""
    effort = problem.options.effort
    most = min(problem.options.most_time_value, _MOST_TIME_VALUE)
    time_value = min(_affordable_time_value(problem, problem.forms[0].code), most)
    reason = "a first guess at what time is worth"
    too_low = 0.0
    too_high = math.inf
    for _ in range(effort.time_weights):
        yield Attempt(reason, Configuration(time_value), is_for_speed=True, thoroughness=effort.probing)
        candidate = board.latest.candidate
        if candidate and candidate.fits and _leaves_room(problem, candidate):
            too_low = time_value
            reason = "there was room to spare, so value time more"
        else:
            too_high = time_value
            reason = "that was tight, so value time less"
        time_value = _between(too_low, too_high)
        if candidate and too_high == math.inf:
            time_value = max(time_value, _affordable_time_value(problem, candidate.optimised.code))
        if not _LEAST_TIME_VALUE <= time_value <= most:
            return


def _mend_a_near_miss(problem: PackingProblem, board: Scoreboard) -> Iterator[Attempt]:
    """Tries to keep some speed, since the shortest code is often far slower than code that is a little longer."""
    effort = problem.options.effort
    nearest = board.best.configuration
    yield Attempt("a near miss is worth a longer search", nearest, is_for_speed=True, thoroughness=effort.finishing)
    time_value = _between(0, nearest.time_value)
    if effort.single_attempt and not board.has_a_fit and time_value >= _LEAST_TIME_VALUE:
        reason = "that was too long, so value time less"
        yield Attempt(reason, Configuration(time_value), is_for_speed=True, thoroughness=effort.finishing)


def _affordable_time_value(problem: PackingProblem, code: Code) -> float:
    """Returns a guess at the time value at which the passes would use up the room that this code leaves."""
    spare = _USUAL_FULLNESS * problem.capacity - size_of(code)
    return min(max(_TIME_VALUE_A_SPARE_CHARACTER * spare, _CAUTIOUS_TIME_VALUE), _MOST_TIME_VALUE)


def _leaves_room(problem: PackingProblem, candidate: Candidate) -> bool:
    return size_of(candidate.optimised.code) < _ROOMY_FULLNESS * problem.capacity


def _between(too_low: float, too_high: float) -> float:
    """Returns the geometric mean of the bounds, or a step from one bound if the other is not yet known."""
    if not too_low:
        return too_high / _TIME_VALUE_FACTOR
    if too_high == math.inf:
        return too_low * _TIME_VALUE_FACTOR
    return math.sqrt(too_low * too_high)


def _make_it_fit(problem: PackingProblem, board: Scoreboard) -> Iterator[Attempt]:
    """Gives up speed: makes the code as short as it can be, and searches for its shortest layout."""
    effort = problem.options.effort
    for reason, configuration in _shortest_configurations(problem, board):
        yield Attempt(reason, configuration, is_for_speed=False, thoroughness=effort.probing)
    for tries in range(1 if effort.single_attempt else _TRIES_AT_A_VERY_NEAR_MISS):
        nearest = _nearest_short_candidate(board)
        within_reach = _NEAR_MISS if tries < _TRIES_AT_A_NEAR_MISS else _VERY_NEAR_MISS
        if board.has_a_fit or nearest.layout.left_over > within_reach:
            return
        reason = "a near miss is worth a longer search"
        yield Attempt(reason, nearest.configuration, is_for_speed=False, thoroughness=effort.finishing)


def _nearest_short_candidate(board: Scoreboard) -> Candidate:
    return next(candidate for candidate in board.ranked if not candidate.configuration.is_for_speed)


def _shortest_configurations(problem: PackingProblem, board: Scoreboard) -> Iterator[tuple[str, Configuration]]:
    """Yields the shortest code of each form, and then variants that are longer but may be easier to lay out."""
    for form in range(len(problem.forms)):
        yield "the shortest code", Configuration(form=form)
    nearest = partial(_nearest_short_candidate, board)
    reshaping = passes_with(Trait.RESHAPES)
    is_reshaped = any(nearest().optimised.saved[name] for name in reshaping)
    if not board.has_a_fit and is_reshaped and not problem.options.effort.single_attempt:
        configuration = replace(nearest().configuration, without=reshaping)
        yield "code that is not reshaped needs fewer line heads and letters", configuration
    if not board.has_a_fit and nearest().optimised.saved["cutting"]:
        configuration = replace(nearest().configuration, cut_share=_SMALLER_CUT_SHARE)
        yield "smaller cuts of wide statements leave smaller gaps", configuration


def _ablate_passes(problem: PackingProblem, board: Scoreboard) -> Iterator[Attempt]:
    """Switches off passes that guess at the layout, one at a time, starting with the one that changed most."""
    effort = problem.options.effort
    wants_speed = not problem.options.smallest
    saved = board.best.optimised.saved
    suspects = [name for name in passes_with(Trait.GUESSES) if saved[name]]
    # Speed suffers most from passes that take the starts of lines, whatever they save.
    reshaping = passes_with(Trait.RESHAPES) if wants_speed else ()
    suspects.sort(key=lambda name: (name not in reshaping or saved[name] < 0, -abs(saved[name])))
    for name in suspects[: effort.ablations]:
        best = board.best.configuration
        if wants_speed and not best.is_for_speed:
            # Only the shortest code has fitted, so no pass can be spared.
            return
        configuration = replace(best, without=(*best.without, name))
        yield Attempt(f"{name} may have guessed wrong", configuration, wants_speed, effort.probing)
