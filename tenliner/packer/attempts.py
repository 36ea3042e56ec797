"""Shortens code and lays it out until it fits, giving up speed only as far as it must."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tenliner.basic.errors import Fault
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.basic.tree import symbols_in
from tenliner.packer.ir import Code, size_of, without_idle_marks
from tenliner.packer.ir.code import Stages
from tenliner.packer.layout.price import Price, price_for
from tenliner.packer.layout.search import HOPELESS, Search
from tenliner.packer.layout.widths import Widths
from tenliner.packer.options import Options
from tenliner.packer.pipeline import CUTTING, INPUT, Pipeline, Shortened
from tenliner.packer.settings import Settings
from tenliner.packer.shortfall import DoesNotFit, no_room

_SHORT_SEARCH, _LONGER_SEARCH, _LAST_SEARCH = 8, 30, 120
_BEYOND_SAVING = 6000
_MOST_DECLARED = 10
# So near a miss may be made up by cutting a PRINT within a text, or setting its colours twice.
_WITHIN_A_CUT = 40
_MOST_LAID_OUT_IN_VAIN = 500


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


class _Failure(NamedTuple):
    # Only a layout tells the shortfall well.
    is_a_guess: bool
    left_over: int
    stages: Stages


def first_to_fit(tiers: Iterable[Sequence[Code]], options: Options) -> Packed:
    """Each tier holds forms of one program that are as good as each other, and better than those of the next."""
    failures = []
    for alternatives in tiers:
        try:
            return _pack(alternatives, options)
        except DoesNotFit as error:
            failures.append(error)
            if error.left_over > options.budget.limit * options.budget.lines:
                # No other form is half the size.
                break
    raise min(failures, key=lambda error: error.left_over)


def _pack(alternatives: Sequence[Code], options: Options) -> Packed:
    failures = []
    capacity = options.budget.limit * options.budget.lines
    # The alternatives take turns, so that a long search on one does not hold up an easy fit of the other.
    queue = deque(_candidates(without_idle_marks(code), options) for code in alternatives)
    while queue:
        candidates = queue.popleft()
        if not (candidate := next(candidates, None)):
            continue
        queue.append(candidates)
        (code, stages, saved), trials = candidate
        is_hopeless = size_of(code) > capacity * HOPELESS
        # One layout tells the shortfall better than the size does, but is slow for so many statements.
        if is_hopeless and (trials < _LAST_SEARCH or len(code.statements) > _MOST_LAID_OUT_IN_VAIN):
            failures.append(_Failure(True, size_of(code) - capacity, stages))
            continue
        search = Search(code, options.budget, options.checkpoint)
        written = search.run(1 if is_hopeless else trials)
        if not written and trials == _LAST_SEARCH and search.left_over <= _WITHIN_A_CUT:
            written = Search(code, options.budget, options.checkpoint, cuts_any_print=True).run(_LONGER_SEARCH)
        if written:
            saved["names"] = _long_name_excess(stages[INPUT])
            return Packed(written.program, written.source_map, saved, stages)
        failures.append(_Failure(False, search.left_over, stages))
    _, left_over, stages = min(failures, key=lambda failure: failure[:2])
    # Joined statements would hide what each row costs.
    off = (*options.without, "prints", "arithmetic")
    plain = Pipeline(off).tidy(stages[INPUT], Settings(Price(Widths(options.budget)), options.unlistable))
    raise no_room(plain.code, left_over, options.budget, stages)


def _long_name_excess(code: Code) -> int:
    symbols = (symbol for each in code.everything() for symbol in symbols_in(each.node))
    return sum(len(symbol.stem) - 1 for symbol in symbols if symbol.is_written)


def _candidates(code: Code, options: Options) -> Iterator[tuple[Shortened, int]]:
    """From the fastest to the shortest, each with how many plans it is worth."""
    pipeline, widths = Pipeline(options.without), Widths(options.budget)
    settings = Settings(Price(widths), options.unlistable)
    tidy = pipeline.tidy(code, settings)
    if size_of(tidy.code) > _BEYOND_SAVING:
        yield tidy, 0
        return
    for worth in () if options.smallest else (3000, 600, 100):
        fast = replace(settings, price=price_for(tidy.code, widths, worth))
        yield pipeline.finish(pipeline.trade(tidy, fast), fast), _SHORT_SEARCH
    traded = pipeline.trade(tidy, settings)
    shortest = pipeline.finish(traded, settings)
    yield shortest, _LAST_SEARCH
    if shortest.saved[CUTTING.name]:
        # Smaller pieces are longer in all, but leave smaller gaps.
        yield pipeline.finish(traded, replace(settings, share=0.55)), _LONGER_SEARCH
