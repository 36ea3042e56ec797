"""Holds what all the games of one run share: the stored files, the speaker and the seed."""

import secrets
from collections.abc import Callable
from functools import cache

from emulator_shim.host.speaker import Speaker
from emulator_shim.sound import beeper
from tenliner.games import art
from tenliner.games.storage.folder import DataFolder
from tenliner.games.storage.saves import Saves
from tenliner.games.storage.scores import Leaderboard
from tenliner.games.storage.settings import Preferences
from tenliner.games.storage.tallies import Tallies


class Arcade:
    """The services that a game's screen uses. `tell` prints a message outside the window."""

    def __init__(self, tell: Callable[[str], None], seed: int | None = None) -> None:
        self.tell = tell
        self.seed = seed
        self.folder = DataFolder(tell)
        self.preferences = Preferences(self.folder)
        self.leaderboard = Leaderboard(self.folder)
        self.saves = Saves(self.folder)
        self.tallies = Tallies(self.folder)
        self._speaker: Speaker | None = None

    def new_seed(self, is_used_up: bool) -> int:
        """Returns the seed for a new game.

        A seed that the player gave serves the first game that is really played. Once it `is_used_up`, the next number
        follows.
        """
        if self.seed is None:
            return secrets.randbits(48)
        if is_used_up:
            self.seed += 1
        return self.seed

    def sound(self, tune: str) -> float:
        """Starts a tune, unless the sound is off, and returns how many seconds it will last."""
        if not self.preferences.settings.sound:
            return 0
        # Opening a sound device can be slow, so that waits for the first sound and does not hold up the window.
        self._speaker = self._speaker or Speaker()
        self._speaker.play(_samples(tune))
        return len(_samples(tune)) / beeper.SAMPLE_RATE

    def toggle_sound(self) -> None:
        self.preferences.change(sound=not self.preferences.settings.sound)

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()
            self._speaker = None


@cache
def _samples(tune: str) -> beeper.Samples:
    return beeper.tune(art.tune(tune))
