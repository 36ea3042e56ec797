"""Cuts long PRINT statements into pieces, so that a line may end in the middle of one."""

from collections.abc import Iterator, Sequence

from tenliner.basic.charset import CONTROL_CODES
from tenliner.basic.keywords import COLOURS
from tenliner.basic.tree import Node
from tenliner.packer.code import make
from tenliner.packer.printing import SEPARATORS, statement_size
from tenliner.packer.texts import Texts

_SHORTEST_PIECE = 7
_COLOUR_CODES = frozenset(CONTROL_CODES[name] for name in COLOURS)


def colours_set_by(items: Sequence[Node], texts: Texts) -> set[int]:
    """The control code of each kind of colour that these items may change."""
    changed = {CONTROL_CODES[item.kind] for item in items if item.kind in COLOURS}
    return changed | (_COLOUR_CODES & frozenset().union(*(texts.of(item) for item in items if item.is_string)))


def widest_piece(statement: Node, texts: Texts) -> int:
    return max(map(statement_size, print_pieces(statement, texts)))


def print_pieces(statement: Node, texts: Texts) -> Iterator[Node]:
    """Each is a PRINT. A new one would lose the colours and stream that are set, so cuts come only before those."""
    items, start = statement.args, 0
    for end, item in enumerate(items[:-1], 1):
        if item.kind == "#" or colours_set_by([item], texts):
            break
        piece, rest = make("PRINT", *items[start:end]), make("PRINT", *items[end:])
        if item.kind in SEPARATORS and min(statement_size(piece), statement_size(rest)) >= _SHORTEST_PIECE:
            yield piece
            start = end
    yield make("PRINT", *items[start:])
