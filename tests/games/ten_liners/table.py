"""A ten-liner on the ROM, beside the Python board that holds the same mines."""

import math
import re
from collections import Counter
from functools import cache

from emulator_shim.addresses import VARS
from emulator_shim.machine.rom import glyph
from emulator_shim.machine.screen import COLUMNS, ROWS
from tenliner.basic import variables_area
from tenliner.basic.numbers import hidden_form
from tenliner.basic.variables_area import stored_value
from tenliner.games.art import covered_picture, picture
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
_FLAGS_LEFT = {"minesweeper": (4, 9, 12), "minefield": (2, 1, 4)}
_SECONDS = {"minesweeper": (4, 19, 22), "minefield": (2, 27, 32)}
# The 3D game has room only for inks that are the numbers themselves.
_INKS_3D = (1, 2, 3, 4, 0, 0)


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
        covered = [cell for cell in screen if self.pilot.look(cell)[0] == covered_picture(self.game)]
        # A large block stands in several stacks, which share the screen's width equally.
        stacks = sum(row == covered[0][0] for row, _ in covered) // self.grid.size[0]
        covered.sort(key=lambda cell: cell[1] // (COLUMNS // stacks))
        self.cells = dict(zip(self.grid.positions(), covered, strict=True))
        self.moves, self.hidden = [], set()
        self.check()

    @property
    def cursor(self):
        [flashing] = self.pilot.flashing()
        [position] = [position for position, cell in self.cells.items() if cell == flashing]
        return position

    @property
    def seconds(self):
        return self.labelled("Time") if self.game == "3d" else self._counter(*_SECONDS[self.game])

    def labelled(self, label):
        """Returns the number that follows a word on the screen."""
        return int(re.search(rf"{label} (\d+)", "\n".join(self.pilot.text()))[1])

    def mines(self):
        if self.game != "3d":
            array = self._value("mine").items()
            return [position for position, (row, column) in self.cells.items() if array[COLUMNS * row + column - 1]]
        ground = bytes(self._value("ground$")).replace(b" ", b"")
        return [position for position, mark in zip(self.cells, ground, strict=True) if mark == ord("*")]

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
        # At a win the board flags the remaining mines, but the 3D ten-liner leaves them covered.
        self._left_covered = set()
        if self.game == "3d" and board.status is Status.WON:
            marks = Counter(move.position for move in self.moves if move.action is Action.MARK)
            self._left_covered = {mine for mine in mines if marks[mine] % 2 == 0}
        looks = {position: self.pilot.look(cell) for position, cell in self.cells.items()}
        assert [each for each in looks if looks[each][0] != self._picture(each)] == []
        red = [each for each, (_, colour) in looks.items() if paper(colour) == RED]
        assert len(red) == (board.status is Status.LOST) and set(red) <= set(self._mines_hit())
        assert len(self.pilot.flashing()) == (board.status is Status.PLAYING)
        if self.game == "3d":
            counters = [self.labelled(label) for label in ("Mines", "Safe", "Score")]
            assert counters == [board.flags_left + len(self._left_covered), board.safe_left, board.uncovered]
        else:
            assert self._counter(*_FLAGS_LEFT[self.game]) == board.flags_left
        inks, prompt = (_INKS_3D, "Any key") if self.game == "3d" else (SPECTRUM_INKS, "Press a key")
        numbers = [each for each in self.where(OPEN) if 0 < board.number(each) < 7 and each not in self.hidden]
        assert [each for each in numbers if looks[each][1] & 7 != inks[board.number(each) - 1]] == []
        assert shows(self.pilot, prompt) == (board.status is not Status.PLAYING)

    def _mines_hit(self):
        """Uncovering neighbours may hit several, and any one of them may be the red one."""
        hit = self.where(EXPLODED, is_mine=True)
        if hit and self.moves[-1].action is Action.UNCOVER_NEIGHBOURS:
            hit += set(self.grid.neighbours(self.moves[-1].position)) - set(self.where(FLAGGED, is_mine=True))
        return filter(self.board.is_mine, hit)

    def _picture(self, position):
        board = self.board
        state = COVERED if position in self._left_covered else board.state(position)
        if board.status is Status.LOST and board.is_mine(position):
            return picture("mine")
        if state == OPEN:
            return glyph(" " if position in self.hidden else _NUMBERS[board.number(position)])
        return {COVERED: covered_picture(self.game), FLAGGED: picture("flag"), QUESTIONED: glyph("?")}[state]

    def _counter(self, row, start, end):
        return int(self.pilot.text()[row][start:end])
