"""Works out how much of its category's room a source uses, for the editor. Reports come in stages, quickest first."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

from tenliner.basic.errors import ProgramError
from tenliner.basic.tree.symbols import Space
from tenliner.contest.categories import GROWING_CATEGORIES, MAX_LINES, Category
from tenliner.packer.cost.effort import NORMAL, QUICK, Effort
from tenliner.packer.cost.pace import PaceReport
from tenliner.packer.driver.options import Options
from tenliner.packer.refusals import DoesNotFit
from tenliner.workbench.costs.size import Layout, Size, lay_out_beyond, shortest_of, size_of
from tenliner.workbench.diagnostics import Finding, finding_of, judge_packed, judge_unfit
from tenliner.workbench.document import Document
from tenliner.workbench.mentions import mentions
from tenliner.workbench.packing.pack import named_category, pack

# A name as the author wrote it: the name in lower case, its name space, and the routine or function that it is local
# to, or "" for a global.
Written = tuple[str, Space, str]


class BudgetState(Enum):
    """Whether a source fits its category."""

    FITS = "fits"
    # The quick search could not fit the source, and the normal search is still trying.
    TIGHT = "tight"
    OVER = "over"
    # The packer refuses the source for another reason than its length.
    REFUSED = "refused"


@dataclass(frozen=True)
class BudgetReport:
    """What is known so far about a source's size once it is packed."""

    state: BudgetState
    category: Category
    is_category_named: bool
    size: Size | None = None
    # In the state OVER, the characters that have no room.
    missing: int = 0
    # In the state FITS, the characters that a shorter and slower packing would save.
    for_speed: int = 0
    # The stored names that every written name has become.
    letters: Mapping[Written, list[str]] = field(default_factory=dict)
    # All that lint and the packer have to say, once that is known.
    findings: tuple[Finding, ...] | None = None
    # In the state FITS, how well each paced loop keeps its pace.
    paces: tuple[PaceReport, ...] = ()
    # The figures are those of a packing at this effort. Those of the normal effort are the jury's tape's.
    effort: Effort = QUICK

    @property
    def is_provisional(self) -> bool:
        """Whether these are the figures of a quick packing, which a normal one will refine."""
        return self.state == BudgetState.FITS and self.effort == QUICK

    @property
    def capacity(self) -> int:
        return MAX_LINES * self.category.limit


def budget_reports(document: Document, options: Options, ignore: Collection[str]) -> Iterator[BudgetReport]:
    """Packs a source and yields reports, of which each replaces the one before.

    It packs at the effort of the options, and goes on to the normal effort if a quick packing does not fit.
    A source that names no category is measured against the largest, as `size` does.
    """
    named = named_category(document)
    report = BudgetReport(BudgetState.TIGHT, named or GROWING_CATEGORIES[-1], named is not None, effort=options.effort)
    options = options.for_category(report.category)
    try:
        try:
            packed = pack(document, options)
        except DoesNotFit:
            if options.effort != QUICK:
                raise
            yield report
            report = replace(report, effort=NORMAL)
            packed = pack(document, replace(options, effort=NORMAL))
    except DoesNotFit as error:
        problems = judge_unfit(document, error.faults[0], named, options.count, ignore).problems
        findings = tuple(finding_of(document, problem) for problem in problems)
        report = replace(report, state=BudgetState.OVER, missing=error.left_over, findings=findings)
        yield report
        overlong = lay_out_beyond(document, replace(options, effort=QUICK), error).document
        yield replace(report, size=size_of(overlong, options.count))
    except ProgramError as error:
        yield replace(report, state=BudgetState.REFUSED, findings=tuple(map(Finding, error.faults)))
    else:
        problems = judge_packed(packed, named, options.count, ignore).problems
        findings = (*map(Finding, packed.warnings), *(finding_of(packed, problem) for problem in problems))
        findings += _new_failures(packed, findings)
        size = size_of(packed, options.count)
        report = replace(report, state=BudgetState.FITS, size=size, letters=_letters(packed), findings=findings)
        report = replace(report, paces=packed.packing.paces if packed.packing else ())
        if options.is_free:
            # There is no room that a shorter packing could win.
            yield report
            return
        # A refinement comes in one step, so that the figures which it replaces do not blink.
        is_first_report = options.effort == QUICK
        if is_first_report:
            yield report
        least = size_of(shortest_of(Layout(packed), replace(options, pace_weights={})), options.count)
        if least.total < size.total or not is_first_report:
            yield replace(report, for_speed=max(0, size.total - least.total))


def _new_failures(packed: Document, findings: Collection[Finding]) -> tuple[Finding, ...]:
    """Returns the errors that the play on the ROM has met, except where a finding points at the same place."""
    known = {finding.fault.place for finding in findings}
    failures = packed.packing.failures if packed.packing else ()
    return tuple(Finding(fault) for fault in failures if fault.place not in known)


def _letters(packed: Document) -> dict[Written, list[str]]:
    letters = defaultdict(set)
    for line in packed.program.lines:
        for mention in mentions(packed, line):
            if symbol := mention.meant:
                owner = symbol.owner.name if symbol.owner else ""
                letters[symbol.name, symbol.space, owner].add(str(mention.stored))
    return {written: sorted(stored) for written, stored in letters.items()}
