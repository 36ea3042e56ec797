"""Reads a MAP block into its levels and tiles, and checks the statements that use a MAP."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tenliner.basic.errors import Fault, Place
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.language.syntax.tree import Block, Clause, Word
from tenliner.packer.ir.constants import value

BLANK = ord(" ")
# The cells of the screen that PRINT AT can reach.
SCREEN_ROWS = 22
SCREEN_COLUMNS = 32
# The limits of a MAP, which bound the search for its encoding. One that is only read may be larger than the screen.
_MOST_LEVELS = 64
_MOST_ROWS = 64
_MOST_COLUMNS = 128
_MOST_CHARACTERS = 64
_MOST_CELLS = 20_000
# The last code that prints as one cell. The keywords come after it.
_LAST_UDG = 0xA4
# Matches one character with colour controls around it. The controls after it have no effect on the cell.
_ONE_CELL = re.compile(rb"(?P<colours>(?:[\x10-\x15].)*)(?P<glyph>[ -\xa4])(?:[\x10-\x15].)*", re.DOTALL)

# A function that substitutes the constants into a tree and folds it.
Evaluate = Callable[[Node], Node]


class Tile(NamedTuple):
    """What is printed for a character of a MAP: any colour controls, and then one character."""

    colours: bytes
    glyph: bytes

    @property
    def text(self) -> bytes:
        return self.colours + self.glyph


@dataclass(frozen=True)
class Map:
    """The contents of a MAP block."""

    # The rows of each level, all padded with blanks to one size.
    levels: tuple[tuple[bytes, ...], ...]
    # The tiles by their character's code. A character without a TILE is printed as itself.
    tiles: dict[int, Tile]

    @property
    def height(self) -> int:
        return len(self.levels[0])

    @property
    def width(self) -> int:
        return len(self.levels[0][0])

    @property
    def rows(self) -> list[bytes]:
        """The rows of all the levels."""
        return [row for level in self.levels for row in level]

    @property
    def cells(self) -> bytes:
        return b"".join(self.rows)

    @property
    def has_mirrored_rows(self) -> bool:
        """Whether the right half of every level is the mirror image of its left half."""
        return self.width > 1 and all(row == row[::-1] for row in self.rows)

    @property
    def has_mirrored_columns(self) -> bool:
        return self.height > 1 and all(level == level[::-1] for level in self.levels)

    def tile(self, character: int) -> Tile:
        return self.tiles.get(character, Tile(b"", bytes([character])))


def controls_in(colours: bytes) -> list[tuple[int, int]]:
    """Splits colour controls into pairs of a code and its parameter."""
    return list(zip(colours[::2], colours[1::2], strict=True))


def read_map(block: Block, evaluate: Evaluate, with_tiles: bool = True) -> Map | Fault:
    """Returns the map, or its first fault."""
    levels: list[list[bytes]] = []
    tiles: dict[int, Tile] = {}
    for item in block.body:
        clause = item if isinstance(item, Clause) else item.head
        if clause.is_broken:
            continue
        if clause.word == Word.LEVEL:
            levels.append([])
        elif clause.word == Word.ROW:
            row = evaluate(*clause.args)
            if row.kind != Kind.STRING or not all(BLANK <= code <= _LAST_UDG for code in row.data):
                return Fault(clause.place, "a row of a MAP has one character for each cell", "colours go in a TILE")
            if not levels:
                levels.append([])
            levels[-1].append(row.data)
        elif clause.word != Word.TILE:
            return Fault(clause.place, "a MAP holds only TILEs, LEVELs and rows in quotes")
        elif with_tiles and (fault := _add_tile(clause, evaluate, tiles)):
            return fault
    return _padded_map(block.head, levels, tiles)


def _add_tile(clause: Clause, evaluate: Evaluate, tiles: dict[int, Tile]) -> Fault | None:
    character, expression = clause.args
    if len(character.data) != 1:
        return Fault(clause.place, "a TILE is one character")
    code = ord(character.data)
    if code in tiles:
        return Fault(clause.place, "this character has a TILE already")
    text = evaluate(expression)
    cell = _ONE_CELL.fullmatch(text.data) if text.kind == Kind.STRING else None
    if not cell:
        message = "a TILE prints one cell: a constant string of any colours and one character"
        return Fault(clause.place_of(expression), message)
    tiles[code] = Tile(cell["colours"], cell["glyph"])
    return None


def _padded_map(head: Clause, levels: list[list[bytes]], tiles: dict[int, Tile]) -> Map | Fault:
    rows = [row for level in levels for row in level]
    height = max(map(len, levels), default=0)
    width = max(map(len, rows), default=0)
    if not width:
        return Fault(head.place, "this MAP has no rows")
    cell_count = len(levels) * height * width
    if len(levels) > _MOST_LEVELS or height > _MOST_ROWS or width > _MOST_COLUMNS or cell_count > _MOST_CELLS:
        limits = f"{_MOST_LEVELS} levels of {_MOST_ROWS} rows of {_MOST_COLUMNS}, and {_MOST_CELLS} cells in all"
        return Fault(head.place, f"a MAP has at most {limits}")
    if len(set(b"".join(rows))) > _MOST_CHARACTERS:
        return Fault(head.place, f"a MAP has at most {_MOST_CHARACTERS} different characters")
    full_levels = (level + [b""] * (height - len(level)) for level in levels)
    return Map(tuple(tuple(row.ljust(width) for row in level) for level in full_levels), tiles)


def strings_in(block: Block, with_tiles: bool) -> list[Node]:
    """Returns a MAP's rows as they are written, and if wanted the strings of the TILEs that those rows use."""
    clauses = [item for item in block.body if isinstance(item, Clause)]
    rows = [row for clause in clauses if clause.word == Word.ROW for row in clause.args]
    if not with_tiles:
        return rows
    used = {BLANK}.union(*(part.data for row in rows for part in row.walk()))
    tiles = (clause.args for clause in clauses if clause.word == Word.TILE)
    return [*rows, *(text for character, text in tiles if character.data[0] in used)]


def map_use_errors(level_map: Map, use: Clause, evaluate: Evaluate) -> Iterator[Fault]:
    """Checks a PRINT MAP or a READ MAP for a level that does not exist, and for a position that is off the screen."""
    level, *position = use.args
    yield from level_errors(level_map, use.name, level, use, use.place, evaluate)
    if use.word == Word.READ_MAP:
        return
    # A coordinate that is missing or not constant counts as 0, which leaves the most room.
    top, left = [rounded(value(evaluate(coordinate)) or 0) for coordinate in position] or [0, 0]
    if min(top, left) < 0 or top + level_map.height > SCREEN_ROWS or left + level_map.width > SCREEN_COLUMNS:
        size = f"{level_map.height} rows of {level_map.width}"
        screen = f"{SCREEN_ROWS} of {SCREEN_COLUMNS}"
        yield Fault(use.place, f"{use.name} has {size}, which do not fit the screen's {screen} from here")


def level_errors(
    level_map: Map, name: str, level: Node, clause: Clause, start: Place, evaluate: Evaluate
) -> Iterator[Fault]:
    """Checks the level in a use of a MAP, which starts at this place in the clause."""
    count = len(level_map.levels)
    chosen = value(evaluate(level))
    if level == EMPTY and count > 1:
        yield Fault(start, f"{name} has {count} levels, so one must be chosen, as in {name}(1)")
    elif chosen is not None and not 1 <= rounded(chosen) <= count:
        yield Fault(clause.place_of(level), f"{name} has no level {chosen:g}: they count from 1 to {count}")


def rounded(number: float) -> int:
    """Rounds as the ROM rounds a subscript. Its .5 is just under a half, but goes up all the same."""
    return math.floor(number + 0.5 + 1e-9)
