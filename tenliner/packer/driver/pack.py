"""Packs plain BASIC or a source into ten lines, or into any number for FREE, or says why it cannot.

The program is first turned into tiers of equivalent forms, which search.py tries in order. A packing is searched for
again in only two cases: if it needs more memory than the program has, and to tell whether --unlistable would help.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

from tenliner.basic.errors import Fault, Place, ProgramError, refusal
from tenliner.basic.program import MAX_LINE_NUMBER, Program
from tenliner.contest.checks.listing import spoilt_by_codes
from tenliner.packer.analysis.bulky_strings import with_bulky_strings
from tenliner.packer.analysis.memory import bytes_added_by_passes, room_to_grow, source_bytes, variable_bytes
from tenliner.packer.analysis.self_reference import self_references
from tenliner.packer.analysis.val_names import keep_names
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.cost.profile import Profile
from tenliner.packer.cost.widths import Widths
from tenliner.packer.driver.options import Options
from tenliner.packer.driver.pipeline import OUTPUT, SWITCHES, Trait, passes_with
from tenliner.packer.driver.result import Packed, left_alone
from tenliner.packer.driver.search import Tier, search_tiers
from tenliner.packer.driver.trace import SearchTrace
from tenliner.packer.from_basic.computed_jumps import pin_lines, spell_out_jumps, with_lines_pinned
from tenliner.packer.from_basic.lift import Locate, lift
from tenliner.packer.ir.code import Code, size_of
from tenliner.packer.prepare.label_values import LabelValues
from tenliner.packer.prepare.restores import Data, share_restores
from tenliner.packer.prepare.weights import unmodelled_time, weighed
from tenliner.packer.refusals import DoesNotFit, refuse_if_huge

_LISTING_RULE = "the contest asks for a listing that can be read"
# An unpacked build takes about so many bytes for each character, with its hidden numbers and its many lines.
_BYTES_A_CHARACTER = 3
# So few targets of RESTORE are never what keeps a program from fitting.
_FEW_RESTORE_TARGETS = 3
# In characters. A longer program is not profiled, as it will hardly fit.
_LONGEST_PROFILED = 10_000
# In characters. With no limit on lines the passes may add this much, if there is the memory.
_MOST_GROWTH_WHEN_FREE = 9000

# A function that plays the program and returns its profile. It is not called for a program that is refused at once.
_Measure = Callable[[], Profile]
# A function that packs one particular program with the options that it is given.
_Pack = Callable[[Options], Packed]
_Result = TypeVar("_Result")


class _MemoryLevel(NamedTuple):
    """What a packing gives up in order to need less memory."""

    name: str
    # The passes with any of these traits are switched off.
    traits: tuple[Trait, ...] = ()
    smallest: bool = False
    has_passes: bool = True
    room_factor: float = 1
    most_time_value: float = math.inf

    def restrict(self, options: Options) -> Options:
        switched_off = [name for trait in self.traits for name in passes_with(trait)]
        if not self.has_passes:
            switched_off = list(SWITCHES)
        without = (*options.without, *switched_off)
        lines = round(self.room_factor * options.lines)
        smallest = options.smallest or self.smallest
        return replace(options, without=without, smallest=smallest, lines=lines, most_time_value=self.most_time_value)


# These are tried in order, until the packed program has enough memory. The first nearly always does.
_MEMORY_LEVELS = (
    _MemoryLevel("all passes"),
    _MemoryLevel("only the speed that is cheapest, to save memory", most_time_value=240),
    _MemoryLevel("no passes that spend memory on speed", (Trait.GROWS,), most_time_value=60),
    _MemoryLevel("as short as can be, to save memory", (Trait.GROWS,), smallest=True),
    _MemoryLevel("no copies of strings either", (Trait.GROWS, Trait.USES_WORKSPACE), smallest=True),
)
# The passes leave part of the lines empty, which a layout with no limit does not need, so at first they are given
# more. At the last, the layout alone makes a program faster, and needs no more letters than the original.
_FREE_LEVELS = (
    _MemoryLevel("all passes, with all the room", room_factor=1.2),
    *_MEMORY_LEVELS,
    _MemoryLevel("the layout only", has_passes=False),
)


@dataclass(frozen=True)
class _Prepared:
    """A program that is ready for the search."""

    # A function that yields the tiers, the best first. They are made on demand, as most programs need only the first.
    tiers: Callable[[], Iterator[Tier]]
    # The unpacked program and its length in bytes, against which the packed program's use of memory is measured.
    code: Code
    size: int


def pack_program(program: Program, locate: Locate, options: Options, measure: _Measure) -> Packed:
    """Packs plain BASIC. `locate` gives the place of a byte in a line.

    A program that cannot be packed, but fits as it is, is returned unchanged with a warning.
    """
    pack = partial(_pack_program, program, locate, measure)
    file = locate(None, None)
    if not options.budget.holds(program):
        return _pack_or_explain(pack, options, file)
    try:
        packed = pack(options)
    except ProgramError as error:
        packed = _leave_unpacked(program, locate, options, error)
    return _with_listing_warning(packed, options, file)


def pack_source(code: Code, options: Options, measure: _Measure) -> Packed:
    """Packs the code of a source."""
    file = Place(code.statements[0].place.file)
    return _pack_or_explain(partial(_pack_source, code, measure), options, file)


def _leave_unpacked(program: Program, locate: Locate, options: Options, error: ProgramError) -> Packed:
    """Returns the program as it is, after packing has failed with `error`. Raises if its listing cannot be read."""
    cause = error.faults[0]
    if not options.unlistable and not options.is_free:
        for flaw in spoilt_by_codes(program):
            message = f"only with --unlistable can it be left as it is; {_LISTING_RULE}, and {flaw.message}"
            raise ProgramError([cause, Fault(locate(flaw.line, flaw.offset), message)]) from None
    if isinstance(error, DoesNotFit):
        reason = "no layout was found" if options.is_free else "no shorter layout was found"
        return left_alone(program, cause.place, reason, error.stages, options.is_free)
    return left_alone(program, cause.place, cause.message, {}, options.is_free)


def _pack_or_explain(pack: _Pack, options: Options, file: Place) -> Packed:
    """Packs the program. If it would fit only with --unlistable, the error says so."""
    try:
        return _with_listing_warning(pack(options), options, file)
    except DoesNotFit as error:
        if not _would_fit_unlistable(pack, options, error):
            raise
        first, *notes = error.faults
        message = f"{first.message}; it would fit with --unlistable, but {_LISTING_RULE}"
        raise DoesNotFit([replace(first, message=message), *notes], error.left_over, 0, error.stages) from None


def _would_fit_unlistable(pack: _Pack, options: Options, error: DoesNotFit) -> bool:
    """Makes one quick packing with --unlistable, if the effort allows and that could win back enough characters."""
    if options.unlistable or options.effort.single_attempt or error.left_over > error.cost_of_listing:
        return False
    without = (*options.without, *passes_with(Trait.RESHAPES))
    try:
        pack(replace(options, unlistable=True, smallest=True, effort=QUICK, without=without))
    except DoesNotFit:
        return False
    return True


def _with_listing_warning(packed: Packed, options: Options, file: Place) -> Packed:
    if not options.unlistable or options.is_free:
        return packed
    warning = Fault(file, f"with --unlistable, LIST may hide or overprint code; {_LISTING_RULE}", severity="warning")
    return replace(packed, warnings=(*packed.warnings, warning))


def _pack_program(program: Program, locate: Locate, measure: _Measure, options: Options) -> Packed:
    code = lift(program, locate)
    refuse_if_huge(code)
    line_numbers = [line.number for line in program.lines]
    has_computed_jumps = any(statement.is_computed for statement in code.statements)
    if has_computed_jumps:
        # A computed jump may go to any line.
        code = with_lines_pinned(code, line_numbers)
    code = _annotated(code, options)
    size = len(program.to_bytes()) + len(program.variables)
    for reference in self_references(code, size):
        raise refusal(reference.place, f"cannot pack: {reference.cause}")
    profiled = weighed(replace(code, pinned={}), _profile(code, measure, options))
    forms = _without_computed_jumps(profiled, line_numbers, options) if has_computed_jumps else [profiled]
    if options.is_free:
        packed = _best_free_packing([_Prepared(partial(_as_written, form), code, size) for form in forms], options)
    else:
        packed = _search_within_memory(_Prepared(partial(_tiers_by_restores, forms, options), code, size), options)
    return _with_unmodelled_time(packed, code, _profile(code, measure, options))


def _as_written(form: Code) -> Iterator[Tier]:
    yield Tier("as written", [form])


def _best_free_packing(forms: Sequence[_Prepared], options: Options) -> Packed:
    """Packs each form by itself. All fit, and only the ROM can tell whether a chain of tests beats a computed jump."""
    first, *others = _those_that_succeed(partial(_search_within_memory, prepared, options) for prepared in forms)
    return replace(first, rivals=(*first.rivals, *(rival for other in others for rival in other.finalists)))


def _without_computed_jumps(code: Code, line_numbers: Sequence[int], options: Options) -> list[Code]:
    """Returns the possible forms: with a test for each line that a jump may mean, and with the line numbers kept."""
    makers: list[Callable[[Code, Sequence[int]], Code]] = [partial(spell_out_jumps, may_bisect=options.is_free)]
    if len(line_numbers) <= _most_lines(options):
        makers.append(pin_lines)
    return _those_that_succeed(partial(make_form, code, line_numbers) for make_form in makers)


def _those_that_succeed(attempts: Iterable[Callable[[], _Result]]) -> list[_Result]:
    """Returns the results of the attempts that raise no ProgramError. If all do, raises the first one's."""
    results = []
    errors = []
    for attempt in attempts:
        try:
            results.append(attempt())
        except ProgramError as error:
            errors.append(error)
    if not results:
        raise errors[0]
    return results


def _most_lines(options: Options) -> int:
    return MAX_LINE_NUMBER if options.is_free else options.lines


def _pack_source(code: Code, measure: _Measure, options: Options) -> Packed:
    refuse_if_huge(code)
    code = weighed(code, _profile(code, measure, options))
    labels = LabelValues(code)
    numbered = _annotated(labels.as_numbers(may_read_on=True), options)
    warnings = _text_reading_warnings(numbered)
    as_lines = labels.as_lines(_most_lines(options))

    def tiers() -> Iterator[Tier]:
        if as_lines:
            yield Tier("labels as line numbers", [_annotated(as_lines, options)])
        yield from _tiers_by_restores([numbered], options)

    packed = _search_within_memory(_Prepared(tiers, numbered, source_bytes(numbered)), options)
    packed = _with_unmodelled_time(packed, code, _profile(code, measure, options))
    return replace(packed, warnings=(*warnings[:1], *packed.warnings), reads_its_text=bool(warnings))


def _text_reading_warnings(code: Code) -> list[Fault]:
    """Returns a warning for each place where a source reads its stored program. Refuses any other self-reference."""
    warnings = []
    for reference in self_references(code, _BYTES_A_CHARACTER * size_of(code)):
        if not reference.is_reading_text:
            raise refusal(reference.place, f"cannot pack: {reference.cause}")
        # A source has no stored text of its own to rely on, so it can only mean whatever is there.
        message = "this reads the stored program, which packing changes"
        warnings.append(Fault(reference.place, message, severity="warning"))
    return warnings


def _tiers_by_restores(forms: Sequence[Code], options: Options) -> Iterator[Tier]:
    """Yields the forms as they are, and then with ever fewer targets of RESTORE, since each target needs a line."""
    code = forms[0]
    targets = len(Data(code).places(code.restored))
    if targets <= _most_lines(options):
        yield Tier("as written", forms)
    for most in (options.lines // 2, 1):
        if targets > max(most, _FEW_RESTORE_TARGETS):
            yield Tier(f"targets of RESTORE merged into {most}", [share_restores(code, most)])


def _search_within_memory(prepared: _Prepared, options: Options) -> Packed:
    """Returns the packing of the first memory level at which the program grows by no more than it has room for."""
    room = room_to_grow(prepared.code, prepared.size)
    trace = SearchTrace()
    too_big: list[Packed] = []
    levels = _FREE_LEVELS if options.is_free else _MEMORY_LEVELS
    if options.is_free:
        options = _with_room_for(prepared.code, room.spare, options)
    for level in levels:
        try:
            packed = search_tiers(prepared.tiers(), level.restrict(options), trace, level.name)
        except ProgramError as error:
            # With no limit on lines it is mostly the letters that run out, and a later level may need fewer.
            may_go_on = (too_big and isinstance(error, DoesNotFit)) or (options.is_free and level != levels[-1])
            if not may_go_on:
                raise
            continue
        if _growth(prepared, packed) <= room.spare:
            rivals = tuple(rival for rival in packed.rivals if _growth(prepared, rival) <= room.spare)
            return replace(packed, rivals=rivals, trace=tuple(trace.rows))
        too_big.append(packed)
    leanest = min(too_big, key=partial(_growth, prepared))
    subject = f"once packed the program needs {_growth(prepared, leanest):.0f} bytes more"
    if room.is_known:
        raise refusal(room.place, f"cannot pack: {subject}, and {room.cause}")
    warning = Fault(room.place, f"{subject}, which matters if this statement leaves less free", severity="warning")
    return replace(leanest, warnings=(warning,), rivals=(), trace=tuple(trace.rows))


def _with_room_for(code: Code, spare_bytes: float, options: Options) -> Options:
    """Returns the options for FREE: lines that hold any statement, and as many as memory lets the passes fill."""
    widths = Widths(options.budget)
    limit = options.limit + max(0, *(widths.excess(statement.node) for statement in code.everything()))
    capacity = size_of(code) + min(spare_bytes / _BYTES_A_CHARACTER, _MOST_GROWTH_WHEN_FREE)
    # READ merging saves only characters, and its first READ would pass over the whole text to find the DATA.
    without = options.without if options.smallest else (*options.without, "reads")
    return replace(options, limit=limit, lines=max(options.lines, math.ceil(capacity / limit)), without=without)


def _growth(prepared: _Prepared, packed: Packed) -> float:
    """Returns how many more bytes the packed program needs for its lines, its variables and its workspace."""
    code = prepared.code
    written = lift(packed.program, lambda line, offset: code.statements[0].place)
    lines = len(packed.program.to_bytes()) + len(packed.program.variables) - prepared.size
    return lines + variable_bytes(written) - variable_bytes(code) + bytes_added_by_passes(code, packed.stages[OUTPUT])


def _profile(code: Code, measure: _Measure, options: Options) -> Profile:
    return measure() if options.is_free or size_of(code) <= _LONGEST_PROFILED else Profile()


def _with_unmodelled_time(packed: Packed, code: Code, profile: Profile) -> Packed:
    added = unmodelled_time(code, profile)
    rivals = tuple(replace(rival, time=rival.time + added) for rival in packed.rivals)
    return replace(packed, time=packed.time + added, rivals=rivals)


def _annotated(code: Code, options: Options) -> Code:
    """Returns the code with a note of the names that must be kept, and of the strings that may grow long."""
    return with_bulky_strings(keep_names(code, options.keep))
