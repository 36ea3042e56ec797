"""The 3D game's screen. It carries out the commands of the keys, the mouse and the panel, and shows the result."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tenliner.games.advice import Advice
from tenliner.games.board import Action, Change, Move, Status
from tenliner.games.compiled import COMPILED
from tenliner.games.flood import OPEN
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.mine_laying import Progress, why_guesses_are_forced
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.storage.records import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.three_d import banner, commands, explosion, keys, panel, spotlight
from tenliner.games.three_d.cage import Cage
from tenliner.games.three_d.commands import Command, Do
from tenliner.games.three_d.display import Display
from tenliner.games.three_d.first_game import FIRST_SETUP, first_mines
from tenliner.games.three_d.frame import Highlights, draw_frame
from tenliner.games.three_d.help import HELP
from tenliner.games.three_d.mouse import Mouse
from tenliner.games.three_d.new_game import NewGame, warning_for
from tenliner.games.three_d.painter import Painter
from tenliner.games.three_d.scene import Scene
from tenliner.games.three_d.scenery import Scenery
from tenliner.games.three_d.schemes import SCHEMES, scheme_called
from tenliner.games.three_d.view import FOCUS_SIDES
from tenliner.games.three_d.viewer import Viewer
from tenliner.games.three_d.warm_up import warm_up
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.dialog import Act, Question, ignore
from tenliner.games.ui.game_screen import GameScreen
from tenliner.games.ui.page import Key, Page
from tenliner.games.ui.screen import LEFT, RIGHT, Event
from tenliner.games.ui.shapes import channels
from tenliner.games.ui.window import Pixel
from tenliner.games.ui.work import Work


class ThreeD(GameScreen):
    """The 3D game. It starts at once if it is given a `setup`, and otherwise asks for one."""

    window: Display
    help_lines = HELP

    def __init__(self, arcade: Arcade, setup: Setup | None) -> None:
        self.window = Display(THREE_D.title)
        self.painter = Painter()
        # Players share seeds, so a seed's board must be the same for a new player as for any other.
        is_new = arcade.seed is None and THREE_D.name not in arcade.preferences.settings.setups
        first = setup or (FIRST_SETUP if is_new else arcade.preferences.settings.setup(THREE_D.name))
        super().__init__(arcade, first, COMPILED)
        self.viewer = Viewer(first.size)
        self.hovered: Position | None = None
        self._cage = Cage()
        self._is_ready = False
        self.shows_cursor = False
        self._scenery: Scenery | None = None
        self._blast_centre = self.cursor
        self._mouse = Mouse(self.window)
        self.start(first)

        def ready(_: None) -> None:
            self._is_ready = True
            if not setup:
                self.ask_for_game()

        self.open(Work("Getting ready", warm_up, ready, self.quit))

    @property
    def message_width(self) -> int:
        return self.window.cells.columns - 2

    @property
    def scenery(self) -> Scenery:
        self._scenery = self._scenery or Scenery(self.board, self.arcade.preferences.settings, self.hint, self.cursor)
        return self._scenery

    def scene(self) -> Scene:
        camera, spread = self.viewer.now()
        scheme = scheme_called(self.arcade.preferences.settings.scheme)
        contents = self.scenery.contents(self.viewer.view, camera.lone_cell)
        size = self.window.picture_rect.size
        hovered = self._cage.number or self.hovered
        return Scene(contents, camera, scheme, size, spread, self._blast, self._blast_centre, hovered)

    def take_up(self, game: Game, view: Record) -> None:
        super().take_up(game, view)
        self.viewer = Viewer(game.setup.size)
        self.hovered = None
        self._cage = Cage()
        self.viewer.restore(view)
        self.cursor = self.viewer.view.centre
        self.message = (
            "Click removes, right-click flags. H shows the keys.",
            "Drag to pan, right-drag to turn, wheel to zoom.",
        )
        warning = warning_for(game.setup)
        if warning:
            self.message = (warning,)
        if why_guesses_are_forced(game.setup):
            game.setup = replace(game.setup, no_guess=False)
        self.board_changed(None)

    def mines_for(self, game: Game, first: Move, progress: Progress) -> Bytes:
        if self.arcade.seed is None and game.setup == FIRST_SETUP:
            return first_mines(game, first.position, progress)
        return super().mines_for(game, first, progress)

    def view_record(self) -> Record:
        return self.viewer.record()

    def board_changed(self, change: Change | None) -> None:
        self._scenery = None
        if change and self.game.is_over:
            self._blast_centre = self.board.grid.position(change.cells[-1])
            self.shows_cursor = False

    def show_hint(self, hint: Advice) -> None:
        super().show_hint(hint)
        self.board_changed(None)
        scene = self.scene()
        if hint.step:
            # The reasons behind the first are drawn through the grid, so the camera can go on facing the block.
            self.viewer.step_back(lambda camera: all(map(replace(scene, camera=camera).frames, hint.cells)))
        elif hint.cell:
            self.viewer.bring_into_sight(hint.cell, self.scenery.rating(scene, hint.cell, hint.reason))

    def ask_for_game(self) -> None:
        # The current game is saved, so that starting another does not cost hours of work.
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
        viewer = self.viewer
        preferences = self.arcade.preferences
        match command:
            case commands.Click(button, pixel):
                self._click(button, pixel)
            case commands.MoveCursor(right, down, away):
                self._move_cursor(viewer.cursor_step(right, down, away))
            case commands.PlayAtCursor(action):
                self._play_at_cursor(action)
            case commands.Drag(right, down, orbits=True):
                viewer.orbit(right, down)
            case commands.Drag(right, down):
                viewer.pan(right, down)
            case commands.ZoomBy(notches):
                viewer.zoom_by(notches, self._zoom_target())
            case commands.ZoomTo(zoom):
                viewer.zoom_to(zoom, self._zoom_target())
            case commands.Slice(axis, through):
                viewer.slice_along(axis, through)
                self._keep_cursor_in_view()
            case commands.StepLayer(step):
                viewer.step_layer(step)
                self._keep_cursor_in_view()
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
        """Returns the cell that is drawn at a pixel of the window, be it in the picture or lifted over it."""
        scene = self.scene()
        pixel = self._in_picture(pixel)
        return spotlight.pick_lifted(spotlight.lifted_scenes(scene, self.hint), pixel) or scene.pick(pixel)

    def leave(self) -> None:
        super().leave()
        self.painter.close()

    def tick(self) -> object:
        is_animated = self.viewer.is_moving or 0 < self._blast < 1
        # During an animation the result differs at every turn, so every turn draws a frame.
        return super().tick(), is_animated and time.monotonic(), self._cage.has_expired

    def draw(self, page: Page) -> None:
        self._follow_pointer()
        state = panel.PanelState(
            board=self.board,
            seconds=self.seconds,
            cursor=self.cursor,
            pointed_at=self.hovered or self.cursor,
            view=self.viewer.view,
            zoom=self.viewer.camera.zoom,
            settings=self.arcade.preferences.settings,
            message=self._panel_message(),
        )
        self._draw_banner(page)
        panel.draw_panel(page, state, lambda command: partial(self.apply, command))

    def show(self) -> None:
        surface = self.window.surface
        rect = self.window.picture_rect
        surface.fill((0, 0, 0))
        if self.is_paused or not self._is_ready or not surface.get_rect().contains(rect):
            surface.fill(channels(scheme_called(self.arcade.preferences.settings.scheme).sky), rect)
        else:
            scene = self.scene()
            grid = self.painter.picture(scene, self.viewer.is_moving or 0 < scene.blast < 1)
            cursor = self.cursor if self.replay or (self.shows_cursor and not self.dialog) else None
            highlights = Highlights(cursor, self.hovered, self.hint)
            draw_frame(surface.subsurface(rect), grid, scene, self.board.status, highlights)
        self.window.show_over_picture(self.page)

    def key(self, key: Key) -> None:
        if self.replay and not (key.with_shift or key.with_apple) and self.steer_replay(self.replay, key):
            return
        command = keys.command_for(key, self.viewer.view, self.hovered or self.cursor)
        if command:
            self.apply(command)

    def use_mouse(self, event: Event) -> None:
        self.shows_cursor = False
        for command in self._mouse.commands_for(event):
            self.apply(command)

    def let_go(self) -> None:
        self._mouse = Mouse(self.window)

    def _acts(self) -> dict[Do, Act]:
        return {
            Do.HINT: self.ask_for_hint,
            Do.UNDO: self.undo,
            Do.RETRY: self.ask_to_retry,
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

    def _in_picture(self, pixel: Pixel) -> Pixel:
        left, top = self.window.picture_rect.topleft
        return pixel[0] - left, pixel[1] - top

    def _follow_pointer(self) -> None:
        """Sets the cell to highlight: the cursor's if the cursor is shown, or else the cell under the mouse."""
        is_busy = not self._is_ready or self.dialog or self._mouse.is_dragging or self.replay or 0 < self._blast < 1
        if is_busy or self.shows_cursor or not self.mouse:
            self._cage = Cage()
            self.hovered = self.cursor if self.shows_cursor and not is_busy else None
            return
        # The last frame's highlight may have been the cursor's, whose cage the mouse does not inherit.
        self.hovered = None
        scene = self.scene()
        pixel = self._in_picture(self.mouse)
        caged = self._cage.number
        cube = spotlight.pick_lifted(spotlight.lifted_scenes(scene, None), pixel)
        pointed_at = cube or self.pick(self.mouse)
        self._cage.follow(scene, pixel, pointed_at, is_on_cage=bool(cube))
        if cube and self._cage.number != caged:
            # The cube has gone with its cage, and what was behind it is now under the pointer.
            pointed_at = self.pick(self.mouse)
            self._cage.follow(scene, pixel, pointed_at, is_on_cage=False)
        self.hovered = pointed_at

    def _panel_message(self) -> Sequence[str]:
        """Returns the lines of text under the picture."""
        number = self._cage.number or self.hovered
        if number and not self.hint and self.board.state(number) == OPEN:
            counts, advice = panel.about_number(self.board, number, self.viewer.box)
            return counts, advice if number == self.hovered else "Click a cube to remove it, or right-click to flag it"
        lines = self.lines_to_say(self.hovered or self.cursor)
        # During a replay, the banner shows the first line.
        return lines[1:] if self.replay else lines

    def _draw_banner(self, page: Page) -> None:
        if self.replay:
            banner.draw_banner(page, str(self.replay), banner.REPLAYING, self.replay_controls(self.replay))
        elif self.game.is_over:
            title, attribute = banner.WON if self.board.status is Status.WON else banner.LOST
            buttons: dict[str, Act] = {
                " Another ": self.restart,
                " Same board ": self.ask_to_retry,
                " Watch ": self.toggle_replay,
            }
            banner.draw_banner(page, title, attribute, buttons)

    def _move_cursor(self, step: Position) -> None:
        """Moves the cursor by a step. If the cursor is hidden, the first key only brings it back."""
        start = self.hovered or self.cursor
        target = tuple(np.add(start, step).tolist())
        is_free = (self.shows_cursor or self.hovered or self.viewer.view.slice_axis is not None) and not self.replay
        self.cursor = target if is_free and self.board.grid.contains(target) else start
        self.shows_cursor = True
        scene = replace(self.scene(), camera=self.viewer.camera)
        self.viewer.follow(self.cursor, scene.frames(self.cursor))

    def _keep_cursor_in_view(self) -> None:
        box = self.viewer.box
        self.cursor = tuple(np.clip(self.cursor, box.low, np.subtract(box.high, 1)).tolist())

    def _play_at_cursor(self, action: Action) -> None:
        """Makes a move at the cursor. A hidden cursor is only shown, unless a hint or the mouse marks the place."""
        position = self.hovered if self.hovered and not self.hint else self.cursor
        if not (self.replay or self.game.is_over) and (self.shows_cursor or self.hovered or self.hint):
            self.play(action, position)
        self.shows_cursor = not self.game.is_over

    def _zoom_target(self) -> Position | None:
        return self.hovered or self.scenery.contents(self.viewer.view).nearest_to(self.viewer.camera.target)

    def _click(self, button: int, pixel: Pixel) -> None:
        position = None if self.replay or self.double_click.is_stray else self.pick(pixel)
        if not position:
            return
        is_number = self.board.state(position) == OPEN
        is_flagging = button == RIGHT and not (is_number or self.game.is_over)
        if is_flagging:
            self.play(Action.MARK, position)
            return
        if button == RIGHT:
            self.viewer.change(focus_side=self.viewer.view.focus_side or FOCUS_SIDES[1], centre=position)
        elif is_number:
            self.play(Action.UNCOVER_NEIGHBOURS, position)
        elif button == LEFT:
            self.play(Action.UNCOVER, position)
        # Another block, which the player has not yet seen, may now lie under the pointer.
        self.double_click.arm(pixel)

    @property
    def _blast(self) -> float:
        """How far the animation at the end of a game has got: 0 during play, and then from just above 0 to 1."""
        if self.board.status is Status.PLAYING:
            return 0.0
        return min(max((time.monotonic() - self.ended_at) / explosion.SECONDS, 1e-3), 1.0)

    def _resume(self, save: Listed) -> None:
        if self.resume(save):
            self.message = ("Resumed",)
