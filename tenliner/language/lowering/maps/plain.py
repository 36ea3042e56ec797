"""The plain form of a MAP: one character for each cell. Rows that are alike, and halves of rows, may be stored once."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.lowering.maps.frame import (
    Body,
    MapForm,
    MapFrame,
    Use,
    WeightedNode,
    add,
    element,
    let,
    loop,
    print_of,
)
from tenliner.language.lowering.maps.pool import StringPool
from tenliner.packer.ir.building import concatenation, make, sliced, string
from tenliner.packer.ir.constants import ONE, number

# In cells. A longer mirror image is built only by a loop, as one expression for it would not fit a line.
_LONGEST_UNROLLED = 10


def plain_forms(frame: MapFrame, uses: Sequence[Use]) -> Iterator[MapForm]:
    level_map = frame.map
    rows = level_map.rows
    # If the map is only printed and has no colours, the rows can hold the tiles' own characters.
    is_translated = list(uses) == [None] and not any(level_map.tile(code).colours for code in set(level_map.cells))
    if is_translated:
        rows = [b"".join(level_map.tile(code).glyph for code in row) for row in rows]
    prints_whole_rows = is_translated or not frame.has_tiles

    for stored, mirroring in _stored_rows(frame, rows):
        pool = StringPool(frame.codes)
        span = pool.add_texts(stored, *frame.row_number, frame.start)
        fetching: list[Node] = span.setup
        line = pool.slice_of(span)
        cells = (frame.codes, span.first, span.last)
        if mirroring:
            fetching = [*fetching, let(frame.line, line)]
            line = frame.line
            cells = (frame.line, ONE, number(level_map.width))
        bodies: dict[Use, Body] = {}
        for grid in uses:
            if grid:
                rows_loop = frame.for_each_row(*fetching, *mirroring, let(element(grid, frame.row), line))
                bodies[grid] = [*frame.level_check(), frame.dim(grid), *rows_loop]
            else:
                printing = [print_of(frame.at_row, line)] if prints_whole_rows else _print_cells(frame, *cells)
                bodies[grid] = [*frame.level_check(), *frame.for_each_row(*fetching, *mirroring, *printing)]
        yield MapForm(pool.text, bodies)


def _stored_rows(frame: MapFrame, rows: Sequence[bytes]) -> Iterator[tuple[Sequence[bytes], Sequence[Node] | Body]]:
    """Yields the whole rows, and then the halves of mirrored rows with each way to add the rest to `line`."""
    yield rows, []
    width = frame.map.width
    if not frame.map.has_mirrored_rows:
        return
    rest = width // 2
    halves = [row[: width - rest] for row in rows]
    append = let(frame.line, add(frame.line, sliced(frame.line, frame.place)))
    height = frame.map.height
    yield halves, loop(frame.place, (number(rest), ONE, number(-1)), height, height * rest, append)
    if rest <= _LONGEST_UNROLLED:
        backwards = [sliced(frame.line, number(index)) for index in range(rest, 0, -1)]
        yield halves, [let(frame.line, concatenation([frame.line, *backwards]))]


def _print_cells(frame: MapFrame, text: Node, first: Node, last: Node) -> Body:
    """Prints a row's cells one by one, as in `PRINT "tile" AND look$="#"; look$ AND NOT look$="#";`."""
    level_map = frame.map
    characters = sorted(set(level_map.cells))
    tests = []
    items = []
    for character in characters:
        if character in level_map.tiles:
            tests.append(make(Kind.EQUAL, frame.look, string(bytes([character]))))
            items.append(make(Kind.AND, string(level_map.tile(character).text), tests[-1]))
    if len(tests) < len(characters):
        has_no_tile = make(Kind.NOT, reduce(partial(make, Kind.OR), tests)) if tests else ONE
        items.append(make(Kind.AND, frame.look, has_no_tile))
    height = level_map.height
    fetch = let(frame.look, sliced(text, frame.place))
    cells_loop = loop(frame.place, (first, last), height, height * level_map.width, fetch, print_of(*items))
    return [WeightedNode(print_of(frame.at_row), height), *cells_loop]
