"""Keeps a run's picture, animation, sound and saved blocks in files."""

from collections.abc import Callable

from emulator_shim.machine import Machine
from emulator_shim.recording import GifRecorder, WavRecorder, picture_of, png
from tenliner.tape.tap import write_tap
from tenliner.workbench.files import write_file


class Capture:
    """Each argument is a path, or None for what is not wanted."""

    def __init__(self, screenshot: str | None, gif: str | None, wav: str | None, tape: str | None) -> None:
        self._screenshot, self._gif, self._wav, self._tape = screenshot, gif, wav, tape
        self._animation, self._sound = GifRecorder(), WavRecorder()

    def watchers(self) -> list[Callable[[Machine], None]]:
        """Starts the recordings afresh, for a new run."""
        self._animation, self._sound = GifRecorder(), WavRecorder()
        return [each.add for each, path in ((self._animation, self._gif), (self._sound, self._wav)) if path]

    def write(self, machine: Machine, tell: Callable[[str], None]) -> None:
        if self._screenshot:
            write_file(self._screenshot, png(picture_of(machine)))
        if self._gif:
            # A window may close before its run has had a frame.
            self._animation.add(machine)
            write_file(self._gif, self._animation.gif())
        if self._wav:
            write_file(self._wav, self._sound.wav())
        if self._tape and machine.deck.saved:
            write_file(self._tape, write_tap(machine.deck.saved))
        elif machine.deck.saved:
            tell("the program saved to tape; --save-to keeps that in a file")
