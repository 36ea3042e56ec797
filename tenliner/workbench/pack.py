"""The one way into packing, and the choice of the category that a program is packed and judged for."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from tenliner.basic.errors import Fault, ProgramError, TenlinerError
from tenliner.basic.program import Program
from tenliner.contest.categories import GROWING_CATEGORIES, Category, find_category
from tenliner.contest.counting import line_length
from tenliner.contest.lint import Verdict, judge
from tenliner.packer.effort import NORMAL, QUICK
from tenliner.packer.options import Leave, Options
from tenliner.packer.profile import Profile
from tenliner.workbench.diagnostics import judge_packed, judge_unfit
from tenliner.workbench.document import Document, Start

if TYPE_CHECKING:
    from tenliner.packer.packed import Packed

# In Spectrum seconds.
_LEAST_TO_JUDGE_BY = 1


def pack(document: Document, options: Options) -> Document:
    """The program in ten lines, whose statements still lead back to where they were written.

    Its warnings are only those of packing. Raises ProgramError, or DoesNotFit if it is only too long.
    """
    if _may_stay(document, options):
        return replace(document, warnings=())
    if options.is_cached:
        from tenliner.workbench.pack_cache import cached

        packed = cached(document, options, _packed)
    else:
        packed = _packed(document, options)
    program, source_map = replace(packed.program, name=document.program.name), packed.source_map or document.source_map
    return replace(
        document, program=program, source_map=source_map, warnings=packed.warnings, packing=packed, unpacked=document
    )


def pack_for_watching(document: Document, options: Options) -> Document:
    """What a quick search only just fails to fit is given the usual one, lest it be refused where `pack` takes it."""
    from tenliner.packer.shortfall import DoesNotFit

    try:
        return pack(document, options)
    except DoesNotFit as error:
        if options.effort != QUICK or error.left_over > options.limit:
            raise
    return pack(document, replace(options, effort=NORMAL))


def _packed(document: Document, options: Options) -> "Packed":
    from tenliner.packer.shortfall import DoesNotFit
    from tenliner.workbench.forms import in_form, worth_trying

    *faster, shortest = worth_trying(document, options)
    for form in faster:
        with suppress(DoesNotFit):
            return replace(_packed_form(in_form(document, form), options), form=form)
    return replace(_packed_form(in_form(document, shortest), options), form=shortest)


def _packed_form(document: Document, options: Options) -> "Packed":
    from tenliner.basic.extensions import needs_a_128k
    from tenliner.packer.pack import pack_program, pack_source
    from tenliner.packer.packed import left_alone
    from tenliner.workbench.recordings import read_recording
    from tenliner.workbench.verify.timing import Play

    plays: list[Play] = []
    # So that the tape is the same whatever it is then run on.
    machine = "128k" if any(needs_a_128k(line.body) for line in document.program.lines) else "48k"
    played = replace(document, start=Start(machine))

    @cache
    def measure() -> Profile:
        recorded = read_recording(options.recording).reads if options.recording else None
        keys = options.keys if options.keys or recorded else _own_keys(document)
        plays.append(Play(played, keys, options.effort.seconds, lambda: options.checkpoint(0), recorded))
        return plays[0].profile()

    if document.source:
        packed = pack_source(document.source.code, options, measure)
    else:
        packed = pack_program(document.program, document.place_of, options, measure)
    if not plays or not packed.source_map:
        return packed
    before, after = plays[0].times(replace(played, program=packed.program))
    packed = replace(packed, speed=before / after if after else None)
    if options.smallest:
        is_worse = _length(packed.program, options) > _length(document.program, options)
    else:
        is_worse = after > before > _LEAST_TO_JUDGE_BY
    if is_worse and _may_stay(document, replace(options, leave=Leave.IF_IT_FITS_AND_LISTS)):
        reason = f"no {'shorter' if options.smallest else 'faster'} layout was found"
        return left_alone(document.program, document.place_of(None), reason, packed.stages)
    return packed


def _own_keys(document: Document) -> str:
    from tenliner.workbench.verify.players import presses_of

    keys = document.typical_keys
    try:
        presses_of(keys)
    except TenlinerError as error:
        raise ProgramError([Fault(document.place_of_fact("keys"), f"ABOUT keys: {error}")]) from None
    return keys


def _length(program: Program, options: Options) -> int:
    return sum(line_length(line, options.count) for line in program.lines)


def _may_stay(document: Document, options: Options) -> bool:
    program = document.program
    if document.source or options.leave == Leave.NEVER or (program.lines and not options.budget.holds(program)):
        return False
    if options.leave == Leave.IF_IT_FITS or options.unlistable:
        return True
    from tenliner.contest.checks.listing import unreadable_parts
    from tenliner.contest.checks.outline import Outline

    return not any(unreadable_parts(Outline(program)))


def named_category(document: Document) -> Category | None:
    """The one in the source's ABOUT line."""
    name = document.source.facts.get("category") if document.source else None
    try:
        return find_category(name) if name else None
    except TenlinerError as error:
        raise ProgramError([Fault(document.place_of_fact("category"), f"ABOUT category: {error}")]) from None


def category_for(document: Document, given: Category | None) -> Category:
    """The one that was asked for, or else the one that the source names."""
    if category := given or named_category(document):
        return category
    raise TenlinerError("a category is needed: give --category, or an ABOUT category line in the source")


def judge_document(
    document: Document, given: Category | None, ignore: Collection[str], options: Options
) -> tuple[Document, Category | None, Verdict]:
    """What was judged, for which category, and the verdict. The source language is judged once it is packed."""
    if not document.source:
        return document, given, judge(document.program, given, options.count, ignore)
    from tenliner.packer.shortfall import DoesNotFit

    category = given or named_category(document)
    for each in [category] if category else GROWING_CATEGORIES:
        try:
            result = pack(document, replace(options, limit=each.limit))
        except DoesNotFit as error:
            no_room = error.faults[0]
        else:
            return result, category, judge_packed(result, category, options.count, ignore)
    return document, category, judge_unfit(document, no_room, category, options.count, ignore)
