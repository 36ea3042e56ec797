"""Minesweeper, Minefield and the launcher, played through their event loop and read from their windows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator_shim.host.display import pygame
from tenliner.games.board import Status
from tenliner.games.flat.cells import BLAST_RED, PROOF_YELLOW, SAFE_GREEN
from tenliner.games.flat.launcher import Launcher, LaunchRequest
from tenliner.games.flood import COVERED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.options import Setup
from tenliner.games.ui.screen import LEFT, MIDDLE, RIGHT
from tests.games.flat_screens import (
    BOTH_GAMES,
    FIELD,
    SWEEPER,
    covered,
    having_paper,
    number_beside_both_kinds,
    symbols,
    text,
    wait,
    win,
    words,
)
from tools.hands import Hands, pixel_at, pixel_of


@BOTH_GAMES
def test_the_mouse_alone_wins_and_signs_a_record(begin, cli, skip_time, setup):
    screen, hands = begin(setup)
    skip_time(41)
    win(screen, hands)
    seconds = f"{screen.game.clock.seconds:.1f}"
    assert f"Won in {seconds} s" in text(screen)
    assert f"3BV {screen.board.fewest_clicks()}, " in text(screen)
    assert f"PLAYER         {seconds} s" in cli("scores").output
    wait(hands, skip_time)
    hands.click_on("A", "C", "X", "<", "E", "OK")
    assert "ACE" in text(screen)
    assert f"{setup.mines} mines, no guessing\n  1  ACE " in cli("scores", setup.game).output
    assert screen.board.flags_left == 0


@BOTH_GAMES
def test_the_keyboard_alone_wins(launch, skip_time, setup):
    screen, hands = launch(setup.game, setup)
    hands.keys("left " * 9 + "up " * 9 + "U")
    assert screen.cursor == (0, 0)
    while not screen.game.is_over:
        (x, y), (to_x, to_y) = screen.cursor, covered(screen, mines=False)[0]
        hands.keys("right " * (to_x - x) + "left " * (x - to_x) + "down " * (to_y - y))
        assert [cell for cell, tile in screen.tiles.items() if tile.has_cursor] == [(to_x, to_y)]
        hands.keys("u")
    wait(hands, skip_time)
    hands.keys("M e return")
    assert [score.name for score in screen.arcade.leaderboard.best(setup)] == ["Me"]


def test_a_cell_looks_pressed_until_the_button_is_let_go_elsewhere(launch):
    screen, hands = launch("minesweeper", SWEEPER)
    hands.press(pixel_of(screen, (1, 1)))
    assert not screen.tiles[1, 1].is_raised
    hands.move(pixel_of(screen, (2, 1)))
    assert screen.tiles[1, 1].is_raised and not screen.tiles[2, 1].is_raised
    hands.release((0, 0))
    assert screen.tiles[2, 1].is_raised and not screen.board.uncovered


@pytest.mark.parametrize("buttons", [(LEFT, RIGHT), (RIGHT, LEFT), (MIDDLE,)])
def test_both_buttons_uncover_around_a_number_only_once_it_is_satisfied(begin, buttons):
    screen, hands = begin(SWEEPER)
    number, mines, safe = number_beside_both_kinds(screen)
    hands.click(pixel_of(screen, number), *buttons)
    assert {screen.board.state(each) for each in mines | safe} == {COVERED}
    for mine in mines:
        hands.click(pixel_of(screen, mine), RIGHT)
    hands.click(pixel_of(screen, number), *buttons)
    assert {screen.board.state(each) for each in safe} == {OPEN}
    assert screen.counters[0] == f"{35 - len(mines):03}"


@pytest.mark.parametrize("apple", ["ctrl", "alt", "cmd"])
def test_an_apple_click_does_not_count_flags(begin, apple):
    screen, hands = begin(FIELD)
    hands.click(pixel_of(screen, number_beside_both_kinds(screen)[0]), modifier=apple)
    assert "Boom!" in text(screen)


@pytest.mark.parametrize("toggle", ["tab", "ctrl+f", "f"])
def test_the_flag_pointer_cycles_a_cell(launch, toggle):
    screen, hands = launch("minefield", FIELD)
    hands.keys(toggle)
    for state in (FLAGGED, QUESTIONED, COVERED):
        hands.click(pixel_of(screen, (0, 0)))
        assert screen.board.state((0, 0)) == state
    hands.click_on("Pointer")
    hands.click(pixel_of(screen, (0, 0)))
    assert screen.board.state((0, 0)) == OPEN


@pytest.mark.parametrize("key", ["escape", "ctrl+p"])
def test_pause_stops_the_clock_and_hides_the_board(begin, skip_time, key):
    screen, hands = begin(FIELD)
    skip_time(20)
    hands.keys(key)
    skip_time(500)
    hands.keys("u")
    assert screen.is_paused
    assert len(set(screen.tiles.values())) == 1
    hands.click(pixel_of(screen, (0, 0)))
    assert 20 <= screen.seconds < 100
    assert (len(screen.game.turns), screen.is_paused) == (1, False)


def test_the_clock_ticks_by_itself_and_stops_at_999(begin, skip_time):
    screen, hands = begin(SWEEPER)
    skip_time(5000)
    hands.settle()
    assert screen.counters[1] == "999"


@pytest.mark.usefixtures("stopped_time")
def test_a_loss_shows_every_mine_after_the_tune_and_can_be_undone_and_replayed(begin, skip_time):
    screen, hands = begin(SWEEPER)
    before, mines = screen.board.states.copy(), covered(screen, mines=True)
    hands.click(pixel_of(screen, mines[0]))
    assert symbols(screen, mines[1:]) == {""}
    wait(hands, skip_time, 2)
    assert symbols(screen, mines) == {"mine"}
    assert having_paper(screen, BLAST_RED) == mines[:1]
    hands.click_on("Replay")
    assert screen.board.uncovered == 0
    skip_time(5)
    hands.settle()
    assert (screen.replay, screen.board.status) == (None, Status.LOST)
    hands.click_on("Undo")
    assert (screen.board.states == before).all()
    assert screen.board.status is Status.PLAYING


def test_a_hint_marks_a_safe_cell_and_its_numbers(begin):
    screen, hands = begin(SWEEPER)
    hands.click_on("Hint")
    [safe] = having_paper(screen, SAFE_GREEN)
    assert safe in covered(screen, mines=False)
    assert {screen.board.state(position) for position in having_paper(screen, PROOF_YELLOW)} == {OPEN}


def test_with_nothing_to_prove_a_hint_falls_back_on_safe_corners(begin):
    screen, hands = begin(Setup("minefield", (10, 10), 50, safe_corners=True))
    hands.keys("i")
    assert "Safe Corners" in text(screen)
    assert screen.cursor in screen.board.grid.corners()


@pytest.mark.parametrize("keys", ["i", "z", "t t", "r"])
def test_help_keeps_a_game_off_the_leaderboard_even_after_a_resume(begin, launch, keys):
    screen, hands = begin(SWEEPER)
    hands.click(pixel_of(screen, covered(screen, mines=False)[0]))
    hands.keys(keys)
    screen.leave()
    screen, hands = launch("minesweeper")
    hands.keys("space")
    win(screen, hands)
    assert "with help" in text(screen)
    assert not screen.arcade.leaderboard.tables()


def test_the_cheats_show_mines_and_numbers(begin):
    screen, hands = begin(SWEEPER)
    hands.keys("t r")
    assert symbols(screen, covered(screen, mines=True)) == {"mine"}
    for cell in covered(screen, mines=False):
        assert screen.tiles[cell].symbol == str(screen.board.number(cell) or "")


@pytest.mark.parametrize("answer", ["0", "1 7 0", "2 . 5", "x", "backspace backspace", "1 0 0 0"])
def test_minesweeper_asks_again_after_a_wrong_answer(launch, answer):
    screen, hands = launch("minesweeper")
    hands.keys(f"{answer} return")
    assert "Only 1 to 169" in text(screen)
    hands.keys("1 6 9 return")
    assert (screen.dialog, screen.game.setup.mines) == (None, 169)


def test_the_face_or_a_key_after_the_end_starts_a_new_game(begin, skip_time):
    screen, hands = begin(SWEEPER)
    hands.click_on("Face", "Give up")
    assert screen.board.uncovered == 0
    hands.click(pixel_of(screen, (0, 0)))
    hands.click(pixel_of(screen, covered(screen, mines=True)[0]))
    skip_time(2)
    hands.keys("x")
    assert (screen.board.uncovered, screen.game.setup) == (0, SWEEPER)


def test_an_impossible_no_guess_board_offers_one_with_guesses(launch):
    screen, hands = launch("minesweeper", Setup("minesweeper", (13, 13), 163, no_guess=True))
    hands.keys("u")
    assert "With so many mines" in text(screen)
    hands.click_on("Allow guesses")
    assert (screen.board.uncovered, screen.game.setup.no_guess) == (1, False)


def test_minefields_menus_set_up_a_game_that_is_remembered(launch):
    screen, hands = launch("minefield")
    hands.click_on("Difficulty", "Well Done")
    assert (screen.game.setup.size, screen.game.setup.mines) == ((31, 16), 90)
    hands.click_on("Game", "Safe Corners", "Difficulty", "Custom Size...", "-", "-")
    hands.keys("down 3 down 8 3 return")
    assert "Mines: 1 to 82" in text(screen)
    hands.keys("left return n")
    assert launch("minefield")[0].game.setup == Setup("minefield", (29, 3), 82, safe_corners=True, no_guess=True)


@BOTH_GAMES
def test_closing_the_window_keeps_an_unfinished_game_until_it_ends(begin, launch, skip_time, setup):
    first, hands = begin(setup)
    skip_time(30)
    hands.click(pixel_of(first, covered(first, mines=True)[0]), RIGHT)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    first.run()
    second, hands = launch(setup.game)
    assert (second.board.states == first.board.states).all()
    assert (second.board.mines == first.board.mines).all()
    assert second.is_paused and 30 <= second.seconds < 100
    hands.keys("space")
    hands.click(pixel_of(second, covered(second, mines=True)[0]))
    assert not second.arcade.saves.listed(setup.game)


def test_play_goes_on_where_nothing_can_be_stored(launch, data_path, skip_time, told):
    data_path.write_text("a file where the folder should be")
    screen, hands = launch("minefield", FIELD)
    assert told and "nothing is kept" in words(screen)
    hands.keys("u")
    win(screen, hands)
    wait(hands, skip_time)
    hands.keys("return")
    assert "PLAYER" in text(screen)


@pytest.mark.parametrize(
    ("keys", "choice"),
    [
        ("return", LaunchRequest("minesweeper", False)),
        ("down down right space", LaunchRequest("3d", True)),
        ("5", LaunchRequest("minefield", True)),
        ("q", None),
    ],
)
def test_the_launcher_offers_every_game(launch, keys, choice):
    launch("minefield")
    launcher = Launcher()
    Hands(launcher).keys(keys)
    assert (launcher.is_open, launcher.offer.choice) == (False, choice)


def test_the_launcher_waits_for_its_key_to_come_up(launch):
    launch("minefield")
    hands = Hands(launcher := Launcher())
    hands.post(pygame.KEYDOWN, key=pygame.K_4)
    assert launcher.is_open
    hands.post(pygame.KEYUP, key=pygame.K_4)
    assert not launcher.is_open


KEYS = [
    *"uuummagiihzvpbntrfcoy1234059",
    "space",
    "left",
    "up",
    "down",
    "return",
    "return",
    "escape",
    "tab",
    "f10",
    "backspace",
]
CLICKS = st.tuples(st.tuples(st.integers(-1, 48), st.integers(-1, 29)), st.sampled_from([LEFT, LEFT, MIDDLE, RIGHT]))


@settings(max_examples=12)
@given(st.sampled_from([SWEEPER, FIELD]), st.lists(st.sampled_from(KEYS) | CLICKS, min_size=30, max_size=40))
def test_no_run_of_keys_and_clicks_breaks_a_game_or_its_save(launch, told, setup, inputs):
    screen, hands = launch(setup.game, setup)
    for each in inputs:
        if isinstance(each, str):
            hands.keys(each)
        else:
            hands.click(pixel_at(screen, each[0]), each[1])
    screen.leave()
    for save in screen.arcade.saves.listed(setup.game):
        assert (screen.arcade.saves.load(save)[0].board.states == screen.game.board.states).all()
        screen.arcade.saves.discard(save)
    assert not told
