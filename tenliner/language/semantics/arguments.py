"""Works out the arguments of a call as far as they are constant, for the linker and for the checks of the library."""

from collections.abc import Mapping

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.language.semantics.resolve import Names
from tenliner.language.semantics.scopes import scoped
from tenliner.language.syntax.tree import Clause
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import value

# Formulas within formulas are followed no deeper than this, as each level may double the work.
_DEEPEST = 4


def folded_argument(
    argument: Node, caller: Clause | None, names: Names, known: Mapping[Symbol, Node], depth: int = _DEEPEST
) -> Node:
    """`colour_address(top, 0)` → `22560`. `known` has the values of some of the caller's parameters."""

    def fold(node: Node) -> Node:
        if node.kind == Kind.VARIABLE:
            return known.get(node.symbol, node)
        is_a_formula = node.kind == Kind.CALL and node.symbol.name in names.routines.formulas
        if not (is_a_formula and depth) or None in map(value, node.args):
            return folded(node)
        head = names.routines.heads[node.symbol.name]
        given = {scoped(parameter, head).symbol: arg for parameter, arg in zip(head.args, node.args, strict=True)}
        result = folded_argument(names.routines.formulas[node.symbol.name], head, names, given, depth - 1)
        return node if value(result) is None else result

    return names.constants.substitute(scoped(argument, caller)).rewrite(fold)
