"""Cuts long PRINT statements into pieces, so that a line may end in the middle of one."""

from collections.abc import Iterator

from tenliner.basic.tree import Node
from tenliner.packer.code import make
from tenliner.packer.passes.prints import colours_set_by
from tenliner.packer.printing import SEPARATORS, statement_size
from tenliner.packer.texts import Texts

_SHORTEST_PIECE = 7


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
