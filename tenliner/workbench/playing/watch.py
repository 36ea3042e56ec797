"""Reloads a program whenever its file, or a file that it includes, is saved.

The system's file events, from watchfiles, only say when to look. Whether a file has changed is decided by its stamp
(time, size and inode), so it does not matter how an editor saves, or which events that causes.
"""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tenliner.basic.errors import FileError, TenlinerError, printable
from tenliner.language.syntax.includes import read_includes
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import Stamp, read_file, stamp_of
from tenliner.workbench.io.load import open_data, open_file, read_text_file

# In milliseconds. An editor saves in several steps, so events are gathered until there has been none for the first
# time, but for no longer than the second.
_QUIET_MS = 30
_LONGEST_BURST_MS = 300
# The stamps are also compared this often without an event. That catches a save made before the folder was watched,
# and a save on a network drive that sends no events.
_TIMEOUT_MS = 500
# When the window closes, the background thread is given this long to leave its packing.
_SECONDS_TO_STOP = 5
# The window shows this program until the source has a first version without mistakes.
_PLACEHOLDER = b'1 PRINT AT 10,2;"The program has a mistake."\'\'"  Mend it and save.": PAUSE 0: GO TO 1'

# A function that opens and packs the program, or raises TenlinerError. It calls its argument now and then, which
# raises an exception if the work is no longer wanted.
Loader = Callable[[Callable[[], None]], Document]


class _Cancelled(Exception):
    """Ends the packing of a version that a newer save has replaced."""


def files_read_by(path: str) -> list[str]:
    """Returns a source's own file, its includes and its sprite sheets, even if the source has mistakes."""
    if os.path.isfile(path):
        with suppress(TenlinerError):
            text = read_includes(read_text_file(path), path, read_file)
            return [*text.files, *text.sheets]
    return []


class Watcher:
    """Gives the versions of a program as they are saved. `tell` shows the user every change and mistake.

    `on_save` is called as soon as a save is seen, before the new version is loaded.
    """

    def __init__(
        self, path: str, load: Loader, tell: Callable[[str], None], on_save: Callable[[], None] = lambda: None
    ) -> None:
        self.turn_to(path, load)
        self._path, self._load = self._wanted
        self._tell = tell
        self._on_save = on_save
        self._stamps_when_loaded: dict[str, Stamp] = {}
        self._stop = threading.Event()

    def turn_to(self, path: str, load: Loader) -> None:
        """Watches another file, whose first version comes as a change does. Any thread may call this."""
        if not os.path.exists(path):
            # A mistyped name is no mistake that a save would mend; this raises the usual error for it.
            open_file(path)
        if not os.path.isfile(path):
            raise FileError(path, "cannot watch it: it is not an ordinary file")
        self._wanted = path, load

    def first(self) -> Document:
        """Returns the program or, if it has a mistake, a program that says so."""
        document = self._reload()
        while not document and self._changed_files():
            document = self._reload()
        return document or Document(self._path, open_data(_PLACEHOLDER, "<stand-in>").program)

    def reload_if_changed(self) -> Document | None:
        """Returns a new version, if one has been saved and it has no mistakes."""
        changed = self._changed_files()
        if not changed:
            return None
        self._on_save()
        self._tell("\n" + printable(f"changed: {', '.join(changed)}"))
        return self._reload()

    def all_versions(self) -> Iterator[Document]:
        """Yields the present version and every later one, except those with mistakes."""
        if document := self._reload():
            yield document
        yield from self._later_versions()

    @contextmanager
    def in_background(self) -> Iterator[Callable[[], Document | None]]:
        """Gives a function that returns the next version without waiting, so that packing holds up no window."""
        ready: queue.SimpleQueue[Document] = queue.SimpleQueue()

        def load_versions() -> None:
            for document in self._later_versions():
                ready.put(document)

        thread = threading.Thread(target=load_versions, daemon=True)
        thread.start()
        try:
            yield lambda: None if ready.empty() else ready.get()
        finally:
            self._stop.set()
            # Python can abort if it exits while a thread is inside watchfiles' native code.
            thread.join(_SECONDS_TO_STOP)

    def _later_versions(self) -> Iterator[Document]:
        for _ in self._wake_ups():
            if document := self.reload_if_changed():
                yield document

    def _wake_ups(self) -> Iterator[None]:
        """Yields whenever a file may have changed, until the watcher is stopped."""
        import watchfiles

        while not self._stop.is_set():
            folders = self._folders()
            bursts = watchfiles.watch(
                *folders,
                watch_filter=None,
                step=_QUIET_MS,
                debounce=_LONGEST_BURST_MS,
                rust_timeout=_TIMEOUT_MS,
                yield_on_timeout=True,
                recursive=False,
                stop_event=self._stop,
            )
            try:
                for _ in bursts:
                    yield
                    if self._folders() != folders:
                        break
            except (OSError, RuntimeError, UnicodeError):
                # A folder has vanished, has a name that watchfiles cannot take, or the system has no watches left.
                if not self._stop.wait(_TIMEOUT_MS / 1000):
                    yield

    def _folders(self) -> set[str]:
        """Returns the folders to watch. A watch on a file itself would end when an editor saves it by renaming."""
        folders = set()
        for path in self._stamps_when_loaded:
            folders.add(_nearest_existing_folder(os.path.abspath(path)))
            folders.add(_nearest_existing_folder(os.path.realpath(path)))
        return folders

    def _reload(self) -> Document | None:
        self._path, self._load = self._wanted
        # The files are stamped before they are read, so that a save during the packing is not missed.
        self._stamps_when_loaded = {self._path: stamp_of(self._path)}
        for path in files_read_by(self._path):
            self._stamps_when_loaded.setdefault(path, stamp_of(path))
        try:
            return self._load(self._cancel_if_unwanted)
        except _Cancelled:
            return None
        except TenlinerError as error:
            self._tell(str(error))
            return None

    def _changed_files(self) -> list[str]:
        wanted_path, wanted_load = self._wanted
        if wanted_load is not self._load:
            return [wanted_path]
        return [path for path, stamp in self._stamps_when_loaded.items() if stamp_of(path) != stamp]

    def _cancel_if_unwanted(self) -> None:
        if self._stop.is_set() or self._changed_files():
            raise _Cancelled


def _nearest_existing_folder(path: str) -> str:
    """Returns the folder of an absolute path or, if that does not exist yet, the nearest folder above it."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
