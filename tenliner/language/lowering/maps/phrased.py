"""The phrased form of a MAP: its rows are cut into phrases, as assets/phrases.py describes.

One string holds the rows, and a dictionary of the phrases for printing, for copying, or for both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.assets.phrases import Parsing, PhraseWriter, parsings_of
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
from tenliner.packer.ir.building import make, sliced, string

# The code of the first phrase. It comes just after the quote.
_FIRST_CODE = ord("#")


class _Reader(NamedTuple):
    """How a subroutine goes through the phrases of `row`, with `place` as the counter of a loop."""

    # The statements before the loop, and its bounds.
    setup: list[Node]
    bounds: tuple[Node, Node]
    # The statements that start each turn. Then `choice` numbers one of the `entries`, from `first_choice` on.
    fetching: list[Node]
    choice: Node
    first_choice: int
    entries: list[bytes]


def phrased_forms(frame: MapFrame, uses: Sequence[Use]) -> Iterator[MapForm]:
    without_colours = PhraseWriter(replace(frame.map, tiles={}), {})
    for parsing in frame.printed_parsings if None in uses else parsings_of(frame.map, without_colours):
        for make_reader in (_mirrored_reader,) if parsing.is_mirrored else (_coded_reader, _uncoded_reader):
            pool = StringPool(frame.codes)
            reader = make_reader(frame, parsing, pool)
            yield _form(frame, uses, pool, reader, parsing.total / len(frame.map.levels))


def _uncoded_reader(frame: MapFrame, parsing: Parsing, pool: StringPool) -> _Reader:
    """Each phrase of each row has an entry of its own, which saves the time to fetch a code."""
    span = pool.add_ranges(list(map(len, parsing.rows)), 1, *frame.row_number)
    entries = [phrase for row in parsing.rows for phrase in row]
    return _Reader([], (span.first, span.last), [], frame.place, 1, entries)


def _coded_reader(frame: MapFrame, parsing: Parsing, pool: StringPool) -> _Reader:
    span = pool.add_texts(_coded_rows(parsing), *frame.row_number, frame.place)
    fetch = let(frame.code, make(Kind.CODE, sliced(frame.codes, frame.place)))
    return _Reader(span.setup, (span.first, span.last), [fetch], frame.code, _FIRST_CODE, parsing.phrases)


def _mirrored_reader(frame: MapFrame, parsing: Parsing, pool: StringPool) -> _Reader:
    """The codes of a row are stored from its middle outwards, and `place` is the signed distance from the middle."""
    middles = pool.add_overlapping([row[::-1] for row in _coded_rows(parsing)])
    middle = pool.add_table(middles, *frame.row_number)
    reach = pool.add_table([len(row) - 1 for row in parsing.rows], *frame.row_number)
    setup = [let(frame.cell, middle), let(frame.place, reach)]
    fetch = let(frame.code, make(Kind.CODE, sliced(frame.codes, add(frame.cell, make(Kind.ABS, frame.place)))))
    bounds = make(Kind.NEGATE, frame.place), frame.place
    return _Reader(setup, bounds, [fetch], frame.code, _FIRST_CODE, parsing.phrases)


def _coded_rows(parsing: Parsing) -> list[bytes]:
    codes = {phrase: code for code, phrase in enumerate(parsing.phrases, _FIRST_CODE)}
    return [bytes(codes[phrase] for phrase in row) for row in parsing.rows]


def _form(frame: MapFrame, uses: Sequence[Use], pool: StringPool, reader: _Reader, turns: float) -> MapForm:
    """Adds the dictionaries to the pool, and writes the subroutines. A level has `turns` phrases on average."""

    def for_each_phrase(*body: Node) -> list[Node | WeightedNode]:
        return [*reader.setup, *loop(frame.place, reader.bounds, frame.map.height, turns, *reader.fetching, *body)]

    texts = {grid: tuple(reader.entries if grid else map(frame.writer.text, reader.entries)) for grid in uses}
    # Uses that need the same texts share a dictionary.
    spans = {
        dictionary: pool.add_texts(dictionary, reader.choice, reader.first_choice, frame.start)
        for dictionary in dict.fromkeys(texts.values())
    }
    bodies: dict[Use, Body] = {}
    for grid in uses:
        span = spans[texts[grid]]
        phrase = pool.slice_of(span)
        if grid:
            appending = for_each_phrase(*span.setup, let(frame.line, add(frame.line, phrase)))
            copy = let(element(grid, frame.row), frame.line)
            body = [frame.dim(grid), *frame.for_each_row(let(frame.line, string(b"")), *appending, copy)]
        else:
            body = frame.for_each_row(print_of(frame.at_row), *for_each_phrase(*span.setup, print_of(phrase)))
        bodies[grid] = [*frame.level_check(), *body]
    return MapForm(pool.text, bodies)
