"""Carries out the command `run`: starts a program in a window or headless, attaches the debugger, and reports."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from emulator_shim.tracing.capture import text_of
from emulator_shim.tracing.replay import RecordedGame
from tenliner.basic.errors import printable
from tenliner.workbench.debugging.debugger import Debugger, debugger_for
from tenliner.workbench.debugging.reports import report_fault
from tenliner.workbench.debugging.requests import Requests, UnknownRequest, break_positions, traced_symbols
from tenliner.workbench.document import Document
from tenliner.workbench.playing.capture import Capture
from tenliner.workbench.playing.play import WindowSession
from tenliner.workbench.playing.watch import Loader, Watcher
from tenliner.workbench.running.run import Run, run_of

if TYPE_CHECKING:
    from tenliner.workbench.playing.background_packing import Opener
    from tenliner.workbench.playing.tapes import WatchedTapes


class ProgramFile(NamedTuple):
    """A file to run, with the ways to open it."""

    path: str
    load: Loader
    # This opens it without packing it, for the process that makes the jury's tape.
    opener: "Opener"


@dataclass(frozen=True)
class RunLauncher:
    """The options of `run`, and the runs that they ask for. `say` prints a result, and `tell` a message."""

    keys: str
    game: RecordedGame | None
    seconds: float | None
    seed: int | None
    is_headless: bool
    speed: float
    shows_screen: bool
    requests: Requests
    capture: Capture
    say: Callable[[str], None]
    tell: Callable[[str], None]
    # This says how to open a file that is dropped on the window.
    dropped_file: Callable[[str], ProgramFile]
    joystick: bool = False

    def run(
        self,
        document: Document,
        newer: Callable[[], Document | None] | None = None,
        tapes: "WatchedTapes | None" = None,
        on_drop: Callable[[str], Document | None] | None = None,
    ) -> bool:
        """Runs the document, and returns whether it ended without an error.

        A window asks `newer` for a newer version at every frame, and restarts with any that it gets. `tapes` chooses
        which packing of that version it starts. `on_drop` takes a dropped file, which is otherwise loaded at once.
        """
        try:
            if self.is_headless:
                run, debugger = self._run_headless(document)
            else:
                run, debugger = self._play(document, newer, tapes, on_drop or self._load_dropped)
        except KeyboardInterrupt:
            # The player could not repeat the game, so it is kept even after Ctrl+C.
            self.capture.write_game(self.tell)
            raise
        self.capture.write_game(self.tell)
        if run.replay and run.replay.strays:
            self.tell(f"the replay is out of step: the recorded program never read {min(run.replay.strays)}")
        if self.shows_screen:
            self.say("\n".join(text_of(run.machine)))
        if debugger and self.requests.shows_variables:
            rows = (row for variable in debugger.variables.all() for row in variable.rows())
            self.say("\n".join([*debugger.calls(), *rows]))
        self.capture.write(run, self.tell)
        return not run.failed

    def _load_dropped(self, path: str) -> Document:
        return self.dropped_file(path).load(lambda: None)

    def watch(self, file: ProgramFile) -> bool:
        """Runs every version of a file as it is saved, until the window is closed or Ctrl+C is pressed."""
        from tenliner.workbench.playing.tapes import WatchedTapes

        tapes = WatchedTapes(file.opener, self.tell)
        watcher = Watcher(file.path, file.load, self.tell, on_save=tapes.cancel)

        def watch_instead(path: str) -> None:
            dropped = self.dropped_file(path)
            # A file that cannot be run is refused now, so that the old one is still watched.
            dropped.opener()
            watcher.turn_to(dropped.path, dropped.load)
            tapes.opener = dropped.opener

        with suppress(KeyboardInterrupt):
            if not self.is_headless:
                first = watcher.first()
                with watcher.in_background() as newer:
                    try:
                        return self.run(first, newer, tapes, watch_instead)
                    finally:
                        tapes.cancel()
            for document in watcher.all_versions():
                if document.final_options:
                    self.tell("running the quick tape; --effort normal runs the jury's")
                try:
                    self.run(document)
                except UnknownRequest as error:
                    self.tell(str(error))
        return True

    def _start(self, document: Document) -> Run:
        seed = self.seed
        if seed is None:
            seed = 0 if self.is_headless else random.randrange(1 << 16)
        run = run_of(document, self.keys, self.seconds, seed, self.game)
        self.capture.begin(run)
        return run

    def _apply_requests(self, debugger: Debugger) -> None:
        debugger.say = self.say
        debugger.breaks = break_positions(debugger.statements, self.requests.breaks, self.tell)
        debugger.traced.update(traced_symbols(debugger.variables, self.requests.traces, self.tell))

    def _play(
        self,
        document: Document,
        newer: Callable[[], Document | None] | None,
        tapes: "WatchedTapes | None",
        on_drop: Callable[[str], Document | None],
    ) -> tuple[Run, Debugger]:
        own_file = document.file
        # The keys, breakpoints and traces of the command line would mean nothing to a dropped file.
        for_others = replace(self, keys="", game=None, requests=Requests((), (), self.requests.shows_variables))

        def start(document: Document) -> tuple[Run, Debugger]:
            launcher = self if document.file == own_file else for_others
            run = launcher._start(document)
            debugger = debugger_for(document, run)
            try:
                launcher._apply_requests(debugger)
            except UnknownRequest as error:
                if not newer:
                    raise
                # The next save may mend it.
                self.tell(str(error))
            return run, debugger

        session = WindowSession(document, start, self.tell, tapes, on_drop)
        session.play(self.speed, newer or (lambda: None), joystick=self.joystick)
        return session.run, session.debugger

    def _run_headless(self, document: Document) -> tuple[Run, Debugger | None]:
        run = self._start(document)
        debugger = None
        if self.requests:
            debugger = debugger_for(document, run)
            self._apply_requests(debugger)
        run.finish()
        has_finished_its_game = self.game and not self.keys and not run.is_replaying
        if debugger and debugger.position and run.machine.is_held:
            advice = "" if self.requests.shows_variables else "; --vars shows the variables"
            where = printable(debugger.statements.where(debugger.position, debugger.place))
            self.tell(f"stopped before {where} after {run.machine.seconds:.3f} s{advice}")
        elif run.report and run.failed:
            self.tell(str(report_fault(document, run.report)))
        elif self.seconds is None and not run.report and not has_finished_its_game:
            self.tell(f"still running after {run.machine.seconds:.0f} Spectrum seconds; --seconds sets the time")
        if self.requests.breaks and not run.machine.is_held:
            self.tell("the run did not come to a --break")
        return run, debugger
