from collections.abc import Mapping
from dataclasses import replace

import click

from tenliner.cli.options import (
    CATEGORY,
    FILE,
    count_option,
    define_option,
    dialect_option,
    keys_option,
    program_option,
    seconds_option,
)
from tenliner.cli.output import (
    autostart_option,
    name_option,
    no_autostart_option,
    output_option,
    with_autostart,
    write_program,
)
from tenliner.cli.packing import category_for, check_on_the_rom, keep_option, show_lengths, unlistable_option
from tenliner.cli.terminal import tell, warn
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule
from tenliner.packer.layout.widths import Budget
from tenliner.packer.pack import Options
from tenliner.packer.pipeline import PASSES
from tenliner.workbench.load import open_file
from tenliner.workbench.pack import pack_opened


@click.command("pack")
@click.argument("source", metavar="SRC", type=FILE)
@click.option("--category", type=CATEGORY, help="The category to fit; the source's ABOUT category by default.")
@output_option
@define_option
@count_option
@click.option("--verify", is_flag=True, help="Run the program before and after on the ROM, and compare.")
@keys_option
@seconds_option
@keep_option
@click.option("--without", multiple=True, type=click.Choice(PASSES), help="Switch this pass off.")
@click.option("--smallest", is_flag=True, help="Save all that can be saved, even at the cost of speed.")
@unlistable_option
@name_option
@autostart_option
@no_autostart_option
@program_option
@dialect_option
def command(
    source: str,
    category: Category | None,
    output: str | None,
    defines: dict[str, str],
    count: Rule,
    verify: bool,
    keys: str,
    seconds: float | None,
    keep: tuple[str, ...],
    without: tuple[str, ...],
    smallest: bool,
    unlistable: bool,
    name: bytes | None,
    autostart: int | None,
    no_autostart: bool,
    program: int | None,
    dialect: str | None,
) -> None:
    """Pack readable source, or any BASIC, into ten lines.

    \b
    Example:
      tenliner pack game.ten --category PUR-120 -o game.tap --verify
    """
    document = open_file(source, program, dialect=dialect, defines=defines)
    warn(document.warnings)
    limit = category_for(document, category).limit
    if autostart is not None and document.source:
        raise click.UsageError("the source language has no line numbers for --autostart")
    document = replace(document, program=with_autostart(document.program, autostart, False))
    result, packed = pack_opened(
        document, Options(Budget(limit, count), keep, without, smallest, unlistable=unlistable)
    )
    warn(result.warnings)
    show_lengths(result.program, limit, count)
    _show_savings(packed.saved)
    if verify:
        check_on_the_rom(document, result, keys, seconds)
    write_program(with_autostart(result.program, None, no_autostart), source, output, name)


def _show_savings(saved: Mapping[str, int]) -> None:
    needs = {name: count for name, count in saved.items() if name not in (*PASSES, "names")}
    passes = {name: count for name, count in saved.items() if name not in needs}
    for heading, counts, sign in (("saved by", passes, 1), ("spent on speed by", passes, -1), ("spent on", needs, -1)):
        if parts := [f"{name} {sign * count}" for name, count in counts.items() if sign * count > 0]:
            tell(f"{heading}: {', '.join(parts)}")
