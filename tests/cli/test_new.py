from pathlib import Path

import pytest

from tenliner.contest.categories import CATEGORIES


@pytest.mark.parametrize("category", [each.name for each in CATEGORIES])
def test_the_new_game_fits_without_a_warning(cli, category):
    assert cli("new", "game", "--category", category).exit_code == 0
    assert f'ABOUT category "{category}"' in Path("game.ten").read_text()
    result = cli("lint", "game.ten")
    assert (result.exit_code, result.stderr) == (0, "")


def test_the_new_game_can_be_played_and_lost(cli):
    def screen(*options):
        return cli("run", "game.ten", "--category", "PUR-80", "--headless", "--text", *options).stdout.splitlines()

    cli("new", "game")
    assert screen("--seconds", 1.5)[20].index("?") > screen("--seconds", 1.5, "--keys", "o")[20].index("?")
    assert "GAME OVER" in screen("--seconds", 30)[10]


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
