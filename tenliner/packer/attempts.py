"""Shortens code and lays it out until it fits, giving up speed only as far as it must."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tenliner.basic.errors import Fault
from tenliner.basic.program import Program
from tenliner.basic.variables import keys_in
from tenliner.packer.emit.program import SourceLine
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.marks import without_idle_marks
from tenliner.packer.layout.runs import hot_first
from tenliner.packer.layout.search import HOPELESS, Search
from tenliner.packer.layout.widths import Budget, Widths
from tenliner.packer.pipeline import CUTTING, Shortener, long_name_excess, size_of
from tenliner.packer.shortfall import DoesNotFit, no_room

_SHORT_SEARCH, _LONGER_SEARCH, _LAST_SEARCH = 8, 30, 120
_BEYOND_SAVING = 6000
_MOST_DECLARED = 10
# So near a miss may be made up by cutting a PRINT within a text, or setting its colours twice.
_WITHIN_A_CUT = 40
_MOST_LAID_OUT_IN_VAIN = 500
# Code, the characters that each pass has saved, and how many plans it is worth.
_Candidate = tuple[Code, Counter[str], int]


@dataclass(frozen=True)
class Options:
    budget: Budget
    # Names that the player may type, and passes that are switched off.
    keep: Collection[str] = ()
    without: Collection[str] = ()
    # Use every saving, even if the program would fit without those that slow it.
    smallest: bool = False
    # Called between the steps of the search, which it may end by raising.
    checkpoint: Callable[[], None] = lambda: None
    # Put any control code in a string, whatever it does to LIST.
    unlistable: bool = False


@dataclass(frozen=True)
class Packed:
    program: Program
    origins: Mapping[int, SourceLine]
    # Characters, by the name of the pass.
    saved: Mapping[str, int]
    warnings: tuple[Fault, ...] = ()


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
    queue = deque((original, _candidates(without_idle_marks(original), options)) for original in alternatives)
    while queue:
        original, candidates = queue.popleft()
        if not (candidate := next(candidates, None)):
            continue
        queue.append((original, candidates))
        code, saved, trials = candidate
        is_hopeless = size_of(code) > capacity * HOPELESS
        # One layout tells the shortfall better than the size does, but is slow for so many statements.
        if is_hopeless and (trials < _LAST_SEARCH or len(code.statements) > _MOST_LAID_OUT_IN_VAIN):
            failures.append((size_of(code) - capacity, original, False))
            continue
        search = Search(code, options.budget, options.checkpoint)
        written = search.run(1 if is_hopeless else trials)
        if not written and trials == _LAST_SEARCH and search.left_over <= _WITHIN_A_CUT:
            written = Search(code, options.budget, options.checkpoint, cuts_any_print=True).run(_LONGER_SEARCH)
        if written:
            saved["names"] = long_name_excess(original)
            return Packed(written.program, written.origins, {name: count for name, count in saved.items() if count})
        failures.append((search.left_over, original, True))
    left_over, code, _ = min(failures, key=lambda failure: (not failure[2], failure[0]))
    # Joined statements would hide which lines they came from.
    shortener = Shortener((*options.without, "prints", "arithmetic"), Widths(options.budget), options.unlistable)
    raise no_room(shortener.freely(without_idle_marks(code)), left_over, options.budget)


def _candidates(code: Code, options: Options) -> Iterator[_Candidate]:
    """From the fastest to the shortest."""
    shortener = Shortener(options.without, Widths(options.budget), options.unlistable)
    quick = shortener.freely(code)
    has_hot_code = any(each.hot for each in quick.statements)

    if size_of(quick) > _BEYOND_SAVING:
        yield quick, shortener.saved, 0
        return

    def candidate(declared: int, trials: int, price: bool | None = None, share: float = 1) -> _Candidate:
        step = shortener.branch()
        shortened = quick if price is None else step.at_a_price(quick, price)
        return step.lastly(shortened, declared, share), step.saved, trials

    if has_hot_code and not options.smallest:
        declared = min(
            _MOST_DECLARED, len({key for each in quick.statements if each.hot for key in keys_in(each.node)})
        )
        finished, saved, _ = candidate(declared, 1)
        if reordered := hot_first(finished):
            yield reordered, saved, 1
        yield finished, saved, _SHORT_SEARCH
        if (shorter := candidate(declared, _SHORT_SEARCH, False))[0] != finished:
            yield shorter
        yield candidate(declared // 2, _LONGER_SEARCH, False)
    elif not options.smallest:
        yield candidate(0, _SHORT_SEARCH)
    if has_hot_code:
        yield candidate(0, _LONGER_SEARCH, False)
    yield (last := candidate(0, _LAST_SEARCH, True))
    if last[1][CUTTING]:
        # Smaller pieces are longer in all, but leave smaller gaps.
        yield candidate(0, _LONGER_SEARCH, True, share=0.55)
