"""Climbs from plan to plan: first until all fits, and then for the least price."""

import random
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import chain, islice

from tenliner.packer.effort import Meter
from tenliner.packer.ir import Code
from tenliner.packer.layout.hot_ranges import with_hot_front
from tenliner.packer.layout.moves import Move, Moves
from tenliner.packer.layout.plans import Plan, first_plan
from tenliner.packer.layout.price import Price
from tenliner.packer.layout.trials import Outcome, Trial, Trials

# A layout can win back some characters by making IFs of guards, though not this many.
HOPELESS = 1.2
# Shares of the conditions that run, each with the cold gap that is taken along, as a share of a line.
_FRONTS = ((0.95, 0.4), (0.8, 0.2), (0.99, 0.8), (0.6, 0.1))
_RUNNERS_UP = 3
# A plan is taken if it is no worse than the one that was current so many tries before.
_MEMORY = 12
_MOST_MOVES_DRAWN_FROM = 200


class Search:
    """It can be taken up again at any time. `is_for_speed` tells which plans are worth trying."""

    def __init__(
        self, code: Code, price: Price, meter: Meter, is_for_speed: bool, cuts_any_print: bool = False
    ) -> None:
        self._trials, self._meter, self._is_for_speed = Trials(code, price, cuts_any_print), meter, is_for_speed
        self._moves, self._price = Moves(self._trials), price
        self._tried: dict[Plan, Trial | None] = {}
        self._made: set[Hashable] = set()
        self._plain = self._moves.with_few_enough_starts(first_plan(code))
        first = self._try(self._plain)
        assert first
        self.best, self._seeds = first, self._first_plans(code)
        # Whether names or line numbers have turned out too long for what seemed to fit.
        self.has_learnt = False

    @property
    def fits(self) -> bool:
        return not self.best.breaks.left_over

    def _first_plans(self, code: Code) -> Iterator[Plan]:
        plain = replace(self._plain, opening=self._moves.busy_functions()) if self._is_for_speed else self._plain
        if self._is_for_speed:
            spare = (1 - self.best.fullness) * 10 * self._price.widths.budget.limit
            plain = replace(plain, poking=max(0, int(spare * 8)))
            yield plain
        for share, gap in _FRONTS if self._is_for_speed and not code.pinned else ():
            yield self._with_guests(with_hot_front(code, plain, share, int(gap * self._price.widths.budget.limit)))
        yield self._with_guests(plain)

    def _with_guests(self, plan: Plan) -> Plan:
        guests = [each for group in self._moves.guests(plan) for each in group]
        return self._moves.with_few_enough_starts(plan.moving(guests, to_front=True))

    def _try(self, plan: Plan) -> Trial | None:
        if plan not in self._tried:
            trial = self._tried[plan] = self._trials.tried(plan, self._meter.effort.beam, self._price)
            self._meter.spend_on_layout(len(trial.forms.pieces) if trial else 0)
        return self._tried[plan]

    def _keep_if_better(self, trial: Trial | None) -> bool:
        if not trial or trial.breaks.score >= self.best.breaks.score:
            return False
        self.best = trial
        return True

    def sow(self, count: int | None = None) -> None:
        """Tries so many more of the plans that a climb may start from."""
        for plan in islice(self._seeds, count) if self.best.fullness < HOPELESS else ():
            self._keep_if_better(self._try(plan))

    def sow_for_room(self) -> None:
        if not self.fits and self.best.fullness < HOPELESS:
            self._keep_if_better(self._try(self._with_guests(self._plain)))

    def climb(self, until: float, is_fitting_enough: bool = False) -> None:
        """Until no move helps, or the meter shows so many steps."""
        while self._meter.spent < until and self.best.fullness < HOPELESS and not (is_fitting_enough and self.fits):
            fresh = (move for move in self._neighbours(self.best) if move.name not in self._made)
            if move := next((each for each in fresh if each.plan not in self._tried), None):
                self._made.add(move.name)
                self._keep_if_better(self._try(move.plan))
            elif self._made:
                self._made = set()
            else:
                return

    def wander(self, until: float, is_fitting_enough: bool = False) -> None:
        """Takes worse plans too, as long as they are better than those of a while ago."""
        chance, current = random.Random(0), self.best
        earlier = deque([current.breaks.score] * _MEMORY)
        repeats = 0
        while self._meter.spent < until and repeats < _MOST_MOVES_DRAWN_FROM and not (is_fitting_enough and self.fits):
            moves = list(
                islice(chain(self._neighbours(current), self._moves.for_room(current)), _MOST_MOVES_DRAWN_FROM)
            )
            if not moves:
                return
            plan = moves[int(len(moves) * chance.random() ** 2)].plan
            repeats = repeats + 1 if plan in self._tried else 0
            trial = self._try(plan)
            if trial and trial.breaks.score <= max(current.breaks.score, earlier[0]):
                current = trial
                self._keep_if_better(trial)
            if not repeats:
                earlier.append(current.breaks.score)
                earlier.popleft()

    def _neighbours(self, trial: Trial) -> Iterator[Move]:
        if self._is_for_speed and not trial.breaks.left_over:
            return self._moves.for_speed(trial)
        return self._moves.for_room(trial)

    def outcome(self) -> Outcome:
        """The best that can be written. After a failure the search can go on, knowing more of the names' lengths."""
        beam = self._meter.effort.last_beam
        ranked = sorted(filter(None, self._tried.values()), key=lambda trial: trial.breaks.score)
        self._keep_if_better(self._trials.tried(self.best.plan, beam, self._price))
        outcomes = [Outcome(self.best, self._price, None)]
        for trial in (self.best, *ranked[1 : 1 + _RUNNERS_UP]):
            best = outcomes[0]
            if trial.breaks.left_over or (best.written and best.trial.breaks.score <= trial.breaks.score):
                break
            self._meter.spend_on_layout(3 * len(trial.forms.pieces))
            outcomes = [*(outcomes if trial is not self.best else ()), self._trials.written(trial, beam, self._price)]
            outcomes.sort(key=lambda each: each.trial.breaks.score)
        self.has_learnt = not outcomes[0].written and self.fits
        if self.has_learnt:
            self.best, self._price, self._tried = outcomes[0].trial, outcomes[0].price, {}
        return outcomes[0]
