"""Names and writes the program that a command has made."""

import os
from dataclasses import dataclass, replace

import click

from tenliner.basic.errors import FileError, LineError, printable
from tenliner.basic.escapes import read_literal
from tenliner.basic.program import MAX_LINE_NUMBER, Program
from tenliner.cli.options import FILE, group
from tenliner.cli.terminal import tell
from tenliner.workbench.files import STANDARD_STREAM
from tenliner.workbench.save import name_from_path, save_program


def _tape_name(ctx: click.Context, param: click.Parameter, value: str | None) -> bytes | None:
    try:
        name = None if value is None else read_literal(value)
    except LineError as error:
        raise click.BadParameter(error.message) from None
    if name is not None and not 1 <= len(name) <= 10:
        raise click.BadParameter("a name on tape has 1 to 10 characters")
    return name


output_option = click.option(
    "-o", "--output", type=FILE, metavar="OUT", help="The file to write; its extension picks the format."
)


@dataclass(frozen=True)
class Header:
    """What is asked of a tape's header."""

    name: bytes | None
    autostart: int | None
    no_autostart: bool

    def given_to(self, program: Program) -> Program:
        if self.autostart is not None and self.no_autostart:
            raise click.UsageError("--autostart and --no-autostart cannot both be given")
        autostart = self.autostart if self.no_autostart or self.autostart is not None else program.autostart
        return replace(program, name=self.name or program.name, autostart=autostart)


header_options = group(
    "header",
    Header,
    click.option("--name", callback=_tape_name, help="The name on tape; the source's by default."),
    click.option(
        "--autostart",
        type=click.IntRange(0, MAX_LINE_NUMBER),
        metavar="LINE",
        help="Start here, not at the first line.",
    ),
    click.option("--no-autostart", is_flag=True, help="Do not start after loading."),
)


def refuse_to_replace(source: str, output: str, advice: str = "name another with -o") -> None:
    both_exist = all(path != STANDARD_STREAM and os.path.exists(path) for path in (source, output))
    if both_exist and os.path.samefile(source, output):
        raise FileError(output, f"the output would replace the source; {advice}")


def write_program(program: Program, source: str, output: str | None) -> None:
    """Without `output`, the tape goes beside the source, though never over it."""
    if output is None:
        output = source if source == STANDARD_STREAM else os.path.splitext(source)[0] + ".tap"
    refuse_to_replace(source, output)
    save_program(replace(program, name=program.name or name_from_path(source)), output)
    if output != STANDARD_STREAM:
        lines = f"{len(program.lines)} line{'s' * (len(program.lines) != 1)}"
        tell(f"wrote {printable(output)}: {lines}, {len(program.to_bytes())} bytes")
