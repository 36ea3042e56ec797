"""The 3D game. Everything that needs numba is here, so that it is compiled once."""

import itertools
import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator_shim.host.display import pygame
from tenliner.games.advice import Advice
from tenliner.games.board import Action, Move, Status
from tenliner.games.compiled import COMPILED
from tenliner.games.flood import COVERED, FLAGGED, OPEN
from tenliner.games.game import Game
from tenliner.games.mine_laying import lay_mines
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.solver.reasons import Reason
from tenliner.games.storage.settings import Settings
from tenliner.games.three_d import rays
from tenliner.games.three_d.camera import Camera, distance_to_see
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.painter import Painter
from tenliner.games.three_d.scene import Contents, Scene
from tenliner.games.three_d.schemes import SCHEMES
from tenliner.games.three_d.view import View
from tenliner.games.three_d.viewer import Viewer
from tenliner.games.ui.page import ARROWS
from tenliner.games.ui.screen import LEFT, MIDDLE, RIGHT
from tenliner.games.ui.work import Work
from tests.games.test_board import NaiveBoard
from tests.support.boards import board_with
from tools.hands import pixel_at, pixel_of

SMALL = Setup("3d", (6, 6, 3), 9, no_guess=True)
PICTURE = (96, 80)
UNIT = st.floats(0, 1)


def positions_in(size):
    return st.tuples(*(st.integers(0, side - 1) for side in size))


def having(board, state, mines=None):
    return [
        each for each in board.grid.positions() if board.state(each) == state and mines in (None, board.is_mine(each))
    ]


@st.composite
def scenes(draw):
    size = draw(st.sampled_from([(5, 5, 1), (6, 6, 6), (7, 5, 9), (30, 26, 22)]))
    game = Game(
        Setup("3d", size, max(2, math.prod(size) // draw(st.sampled_from([12, 40, 900])))),
        draw(st.integers(0, 99)),
        COMPILED,
    )
    for position in draw(st.lists(positions_in(size), max_size=4)):
        game.play(Move(Action.MARK if game.board.is_mine(position) else Action.UNCOVER, position))
    game.board.status = Status.PLAYING
    choices = (
        st.booleans(),
        st.sampled_from([None, None, 0, 1, 2]),
        st.sampled_from([1, 3]),
        st.sampled_from([None, None, 3, 7]),
    )
    view = View(draw(positions_in(size)), *map(draw, choices))
    switches = dict(
        zip(("hides_spent_numbers", "hides_finished_flags"), draw(st.tuples(st.booleans(), st.booleans())), strict=True)
    )
    contents = Contents(game.board.grid, looks_of(game.board, Settings(**switches), None, view.centre), view.box(size))
    camera = replace(Camera.whole_grid(size), target=contents.box.centre, yaw=0, pitch=0)
    camera = camera.orbited(draw(UNIT) * math.tau, draw(st.floats(-1.6, 1.6))).zoomed(draw(UNIT))
    return Scene(contents, camera.panned(0.0123, 0.0456), SCHEMES["Classic"], PICTURE, draw(UNIT) * view.is_exploded)


def naive_pick(scene, pixel):
    """Tries the ray against every block and disc, and gives the nearest."""
    grid, box, camera = scene.contents.grid, scene.contents.box, scene.camera
    looks = grid.inside(scene.contents.looks).T
    cells = np.argwhere(looks < rays.EMPTY)
    cells = cells[((cells >= box.low) & (cells < box.high)).all(axis=1)]
    away = cells + 0.5 - camera.eye
    seen = away @ camera.axes.T
    slope = (np.add(pixel, 0.5) - np.divide(scene.size, 2)) / scene.focal_length
    ray = (*slope, 1) @ camera.axes
    sides = np.sort([(away - scene.half_block) / ray, (away + scene.half_block) / ray], axis=0)
    enters, leaves = sides[0].max(axis=1), sides[1].min(axis=1)
    on_disc = np.hypot(*(slope * seen[:, 2:] - seen[:, :2]).T) < scene.disc_radius
    depths = np.where(
        looks[tuple(cells.T)] < rays.FLAG,
        np.where(on_disc, seen[:, 2], np.inf),
        np.where(enters <= leaves, enters, np.inf),
    )
    depths[seen[:, 2] <= camera.cut] = np.inf
    return tuple(cells[depths.argmin()].tolist()) if np.isfinite(depths).any() else None


def painted(scene):
    pixels = np.full(scene.size[::-1], 1 << 24, np.uint32)
    scene.paint(pixels, scene.shot, (0, 0, *scene.size))
    return pixels.T


@settings(max_examples=80)
@given(scenes(), st.randoms(use_true_random=False))
def test_a_pick_is_the_block_drawn_at_that_pixel(scene, chance):
    picture = painted(scene)
    is_drawn = picture != 1 << 24
    spots = np.random.default_rng(chance.getrandbits(16))
    for pixels in (np.argwhere(is_drawn), np.argwhere(~is_drawn)):
        for pixel in map(tuple, spots.permutation(pixels)[:6].tolist()):
            picked = scene.pick(pixel)
            assert picked == naive_pick(scene, pixel)
            assert (picked is not None) == is_drawn[pixel]
            if picked:
                # Marking that one cell changes the pixel.
                looks, grid = scene.contents.looks.copy(), scene.contents.grid
                looks[grid.cell(picked)] = rays.HINTED | (
                    look if (look := scene.contents.look(picked)) < rays.FLAG else rays.BLOCK
                )
                assert (
                    painted(replace(scene, contents=Contents(grid, looks, scene.contents.box)))[pixel] != picture[pixel]
                )


@settings(max_examples=25)
@given(scenes(), st.data())
def test_painting_only_what_changed_gives_the_same_picture(launch, scene, data):
    launch("minefield")
    grid, box = scene.contents.grid, scene.contents.box
    hovered, changed = (tuple(np.add(box.low, data.draw(positions_in(box.size))).tolist()) for _ in range(2))
    looks = scene.contents.looks.copy()
    looks[grid.cell(changed)] = rays.EMPTY if looks[grid.cell(changed)] < rays.EMPTY else rays.FLAG
    painter = Painter()
    for step in (scene, replace(scene, hovered=hovered), replace(scene, contents=Contents(grid, looks, box))):
        patched, whole = (pygame.surfarray.array3d(each.picture(step, False)) for each in (painter, Painter()))
        assert (patched == whole).all()


@settings(max_examples=20)
@given(st.sampled_from([(5, 5, 1), (5, 6, 2), (5, 5, 5)]), st.data())
def test_compiled_floods_and_counts_agree_with_a_naive_board(size, data):
    mines = data.draw(st.sets(positions_in(size), min_size=1, max_size=5))
    board, naive = board_with(THREE_D, size, mines, COMPILED), NaiveBoard(THREE_D, size, mines)
    for position in data.draw(st.lists(positions_in(size), min_size=1, max_size=3)):
        board.play(Move(Action.UNCOVER, position))
        naive.play(Action.UNCOVER, position)
    assert all((board.state(at), board.number(at)) == (state, naive.number(at)) for at, state in naive.states.items())


def test_the_solver_makes_the_same_board_compiled_as_interpreted():
    setup = Setup("3d", (8, 8, 5), 70, no_guess=True)
    assert (lay_mines(setup, (0, 0, 0), 5, COMPILED) == lay_mines(setup, (0, 0, 0), 5)).all()


@given(st.lists(st.tuples(st.sampled_from(["panned", "orbited", "zoomed"]), st.floats(-9, 9), st.floats(-9, 9))))
def test_the_camera_stays_inside_its_sphere(moves):
    camera = Camera.whole_grid(size := (20, 7, 5))
    for name, a, b in moves:
        camera = camera.zoomed(a, (b, b, b), (a, b, a)) if name == "zoomed" else getattr(camera, name)(a, b)
        assert math.dist(camera.eye, np.divide(size, 2)) <= distance_to_see(size) + math.hypot(*size) / 2 + 1e-9


def test_spent_numbers_and_finished_flags_can_be_hidden_and_flags_subtracted():
    board = board_with(THREE_D, (7, 5, 1), [(0, 0, 0), (6, 0, 0), (6, 2, 0)])
    board.play(Move(Action.UNCOVER, (2, 4, 0)))
    for flag in ((0, 0, 0), (6, 0, 0)):
        board.play(Move(Action.MARK, flag))

    def looks(latest=(3, 3, 0), **switches):
        result = looks_of(board, replace(Settings(hides_spent_numbers=False), **switches), None, latest)
        return [result[board.grid.cell(each)] for each in ((0, 0, 0), (1, 1, 0), (6, 0, 0), (5, 1, 0))]

    assert looks() == [rays.FLAG, 1, rays.FLAG, 2]
    assert looks(hides_spent_numbers=True) == [rays.FLAG, rays.EMPTY, rays.FLAG, 2]
    assert looks(hides_finished_flags=True) == [rays.EMPTY, 1, rays.FLAG, 2]
    assert looks((0, 0, 0), hides_finished_flags=True) == looks()
    assert looks(subtracts_flags=True) == [rays.FLAG, 0, rays.FLAG, 1]


@pytest.fixture
def play(launch, skip_time):
    """Gives a game, hands, and a function that lets every animation finish."""

    def play(setup=SMALL):
        screen, hands = launch("3d", setup)

        def rest():
            skip_time(2)
            hands.settle()

        return screen, hands, rest

    return play


def test_the_mouse_alone_sets_up_and_wins_a_game(play):
    screen, hands, rest = play(None)
    hands.click_on("6x6x3     a first game", "Hard", "Play", "Z")
    rest()
    assert screen.game.setup == Setup("3d", (6, 6, 3), 12, no_guess=True)
    while not screen.game.is_over:
        target = having(screen.board, COVERED, mines=False)[0]
        while screen.viewer.view.centre[2] != target[2]:
            hands.click_on("<" if target[2] < screen.viewer.view.centre[2] else ">")
        hands.click(pixel_of(screen, target))
        assert screen.board.state(target) == OPEN
    assert (screen.board.status, screen.board.flags_left) == (Status.WON, 0)
    rest()
    rest()
    hands.click_on("OK", "OK")
    assert len(screen.arcade.leaderboard.best(screen.game.setup)) == 1


@pytest.mark.parametrize("axis", range(3))
def test_a_slice_shows_every_block_of_its_layer(play, axis):
    screen, hands, rest = play(Setup("3d", (100, 100, 100), 80_000))
    hands.keys(str(axis + 1))
    rest()
    scene, box = screen.scene(), screen.viewer.box
    spans = [range(low, high, 11) for low, high in zip(box.low, box.high, strict=True)]
    for position in itertools.product(*spans):
        # Zoomed in on it, a block is big enough to click, and nothing is in front of it.
        camera = replace(scene.camera, target=tuple(np.add(position, 0.5)), distance=20)
        face = np.add(position, 0.5) - 0.5 * np.eye(3)[axis] * np.sign(camera.axes[2][axis])
        close = replace(scene, camera=camera)
        assert close.pick(tuple(close.project(face)[0].astype(int).tolist())) == position


@pytest.mark.parametrize("button", [LEFT, RIGHT])
def test_a_drag_moves_the_camera_and_never_clicks_even_if_it_comes_back(play, button):
    screen, hands, _ = play()
    before, (x, y) = screen.viewer.camera, pixel_of(screen, (3, 3, 0))
    hands.drag((x, y), (x + 40, y), (x + 2, y), button=button)
    after = screen.viewer.camera
    assert (after.target != before.target, after.yaw != before.yaw) == (button == LEFT, button == RIGHT)
    assert not screen.game.turns
    hands.drag((x, y), (x + 2, y + 1), button=button)
    assert (len(screen.game.turns), screen.viewer.camera) == (1, after)


@pytest.mark.parametrize(
    ("buttons", "modifier"),
    [((LEFT, RIGHT), ""), ((RIGHT, LEFT), ""), ((MIDDLE,), ""), ((LEFT,), "ctrl"), ((LEFT,), "")],
)
def test_both_buttons_clear_around_a_number_only_with_all_its_flags(play, buttons, modifier):
    screen, hands, _ = play(Setup("3d", (7, 7, 1), 12))
    board = screen.board
    hands.click(pixel_of(screen, number := (3, 3, 0)))
    mines = [each for each in board.grid.neighbours(number) if board.is_mine(each)]
    hands.click(pixel_of(screen, number), *buttons, modifier=modifier)
    assert mines and board.uncovered == 1
    for mine in mines:
        hands.click(pixel_of(screen, mine), RIGHT)
    hands.click(pixel_of(screen, number), *buttons, modifier=modifier)
    assert {board.state(each) for each in board.grid.neighbours(number)} == {FLAGGED, OPEN}


def test_the_zoom_bar_and_the_wheel_go_from_the_whole_grid_to_one_block(play):
    screen, hands, _ = play()
    x, y = pixel_at(screen, (42, 15))
    hands.drag((x, y), (x, 0))
    assert screen.viewer.camera.zoom == pytest.approx(1)
    hands.post(pygame.MOUSEWHEEL, x=0, y=-99)
    assert screen.viewer.camera.zoom == pytest.approx(0)


def test_every_hint_is_brought_into_sight_and_undo_survives_the_explosion(play):
    screen, hands, rest = play(Setup("3d", (7, 7, 7), 41, no_guess=True))
    hands.click(pixel_of(screen, (6, 0, 0)))
    for _ in range(8):
        hands.click_on("Hint")
        rest()
        hands.click(pixel_of(screen, safe := screen.hint.safe))
        assert screen.board.state(safe) == OPEN
    screen.play(Action.UNCOVER, having(screen.board, COVERED, mines=True)[0])
    hands.settle()
    rest()
    assert np.isin(screen.scene().contents.looks, (rays.MINE, rays.HIT_MINE)).sum() == 41
    hands.click_on("Undo")
    assert screen.board.status is Status.PLAYING


def test_a_resumed_game_has_the_same_board_clock_and_camera(play, skip_time):
    first, hands, _ = play()
    hands.click(pixel_of(first, (5, 0, 0)))
    hands.drag((100, 100), (160, 130), button=RIGHT)
    skip_time(100)
    hands.click_on("Exploded", "Y", "5", "Save and exit")
    assert not first.is_open
    second, hands, _ = play(None)
    hands.click_on("Resume")
    assert (second.board.states == first.board.states).all() and (second.board.mines == first.board.mines).all()
    assert (second.viewer.camera, second.viewer.view) == (first.viewer.camera, first.viewer.view)
    assert 100 <= second.seconds <= first.seconds


@pytest.mark.parametrize(
    "damage",
    [
        {"camera": {"target": [1, 1, 1], "yaw": math.nan, "pitch": 0, "distance": 5}},
        {"camera": []},
        {"centre": [0, 0, 3]},
        {"centre": [0, 0]},
        {"slice_axis": 3},
        {"thickness": 2},
        {"focus_side": 4},
    ],
)
def test_a_view_that_makes_no_sense_is_dropped(damage):
    viewer = Viewer(SMALL.size)
    first = viewer.record()
    viewer.restore(first | {"is_exploded": True} | damage)
    assert viewer.record() == first


def test_long_work_shows_progress_and_can_be_cancelled(play, monkeypatch):
    screen, hands, _ = play()
    has_stopped = threading.Event()

    def endless(*arguments):
        try:
            while not has_stopped.wait(0.01):
                arguments[-1](0.5)
        finally:
            has_stopped.set()

    monkeypatch.setattr(Game, "mines_for", endless)
    hands.drag(pixel_of(screen, (5, 0, 0)))
    assert isinstance(screen.dialog, Work)
    hands.click_on("Cancel")
    assert has_stopped.wait(30)
    assert (screen.dialog, screen.board.uncovered) == (None, 0)


def test_sizes_that_force_guesses_are_warned_of(play):
    assert "forces guesses" in play(Setup("3d", (5, 5, 5), 10))[0].message[0]
    screen = play(Setup("3d", (6, 6, 2), 5, no_guess=True))[0]
    assert ("needs guesses" in screen.message[0], screen.game.setup.no_guess) == (True, False)


def shown(screen):
    return pygame.surfarray.array3d(screen.window.surface.subsurface(screen.window.picture_rect)).astype(int)


def test_the_keyboard_alone_wins_from_any_side(play):
    screen, hands, _ = play()
    hands.keys("shift+left " * 15 + "left")
    while not screen.game.is_over:
        target = min(having(screen.board, COVERED, mines=False), key=lambda each: math.dist(each, screen.cursor))
        for key in ("left", "right", "up", "down", "q", "a"):
            step = screen.viewer.cursor_step(*{"q": (0, 0, -1), "a": (0, 0, 1)}.get(key) or (*ARROWS[key], 0))
            hands.keys(f"{key} " * np.dot(step, np.subtract(target, screen.cursor)))
        hands.keys("u")
        assert screen.board.state(target) == OPEN
    assert screen.board.status is Status.WON


@given(UNIT, st.floats(-1.5, 1.5))
def test_an_arrow_moves_the_cursor_its_own_way_in_the_picture(turn, pitch):
    viewer = Viewer((9, 9, 9))
    viewer.camera = viewer.camera.orbited(turn * math.tau, pitch)
    steps = [viewer.cursor_step(*way) for way in np.eye(3, dtype=int).tolist()]
    assert abs(np.linalg.det(steps)) == 1 and (np.diag(viewer.camera.axes @ np.transpose(steps))[:2] > 0.3).all()


def test_pointing_at_a_number_fades_the_rest_and_shows_a_hidden_neighbour(play):
    screen, hands, _ = play(Setup("3d", (6, 6, 6), 100))
    hands.click(pixel_of(screen, number := (5, 0, 0)))
    hands.move((0, 0))
    scene, before = screen.scene(), shown(screen)
    hidden = next(each for each in screen.board.grid.neighbours(number) if not scene.shows(each))
    hands.move(pixel_of(screen, number))
    after, far = shown(screen), scene.pixel_of((0, 5, 0))
    red, _, blue = after[scene.pixel_of(hidden)]
    assert red > blue + 30 and after[far][0] < 0.7 * before[far][0]


@pytest.mark.parametrize("clicks", [2, 3])
@pytest.mark.usefixtures("stopped_time")
def test_a_double_click_spares_the_block_behind(launch, skip_time, clicks):
    screen, hands = launch("3d", Setup("3d", (6, 6, 6), 25, no_guess=True), seed=7)
    for _ in range(clicks):
        hands.click((300, 384))
    behind = screen.pick((300, 384))
    assert len(screen.game.turns) == 1 and screen.board.state(behind) == COVERED
    skip_time(1)
    hands.click((300, 384))
    assert screen.board.state(behind) != COVERED


def point_at_a_number(play):
    screen, hands, _ = play(Setup("3d", (6, 6, 6), 100))
    number = (5, 0, 0)
    screen.play(Action.UNCOVER, number)
    hands.move(pixel_of(screen, number))
    return screen, hands, number


@pytest.mark.parametrize("button", [LEFT, RIGHT])
@pytest.mark.usefixtures("stopped_time")
def test_a_cube_of_the_cage_can_be_reached_and_clicked(play, skip_time, button):
    screen, hands, number = point_at_a_number(play)
    skip_time(0.3)
    plain = replace(screen.scene(), hovered=None)
    hidden = [cell for cell in screen.board.grid.neighbours(number) if not plain.shows(cell)]
    cube = next(cell for cell in hidden if screen.pick(pixel_of(screen, cell)) == cell)
    for pixel in np.linspace(pixel_of(screen, number), pixel_of(screen, cube), 6).astype(int).tolist():
        hands.move(tuple(pixel))
    skip_time(5)
    hands.click(pixel_of(screen, cube), button)
    assert screen.game.turns[-1].move.position == cube


@pytest.mark.usefixtures("stopped_time")
def test_a_cage_goes_when_the_pointer_leaves_it_or_rests_beside_its_cubes(play, skip_time):
    screen, hands, number = point_at_a_number(play)
    x, y = pixel_of(screen, number)
    beside = next((x, row) for row in range(y, 0, -1) if not screen.pick((x, row)))
    for pixel, rest in ((beside, 1), ((5, 300), 0)):
        hands.move((x, y))
        skip_time(0.3)
        hands.move(pixel)
        skip_time(rest)
        hands.settle()
        assert screen.scene().hovered is None


def test_a_hint_leaves_its_block_plainly_in_sight_and_its_reasons_do_not_turn_the_camera(play):
    screen, hands, rest = play(Setup("3d", (6, 6, 3), 12, no_guess=True))
    screen.play(Action.UNCOVER, (2, 2, 1))
    for _ in range(8):
        hands.keys("i")
        rest()
        block, camera = screen.hint.cell, screen.viewer.camera
        red, green, blue = np.moveaxis(shown(screen), 2, 0)
        assert ((green > 1.7 * red) & (green > 1.7 * blue) & (green > 135)).sum() > 500
        assert screen.scene().visible_area(block) > 0.45
        assert screen.pick(pixel_of(screen, block)) == block
        hands.keys("i")
        assert (screen.viewer.camera.yaw, screen.viewer.camera.pitch) == (camera.yaw, camera.pitch)
        screen.play(Action.UNCOVER, block)


@pytest.mark.parametrize(("block", "should_turn"), [((3, 0, 1), True), ((3, 3, 0), False)])
def test_a_hint_turns_the_camera_only_to_face_a_block_that_is_seen_edge_on(play, block, should_turn):
    screen, _, rest = play()
    before = screen.viewer.camera
    screen.show_hint(Advice(block, (Reason("", safe=block),)))
    rest()
    after = screen.viewer.camera
    assert (after.pitch > before.pitch) == should_turn and math.cos(after.yaw - before.yaw) > 0.9


def test_a_hints_hidden_mine_is_never_drawn_over_its_safe_block(play):
    screen, _, _ = play()
    block, mine = (3, 3, 0), (3, 3, 2)
    screen.show_hint(Advice(block, (Reason("", mines=frozenset([mine]), safe=block),)))
    screen.viewer = Viewer(SMALL.size)
    assert screen.pick(pixel_of(screen, mine)) == mine
    screen.viewer.camera = replace(screen.viewer.camera, yaw=0, pitch=0)
    assert screen.pick(pixel_of(screen, block)) == block


def test_full_zoom_shows_one_whole_block(play):
    screen, hands, rest = play()
    hands.keys("= " * 30)
    rest()
    scene = screen.scene()
    pixels, _ = scene.corners(scene.contents.box)
    assert scene.contents.box.size == (1, 1, 1) and scene.shows(scene.contents.box.low)
    assert (pixels > 0).all() and (pixels < scene.size).all() and np.ptp(pixels[:, 1]) > 0.6 * scene.size[1]


def test_after_a_loss_only_the_fatal_mine_is_red_and_numbers_can_be_studied(play):
    screen, hands, rest = play()
    hands.click(pixel_of(screen, (5, 0, 0)))
    flagged, *_, fatal = having(screen.board, COVERED, mines=True)
    for action, position in ((Action.MARK, flagged), (Action.MARK, having(screen.board, COVERED, mines=False)[0])):
        screen.play(action, position)
    screen.play(Action.UNCOVER, fatal)
    hands.move((0, 0))
    rest()
    red, green, blue = np.moveaxis(shown(screen), 2, 0)
    spots = np.argwhere((red > 190) & (green < 50) & (blue < 50))
    scene = screen.scene()
    far = (tuple(spot) for spot in spots[::5] if spot[1] > 48 and math.dist(spot, scene.pixel_of(fatal)) > 80)
    assert len(spots) > 100 and {screen.board.number(scene.pick(spot)) for spot in far} <= {3}
    assert np.abs(spots - scene.pixel_of(fatal)).max(axis=1).min() < 10
    number = next(each for each in having(screen.board, OPEN) if screen.scene().shows(each))
    hands.move(pixel_of(screen, number))
    assert screen.hovered == number


def test_a_guess_is_shown_with_its_chances_on_the_blocks(play):
    screen, hands, _ = play(Setup("3d", (6, 6, 6), 100))
    hands.click(pixel_of(screen, (5, 0, 0)))
    hands.keys("i")
    contents = screen.scene().contents
    assert contents.percents[contents.grid.cell((4, 0, 0))] == round(100 * screen.board.number((5, 0, 0)) / 7)
    plain = Contents(contents.grid, contents.looks, contents.box)
    assert (painted(screen.scene()) != painted(replace(screen.scene(), contents=plain))).any()


def test_a_new_players_first_click_leaves_most_of_the_work(launch):
    screen, hands = launch("3d")
    hands.keys("return")
    for _ in range(5):
        screen.play(Action.UNCOVER, (3, 3, 0))
        assert screen.board.safe_left > screen.board.uncovered > 1
        hands.keys("g return")


def test_every_unfinished_game_can_be_reached_and_g_then_enter_starts_a_new_one(play):
    screen, hands, _ = play()
    games = []
    for _ in range(7):
        screen.play(Action.UNCOVER, (0, 0, 0))
        games.append(screen.game.identity)
        hands.keys("g return")
        assert not screen.game.turns
    hands.keys("g")
    hands.click_on("More", "More", "Resume")
    assert screen.game.identity == screen.arcade.saves.listed("3d")[-1].file[len("saves/3d-") : -len(".json")] in games


def test_the_window_has_a_least_size(play):
    _, hands, _ = play()
    pygame.display.set_mode((200, 500), pygame.RESIZABLE)
    hands.post(pygame.WINDOWSIZECHANGED)
    assert pygame.display.get_window_size() == (480, 500)
