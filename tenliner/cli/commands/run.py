import random

import click

from tenliner.cli.options import FILE, PositiveNumber, keys_option, program_option, seconds_option, seed_option
from tenliner.cli.terminal import tell, warn
from tenliner.tape.tap import write_tap
from tenliner.workbench.files import write_file
from tenliner.workbench.opened import Opened
from tenliner.workbench.opening import open_file


@click.command("run")
@click.argument("file", type=FILE)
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
@program_option
def command(
    file: str,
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
    program: int | None,
) -> None:
    """Run a program on the Spectrum's own ROM. In the window, F1 lists the keys.

    \b
    Examples:
      tenliner run game.bas
      tenliner run game.bas --headless --keys "1s p p" --seconds 5 --text
    """
    from emulator_shim.recording import GifRecorder, WavRecorder, picture_of, png, text_of
    from tenliner.workbench.playing import Playing
    from tenliner.workbench.running import Run, report_fault

    opened = open_file(file, program)
    warn(opened.warnings)
    animation, sound = GifRecorder(), WavRecorder()
    watchers = [recorder.add for recorder, path in ((animation, gif), (sound, wav)) if path]

    def start(opened: Opened) -> Run:
        frames = seed if seed is not None else 0 if headless else random.randrange(1 << 16)
        return Run(opened.program, opened.other_blocks, keys, seconds, frames, watchers)

    if headless:
        run = start(opened)
        run.finish()
        if run.report and run.failed:
            tell(report_fault(opened, run.report))
        elif not run.report and seconds is None:
            tell(f"still running after {run.machine.seconds:.0f} Spectrum seconds; --seconds sets the time")
    else:
        playing = Playing(opened, start, tell)
        playing.play(speed)
        run = playing.run
    if text:
        click.echo("\n".join(text_of(run.machine)))
    if screenshot:
        write_file(screenshot, png(picture_of(run.machine)))
    if gif:
        write_file(gif, animation.gif())
    if wav:
        write_file(wav, sound.wav())
    if save_to and run.machine.deck.saved:
        write_file(save_to, write_tap(run.machine.deck.saved))
    elif run.machine.deck.saved:
        tell("the program saved to tape; --save-to keeps that in a file")
    click.get_current_context().exit(int(run.failed))
