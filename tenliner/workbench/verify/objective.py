"""The packer's objective: the things that a player waits for, and how much each of them counts.

Each kind of wait has a share of the objective, and is weighted so that its unpacked time comes to that share. So the
objective is a weighted mean of ratios, however long each kind is and however often the play has met it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from enum import Enum, auto
from statistics import mean

from tenliner.workbench.verify.games import GameMove
from tenliner.workbench.verify.loops import InputLoop, input_loops, main_loop
from tenliner.workbench.verify.rounds import Rounds, Stretch, Wait


class WaitKind(Enum):
    # From RUN until the game itself first reads input, without the time spent in titles and menus.
    START_UP = auto()
    # A pass of a loop that runs in real time.
    PASS = auto()
    # An ordinary response to a key, in a game that waits for one.
    RESPONSE = auto()
    # A response that takes much longer, such as a flood fill.
    SLOW_RESPONSE = auto()
    # A death, a restart or the set-up of a level.
    INTERLUDE = auto()
    # A turn of a title screen, or of a loop that waits for a key.
    IDLE = auto()


# The share of each kind. Passes and responses divide theirs by the sizes of their loops.
_SHARES = {
    WaitKind.START_UP: 0.45,
    WaitKind.PASS: 1,
    WaitKind.RESPONSE: 1,
    WaitKind.SLOW_RESPONSE: 1,
    WaitKind.INTERLUDE: 0.3,
    WaitKind.IDLE: 0.01,
}
# In seconds. A wait of one of these kinds gets half of its share at this length, since nobody minds a short one.
_HALF_SHARE_SECONDS = {WaitKind.START_UP: 6, WaitKind.RESPONSE: 0.2, WaitKind.SLOW_RESPONSE: 3, WaitKind.INTERLUDE: 5}
# A loop that is twice the size of another counts for 2 to this power times as much.
_SIZE_POWER = 3
# Of n waits that run the same statements, each counts n to this power. The author's waits count in full.
_REPEAT_POWER = -0.3


class Objective:
    """Sorts the waits of a play into kinds, and weighs them. The start-up has the weight 1.

    The `searching` moves were made to reach new statements, and are no sample of typical play. Their waits count only
    if they run a statement that no other wait does.
    """

    def __init__(self, rounds: Rounds, searching: Collection[GameMove] = ()) -> None:
        self._searching = searching
        self._stretches = rounds.stretches()
        typical = [stretch for stretch in self._stretches if stretch.parts[-1].move not in searching]
        self._typical_statements = frozenset().union(*(stretch.statements for stretch in typical))
        sampled = {site: list(filter(self._is_sampled, waits)) for site, waits in rounds.by_site.items()}
        self._loops = input_loops({site: waits for site, waits in sampled.items() if waits})
        self.main_loop = main_loop(self._loops, rounds.ways, len(self._typical_statements))
        self.waits: dict[WaitKind, list[Wait]] = {kind: [] for kind in WaitKind}
        self.start_up = self._start_up(rounds)
        self._title_sites: set[Hashable] = set()
        if self.start_up:
            self.waits[WaitKind.START_UP].append(self.start_up)
            self._title_sites = {stretch.site for stretch in self.start_up.stretches}
        for loop in self._loops:
            self._sort_rounds(loop)
        self._sort_open_stretches([wait for waits in rounds.by_site.values() for wait in waits])
        self.weights = self._weights()

    def _start_up(self, rounds: Rounds) -> Wait | None:
        """Returns the way to the main loop or, for want of one, to the likeliest read.

        A program that never reads input has no start-up, but only stretches that belong to no round.
        """
        if self.main_loop:
            return rounds.ways[self.main_loop.site]
        if any(loop.ordinary for loop in self._loops):
            # The only loop that has shown its rounds is a title, and the game is the furthest beyond it.
            return max(rounds.ways.values(), key=lambda way: len(way.stretches))
        return next(iter(rounds.ways.values()), None)

    def _is_sampled(self, wait: Wait) -> bool:
        return wait.last_move not in self._searching or not wait.statements <= self._typical_statements

    def _sort_rounds(self, loop: InputLoop) -> None:
        self.waits[WaitKind.IDLE] += loop.idle
        is_title = loop.site in self._title_sites
        for wait in loop.ordinary:
            if loop.is_real_time:
                self.waits[WaitKind.IDLE if is_title else WaitKind.PASS].append(wait)
            else:
                is_restart = is_title and wait.sets_up
                self.waits[WaitKind.INTERLUDE if is_restart else WaitKind.RESPONSE].append(wait)
        for wait in loop.long:
            self.waits[self._kind_if_long(wait)].append(wait)

    def _kind_if_long(self, wait: Wait) -> WaitKind:
        if not self.main_loop or self.main_loop.is_real_time or wait.site in self._title_sites or wait.sets_up:
            return WaitKind.INTERLUDE
        return WaitKind.SLOW_RESPONSE

    def _sort_open_stretches(self, rounds: Sequence[Wait]) -> None:
        """Adds the stretches that belong to no round, if they are long or run a statement that no other wait does."""
        closed = {stretch for wait in (*rounds, *self.waits[WaitKind.START_UP]) for stretch in wait.stretches}
        covered = frozenset().union(*(wait.statements for waits in self.waits.values() for wait in waits))
        for stretch in self._stretches:
            wait = Wait((stretch,))
            if stretch in closed or not self._is_sampled(wait):
                continue
            if self.main_loop and stretch.seconds > self.main_loop.longest:
                self.waits[self._kind_if_long(wait)].append(wait)
            elif not stretch.statements <= covered:
                is_action = self.main_loop and self.main_loop.is_real_time
                self.waits[WaitKind.INTERLUDE if is_action else WaitKind.RESPONSE].append(wait)

    def _weights(self) -> dict[Wait, float]:
        weights = {}
        for waits, share in self._groups():
            likelihoods = _likelihoods(waits)
            seconds = sum(likelihood * wait.seconds for wait, likelihood in zip(waits, likelihoods, strict=True))
            for wait, likelihood in zip(waits, likelihoods, strict=True):
                weights[wait] = share * likelihood / seconds
        unit = weights[self.start_up] if self.start_up else max(weights.values(), default=1)
        return {wait: weight / unit for wait, weight in weights.items()}

    def _groups(self) -> Iterator[tuple[list[Wait], float]]:
        """Yields the groups of waits that are each scored as one ratio, with their shares of the objective."""
        main_site = self.main_loop.site if self.main_loop else None
        sizes = {loop.site: max(loop.size, 1) for loop in self._loops if loop.ordinary}
        by_loop: defaultdict[tuple[WaitKind, Hashable], list[Wait]] = defaultdict(list)
        for kind, waits in self.waits.items():
            if kind in (WaitKind.PASS, WaitKind.RESPONSE):
                for wait in waits:
                    # A stretch that belongs to no round counts with the main loop's rounds.
                    by_loop[kind, wait.site if wait.site in sizes else main_site].append(wait)
            elif waits:
                yield waits, _share(kind, waits)
        claims = {(kind, site): sizes.get(site, 1) ** _SIZE_POWER for kind, site in by_loop}
        for (kind, site), waits in by_loop.items():
            yield waits, _share(kind, waits) * claims[kind, site] / sum(claims.values())

    def may_be_a_pass(self, wait: Wait) -> bool:
        """Whether the wait is neither the start-up nor the set-up of a game or a level."""
        return wait is not self.start_up and not (wait.sets_up and wait in self.waits[WaitKind.INTERLUDE])

    def responses(self) -> list[Stretch]:
        """Returns the whole stretches with which a game that waits for keys has answered one, after its start-up.

        It returns none if the play has broken off the slowest, since the others would give a false picture.
        """
        if self.main_loop and self.main_loop.is_real_time:
            return []
        waits = (*self.waits[WaitKind.RESPONSE], *self.waits[WaitKind.SLOW_RESPONSE])
        stretches = [stretch for wait in waits for stretch in wait.stretches if stretch.read]
        if stretches and not max(stretches, key=lambda stretch: stretch.seconds).is_finished:
            return []
        return [stretch for stretch in stretches if stretch.is_finished]


def _share(kind: WaitKind, waits: Sequence[Wait]) -> float:
    seconds = mean(wait.seconds for wait in waits)
    return _SHARES[kind] * seconds / (seconds + _HALF_SHARE_SECONDS.get(kind, 0))


def _likelihoods(waits: Sequence[Wait]) -> list[float]:
    """Returns how much each wait counts among those of its group."""
    alike = Counter(wait.statements for wait in waits)
    return [1 if wait.last_move.is_scripted else alike[wait.statements] ** _REPEAT_POWER for wait in waits]
