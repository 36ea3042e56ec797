import time
from types import SimpleNamespace

import pytest

from tenliner.games.storage.folder import DataFolder


@pytest.fixture(autouse=True)
def data_path(tmp_path, monkeypatch):
    """No test sees the user's own scores."""
    monkeypatch.setenv("TENLINER_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def told():
    return []


@pytest.fixture
def folder(told):
    return DataFolder(told.append)


@pytest.fixture
def launch(monkeypatch, told):
    """Opens a native game in a window that nobody sees, and gives its screen and hands to play it with."""
    from emulator_shim.host.display import pygame
    from tenliner.games.launch import open_game
    from tenliner.games.ui import arcade
    from tools.hands import Hands

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    # Every board has the seed 1, but not as one that the player chose, which would set no record.
    monkeypatch.setattr(arcade, "secrets", SimpleNamespace(randbits=lambda _: 1))
    arcades = []

    def launch(game, setup=None, seed=None):
        arcades.append(arcade.Arcade(told.append, seed))
        screen = open_game(arcades[-1], game, setup)
        return screen, Hands(screen)

    yield launch
    for opened in arcades:
        opened.close()
    pygame.display.quit()


@pytest.fixture
def skip_time(monkeypatch):
    """Puts the games' clocks forward."""
    real, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(skipped))
    return skipped.append


@pytest.fixture
def begin(launch):
    """Opens a flat game and makes its first click."""
    from tools.hands import pixel_of

    def begin(setup):
        screen, hands = launch(setup.game, setup)
        hands.click(pixel_of(screen, (5, 5)))
        return screen, hands

    return begin


@pytest.fixture
def stopped_time(monkeypatch):
    """Stops the games' clocks, so that a slow machine cannot make a test miss a short interval."""
    now = time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now)
