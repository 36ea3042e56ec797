"""Plays a program in a window or without one, tells of its errors, and keeps its picture and sound."""

import itertools
import os
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from emulator_shim.machine import Machine
from emulator_shim.recording import GifRecorder, WavRecorder, picture_of, png, text_of
from emulator_shim.screen import Picture
from tenliner.basic.errors import TenlinerError, printable
from tenliner.tape.tap import write_tap
from tenliner.workbench.diagnostics import report_fault
from tenliner.workbench.document import Document
from tenliner.workbench.files import write_file
from tenliner.workbench.run import Run


class Playing:
    """`start` begins a run of a program, at first and at each restart. `tell` shows the user a message."""

    def __init__(self, document: Document, start: Callable[[Document], Run], tell: Callable[[str], None]) -> None:
        self.document, self._start, self._tell = document, start, tell
        self.run: Run
        # What the program has saved to tape, in this run and those before it.
        self.saved: list[bytes] = []
        self._reports_seen = 0

    def play(self, speed: float = 1, newer: Callable[[], Document | None] = lambda: None) -> None:
        """Returns when the window closes. Whenever `newer` gives a program, that one takes over."""
        from emulator_shim.host import NoDisplayError
        from emulator_shim.player import Player

        def wants_restart() -> bool:
            document = newer()
            self.document = document or self.document
            return document is not None

        title = printable(os.path.basename(self.document.file))
        try:
            Player(title, self._restart, self._run_frame, self._screenshot, speed, wants_restart).play()
        except NoDisplayError as error:
            raise TenlinerError(f"cannot open a window: {error}; `tenliner run --headless` needs none") from None

    def _restart(self) -> Machine:
        self.run = self._start(self.document)
        self.run.machine.deck.blocks += self.saved
        self.run.machine.deck.saved = self.saved
        self._reports_seen = 0
        return self.run.machine

    def _run_frame(self) -> bool:
        goes_on = self.run.run_frame()
        for report in self.run.machine.reports[self._reports_seen :]:
            self._reports_seen += 1
            if report.is_error:
                self._tell(str(report_fault(self.document, report)))
        return goes_on

    def _screenshot(self, picture: Picture) -> None:
        stem = os.path.splitext(os.path.basename(self.document.file))[0].strip("<>")
        path = next(name for index in itertools.count(1) if not os.path.exists(name := f"{stem}-{index}.png"))
        try:
            write_file(path, png(picture))
            self._tell(f"wrote {printable(path)}")
        except TenlinerError as error:
            self._tell(str(error))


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


@dataclass(frozen=True)
class Launcher:
    """`tell` shows the user a message, and `show_screen` the screen's text at the end of a run."""

    keys: str
    seconds: float | None
    seed: int | None
    is_headless: bool
    speed: float
    capture: Capture
    tell: Callable[[str], None]
    show_screen: Callable[[str], None] | None

    def run(self, document: Document, newer: Callable[[], Document | None] = lambda: None) -> bool:
        """Whether it ended without an error. In a window, whatever `newer` gives takes over."""
        if self.is_headless:
            run = self._run_headless(document)
        else:
            playing = Playing(document, self._start, self.tell)
            playing.play(self.speed, newer)
            run = playing.run
        if self.show_screen:
            self.show_screen("\n".join(text_of(run.machine)))
        self.capture.write(run.machine, self.tell)
        return not run.failed

    def watch(self, file: str, load: Callable[[Callable[[], None]], Document]) -> bool:
        """Until the window is closed, or Ctrl+C. `load` is as a Watcher takes it."""
        from tenliner.workbench.watch import Watcher

        watcher = Watcher(file, load, self.tell)
        with suppress(KeyboardInterrupt):
            if not self.is_headless:
                first = watcher.first()
                with watcher.in_background() as newer:
                    return self.run(first, newer)
            for document in watcher.all_versions():
                self.run(document)
        return True

    def _start(self, document: Document) -> Run:
        seed = self.seed
        if seed is None:
            seed = 0 if self.is_headless else random.randrange(1 << 16)
        return Run(document.program, document.other_blocks, self.keys, self.seconds, seed, self.capture.watchers())

    def _run_headless(self, document: Document) -> Run:
        run = self._start(document)
        run.finish()
        if run.report and run.failed:
            self.tell(str(report_fault(document, run.report)))
        elif self.seconds is None and not run.report:
            self.tell(f"still running after {run.machine.seconds:.0f} Spectrum seconds; --seconds sets the time")
        return run
