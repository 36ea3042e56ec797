"""The texts that show costs in an editor: the budget, the size of each part, and the length of each line."""

from collections.abc import Iterator
from typing import NamedTuple

from tenliner.contest.categories import MAX_LINES
from tenliner.language.semantics.linking import PACE
from tenliner.language.semantics.scopes import Name, Occurrence
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.name_tokens import Access, Namespace
from tenliner.language.syntax.parts import SourcePart
from tenliner.lsp.project import Project, ProjectCheck
from tenliner.lsp.text_file import TextFile
from tenliner.workbench.costs.budget import BudgetReport, BudgetState

_WAITING = "…"
_PART_NAMESPACES = (Namespace.ROUTINE, Namespace.MAP, Namespace.TUNE, Namespace.PICTURE)


class BudgetSummary(NamedTuple):
    """A program's budget in a few words for a status bar, and in more for a code lens."""

    # The state is "packing", "broken", or the value of a `BudgetState`.
    state: str
    short: str
    long: str


def summary_of(project: Project) -> BudgetSummary:
    check = project.check
    if check and check.first_error:
        place = check.first_error
        name = project.files.text_file(place.file).name
        where = f"{name}:{place.line}" if place.line else name
        remedy = "is mended" if check.findings else "has code"
        return BudgetSummary("broken", "no count", f"no count until {where} {remedy}")
    if not project.is_a_source:
        return _summary_of_plain_basic(check)
    budget = project.budget
    if not budget:
        return BudgetSummary("packing", "packing…", "packing…")
    short, long = _budget_texts(budget)
    if not budget.is_category_named:
        long += " (no ABOUT category is given)"
    return BudgetSummary(budget.state.value, f"{budget.category.name}: {short}", f"{budget.category.name}: {long}")


def _budget_texts(budget: BudgetReport) -> tuple[str, str]:
    """Returns the short text and the long text."""
    if budget.state == BudgetState.FITS and budget.size:
        used = budget.size.total
        quick = " (quick)" if budget.is_provisional else ""
        if budget.category.is_free:
            return f"{characters(used)}{quick}", f"{characters(used)}{quick}; there is no limit on lines"
        room = budget.capacity - used
        slower = f", or {room + budget.for_speed} at a cost in speed" if budget.for_speed else ""
        return f"room for {room}{quick}", f"{used} of {budget.capacity} characters{quick}; room for {room}{slower}"
    if budget.state == BudgetState.OVER:
        return f"{budget.missing} over", f"does not fit; no room for {characters(budget.missing)}"
    if budget.state == BudgetState.TIGHT:
        return "tight…", "tight; searching for longer…"
    return "refused", "the packer refuses it"


def _summary_of_plain_basic(check: ProjectCheck | None) -> BudgetSummary:
    if not check or check.categories is None:
        return BudgetSummary("packing", _WAITING, _WAITING)
    line_count = len(check.lengths)
    longest = max(check.lengths.values(), default=0)
    fits = ", ".join(check.categories) or "no category"
    long = f"{line_count} of {MAX_LINES} lines, the longest {longest}: fits {fits}"
    return BudgetSummary("fits" if check.categories else "over", f"{line_count} lines, longest {longest}", long)


def characters(count: int) -> str:
    return "1 character" if count == 1 else f"{count} characters"


def budget_line(project: Project, file: TextFile) -> int:
    """Returns the line at which the budget is shown: that of ABOUT category, or else the first."""
    place = project.text.fact_places.get("category")
    return place.line if place and project.is_in(place, file) else 1


def defines_a_part(occurrence: Occurrence) -> bool:
    """Tells whether this is the name in the head of a routine, a MAP, a TUNE or a picture."""
    return occurrence.access == Access.DECLARES and occurrence.name.namespace in _PART_NAMESPACES


def cost_of(project: Project, definition: Occurrence) -> int | None:
    """Returns the characters that a part packs into, or None until the program has been packed."""
    if not project.budget or not project.budget.size:
        return None
    name = definition.name.text if definition.name.namespace == Namespace.PICTURE else definition.written
    return project.budget.size.parts.get(SourcePart(definition.keyword, name), 0)


def cost_notes(project: Project, file: TextFile) -> Iterator[tuple[int, str]]:
    """Yields lines of a source, each with the text to show above it.

    A note stays in place while its cost is unknown, so that the code does not jump at each edit.
    """
    if project.is_a_source:
        main_file = project.files.text_file(project.path)
        prefix = "" if main_file.key == file.key else f"In {main_file.name}, "
        yield budget_line(project, file), prefix + summary_of(project).long
    for definition in filter(defines_a_part, project.occurrences_in(file)):
        cost = cost_of(project, definition)
        yield definition.place.line, _WAITING if cost is None else characters(cost)
    yield from _pace_notes(project, file)


def _pace_notes(project: Project, file: TextFile) -> Iterator[tuple[int, str]]:
    pace = project.definitions.get(Name(Namespace.ROUTINE, PACE))
    if not pace or not module_of(pace.place.file):
        return
    reports = {report.place.row: report for report in project.budget.paces} if project.budget else {}
    for use in project.occurrences_in(file):
        if use.name == pace.name and use.access == Access.USES and (use.place.row in reports or not project.budget):
            yield use.place.line, str(reports.get(use.place.row, _WAITING))


def length_notes(project: Project) -> list[tuple[int, str]]:
    """Returns lines of plain BASIC, each with the text to show at its end."""
    if not project.check:
        return []
    return [(line, characters(length)) for line, length in project.check.lengths.items()]
