"""The striped form of a MAP: run lengths in one string, as assets/run_lengths.py describes.

Of a mirrored map only the left half, the top half or a quarter may be stored. Each cell then goes to several places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.assets.maps import Map
from tenliner.language.assets.run_lengths import RunLengthCoding, codings_of
from tenliner.language.lowering.maps.frame import (
    Body,
    MapForm,
    MapFrame,
    Use,
    WeightedNode,
    add,
    element,
    let,
    listed,
    loop,
    multiply,
    print_of,
    substring,
    subtract,
)
from tenliner.packer.ir.building import concatenation, make, sliced, string
from tenliner.packer.ir.constants import ZERO, number
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.tables import plus, shortest_lookup, tables_of

# A table with one character for each entry can be relied on for a range of this many values.
_TABLE_RANGE = 120


class _Layout(NamedTuple):
    """All the levels as one text, and the bounds of a FOR over the codes of one level."""

    text: bytes
    bounds: list[Node]


def striped_forms(frame: MapFrame, uses: Sequence[Use]) -> Iterator[MapForm]:
    for stored in _stored_parts(frame, None in uses):
        # Stripes that keep to their rows are longer to store, but one AT serves all the cells of each.
        keeping_to_rows = [True] if None in uses and stored is frame.map else []
        for keeps_to_rows in (False, *keeping_to_rows):
            for coding in codings_of(stored, may_wrap=not keeps_to_rows):
                if layout := _joined_levels(coding, frame.level):
                    yield _StripedForm(frame, stored, coding, layout, keeps_to_rows).form(uses)


def _stored_parts(frame: MapFrame, is_printed: bool) -> Iterator[Map]:
    """Yields the map, and the part of it from which the rest follows by mirroring."""
    whole = frame.map
    yield whole
    # A middle row or column would be printed twice, which OVER 1 would show.
    may_repeat = not is_printed or not (frame.has_see_through_tiles or frame.analysis.may_print_over)
    width = whole.width
    height = whole.height
    if whole.has_mirrored_rows and (may_repeat or width % 2 == 0):
        width -= width // 2
    if whole.has_mirrored_columns and (may_repeat or height % 2 == 0):
        height -= height // 2
    if (height, width) != (whole.height, whole.width):
        yield replace(whole, levels=tuple(tuple(row[:width] for row in level[:height]) for level in whole.levels))


def _joined_levels(coding: RunLengthCoding, level: Node) -> _Layout | None:
    """Joins the levels, unless they are so long that no table can hold their bounds.

    Levels may be padded with empty stripes to a multiple of some unit, so that a short table can hold the bounds.
    """
    step = 2 if coding.is_paired else 1
    steps = [number(step)] if coding.is_paired else []
    safe_unit = step * (1 + sum(map(len, coding.levels)) // (step * _TABLE_RANGE))
    choices = []
    for unit in dict.fromkeys((step, safe_unit)):
        texts = [coding.padded(codes, unit) for codes in coding.levels]
        tables = _bounds_within_joined(texts)
        if len(texts) == 1:
            choices.append(_Layout(texts[0], [*(number(table[0]) for table in tables), *steps]))
        elif all(tables_of(tuple(table), "stored") for table in tables):
            choices.append(_Layout(b"".join(texts), [*(shortest_lookup(table, level) for table in tables), *steps]))
    return min(choices, key=lambda choice: len(choice.text) + sum(map(expression_size, choice.bounds)), default=None)


class _StripedForm:
    """Writes the form for one coding of the stored part of the map."""

    def __init__(
        self, frame: MapFrame, stored: Map, coding: RunLengthCoding, layout: _Layout, keeps_to_rows: bool
    ) -> None:
        self._frame = frame
        self._stored = stored
        self._coding = coding
        self._keeps_to_rows = keeps_to_rows
        self._text, self._bounds = layout
        self._check = frame.level_check()
        if self._check and len(coding.levels) > 1:
            # The look-up of the level's first code stops the program just as the check would.
            self._check = [WeightedNode(let(frame.place, self._bounds[0]))]
            self._bounds[0] = frame.place

    def form(self, uses: Sequence[Use]) -> MapForm:
        bodies = {grid: [*self._check, *(self._copy(grid) if grid else self._print())] for grid in uses}
        return MapForm(self._text, bodies)

    def _for_each_stripe(self, *body: Node | WeightedNode) -> Body:
        """Returns a loop that decodes each stripe.

        In the body, the stripe has `length` cells of the tile numbered `code`, from `cell` on. The body must leave
        `cell` just after those cells.
        """
        frame = self._frame
        coding = self._coding
        tile_count = len(coding.alphabet)
        run_codes = tile_count * coding.length_count

        def code_at(place: Node) -> Node:
            return plus(make(Kind.CODE, sliced(frame.codes, place)), -coding.shift)

        # `row` holds the gap for a moment.
        gap = frame.row
        if coding.is_paired:
            decoding = [let(gap, code_at(frame.place)), let(frame.code, code_at(plus(frame.place, 1)))]
        else:
            decoding = [
                let(frame.code, code_at(frame.place)),
                let(gap, _quotient(frame.code, run_codes)),
                let(frame.code, _remainder(frame.code, run_codes, gap)),
            ]
        decoding.append(let(frame.length, _quotient(frame.code, tile_count)))
        if tile_count > 1:
            decoding.append(let(frame.code, plus(_remainder(frame.code, tile_count, frame.length), 1)))
        first_cell = add(frame.cell, gap)
        if coding.leap:
            leap = multiply(number(coding.leap), frame.code) if tile_count > 1 else number(coding.leap)
            first_cell = add(first_cell, multiply(leap, make(Kind.NOT, frame.length)))
        decoding.append(let(frame.cell, first_cell))
        stripes = loop(frame.place, self._bounds, 1, coding.mean_stripes, *decoding, *body)
        return [WeightedNode(let(frame.cell, ZERO)), *stripes]

    def _for_each_cell(self, *body: Node) -> Body:
        frame = self._frame
        last = plus(add(frame.cell, frame.length), -1)
        return loop(frame.cell, (frame.cell, last), self._coding.mean_stripes, self._coding.mean_cells, *body)

    def _positions(self, top: Node, left: Node) -> tuple[list[Node], list[tuple[Node, Node]]]:
        """Returns the LETs that find `cell`, and then its row and column and those of its mirror images."""
        frame = self._frame
        width = self._stored.width
        lets = [let(frame.row, _quotient(frame.cell, width))]
        column = _remainder(frame.cell, width, frame.row)
        if self._stored is not frame.map:
            lets.append(let(frame.start, column))
            column = frame.start
        rows = [add(top, frame.row)]
        columns = [add(left, column)]
        if self._stored.height < frame.map.height:
            rows.append(subtract(plus(top, frame.map.height - 1), frame.row))
        if width < frame.map.width:
            columns.append(subtract(plus(left, frame.map.width - 1), column))
        return lets, list(product(rows, columns))

    def _copy(self, grid: Node) -> Body:
        lets, positions = self._positions(number(1), number(1))
        character = self._chosen_by_code([bytes([character]) for character in self._coding.alphabet])
        copies = [let(element(grid, *position), character) for position in positions]
        return [self._frame.dim(grid), *self._for_each_stripe(*self._for_each_cell(*lets, *copies))]

    def _print(self) -> Body:
        frame = self._frame
        alphabet = self._coding.alphabet
        look = self._chosen_by_code([frame.map.tile(character).text for character in alphabet])
        lets, positions = self._positions(frame.top, frame.left)
        ats = [make(Kind.AT, *position) for position in positions]
        if self._keeps_to_rows:
            cells = self._for_each_cell(print_of(frame.look))
            stripes = self._for_each_stripe(let(frame.look, look), *lets, print_of(*ats), *cells)
        elif len(ats) > 1:
            cells = self._for_each_cell(*lets, print_of(*(item for at in ats for item in (at, frame.look))))
            stripes = self._for_each_stripe(let(frame.look, look), *cells)
        else:
            stripes = self._for_each_stripe(*self._for_each_cell(*lets, print_of(*ats, look)))
        body = [*frame.blank_the_area(), *stripes]
        if len(ats) > 1 or not all(level[-1][-1] in alphabet for level in frame.map.levels):
            body += frame.move_to_the_end()
        return body

    def _chosen_by_code(self, texts: Sequence[bytes]) -> Node:
        """Returns the shortest expression for the tile's text whose number, from 1, is in `code`."""
        return min(_choices(texts, self._frame.code), key=lambda choice: expression_size(listed(choice)))


def _choices(texts: Sequence[bytes], code: Node) -> Iterator[Node]:
    if len(texts) == 1:
        yield string(texts[0])
        return
    joined = b"".join(texts)
    length = max(map(len, texts))
    if length == 1:
        yield sliced(string(joined), code)
        return
    # Repeating a tile's first colour control changes nothing, and texts of one length need no table of bounds.
    if min(map(len, texts)) > 1:
        padded = b"".join(text[:2] * ((length - len(text)) // 2) + text for text in texts)
        last = multiply(number(length), code)
        yield substring(string(padded), plus(last, 1 - length), last)
    if len(joined) <= _TABLE_RANGE:
        firsts, lasts = _bounds_within_joined(texts)
        yield substring(string(joined), shortest_lookup(firsts, code), shortest_lookup(lasts, code))
    else:
        tests = (make(Kind.EQUAL, code, number(index)) for index in range(1, len(texts) + 1))
        yield concatenation([make(Kind.AND, string(text), test) for text, test in zip(texts, tests, strict=True)])


def _quotient(dividend: Node, divisor: int) -> Node:
    return dividend if divisor == 1 else make(Kind.INT, make(Kind.DIVIDE, dividend, number(divisor)))


def _remainder(dividend: Node, divisor: int, quotient: Node) -> Node:
    return subtract(dividend, quotient if divisor == 1 else multiply(number(divisor), quotient))


def _bounds_within_joined(texts: Sequence[bytes]) -> tuple[list[int], list[int]]:
    """Returns the index of each text's first character, and of its last, in all the texts joined. They count from 1."""
    lasts = list(accumulate(map(len, texts)))
    return [1, *(last + 1 for last in lasts[:-1])], lasts
