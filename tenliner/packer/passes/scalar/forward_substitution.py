"""Forward substitution: removes a variable that is set only once, by writing its value at each of its uses.

A value can be substituted where its LET is available: every path to the use has passed the LET, and has since changed
no variable that the value reads. A value that may fail or have an effect can only move into the very next statement.
"""

from collections import Counter, defaultdict
from functools import cached_property

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.definite_assignment import DefiniteAssignment
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.error_order import may_go_ahead
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import is_literal
from tenliner.packer.ir.copying import substituted, takes_a_value
from tenliner.packer.ir.properties import EVALUATES_FIRST


def substitute_forwards(code: Code, editor: CodeEditor) -> None:
    """`t=x+1: POKE t,0` → `POKE x+1,0`"""
    substitution = _Substitution(code, editor)
    # Going backwards, a chain of LETs folds into its last use in one sweep.
    for index in reversed(substitution.lets):
        substitution.try_to_remove(index)


class _Substitution:
    """One sweep. The analyses are of the code as it was, and the statements are taken as they stand in the editor."""

    def __init__(self, code: Code, editor: CodeEditor) -> None:
        self._code = code
        self._editor = editor
        self._flow = code.ask(FlowGraph)
        self._effects = code.ask(Effects)
        # For each variable, the statements that name it by now.
        self._mentions = {symbol: set(indices) for symbol, indices in self._flow.mentions().items()}
        writes = Counter(symbol for node in self._flow.nodes for symbol in self._effects.writes(node))
        needed = self._effects.shared | self._effects.dimensioned | code.bulky
        temporaries = {symbol for symbol, count in writes.items() if count == 1} - needed
        # The indices of the LETs that may be removed.
        self.lets = [
            index
            for index, node in enumerate(self._flow.nodes)
            if node.kind == Kind.LET and node.target.kind == Kind.VARIABLE and node.target.symbol in temporaries
        ]

    def try_to_remove(self, index: int) -> None:
        let = self._statement(index)
        symbol = let.node.target.symbol
        value = let.node.value
        uses = sorted(self._mentions[symbol] - {index})
        if not uses or symbol in symbols_in(value) or not self._can_substitute(index, uses):
            return
        edit: dict[int | range, list[Statement]] = {index: []}
        for use in uses:
            user = self._statement(use)
            edit[use] = [user.with_node(substituted(user.node, {symbol: value})).with_spans_of(let)]
        if self._editor.replace_if_cheaper(edit):
            for source in symbols_in(value):
                self._mentions[source].discard(index)
                self._mentions[source].update(uses)

    def _statement(self, index: int) -> Statement:
        (statement,) = self._editor.current(index)
        return statement

    def _can_substitute(self, index: int, uses: list[int]) -> bool:
        target, value = self._statement(index).node.args
        if not all(takes_a_value(self._statement(use).node, target.symbol) for use in uses):
            return False
        if is_literal(value):
            return all(self._code.ask(DefiniteAssignment).is_assigned(target.symbol, use) for use in uses)
        if len(uses) == 1 and self._can_move_into_next(index, uses[0]):
            return True
        # The analysis has not followed any variable that an earlier substitution has brought into the value.
        is_as_analysed = set(symbols_in(value)) <= set(symbols_in(self._flow.nodes[index].value))
        if not is_as_analysed or not self._code.ask(Safety).is_total(value, index, is_only_moved=True):
            return False
        return all(self._available[use] >> index & 1 for use in uses)

    def _can_move_into_next(self, index: int, use: int) -> bool:
        """Whether the use runs straight after the LET, and would evaluate the value before anything is noticed."""
        target, value = self._statement(index).node.args
        user = self._statement(use).node
        is_later_in_block = use > index and use in self._flow.block_of(index)
        if user.kind not in EVALUATES_FIRST or not is_later_in_block or self._editor.current(range(index + 1, use)):
            return False
        if not may_go_ahead(value, substituted(user, {target.symbol: value}), self._code):
            return False
        is_used_once = symbols_in(user).count(target.symbol) == 1
        return self._effects.is_pure(value) or (is_used_once and self._effects.is_pure(user))

    @cached_property
    def _available(self) -> list[int]:
        """For each statement, the LETs that are available before it. A LET's bit is at the position of its index."""
        gains = [0] * self._flow.end
        depending_on: dict[Symbol, int] = defaultdict(int)
        for index in self.lets:
            gains[index] = 1 << index
            for source in symbols_in(self._flow.nodes[index].value):
                depending_on[source] |= 1 << index
        return self._flow.solve_forward(gains, self._effects.kill_sets(depending_on)).before
