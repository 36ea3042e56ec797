"""Lowers expressions: hoists out of a statement whatever an expression of BASIC cannot do.

That is the call of a FUNCTION that is a subroutine, a MOD whose operands cannot be repeated, and an operand that would
*leak*: leave an extra value on the ROM's calculator stack, as SCREEN$ and some STR$ do. Operands that have already
been passed are stored in temporaries where necessary, so that each is still evaluated once, from left to right.
"""

from collections.abc import Container, Iterable, Sequence

from tenliner.basic.stack_fault import exposed_operands
from tenliner.basic.tree.kinds import COLOUR_KINDS, VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import is_assignable, symbols_in
from tenliner.language.lowering.draft_analysis import DraftAnalysis
from tenliner.language.semantics.routines import Routines, RoutineSummary, result_of
from tenliner.language.semantics.scopes import routine_label, scoped
from tenliner.language.semantics.tile_counts import TileCounts
from tenliner.language.syntax.remainders import may_repeat, remainder
from tenliner.language.syntax.tree import Clause
from tenliner.packer.ir.building import Namer, jump, localised, make
from tenliner.packer.ir.code import with_own_parameters
from tenliner.packer.ir.printer import NOT_VALUES, expression_size
from tenliner.packer.ir.properties import IMPURE
from tenliner.packer.ir.table_forms import Table, forms_of
from tenliner.packer.ir.tables import shortest_lookup

# An expression that has none of these needs no lowering.
_MAY_NEED_LOWERING = frozenset((Kind.CALL, Kind.MOD, Kind.SCREEN, Kind.STR, Kind.FN, Kind.COUNT_MAP))
# These may read variables that their trees do not name.
_READING_ANYTHING = VALS | {Kind.FN}
# What these give may depend on what has been printed.
READING_THE_SCREEN = _READING_ANYTHING | {Kind.SCREEN, Kind.ATTR, Kind.POINT, Kind.PEEK, Kind.USR}
# After one of these, any variable may have changed.
_WRITING_ANYTHING = frozenset((Kind.GO_SUB, Kind.GO_TO, Kind.CLEAR, Kind.LOAD))
# After one of these, an impure expression such as RND, INKEY$ or ATTR may give another value.
_CHANGING_THE_MACHINE = frozenset(
    (
        *(Kind.PRINT, Kind.LPRINT, Kind.CLS, Kind.INPUT, Kind.PLOT, Kind.DRAW, Kind.CIRCLE, *COLOUR_KINDS),
        *(Kind.POKE, Kind.OUT, Kind.RANDOMIZE, Kind.BEEP, Kind.PAUSE, Kind.STOP, Kind.END),
        *_WRITING_ANYTHING,
        *READING_THE_SCREEN,
        *IMPURE,
    )
)
# The ROM evaluates the items of these where they stand, or in turn with what they set, so nothing can be hoisted.
_EVALUATED_IN_PLACE = (Kind.DATA, Kind.READ, Kind.INPUT)


class ExpressionLowerer:
    """Each method appends to `before` the statements that must run first. The draft is made with no `analysis`."""

    def __init__(self, routines: Routines, counts: TileCounts, analysis: DraftAnalysis | None) -> None:
        self.analysis = analysis
        self.namer = Namer(Purpose.OPERAND)
        self._routines = routines
        self._counts = counts
        # Maps each temporary to its value in terms of the author's variables.
        self._origins: dict[Symbol, Node] = {}

    def lower_statement(self, node: Node, before: list[Node]) -> Node:
        """Lowers any statement but a PRINT or an LPRINT, which prints.py lowers."""
        if node.kind == Kind.DEF_FN:
            function = with_own_parameters(node)
            body = self._lower_without_statements(function.body, function.parameters, before)
            return node.with_args(*function.parameters, body)
        if node.kind in _EVALUATED_IN_PLACE:
            return self._lower_in_place(node, before)
        if node.kind == Kind.LET:
            return self._lower_let(node, before)
        if node.kind == Kind.FOR:
            counter, *bounds = node.args
            exposed = [index - 1 for index in exposed_operands(node)]
            return node.with_args(counter, *self.lower_in_order(bounds, before, exposed))
        return self.lower(node, before)

    def lower_call(self, head: Clause, arguments: Sequence[Node], before: list[Node]) -> None:
        """`show(1)` → `LET show.n=1: GO SUB show`"""
        values = self.lower_in_order(arguments, before)
        for parameter, value in zip(head.args, values, strict=True):
            before.append(make(Kind.LET, scoped(parameter, head), value))
        before.append(jump(routine_label(head), Kind.GO_SUB))

    def lower(self, node: Node, before: list[Node]) -> Node:
        """Returns the expression of BASIC that has this tree's value once `before` has run."""
        if kinds_in(node).isdisjoint(_MAY_NEED_LOWERING):
            return node
        if node.kind == Kind.MOD:
            return remainder(*self._repeatable(self.lower_in_order(node.args, before), before))
        if node.kind == Kind.COUNT_MAP:
            return self._lower_count(node, before)
        if node.kind != Kind.CALL:
            return node.with_args(*self.lower_in_order(node.args, before, exposed_operands(node)))
        if node.symbol.name not in self._routines.formulas:
            head = self._routines.heads[node.symbol.name]
            self.lower_call(head, node.args, before)
            return result_of(head)
        arguments = self.lower_in_order(node.args, before)
        if self._routines.overwrites_its_arguments(node):
            arguments = self._repeatable(arguments, before)
        return Node(Kind.FN, tuple(arguments), node.symbol)

    def lower_in_order(self, operands: Iterable[Node], before: list[Node], exposed: Container[int] = ()) -> list[Node]:
        """Lowers operands from left to right. `exposed` are the indices of those whose leak would do harm."""
        values: list[Node] = []
        for index, operand in enumerate(operands):
            hoisted: list[Node] = []
            value = self.lower(operand, hoisted)
            if index in exposed and self._leaks(value):
                value = self.store(value, hoisted)
            if hoisted:
                effects = self.effects_of(hoisted)
                values = [self.preserve(earlier, effects, before) for earlier in values]
            before += hoisted
            values.append(value)
        return values

    def store(self, value: Node, before: list[Node]) -> Node:
        """Assigns the value to a new temporary, and returns the temporary."""
        temporary = self.namer.variable(value.is_string)
        self.record_origin(temporary, value)
        before.append(make(Kind.LET, temporary, value))
        return temporary

    def record_origin(self, temporary: Node, value: Node) -> None:
        self._origins[temporary.symbol] = self.without_temporaries(value)

    def without_temporaries(self, node: Node) -> Node:
        """Puts their values in place of the temporaries, which the draft does not have."""
        return node.rewrite(lambda part: self._origins.get(part.symbol, part))

    def effects_of(self, nodes: Iterable[Node]) -> RoutineSummary:
        """Returns what these lowered statements or expressions may do, with all the routines that they call."""
        effects = RoutineSummary()
        for node in nodes:
            if node.kind == Kind.GO_SUB:
                effects.include(self._routines.summary(node.operand.label.name))
                continue
            for part in node.walk():
                if part.kind == Kind.FN and part.symbol.name in self._routines.formulas:
                    effects.include(self._routines.summary(part.symbol.name))
                else:
                    effects.kinds.add(part.kind)
        return effects

    def preserve(self, operand: Node, later: RoutineSummary, before: list[Node]) -> Node:
        """Stores an operand if code with the effects `later` could change its value, and returns what stands for it."""
        if operand.kind in NOT_VALUES:
            return operand.with_args(*(self.preserve(part, later, before) for part in operand.args))
        return self.store(operand, before) if _is_affected(operand, later) else operand

    def may_change(self, operand: Node, later: RoutineSummary) -> bool:
        """Tells whether evaluating the operand again, after code with the effects `later`, could give another value."""
        return not may_repeat(operand) or _is_affected(operand, later)

    def _lower_count(self, node: Node, before: list[Node]) -> Node:
        """`COUNT MAP m(level) OF "."` → `CODE "xyz"(level)`, which stops the program if there is no such level"""
        constant = self._counts.folded(node)
        if constant is not node:
            return constant
        counts = self._counts.by_level(node)
        (level,) = self.lower_in_order([node.left], before, exposed=[0])
        forms = list(forms_of(Table((len(counts),), tuple(map(float, counts))), "stored"))
        if any(form.acts_as_the_array for form in forms):
            forms = [form for form in forms if form.acts_as_the_array]
        else:
            level = self.store(shortest_lookup(range(1, len(counts) + 1), level), before)
        return min((form.at([level]) for form in forms), key=expression_size)

    def _leaks(self, node: Node) -> bool:
        if self.analysis is None or kinds_in(node).isdisjoint(_MAY_NEED_LOWERING):
            return False
        # A temporary no longer leaks, but STR$ of a temporary may.
        known = node.rewrite(lambda part: self.without_temporaries(part) if part.kind == Kind.STR else part)
        return self.analysis.leaks(known)

    def _repeatable(self, values: Iterable[Node], before: list[Node]) -> list[Node]:
        return [value if may_repeat(value) else self.store(value, before) for value in values]

    def _lower_in_place(self, node: Node, before: list[Node]) -> Node:
        """Lowers a DATA, a READ or an INPUT, or one of its items."""
        if node.kind == Kind.AT:
            return self.lower(node, before)
        if node.kind in _EVALUATED_IN_PLACE or node.kind in NOT_VALUES or is_assignable(node):
            return node.with_args(*(self._lower_in_place(arg, before) for arg in node.args))
        return self._lower_without_statements(node, (), before)

    def _lower_without_statements(self, node: Node, parameters: Sequence[Node], before: list[Node]) -> Node:
        """`1+CODE SCREEN$(y,x)` → `FN g(y,x,CODE SCREEN$(y,x))`, with `DEF FN g(y,x,t)=1+t` added to `before`.

        The ROM takes each argument off the stack, so a function's parameter can do the work of a temporary.
        `parameters` are those of the DEF FN that the expression is in, which must be passed on.
        """
        lets: list[Node] = []
        result = self.lower(node, lets)
        while lets:
            let = lets.pop()
            in_scope = (*parameters, *(earlier.target for earlier in lets))
            passed = [variable for variable in in_scope if variable.symbol in symbols_in(result)]
            name = self.namer.symbol(result.is_string, Space.FUNCTION)
            function = Node(Kind.DEF_FN, (*passed, let.target, result), name)
            before.append(localised(function, name, [parameter.symbol for parameter in function.parameters]))
            result = Node(Kind.FN, (*passed, let.value), name)
        return result

    def _lower_let(self, let: Node, before: list[Node]) -> Node:
        target = self.lower(let.target, before)
        value = let.value
        if value.args and value.left.kind == Kind.ITSELF:
            # In `a(RND*9) += 1` the target is written twice, so its impure subscripts are evaluated first.
            any_change = RoutineSummary(kinds=set(_CHANGING_THE_MACHINE - _WRITING_ANYTHING))
            target = self._preserve_subscripts(target, any_change, before)
            value = value.with_args(target, value.right)
        hoisted: list[Node] = []
        value = self.lower(value, hoisted)
        if hoisted:
            target = self._preserve_subscripts(target, self.effects_of(hoisted), before)
        before += hoisted
        return let.with_args(target, value)

    def _preserve_subscripts(self, target: Node, later: RoutineSummary, before: list[Node]) -> Node:
        if target.kind != Kind.SLICE:
            return target.with_args(*(self.preserve(subscript, later, before) for subscript in target.args))
        whole, bounds = target.args
        return target.with_args(self._preserve_subscripts(whole, later, before), self.preserve(bounds, later, before))


def _is_affected(operand: Node, later: RoutineSummary) -> bool:
    """Tells whether code with the effects `later` may change something that the operand reads."""
    kinds = kinds_in(operand)
    symbols = symbols_in(operand)
    if kinds & _READING_ANYTHING or not later.writes.isdisjoint(symbols):
        return True
    if symbols and later.kinds & _WRITING_ANYTHING:
        return True
    return bool(kinds & IMPURE and later.kinds & _CHANGING_THE_MACHINE)
