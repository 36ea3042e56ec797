"""Works out COUNT MAP, which gives how many cells of a level have one of some characters.

Its node has the MAP's name as its text, and the level and the characters as its args.
"""

from collections.abc import Iterator, Mapping
from functools import cache

from tenliner.basic.errors import Fault
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node, kinds_in
from tenliner.language.assets.maps import Evaluate, Map, level_errors, read_map, rounded
from tenliner.language.syntax.tree import Block, Clause
from tenliner.packer.ir.constants import number, value


def counts_in(node: Node) -> list[Node]:
    """Returns the COUNT MAPs in a tree."""
    if Kind.COUNT_MAP not in kinds_in(node):
        return []
    return [part for part in node.walk() if part.kind == Kind.COUNT_MAP]


class TileCounts:
    """Reads the rows of the MAPs in `blocks` on demand, and so may be asked before all constants are defined."""

    def __init__(self, blocks: Mapping[str, Block], evaluate: Evaluate) -> None:
        self._blocks = blocks
        self._evaluate = evaluate
        self._map = cache(self._read)

    def _read(self, name: str) -> Map | None:
        block = self._blocks.get(name.lower())
        result = read_map(block, self._evaluate, with_tiles=False) if block else None
        return result if isinstance(result, Map) else None

    def errors(self, count: Node, clause: Clause) -> Iterator[Fault]:
        level, characters = count.args
        if level_map := self._map(count.text):
            yield from level_errors(level_map, count.text, level, clause, clause.place_of(count), self._evaluate)
        if not self._characters(count):
            yield Fault(clause.place_of(characters), "OF needs a constant string of the characters to count")

    def _characters(self, count: Node) -> bytes:
        text = self._evaluate(count.right)
        return text.data if text.kind == Kind.STRING else b""

    def by_level(self, count: Node) -> list[int]:
        """Returns the result for each level, or nothing if the MAP or the characters have a fault."""
        level_map = self._map(count.text)
        characters = self._characters(count)
        if not (level_map and characters):
            return []
        return [sum(cell in characters for row in level for cell in row) for level in level_map.levels]

    def folded(self, node: Node) -> Node:
        """Returns the numeral for a COUNT MAP whose level is constant, and any other node as it is."""
        if node.kind != Kind.COUNT_MAP:
            return node
        counts = self.by_level(node)
        level = 1 if node.left == EMPTY else value(self._evaluate(node.left))
        if level is None or not 1 <= rounded(level) <= len(counts):
            return node
        return number(counts[rounded(level) - 1])
