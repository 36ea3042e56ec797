"""What `tenliner run` does: runs a program in a window or without one, once or whenever its file is saved."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from emulator_shim.recording import text_of
from tenliner.workbench.capture import Capture
from tenliner.workbench.diagnostics import report_fault
from tenliner.workbench.document import Document
from tenliner.workbench.play import Playing
from tenliner.workbench.run import Run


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
        elif run.was_cut_short:
            self.tell(f"still running after {run.machine.seconds:.0f} Spectrum seconds; --seconds sets the time")
        return run
