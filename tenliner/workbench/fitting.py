"""Decides which category a program is packed for, and packs it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from tenliner.basic.errors import Fault, Place, ProgramError, TenlinerError
from tenliner.contest.categories import CATEGORIES, MAX_LINES, Category, find_category
from tenliner.contest.counting import Rule, line_length
from tenliner.contest.lint import Problem, Verdict, judge
from tenliner.contest.problems import SIZE_CODES
from tenliner.workbench.opened import Opened

# The categories after these allow no more characters.
_GROWING_CATEGORIES = CATEGORIES[:3]


def named_category(opened: Opened) -> Category | None:
    """The one in the source's ABOUT line."""
    name = opened.source.facts.get("category") if opened.source else None
    try:
        return find_category(name) if name else None
    except TenlinerError as error:
        raise ProgramError([Fault(Place(opened.file), f"ABOUT category: {error}")]) from None


def smallest_category(longest_line: int) -> Category:
    return next((each for each in _GROWING_CATEGORIES if longest_line <= each.limit), _GROWING_CATEGORIES[-1])


def packed(
    opened: Opened,
    category: Category,
    rule: Rule = "stored",
    keep: Collection[str] = (),
    checkpoint: Callable[[], None] = lambda: None,
    unlistable: bool = False,
) -> Opened:
    from tenliner.packer.layout.widths import Budget
    from tenliner.packer.packing import Options
    from tenliner.workbench.sources import pack_opened

    options = Options(Budget(category.limit, rule), keep, checkpoint=checkpoint, unlistable=unlistable)
    result, packing = pack_opened(opened, options)
    return replace(result, is_packed=bool(packing.origins))


def fitted(
    opened: Opened,
    category: Category | None,
    rule: Rule = "stored",
    keep: Collection[str] = (),
    checkpoint: Callable[[], None] = lambda: None,
    unlistable: bool = False,
) -> Opened:
    """The program in ten lines. Plain BASIC that fits is the author's own layout, and stays as it is."""
    lines = opened.program.lines
    if category is None:
        return opened
    fits = len(lines) <= MAX_LINES and all(line_length(line, rule) <= category.limit for line in lines)
    return opened if fits and not opened.source else packed(opened, category, rule, keep, checkpoint, unlistable)


def entered(opened: Opened, category: Category, rule: Rule, keep: Collection[str], unlistable: bool) -> Opened:
    """As `fitted`, but the author's own layout stays only if its listing can be read."""
    from tenliner.contest.checks.listing import unreadable_parts
    from tenliner.contest.checks.outline import Outline

    is_unreadable = not (unlistable or opened.source) and any(unreadable_parts(Outline(opened.program)))
    pack = packed if is_unreadable else fitted
    return pack(replace(opened, warnings=()), category, rule, keep, unlistable=unlistable)


def judge_opened(
    opened: Opened,
    given: Category | None,
    rule: Rule,
    ignore: Collection[str],
    keep: Collection[str],
    unlistable: bool = False,
) -> tuple[Opened, Category | None, Verdict]:
    """What was judged, for which category, and the verdict. The source language is judged once it is packed."""
    if not opened.source:
        return opened, given, judge(opened.program, given, rule, ignore)
    from tenliner.packer.packing import DoesNotFit

    category = given or named_category(opened)
    for each in [category] if category else _GROWING_CATEGORIES:
        try:
            result = packed(opened, each, rule, keep, unlistable=unlistable)
        except DoesNotFit as error:
            no_room = Problem("too-many-lines", "error" if category else "warning", None, error.faults[0].message)
        else:
            return result, category, judge(result.program, category, rule, ignore)
    # The lines of the unpacked program are not those that would be entered.
    others = judge(opened.program, category, rule, {*ignore, *SIZE_CODES, "hidden-listing"}).problems
    return opened, category, Verdict((), (), others if no_room.code in ignore else (no_room, *others))
