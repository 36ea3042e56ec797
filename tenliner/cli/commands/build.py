"""The command `build`, which writes a program to a tape without packing it."""

from dataclasses import replace

import click

from tenliner.cli.help_sections import SectionedCommand
from tenliner.cli.options import FILE, FileOpener, machine_option, reading_options
from tenliner.cli.output import HeaderOptions, beside, header_options, output_option, write_program
from tenliner.workbench.saving import PageOptions


@click.command("build", cls=SectionedCommand)
@click.argument("source", metavar="SRC", type=FILE)
@output_option
@header_options
@machine_option
@reading_options
def command(source: str, output: str | None, header: HeaderOptions, machine: str | None, opener: FileOpener) -> None:
    """Write a program to a tape, without packing it.

    An output that ends in .html is a page that plays the program in a browser, on the --machine.

    \b
    Example:
      tenliner build game.bas -o game.tap
    """
    output = output or beside(source, ".tap")
    document = opener.open(source, machine=machine, outputs=[output])
    write_program(replace(document, program=header.given_to(document.program)), source, output, PageOptions(machine))
