import click

from tenliner.basic.errors import Fault, Place
from tenliner.basic.listing import write_listing
from tenliner.cli.options import FILE, define_option, dialect_option, program_option
from tenliner.cli.terminal import tell, warn
from tenliner.workbench.files import STANDARD_STREAM, write_file
from tenliner.workbench.opening import open_file


@click.command("list")
@click.argument("file", type=FILE)
@click.option("--exact", is_flag=True, help="Keep every byte, so that `build` gives the same program back.")
@click.option("-o", "--output", type=FILE, metavar="OUT", default=STANDARD_STREAM, help="Write to a file.")
@program_option
@dialect_option
@define_option
def command(
    file: str, exact: bool, output: str, program: int | None, dialect: str | None, defines: dict[str, str]
) -> None:
    """Show a program as text.

    \b
    Example:
      tenliner list game.tap
    """
    opened = open_file(file, program, allow_damage=True, dialect=dialect, defines=defines)
    warn(opened.warnings)
    if opened.program.variables and not exact:
        message = f"{len(opened.program.variables)} bytes of saved variables are left out; --exact keeps them"
        tell(Fault(Place(opened.file), message, severity="note"))
    write_file(output, write_listing(opened.program, exact).encode())
