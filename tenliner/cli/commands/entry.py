"""The command `entry`, which packs and verifies a program and makes the ZIP for the contest."""

from dataclasses import replace

import click

from tenliner.basic.errors import printable
from tenliner.cli.help_sections import SectionedCommand
from tenliner.cli.keys import Keys, keys_options
from tenliner.cli.options import (
    CONTEST_CATEGORY,
    FILE,
    FileOpener,
    ignore_option,
    machine_option,
    reading_options,
    seconds_option,
    seed_option,
)
from tenliner.cli.output import beside
from tenliner.cli.packing import packing_options, show_check, show_lengths, show_speed, verify_with_progress
from tenliner.cli.terminal import tell, warn
from tenliner.contest.categories import Category, refuse_if_free
from tenliner.packer.driver.options import Leave, Options
from tenliner.workbench.io.files import STANDARD_STREAM, write_file
from tenliner.workbench.packing.pack import category_for, refuse_if_no_tape_holds


@click.command("entry", cls=SectionedCommand)
@click.argument("source", metavar="SRC", type=FILE)
@click.option(
    "--category",
    type=CONTEST_CATEGORY,
    help="The category to enter; by default the one in the source's ABOUT category line.",
)
@click.option(
    "-o", "--output", type=FILE, metavar="ZIP", help="The file to write; a .zip named after the source by default."
)
@click.option("--title", help="The program's name.")
@click.option("--author", help="Who wrote the program.")
@click.option("--description", help="What the program is about.")
@click.option("--controls", help="Which keys do what.")
@click.option("--emulator", help="The emulator to recommend; Fuse by default.")
@keys_options
@seconds_option
@seed_option
@machine_option
@packing_options
@ignore_option
@reading_options
def command(
    source: str,
    category: Category | None,
    output: str | None,
    keys: Keys,
    seconds: float | None,
    seed: int | None,
    machine: str | None,
    options: Options,
    ignore: set[str],
    opener: FileOpener,
    **facts: str | None,
) -> None:
    """Make a ZIP of all that the contest asks for.

    The title, the author and so on come from the source's ABOUT lines, or from the options. A program that has to be
    packed is also verified on the ROM.

    The pictures show the game of --keys or --keys-from, or else of the source's ABOUT keys, or else one that the
    packer's own player plays. --seconds chooses the moment, and counts from the start of the program.

    \b
    Example:
      tenliner entry game.ten --author "Your Name" --keys "2s p p" -o entry.zip
    """
    from tenliner.workbench.entry.archive import make_entry

    output = output or beside(source, ".zip")
    document = opener.open(source, machine=machine, outputs=[output])
    category = category_for(document, category)
    refuse_if_free(category, "no entry can be made for it")
    options = replace(options.for_category(category), leave=Leave.IF_IT_FITS_AND_LISTS)
    options = replace(options, keys=keys.from_file, recording=keys.recording)
    refuse_if_no_tape_holds(document, options)
    result, verified = verify_with_progress(document, options, keys)
    warn(result.warnings)
    entry = make_entry(
        result, category, facts, options.count, keys.words, seconds, seed or 0, ignore, opener.defines, keys.game
    )
    show_lengths(result.program, category, options.count)
    show_speed(result)
    if result.is_packed and not document.source:
        tell(f"as it was, the program did not fit {category.name} with a readable listing, so it has been packed")
    show_check(result, verified)
    warn(entry.warnings)
    write_file(output, entry.zipped())
    if output != STANDARD_STREAM:
        tell(f"wrote {printable(output)}: {', '.join(entry.files)}")
