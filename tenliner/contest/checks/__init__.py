"""The checks of a program's content: breaks of the contest's rules, and likely bugs."""

from tenliner.basic.program import Program
from tenliner.contest.checks import bugs, disguises, listing, pokes, rules, saved_variables
from tenliner.contest.checks.outline import Outline
from tenliner.contest.problems import Problem

_CHECKS = (
    rules.machine_code,
    rules.loading,
    saved_variables.hidden_initialisation,
    disguises.hidden_numbers,
    listing.hidden_listing,
    pokes.dangerous_pokes,
    bugs.unchecked_statements,
    bugs.undefined_names,
    bugs.missing_partners,
    bugs.unreachable_lines,
    bugs.crowded_lines,
    bugs.lost_udgs,
)


def check(program: Program) -> list[Problem]:
    """Every problem, in the order of the listing."""
    outline = Outline(program)
    problems = dict.fromkeys(problem for each in _CHECKS for problem in each(outline))
    return sorted(problems, key=lambda problem: (problem.line or 0, problem.offset or 0))
