"""Searches for the best program that fits: over what time is worth to the passes, and over layouts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tenliner.basic.errors import Fault, ProgramError
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.basic.tree import symbols_in
from tenliner.packer.analysis import function_calls
from tenliner.packer.cost.times import expression_time
from tenliner.packer.effort import Meter
from tenliner.packer.emit.letters import Letters
from tenliner.packer.ir import Code, size_of, without_idle_marks
from tenliner.packer.ir.code import Stages
from tenliner.packer.layout.price import Price, price_for
from tenliner.packer.layout.search import HOPELESS, Search
from tenliner.packer.layout.trials import Outcome
from tenliner.packer.layout.widths import Widths
from tenliner.packer.options import Options
from tenliner.packer.pipeline import CUTTING, DOUBTFUL, INPUT, Pipeline, Shortened
from tenliner.packer.settings import Settings
from tenliner.packer.shortfall import DoesNotFit, no_room

_BEYOND_SAVING = 6000
_MOST_LAID_OUT_IN_VAIN = 500
_NEAR_MISS = 60
# How many characters all of the time is worth to the layout: next to nothing, or so many that length only breaks ties.
_IF_SMALLEST, _IF_FASTEST = 0.2, 200_000
# To the passes it is at first worth so many for each character to spare, and then more or less by a factor.
_FOR_EACH_SPARE, _LEAST_WORTH, _MOST_WORTH, _FACTOR = 7, 60, 60_000, 4
# The share of the lines that is seldom all to be had, and a share that leaves more than the layout can use.
_GAPS, _ROOMY = 0.05, 0.85
# What is cut off a wide statement in smaller pieces is longer in all, but leaves smaller gaps.
_SMALLER_PIECES = 0.55


@dataclass(frozen=True)
class Packed:
    program: Program
    # None for a program that is left as it was.
    source_map: SourceMap | None
    # Characters, by the name of the pass.
    saved: Mapping[str, int] = field(default_factory=dict)
    # The code after each pass.
    stages: Stages = field(default_factory=dict)
    warnings: tuple[Fault, ...] = ()
    # The T-states that the cost model gives it for the runs by which it was weighed.
    time: float = 0
    # How many times as fast it has been seen to run on the ROM, if it has been seen to run.
    speed: float | None = None


@dataclass(eq=False)
class _Candidate:
    tidy: Shortened
    settings: Settings
    shortened: Shortened
    search: Search
    # The price of the time that no layout changes.
    fixed: float

    @property
    def score(self) -> tuple[int, float]:
        shortfall, price = self.search.best.breaks.score
        return shortfall, price + self.fixed


def best_of(tiers: Iterable[Sequence[Code]], options: Options) -> Packed:
    """Each tier holds forms of one program that are as good as each other, and better than those of the next."""
    failures = []
    meter = Meter(options.effort, options.checkpoint)
    for alternatives in tiers:
        try:
            return _Attempt(alternatives, options, meter).run()
        except DoesNotFit as error:
            failures.append(error)
            if error.left_over > options.budget.limit * options.budget.lines:
                # No other form is half the size.
                break
            meter.spent = min(meter.spent, options.effort.steps / 2)
    raise min(failures, key=lambda error: error.left_over)


class _Attempt:
    def __init__(self, alternatives: Sequence[Code], options: Options, meter: Meter) -> None:
        self._options, self._meter, self._effort = options, meter, options.effort
        self._capacity = options.budget.limit * options.budget.lines
        self._widths = Widths(options.budget)
        self._pipeline = Pipeline(options.without, meter)
        self._shortest = Settings(Price(self._widths), options.unlistable)
        self._tidied = [self._pipeline.tidy(without_idle_marks(code), self._shortest) for code in alternatives]
        self._tidied.sort(key=lambda tidy: size_of(tidy.code))
        self._price = price_for(self._tidied[0].code, self._widths, _IF_SMALLEST if options.smallest else _IF_FASTEST)
        self._candidates: list[_Candidate] = []

    def run(self) -> Packed:
        if (size := size_of(self._tidied[0].code)) > _BEYOND_SAVING:
            raise self._failure(size - self._capacity, self._tidied[0].stages)
        if not self._options.smallest:
            self._try_prices()
        if self._options.smallest or not self._fits():
            self._make_it_fit()
        self._improve()
        failures = []
        for candidate in sorted(self._candidates, key=lambda each: each.score):
            if (outcome := self._outcome(candidate)).written:
                return self._packed(candidate, outcome)
            failures.append((outcome.trial.breaks.left_over, candidate.shortened.stages))
            if len(failures) == 1 and all(each.settings.price.rate for each in self._candidates):
                self._make_it_fit()
                return self._last_resort(failures)
        raise self._failure(*min(failures, key=lambda failure: failure[0]))

    def _last_resort(self, failures: list[tuple[int, Stages]]) -> Packed:
        for candidate in sorted(self._candidates, key=lambda each: each.score):
            if (outcome := self._outcome(candidate)).written:
                return self._packed(candidate, outcome)
            failures.append((outcome.trial.breaks.left_over, candidate.shortened.stages))
        raise self._failure(*min(failures, key=lambda failure: failure[0]))

    def _best(self) -> _Candidate:
        return min(self._candidates, key=lambda each: each.score)

    def _fits(self) -> bool:
        return any(each.search.fits for each in self._candidates)

    def _has_steps(self, share: float = 1) -> bool:
        return self._meter.spent < share * self._effort.steps

    def _add(self, tidy: Shortened, settings: Settings, off: Sequence[str] = ()) -> _Candidate | None:
        """None if speed has been bought with more room than there is, or if nothing new comes of it."""
        pipeline = Pipeline((*self._options.without, *off), self._meter) if off else self._pipeline
        try:
            shortened = pipeline.finish(pipeline.trade(tidy, settings), settings)
            code = shortened.code
            letters = code.ask(Letters)
        except ProgramError:
            if not settings.price.rate and not off:
                raise
            return None
        size = size_of(code)
        if (
            size > self._capacity * HOPELESS
            and len(code.statements) > _MOST_LAID_OUT_IN_VAIN
            and not settings.price.rate
        ):
            # One layout tells the shortfall better than the size does, but is slow for so many statements.
            raise self._failure(size - self._capacity, shortened.stages)
        if settings.price.rate and size > self._capacity:
            return None
        if any(each.shortened.code == code for each in self._candidates):
            return None
        long_names = {symbol: name for symbol, name in letters.names.items() if len(name.rstrip("$")) > 1}
        price = (
            replace(self._price, widths=self._widths.knowing(dict(long_names.items()))) if long_names else self._price
        )
        search = Search(code, price, self._meter, not self._options.smallest)
        fixed = self._price.rate * (letters.excess_time + _time_in_functions(code))
        self._candidates.append(candidate := _Candidate(tidy, settings, shortened, search, fixed))
        return candidate

    def _try_prices(self) -> None:
        """Time is worth more while that is faster and leaves room, and otherwise less."""
        tidy = self._tidied[0]
        spare = (1 - _GAPS) * self._capacity - size_of(tidy.code)
        worth = min(max(_FOR_EACH_SPARE * spare, _LEAST_WORTH * _FACTOR), _MOST_WORTH)
        low, high = 0.0, math.inf
        for count in range(self._effort.prices):
            if worth < _LEAST_WORTH or worth > _MOST_WORTH or (count and not self._has_steps(0.5)):
                break
            if self._fits() and not self._has_steps(0.4):
                break
            known = len(self._candidates)
            candidate = self._add(tidy, replace(self._shortest, price=price_for(tidy.code, self._widths, worth)))
            if candidate:
                candidate.search.sow(2)
                candidate.search.climb(self._meter.after(0.06), is_fitting_enough=True)
            latest = candidate or (self._best() if known else None)
            is_roomy = latest and latest is self._best() and latest.search.fits and latest.search.best.fullness < _ROOMY
            low, high = (worth, high) if is_roomy else (low, worth)
            worth = math.sqrt(low * high) if low and high < math.inf else low * _FACTOR or high / _FACTOR

    def _make_it_fit(self) -> None:
        """With all that can be saved, and then with ever dearer ways to fill the ends of lines."""
        firsts = []
        for tidy in self._tidied:
            if candidate := self._add(tidy, self._shortest):
                candidate.search.sow(None if self._options.smallest else 0)
                firsts.append(candidate)
        firsts = sorted(firsts or self._candidates, key=lambda each: each.score)
        first = firsts[0]
        if not first.search.fits:
            first.search.sow_for_room()
        if not self._fits() and first.shortened.saved[CUTTING.name]:
            firsts += filter(None, [self._add(first.tidy, replace(self._shortest, share=_SMALLER_PIECES))])
        for count, candidate in enumerate(sorted(firsts, key=lambda each: each.score)):
            if not self._fits():
                candidate.search.sow_for_room()
                least = self._meter.spent + self._effort.steps / (4 + 4 * count)
                candidate.search.climb(max(least, self._meter.after(0.6)), is_fitting_enough=True)
        if not self._fits() and self._best().search.best.breaks.left_over <= _NEAR_MISS:
            self._best().search.wander(self._meter.after(1), is_fitting_enough=True)

    def _improve(self) -> None:
        if not self._fits():
            return
        best = self._best()
        best.search.sow(None if self._has_steps() else 0)
        best.search.climb(self._meter.after(0.25 if self._effort.wanders else 1))
        others = [each for each in sorted(self._candidates, key=lambda each: each.score) if each is not best]
        for candidate in (each for each in others if each.search.fits and self._has_steps(0.8)):
            candidate.search.sow()
            candidate.search.climb(self._meter.after(0.15 if self._effort.wanders else 1))
        best = self._best()
        doubtful = sorted(
            (name for name in DOUBTFUL if best.shortened.saved.get(name)),
            key=lambda name: -abs(best.shortened.saved[name]),
        )
        off: list[str] = []
        for name in doubtful[: self._effort.variants]:
            if self._has_steps(0.7) and (variant := self._add(best.tidy, best.settings, (*off, name))):
                variant.search.sow()
                variant.search.climb(self._meter.after(0.1 if self._effort.wanders else 1))
                off += [name] if variant is self._best() else []
        if self._effort.wanders:
            self._best().search.wander(self._meter.after(1))

    def _outcome(self, candidate: _Candidate) -> Outcome:
        outcome = candidate.search.outcome()
        for _ in range(2):
            if outcome.written or not candidate.search.has_learnt:
                break
            candidate.search.climb(self._meter.spent + self._effort.steps / 8, is_fitting_enough=True)
            outcome = candidate.search.outcome()
        return outcome

    def _packed(self, candidate: _Candidate, outcome: Outcome) -> Packed:
        assert outcome.written
        _, stages, saved = candidate.shortened
        saved["names"] = _long_name_excess(stages[INPUT])
        time = (outcome.trial.breaks.score[1] - outcome.length + candidate.fixed) / self._price.rate
        return Packed(outcome.written.program, outcome.written.source_map, saved, stages, time=time)

    def _failure(self, left_over: int, stages: Stages) -> DoesNotFit:
        # Joined statements would hide what each row costs.
        pipeline = Pipeline((*self._options.without, "arithmetic"), self._meter)
        return no_room(pipeline.tidy(stages[INPUT], self._shortest).code, left_over, self._options.budget, stages)


def _time_in_functions(code: Code) -> float:
    calls = code.ask(function_calls)
    return sum(calls[each.node.symbol] * expression_time(each.node.args[-1]) for each in code.functions)


def _long_name_excess(code: Code) -> int:
    symbols = (symbol for each in code.everything() for symbol in symbols_in(each.node))
    return sum(len(symbol.stem) - 1 for symbol in symbols if symbol.is_written)
