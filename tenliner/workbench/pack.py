"""Decides which category a program is packed for, and packs it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from tenliner.basic.errors import Fault, Place, ProgramError, TenlinerError
from tenliner.contest.categories import CATEGORIES, MAX_LINES, Category, find_category
from tenliner.contest.counting import Rule, line_length
from tenliner.contest.lint import Problem, Verdict, judge
from tenliner.contest.problems import SIZE_CODES
from tenliner.packer.attempts import Options, Packed
from tenliner.packer.pack import pack_program, pack_source
from tenliner.workbench.document import Document

# The categories after these allow no more characters.
_GROWING_CATEGORIES = CATEGORIES[:3]


def named_category(document: Document) -> Category | None:
    """The one in the source's ABOUT line."""
    name = document.source.facts.get("category") if document.source else None
    try:
        return find_category(name) if name else None
    except TenlinerError as error:
        raise ProgramError([Fault(Place(document.file), f"ABOUT category: {error}")]) from None


def smallest_category(longest_line: int) -> Category:
    return next((each for each in _GROWING_CATEGORIES if longest_line <= each.limit), _GROWING_CATEGORIES[-1])


def packed(
    document: Document,
    category: Category,
    rule: Rule = "stored",
    keep: Collection[str] = (),
    checkpoint: Callable[[], None] = lambda: None,
    unlistable: bool = False,
) -> Document:
    from tenliner.packer.layout.widths import Budget
    from tenliner.packer.pack import Options

    options = Options(Budget(category.limit, rule), keep, checkpoint=checkpoint, unlistable=unlistable)
    result, packing = pack_opened(document, options)
    return replace(result, is_packed=bool(packing.origins))


def fitted(
    document: Document,
    category: Category | None,
    rule: Rule = "stored",
    keep: Collection[str] = (),
    checkpoint: Callable[[], None] = lambda: None,
    unlistable: bool = False,
) -> Document:
    """The program in ten lines. Plain BASIC that fits is the author's own layout, and stays as it is."""
    lines = document.program.lines
    if category is None:
        return document
    fits = len(lines) <= MAX_LINES and all(line_length(line, rule) <= category.limit for line in lines)
    return document if fits and not document.source else packed(document, category, rule, keep, checkpoint, unlistable)


def entered(document: Document, category: Category, rule: Rule, keep: Collection[str], unlistable: bool) -> Document:
    """As `fitted`, but the author's own layout stays only if its listing can be read."""
    from tenliner.contest.checks.listing import unreadable_parts
    from tenliner.contest.checks.outline import Outline

    is_unreadable = not (unlistable or document.source) and any(unreadable_parts(Outline(document.program)))
    pack = packed if is_unreadable else fitted
    return pack(replace(document, warnings=()), category, rule, keep, unlistable=unlistable)


def judge_opened(
    document: Document,
    given: Category | None,
    rule: Rule,
    ignore: Collection[str],
    keep: Collection[str],
    unlistable: bool = False,
) -> tuple[Document, Category | None, Verdict]:
    """What was judged, for which category, and the verdict. The source language is judged once it is packed."""
    if not document.source:
        return document, given, judge(document.program, given, rule, ignore)
    from tenliner.packer.pack import DoesNotFit

    category = given or named_category(document)
    for each in [category] if category else _GROWING_CATEGORIES:
        try:
            result = packed(document, each, rule, keep, unlistable=unlistable)
        except DoesNotFit as error:
            no_room = Problem("too-many-lines", "error" if category else "warning", None, error.faults[0].message)
        else:
            return result, category, judge(result.program, category, rule, ignore)
    # The lines of the unpacked program are not those that would be entered.
    others = judge(document.program, category, rule, {*ignore, *SIZE_CODES, "hidden-listing"}).problems
    return document, category, Verdict((), (), others if no_room.code in ignore else (no_room, *others))


def pack_opened(document: Document, options: Options) -> tuple[Document, Packed]:
    """The packed program, whose statements still lead back to where they were written."""
    if document.source:
        packed = pack_source(document.source.code, options)
    else:
        packed = pack_program(document.program, document.place_of, options)
    program = replace(packed.program, name=document.program.name)
    return replace(
        document, program=program, origins=packed.origins or document.origins, warnings=packed.warnings
    ), packed
