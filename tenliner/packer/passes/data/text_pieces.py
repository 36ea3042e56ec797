"""Dictionary compression of the strings in DATA, such as the rows of a map.

The strings that one variable READs are cut into pieces of equal length. A dictionary string holds every piece, and the
DATA keeps one character for each piece, which says where it starts in the dictionary. A loop after the READ decodes it.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.basic.tree.variables import symbols_in, target_symbol
from tenliner.contest.counting import Rule
from tenliner.packer.analysis.data_readers import DataReaders, ReadTarget
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.list_colours import has_controls
from tenliner.packer.analysis.padded_strings import is_padded
from tenliner.packer.analysis.spare_letters import spare_counters, spare_strings
from tenliner.packer.cost.data import items_size, string_overhead
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make, sliced, string
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import ONE, number
from tenliner.packer.ir.data_items import with_data_replaced
from tenliner.packer.ir.superstring import short_superstring
from tenliner.packer.ir.tables import best_shift, plus

# In characters: the lengths of piece that are tried.
_PIECE_LENGTHS = range(2, 9)
# In characters. Less text than this is not worth a look, as the decoding loop alone takes half as much.
_LEAST_TEXT = 80
# In characters. DATA fills the ends of lines and so is cheaper than it looks, which a smaller gain would not make up.
_LEAST_GAIN = 8


class _Encoding(NamedTuple):
    """Each character of an encoded text, less the shift, is where a piece starts in the dictionary, counting from 1."""

    texts: tuple[bytes, ...]
    dictionary: bytes
    piece_length: int
    shift: int


class _Compression(NamedTuple):
    """What replaces one READ and the items that one of its variables takes, and what that saves."""

    gain: float
    statements: list[Statement]
    items: dict[int, Node]


def keep_texts_in_pieces(code: Code, editor: CodeEditor) -> None:
    """`READ m$: DATA "##..##.."` → `READ m$: FOR i=1 TO LEN m$: m$=m$(2 TO )+"##.."(CODE m$-31 TO )( TO 2): NEXT i`"""
    literals = (item for statement in code.data for item in statement.node.args if item.kind == Kind.STRING)
    if sum(len(literal.data) for literal in literals) < _LEAST_TEXT or not code.ask(DataReaders).is_known:
        return
    if not spare_strings(code) or not spare_counters(code):
        return
    compressor = _Compressor(code, editor)
    statements: list[Statement] = []
    new_items: dict[int, Node] = {}
    for index, statement in enumerate(code.statements):
        best = compressor.best_compression(index) if statement.kind == Kind.READ else None
        if best:
            statements += best.statements
            new_items |= best.items
        else:
            statements.append(statement)
    editor.replace_code(with_data_replaced(code.with_statements(statements), new_items))


class _Compressor:
    """Finds the best compression for each READ. All the decoding loops share one counter and one buffer."""

    def __init__(self, code: Code, editor: CodeEditor) -> None:
        self._code = code
        self._cost = editor.cost
        self._data = code.ask(DataReaders)
        self._effects = code.ask(Effects)
        self._counter = editor.new_variable(Purpose.CONSTANT)
        self._buffer = editor.new_variable(Purpose.CONSTANT, is_string=True)

    def best_compression(self, index: int) -> _Compression | None:
        """Returns the compression that gains most for any one variable of the READ, or None if none gains enough."""
        readers = [ReadTarget(index, variable) for variable in range(len(self._code.statements[index].node.args))]
        compressions = chain.from_iterable(map(self._compressions, readers))
        best = max(compressions, key=lambda compression: compression.gain, default=None)
        return best if best and best.gain > _LEAST_GAIN else None

    def _compressions(self, reader: ReadTarget) -> Iterator[_Compression]:
        read = self._code.statements[reader.statement]
        target = reader.node_in(self._code)
        positions = self._text_positions(reader)
        old_items = [self._data.items[position] for position in positions]
        texts = tuple(item.data for item in old_items)
        if sum(map(len, texts)) < _LEAST_TEXT or not self._may_be_assigned_last(target, read.node):
            return
        cost = self._cost
        old_cost = cost.of([read]) + items_size(old_items, cost)
        for encoding in _encodings(texts, is_padded(target, self._code), cost.widths.budget.rule):
            statements = list(self._read_and_decode(reader, encoding))
            items = [string(text) for text in encoding.texts]
            new_cost = cost.of(statements) + items_size(items, cost)
            gain = old_cost - new_cost - string_overhead(string(encoding.dictionary), cost)
            yield _Compression(gain, statements, dict(zip(positions, items, strict=True)))

    def _text_positions(self, reader: ReadTarget) -> list[int]:
        """Returns the positions of the strings that a variable takes.

        It returns nothing unless they are all literals without control codes, and no other variable takes them.
        """
        items = self._data.items
        positions = []
        for position in self._data.positions(reader):
            if position == len(items) or not items[position].is_string:
                continue
            item = items[position]
            if item.kind != Kind.STRING or has_controls(item.data) or len(self._data.readers[position]) > 1:
                return []
            positions.append(position)
        return positions

    def _may_be_assigned_last(self, target: Node, read: Node) -> bool:
        """Whether a string variable of a READ may get its real value only after all the others have theirs."""
        effects = self._effects
        if not target.is_string or target.kind == Kind.SLICE:
            return False
        # Another variable's subscript, or an item of DATA, might see the encoded text.
        symbol = target_symbol(target)
        if symbols_in(read).count(symbol) > 1 or symbol in effects.reads(make(Kind.READ)):
            return False
        # The target's own subscripts are evaluated later than they were.
        if any(effects.reads(subscript) & effects.writes(read) for subscript in target.args):
            return False
        return effects.is_pure(read) and Kind.FN not in effects.kinds(read)

    def _read_and_decode(self, reader: ReadTarget, encoding: _Encoding) -> Iterator[Statement]:
        """Yields the READ and its decoding loop. Each turn drops the text's first character, and appends its piece."""
        read = self._code.statements[reader.statement]
        target = reader.node_in(self._code)
        # A string of fixed length cannot grow, so it is decoded in the buffer.
        is_decoded_in_place = target.kind == Kind.VARIABLE and target.symbol not in self._effects.dimensioned
        text = target if is_decoded_in_place else self._buffer
        read_targets = list(read.node.args)
        read_targets[reader.variable] = text

        rest = sliced(text, make(Kind.RANGE, number(2), EMPTY))
        piece_start = plus(make(Kind.CODE, text), -encoding.shift)
        from_piece_on = make(Kind.SLICE, string(encoding.dictionary), make(Kind.RANGE, piece_start, EMPTY))
        piece = make(Kind.SLICE, from_piece_on, make(Kind.RANGE, EMPTY, number(encoding.piece_length)))
        turns = read.count * sum(map(len, encoding.texts)) / len(encoding.texts)

        yield read.with_node(make(Kind.READ, *read_targets))
        yield read.with_node(make(Kind.FOR, self._counter, ONE, make(Kind.LEN, text)))
        yield read.with_node(make(Kind.LET, text, make(Kind.ADD, rest, piece))).with_count(turns)
        yield read.with_node(make(Kind.NEXT, self._counter)).with_count(turns)
        if not is_decoded_in_place:
            yield read.with_node(make(Kind.LET, target, text))


@lru_cache(maxsize=64)
def _encodings(texts: tuple[bytes, ...], may_add_blanks: bool, rule: Rule) -> list[_Encoding]:
    """Returns an encoding for each length of piece that allows one. Blanks may fill up the last piece of a text."""
    encodings = []
    for length in _PIECE_LENGTHS:
        if not may_add_blanks and any(len(text) % length for text in texts):
            continue
        pieces_by_text = [_pieces(text, length) for text in texts]
        distinct_pieces = list(dict.fromkeys(chain.from_iterable(pieces_by_text)))
        dictionary = short_superstring(distinct_pieces)
        start_of = {piece: dictionary.index(piece) + 1 for piece in distinct_pieces}
        starts = [start_of[piece] for pieces in pieces_by_text for piece in pieces]
        # Every code must lie between the blank and 255.
        shift = best_shift(starts, range(ord(" ") - 1, 256 - max(starts)), rule)
        if shift is not None:
            encoded = tuple(bytes(start_of[piece] + shift for piece in pieces) for pieces in pieces_by_text)
            encodings.append(_Encoding(encoded, dictionary, length, shift))
    return encodings


def _pieces(text: bytes, length: int) -> list[bytes]:
    return [text[start : start + length].ljust(length) for start in range(0, len(text), length)]
