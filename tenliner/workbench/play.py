"""Plays a program in a window, and tells of its errors."""

import itertools
import os
from collections.abc import Callable

from emulator_shim.machine import Machine
from emulator_shim.recording import png
from emulator_shim.screen import Picture
from tenliner.basic.errors import TenlinerError, printable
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
