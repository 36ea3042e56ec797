"""The command `run`, which plays or debugs a program on the emulated Spectrum."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from tenliner.basic.errors import printable
from tenliner.cli.help_sections import SectionedCommand
from tenliner.cli.keys import Keys, keys_options
from tenliner.cli.options import (
    FILE,
    FileOpener,
    PositiveNumber,
    machine_option,
    reading_options,
    seconds_option,
    seed_option,
)
from tenliner.cli.packing import pack_first_option, pack_with_progress, packing_options, show_lengths
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import FREE, Category
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Leave, Options
from tenliner.workbench.diagnostics import source_warnings
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import STANDARD_STREAM, identity
from tenliner.workbench.io.save import refuse_to_replace
from tenliner.workbench.packing.pack import named_category, pack, pack_for_watching


def _parse_breaks(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[tuple[str, int], ...]:
    """Returns the file, or "" if none is named, and the line of every --break."""
    breaks = []
    for text in dict.fromkeys(values):
        match = re.fullmatch(r"(?:(.+):)?([0-9]{1,9})", text.strip())
        if not match:
            raise click.BadParameter(f"{text!r} is not of the form LINE or FILE:LINE")
        breaks.append((match[1] or "", int(match[2])))
    return tuple(breaks)


@click.command("run", cls=SectionedCommand)
@click.argument("file", type=FILE)
@click.option(
    "--watch",
    is_flag=True,
    help="Start a quick packing whenever the file is saved. F5 starts the jury's tape once that is ready.",
)
@pack_first_option
@click.option(
    "--speed",
    type=PositiveNumber(100),
    default=1,
    metavar="X",
    help="Run X times as fast as a real Spectrum. There is sound only at 1.",
)
@seed_option
@click.option("--headless", is_flag=True, help="Run at full speed without a window.")
@click.option(
    "--joystick", is_flag=True, help="Use the arrow keys and Space as a Kempston joystick; F6 turns this on and off."
)
@keys_options
@click.option(
    "--record", type=FILE, metavar="FILE", help="Save the game that is played, so that --keys-from can replay it."
)
@seconds_option
@click.option("--text", is_flag=True, help="Print the screen's 24 rows at the end.")
@click.option("--vars", "shows_variables", is_flag=True, help="Print the variables and the active SUBs at the end.")
@click.option(
    "--break",
    "breaks",
    multiple=True,
    callback=_parse_breaks,
    metavar="[FILE:]LINE",
    help="Stop before this line. May be repeated.",
)
@click.option("--trace", "traces", multiple=True, metavar="NAME,...", help="Print each change of these variables.")
@click.option("--screenshot", type=FILE, metavar="PNG", help="Save the screen at the end.")
@click.option("--gif", type=FILE, metavar="GIF", help="Save the whole run as an animation.")
@click.option("--wav", type=FILE, metavar="WAV", help="Save the whole run's sound.")
@click.option("--save-to", type=FILE, metavar="TAP", help="Write whatever the program SAVEs to this tape file.")
@machine_option
@packing_options
@reading_options
def command(
    file: str,
    watch: bool,
    category: Category | None,
    speed: float,
    seed: int | None,
    headless: bool,
    joystick: bool,
    keys: Keys,
    record: str | None,
    seconds: float | None,
    text: bool,
    shows_variables: bool,
    breaks: tuple[tuple[str, int], ...],
    traces: tuple[str, ...],
    screenshot: str | None,
    gif: str | None,
    wav: str | None,
    save_to: str | None,
    machine: str | None,
    options: Options,
    opener: FileOpener,
) -> None:
    """Run a program on the Spectrum's own ROM. In the window, F1 shows the keys, and a dropped file is run.

    \b
    Examples:
      tenliner run game.ten --watch
      tenliner run game.bas --headless --keys "1s p p" --seconds 5 --text
      tenliner run game.ten --headless --break 40 --vars --trace score,lives
    """
    from tenliner.workbench.debugging.requests import Requests
    from tenliner.workbench.playing.capture import Capture, CapturePaths
    from tenliner.workbench.playing.launch import ProgramFile, RunLauncher
    from tenliner.workbench.playing.watch import files_read_by

    if watch and file == STANDARD_STREAM:
        raise click.UsageError("--watch needs a file, not standard input")
    outputs = CapturePaths(screenshot, gif, wav, save_to, record)

    def check_outputs() -> None:
        """Refuses to overwrite an include. A watched source may gain one at any time, even while it has mistakes."""
        if watch and any(outputs):
            refuse_to_replace([file], outputs)
            refuse_to_replace(files_read_by(file), outputs, "a file that the source reads")

    check_outputs()
    # With no window there is no restart at which a slower packing could take over.
    waits_for_the_effort = headless and click.get_current_context().params["effort"] not in (None, QUICK.name)

    def load(path: str, opener: FileOpener, wanted: Category | None, checkpoint: Callable[[], None]) -> Document:
        document = opener.open(path, machine=machine, outputs=outputs)
        if watch and not wanted:
            wanted = named_category(document)
        if wanted:
            packing = replace(options.for_category(wanted), leave=Leave.IF_IT_FITS)
            if watch:
                packing = replace(packing, checkpoint=lambda done: checkpoint())
                document = pack(document, packing) if waits_for_the_effort else pack_for_watching(document, packing)
            else:
                document = pack_with_progress(document, packing)
            warn(document.warnings)
        elif document.source and document.source.facts.get("category"):
            named = printable(document.source.facts["category"])
            packed = "packed program" if named.upper() == FREE.name else "ten lines"
            tell(f"this runs unpacked; --category {named} runs the {packed}")
        if watch:
            warn(source_warnings(document))
            warn(document.packing.failures if document.packing else ())
            show_lengths(document.program, wanted, options.count)
        return document

    def program_file(path: str) -> ProgramFile:
        """The options that say how to read and pack a file apply only to the one on the command line."""
        if identity(path) == identity(file):
            return ProgramFile(
                file, partial(load, file, opener, category), partial(opener.open_quietly, file, machine=machine)
            )
        plain = FileOpener(program=None, dialect=None, defines={})
        return ProgramFile(path, partial(load, path, plain, None), partial(plain.open_quietly, path, machine=machine))

    traced = tuple(name.strip() for name in ",".join(traces).split(",") if name.strip())
    launcher = RunLauncher(
        keys=keys.words,
        game=keys.game,
        seconds=seconds,
        seed=seed,
        is_headless=headless,
        speed=speed,
        shows_screen=text,
        requests=Requests(breaks, traced, shows_variables),
        capture=Capture(outputs, check_outputs),
        say=say,
        tell=tell,
        dropped_file=program_file,
        joystick=joystick,
    )
    own = program_file(file)
    is_fine = launcher.watch(own) if watch else launcher.run(own.load(lambda: None))
    click.get_current_context().exit(0 if is_fine else 1)
