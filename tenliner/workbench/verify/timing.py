"""The short play behind profile-guided packing. It measures the original, and then checks and times the packed form."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from statistics import mean
from types import MappingProxyType
from typing import NamedTuple

from emulator_shim.tracing.observer import Leg, Position
from emulator_shim.tracing.reads import Reads
from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import Kind
from tenliner.contest.checks.outline import Outline
from tenliner.packer.cost.profile import Key, Profile, Timing, WaitTimes
from tenliner.workbench.document import Document
from tenliner.workbench.verify.follower import Follower
from tenliner.workbench.verify.games import GameMove, Games
from tenliner.workbench.verify.objective import Objective
from tenliner.workbench.verify.rounds import Part, Rounds, leg_seconds
from tenliner.workbench.verify.tour import Tour

# The next eight are shares of the play's seconds. The author's keys are followed for no longer than this.
_MOST_FOR_THE_AUTHOR = 2
# However long the author's game is, this much is left for the packer's own games.
_LEAST_AFTER_THE_AUTHOR = 0.5
# Those are cut to this once every statement has run.
_IF_ALL_IS_REACHED = 0.4
# The tour is interrupted between the first two of these by a search for the statements that it has missed.
_SEARCH_STARTS = 0.5
_SEARCH_ENDS = 1.05
_TOUR_ENDS = 1.15
# A short play has no search, and ends here, unless it has yet to find the game itself.
_SHORT_TOUR_ENDS = 0.75
# A long wait that runs new statements is added to the play, up to this much in all.
_MOST_FOR_NEW_WAITS = 0.5
# A set-up may add this many seconds even to a short play, as the game itself lies beyond it.
_MOST_SETTING_UP = 30
# A play of at most this many seconds is short.
_SHORT_PLAY = 10
# The game itself has not been found while less than this share of the statements has run.
_LEAST_OF_A_GAME = 0.55
# However short the play, it waits this many seconds for a silent set-up to end, or nothing would be compared.
_LEAST_TIMEOUT = 60


class PlayComparison(NamedTuple):
    """The result of timing a packed program against its original."""

    # The objective, in weighted seconds.
    before: float
    after: float
    # How many statements have been compared, and how many there are.
    reached: int
    statements: int
    waits: WaitTimes


class Play:
    """Plays games on a program, for about so many Spectrum seconds from its first input.

    The author's own game comes first: what is `recorded`, and then `keys`. `checkpoint` is called after every move, and
    may end the play by raising an exception.
    """

    def __init__(
        self,
        document: Document,
        keys: str,
        seconds: float,
        checkpoint: Callable[[], None] = lambda: None,
        recorded: Reads | None = None,
        maps_in_any_order: bool = False,
    ) -> None:
        self._document = document
        self._seconds = seconds
        self._checkpoint = checkpoint
        self._moves: list[GameMove] = []
        self._added_seconds = 0.0
        self._is_in_a_new_stretch = False
        self.games = Games(document, max(seconds, _LEAST_TIMEOUT), self._accept, recorded, maps_in_any_order)
        self._rounds = Rounds(self.games.root)
        tour = Tour(self.games, self._rounds)
        tour.follow(keys, self._is_author_finished)
        # The seconds that the author's game has taken, without those that it has added to the play.
        self._authors_seconds = self.games.spent - self._added_seconds
        searching = self._play_on(tour)
        self.objective = Objective(self._rounds, searching)
        # What the player has learnt about the program's keys.
        self.habits = tour.habits

    def _is_author_finished(self) -> bool:
        seconds = _MOST_FOR_THE_AUTHOR * self._seconds
        return self.games.spent > (seconds if self._rounds.ways else max(seconds, _MOST_SETTING_UP))

    def _play_on(self, tour: Tour) -> set[GameMove]:
        """Plays the packer's own games. Returns the moves that were made in search of new statements."""
        # A program that ends without asking for anything has shown all that it does.
        if not self._rounds.ways and self._moves[-1].step.has_ended:
            return set()
        if self._seconds <= _SHORT_PLAY:
            tour.play(lambda: self._is_finished(_SHORT_TOUR_ENDS if self._has_found_the_game() else _TOUR_ENDS))
            return set()
        tour.play(partial(self._is_finished, _SEARCH_STARTS))
        known = len(self._moves)
        self.games.explore(partial(self._is_finished, _SEARCH_ENDS))
        searching = self._moves[known:]
        tour.adopt(searching)
        tour.play(partial(self._is_finished, _TOUR_ENDS))
        return set(searching)

    def _has_found_the_game(self) -> bool:
        return len(self.games.reached) >= _LEAST_OF_A_GAME * len(self.games.statements.reachable)

    def _is_finished(self, share: float) -> bool:
        """Whether this share of the time for the packer's own games has gone."""
        games = self.games
        seconds = max(self._seconds - self._authors_seconds, _LEAST_AFTER_THE_AUTHOR * self._seconds)
        if games.statements.reachable <= games.reached:
            seconds *= _IF_ALL_IS_REACHED
        return games.spent > self._authors_seconds + self._added_seconds + share * seconds

    def _accept(self, move: GameMove, is_new: bool) -> bool:
        self._checkpoint()
        self._moves.append(move)
        self._rounds.add(move)
        stretch = self._rounds.trails[move].current
        self._is_in_a_new_stretch = bool(stretch) and (is_new or (self._is_in_a_new_stretch and not move.step.answers))
        if stretch and self._is_in_a_new_stretch:
            most = _MOST_FOR_NEW_WAITS * self._seconds
            if stretch.sets_up or not stretch.read:
                most = max(most, _MOST_SETTING_UP)
            self._added_seconds += min(move.step.seconds, max(most - self._added_seconds, 0))
        return True

    def _weighted_parts(self) -> Iterator[tuple[Part, float]]:
        for wait, weight in self.objective.weights.items():
            for part in wait.parts:
                yield part, weight

    def _paced_parts(self, pace_weights: Mapping[Place, float]) -> Iterator[tuple[Part, float]]:
        """Yields each part with its weight, of which a pass of a paced loop may keep only a share."""
        places = self.games.statements.places
        shares = {position: pace_weights[place] for position, place in places.items() if place in pace_weights}
        for wait, weight in self.objective.weights.items():
            share = 1.0
            if self.objective.may_be_a_pass(wait):
                share = min((shares[position] for position in shares.keys() & wait.statements), default=1)
            for part in wait.parts:
                yield part, weight * share

    def profile(
        self, pace_weights: Mapping[Place, float] = MappingProxyType({}), turns_of_a_wait: float = 1
    ) -> Profile:
        """Returns the weighted count and time of every statement that has run. The arguments are as in `Options`."""
        source = self._document.source
        waiting_rows = source.paces.waiting_rows if source else frozenset()
        waiting = {position for position, place in self.games.statements.places.items() if place.row in waiting_rows}
        ran: defaultdict[Position, float] = defaultdict(float)
        took: defaultdict[Position, float] = defaultdict(float)
        for part, weight in self._paced_parts(pace_weights):
            leg = part.move.step.legs[part.leg]
            added_turns = _added_turns(leg, waiting, turns_of_a_wait)
            for position, count in leg.counts.items():
                ran[position] += weight * count
            for position in waiting:
                ran[position] += weight * added_turns
            for position, time in leg.times.items():
                took[position] += weight * time
        counts = {}
        times = {}
        # Statements may share a key, as the LETs of one call do. Going backwards lets the first stand for all.
        for position, key in reversed(list(_profile_keys(self._document))):
            if ran[position]:
                counts[key] = ran[position]
                times[key] = took[position]
        return Profile(counts, times)

    def compare(self, follower: Follower) -> PlayComparison:
        """Has another program follow every move. Raises Mismatch at the first difference."""
        timings: dict[Part, Timing] = {}
        for move in self._moves:
            self._checkpoint()
            step = follower.follow(move)
            if step and move.step.end:
                pairs = zip(self._seconds_without_assertions(move), leg_seconds(step), strict=False)
                timings.update((Part(move, leg), Timing(*pair)) for leg, pair in enumerate(pairs))
        total = _total(self._weighted_parts(), timings)
        places = self.games.statements.places
        reached = len(follower.reached & places.keys())
        return PlayComparison(total.before, total.after, reached, len(places), self._wait_times(timings))

    def _seconds_without_assertions(self, move: GameMove) -> Iterator[float]:
        """Yields each leg's time without that of the ASSERTs, since dropping those is no merit of the packer's."""
        assertions = self.games.statements.of_assertions
        for leg, seconds in zip(move.step.legs, leg_seconds(move.step), strict=True):
            checking = sum(leg.times.get(position, 0) for position in assertions)
            yield seconds * (1 - checking / sum(leg.times.values())) if checking else seconds

    def _wait_times(self, timings: Mapping[Part, Timing]) -> WaitTimes:
        """Returns the figures for the author. A wait that has not been compared to its end is left out."""

        def timed(waits: Iterable[Iterable[Part]]) -> list[Timing]:
            whole = [parts for parts in map(list, waits) if all(part in timings for part in parts)]
            return [_total(((part, 1) for part in parts), timings) for parts in whole]

        objective = self.objective
        loop = objective.main_loop
        start_ups = timed([objective.start_up.parts] if objective.start_up else [])
        passes = timed(wait.parts for wait in loop.ordinary) if loop and loop.is_real_time else []
        responses = timed(stretch.parts for stretch in objective.responses())
        return WaitTimes(_combined(start_ups, max), _combined(passes, mean), _combined(responses, max))


def _added_turns(leg: Leg, waiting: Collection[Position], turns_of_a_wait: float) -> float:
    """Returns what to add to the counts of the wait in `pace`. How long it has waited says nothing of its weight."""
    counts = [leg.counts.get(position, 0) for position in waiting] or [0]
    turns = min(counts)
    calls = max(counts) - turns
    return calls * turns_of_a_wait - turns


def _total(weighted: Iterable[tuple[Part, float]], timings: Mapping[Part, Timing]) -> Timing:
    """Returns the weighted sum of the times of those parts that have been timed."""
    before = 0.0
    after = 0.0
    for part, weight in weighted:
        if part in timings:
            before += weight * timings[part].before
            after += weight * timings[part].after
    return Timing(before, after)


def _combined(timings: list[Timing], combine: Callable[[list[float]], float]) -> Timing | None:
    if not timings:
        return None
    return Timing(combine([timing.before for timing in timings]), combine([timing.after for timing in timings]))


def _profile_keys(document: Document) -> Iterator[tuple[Position, Key]]:
    """Yields every statement's position, with the place and the kind by which the packer finds it in a profile."""
    outline = Outline(document.program)
    for first, end in pairwise(outline.line_starts):
        previous = None
        for number, statement in enumerate(outline.statements[first:end], 1):
            place = document.place_of(statement.line.number, statement.start + statement.node.at)
            kind = statement.node.kind
            # The unpacked build writes some conditions as IF NOT c THEN GO TO, and the author wrote no such GO TO.
            if not (kind == Kind.GO_TO and previous == (place, Kind.IF)):
                yield (statement.line.number, number), (place, kind)
            previous = place, kind
