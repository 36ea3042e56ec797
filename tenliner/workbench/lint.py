"""Judges any program against the contest's rules. The source language is judged once it is packed."""

from collections.abc import Collection
from dataclasses import replace

from tenliner.contest.categories import GROWING_CATEGORIES, Category
from tenliner.contest.lint import Verdict, judge
from tenliner.contest.problems import SIZE_CODES, Problem
from tenliner.packer.options import Options
from tenliner.workbench.document import Document
from tenliner.workbench.pack import named_category, pack


def judge_document(
    document: Document, given: Category | None, ignore: Collection[str], options: Options
) -> tuple[Document, Category | None, Verdict]:
    """What was judged, for which category, and the verdict."""
    if not document.source:
        return document, given, judge(document.program, given, options.count, ignore)
    from tenliner.packer.pack import DoesNotFit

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
