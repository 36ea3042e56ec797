"""Names the variables of stored statements as the source does, and invents names for the packer's own."""

from collections.abc import Iterator
from itertools import count

from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.language.syntax.parts import SourcePart
from tenliner.workbench.debugging.statements import StatementInfo, StatementTable, Use

# The layout uses variables of these purposes only to jump.
FOR_JUMPS = (Purpose.GUARD, Purpose.ELSE, Purpose.LOOP, Purpose.TRAMPOLINE)
# The stems of the names for the packer's other variables. Any that is not here is a `temp`.
_STEMS = {
    Purpose.FLAG: "flag",
    Purpose.TURN: "turn",
    Purpose.TABLE: "table",
    Purpose.CONSTANT: "constant",
    Purpose.UDG: "byte",
    Purpose.NOTE: "tune",
    Purpose.MAP: "map",
    Purpose.FUNCTION: "formula",
    Purpose.ARGUMENT: "argument",
}


class SourceNames:
    """The names that the notes use. No invented name is the same as one of the author's."""

    def __init__(self, statements: StatementTable) -> None:
        self._written: dict[Symbol, str] = {}
        for statement in statements.unpacked.by_position.values():
            for use in statement.uses:
                if use.meant and use.meant not in self._written:
                    self._written[use.meant] = use.mention.written.removeprefix("FN ")
        self._taken = {symbol.stem for symbol in self._written}
        self._invented: dict[tuple[Symbol, Symbol | None], str] = {}

    @property
    def of_the_author(self) -> list[Symbol]:
        """The variables and functions of the program before packing."""
        return list(self._written)

    def written(self, symbol: Symbol, within: SourcePart | None = None) -> str:
        """Returns one of the author's names. Outside its routine, a local name has the routine's before it."""
        name = self._written.get(symbol, symbol.name)
        if not symbol.owner or symbol.is_function_parameter or (within and within.name.lower() == symbol.owner.name):
            return name
        return f"{symbol.owner.name}.{name}"

    def of(self, use: Use, within: SourcePart | None = None) -> str:
        if use.meant and not use.is_recoded:
            return self.written(use.meant, within)
        symbol = use.mention.symbol
        if symbol.purpose in FOR_JUMPS or (symbol.is_function_parameter and not use.meant):
            return use.mention.stored.name
        if (symbol, use.meant) not in self._invented:
            stem = next(stem for stem in _possible_stems(use) if stem not in self._taken)
            self._taken.add(stem)
            self._invented[symbol, use.meant] = stem + ("$" if symbol.is_string else "")
        return self._invented[symbol, use.meant]

    def renamed(self, statement: StatementInfo, within: SourcePart | None) -> Node:
        """Returns a statement's tree with these names. A symbol keeps its purpose, unless it is the author's."""
        uses = iter(statement.uses)

        def rename(node: Node) -> Node:
            use = next(uses, None) if node.is_named else None
            if use:
                symbol = use.mention.symbol
                purpose = Purpose.WRITTEN if use.meant else symbol.purpose
                owner = symbol.owner if purpose in FOR_JUMPS else None
                node = node.named(Symbol(self.of(use, within), node.symbol.space, purpose, owner))
            return node.with_args(*map(rename, node.args))

        return rename(statement.node)


def _possible_stems(use: Use) -> Iterator[str]:
    symbol = use.mention.symbol
    if use.meant:
        stem = f"coded_{use.meant.stem}"
        yield stem
    elif symbol.purpose == Purpose.RESULT:
        stem = f"{symbol.stem}_result"
        yield stem
    else:
        stem = _STEMS.get(symbol.purpose, "temp")
    yield from (f"{stem}{number}" for number in count(1))
