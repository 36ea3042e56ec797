"""Names and writes the program that a command has made."""

import os
from dataclasses import dataclass, replace

import click

from tenliner.basic.errors import Fault, LineError, Place, printable
from tenliner.basic.escapes import read_literal
from tenliner.basic.program import MAX_LINE_NUMBER, Program
from tenliner.cli.options import FILE, option_bundle
from tenliner.cli.terminal import counted, tell
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import STANDARD_STREAM
from tenliner.workbench.saving import NO_OPTIONS, PageOptions, is_a_listing, save_program


def _parse_tape_name(ctx: click.Context, param: click.Parameter, value: str | None) -> bytes | None:
    try:
        name = None if value is None else read_literal(value)
    except LineError as error:
        raise click.BadParameter(error.message) from None
    if name is not None and not 1 <= len(name) <= 10:
        raise click.BadParameter("a name on tape has 1 to 10 characters")
    return name


output_option = click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="OUT",
    help="The file to write: .tap, .tzx, .wav, .bas, or an .html page that plays it. By default it is a .tap "
    "named after the input.",
)


@dataclass(frozen=True)
class HeaderOptions:
    """The options that set the name and the autostart line in a tape's header."""

    name: bytes | None
    autostart: int | None
    no_autostart: bool

    def given_to(self, program: Program) -> Program:
        """Returns the program with the name and the autostart line that were asked for, if any were."""
        if self.autostart is not None and self.no_autostart:
            raise click.UsageError("--autostart and --no-autostart cannot both be given")
        if self.no_autostart or self.autostart is not None:
            program = replace(program, autostart=self.autostart)
        return replace(program, name=self.name or program.name)


header_options = option_bundle(
    "header",
    HeaderOptions,
    click.option(
        "--name", callback=_parse_tape_name, help="The program's name on the tape; the name of the source by default."
    ),
    click.option(
        "--autostart",
        type=click.IntRange(0, MAX_LINE_NUMBER),
        metavar="LINE",
        help="Start at this line after loading, not at the first.",
    ),
    click.option("--no-autostart", is_flag=True, help="Do not start after loading."),
)


def beside(source: str, extension: str) -> str:
    """Returns the default output: the source's path with another extension."""
    return source if source == STANDARD_STREAM else os.path.splitext(source)[0] + extension


def write_program(document: Document, source: str, output: str, page: PageOptions = NO_OPTIONS) -> None:
    """Writes a document's program and says so. A program without a name takes that of its source."""
    save_program(document, output, source, page)
    program = document.program
    other_blocks = document.other_blocks
    contents = f"{counted(len(program.lines), 'line')}, {len(program.to_bytes())} bytes"
    others = f"the tape's {counted(len(other_blocks), 'other block')}"
    if other_blocks and is_a_listing(output):
        tell(Fault(Place(output), f"a listing holds only the program, without {others}", severity="warning"))
    elif other_blocks:
        contents += f", and {others}"
    if output != STANDARD_STREAM:
        tell(f"wrote {printable(output)}: {contents}")
