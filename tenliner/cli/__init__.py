"""The command line: arguments in, text out. Each command is a module, imported only when it is used."""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from emulator_shim.errors import NoSimulatorError
from tenliner.basic.errors import FileError, ProgramError, TenlinerError
from tenliner.cli import commands


class _Commands(click.Group):
    """A group that finds its commands in the folder `commands`, and turns our errors into exit statuses.

    The status is 1 for a fault in the program, and 2 for one in a file or on the command line.
    """

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (os.path.splitext(file) for file in os.listdir(commands.__path__[0]))
        return sorted(name for name, extension in names if extension == ".py" and name[0].isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (TenlinerError, NoSimulatorError) as error:
            has_place = isinstance(error, FileError | ProgramError)
            click.echo(str(error) if has_place else f"tenliner: error: {error}", err=True)
            ctx.exit(1 if isinstance(error, ProgramError) else 2)


@click.group("tenliner", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tenliner", message="tenliner %(version)s")
def tenliner() -> None:
    """Build, count, pack and run ZX Spectrum programs for the BASIC 10Liner contest.

    \b
    Example, from an idea to an entry:
      tenliner new rocket --category PUR-120
      tenliner run rocket.ten --watch
      tenliner profile rocket.ten --category PUR-120
      tenliner entry rocket.ten --author "Your Name"

    `tenliner COMMAND --help` gives a command's options and an example.
    """


def main() -> None:
    # Listings are UTF-8 wherever they go, whatever the system's own code page is.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Packing makes many small objects and few cycles, so the collector need seldom look.
    gc.set_threshold(250_000)
    try:
        # On Windows click would take `--keys "*"` for a wildcard. `lint` and `format` expand their own.
        tenliner(prog_name="tenliner", windows_expand_args=False)
    except OSError as error:
        if error.filename:
            raise
        # Our own output reports its failures as FileError, but click prints the help and the version by itself.
        from tenliner.workbench.io.files import failed_standard_output

        click.echo(failed_standard_output(error), err=True)
        sys.exit(2)
    finally:
        # Python would otherwise search all objects for cycles on its way out, which is a tenth of a short command.
        gc.freeze()
