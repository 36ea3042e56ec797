import json

import click

from tenliner.basic.errors import printable
from tenliner.cli.options import (
    FILE,
    count_option,
    define_option,
    dialect_option,
    keys_option,
    program_option,
    seconds_option,
    seed_option,
)
from tenliner.cli.output import refuse_to_replace
from tenliner.cli.packing import keep_option, pack_first_option, unlistable_option
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule
from tenliner.packer.options import Budget, Leave, Options
from tenliner.workbench.files import STANDARD_STREAM, write_file
from tenliner.workbench.load import open_file
from tenliner.workbench.pack import pack


@click.command("profile")
@click.argument("file", type=FILE)
@pack_first_option
@keys_option
@seconds_option
@seed_option
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="Rows in each table.")
@click.option("--json", "as_json", is_flag=True, help="Print every statement's figures as JSON.")
@click.option("--html", type=FILE, metavar="PAGE", help="Write the listing, coloured by time, as a web page.")
@define_option
@count_option
@keep_option
@unlistable_option
@program_option
@dialect_option
def command(
    file: str,
    category: Category | None,
    keys: str,
    seconds: float | None,
    seed: int | None,
    top: int,
    as_json: bool,
    html: str | None,
    defines: dict[str, str],
    count: Rule,
    keep: tuple[str, ...],
    unlistable: bool,
    program: int | None,
    dialect: str | None,
) -> None:
    """Show where a program's Spectrum time goes.

    \b
    Example:
      tenliner profile game.ten --category PUR-120 --seconds 20 --html game.html
    """
    from tenliner.cli.profile_table import profile_tables
    from tenliner.workbench.diagnostics import report_fault
    from tenliner.workbench.profile import profile
    from tenliner.workbench.profile_page import profile_page

    if html:
        refuse_to_replace(file, html, "name another with --html")
    document = open_file(file, program, dialect=dialect, defines=defines)
    warn(document.warnings)
    if category:
        document = pack(
            document, Options(Budget(category.limit, count), keep, unlistable=unlistable, leave=Leave.IF_IT_FITS)
        )
        warn(document.warnings)
    found = profile(document, keys, seconds, seed or 0)
    if html != STANDARD_STREAM:
        say(json.dumps(found.as_data(), indent=2) if as_json else profile_tables(found, document.was_rewritten, top))
    if html:
        write_file(html, profile_page(document, found).encode())
    if html and html != STANDARD_STREAM:
        tell(f"wrote {printable(html)}")
    if document.source and not category:
        tell("these are the times of the unpacked program; --category gives those of the packed one")
    if found.report and found.report.is_error:
        tell(report_fault(document, found.report))
        click.get_current_context().exit(1)
