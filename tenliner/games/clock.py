"""The time that a game has been played for."""

import time


class Clock:
    def __init__(self, seconds: float = 0) -> None:
        self._before = seconds
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        return self._before + (0 if self._since is None else time.monotonic() - self._since)

    def run(self, is_running: bool) -> None:
        if is_running != (self._since is not None):
            self._before, self._since = self.seconds, time.monotonic() if is_running else None
