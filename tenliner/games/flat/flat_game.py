"""The base class of Minesweeper and Minefield: a board played by mouse or cursor, its menus, and the lines below it."""

import time
from dataclasses import replace
from functools import partial

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.host.display import pygame
from emulator_shim.machine.screen import FLASH_FRAMES, flash_is_swapped
from tenliner.games.advice import Advice
from tenliner.games.board import Action, Status
from tenliner.games.flat.cells import Marks, tiles_of
from tenliner.games.flat.furniture import backdrop
from tenliner.games.flat.layout import MESSAGE_ROWS, NEEDS, Layout, window_size
from tenliner.games.flat.tiles import Tile, tile_image
from tenliner.games.flood import COVERED
from tenliner.games.game import Game
from tenliner.games.grid import Bytes, Position
from tenliner.games.options import Setup
from tenliner.games.presets import levels
from tenliner.games.rules import Rules
from tenliner.games.storage.records import Record
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.canvas import BLACK, Area, Spot, colours
from tenliner.games.ui.dialog import Act
from tenliner.games.ui.game_screen import GameScreen
from tenliner.games.ui.menu import Command, Menu, Menus, draw_menu_bar
from tenliner.games.ui.page import ARROWS, PLAIN, Key, Page
from tenliner.games.ui.screen import APPLE, LEFT, MIDDLE, RIGHT, Event
from tenliner.games.ui.window import CellWindow, Sprite


class FlatGame(GameScreen):
    """A flat game's screen. A subclass gives the menus, and draws the frame around the board.

    If it is given a `setup` it starts at once. With neither a setup nor a seed, it resumes the last unfinished game.
    """

    rules: Rules
    # These are Spectrum colours, except for the panel's, which is 0xRRGGBB.
    border: int
    desktop: int
    desktop_ink = BLACK
    panel: int
    # The menu bar is in this row of the frame.
    menu_row: int

    def __init__(self, arcade: Arcade, setup: Setup | None) -> None:
        first = setup or arcade.preferences.settings.setup(self.rules.name)
        self.window = CellWindow(self.rules.title, NEEDS, partial(window_size, first.size))
        super().__init__(arcade, first)
        self._layout = Layout(self.window.cells, first.size)
        # These are what `draw` has last made of the board, and of the frame's counters and buttons.
        self.tiles: dict[Position, Tile] = {}
        self._furniture: list[Sprite] = []
        # A cursor that has just moved starts its flashing afresh, so that the eye can follow it.
        self._flash_start = 0.0
        self.cheats = Marks()
        self._buttons: set[int] = set()
        # This action is taken when a mouse button is released.
        self._pending: Action | None = None
        if setup:
            self.start(setup)
        elif arcade.seed is None and any(map(self.resume, arcade.saves.listed(self.rules.name))):
            self.message = ("Your unfinished game",)
            self.pause()
        else:
            self.greet()

    @property
    def chosen(self) -> Setup:
        """The setup that the next game will have."""
        return self.arcade.preferences.settings.setup(self.rules.name)

    @property
    def layout(self) -> Layout:
        current = Layout(self.window.cells, self.game.setup.size)
        # The old one is kept while it is equal, since it has its places worked out.
        if current != self._layout:
            self._layout = current
        return self._layout

    @property
    def menu_bar(self) -> Spot:
        frame = self.layout.frame
        return frame.x, frame.y + self.menu_row

    @property
    def message_width(self) -> int:
        return self.window.cells.columns

    @property
    def is_tune_playing(self) -> bool:
        """Whether the last tune of a game is playing. The mines or the remaining cells are shown only after it."""
        return self.game.is_over and not self.replay and time.monotonic() < self.tune_ends_at

    @property
    def pointer_action(self) -> Action:
        """What the left button and the U key do."""
        return Action.UNCOVER

    def menus(self) -> Menus:
        raise NotImplementedError

    def draw_frame(self, page: Page) -> list[Sprite]:
        """Writes the frame's title and adds its controls. Returns the images of its counters and buttons."""
        raise NotImplementedError

    def greet(self) -> None:
        """Runs when the screen opens with no setup and no game to resume."""

    def take_up(self, game: Game, view: Record) -> None:
        super().take_up(game, view)
        self.cheats = Marks()
        self.window.refit(partial(window_size, game.setup.size))
        self.arcade.preferences.change(game.setup)
        for position in game.board.grid.positions():
            if list(position) == view.get("cursor"):
                self.cursor = position

    def show_hint(self, hint: Advice) -> None:
        super().show_hint(hint)
        # The cursor has gone to the hint, whose own colour should be seen first.
        self._flash_start = time.monotonic() - FLASH_FRAMES * FRAME_SECONDS

    def view_record(self) -> Record:
        return {"cursor": self.cursor}

    def choose(self, **changes: bool) -> None:
        """Changes options of the setup. They take effect with the next game, or now if no game is under way."""
        setup = replace(self.chosen, **changes)  # type: ignore[arg-type]
        if self.game.is_under_way:
            self.arcade.preferences.change(setup)
            self.message = ("That holds from the next game",)
        else:
            self.restart(setup)

    def level_commands(self) -> list[Command]:
        commands = []
        for number, level in enumerate(levels(self.rules.name).values(), 1):
            setup = replace(self.chosen, size=level.size, mines=level.mines)
            commands.append(
                Command(level.title, str(number), partial(self.ask_to_restart, setup), setup == self.chosen)
            )
        return commands

    def option_commands(self) -> list[Command]:
        chosen = self.chosen
        return [
            Command("No guessing", "N", lambda: self.choose(no_guess=not chosen.no_guess), chosen.no_guess),
            Command("Opening start", "O", lambda: self.choose(opens_area=not chosen.opens_area), chosen.opens_area),
            Command("Sound", "S", self.arcade.toggle_sound, self.arcade.preferences.settings.sound),
        ]

    def aid_commands(self) -> list[Command]:
        return [
            Command("Hint", "I", self.ask_for_hint),
            Command("Undo", "Z", self.undo),
            Command("Retry this board", "Y", self.ask_to_retry),
            Command("Replay", "V", self.toggle_replay),
            Command("Best times", "B", self.show_best_times),
        ]

    def tick(self) -> object:
        return super().tick(), self._is_cursor_lit, self.is_tune_playing

    def draw(self, page: Page) -> None:
        frame = self.layout.frame
        page.fill(Area(*self.menu_bar, frame.width), PLAIN)
        draw_menu_bar(page, *self.menu_bar, self.menus(), self.open)
        self._furniture = self.draw_frame(page)
        pointed_at = (None if self.shows_cursor else self._under_the_mouse()) or self.cursor
        self.tiles = tiles_of(self.board, self._shown_states(), self._marks(pointed_at))
        attribute = colours(self.desktop_ink, self.desktop, is_bright=False)
        lines = self.lines_to_say(pointed_at)
        top = frame.y + frame.height
        for y, line in enumerate(lines, top + (MESSAGE_ROWS - len(lines)) // 2):
            page.write_centred(y, page.columns, line, attribute)
        buttons = self._buttons_below()
        x = (page.columns + 1 - sum(len(label) + 1 for label in buttons)) // 2
        for label, act in buttons.items():
            x = page.button(x, top + MESSAGE_ROWS, label, act, PLAIN)

    def show(self) -> None:
        layout = self.layout
        sprites = [(backdrop(layout, self.border, self.desktop, self.panel), (0, 0)), *self._furniture]
        for position, tile in self.tiles.items():
            sprites.append((tile_image(tile, layout.tile_side), layout.corners[position]))
        self.window.show(sprites + self.window.sprites_of(self.page))

    @property
    def _has_cursor(self) -> bool:
        return bool(self.replay) or (self.shows_cursor and not (self.game.is_over or self.dialog))

    @property
    def _is_cursor_lit(self) -> bool:
        frames = int((time.monotonic() - self._flash_start) / FRAME_SECONDS)
        return self._has_cursor and not flash_is_swapped(frames)

    def _shown_states(self) -> Bytes:
        """Returns the cells' states, less what a pause hides or the end of a game has yet to show."""
        if self.is_paused:
            return self.board.grid.filled(COVERED)
        if not self.is_tune_playing:
            return self.board.states
        change = self.game.turns[-1].change
        remaining = slice(len(change.cells) - change.remaining_count, None)
        states = self.board.states.copy()
        states[change.cells[remaining]] = change.before[remaining]
        return states

    def _marks(self, pointed_at: Position) -> Marks:
        if self.is_paused:
            return Marks()
        return replace(
            self.cheats,
            cursor=self.cursor if self._has_cursor else None,
            is_cursor_lit=self._is_cursor_lit,
            pointed_at=pointed_at,
            pressed=self._pressed_cells(),
            hint=self.hint,
            shows_loss=self.board.status is Status.LOST and not self.is_tune_playing,
        )

    def _buttons_below(self) -> dict[str, Act]:
        if self.replay:
            return self.replay_controls(self.replay)
        if self.game.is_over:
            return {
                " New ": self.restart,
                " Retry ": self.ask_to_retry,
                " Undo ": self.undo,
                " Replay ": self.toggle_replay,
            }
        return {
            " Hint ": self.ask_for_hint,
            " Undo ": self.undo,
            " Pause ": self.pause,
            " Times ": self.show_best_times,
        }

    def key(self, key: Key) -> None:
        commands = self._shortcuts()
        actions = {
            "u": self.pointer_action,
            "space": self.pointer_action,
            "return": self.pointer_action,
            "m": Action.MARK,
            "a": Action.UNCOVER_NEIGHBOURS,
        }
        if self.replay:
            self.steer_replay(self.replay, key)
        elif key.is_repeat and (key.name not in ARROWS or self.game.is_over):
            return
        elif key.name in commands:
            commands[key.name]()
        elif self.game.is_over:
            self.key_after_the_end()
        elif key.name in ARROWS:
            target = tuple(coordinate + step for coordinate, step in zip(self.cursor, ARROWS[key.name], strict=True))
            self.cursor = target if self.board.grid.contains(target) else self.cursor
            self._flash_start = time.monotonic()
            self.shows_cursor = True
        elif key.name in actions:
            self.shows_cursor = True
            self.play(Action.UNCOVER_NEIGHBOURS if key.with_apple else actions[key.name], self.cursor)

    def _shortcuts(self) -> dict[str, Act]:
        """Returns what each function key and each menu item's key does."""
        shortcuts: dict[str, Act] = {"f1": self.show_help, "f2": self.ask_to_restart, "f10": self.open_menu}
        for menu in self.menus().values():
            for command in menu:
                if command:
                    shortcuts[command.key.lower()] = command.act
        return shortcuts

    def key_after_the_end(self) -> None:
        """Runs when a key that has no meaning of its own is pressed on a finished game."""

    def open_menu(self) -> None:
        self.open(Menu(*self.menu_bar, self.menus()))

    def use_mouse(self, event: Event) -> None:
        position = self._under_the_mouse()
        if self.replay:
            return
        if event.type == pygame.MOUSEBUTTONDOWN:
            self.shows_cursor = False
            if self.double_click.is_stray:
                return
            self._buttons.add(event.button)
            if MIDDLE in self._buttons or {LEFT, RIGHT} <= self._buttons or pygame.key.get_mods() & APPLE:
                self._pending = Action.UNCOVER_NEIGHBOURS
            elif event.button == LEFT:
                self._pending = self.pointer_action
            elif position:
                self.play(Action.MARK, position)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._buttons.discard(event.button)
            action = self._pending
            self._pending = None
            if action is Action.MARK and position and self.board.is_satisfied(position):
                self.play(Action.UNCOVER, position)
            elif action and position:
                self.play(action, position)

    def let_go(self) -> None:
        self._buttons = set()
        self._pending = None

    def _under_the_mouse(self) -> Position | None:
        return self.layout.position_at(self.mouse) if self.mouse else None

    def _pressed_cells(self) -> frozenset[Position]:
        """Returns the cells that are drawn pressed in while a mouse button is held."""
        position = self._under_the_mouse()
        if not position or not self._pending or self.game.is_over:
            return frozenset()
        around = self.board.grid.neighbours(position) if self._pending is Action.UNCOVER_NEIGHBOURS else []
        return frozenset([position, *around])
