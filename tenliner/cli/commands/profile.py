"""The command `profile`, which runs a program and shows where its time goes."""

import json
from dataclasses import replace

import click

from tenliner.basic.errors import printable
from tenliner.cli.help_sections import SectionedCommand
from tenliner.cli.keys import Keys, keys_options
from tenliner.cli.options import FILE, FileOpener, machine_option, reading_options, seconds_option, seed_option
from tenliner.cli.packing import pack_first_option, pack_with_progress, packing_options
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import Category
from tenliner.packer.cost.pace import pace_warnings
from tenliner.packer.driver.options import Leave, Options
from tenliner.workbench.io.files import STANDARD_STREAM, write_file


@click.command("profile", cls=SectionedCommand)
@click.argument("file", type=FILE)
@pack_first_option
@keys_options
@seconds_option
@seed_option
@click.option(
    "--top",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="The number of rows in each table.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every statement's figures as JSON.")
@click.option("--html", type=FILE, metavar="PAGE", help="Write the listing, coloured by time, as a web page.")
@machine_option
@packing_options
@reading_options
def command(
    file: str,
    category: Category | None,
    keys: Keys,
    seconds: float | None,
    seed: int | None,
    top: int,
    as_json: bool,
    html: str | None,
    machine: str | None,
    options: Options,
    opener: FileOpener,
) -> None:
    """Show where a program's Spectrum time goes.

    \b
    Example:
      tenliner profile game.ten --category PUR-120 --seconds 20 --html game.html
    """
    from tenliner.cli.profile_table import profile_tables
    from tenliner.workbench.costs.page import profile_page
    from tenliner.workbench.costs.profile import profile
    from tenliner.workbench.debugging.reports import report_fault

    document = opener.open(file, machine=machine, outputs=[html])
    if category:
        document = pack_with_progress(document, replace(options.for_category(category), leave=Leave.IF_IT_FITS))
        # The warnings on pace come below, and are of this run.
        of_its_own_play = pace_warnings(document.packing.paces) if document.packing else []
        warn([warning for warning in document.warnings if warning not in of_its_own_play])
    result = profile(document, keys.words, seconds, seed or 0, keys.game)
    # A page on standard output leaves no room there for anything else.
    if html != STANDARD_STREAM:
        if as_json:
            say(json.dumps(result.as_data(), indent=2))
        else:
            say(profile_tables(result, document.was_rewritten, top))
    if html:
        write_file(html, profile_page(document, result, options.count).encode())
    if html and html != STANDARD_STREAM:
        tell(f"wrote {printable(html)}")
    warn(pace_warnings(result.paces))
    if document.source and not category:
        tell("these are the times of the unpacked program; --category gives those of the packed one")
    if result.report and result.report.is_error:
        tell(report_fault(document, result.report))
        click.get_current_context().exit(1)
