"""The command `pack`, which fits a program into ten lines and writes it to a tape."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import click

from tenliner.cli.help_sections import SectionedCommand
from tenliner.cli.keys import Keys, keys_options
from tenliner.cli.options import CATEGORY, FILE, FileOpener, machine_option, reading_options, seconds_option
from tenliner.cli.output import HeaderOptions, beside, header_options, output_option, write_program
from tenliner.cli.packing import (
    pack_with_progress,
    packing_options,
    show_check,
    show_lengths,
    show_speed,
    verify_with_progress,
)
from tenliner.cli.pass_names import PassName, stage_names
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import Category
from tenliner.packer.driver.options import Options
from tenliner.packer.ir.code import Stages
from tenliner.packer.ir.dump import dump
from tenliner.packer.refusals import DoesNotFit
from tenliner.workbench.diagnostics import source_warnings
from tenliner.workbench.io.files import STANDARD_STREAM
from tenliner.workbench.packing.pack import category_for, refuse_if_no_tape_holds
from tenliner.workbench.saving import PageOptions

# The name of the code after all the passes. It is spelt out here so that `--help` need not load the optimiser.
_LAST_STAGE = "output"


@click.command("pack", cls=SectionedCommand)
@click.argument("source", metavar="SRC", type=FILE)
@click.option(
    "--category",
    type=CATEGORY,
    help="The category to fit, or FREE for no limit on lines; by default the one in the source's ABOUT category line.",
)
@output_option
@click.option(
    "--verify",
    is_flag=True,
    help="Search for longer for keys on which the packed program differs from the original; --seconds sets how long.",
)
@keys_options
@seconds_option
@click.option(
    "--without",
    multiple=True,
    type=PassName(is_a_switch=True),
    metavar="PASS",
    help="Switch off a pass of the optimiser. docs/passes.md lists the passes.",
)
@click.option("--smallest", is_flag=True, help="Make the program as short as possible, even if it runs slower.")
@click.option(
    "--dump-ir",
    "stage",
    type=PassName(is_a_switch=False),
    is_flag=False,
    flag_value=_LAST_STAGE,
    metavar="[PASS]",
    help="Print the optimiser's code after this pass (see docs/passes.md), or after the last. "
    "A tape is then written only if -o is given.",
)
@machine_option
@packing_options
@header_options
@reading_options
def command(
    source: str,
    category: Category | None,
    output: str | None,
    verify: bool,
    keys: Keys,
    seconds: float | None,
    without: tuple[str, ...],
    smallest: bool,
    stage: str | None,
    machine: str | None,
    options: Options,
    header: HeaderOptions,
    opener: FileOpener,
) -> None:
    """Pack readable source, or any BASIC, into ten lines.

    The packer plays the program to learn which parts must be fast. It presses keys of its own, unless --keys or
    --keys-from gives a typical game. It then plays the packed program in the same way on the Spectrum's ROM, and checks
    that both do the same.

    \b
    Example:
      tenliner pack game.ten --category PUR-120 -o game.tap --verify
    """
    if stage and output == STANDARD_STREAM:
        raise click.UsageError("--dump-ir prints to standard output, so the tape cannot go there")
    if not stage:
        output = output or beside(source, ".tap")
    document = opener.open(source, machine=machine, outputs=[output])
    category = category_for(document, category)
    if header.autostart is not None and document.source:
        raise click.UsageError("the source language has no line numbers for --autostart")
    # --autostart names a line of the original, so it applies before packing, and --no-autostart only afterwards.
    header_before_packing = replace(header, no_autostart=False)
    document = replace(document, program=header_before_packing.given_to(document.program))
    options = replace(options.for_category(category), without=without, smallest=smallest, is_cached=not stage)
    options = replace(options, keys=keys.words, recording=keys.recording)
    refuse_if_no_tape_holds(document, options)
    verified = None
    try:
        if verify:
            result, verified = verify_with_progress(document, options, keys, seconds)
        else:
            result = pack_with_progress(document, options)
    except DoesNotFit as error:
        _show_stage(stage, error.stages)
        raise
    assert result.packing
    warn(result.warnings)
    _show_stage(stage, result.packing.stages)
    show_lengths(result.program, category, options.count)
    show_speed(result)
    _show_savings(result.packing.saved)
    warn(source_warnings(document))
    show_check(result, verified)
    if output:
        program = replace(header, autostart=None).given_to(result.program)
        write_program(
            replace(result, program=program), source, output, PageOptions(machine, category.name, options.count)
        )


def _show_stage(stage: str | None, stages: Stages) -> None:
    """Prints the code after a pass or, if that did not run, after the last one before it that did."""
    if stage is None:
        return
    order = stage_names()
    # `blocks` comes first in the order but also runs last, so its code cannot stand in for that of another pass.
    up_to_stage = [*(name for name in order[: order.index(stage)] if name != "blocks"), stage]
    latest = next((name for name in reversed(up_to_stage) if name in stages), None)
    if latest not in (stage, _LAST_STAGE):
        tell(f"{stage} did not run" + (f"; this is the code after {latest}" if latest else ""))
    if latest:
        say(dump(stages[latest]))


def _show_savings(saved: Mapping[str, int]) -> None:
    """Prints the characters that every pass has saved or spent."""
    from tenliner.packer.driver.pipeline import PASSES, Trait, passes_with

    headings: dict[str, Counter[str]] = {"saved by": Counter(), "spent on speed by": Counter(), "spent on": Counter()}
    for name, count in saved.items():
        if name in passes_with(Trait.REQUIRED):
            headings["spent on"][PASSES[name].title] -= count
        elif count > 0:
            headings["saved by"][name] = count
        else:
            headings["spent on speed by"][name] = -count
    for heading, counts in headings.items():
        parts = [f"{name} {count}" for name, count in counts.items() if count > 0]
        if parts:
            tell(f"{heading}: {', '.join(parts)}")
