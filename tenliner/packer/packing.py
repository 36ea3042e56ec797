"""Packs code into ten lines, giving up speed only as far as it must."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.program import Program
from tenliner.contest.counting import line_length
from tenliner.packer.code import Code
from tenliner.packer.computed import is_computed, pin_lines, spell_out_jumps, with_lines_pinned
from tenliner.packer.effects import keys_in, mark_untidy_calls
from tenliner.packer.keeping import keep_names, open_val_strings
from tenliner.packer.layout.order import hot_first
from tenliner.packer.layout.search import Search
from tenliner.packer.layout.widths import Budget
from tenliner.packer.lifting import Locate, lift
from tenliner.packer.passes.dead_code import without_idle_marks
from tenliner.packer.printing import statement_size
from tenliner.packer.shortening import Shortener, long_name_excess, size_of
from tenliner.packer.writing import SourceLine

_SHORT_SEARCH, _LONGER_SEARCH, _LAST_SEARCH = 8, 30, 120
# A layout can win back some characters by making IFs of guards, though not this many.
_HOPELESS = 1.2
_BEYOND_SAVING = 6000
_COSTLIEST_LINES = 5
_MOST_DECLARED = 10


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


@dataclass(frozen=True)
class Packed:
    program: Program
    origins: Mapping[int, SourceLine]
    # Characters, by the name of the pass.
    saved: Mapping[str, int]
    warnings: tuple[Fault, ...] = ()


class DoesNotFit(ProgramError):
    def __init__(self, code: Code, left_over: int, budget: Budget) -> None:
        self.left_over = left_over
        costs: Counter[Place] = Counter()
        for each in code.everything():
            costs[each.place.at(0)] += statement_size(each.node) * (each.kind != "END")
        room = f"{budget.lines} lines of {budget.limit}"
        message = f"the program does not fit {room}: there is no room for {left_over} characters"
        notes = [
            Fault(
                place.at(len(place.text) - len(place.text.lstrip()) + 1),
                f"{'this line costs' if place.text else 'the graphics cost'} {cost}",
                severity="note",
            )
            for place, cost in costs.most_common(_COSTLIEST_LINES)
        ]
        super().__init__([Fault(Place(code.statements[0].place.file), message), *notes])


def pack_program(program: Program, locate: Locate, options: Options) -> Packed:
    """Packs plain BASIC. `locate` gives the place of a byte in a line."""
    try:
        return _pack_program(program, locate, options)
    except ProgramError as error:
        budget = options.budget
        lengths = [line_length(line, budget.rule) for line in program.lines]
        if not 0 < len(lengths) <= budget.lines or max(lengths) > budget.limit:
            raise
        reason = "no shorter layout was found" if isinstance(error, DoesNotFit) else error.faults[0].message
        warning = Fault(error.faults[0].place, f"it fits already, and is left as it is; {reason}", severity="warning")
        return Packed(program, {}, {}, (warning,))


def _pack_program(program: Program, locate: Locate, options: Options) -> Packed:
    code = mark_untidy_calls(open_val_strings(lift(program, locate)))
    numbers = [line.number for line in program.lines]
    if any(map(is_computed, code.statements)):
        # A computed jump may go to any line.
        code = replace(keep_names(with_lines_pinned(code, numbers), options.keep), pinned={})
        alternatives = [spell_out_jumps(code, numbers)]
        alternatives += [pin_lines(code, numbers)] if len(numbers) <= options.budget.lines else []
        return _pack(alternatives, options)
    return _pack([keep_names(code, options.keep)], options)


def pack_source(code: Code, options: Options) -> Packed:
    return _pack([keep_names(mark_untidy_calls(code), options.keep)], options)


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
        is_hopeless = size_of(code) > capacity * _HOPELESS
        if is_hopeless and trials < _LAST_SEARCH:
            failures.append((size_of(code) - capacity, original, False))
            continue
        search = Search(code, options.budget, options.checkpoint)
        if written := search.run(1 if is_hopeless else trials):
            saved["names"] = long_name_excess(original)
            return Packed(written.program, written.origins, {name: count for name, count in saved.items() if count})
        failures.append((search.left_over, original, True))
    left_over, code, _ = min(failures, key=lambda failure: (not failure[2], failure[0]))
    # Joined statements would hide which lines they came from.
    code = Shortener((*options.without, "prints", "arithmetic")).freely(without_idle_marks(code), options.budget.limit)
    raise DoesNotFit(code, left_over, options.budget)


def _candidates(code: Code, options: Options) -> Iterator[tuple[Code, Counter[str], int]]:
    """From the fastest to the shortest, each with how many plans it is worth."""
    shortener = Shortener(options.without)
    quick = shortener.freely(code, options.budget.limit)
    has_hot_code = any(each.hot for each in quick.statements)

    if size_of(quick) > _BEYOND_SAVING:
        yield quick, shortener.saved, 0
        return

    def candidate(code: Code, declared: int, trials: int, price: bool | None = None) -> tuple[Code, Counter[str], int]:
        step = Shortener(options.without, shortener.saved)
        return step.lastly(code if price is None else step.at_a_price(code, price), declared), step.saved, trials

    if has_hot_code and not options.smallest:
        declared = min(
            _MOST_DECLARED, len({key for each in quick.statements if each.hot for key in keys_in(each.node)})
        )
        finished, saved, _ = candidate(quick, declared, 1)
        if reordered := hot_first(finished):
            yield reordered, saved, 1
        yield finished, saved, _SHORT_SEARCH
        yield candidate(quick, declared, _SHORT_SEARCH, False)
    if not options.smallest:
        yield candidate(quick, 0, _SHORT_SEARCH)
    if has_hot_code:
        yield candidate(quick, 0, _LONGER_SEARCH, False)
    yield candidate(quick, 0, _LAST_SEARCH, True)
