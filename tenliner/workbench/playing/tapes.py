"""The two tapes of `run --watch`: a quick one that starts at once, and the jury's, which is packed meanwhile.

The jury's tape is the one that `pack` and `entry` make. It runs at another speed, so difficulty must be tuned on it. It
takes over only at a restart, so that no game in progress is interrupted.
"""

from collections.abc import Callable

from emulator_shim.host.status import Status
from tenliner.basic.errors import Fault, TenlinerError
from tenliner.packer.cost.effort import QUICK
from tenliner.workbench.document import Document
from tenliner.workbench.playing.background_packing import BackgroundPacking, Opener

_QUICK = "the quick tape"
_JURYS = "the jury's tape"


class WatchedTapes:
    """Chooses the tape for each restart of the window, and tells the user which that is."""

    def __init__(self, opener: Opener, tell: Callable[[str], None]) -> None:
        self.opener = opener
        self._tell = tell
        self._running: Document | None = None
        self._packing: BackgroundPacking | None = None
        # The jury's tape, from when it is ready until it has been started.
        self._ready: Document | None = None

    @property
    def status(self) -> Status:
        """What the window shows. There is a caption only while the tape is not the jury's."""
        running = self._running
        if not running or not running.packing:
            return Status()
        if not running.final_options:
            return Status(_JURYS)
        if self._ready:
            return Status(_QUICK, "Quick tape. F5 starts the jury's")
        if self._packing and self._packing.is_running:
            return Status(_QUICK, "Quick tape. Packing the jury's...")
        return Status(_QUICK, "Quick tape")

    def for_restart(self, document: Document) -> Document:
        """Returns the tape to start. `document` is a new version of the program, or the tape that is running."""
        if document is not self._running:
            self._begin(document)
        elif self._ready:
            self._running = self._ready
            self._ready = None
            self._tell(f"running {_JURYS}")
        return self._running or document

    def poll(self) -> None:
        """Takes the jury's tape if it has been packed. It does not wait, as the window calls it at every frame."""
        try:
            final = self._packing.poll() if self._packing else None
        except TenlinerError as error:
            self._tell(f"{error}\n{_JURYS} cannot be made, so {_QUICK} runs on")
            return
        if not final or not self._running:
            return
        known = _warnings(self._running)
        for warning in _warnings(final):
            if warning not in known:
                self._tell(str(warning))
        self._ready = final
        self._tell(f"{_JURYS} is ready; F5 starts it")

    def cancel(self) -> None:
        """Stops the packing, as the file has been saved again or the window has closed. Any thread may call this."""
        packing = self._packing
        if packing:
            packing.cancel()

    def _begin(self, document: Document) -> None:
        self.cancel()
        self._running = document
        self._ready = None
        self._packing = None
        options = document.final_options
        if options and options.effort == QUICK:
            self._tell(f"running {_QUICK}")
        elif options and document.unpacked:
            self._packing = BackgroundPacking(document.unpacked, self.opener, options)
            self._tell(f"running {_QUICK}, and packing the jury's at {options.effort.name} effort")
        elif document.packing:
            self._tell(f"running {_JURYS}")


def _warnings(document: Document) -> tuple[Fault, ...]:
    return (*document.warnings, *(document.packing.failures if document.packing else ()))
