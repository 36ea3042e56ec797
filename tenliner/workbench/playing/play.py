"""Connects a program to the emulator's window, and tells the user of the program's errors."""

import itertools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from emulator_shim.host.status import Label, Status
from emulator_shim.machine.screen import Picture
from emulator_shim.machine.spectrum import Machine
from emulator_shim.tracing.capture import png
from tenliner.basic.errors import TenlinerError, printable
from tenliner.workbench.debugging.debugger import Debugger
from tenliner.workbench.debugging.panel import Panel
from tenliner.workbench.debugging.reports import report_fault
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import write_file
from tenliner.workbench.running.run import Run

if TYPE_CHECKING:
    from tenliner.workbench.playing.tapes import WatchedTapes

_REFUSAL = "Cannot run that file: see the terminal"
# The window makes fifty turns a second.
_TURNS_OF_A_REFUSAL = 200


class WindowSession:
    """The runs that one window shows. The window calls the methods after `play`.

    `start` begins a run, at first and at every restart. `tell` shows the user a message. If a file is watched,
    `tapes` chooses which packing of it to start. `on_drop` is given the path of a file that is dropped on the window,
    and returns its program, or None if `newer` will give that. Without `on_drop`, such a file is ignored.
    """

    def __init__(
        self,
        document: Document,
        start: Callable[[Document], tuple[Run, Debugger]],
        tell: Callable[[str], None],
        tapes: "WatchedTapes | None" = None,
        on_drop: Callable[[str], Document | None] | None = None,
    ) -> None:
        self.document = document
        self._start = start
        self._tell = tell
        self._tapes = tapes
        self._on_drop = on_drop
        self._dropped: Document | None = None
        # After a dropped file has been refused, the window says so for this many more turns.
        self._turns_of_refusal = 0
        self.run: Run
        self.debugger: Debugger
        # What the program has saved to tape, in this run and those before it.
        self.saved: list[bytes] = []
        self._reports_seen = 0
        self._newer: Callable[[], Document | None] = lambda: None

    def play(
        self,
        speed: float = 1,
        newer: Callable[[], Document | None] = lambda: None,
        game_keys: Sequence[str] = (),
        joystick: bool = False,
    ) -> None:
        """Returns when the window closes. Whenever `newer` gives a program, that one takes over."""
        from emulator_shim.host.display import NoDisplayError
        from emulator_shim.host.player import WindowPlayer

        self._newer = newer
        try:
            WindowPlayer(self, speed, game_keys, joystick).play()
        except NoDisplayError as error:
            raise TenlinerError(f"cannot open a window: {error}; `tenliner run --headless` needs none") from None

    def wants_restart(self) -> bool:
        if self._tapes:
            self._tapes.poll()
        self._turns_of_refusal = max(0, self._turns_of_refusal - 1)
        document = self._dropped or self._newer()
        self._dropped = None
        self.document = document or self.document
        return document is not None

    def status(self) -> Status:
        status = self._tapes.status if self._tapes else Status()
        return status._replace(caption=_REFUSAL) if self._turns_of_refusal else status

    def label(self) -> Label:
        source = self.document.source
        controls = source.facts.get("controls", "") if source else ""
        return Label(printable(os.path.basename(self.document.file)), printable(controls))

    def open(self, path: str) -> None:
        if not self._on_drop:
            return
        self._turns_of_refusal = 0
        try:
            self._dropped = self._on_drop(path)
        except TenlinerError as error:
            self._tell(str(error))
            self._turns_of_refusal = _TURNS_OF_A_REFUSAL

    def start(self) -> tuple[Machine, Panel]:
        if self._tapes:
            self.document = self._tapes.for_restart(self.document)
        self.run, self.debugger = self._start(self.document)
        self.run.machine.deck.blocks += self.saved
        self.run.machine.deck.saved = self.saved
        self._reports_seen = 0
        return self.run.machine, Panel(self.debugger)

    def takes_keys(self) -> bool:
        return not self.run.is_replaying

    def run_frame(self) -> bool:
        was_replaying = self.run.is_replaying
        goes_on = self.run.run_frame()
        if was_replaying and not self.run.is_replaying:
            self._tell("the recorded game is over; the keys are yours")
        for report in self.run.machine.reports[self._reports_seen :]:
            self._reports_seen += 1
            if report.is_error:
                self._tell(str(report_fault(self.document, report)))
        return goes_on

    def keep_screenshot(self, picture: Picture) -> None:
        stem = os.path.splitext(os.path.basename(self.document.file))[0].strip("<>")
        names = (f"{stem}-{number}.png" for number in itertools.count(1))
        path = next(name for name in names if not os.path.exists(name))
        try:
            write_file(path, png(picture))
            self._tell(f"wrote {printable(path)}")
        except TenlinerError as error:
            self._tell(str(error))
