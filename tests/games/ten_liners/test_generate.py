from pathlib import Path

import pytest

import tenliner
from basic_src import FOLDER
from tenliner.games.ten_liners import presets_source
from tests.games.ten_liners.table import Table, packed
from tests.support.samples import sample


def test_the_sources_have_the_presets_of_the_native_games():
    assert Path(FOLDER, "presets.ten").read_text() == presets_source()


@pytest.mark.parametrize(
    ("game", "size", "mines", "options"),
    sample(
        [
            ("minefield", (20, 12), 40, {"mines": 40, "safe_corners": True}),
            ("3d", (6, 6, 6), 108, {"mines": 108}),
            ("minesweeper", (13, 13), 50, {"level": "expert"}),
        ],
        1,
    ),
)
def test_options_make_a_tape_of_that_very_game(game, size, mines, options):
    table = Table(game, size, mines, **options)
    assert tenliner.lint(packed(game, **options, size=size).program, "EXTREME-256").ok
    table.uncover()
    assert not (options.get("safe_corners") and set(table.mines()) & set(table.grid.corners()))
    table.lose()
    table.pilot.type("SPACE")
    table.begin()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("minesweeper --mines 170", "1 to 169 mines"),
        ("minesweeper --size 9x9", "always 13x13"),
        ("minesweeper --safe-corners", "no Safe Corners"),
        ("minefield --size 32x16", "to 31x16"),
        ("minefield --size 10x10 --mines 51", "at most half the cells: 50"),
        ("minefield --size 2x2 --safe-corners", "no room for a mine"),
        ("3d --size 10x10x10", "does not fit the Spectrum's screen"),
        ("3d --size 32x5x1", "does not fit the Spectrum's screen"),
        ("counter --mines 3", "no game options"),
    ],
)
def test_an_impossible_game_is_refused_with_the_reason(cli, arguments, reason):
    result = cli("generate", *arguments.split(), "-o", "game.tap")
    assert result.exit_code and reason in result.output
    assert not Path("game.tap").exists()


def test_the_command_writes_a_tape(cli):
    assert cli("generate", "counter", "-o", "counter.tap").exit_code == 0
    assert tenliner.load("counter.tap").lines == packed("counter").program.lines
