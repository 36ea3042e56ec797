import random
from collections.abc import Callable
from contextlib import suppress

import click

from tenliner.cli.options import (
    FILE,
    PositiveNumber,
    count_option,
    define_option,
    dialect_option,
    keys_option,
    program_option,
    seconds_option,
    seed_option,
)
from tenliner.cli.output import refuse_to_replace
from tenliner.cli.packing import keep_option, pack_first_option, show_lengths, unlistable_option
from tenliner.cli.terminal import say, tell, warn
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule
from tenliner.workbench.document import Document
from tenliner.workbench.files import STANDARD_STREAM
from tenliner.workbench.load import open_file
from tenliner.workbench.pack import fitted, named_category


@click.command("run")
@click.argument("file", type=FILE)
@click.option("--watch", is_flag=True, help="Pack and start again whenever the file is saved.")
@pack_first_option
@click.option("--speed", type=PositiveNumber(100), default=1, metavar="X", help="Times real speed; silent unless 1.")
@seed_option
@click.option("--headless", is_flag=True, help="Run at full speed without a window.")
@keys_option
@seconds_option
@click.option("--text", is_flag=True, help="Print the screen's 24 rows at the end.")
@click.option("--screenshot", type=FILE, metavar="PNG", help="Save the screen at the end.")
@click.option("--gif", type=FILE, metavar="GIF", help="Save the whole run as an animation.")
@click.option("--wav", type=FILE, metavar="WAV", help="Save the whole run's sound.")
@click.option("--save-to", type=FILE, metavar="TAP", help="Keep what the program SAVEs.")
@define_option
@count_option
@keep_option
@unlistable_option
@program_option
@dialect_option
def command(
    file: str,
    watch: bool,
    category: Category | None,
    speed: float,
    seed: int | None,
    headless: bool,
    keys: str,
    seconds: float | None,
    text: bool,
    screenshot: str | None,
    gif: str | None,
    wav: str | None,
    save_to: str | None,
    defines: dict[str, str],
    count: Rule,
    keep: tuple[str, ...],
    unlistable: bool,
    program: int | None,
    dialect: str | None,
) -> None:
    """Run a program on the Spectrum's own ROM. In the window, F1 lists the keys.

    \b
    Examples:
      tenliner run game.ten --watch
      tenliner run game.bas --headless --keys "1s p p" --seconds 5 --text
    """
    from emulator_shim.recording import text_of
    from tenliner.workbench.play import Capture, Playing, play_headless
    from tenliner.workbench.run import Run

    if watch and file == STANDARD_STREAM:
        raise click.UsageError("--watch needs a file, not standard input")
    for path in filter(None, (screenshot, gif, wav, save_to)):
        refuse_to_replace(file, path, "name another")
    capture = Capture(screenshot, gif, wav, save_to)

    def load(checkpoint: Callable[[], None] = lambda: None) -> Document:
        document = open_file(file, program, dialect=dialect, defines=defines)
        warn(document.warnings)
        wanted = category or (named_category(document) if watch else None)
        document = fitted(document, wanted, count, keep, checkpoint, unlistable)
        warn(document.warnings if document.is_packed else ())
        if watch:
            show_lengths(document.program, wanted.limit if wanted else None, count)
        return document

    def start(document: Document) -> Run:
        frames = seed if seed is not None else 0 if headless else random.randrange(1 << 16)
        return Run(document.program, document.other_blocks, keys, seconds, frames, capture.watchers())

    def end(run: Run) -> int:
        if text:
            say("\n".join(text_of(run.machine)))
        capture.write(run.machine, tell)
        return int(run.failed)

    status = 0
    if watch:
        from tenliner.workbench.watch import Watcher

        watcher = Watcher(file, load, tell)
        with suppress(KeyboardInterrupt):
            if headless:
                for document in watcher.all_versions():
                    end(play_headless(document, start, tell))
            else:
                playing = Playing(watcher.first(), start, tell)
                with watcher.in_background() as newer:
                    playing.play(speed, newer)
                status = end(playing.run)
    elif headless:
        status = end(play_headless(load(), start, tell))
    else:
        playing = Playing(load(), start, tell)
        playing.play(speed)
        status = end(playing.run)
    click.get_current_context().exit(status)
