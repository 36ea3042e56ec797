"""The 3D game: joins the game, the viewer, the painter and the panel."""

import math
import time
from dataclasses import replace
from functools import cache, partial

import numpy as np

from emulator_shim.host import pygame
from tenliner.games.board import Change, Status
from tenliner.games.compiled import COMPILED
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import why_guesses_are_forced
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.solver.hints import Hint
from tenliner.games.storage.folder import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.three_d import explosion, keys, panel
from tenliner.games.three_d.camera import Camera
from tenliner.games.three_d.display import CELL_HEIGHT, Display
from tenliner.games.three_d.help import HELP
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.mouse import Mouse
from tenliner.games.three_d.new_game import NewGame, warning_for
from tenliner.games.three_d.painter import Painter
from tenliner.games.three_d.scene import Contents, Pixel, Scene
from tenliner.games.three_d.schemes import SCHEMES, channels, scheme_called
from tenliner.games.three_d.view import View
from tenliner.games.three_d.viewer import Viewer
from tenliner.games.three_d.warm_up import warm_up
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.canvas import Area, Spot
from tenliner.games.ui.dialog import Act, Question, ignore
from tenliner.games.ui.game_screen import GameScreen
from tenliner.games.ui.page import Key, Page
from tenliner.games.ui.screen import Event
from tenliner.games.ui.work import Work

# In pixels; a block smaller than this is hard to click.
_SMALLEST_HINT = 24


class ThreeD(GameScreen):
    """With a `setup` it starts at once; without, it asks."""

    help_lines = HELP

    def __init__(self, arcade: Arcade, setup: Setup | None) -> None:
        self.display, self.painter = Display(THREE_D.title), Painter()
        first = setup or arcade.preferences.settings.setup(THREE_D.name)
        super().__init__(arcade, first, COMPILED)
        self.viewer = Viewer(first.size)
        self.hovered: Position | None = None
        self._is_ready = False
        self._looks: Bytes | None = None
        self._contents: Contents | None = None
        self._blast_centre = self.cursor
        self._mouse = Mouse(self)
        self.start(first)

        def ready(_: None) -> None:
            self._is_ready = True
            if not setup:
                self.ask_for_game()

        self.open(Work("Getting ready", warm_up, ready, self.quit))

    @property
    def picture_rect(self) -> pygame.Rect:
        return self.display.rect(panel.picture_area(*self.display.cells))

    def scene(self) -> Scene:
        camera, spread = self.viewer.now()
        scheme = scheme_called(self.arcade.preferences.settings.scheme)
        self._contents = self._contents_in(self.viewer.view)
        size = self.picture_rect.size
        return Scene(self._contents, camera, scheme, size, spread, self._blast, self._blast_centre, self.hovered)

    def take_up(self, game: Game, view: Record) -> None:
        super().take_up(game, view)
        self.viewer, self.hovered = Viewer(game.setup.size), None
        self.viewer.restore(view)
        self.message = ("Click removes, right-click flags.", "Drag to pan, right-drag to turn, wheel to zoom.")
        if warning := warning_for(game.setup):
            self.message = (warning,)
        if why_guesses_are_forced(game.setup):
            game.setup = replace(game.setup, no_guess=False)
        self.board_changed(None)

    def view_record(self) -> Record:
        return self.viewer.record()

    def board_changed(self, change: Change | None) -> None:
        self._looks = None
        if change and self.game.is_over:
            self._blast_centre = self.board.grid.position(change.cells[-1])

    def show_hint(self, hint: Hint | None) -> None:
        super().show_hint(hint)
        self.board_changed(None)
        if not hint:
            return
        scene, contents = self.scene(), cache(self._contents_in)

        # A long proof cannot all be in sight; the numbers that finish it can.
        nearest = sorted(hint.numbers, key=partial(math.dist, hint.safe))[:2]

        def rate(camera: Camera, view: View) -> float:
            trial = replace(scene, camera=camera, contents=contents(view), spread=float(view.is_exploded))
            depth = trial.project(np.add(hint.safe, 0.5))[1]
            if trial.focal_length < _SMALLEST_HINT * depth or not trial.shows(hint.safe):
                return 0
            return (1 + sum(map(trial.shows, nearest))) / (1 + len(nearest))

        self.viewer.bring_into_sight(hint.safe, rate)

    def ask_for_game(self) -> None:
        # The game in hand is kept, so that starting another does not cost hours of work.
        self.save()
        setup = self.arcade.preferences.settings.setup(THREE_D.name)
        self.open(NewGame(setup, self.arcade.saves, self.start, self._resume))

    def save_and_exit(self) -> None:
        if self.save():
            self.quit()
        else:
            answers: dict[str, Act] = {"Play on": ignore, "Exit anyway": self.quit}
            self.open(Question("Not saved", "The data folder cannot be written.", answers))

    def toggle_setting(self, name: str) -> None:
        self.arcade.preferences.change(**{name: not getattr(self.arcade.preferences.settings, name)})
        self.board_changed(None)

    def next_scheme(self) -> None:
        self.arcade.preferences.change(scheme=keys.item_after(self.arcade.preferences.settings.scheme, list(SCHEMES)))

    def focus(self, side: int | None, centre: Position | None = None) -> None:
        view = self.viewer.view
        self.viewer.change(focus_side=side, centre=centre or (view.centre if view.focus_side else self.cursor))

    def zoom(self, notches: float) -> None:
        self.viewer.zoom_by(notches, self.hovered)

    def pick(self, pixel: Pixel) -> Position | None:
        return self.scene().pick((pixel[0] - self.picture_rect.x, pixel[1] - self.picture_rect.y))

    def leave(self) -> None:
        super().leave()
        self.painter.close()

    def blank_page(self) -> Page:
        return Page(*self.display.cells, CELL_HEIGHT)

    def spot_at(self, pixel: Pixel) -> Spot:
        return self.display.spot_at(pixel)

    def pixel_at(self, spot: Spot) -> Pixel:
        return self.display.rect(Area(*spot)).center

    def pixel_of(self, position: Position) -> Pixel:
        x, y = self.scene().pixel_of(position)
        return x + self.picture_rect.x, y + self.picture_rect.y

    def toggle_full_screen(self) -> None:
        self.display.toggle_full_screen()

    def tick(self) -> object:
        is_animated = self.viewer.is_moving or 0 < self._blast < 1
        return super().tick(), is_animated and time.monotonic()

    def draw(self, page: Page) -> None:
        is_pointing = self._is_ready and not (self.dialog or self._mouse.is_dragging or self.game.is_over)
        self.hovered = self.pick(self.mouse) if is_pointing and self.mouse else None
        panel.draw_panel(page, self)

    def show(self) -> None:
        surface, rect = self.display.surface, self.picture_rect
        surface.fill((0, 0, 0))
        if self.is_paused or not self._is_ready:
            surface.fill(channels(scheme_called(self.arcade.preferences.settings.scheme).sky), rect)
        else:
            scene = self.scene()
            is_exploding = self.board.status is Status.LOST and scene.blast < 1
            picture = self.painter.picture(scene, self.viewer.is_moving or 0 < scene.blast < 1)
            if is_exploding:
                picture = picture.copy()
                explosion.draw_explosion(picture, scene.pixel_of(scene.blast_centre), scene.blast)
                picture.scroll(*explosion.shake(scene.blast))
            surface.blit(picture, rect)
        self.display.show(self.page)

    def key(self, key: Key) -> None:
        keys.press(self, key)

    def use_mouse(self, event: Event) -> None:
        self._mouse.use(event)

    def let_go(self) -> None:
        self._mouse = Mouse(self)

    @property
    def _blast(self) -> float:
        if self.board.status is Status.PLAYING:
            return 0.0
        return min(max((time.monotonic() - self.ended_at) / explosion.SECONDS, 1e-3), 1.0)

    def _contents_in(self, view: View) -> Contents:
        if self._looks is None:
            self._looks = looks_of(self.board, self.arcade.preferences.settings, self.hint, self.cursor)
        box, known = view.box(self.viewer.size), self._contents
        if known and known.looks is self._looks and known.box == box:
            return known
        return Contents(self.board.grid, self._looks, box)

    def _resume(self, save: Listed) -> None:
        if self.resume(save):
            self.message = ("Resumed",)
