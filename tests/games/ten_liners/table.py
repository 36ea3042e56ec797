"""A ten-liner on the ROM, beside the Python board that holds the same mines."""

import math
from functools import cache

from emulator_shim.addresses import VARS
from emulator_shim.machine.rom import glyph
from emulator_shim.machine.screen import COLUMNS, ROWS
from tenliner.basic import variables_area
from tenliner.basic.numbers import hidden_form
from tenliner.basic.variables_area import stored_value
from tenliner.games.art import picture
from tenliner.games.board import Action, Board, Move, Status
from tenliner.games.flood import COVERED, EXPLODED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.grid import Grid
from tenliner.games.number_colours import SPECTRUM_INKS
from tenliner.games.options import GameOptions
from tenliner.games.rules import RULES
from tenliner.games.ten_liners import generate
from tenliner.workbench.mentions import mentions
from tests.support.boards import board_with
from tools.pilot import Pilot

RED, YELLOW = 2, 6
_ARRAY = 0b100
_NUMBERS = " 123456789ABCDEFGHIJKLMNOPQ"
_STEPS = (("LEFT", "RIGHT"), ("UP", "DOWN"), ("q", "a"))
# The row and columns of each counter.
_FLAGS_LEFT = {"minesweeper": (4, 9, 12), "minefield": (2, 1, 4), "3d": (0, 6, 9)}
_SECONDS = {"minesweeper": (4, 19, 22), "minefield": (2, 27, 32), "3d": (0, 24, 32)}
_SAFE_LEFT, _SCORE = (0, 15, 18), (23, 25, 32)


@cache
def packed(name, **options):
    return generate(name, GameOptions(**options))


def started(name, answers="", seed=1, machine="48k", **options):
    pilot = Pilot(packed(name, **options).program, seed, machine=machine)
    pilot.type(*answers.split())
    return pilot


def paper(attribute):
    return attribute >> 3 & 7


def shows(pilot, text):
    return any(text in row for row in pilot.text())


class Table:
    """Every move is made on both, and the screen must then show what the board holds."""

    def __init__(self, game, size, mine_count, answers="", seed=1, machine="48k", **options):
        self.game, self.grid, self.mine_count = game, Grid(size), mine_count
        self.pilot = started(game, answers, seed, machine, **(options | {"size": size} if options else {}))
        document = packed(game, **(options | {"size": size} if options else {}))
        named = (each for line in document.program.lines for each in mentions(document, line))
        self._stored = {each.meant.name: each.stored for each in named if each.meant and not each.meant.owner}
        self.begin()

    def begin(self):
        """Finds a fresh board on the screen."""
        screen = [(row, column) for row in range(ROWS) for column in range(COLUMNS)]
        covered = [cell for cell in screen if self.pilot.look(cell)[0] == picture("covered")]
        corners = [(y, x) for y, x in covered if (y - 1, x) not in covered and (y, x - 1) not in covered]
        assert len(corners) == math.prod(self.grid.size[2:])
        self.cells = {}
        for position in self.grid.positions():
            row, column = corners[sum(position[2:])]
            self.cells[position] = row + position[1], column + position[0]
        assert sorted(self.cells.values()) == covered
        self.moves, self.hidden = [], set()
        self.check()

    @property
    def cursor(self):
        [flashing] = self.pilot.flashing()
        [position] = [position for position, cell in self.cells.items() if cell == flashing]
        return position

    @property
    def seconds(self):
        return self._counter(*_SECONDS[self.game])

    def mines(self):
        if self.game != "3d":
            array = self._value("mine").items()
            return [position for position, (row, column) in self.cells.items() if array[COLUMNS * row + column - 1]]
        where = self._value("where$")
        cells = {tuple(where.item(index)[1:]) for index, mark in enumerate(self._value("mine$")) if mark != ord(" ")}
        return [position for position, cell in self.cells.items() if cell in cells]

    def _value(self, name):
        return stored_value(self.pilot.machine.variables, self._stored[name])

    def where(self, state, is_mine=False):
        board = self.board
        return [each for each in self.cells if board.state(each) == state and board.is_mine(each) == is_mine]

    def nearest(self, positions):
        cursor = self.cursor
        return min(positions, key=lambda each: math.dist(each, cursor))

    def go(self, position):
        for (back, on), start, end in zip(_STEPS, self.cursor, position, strict=False):
            self.pilot.type(*[back] * (start - end), *[on] * (end - start))
        assert self.cursor == position

    def press(self, key, action=None, position=None):
        if position:
            self.go(position)
        if action:
            self.moves.append(Move(action, self.cursor))
        self.pilot.type(key)
        self.check()

    def uncover(self, position=None):
        self.press("u", Action.UNCOVER, position)

    def mark(self, position=None):
        self.press("m", Action.MARK, position)

    def uncover_neighbours(self, position=None):
        self.press("c" if self.game == "3d" else "a", Action.UNCOVER_NEIGHBOURS, position)

    def win(self):
        while self.board.status is Status.PLAYING:
            self.uncover(self.nearest(self.where(COVERED) + self.where(QUESTIONED)))
        assert self.board.status is Status.WON

    def lose(self):
        self.uncover(self.nearest(self.where(COVERED, is_mine=True)))
        assert self.board.status is Status.LOST

    def skip(self, seconds):
        """Puts the game's clock forward."""
        memory, start = self.pilot.machine.memory, self.pilot.machine.processor.word(VARS)
        entries = variables_area._entries(self.pilot.machine.variables)
        start += next(at for name, kind, at in entries if name == self._stored["seconds"].name and kind != _ARRAY)
        memory[start : start + 5] = hidden_form(str(int(self._value("seconds") + seconds)))
        self.pilot.wait(1.5)

    def check(self):
        rules, mines = RULES[self.game], self.mines()
        if mines or self.game == "minesweeper":
            assert len(mines) == self.mine_count
            self.board = board_with(rules, self.grid.size, mines)
        else:
            self.board = Board(rules, self.grid.size, self.mine_count)
        board = self.board
        for move in self.moves:
            board.play(move)
        looks = {position: self.pilot.look(cell) for position, cell in self.cells.items()}
        assert [each for each in looks if looks[each][0] != self._picture(each)] == []
        red = [each for each, (_, colour) in looks.items() if paper(colour) == RED]
        assert len(red) == (board.status is Status.LOST) and set(red) <= set(self._mines_hit())
        assert len(self.pilot.flashing()) == (board.status is Status.PLAYING)
        assert self._counter(*_FLAGS_LEFT[self.game]) == board.flags_left
        if self.game == "3d":
            assert (self._counter(*_SAFE_LEFT), self._counter(*_SCORE)) == (board.safe_left, board.uncovered)
        numbers = [each for each in self.where(OPEN) if 0 < board.number(each) < 7 and each not in self.hidden]
        assert [each for each in numbers if looks[each][1] & 7 != SPECTRUM_INKS[board.number(each) - 1]] == []
        assert shows(self.pilot, "Press a key") == (board.status is not Status.PLAYING)

    def _mines_hit(self):
        """Uncovering neighbours may hit several, and any one of them may be the red one."""
        hit = self.where(EXPLODED, is_mine=True)
        if hit and self.moves[-1].action is Action.UNCOVER_NEIGHBOURS:
            hit += set(self.grid.neighbours(self.moves[-1].position)) - set(self.where(FLAGGED, is_mine=True))
        return filter(self.board.is_mine, hit)

    def _picture(self, position):
        board = self.board
        state = board.state(position)
        if board.status is Status.LOST and board.is_mine(position):
            return picture("mine")
        if state == OPEN:
            return glyph(" " if position in self.hidden else _NUMBERS[board.number(position)])
        return {COVERED: picture("covered"), FLAGGED: picture("flag"), QUESTIONED: glyph("?")}[state]

    def _counter(self, row, start, end):
        return int(self.pilot.text()[row][start:end])
