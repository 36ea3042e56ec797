"""What all the forms of a MAP share: their variables, their checks, and helpers that build their statements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from tenliner.basic.charset import CONTROLS
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose, Symbol
from tenliner.language.assets.maps import BLANK, SCREEN_COLUMNS, SCREEN_ROWS, Map, Tile, controls_in
from tenliner.language.assets.phrases import Parsing, PhraseWriter, parsings_of
from tenliner.language.lowering.draft_analysis import DraftAnalysis
from tenliner.packer.ir.building import SEMICOLON, make, sliced, string, variable
from tenliner.packer.ir.constants import ONE, number
from tenliner.packer.ir.tables import plus, shortest_lookup
from tenliner.packer.simplify.spelling import with_strings_spelt

# With INK, PAPER, FLASH or BRIGHT 8, or with OVER 1, what was in a cell shows through.
_SEE_THROUGH = frozenset(((16, 8), (17, 8), (18, 8), (19, 8), (21, 1)))
# With all of those and INVERSE 0, a blank changes nothing in its cell.
_INVISIBLE = b"".join(map(bytes, sorted(_SEE_THROUGH))) + b"\x14\x00"


class WeightedNode(NamedTuple):
    """A statement of a subroutine, with the number of times that it is expected to run in one call."""

    node: Node
    runs: float = 1


Body = list[WeightedNode]
# What a subroutine does with a MAP: it fills this array, or with None it prints.
Use = Node | None


class MapForm(NamedTuple):
    """One way to store a MAP, with the subroutines that use it."""

    # The string that the variable `codes` must hold when a subroutine runs.
    text: bytes
    bodies: dict[Use, Body]


def parameters_of(map_name: str) -> list[Node]:
    """Returns the variables in which a MAP's subroutines take the level, the top row and the left column."""
    return [_variable(name, map_name) for name in ("level", "top", "left")]


class MapFrame:
    """One MAP, with what is known of its uses. The variables are its own, and no call can come between their uses."""

    def __init__(self, level_map: Map, name: str, analysis: DraftAnalysis) -> None:
        self.map = level_map
        self.name = name
        self.analysis = analysis
        self.has_tiles = bool(level_map.tiles)
        self.level, self.top, self.left = parameters_of(name)
        self.codes = _variable("codes$", name)
        # Two indices into `codes`.
        self.place = _variable("place", name)
        self.start = _variable("start", name)
        # The number of a cell within the level, from 0.
        self.cell = _variable("cell", name)
        self.code = _variable("code", name)
        self.length = _variable("length", name)
        self.row = _variable("row", name)
        self.look = _variable("look$", name)
        self.line = _variable("line$", name)
        if not self._may_blank_first():
            # With a TILE for the blank, blanks are printed like any other cell, and no form clears the area first.
            self.map = replace(level_map, tiles={BLANK: Tile(b"", b" "), **level_map.tiles})

    def _may_blank_first(self) -> bool:
        """Tells whether every tile looks the same on a cell that has just been blanked."""
        return not self.has_see_through_tiles and not self.analysis.may_invert_by_blanks

    @property
    def has_see_through_tiles(self) -> bool:
        controls = (control for tile in self.map.tiles.values() for control in controls_in(tile.colours))
        return not _SEE_THROUGH.isdisjoint(controls)

    @property
    def first_item(self) -> Node:
        """The item with which the draft's PRINTs of this MAP start."""
        return make(Kind.AT, self.top, self.left)

    @cached_property
    def writer(self) -> PhraseWriter:
        return PhraseWriter(self.map, self.analysis.permanent_colours_at(self.first_item))

    @cached_property
    def printed_parsings(self) -> list[Parsing]:
        return list(parsings_of(self.map, self.writer))

    def level_check(self) -> Body:
        """Rounds the level as a subscript, and stops the program if there is no such level."""
        levels = range(1, len(self.map.levels) + 1)
        if self.analysis.is_always_within(self.level, levels):
            return []
        return [WeightedNode(let(self.level, shortest_lookup(levels, self.level)))]

    def position_check(self) -> Body:
        """Rounds the position as AT does, and stops the program unless the whole map is on the screen."""
        limits = {self.top: SCREEN_ROWS - self.map.height, self.left: SCREEN_COLUMNS - self.map.width}
        body = []
        for coordinate, limit in limits.items():
            if not self.analysis.is_always_within(coordinate, range(limit + 1)):
                # CHR$ refuses a negative number, whose sign AT would ignore.
                body.append(WeightedNode(let(coordinate, make(Kind.CODE, make(Kind.CHR, coordinate)))))
        if body:
            body.append(WeightedNode(print_of(self._at_last_row(self.map.width - 1))))
        return body

    def _at_last_row(self, column: int) -> Node:
        return make(Kind.AT, plus(self.top, self.map.height - 1), plus(self.left, column))

    def move_to_the_end(self) -> Body:
        """Moves the print position to just after the last cell, unless nothing can depend on it."""
        if not self.analysis.is_position_used_after(self.first_item):
            return []
        width = self.map.width
        if self.analysis.is_always_within(self.left, range(SCREEN_COLUMNS - width)):
            return [WeightedNode(print_of(self._at_last_row(width)))]
        # AT cannot go past the last column, so a blank that changes nothing is printed there.
        return [WeightedNode(print_of(self._at_last_row(width - 1), *colour_items(_INVISIBLE), string(b" ")))]

    def blank_the_area(self) -> Body:
        """Clears the map's area for the forms that print only the runs, if there are gaps between those."""
        if BLANK in self.map.tiles or BLANK not in self.map.cells:
            return []
        width = self.map.width
        blanks = make(Kind.TAB, plus(self.left, width)) if width < SCREEN_COLUMNS else string(b" " * width)
        bounds = self.top, plus(self.top, self.map.height - 1)
        return loop(self.row, bounds, 1, self.map.height, print_of(make(Kind.AT, self.row, self.left), blanks))

    def dim(self, grid: Node) -> WeightedNode:
        return WeightedNode(make(Kind.DIM, element(grid, number(self.map.height), number(self.map.width))))

    def for_each_row(self, *body: Node | WeightedNode) -> Body:
        """Returns a loop in which `row` counts from 1."""
        return loop(self.row, (ONE, number(self.map.height)), 1, self.map.height, *body)

    @property
    def at_row(self) -> Node:
        """The AT for the start of `row`, within `for_each_row`."""
        return make(Kind.AT, plus(add(self.top, self.row), -1), self.left)

    @property
    def row_number(self) -> tuple[Node, int]:
        """An expression that counts the rows of all the levels within `for_each_row`, and its value for the first."""
        if len(self.map.levels) == 1:
            return self.row, 1
        return add(self.row, multiply(self.level, number(self.map.height))), self.map.height + 1


let = partial(make, Kind.LET)
add = partial(make, Kind.ADD)
subtract = partial(make, Kind.SUBTRACT)
multiply = partial(make, Kind.MULTIPLY)


def _variable(name: str, map_name: str) -> Node:
    return variable(Symbol(name, purpose=Purpose.MAP, owner=Label(map_name, Purpose.MAP)))


def listed(node: Node) -> Node:
    """Returns the tree with its strings as the packer will write them, so that it can be measured."""
    return with_strings_spelt(node, unlistable=False)


def element(array: Node, *subscripts: Node) -> Node:
    return Node(Kind.ELEMENT, subscripts, array.symbol)


def substring(text: Node, first: Node, last: Node) -> Node:
    return sliced(text, make(Kind.RANGE, first, last))


def print_of(*items: Node) -> Node:
    return make(Kind.PRINT, *(part for item in items for part in (item, SEMICOLON)))


def loop(counter: Node, bounds: Sequence[Node], entries: float, turns: float, *body: Node | WeightedNode) -> Body:
    """Returns a FOR loop that is entered `entries` times in a call, and makes `turns` turns in all."""
    weighted = (item if isinstance(item, WeightedNode) else WeightedNode(item, turns) for item in body)
    head = WeightedNode(make(Kind.FOR, counter, *bounds), entries)
    return [head, *weighted, WeightedNode(make(Kind.NEXT, counter), turns)]


def colour_items(colours: bytes) -> list[Node]:
    """Returns colour controls as the items of a PRINT, such as INK 2."""
    return [make(Kind(CONTROLS[code]), number(parameter)) for code, parameter in controls_in(colours)]
