"""The command `generate`, which writes one of tenliner's own ten-liners."""

import click

from tenliner.cli.game_options import game_options
from tenliner.cli.output import output_option, write_program
from tenliner.cli.packing import show_lengths
from tenliner.cli.terminal import warn
from tenliner.contest.categories import CATEGORIES
from tenliner.games.options import GameOptions
from tenliner.games.ten_liners import NAMES, generate
from tenliner.workbench.packing.pack import fallback_warnings


@click.command("generate")
@click.argument("name", type=click.Choice(NAMES, case_sensitive=False))
@output_option
@game_options
def command(name: str, output: str | None, options: GameOptions) -> None:
    """Write one of the built-in games as a ten-liner.

    The name `counter` gives a tool in place of a game: it counts the length of lines on a Spectrum.

    \b
    Example:
      tenliner generate minefield --size 20x12 --mines 40 -o field.tap
    """
    document = generate(name, options)
    warn(fallback_warnings(document))
    show_lengths(document.program, CATEGORIES[-1])
    write_program(document, name, output or f"{name}.tap")
