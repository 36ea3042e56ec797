"""The 3D game: joins the game, the viewer, the painter and the panel."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from emulator_shim.host import pygame
from tenliner.games.board import Action, Change, Status
from tenliner.games.compiled import COMPILED
from tenliner.games.flood import COVERED, FLAGGED, OPEN
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.hints import Hint
from tenliner.games.layout import why_guesses_are_forced
from tenliner.games.options import Setup
from tenliner.games.rules import THREE_D
from tenliner.games.storage.folder import Record
from tenliner.games.storage.saves import Listed
from tenliner.games.three_d import explosion, panel
from tenliner.games.three_d.camera import Camera
from tenliner.games.three_d.display import CELL_HEIGHT, Display
from tenliner.games.three_d.gestures import Buttons, Gesture
from tenliner.games.three_d.help import HELP
from tenliner.games.three_d.looks import looks_of
from tenliner.games.three_d.new_game import NewGame, warning_for
from tenliner.games.three_d.painter import Painter
from tenliner.games.three_d.scene import Contents, Pixel, Scene
from tenliner.games.three_d.schemes import SCHEMES, channels, scheme_called
from tenliner.games.three_d.view import FOCUS_SIDES, THICKNESSES, View
from tenliner.games.three_d.viewer import Viewer
from tenliner.games.three_d.warm_up import warm_up
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.canvas import Area, Spot
from tenliner.games.ui.dialog import Act, Question
from tenliner.games.ui.game_screen import GameScreen
from tenliner.games.ui.page import Key, Page
from tenliner.games.ui.screen import APPLE, Event
from tenliner.games.ui.work import Work

_Item = TypeVar("_Item")
_MODIFIERS = APPLE | pygame.KMOD_SHIFT
_ORBIT_PER_PICTURE = 1.2 * math.pi
_ZOOM_PER_NOTCH = 0.87
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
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
        self._gesture: Gesture | None = None
        self._buttons: set[int] = set()
        self._is_zooming = False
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
        return Scene(
            self._contents,
            camera,
            scheme,
            self.picture_rect.size,
            spread,
            self._blast,
            self.cursor if self._blast else (0, 0, 0),
            self.hovered,
        )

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
        self.open(
            NewGame(self.arcade.preferences.settings.setup(THREE_D.name), self.arcade.saves, self.start, self._resume)
        )

    def save_and_exit(self) -> None:
        if self.save():
            self.quit()
        else:
            self.open(
                Question("Not saved", "The data folder cannot be written.", {"Play on": bool, "Exit anyway": self.quit})
            )

    def toggle_exploded(self) -> None:
        self.viewer.change(is_exploded=not self.viewer.view.is_exploded)

    def toggle_setting(self, name: str) -> None:
        self.arcade.preferences.change(**{name: not getattr(self.arcade.preferences.settings, name)})
        self.board_changed(None)

    def next_scheme(self) -> None:
        self.arcade.preferences.change(scheme=_after(self.arcade.preferences.settings.scheme, list(SCHEMES)))

    def focus(self, side: int | None, centre: Position | None = None) -> None:
        view = self.viewer.view
        self.viewer.change(focus_side=side, centre=centre or (view.centre if view.focus_side else self.cursor))

    def zoom(self, notches: float) -> None:
        camera = self.viewer.camera
        towards = tuple(along + 0.5 for along in self.hovered) if self.hovered else None
        self.viewer.move(
            camera.zoomed(replace(camera, distance=camera.distance * _ZOOM_PER_NOTCH**notches).zoom, towards)
        )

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
        is_pointing = self._is_ready and not (
            self.dialog or self._is_zooming or (self._gesture and self._gesture.is_drag)
        )
        self.hovered = self._pick(self.mouse) if is_pointing and self.mouse and not self.game.is_over else None
        panel.draw_panel(
            page, self, ("Replay: any key or click stops it",) if self.replay else self._hover_text() or self.message
        )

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
                explosion.draw_explosion(picture, scene.pixel_of(self.cursor), scene.blast)
                picture.scroll(*explosion.shake(scene.blast))
            surface.blit(picture, rect)
        self.display.show(self.page)

    def key(self, key: Key) -> None:
        viewer, view = self.viewer, self.viewer.view
        held: dict[str, Act] = {"+": partial(self.zoom, 1), "=": partial(self.zoom, 1), "-": partial(self.zoom, -1)}
        held |= {"q": partial(viewer.step_layer, -1), "a": partial(viewer.step_layer, 1)}
        held |= {
            name: partial(self._drag, not key.with_shift, -0.03 * x, -0.03 * y) for name, (x, y) in _ARROWS.items()
        }
        once: dict[str, Act] = {
            str(axis + 1): partial(viewer.slice_along, axis, self.hovered or self.cursor) for axis in range(3)
        }
        once |= {
            "0": partial(viewer.slice_along, None, self.cursor),
            "t": partial(viewer.change, thickness=_after(view.thickness, THICKNESSES)),
            "f": partial(
                self.focus, _after(view.focus_side, (None, *FOCUS_SIDES)), None if view.focus_side else self.hovered
            ),
            "home": viewer.show_whole_grid,
            "e": self.toggle_exploded,
            "x": partial(self.toggle_setting, "hides_spent_numbers"),
            "d": partial(self.toggle_setting, "hides_finished_flags"),
            "l": partial(self.toggle_setting, "subtracts_flags"),
            "c": self.next_scheme,
            "s": self.arcade.toggle_sound,
            "i": self.ask_for_hint,
            "z": self.undo,
            "v": self.toggle_replay,
            "b": self.show_best_times,
            **dict.fromkeys(("g", "f2"), self.ask_for_game),
            **dict.fromkeys(("h", "f1"), self.show_help),
            **dict.fromkeys(("p", "escape"), self.pause),
        }
        if key.name in held:
            held[key.name]()
        elif not key.is_repeat:
            (self.toggle_replay if self.replay else once.get(key.name, bool))()

    def use_mouse(self, event: Event) -> None:
        if event.type == pygame.MOUSEWHEEL:
            if pygame.key.get_mods() & pygame.KMOD_SHIFT:
                self.viewer.step_layer(event.y or event.x)
            else:
                self.zoom(event.y)
            return
        bar = self.display.rect(panel.zoom_bar(*self.display.cells))
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._is_zooming = bar.collidepoint(event.pos)
            if self._gesture:
                self._gesture.add_button()
            elif not self._buttons and self.picture_rect.collidepoint(event.pos):
                self._gesture = Gesture(event.button, event.pos, bool(pygame.key.get_mods() & _MODIFIERS))
            self._buttons.add(event.button)
        if self._is_zooming:
            knob = self.display.cell[1]
            self.viewer.move(self.viewer.camera.zoomed((bar.bottom - knob / 2 - event.pos[1]) / (bar.height - knob)))
        elif self._gesture and any(shift := self._gesture.move(event.pos)):
            self._drag(
                self._gesture.buttons is not Buttons.LEFT, *(along / min(self.picture_rect.size) for along in shift)
            )
        if event.type == pygame.MOUSEBUTTONUP:
            gesture, self._gesture, self._is_zooming = self._gesture, None, False
            self._buttons.discard(event.button)
            self.viewer.stop()
            if gesture and not gesture.is_drag:
                self._click(gesture)

    def let_go(self) -> None:
        self._gesture, self._buttons, self._is_zooming = None, set(), False

    @property
    def _blast(self) -> float:
        if self.board.status is Status.PLAYING:
            return 0.0
        return min(max((time.monotonic() - self.ended_at) / explosion.SECONDS, 1e-3), 1.0)

    def _contents_in(self, view: View) -> Contents:
        if self._looks is None:
            self._looks = looks_of(self.board, self.arcade.preferences.settings, self.hint, self.cursor)
        box, known = view.box(self.viewer.size), self._contents
        return (
            known
            if known and known.looks is self._looks and known.box == box
            else Contents(self.board.grid, self._looks, box)
        )

    def _resume(self, save: Listed) -> None:
        if self.resume(save):
            self.message = ("Resumed",)

    def _pick(self, pixel: Pixel) -> Position | None:
        return self.scene().pick((pixel[0] - self.picture_rect.x, pixel[1] - self.picture_rect.y))

    def _drag(self, orbits: bool, right: float, down: float) -> None:
        camera = self.viewer.camera
        self.viewer.move(
            camera.orbited(right * _ORBIT_PER_PICTURE, down * _ORBIT_PER_PICTURE)
            if orbits
            else camera.panned(right, down)
        )

    def _click(self, gesture: Gesture) -> None:
        if self.replay:
            self.toggle_replay()
        elif not (position := self._pick(gesture.start)):
            return
        elif gesture.buttons is Buttons.RIGHT and (self.board.state(position) == OPEN or self.game.is_over):
            self.focus(self.viewer.view.focus_side or FOCUS_SIDES[1], position)
        elif self.board.state(position) == OPEN:
            self.play(Action.UNCOVER_NEIGHBOURS, position)
        elif gesture.buttons is not Buttons.BOTH:
            self.play(Action.UNCOVER if gesture.buttons is Buttons.LEFT else Action.MARK, position)

    def _hover_text(self) -> Sequence[str]:
        board, position = self.board, self.hovered
        if not position or self.hint or board.state(position) != OPEN:
            return ()
        around = board.grid.neighbours(position)
        flagged, covered = ([each for each in around if board.state(each) == state] for state in (FLAGGED, COVERED))
        unseen = sum(not self.viewer.box.holds(each) for each in covered)
        counts = f"Mines {board.number(position)}, flagged {len(flagged)}, covered {len(covered)}"
        can_clear = covered and len(flagged) == board.number(position)
        return counts + f" ({unseen} out of view)" * bool(
            unseen
        ), "Click to remove the covered ones" if can_clear else "Right-click to focus on it"


def _after(item: _Item, items: Sequence[_Item]) -> _Item:
    """The next, going round."""
    return items[(items.index(item) + 1) % len(items)] if item in items else items[0]
