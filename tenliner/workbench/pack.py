"""The one way into packing, and the choice of the category that a program is packed and judged for."""

from collections.abc import Collection
from dataclasses import replace

from tenliner.basic.errors import Fault, Place, ProgramError, TenlinerError
from tenliner.contest.categories import GROWING_CATEGORIES, Category, find_category
from tenliner.contest.lint import Verdict, judge
from tenliner.contest.problems import SIZE_CODES, Problem
from tenliner.packer.options import Leave, Options
from tenliner.workbench.document import Document


def pack(document: Document, options: Options) -> Document:
    """The program in ten lines, whose statements still lead back to where they were written.

    Its warnings are only those of packing. Raises ProgramError, or DoesNotFit if it is only too long.
    """
    if _may_stay(document, options):
        return replace(document, warnings=())
    from tenliner.packer.pack import pack_program, pack_source
    from tenliner.workbench.verify.timing import Play

    profile = Play(document, options.keys, options.effort.seconds).profile()
    if document.source:
        packed = pack_source(document.source.code, options, profile)
    else:
        packed = pack_program(document.program, document.place_of, options, profile)
    program, source_map = replace(packed.program, name=document.program.name), packed.source_map or document.source_map
    return replace(document, program=program, source_map=source_map, warnings=packed.warnings, packing=packed)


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
        raise ProgramError([Fault(Place(document.file), f"ABOUT category: {error}")]) from None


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
            no_room = Problem("too-many-lines", "error" if category else "warning", None, error.faults[0].message)
        else:
            return result, category, judge(result.program, category, options.count, ignore)
    # The lines of the unpacked program are not those that would be entered.
    others = judge(document.program, category, options.count, {*ignore, *SIZE_CODES, "hidden-listing"}).problems
    return document, category, Verdict((), (), others if no_room.code in ignore else (no_room, *others))
