from collections import Counter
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
from tenliner.cli.packing import check_on_the_rom, keep_option, show_lengths, unlistable_option
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.dump import dump
from tenliner.packer.options import Budget, Options
from tenliner.packer.pipeline import INPUT, OUTPUT, PASSES, SWITCHES
from tenliner.packer.shortfall import DoesNotFit
from tenliner.workbench.files import STANDARD_STREAM
from tenliner.workbench.load import open_file
from tenliner.workbench.pack import category_for, pack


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
@click.option("--without", multiple=True, type=click.Choice(SWITCHES), help="Switch this pass off.")
@click.option("--smallest", is_flag=True, help="Save all that can be saved, even at the cost of speed.")
@click.option(
    "--dump-ir",
    "stage",
    type=click.Choice((INPUT, *PASSES, OUTPUT)),
    is_flag=False,
    flag_value=OUTPUT,
    metavar="[PASS]",
    help="Print the code after this pass, or after all. A tape is then written only with -o.",
)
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
    stage: str | None,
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
    if stage and output == STANDARD_STREAM:
        raise click.UsageError("--dump-ir prints to standard output, so the tape cannot go there")
    document = open_file(source, program, dialect=dialect, defines=defines)
    warn(document.warnings)
    limit = category_for(document, category).limit
    if autostart is not None and document.source:
        raise click.UsageError("the source language has no line numbers for --autostart")
    document = replace(document, program=with_autostart(document.program, autostart, False))
    try:
        result = pack(document, Options(Budget(limit, count), keep, without, smallest, unlistable=unlistable))
    except DoesNotFit as error:
        _show_stage(stage, error.stages)
        raise
    assert result.packing
    warn(result.warnings)
    _show_stage(stage, result.packing.stages)
    show_lengths(result.program, limit, count)
    _show_savings(result.packing.saved)
    if verify:
        check_on_the_rom(document, result, keys, seconds)
    if output or not stage:
        write_program(with_autostart(result.program, None, no_autostart), source, output, name)


def _show_stage(stage: str | None, stages: Mapping[str, Code]) -> None:
    if stage is None:
        return
    order = [INPUT, *PASSES, OUTPUT]
    latest = next((name for name in reversed(order[: order.index(stage) + 1]) if name in stages), None)
    if latest not in (stage, OUTPUT):
        tell(f"{stage} did not run" + (f"; this is the code after {latest}" if latest else ""))
    if latest:
        say(dump(stages[latest]))


def _show_savings(saved: Mapping[str, int]) -> None:
    headings: dict[str, Counter[str]] = {"saved by": Counter(), "spent on speed by": Counter(), "spent on": Counter()}
    for name, count in saved.items():
        if name in PASSES and PASSES[name].is_needed:
            headings["spent on"][PASSES[name].description] -= count
        else:
            headings["saved by" if count > 0 else "spent on speed by"][name] = abs(count)
    for heading, counts in headings.items():
        if parts := [f"{name} {count}" for name, count in counts.items() if count > 0]:
            tell(f"{heading}: {', '.join(parts)}")
