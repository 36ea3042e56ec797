"""The graph as flat arrays of numbers, which is all that the compiled search sees: what each piece and form costs.

A width is in the contest's characters, and includes a statement's colon. A time is in T-states.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.cost import times
from tenliner.packer.cost.times import statement_time
from tenliner.packer.cost.widths import Widths
from tenliner.packer.ir.building import made_variable, make
from tenliner.packer.ir.constants import ONE, number
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.layout import forms
from tenliner.packer.layout.forms import TestForm
from tenliner.packer.layout.pieces import Piece, PieceGraph, Role
from tenliner.packer.layout.print_splits import rejoined

# An array of numpy's. Most are of records, whose fields mypy cannot see.
Array = Any

_COUNTER = made_variable(Purpose.GUARD)
# A jump to one of these statements is written as a copy of it, which is shorter.
_COPIED = (Kind.RETURN, Kind.STOP, Kind.NEW)
_BARE_PRINT_TIME = statement_time(make(Kind.PRINT))

# The fields that Piece has too are explained there.
_PIECE = np.dtype(
    [
        *((name, np.float32) for name in ("count", "onward_count", "other_count", "resumes", "time")),
        # What a continuation saves by staying with the part before it, in time and in width.
        ("joining_time", np.float32),
        ("joining_width", np.int16),
        *((name, np.int16) for name in ("onward", "other", "original", "bypass", "witness", "width")),
        # The number of the variable of a FOR or a NEXT.
        ("counter", np.int16),
        ("role", np.int8),
        *((name, np.bool_) for name in ("is_restored", "is_copied", "changes_newppc", "is_call")),
        ("uses_address_variables", np.bool_),
    ],
    align=True,
)
# A test in one form: its width, or 0 if it cannot have that form, and the time of one run.
_TEST = np.dtype([("width", np.int32), ("time", np.float32)], align=True)
_INSERTION = np.dtype([("piece", np.int16), ("anchor", np.int16), ("is_when_on", np.bool_), ("is_after", np.bool_)])


class Sizes(NamedTuple):
    """The widths of what the layout adds. Those that name a line or a statement are for a number of one digit."""

    go_to: int
    skip: int
    next: int
    endless_head: int
    until_head: int
    poke: int
    data_keyword: int
    # What a call through the trampoline adds.
    place: int
    # What a variable saves in a POKE of NEWPPC, and in one of NSPPC.
    named_line: int
    named_statement: int


class Tables(NamedTuple):
    pieces: Array
    # By piece, by whether it is inverted, and by TestForm.
    tests: Array
    # By piece and statement: whether the piece's `has_run` has that statement's bit.
    has_run: Array
    # The pieces that must start lines, each with its line.
    heads: Array
    # All the variants' insertions, and the index at which each variant starts among them, with their end.
    insertions: Array
    variant_starts: Array
    # For each line, the width that it has room for, and its number. The numbers go on to the line after the last.
    rooms: Array
    numbers: Array
    sizes: Sizes
    # The time that the ROM takes to pass over one counted character.
    scan_time: float
    # The most characters in a line, with its number.
    limit: int
    # Only filler may stand in the lines from this one on.
    code_lines: int
    may_poke: bool
    counters: int
    exit: int
    line_break: int
    trampoline: int
    address_lets: tuple[int, int]
    first_data: int


def tables_of(graph: PieceGraph, widths: Widths, line_numbers: Sequence[int], may_poke: bool) -> Tables:
    code = graph.code
    counters: dict[Symbol, int] = {}
    rows = [_row(graph, index, widths, counters) for index in range(len(graph.pieces))]
    pieces = np.array([tuple(row.get(name, 0) for name in _PIECE.fields or ()) for row in rows], _PIECE)
    tests = np.zeros((len(graph.pieces), 2, len(TestForm)), _TEST)
    for index, piece in enumerate(graph.pieces):
        if piece.role == Role.TEST:
            for is_inverted in (False, True):
                for form, texts in _test_texts(piece, is_inverted, code.ask(Ranges), may_poke).items():
                    tests[index, int(is_inverted), form] = sum(map(widths.of, texts)), sum(map(statement_time, texts))
    insertions = [(each.piece, each.anchor, each.is_when_on, each.is_after) for v in graph.variants for each in v]
    rooms = [widths.budget.room(line_number) for line_number in line_numbers]
    rooms[0] -= len(code.first_codes)
    plain = [piece.text for piece in graph.pieces if piece.role == Role.PLAIN and piece.text is not EMPTY]
    stored_share = sum(map(statement_size, plain)) / sum(map(widths.of, plain)) if plain else 1
    return Tables(
        pieces.view(np.recarray),
        tests,
        _bit_matrix([piece.has_run for piece in graph.pieces], len(code.statements)),
        np.array(graph.heads, np.int16),
        np.array(insertions, _INSERTION),
        np.cumsum([0, *map(len, graph.variants)], dtype=np.int32),
        np.array([*rooms, 0], np.int32),
        np.array([*line_numbers, line_numbers[-1] + 1], np.int32),
        _sizes(widths),
        scan_time=float(times.SCAN * stored_share),
        limit=widths.budget.limit,
        code_lines=len(code.pinned) or len(line_numbers),
        may_poke=may_poke,
        counters=len(counters),
        exit=graph.exit,
        line_break=graph.line_break,
        trampoline=graph.trampoline,
        address_lets=graph.address_lets,
        first_data=graph.data.start,
    )


def _row(graph: PieceGraph, index: int, widths: Widths, counters: dict[Symbol, int]) -> dict[str, float]:
    """Returns the fields of a piece's record."""
    piece = graph.pieces[index]
    text = piece.text
    row = {name: getattr(piece, name) for name in _PIECE.fields or () if hasattr(piece, name)}
    row["changes_newppc"] = forms.changes_newppc(text)
    row["is_copied"] = text.kind in _COPIED
    row["is_call"] = text.kind == Kind.GO_SUB
    if index == graph.trampoline:
        row["width"] = sum(map(widths.of, forms.trampoline()))
    elif piece.role == Role.CALL:
        row["width"] = widths.of(make(text.kind, ONE))
    elif piece.role != Role.TEST and text is not EMPTY:
        row["width"] = widths.of(without_idle_restore(text, graph))
    if piece.role == Role.CONTINUATION:
        before = graph.pieces[index - 1].items
        added = widths.of(make(Kind.PRINT, *rejoined(before, piece.items))) - widths.of(make(Kind.PRINT, *before))
        row["joining_width"] = row["width"] - added
        joined_time = statement_time(make(Kind.PRINT, *piece.items)) - _BARE_PRINT_TIME
        row["joining_time"] = piece.time - piece.count * joined_time
    elif piece.role in (Role.FOR, Role.NEXT):
        row["counter"] = counters.setdefault(text.target.symbol, len(counters))
    return row


def without_idle_restore(text: Node, graph: PieceGraph) -> Node:
    """A RESTORE that leads to the first DATA needs no line number."""
    is_to_first = text.kind == Kind.RESTORE and graph.data_marks.get(text.operand.label) == graph.data.start
    return make(Kind.RESTORE) if is_to_first and not graph.names_first_data else text


def _test_texts(test: Piece, is_inverted: bool, ranges: Ranges, may_poke: bool) -> dict[TestForm, tuple[Node, ...]]:
    """Returns the statements of each form that a test can have, without any that the forms share."""
    condition = forms.staying_condition(test, is_inverted)
    texts: dict[TestForm, tuple[Node, ...]] = {
        TestForm.IF: (forms.plain_if(condition),),
        TestForm.GUARD: (forms.guard(test, is_inverted, _COUNTER, ranges),),
        TestForm.UNTIL: (forms.until(condition, _COUNTER, ranges), make(Kind.NEXT, _COUNTER)),
    }
    if may_poke and forms.may_be_poked(condition):
        texts[TestForm.POKE] = (forms.poked_test(condition, ONE),)
    if not spoils_stack(condition):
        texts[TestForm.TWO_WAY] = (forms.two_way(condition, ONE, ONE),)
    return texts


def _sizes(widths: Widths) -> Sizes:
    return Sizes(
        go_to=widths.of(make(Kind.GO_TO, ONE)),
        skip=widths.of(forms.skip(_COUNTER)),
        next=widths.of(make(Kind.NEXT, _COUNTER)),
        endless_head=widths.of(forms.loop_head(_COUNTER, is_endless=True)),
        until_head=widths.of(forms.loop_head(_COUNTER, is_endless=False)),
        poke=widths.of(forms.poked_jump(ONE)),
        data_keyword=widths.of(make(Kind.DATA)) - 1,
        place=widths.of(make(Kind.LET, forms.PLACE, number(forms.PLACES_A_LINE + 1))),
        named_line=widths.of(forms.poked_line(ONE)) - widths.of(forms.poked_line(ONE, forms.NAMES)),
        named_statement=widths.of(forms.poked_jump(ONE)) - widths.of(forms.poked_jump(ONE, forms.NAMES)),
    )


def _bit_matrix(bit_sets: Sequence[int], bits: int) -> Array:
    """Returns a row of booleans for each set."""
    size = bits // 8 + 1
    mask = (1 << bits) - 1
    packed = np.frombuffer(b"".join((bit_set & mask).to_bytes(size, "little") for bit_set in bit_sets), np.uint8)
    return np.unpackbits(packed.reshape(len(bit_sets), size), axis=1, bitorder="little").astype(np.bool_)
