"""The only entry to the packer. It packs a document, checks the result on the ROM, and repacks if that differs.

The category that a program is packed and judged for is also chosen here.
"""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from tenliner.basic.errors import Fault, Place, ProgramError, TenlinerError
from tenliner.contest.categories import GROWING_CATEGORIES, Category, find_category
from tenliner.contest.lint import Verdict, judge
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Leave, Options
from tenliner.workbench.diagnostics import judge_packed, judge_unfit
from tenliner.workbench.document import Document

if TYPE_CHECKING:
    from tenliner.packer.driver.result import Packed
    from tenliner.workbench.verify.check import PackingCheck
    from tenliner.workbench.verify.comparison import Verified

# In Spectrum seconds. A shorter play cannot tell whether packing has made the program slower.
_LEAST_TO_JUDGE_BY = 1


def pack(document: Document, options: Options) -> Document:
    """Returns the packed program, with a source map that leads back to where its statements were written.

    The result has been compared with the document on the ROM. Its warnings are only those of packing.
    Raises ProgramError, or DoesNotFit if the program is only too long.
    """
    if not options.is_free and _may_stay(document, options):
        return replace(document, warnings=())
    if options.is_cached:
        from tenliner.workbench.packing.cache import cached

        return with_packing(document, cached(document, options, _packed))
    return with_packing(document, _packed(document, options))


def pack_and_verify(
    document: Document, options: Options, verify: Callable[[Document], "Verified"]
) -> tuple[Document, "Verified | None"]:
    """Packs the document and calls `verify`, the long search for a difference. Returns both results.

    If that search finds a difference, the document is packed again until it finds none. A program that stays as it is
    needs no search.
    """
    from tenliner.workbench.packing import cache as pack_cache
    from tenliner.workbench.verify.follower import Mismatch

    result = pack(document, options)
    if not result.packing:
        return result, None
    with suppress(Mismatch):
        return result, verify(result)
    # No other command may be given the packing that has just failed.
    pack_cache.forget(document, options)
    searches = []

    def verify_attempt(attempt: "Packed") -> None:
        searches.append(verify(with_packing(document, attempt)))

    packed = _packed(document, options, verify_attempt)
    if options.is_cached:
        pack_cache.store(document, options, packed)
    return with_packing(document, packed), searches[-1]


def refuse_if_no_tape_holds(document: Document, options: Options) -> None:
    """Raises ProgramError for a snapshot whose program would act otherwise from a tape."""
    if document.start.memory:
        from tenliner.workbench.verify.check import PackingCheck

        PackingCheck(document, options).refuse_if_a_tape_lacks_memory()


def pack_for_watching(document: Document, options: Options) -> Document:
    """Packs for `run --watch`, which must start soon and must not refuse a program that `pack` takes.

    `options` are those of the jury's tape. That is returned if it is in the cache, or if a quick search only just
    fails to fit the program. Otherwise the result is a quick packing, which has these as its `final_options`.
    """
    from tenliner.packer.refusals import DoesNotFit
    from tenliner.workbench.packing.cache import is_in_cache

    if options.effort != QUICK and options.is_cached and is_in_cache(document, options):
        return pack(document, options)
    try:
        quick = pack(document, replace(options, effort=QUICK))
    except DoesNotFit as error:
        if options.effort == QUICK or error.left_over > options.limit:
            raise
        return pack(document, options)
    return replace(quick, final_options=options) if quick.packing else quick


def fallback_warnings(packed: Document) -> list[Fault]:
    """Returns the warning, if there is one, that something was given up to make the packing agree with the program."""
    return [packed.packing.fallback] if packed.packing and packed.packing.fallback else []


def with_packing(document: Document, packed: "Packed") -> Document:
    """Returns the document as this packing of it has made it."""
    program = replace(packed.program, name=document.program.name)
    source_map = packed.source_map or document.source_map
    return replace(
        document, program=program, source_map=source_map, warnings=packed.warnings, packing=packed, unpacked=document
    )


def _packed(document: Document, options: Options, verify: Callable[["Packed"], None] = lambda packed: None) -> "Packed":
    """Packs the document. If it has paced loops, they are given only the room that they need, and are reported on."""
    source = document.source
    if not (source and source.paces.calls) or source.test or options.pace_weights is not None:
        return _checked_packing(document, options, verify)
    from tenliner.workbench.packing.pacing import pack_to_pace

    return pack_to_pace(options, lambda weighted: with_packing(document, _checked_packing(document, weighted, verify)))


def _checked_packing(document: Document, options: Options, verify: Callable[["Packed"], None]) -> "Packed":
    """Packs until the result agrees with the document in the check's play, and in `verify` if that is given."""
    from tenliner.packer.driver.result import left_alone
    from tenliner.workbench.packing.fallback import Fallback
    from tenliner.workbench.verify.check import PackingCheck
    from tenliner.workbench.verify.follower import Mismatch

    check = PackingCheck(document, options)
    of_less_effort = cache(partial(_timed_packing_of_less_effort, document, options, check))
    fallback: Fallback | None = Fallback()
    mismatch = None
    outcome = "no packing agrees with the program"
    while fallback:
        try:
            if fallback.form is None:
                packed = _packed_in_best_form(document, fallback.applied_to(options), check, of_less_effort)
            else:
                packed = _packed_form(document, fallback.form, fallback.applied_to(options), check)
        except ProgramError:
            if not mismatch:
                raise
            outcome = f"the program does not fit {fallback}"
            break
        on_trial = packed
        finalists = []
        try:
            for finalist in packed.finalists:
                on_trial = finalist
                finalists.append(_timed(finalist, check))
            if not mismatch:
                finalists += of_less_effort()
            packed = _unless_the_original_is_better(document, options, _best_of(finalists, options), check)
            on_trial = packed
            verify(packed)
        except Mismatch as error:
            mismatch = error
            fallback = fallback.after(mismatch, document, on_trial)
            continue
        if not mismatch:
            return packed
        message = f"the program is packed {fallback}, as a first packing differed from it on the ROM"
        warning = Fault(mismatch.place, f"{message}: {mismatch.described('once packed')}", severity="warning")
        return replace(packed, warnings=(*packed.warnings, warning), fallback=warning)
    assert mismatch
    if _may_stay(document, replace(options, leave=Leave.IF_IT_FITS_AND_LISTS)):
        packed = left_alone(document.program, mismatch.place, mismatch.faults[0].message, {}, options.is_free)
        verify(packed)
        return replace(packed, fallback=packed.warnings[0])
    fault = mismatch.faults[0]
    raise ProgramError([fault, Fault(Place(document.file), f"no tape is made: {outcome}")])


def _packed_in_best_form(
    document: Document, options: Options, check: "PackingCheck", of_less_effort: Callable[[], list["Packed"]]
) -> "Packed":
    """Packs the form of the source that is best by the objective.

    Quick effort searches all the forms. A higher one tries the choice of the effort below it, and the next faster.
    """
    from tenliner.workbench.forms import best_by_objective, worth_trying
    from tenliner.workbench.verify.follower import Mismatch

    forms, can_be_timed = worth_trying(document, options, check.profile)
    last_to_time = forms[-1] if can_be_timed else forms[0]
    if can_be_timed and of_less_effort():
        last_to_time = of_less_effort()[0].form
        faster = [form for form in forms if form < last_to_time]
        forms = [*faster[-1:], *(form for form in forms if form >= last_to_time)]

    def speed_of(packed: "Packed") -> float:
        try:
            return _timed(packed, check).speed or 1
        except Mismatch:
            # The caller compares its packing again, and deals with the difference.
            return math.inf

    return best_by_objective(forms, last_to_time, lambda form: _packed_form(document, form, options, check), speed_of)


def _packed_form(document: Document, form: int, options: Options, check: "PackingCheck") -> "Packed":
    from tenliner.packer.driver.pack import pack_program, pack_source
    from tenliner.packer.refusals import DoesNotFit

    measure = cache(partial(check.profile, form))
    if document.source:
        try:
            return replace(pack_source(document.source.forms[form], options, measure), form=form)
        except ProgramError as error:
            cause = document.source.for_the_author(error.faults[0])
            if options.is_free:
                return _unpacked_build(document, cause.place, cause.message)
            if cause == error.faults[0] or isinstance(error, DoesNotFit):
                raise
            raise ProgramError([cause, *error.faults[1:]]) from None
    return pack_program(document.program, document.place_of, options, measure)


def _unpacked_build(document: Document, place: Place, reason: str) -> "Packed":
    """Returns the result for a source that FREE cannot improve, with a warning that gives the reason."""
    from tenliner.packer.driver.result import Packed
    from tenliner.workbench.forms import form_of_run, in_form

    form = form_of_run(document)
    build = in_form(document, form)
    warning = Fault(place, f"it is written unpacked; {reason}", severity="warning")
    return Packed(build.program, build.source_map, warnings=(warning,), form=form)


def _timed(packed: "Packed", check: "PackingCheck") -> "Packed":
    """Returns a packing with its figures on the ROM. Raises Mismatch if it differs from the document there."""
    if not packed.source_map:
        return packed
    before, after, reached, statements, waits = check.compare(packed)
    speed = before / after if after else None
    return replace(packed, speed=speed, seconds=after, waits=waits, coverage=(reached, statements))


def _timed_packing_of_less_effort(document: Document, options: Options, check: "PackingCheck") -> list["Packed"]:
    """Returns what the next lower effort gives, timed on this effort's play, or nothing if that is no good packing."""
    from tenliner.workbench.packing import cache as pack_cache
    from tenliner.workbench.verify.follower import Mismatch

    if not options.effort.lower:
        return []
    # The cache would give a packing without its history, which a fallback and --dump-ir need.
    lower = replace(options, effort=options.effort.lower, is_cached=False, checkpoint=lambda _: options.checkpoint(1))
    try:
        packed = pack(document, lower).packing
        return [_timed(packed, check)] if packed and packed.source_map and not packed.fallback else []
    except Mismatch:
        pack_cache.forget(document, lower)
    except ProgramError:
        pass
    return []


def _best_of(finalists: Sequence["Packed"], options: Options) -> "Packed":
    if options.smallest:
        return min(finalists, key=lambda packed: options.budget.length_of(packed.program))
    return max(finalists, key=lambda packed: packed.speed or 1)


def _unless_the_original_is_better(
    document: Document, options: Options, packed: "Packed", check: "PackingCheck"
) -> "Packed":
    """Returns the packing, or the document's own program if that fits and is better, with the bugs that play met."""
    from tenliner.packer.driver.result import left_alone

    if not packed.source_map:
        return packed
    if options.smallest:
        is_worse = options.budget.length_of(packed.program) > options.budget.length_of(document.program)
    else:
        speed = packed.speed or 1
        is_worse = speed < 1 and (options.is_free or speed * packed.seconds > _LEAST_TO_JUDGE_BY)
    reason = "no shorter layout was found" if options.smallest else "no faster layout was found"
    if is_worse and _may_stay(document, replace(options, leave=Leave.IF_IT_FITS_AND_LISTS)):
        packed = left_alone(document.program, document.place_of(None), reason, packed.stages, options.is_free)
    elif is_worse and options.is_free and document.source:
        packed = _timed(_unpacked_build(document, document.place_of(None), reason), check)
    return replace(packed, failures=tuple(check.failures(packed.form)))


def _may_stay(document: Document, options: Options) -> bool:
    """Whether the program is plain BASIC that the options allow to be left unpacked."""
    program = document.program
    if document.source or options.leave == Leave.NEVER or (program.lines and not options.budget.holds(program)):
        return False
    if options.leave == Leave.IF_IT_FITS or options.unlistable or options.is_free:
        return True
    from tenliner.contest.checks.listing import unreadable_parts
    from tenliner.contest.checks.outline import Outline

    return not any(unreadable_parts(Outline(program)))


def named_category(document: Document) -> Category | None:
    """Returns the category in the source's ABOUT line, if it has one."""
    name = document.source.facts.get("category") if document.source else None
    try:
        return find_category(name) if name else None
    except TenlinerError as error:
        raise ProgramError([Fault(document.place_of_fact("category"), f"ABOUT category: {error}")]) from None


def category_for(document: Document, given: Category | None) -> Category:
    """Returns the given category, or else the one that the source names. Raises TenlinerError if there is neither."""
    if category := given or named_category(document):
        return category
    raise TenlinerError("a category is needed: give --category, or an ABOUT category line in the source")


def judge_document(
    document: Document, given: Category | None, ignore: Collection[str], options: Options
) -> tuple[Document, Category | None, Verdict]:
    """Lints a document. Returns the document that was judged, the category that it was judged for, and the verdict.

    A source is packed first. If it has no category, it is packed for the smallest one that it fits.
    """
    if not document.source:
        return document, given, judge(document.program, given, options.count, ignore)
    from tenliner.packer.refusals import DoesNotFit

    category = given or named_category(document)
    candidates = [category] if category else GROWING_CATEGORIES
    for candidate in candidates:
        try:
            result = pack(document, options.for_category(candidate))
        except DoesNotFit as error:
            no_room = error.faults[0]
        else:
            return result, category, judge_packed(result, category, options.count, ignore)
    return document, category, judge_unfit(document, no_room, category, options.count, ignore)
