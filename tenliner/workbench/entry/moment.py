"""Runs a program up to the moment that the entry's pictures show."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

from emulator_shim.machine.screen import BORDER_HEIGHT, BORDER_WIDTH, Picture
from emulator_shim.machine.spectrum import Report
from emulator_shim.tracing.capture import GifRecorder, Shot, picture_of, shot_of
from emulator_shim.tracing.key_polls import KeyPollWatcher, watch_polls
from tenliner.workbench.document import Document
from tenliner.workbench.entry.graphics import graphics_of
from tenliner.workbench.entry.shown_play import ANIMATION_SECONDS, ShownPlay
from tenliner.workbench.running.run import Run

# All times are Spectrum seconds. The moment is put off for this long at most while the program is still drawing.
_LONGEST_DRAWING = 120
# A turn of a game's main loop is taken to last no longer than this, and to read the keyboard no more often.
_LONGEST_TURN = 2
_POLLS_IN_A_TURN = 6
# An animation may be this long, if the program does not poll the keyboard for a while.
_LONGEST_ANIMATION = 60
# An animation without a poll to start at begins with the finished picture, for this long.
_POSTER_SECONDS = 1


@dataclass(frozen=True)
class Moment:
    """The pictures for an entry, and what the run that made them has shown."""

    picture: Picture
    # A GIF file, which leads up to the picture.
    animation: bytes
    # The bytes of the UDGs.
    graphics: bytes
    seconds: float
    is_blank: bool
    error: Report | None
    has_read_joystick: bool


def run_to_moment(document: Document, play: ShownPlay) -> Moment:
    """Runs to the chosen time, and on until the program reads the keyboard or ends, as it has then finished drawing.

    If it does neither, the pictures are those of the chosen time. The animation starts at a read of the keyboard too.
    """
    recorder = GifRecorder(_LONGEST_ANIMATION)
    run = play.run(document)
    run.watchers.append(recorder.add)
    machine = run.machine
    display_as_loaded = machine.display
    _offer_starts(run, recorder, play.begins)
    run.finish(ends_with_program=True)
    shot = shot_of(machine)
    animation = deepcopy(recorder)
    time = machine.seconds

    polls = KeyPollWatcher(machine)
    limit = machine.seconds + _LONGEST_DRAWING
    while not (polls.shot or run.report) and machine.seconds < limit:
        run.run_frame()
    error = run.report if run.failed else None
    has_drawn_nothing = machine.display == display_as_loaded
    graphics = graphics_of(document, machine)
    if polls.shot or run.report:
        animation = deepcopy(recorder)
        time = machine.seconds
        at_the_poll = polls.shot or shot_of(machine)
        shot = _shot_with_sprites(run, polls) or at_the_poll
    if not animation.cut_to_a_start(ANIMATION_SECONDS):
        animation.start_with(shot, _POSTER_SECONDS, skipping=display_as_loaded)
    picture = animation.end_with(shot)
    return Moment(
        picture=picture,
        animation=animation.gif(2),
        graphics=graphics,
        seconds=time,
        is_blank=_is_blank(picture) or has_drawn_nothing,
        error=error,
        has_read_joystick=machine.keyboard.joystick_was_read,
    )


def _offer_starts(run: Run, recorder: GifRecorder, earliest: float) -> None:
    """Lets the animation start at any later poll of the keyboard at which the program has drawn something."""
    machine = run.machine
    as_loaded = machine.display
    last_frame = -1

    @lru_cache(maxsize=1)
    def shows_something(display: bytes) -> bool:
        return display != as_loaded and not _is_blank(picture_of(machine))

    def on_poll() -> None:
        nonlocal last_frame
        if machine.seconds > earliest and machine.frame != last_frame and shows_something(machine.display):
            last_frame = machine.frame
            recorder.offer_start(shot_of(machine))

    watch_polls(machine, on_poll)


def _shot_with_sprites(run: Run, polls: KeyPollWatcher) -> Shot | None:
    """Runs one more turn and returns a fuller screen, if there is one.

    A game may have erased its sprites just when it reads the keyboard.
    """
    polls.follow_statements()
    limit = run.machine.seconds + _LONGEST_TURN
    while not run.report and run.machine.seconds < limit and polls.looks <= _POLLS_IN_A_TURN:
        run.run_frame()
    return None if run.report else polls.fuller_shot()


def _is_blank(picture: Picture) -> bool:
    paper = picture[BORDER_HEIGHT:-BORDER_HEIGHT, BORDER_WIDTH:-BORDER_WIDTH]
    return bool(paper.min() == paper.max())
