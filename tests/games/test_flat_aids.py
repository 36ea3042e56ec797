"""What the flat games offer beyond their rules: hints, retries, replays, figures, and a picture for any window."""

import pytest

from emulator_shim.host.display import pygame
from tenliner.games.board import Status
from tenliner.games.flat.layout import NEEDS, Layout, window_size
from tenliner.games.flood import FLAGGED, OPEN
from tenliner.games.options import Setup
from tenliner.games.presets import MINEFIELD_LEVELS
from tenliner.games.storage.tallies import Tallies
from tenliner.games.ui.screen import RIGHT
from tenliner.games.ui.window import CellGrid
from tests.games.flat_screens import (
    BOTH_GAMES,
    FIELD,
    SWEEPER,
    colours_in,
    covered,
    number_beside_both_kinds,
    symbols,
    text,
    wait,
    win,
    words,
)
from tools.hands import pixel_of


@BOTH_GAMES
def test_no_single_key_destroys_a_game(begin, setup):
    screen, hands = begin(setup)
    game = screen.game
    for key in (*"gy1234nocbhpv", "f2", "f1", "f10", "tab", "escape", "backspace"):
        hands.keys(key)
        assert screen.game is game, key
        hands.keys("escape" * bool(screen.dialog))
    hands.keys("f2 return")
    assert screen.game is not game


@BOTH_GAMES
def test_a_left_click_uncovers_around_a_number_only_once_it_is_satisfied(begin, setup):
    screen, hands = begin(setup)
    number, mines, safe = number_beside_both_kinds(screen)
    hands.click(pixel_of(screen, number))
    assert len(screen.game.turns) == 1
    for mine in mines:
        hands.click(pixel_of(screen, mine), RIGHT)
    hands.click(pixel_of(screen, number))
    assert {screen.board.state(each) for each in safe} == {OPEN}


@pytest.mark.parametrize("mines", [18, 50, 91, 92, 99])
@pytest.mark.parametrize("by_key", [False, True])
def test_an_apple_click_is_safe_as_the_first_move(launch, mines, by_key):
    screen, hands = launch("minefield", Setup("minefield", (10, 10), mines))
    if by_key:
        hands.keys("a")
    else:
        hands.click(pixel_of(screen, (5, 5)), modifier="ctrl")
    assert screen.board.status is not Status.LOST and screen.board.mines.sum() == mines
    assert screen.board.uncovered >= 9 if mines <= 91 else screen.board.uncovered == 1


@BOTH_GAMES
@pytest.mark.usefixtures("stopped_time")
def test_a_double_click_on_a_dialog_does_not_reach_the_board(begin, skip_time, setup):
    screen, hands = begin(setup)
    mine = pixel_of(screen, covered(screen, mines=True)[0])
    hands.keys("p")
    hands.click(mine)
    hands.click(mine)
    assert (screen.dialog, screen.board.status) == (None, Status.PLAYING)
    skip_time(1)
    hands.click(mine)
    assert screen.board.status is Status.LOST


@BOTH_GAMES
@pytest.mark.usefixtures("stopped_time")
def test_a_win_is_shown_before_a_name_is_asked_for(begin, skip_time, setup):
    screen, hands = begin(setup)
    win(screen, hands)
    wait(hands, skip_time, 2)
    assert symbols(screen, map(screen.board.grid.position, screen.board.mines.nonzero()[0])) == {"flag"}
    assert "Won in" in text(screen) and "Name" not in text(screen)
    wait(hands, skip_time, 2)
    assert "Name" in text(screen)


def test_a_name_keeps_its_accents(begin, cli, skip_time):
    screen, hands = begin(FIELD)
    win(screen, hands)
    wait(hands, skip_time)
    for typed in ("Zoe", "\N{COMBINING DIAERESIS}", " Ł", "É\x1b"):
        hands.post(pygame.TEXTINPUT, text=typed)
    hands.keys("return")
    assert "Zoë ŁÉ" in text(screen) and "Zoë ŁÉ" in cli("scores").stdout


def test_a_chosen_seed_sets_no_record_even_after_a_resume(launch, folder):
    screen, hands = launch("minefield", FIELD, seed=7)
    hands.keys("u")
    screen.leave()
    screen, hands = launch("minefield")
    hands.keys("space")
    win(screen, hands)
    assert "--seed sets no record" in text(screen)
    assert not screen.dialog and not screen.arcade.leaderboard.tables()
    assert not any(tally.played or tally.won for tally in Tallies(folder).tables().values())


@pytest.mark.usefixtures("stopped_time")
def test_a_win_by_flags_uncovers_the_rest_after_the_tune(begin, skip_time):
    screen, hands = begin(SWEEPER)
    rest = covered(screen, mines=False)
    for mine in covered(screen, mines=True):
        hands.click(pixel_of(screen, mine), RIGHT)
    assert (screen.board.status, screen.board.safe_left) == (Status.WON, 0)
    assert all(screen.tiles[cell].is_raised for cell in rest)
    wait(hands, skip_time, 2)
    assert not any(screen.tiles[cell].is_raised for cell in rest)


def test_a_hint_says_why_and_then_why_that(begin):
    screen, hands = begin(SWEEPER)
    hands.keys("i")
    while "already touches its" not in words(screen):
        hands.keys("u i")
    safe, mines = screen.cursor, screen.hint.reason.mines
    assert "why?" in words(screen)
    assert mines and symbols(screen, mines) == {"mine"}
    hands.keys("i")
    assert "has only" in words(screen) and screen.cursor == safe


def test_a_hint_about_two_numbers_letters_both(begin):
    screen, hands = begin(SWEEPER)
    hands.keys("i")
    while " at A " not in words(screen):
        hands.keys("u i")
    lettered = {tile.letter: tile.symbol for tile in screen.tiles.values() if tile.letter}
    assert f"The {lettered['A']} at A needs" in words(screen) and f"the {lettered['B']} at B" in words(screen)


def test_chances_are_tints_with_a_number_only_under_the_pointer(begin):
    screen, hands = begin(Setup("minesweeper", (13, 13), 100))
    number = screen.board.number((5, 5))
    hands.keys("i")
    assert "You must guess" in words(screen)
    chances = {(4, 4): number / 8, (0, 0): (100 - number) / 160}
    for position, chance in chances.items():
        hands.move(pixel_of(screen, position))
        written = {cell: tile.symbol for cell, tile in screen.tiles.items() if tile.symbol and tile.is_raised}
        assert written == {position: f"{chance:.0%}"}
    safer, riskier = sorted(chances, key=chances.get)
    assert colours_in(screen, riskier)[0][1] < colours_in(screen, safer)[0][1]


def test_a_retry_has_the_same_mines_and_sets_no_record(begin):
    screen, hands = begin(SWEEPER)
    opened, mines = screen.board.uncovered, covered(screen, mines=True)
    hands.click(pixel_of(screen, mines[0]))
    hands.click_on("Retry")
    assert (screen.board.uncovered, covered(screen, mines=True)) == (opened, mines)
    win(screen, hands)
    assert not screen.arcade.leaderboard.tables()


def test_idle_clicks_count_against_efficiency_also_after_a_resume(begin, launch):
    screen, hands = begin(FIELD)
    for _ in range(9):
        hands.click(pixel_of(screen, (5, 5)))
    screen.leave()
    screen, hands = launch("minefield")
    hands.keys("space")
    win(screen, hands)
    clicks = len(screen.game.turns) + 9
    assert f"{clicks} clicks, efficiency {screen.board.fewest_clicks() / clicks:.0%}" in text(screen)


def test_games_played_and_won_are_counted_across_runs(begin, cli, folder, skip_time):
    screen, hands = begin(FIELD)
    hands.click(pixel_of(screen, covered(screen, mines=True)[0]))
    screen, hands = begin(FIELD)
    win(screen, hands)
    wait(hands, skip_time)
    hands.keys("return")
    assert "Played 2, won 1 (50%)" in text(screen) and "Played 2, won 1 (50%)" in cli("scores").stdout
    assert list(Tallies(folder).tables("minesweeper")) == []


def test_a_replay_can_be_paused_stepped_and_sped_up(begin, skip_time):
    screen, hands = begin(SWEEPER)
    for mine in covered(screen, mines=True)[:9]:
        skip_time(1)
        hands.click(pixel_of(screen, mine), RIGHT)
    hands.click(pixel_of(screen, covered(screen, mines=True)[0]))
    hands.keys("v space")
    skip_time(60)
    hands.keys("right right right left")
    assert "move 2 of 11" in text(screen) and (screen.board.states == FLAGGED).sum() == 1
    hands.click_on("x1", "x2", "Play")
    skip_time(0.6)
    hands.settle()
    assert screen.replay.done >= 6
    hands.click_on("Stop")
    assert screen.board.status is Status.LOST


def test_the_cursor_hides_during_mouse_play(begin):
    screen, hands = begin(SWEEPER)
    assert not screen.tiles[screen.cursor].has_cursor
    hands.keys("left")
    assert screen.tiles[screen.cursor].has_cursor


def test_tiles_are_grey_and_much_darker_than_open_cells_whose_numbers_have_the_colours_of_windows(begin):
    screen, hands = begin(SWEEPER)
    while screen.board.safe_left > 1:
        hands.click(pixel_of(screen, covered(screen, mines=False)[0]))
    board = screen.board
    cells = {board.number(each): each for each in board.grid.positions() if board.state(each) == OPEN}
    [tile_grey] = set(colours_in(screen, covered(screen, mines=True)[0])[0])
    [open_grey] = set(colours_in(screen, cells[0])[0])
    assert open_grey - tile_grey > 50
    for number, colour in enumerate([(0, 0, 255), (0, 128, 0), (255, 0, 0)], 1):
        assert colours_in(screen, cells[number])[1] == pytest.approx(colour, abs=4)


@pytest.mark.parametrize("size", [(1366, 700), (500, 900), (200, 150)])
def test_the_board_fills_any_window_and_clicks_find_their_cells(launch, size):
    screen, hands = launch("minesweeper", SWEEPER)
    pygame.display.set_mode(size, pygame.RESIZABLE)
    hands.post(pygame.WINDOWSIZECHANGED)
    board, window = screen.layout.board, screen.window.surface.get_rect()
    assert window.contains(board) and max(board.width / window.width, board.height / window.height) > 0.6
    hands.click(pixel_of(screen, (12, 12)), RIGHT)
    assert screen.board.state((12, 12)) == FLAGGED


@pytest.mark.parametrize("board_size", [(13, 13), (10, 10), (15, 15), (31, 16)])
def test_a_new_window_fits_closely_around_a_large_board(board_size):
    size = window_size(board_size, (1804, 961))
    layout = Layout(CellGrid(NEEDS, size), board_size)
    assert size[0] <= 1804 and size[1] <= 961
    assert layout.tile_side >= 44 and layout.board.width > 0.85 * size[0] and layout.board.height > 0.7 * size[1]


def test_drawing_only_what_changed_gives_the_same_picture(begin):
    screen, hands = begin(FIELD)
    for keys in ("i", "m left", "h", "x", "f10 right", "escape tab", "p", "space z", "3"):
        hands.keys(keys)
        patched = pygame.image.tobytes(screen.window.surface, "RGB")
        screen.window.surface.fill("magenta")
        screen.window.forget_picture()
        screen.show()
        assert pygame.image.tobytes(screen.window.surface, "RGB") == patched, keys


@pytest.mark.parametrize("level", MINEFIELD_LEVELS.values(), ids=MINEFIELD_LEVELS)
def test_minefields_header_can_be_read_at_every_level(launch, level):
    screen, _ = launch("minefield", Setup("minefield", level.size, level.mines))
    assert level.title in text(screen) and list(map(int, screen.counters)) == [level.mines, 0]


def test_minefields_menus_are_those_of_its_design(launch):
    menus = launch("minefield", FIELD)[0].menus()
    labels = {title: [each.label for each in commands if each] for title, commands in menus.items()}
    assert {"Toggle Flag", "Pause Game", "Safe Corners"} <= set(labels["Game"])
    assert labels["Difficulty"] == ["Easy", "Medium", "Well Done", "Custom Size..."]


@pytest.mark.parametrize(("keys", "mines"), [("2 0", 36), ("down down 7 up up 2 0", 7)])
def test_a_custom_size_brings_its_own_mines_unless_they_were_typed(launch, keys, mines):
    screen, hands = launch("minefield", FIELD)
    hands.keys(f"4 {keys} return")
    assert (screen.game.setup.size, screen.game.setup.mines) == ((20, 10), mines)
