import pytest

from tenliner.basic.errors import TenlinerError
from tenliner.games.options import GameOptions, resolve


@pytest.mark.parametrize(
    ("game", "options", "size", "mines"),
    [
        ("minesweeper", {}, (13, 13), 10),
        ("minesweeper", {"level": "Expert"}, (13, 13), 50),
        ("minesweeper", {"mines": 169}, (13, 13), 169),
        ("minefield", {"level": "well done"}, (31, 16), 90),
        ("minefield", {"size": (20, 12), "mines": 40}, (20, 12), 40),
        ("minefield", {"size": (20, 10)}, (20, 10), 36),
        ("3d", {"size": (10, 10, 10)}, (10, 10, 10), 80),
        ("3d", {"size": (10, 10, 1), "level": "hard"}, (10, 10, 1), 20),
    ],
)
def test_options_give_a_size_and_mines(game, options, size, mines):
    setup = resolve(game, GameOptions(**options))
    assert (setup.size, setup.mines) == (size, mines)


@pytest.mark.parametrize(
    ("game", "options", "reason"),
    [
        ("minesweeper", {"mines": 170}, "1 to 169 mines"),
        ("minesweeper", {"mines": 0}, "1 to 169 mines"),
        ("minesweeper", {"size": (9, 9)}, "always 13x13"),
        ("minesweeper", {"safe_corners": True}, "only Minefield"),
        ("minesweeper", {"level": "easy"}, "beginner, intermediate, expert"),
        ("minefield", {"size": (32, 16)}, "to 31x16"),
        ("minefield", {"mines": 96, "safe_corners": True}, "1 to 95 mines"),
        ("minefield", {"size": (2, 2), "safe_corners": True}, "no room"),
        ("minefield", {"size": (9, 9), "level": "easy"}, "Easy is 10x10"),
        ("3d", {"size": (9, 9)}, "from 5x5x1"),
        ("3d", {"level": "easy", "mines": 3}, "not both"),
    ],
)
def test_an_impossible_game_is_refused_with_the_reason(game, options, reason):
    with pytest.raises(TenlinerError, match=reason):
        resolve(game, GameOptions(**options))
