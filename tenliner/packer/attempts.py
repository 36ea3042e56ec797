"""Shortens code and lays it out until it fits, giving up speed only as far as it must."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from tenliner.basic.errors import Fault
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.basic.tree import symbols_in
from tenliner.packer.ir import Code, size_of, without_idle_marks
from tenliner.packer.ir.code import Stages
from tenliner.packer.layout.runs import hot_first
from tenliner.packer.layout.search import HOPELESS, Search
from tenliner.packer.layout.widths import Widths
from tenliner.packer.options import Options
from tenliner.packer.pipeline import CUTTING, INPUT, Pipeline, Settings, Shortened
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
    pipeline = Pipeline(Settings(Widths(options.budget), options.unlistable), off)
    raise no_room(pipeline.shorten_without_slowing(stages[INPUT]).code, left_over, options.budget, stages)


def _long_name_excess(code: Code) -> int:
    symbols = (symbol for each in code.everything() for symbol in symbols_in(each.node))
    return sum(len(symbol.stem) - 1 for symbol in symbols if symbol.is_written)


def _candidates(code: Code, options: Options) -> Iterator[tuple[Shortened, int]]:
    """From the fastest to the shortest, each with how many plans it is worth."""
    pipeline = Pipeline(Settings(Widths(options.budget), options.unlistable), options.without)
    quick = pipeline.shorten_without_slowing(code)
    if size_of(quick.code) > _BEYOND_SAVING:
        yield quick, 0
        return
    hot = [each for each in quick.code.statements if each.hot]
    shorter = cache(partial(pipeline.trade_speed_for_size, quick))
    if hot and not options.smallest:
        declared = min(_MOST_DECLARED, len({symbol for each in hot for symbol in symbols_in(each.node)}))
        fastest = pipeline.finish(quick, declared)
        if reordered := hot_first(fastest.code):
            yield fastest._replace(code=reordered), 1
        yield fastest, _SHORT_SEARCH
        if (next_best := pipeline.finish(shorter(even_if_hot=False), declared)).code != fastest.code:
            yield next_best, _SHORT_SEARCH
        yield pipeline.finish(shorter(even_if_hot=False), declared // 2), _LONGER_SEARCH
    elif not options.smallest:
        yield pipeline.finish(quick), _SHORT_SEARCH
    if hot:
        yield pipeline.finish(shorter(even_if_hot=False)), _LONGER_SEARCH
    shortest = pipeline.finish(shorter(even_if_hot=True))
    yield shortest, _LAST_SEARCH
    if shortest.saved[CUTTING.name]:
        # Smaller pieces are longer in all, but leave smaller gaps.
        yield pipeline.finish(shorter(even_if_hot=True), share=0.55), _LONGER_SEARCH
