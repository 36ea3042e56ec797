import re
from pathlib import Path

import pytest

import tenliner
from tenliner.contest.categories import CATEGORIES, GROWING_CATEGORIES
from tools.pilot import Pilot


@pytest.mark.parametrize("category", [each.name for each in CATEGORIES])
def test_the_new_game_fits_without_a_warning(cli, category):
    assert cli("new", "game", "--category", category).exit_code == 0
    assert f'ABOUT category "{category}"' in Path("game.ten").read_text()
    result = cli("lint", "game.ten")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize("category", GROWING_CATEGORIES, ids=lambda category: category.name)
def test_the_new_game_keeps_a_pace_and_leaves_room(cli, category):
    cli("new", "game", "--category", category.name)
    report = cli("pack", "game.ten", "--effort", "quick").stderr
    assert "on a 128K" in report
    assert "warning" not in report
    assert int(re.search(r"room for ([\d,]+)", report)[1].replace(",", "")) > 3 * category.limit


def test_the_first_packing_of_the_default_game_has_no_warning(real_cli):
    """The normal effort plays for long enough to catch a star."""
    real_cli("new", "game")
    report = real_cli("pack", "game.ten").stderr
    assert "on a 128K" in report
    assert "warning" not in report


@pytest.mark.parametrize(("category", "turn"), [("PUR-80", "o"), ("PUR-120", "q"), ("EXTREME-256", "o")])
def test_the_new_game_shows_its_keys_waits_and_can_be_steered_and_lost(cli, category, turn):
    def pilot_after(seconds, *keys):
        pilot = Pilot(tenliner.load("game.ten"))
        pilot.wait(20)
        assert re.search("(?i)O left|QAOP", " ".join(pilot.text()))
        for key in keys:
            pilot.machine.keyboard.press((key,), hold=25)
        end = pilot.machine.seconds + seconds
        pilot.wait_until(lambda: pilot.machine.seconds > end)
        return pilot

    cli("new", "game", "--category", category)
    assert pilot_after(2.5, "x", turn).machine.display != pilot_after(2.5, "x", "x").machine.display
    assert "GAME OVER" in pilot_after(60, "x").text()[10]


def test_the_name_becomes_the_title(cli):
    cli("new", "moon_base-2.ten")
    assert 'ABOUT title "Moon base 2"' in Path("moon_base-2.ten").read_text()


def test_new_never_overwrites(cli):
    Path("game.ten").write_text("mine")
    result = cli("new", "game")
    assert (result.exit_code, Path("game.ten").read_text()) == (2, "mine")
    assert "exists already" in result.stderr


@pytest.mark.parametrize("name", ["", "-", ".ten", "..", "folder/", "missing/game"])
def test_a_bad_name_writes_nothing(cli, name):
    assert (cli("new", name).exit_code, list(Path().iterdir())) == (2, [])
