"""Files that are dropped on the window of `run`, and its sheet of help."""

import time
from collections import Counter
from pathlib import Path
from string import ascii_lowercase, digits

import pytest

from emulator_shim.host import help_sheet
from emulator_shim.host.display import pygame
from emulator_shim.host.legends import legends_of
from emulator_shim.host.player import WindowPlayer
from emulator_shim.tracing.capture import text_of
from tenliner.basic.keywords import TOKENS


class User:
    def __init__(self, player):
        self._player = player

    def send(self, kind, **fields):
        pygame.event.post(pygame.event.Event(kind, **fields))
        self._player.turn()

    def drop(self, file):
        self.send(pygame.DROPFILE, file=str(Path(file).resolve()))

    def waits_to_see(self, words):
        deadline = time.monotonic() + 60
        while words not in "".join(text_of(self._player._machine)):
            assert time.monotonic() < deadline, f"{words} never appeared"
            self._player.turn()
            time.sleep(0.001)


@pytest.fixture
def window(cli, monkeypatch):
    """Runs a.ten in a window, in which `act` stands in for the user."""

    def window(act, *options):
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
        monkeypatch.setattr(WindowPlayer, "play", lambda player: act(User(player)))
        Path("a.ten").write_text('ABOUT controls "Q jumps"\nCONST n = 1\nPRINT "first"; n\nPAUSE 0\nPRINT "pressed"')
        return cli("run", "a.ten", *options)

    return window


@pytest.mark.parametrize("file", ["b.ten", "b.tap"])
def test_a_dropped_file_runs_without_the_first_files_options(window, cli, file):
    Path("b.ten").write_text('CONST n = 2\nPRINT "second"; n')
    cli("build", "b.ten")

    def act(user):
        user.waits_to_see("first7")
        user.drop(file)
        user.waits_to_see("second2")
        assert pygame.display.get_caption()[0].startswith(file)
        user.drop("a.ten")
        user.waits_to_see("first7")

    assert window(act, "-D", "n=7", "--break", 5).exit_code == 0


@pytest.mark.parametrize("options", [(), ("--watch",)])
@pytest.mark.parametrize("file", ["bad.ten", "missing.tap", "."])
def test_a_file_that_cannot_run_is_refused_and_the_program_runs_on(window, file, options):
    Path("bad.ten").write_text("PRINT (")

    def act(user):
        user.waits_to_see("first")
        user.drop(file)
        user.send(pygame.KEYDOWN, key=pygame.K_a, mod=0, unicode="a")
        user.waits_to_see("pressed")

    result = window(act, *options)
    assert (result.exit_code, "error" in result.stderr) == (0, True)


def test_a_file_that_is_dropped_on_a_watching_window_is_watched(window):
    Path("b.ten").write_text('PRINT "second"')

    def act(user):
        user.drop("b.ten")
        user.waits_to_see("second")
        Path("b.ten").write_text('PRINT "and saved again"')
        user.waits_to_see("saved again")

    assert window(act, "--watch").exit_code == 0


def test_f1_shows_the_running_games_controls_and_the_keywords(window, monkeypatch):
    Path("b.ten").write_text('ABOUT controls "Z ducks 🦆"\nPRINT "second"', "utf-8")
    written = []
    write = help_sheet._Sheet.write
    monkeypatch.setattr(
        help_sheet._Sheet,
        "write",
        lambda sheet, text, *rest, **named: written.append(text) or write(sheet, text, *rest, **named),
    )

    def act(user):
        user.send(pygame.KEYDOWN, key=pygame.K_F1, mod=0, unicode="")
        assert {"Q jumps", "Restart", *TOKENS} <= set(written)
        user.drop("b.ten")
        user.send(pygame.KEYDOWN, key=pygame.K_F1, mod=0, unicode="")
        assert "Z ducks 🦆" in written

    assert window(act).exit_code == 0


def test_the_chart_has_every_keyword_once_and_on_its_key():
    legends = Counter(legend for key in ascii_lowercase + digits for legend in legends_of(key))
    assert {legends[keyword] for keyword in TOKENS} == {1}
    assert legends_of("j") == ("LOAD", "-", "VAL", "VAL$")
    assert legends_of("1") == ("", "!", "", "DEF FN")
