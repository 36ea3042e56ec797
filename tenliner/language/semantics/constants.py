"""Evaluates a source's CONSTs, and substitutes constants, pictures and escapes into expression trees."""

from collections.abc import Iterable, Iterator, Mapping

from tenliner.basic.errors import Fault
from tenliner.basic.escapes import is_escape, read_literal
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.language.assets.udgs import Strip, strip_of
from tenliner.language.semantics.tile_counts import TileCounts
from tenliner.language.syntax.lexer import breaks_the_line
from tenliner.language.syntax.remainders import remainder
from tenliner.language.syntax.tree import Block, Clause
from tenliner.packer.ir.building import TOO_DEEP, is_too_deep, make, string
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import whole_within

# In bytes. This is about all the memory that a Spectrum has for a program.
_LARGEST_CONSTANT = 40000
_NAMED_NON_CONSTANTS = (Kind.VARIABLE, Kind.ELEMENT, Kind.CALL)
_NON_CONSTANT_KEYWORDS = (Kind.FN, Kind.RND, Kind.INKEY, Kind.PEEK, Kind.IN, Kind.ATTR, Kind.POINT, Kind.SCREEN)


class Constants:
    """The values of the CONST clauses in `definitions`. A faulty constant has no value.

    `characters` has the text for each row of a picture. If it is None, pictures stay in the trees as they are.
    `maps` gives COUNT MAP its values: it is either the MAPs by name, or the counts of other constants.
    """

    def __init__(
        self,
        definitions: Iterable[Clause],
        characters: Mapping[Strip, bytes] | None,
        maps: Mapping[str, Block] | TileCounts | None = None,
    ) -> None:
        self.counts = maps if isinstance(maps, TileCounts) else TileCounts(maps or {}, self.evaluate)
        self.values: dict[Symbol, Node] = {}
        self.faults: list[Fault] = []
        self._characters = characters
        self._sizes: dict[Symbol, int] = {}
        faulty: set[Symbol] = set()
        for clause in definitions:
            symbol = Symbol(clause.name.lower())
            if clause.is_broken:
                faulty.add(symbol)
                continue
            _, expression = clause.args
            if not faulty.isdisjoint(symbols_in(expression)):
                # The fault has been reported at the constant that this one is made from.
                faulty.add(symbol)
            elif fault := self._define(symbol, expression, clause):
                faulty.add(symbol)
                self.faults.append(fault)

    def substitute(self, node: Node) -> Node:
        """Returns the tree with values in place of its constants, and characters in place of pictures and escapes."""
        if Kind.COUNT_MAP in kinds_in(node):
            node = node.rewrite(self.counts.folded)
        if Kind.PICTURED not in kinds_in(node) and self.values.keys().isdisjoint(symbols_in(node)):
            return node
        return node.rewrite(self._substitute_node)

    def evaluate(self, node: Node) -> Node:
        """Substitutes into the tree, and then folds whatever is constant.

        A MOD is left for the lowering, since its expansion repeats the operands, which here may have side effects.
        """
        return self.substitute(node).rewrite(folded)

    def substituted_size(self, node: Node) -> int:
        """Estimates the bytes that the tree would take after substitution, without building it."""
        return sum(self._sizes.get(part.symbol, 1) + len(part.data) for part in node.walk())

    def _define(self, symbol: Symbol, expression: Node, clause: Clause) -> Fault | None:
        """Gives the constant its value, or returns the reason why it can have none."""
        if self.substituted_size(expression) > _LARGEST_CONSTANT:
            return Fault(clause.place, "this constant is too long for a Spectrum")
        value = self.substitute(expression).rewrite(_folded_with_mod)
        if is_too_deep(value):
            return Fault(clause.place, TOO_DEEP)
        for part in value.walk():
            if part.kind in _NAMED_NON_CONSTANTS:
                return Fault(clause.place_of(part), f"{clause.written(part)} is not a constant defined above")
            if part.kind in _NON_CONSTANT_KEYWORDS:
                return Fault(clause.place_of(part), f"{part.kind} cannot be used in a CONST")
        if fault := next(escape_errors(value, clause), None):
            return fault
        self.values[symbol] = value
        self._sizes[symbol] = self.substituted_size(value)
        return None

    def _substitute_node(self, node: Node) -> Node:
        if node.kind == Kind.VARIABLE:
            return self.values.get(node.symbol, node)
        if node.kind == Kind.ELEMENT and node.symbol in self.values and len(node.args) == 1:
            return make(Kind.SLICE, self.values[node.symbol], *node.args)
        if node.kind == Kind.PICTURE and self._characters is not None:
            return string(self._characters.get(strip_of(node.text), b"?"))
        if node.kind == Kind.ESCAPE and (control := _control_bytes(node)):
            return string(control)
        if node.kind == Kind.PICTURED and all(part.kind == Kind.STRING for part in node.args):
            return string(b"".join(part.data for part in node.args))
        return node


def escape_errors(substituted: Node, clause: Clause) -> Iterator[Fault]:
    """Yields a fault for each escape, such as `{INK red}`, that substitution could not turn into characters."""
    for escape in substituted.walk():
        if escape.kind != Kind.ESCAPE:
            continue
        variable = next((parameter for parameter in escape.args if parameter.kind == Kind.VARIABLE), None)
        if variable:
            name = clause.written(variable)
            hint = f"a variable needs an item of its own, as in {escape.text} {name};"
            yield Fault(clause.place_of(variable), f"{name} is not a CONST", hint)
        else:
            hint = "it takes whole numbers from 0 to 255, but 13, 14 and 34 would break the line"
            yield Fault(clause.place_of(escape), f"these values do not suit {{{escape.text}}}", hint)


def _folded_with_mod(node: Node) -> Node:
    """Folds a node of a CONST's value. Unlike `Constants.evaluate`, it also expands MOD.

    The value is substituted after the lowering has expanded the program's MODs, so it must have none left. Repeating
    the operands is safe, because a CONST's operands are constant.
    """
    if node.kind == Kind.MOD:
        node = remainder(node.left, node.right).rewrite(folded)
    return folded(node)


def _control_bytes(escape: Node) -> bytes | None:
    """Returns the control code and parameters that an escape stands for, or None if its values do not suit it."""
    values = [whole_within(parameter, range(1 << 16)) for parameter in escape.args]
    text = f"{{{escape.text} {','.join(map(str, values))}}}"
    if not is_escape(text):
        return None
    data = read_literal(text)
    return None if breaks_the_line(data) else data
