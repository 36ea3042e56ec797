"""The 3D game: carries out the commands of the keys, the mouse and the panel, and shows the result."""

import math
import time
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tenliner.games.board import Action, Change, Status
from tenliner.games.compiled import COMPILED
from tenliner.games.flood import OPEN
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import why_guesses_are_forced
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.solver.hints import Hint
from tenliner.games.storage.folder import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.three_d import commands, explosion, keys, panel
from tenliner.games.three_d.camera import Camera
from tenliner.games.three_d.commands import Command, Do
from tenliner.games.three_d.display import CELL_HEIGHT, Display
from tenliner.games.three_d.help import HELP
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.mouse import Mouse
from tenliner.games.three_d.new_game import NewGame, warning_for
from tenliner.games.three_d.painter import Painter
from tenliner.games.three_d.scene import Contents, Pixel, Scene
from tenliner.games.three_d.schemes import SCHEMES, channels, scheme_called
from tenliner.games.three_d.view import FOCUS_SIDES, View
from tenliner.games.three_d.viewer import Viewer
from tenliner.games.three_d.warm_up import warm_up
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.canvas import Spot
from tenliner.games.ui.dialog import Act, Question, ignore
from tenliner.games.ui.game_screen import GameScreen
from tenliner.games.ui.page import Key, Page
from tenliner.games.ui.screen import LEFT, MIDDLE, RIGHT, Event
from tenliner.games.ui.work import Work

# In pixels; a block smaller than this is hard to click.
_SMALLEST_HINT = 24


class ThreeD(GameScreen):
    """With a `setup` it starts at once; without, it asks."""

    window: Display
    help_lines = HELP

    def __init__(self, arcade: Arcade, setup: Setup | None) -> None:
        self.window, self.painter = Display(THREE_D.title), Painter()
        first = setup or arcade.preferences.settings.setup(THREE_D.name)
        super().__init__(arcade, first, COMPILED)
        self.viewer = Viewer(first.size)
        self.hovered: Position | None = None
        self._is_ready = False
        self._looks: Bytes | None = None
        self._contents: Contents | None = None
        self._blast_centre = self.cursor
        self._mouse = Mouse(self.window)
        self.start(first)

        def ready(_: None) -> None:
            self._is_ready = True
            if not setup:
                self.ask_for_game()

        self.open(Work("Getting ready", warm_up, ready, self.quit))

    def scene(self) -> Scene:
        camera, spread = self.viewer.now()
        scheme = scheme_called(self.arcade.preferences.settings.scheme)
        self._contents = self._contents_in(self.viewer.view)
        size = self.window.picture_rect.size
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

    def next_scheme(self) -> None:
        self.arcade.preferences.change(scheme=keys.item_after(self.arcade.preferences.settings.scheme, list(SCHEMES)))

    def apply(self, command: Command) -> None:
        viewer, preferences = self.viewer, self.arcade.preferences
        match command:
            case commands.Click(button, pixel):
                self._click(button, pixel)
            case commands.Drag(right, down, orbits):
                (viewer.orbit if orbits else viewer.pan)(right, down)
            case commands.ZoomBy(notches):
                viewer.zoom_by(notches, self.hovered)
            case commands.ZoomTo(zoom):
                viewer.zoom_to(zoom)
            case commands.Slice(axis, through):
                viewer.slice_along(axis, through)
            case commands.StepLayer(step):
                viewer.step_layer(step)
            case commands.SetThickness(layers):
                viewer.change(thickness=layers)
            case commands.Focus(side, centre):
                viewer.change(focus_side=side, centre=viewer.view.centre if viewer.view.focus_side else centre)
            case commands.Toggle(setting):
                preferences.change(**{setting: not getattr(preferences.settings, setting)})
                self.board_changed(None)
            case _:
                self._acts()[command]()

    def pick(self, pixel: Pixel) -> Position | None:
        left, top = self.window.picture_rect.topleft
        return self.scene().pick((pixel[0] - left, pixel[1] - top))

    def leave(self) -> None:
        super().leave()
        self.painter.close()

    def blank_page(self) -> Page:
        return Page(*self.window.cells, CELL_HEIGHT)

    def spot_at(self, pixel: Pixel) -> Spot:
        return pixel[0] // self.window.cell[0], pixel[1] // self.window.cell[1]

    def tick(self) -> object:
        is_animated = self.viewer.is_moving or 0 < self._blast < 1
        return super().tick(), is_animated and time.monotonic()

    def draw(self, page: Page) -> None:
        is_pointing = self._is_ready and not (self.dialog or self._mouse.is_dragging or self.game.is_over)
        self.hovered = self.pick(self.mouse) if is_pointing and self.mouse else None
        message, view, zoom = self.message, self.viewer.view, self.viewer.camera.zoom
        if self.replay:
            message = ("Replay: any key or click stops it",)
        elif self.hovered and not self.hint and self.board.state(self.hovered) == OPEN:
            message = panel.about_number(self.board, self.hovered, self.viewer.box)
        settings = self.arcade.preferences.settings
        state = panel.State(self.board, self.seconds, self.game.is_over, self.cursor, view, zoom, settings, message)
        panel.draw_panel(page, state, lambda command: partial(self.apply, command))

    def show(self) -> None:
        surface, rect = self.window.surface, self.window.picture_rect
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
        self.window.show(self.page)

    def key(self, key: Key) -> None:
        if command := keys.command_for(key, self.viewer.view, self.hovered or self.cursor, bool(self.replay)):
            self.apply(command)

    def use_mouse(self, event: Event) -> None:
        for command in self._mouse.commands_for(event):
            self.apply(command)

    def let_go(self) -> None:
        self._mouse = Mouse(self.window)

    def _acts(self) -> dict[Do, Act]:
        return {
            Do.HINT: self.ask_for_hint,
            Do.UNDO: self.undo,
            Do.REPLAY: self.toggle_replay,
            Do.PAUSE: self.pause,
            Do.NEW_GAME: self.ask_for_game,
            Do.BEST_TIMES: self.show_best_times,
            Do.HELP: self.show_help,
            Do.EXIT: self.save_and_exit,
            Do.SOUND: self.arcade.toggle_sound,
            Do.NEXT_SCHEME: self.next_scheme,
            Do.EXPLODE: self.viewer.toggle_exploded,
            Do.WHOLE_GRID: self.viewer.show_whole_grid,
            Do.END_DRAG: self.viewer.stop,
        }

    def _click(self, button: int, pixel: Pixel) -> None:
        if self.replay:
            self.toggle_replay()
        elif position := self.pick(pixel):
            is_number = self.board.state(position) == OPEN
            if button == RIGHT and (is_number or self.game.is_over):
                self.viewer.change(focus_side=self.viewer.view.focus_side or FOCUS_SIDES[1], centre=position)
            elif is_number:
                self.play(Action.UNCOVER_NEIGHBOURS, position)
            elif button != MIDDLE:
                self.play(Action.UNCOVER if button == LEFT else Action.MARK, position)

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
