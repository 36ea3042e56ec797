"""What the commands that pack have in common."""

import click

from tenliner.basic.errors import TenlinerError
from tenliner.basic.program import Program
from tenliner.cli.terminal import length_table, tell
from tenliner.contest.categories import MAX_LINES, Category, find_category
from tenliner.contest.counting import Rule
from tenliner.contest.lint import judge
from tenliner.workbench.opened import Opened

keep_option = click.option(
    "--keep", multiple=True, metavar="NAME", help="Keep this variable's name, as the player may type it."
)


def category_for(opened: Opened, given: Category | None) -> Category:
    """The one that was asked for, or else the one that the source names."""
    named = opened.source.facts.get("category") if opened.source else None
    if not (given or named):
        raise TenlinerError("a category is needed: give --category, or an ABOUT category line in the source")
    return given or find_category(named or "")


def show_lengths(program: Program, limit: int, rule: Rule = "stored") -> None:
    lines = judge(program, None, rule).lines
    total = sum(line.length for line in lines)
    tell(length_table(lines, limit))
    tell(
        f"{total} of {MAX_LINES * limit} characters in {len(lines)} of {MAX_LINES} lines; room for {MAX_LINES * limit - total}"
    )
