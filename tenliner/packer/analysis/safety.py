"""Answers "can this be evaluated here?" for every pass that moves, copies or drops an expression.

Evaluating an expression where the program did not is speculation. It is safe if the expression can neither stop the
program with a report nor have an effect. By the same test an evaluation can be left out.
"""

from collections.abc import Collection

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import OUTSIDE, FlowGraph
from tenliner.packer.analysis.definite_assignment import DefiniteAssignment
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.error_order import may_go_ahead
from tenliner.packer.analysis.facts import Facts
from tenliner.packer.analysis.overflow import may_overflow
from tenliner.packer.analysis.ranges import ANY, Bounds, Ranges
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import value, whole_within
from tenliner.packer.ir.operands import subexpressions
from tenliner.packer.ir.printer import NOT_VALUES
from tenliner.packer.ir.properties import CLOBBERS_VARIABLES, EVALUATES_FIRST, OBSERVABLE, TOTAL, is_pure

# The least and the most that each operand may be.
_Domain = list[tuple[int, int]]
_DOMAINS: dict[Kind, _Domain] = {
    Kind.CHR: [(0, 255)],
    Kind.ATTR: [(0, 23), (0, 31)],
    Kind.POINT: [(0, 255), (0, 175)],
}
_SIZES = range(1, 1 << 16)


class Safety:
    """Each question is about the moment just before the statement at `index`, and may take two further arguments.

    `changed` are variables that the caller will have set by then, to values of which nothing is known.
    `read` are variables that are read there in any case, so that the lack of one gives the same report as before.
    """

    def __init__(self, code: Code) -> None:
        self._code = code
        self._effects = code.ask(Effects)
        self._dims: dict[Symbol, list[Node]] = {}
        for statement in code.statements:
            if statement.kind == Kind.DIM:
                self._dims.setdefault(statement.node.target.symbol, []).append(statement.node.target)
        self._has_unseen_arrays = bool(code.saved_variables) or any(
            statement.kind == Kind.LOAD for statement in code.statements
        )

    def can_speculate(
        self, node: Node, index: int, changed: Collection[Symbol] = (), read: Collection[Symbol] = ()
    ) -> bool:
        """Whether the expression cannot fail there, and only variables decide its value."""
        return self._effects.is_pure(node) and self.cannot_fail(node, index, changed, read)

    def cannot_fail(
        self, node: Node, index: int, changed: Collection[Symbol] = (), read: Collection[Symbol] = ()
    ) -> bool:
        """Whether evaluating the expression there has no effect and gives no report. It may read the screen."""
        if node.kind == Kind.VARIABLE:
            return self._has_a_value(node.symbol, index, (*changed, *read))
        if self._is_defined(node, index, changed) and all(
            self.cannot_fail(operand, index, changed, read) for operand in node.args
        ):
            return True
        is_unchanged = not any(symbol in changed for symbol in symbols_in(node))
        return is_unchanged and node.kind not in NOT_VALUES and is_pure(node) and self._is_known_to_work(node, index)

    def is_total(self, node: Node, index: int, assigned: Collection[Symbol] = (), is_only_moved: bool = False) -> bool:
        """Whether the expression is pure, and cannot fail whatever values its variables have.

        It then needs nothing that is known only at this statement, so it may be evaluated wherever those variables
        exist. The caller vouches for those that are `assigned`. `is_only_moved` is as for `may_overflow`.
        """
        if node.kind == Kind.VARIABLE:
            is_set = self._code.ask(DefiniteAssignment).is_assigned(node.symbol, index)
            return node.symbol in assigned or (is_set and node.symbol not in self._effects.dimensioned)
        if node.kind == Kind.DIVIDE and self._is_defined(node, index, ()):
            return self.is_total(node.left, index, assigned, is_only_moved)
        if node.kind not in TOTAL or not all(self.is_total(arg, index, assigned, is_only_moved) for arg in node.args):
            return False
        return not may_overflow(node, self._code, is_only_moved)

    def can_speculate_statement(self, statement: Node, index: int, changed: Collection[Symbol] = ()) -> bool:
        """Whether it is a mark, or only tests or sets a simple variable with an expression that can be speculated."""
        if statement.kind == Kind.LET and statement.target.kind == Kind.VARIABLE:
            symbol = statement.target.symbol
            is_simple = symbol not in self._code.bulky and symbol not in self._effects.dimensioned
            return is_simple and self.can_speculate(statement.value, index, changed)
        if statement.kind == Kind.UNLESS:
            return self.can_speculate(statement.condition, index, changed)
        return statement.kind == Kind.MARK

    def can_evaluate_first(self, part: Node, statement: Node, index: int) -> bool:
        """Whether a pure part of a statement may be evaluated just before that statement.

        It may be even if it can fail, as long as the statement would have failed with the same report before anything
        could be noticed.
        """
        first = statement if statement.kind in EVALUATES_FIRST else None
        if statement.kind == Kind.PRINT and statement.args:
            first = statement.args[0]
        is_unnoticed = first and part in first.walk() and self._effects.kinds(first).isdisjoint(OBSERVABLE)
        if first and is_unnoticed and may_go_ahead(part, first, self._code):
            return True
        return self.cannot_fail(part, index)

    def array_sizes(self, array: Symbol) -> list[int]:
        """Returns the sizes that every DIM gives an array, with 0 for one that is no constant. Empty if they differ."""
        shapes = {tuple(_sizes_of(dim)) for dim in self._dims.get(array, ())}
        return list(shapes.pop()) if len(shapes) == 1 and not self._has_unseen_arrays else []

    def _has_a_value(self, symbol: Symbol, index: int, given: Collection[Symbol]) -> bool:
        # A string array of several dimensions has no value as a whole.
        if symbol in self._effects.dimensioned and len(self.array_sizes(symbol)) != 1:
            return False
        return symbol in given or self._code.ask(DefiniteAssignment).exists(symbol, index)

    def _is_defined(self, node: Node, index: int, changed: Collection[Symbol]) -> bool:
        """Whether this one operation has a result for the operands that it can be given."""
        if node.kind in TOTAL:
            return not may_overflow(node, self._code)
        if node.kind == Kind.DIVIDE:
            return abs(value(node.right) or 0) >= 1
        if node.kind == Kind.SLICE:
            text, subscript = node.args
            return text.kind == Kind.STRING and self._are_within([subscript], [(1, len(text.data))], index, changed)
        if node.kind == Kind.ELEMENT:
            sizes = self.sizes_at(node.symbol, index)
            is_complete = len(node.args) == len(sizes) or (node.is_string and len(node.args) == len(sizes) - 1)
            return is_complete and self._are_within(node.args, [(1, size) for size in sizes], index, changed)
        return node.kind in _DOMAINS and self._are_within(node.args, _DOMAINS[node.kind], index, changed)

    def sizes_at(self, array: Symbol, index: int) -> list[int]:
        """Returns the sizes of an array that is sure to exist, or nothing."""
        if array not in self._dims:
            return []
        for fact in self._code.ask(Facts).about(array, index):
            if fact.kind == Kind.DIM:
                return _sizes_of(fact.target)
        # A string that was named may be a simple one that has not been dimensioned yet.
        exists = not array.is_string and self._code.ask(DefiniteAssignment).exists(array, index)
        return self.array_sizes(array) if exists else []

    def _are_within(self, nodes: Collection[Node], domain: _Domain, index: int, changed: Collection[Symbol]) -> bool:
        known = self._code.ask(Ranges).at(index, *nodes).known
        bounds = Bounds({**known, **dict.fromkeys(changed, ANY)})
        ranges = map(bounds.of, nodes)
        return all(low <= found.low <= found.high <= high for found, (low, high) in zip(ranges, domain, strict=False))

    def _is_known_to_work(self, node: Node, index: int) -> bool:
        """Whether the only way to this statement has evaluated the expression, with its variables as they are now."""
        flow = self._code.ask(FlowGraph)
        needed = symbols_in(node)
        while True:
            sources = flow.predecessors(index)
            # Only a jump forwards is followed back, so that the walk ends.
            if len(set(sources)) != 1 or not OUTSIDE < sources[0] < index:
                return False
            index = sources[0]
            earlier = flow.nodes[index]
            if earlier.kind == Kind.GO_SUB or earlier.kind in CLOBBERS_VARIABLES:
                return False
            if not self._effects.writes(earlier).isdisjoint(needed):
                return False
            if node in subexpressions(earlier):
                return True


def _sizes_of(array: Node) -> list[int]:
    return [whole_within(size, _SIZES) or 0 for size in array.args]
