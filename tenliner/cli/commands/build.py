import click

from tenliner.cli.options import FILE, define_option, dialect_option, program_option
from tenliner.cli.output import (
    autostart_option,
    name_option,
    no_autostart_option,
    output_option,
    with_autostart,
    write_program,
)
from tenliner.cli.terminal import warn
from tenliner.workbench.load import open_file


@click.command("build")
@click.argument("source", metavar="SRC", type=FILE)
@output_option
@name_option
@autostart_option
@no_autostart_option
@program_option
@dialect_option
@define_option
def command(
    source: str,
    output: str | None,
    name: bytes | None,
    autostart: int | None,
    no_autostart: bool,
    program: int | None,
    dialect: str | None,
    defines: dict[str, str],
) -> None:
    """Tokenise a program and write it to a tape.

    \b
    Example:
      tenliner build game.bas -o game.tap
    """
    document = open_file(source, program, dialect=dialect, defines=defines)
    warn(document.warnings)
    write_program(with_autostart(document.program, autostart, no_autostart), source, output, name)
