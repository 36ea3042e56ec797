"""Runs a program up to the moment that the entry's pictures show."""

from dataclasses import dataclass

from emulator_shim.machine import Report
from emulator_shim.recording import GifRecorder, picture_of, png
from emulator_shim.screen import BORDER_HEIGHT, BORDER_WIDTH
from tenliner.workbench.entry.graphics import graphics_of
from tenliner.workbench.opened import Opened
from tenliner.workbench.running import Run

_SECONDS_AFTER_LAST_KEY = 10
_ANIMATION_SECONDS = 20


@dataclass(frozen=True)
class Moment:
    screenshot: bytes
    # It leads up to the screenshot.
    animation: bytes
    # The bytes of the UDGs.
    graphics: bytes
    seconds: float
    is_blank: bool
    error: Report | None


def run_to_moment(opened: Opened, keys: str, seconds: float | None, seed: int) -> Moment:
    recorder = GifRecorder(_ANIMATION_SECONDS)
    run = Run(opened.program, opened.other_blocks, keys, seconds, seed, [recorder.add])
    run.finish(_SECONDS_AFTER_LAST_KEY)
    machine, graphics = run.machine, graphics_of(opened, run.machine)
    picture = picture_of(machine)
    paper = picture[BORDER_HEIGHT:-BORDER_HEIGHT, BORDER_WIDTH:-BORDER_WIDTH]
    is_blank = bool(paper.min() == paper.max())
    return Moment(
        png(picture), recorder.gif(2), graphics, machine.seconds, is_blank, run.report if run.failed else None
    )
