"""Whole-program analyses for the lowering, which are run on a draft of the code.

In the draft, pictures have no characters yet, and each use of a MAP is a few statements that stand for its routine.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, reduce

from tenliner.basic.charset import CONTROL_CODES, CONTROLS
from tenliner.basic.sysvars import DF_CC
from tenliner.basic.tree.kinds import COLOUR_KINDS, TRANSFERS, VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Label, Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.language.lowering.loop_counters import CounterRanges
from tenliner.language.semantics.constants import Constants
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.loops import counted_loops, is_delay, jump_loops
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.print_state import PrintState, PrintStates
from tenliner.packer.analysis.ranges import Bounds, Ranges
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.ir.building import make, variable
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import ZERO, number

# DF CC and S POSN hold the print position, and P FLAG the permanent OVER and INVERSE.
_POSITION_VARIABLES = range(DF_CC, DF_CC + 6)
_P_FLAG = number(23697)
_SETTING_THE_POSITION = (Kind.CLS, Kind.CLEAR, Kind.RUN)
_USING_THE_POSITION = frozenset((Kind.PRINT, Kind.INPUT, Kind.LIST, Kind.MERGE, Kind.STOP, Kind.END, *TRANSFERS, *VALS))


class DraftAnalysis:
    """Answers questions about trees whose constants are not yet substituted. Each analysis runs on demand."""

    def __init__(self, make_draft: Callable[[], Code], constants: Constants) -> None:
        self._make_draft = make_draft
        self._constants = constants

    @cached_property
    def draft(self) -> Code:
        return self._make_draft()

    def with_leaking_constants(self, node: Node) -> Node:
        """Substitutes the constants that hold a STR$, so that the lowering can see whether they leak."""
        values = self._constants.values
        leaking = {symbol for symbol in symbols_in(node) if symbol in values and Kind.STR in kinds_in(values[symbol])}
        if not leaking:
            return node
        return node.rewrite(lambda part: self._constants.substitute(part) if part.symbol in leaking else part)

    def literal(self, text: Node) -> bytes | None:
        """Returns a constant string's bytes, without those of any pictures."""
        text = self._constants.evaluate(text)
        if text.kind not in (Kind.STRING, Kind.PICTURED):
            return None
        return b"".join(part.data for part in text.walk())

    def may_hold_controls(self, text: Node) -> bool:
        """Tells whether a string may hold a colour, AT or TAB control."""
        return not self.draft.ask(StringContents).of(self._constants.substitute(text)).isdisjoint(CONTROLS)

    def with_indirect_kinds(self, kinds: Collection[Kind]) -> set[Kind]:
        """Adds the kinds of node that an FN or a READ among these may evaluate, in any DEF FN or item of DATA."""
        found = set(kinds)
        if Kind.READ in found:
            found.update(*(kinds_in(item.node) for item in self.draft.data if item.kind == Kind.DATA))
        if Kind.FN in found:
            found.update(*(kinds_in(function.node.body) for function in self.draft.functions))
        return found

    def has_delay_loop(self, routines: Iterable[str]) -> bool:
        """Tells whether one of the routines with these names has a loop that does nothing but take time."""
        flow = self.draft.ask(FlowGraph)
        labels = (Label(name, Purpose.SUB) for name in routines)
        bodies = flow.reach((flow.marks[label] for label in labels if label in flow.marks), into_calls=False)
        loops = [*(loop.span for loop in self.draft.ask(counted_loops)), *self.draft.ask(jump_loops)]
        return any(loop.start in bodies and is_delay(self.draft, loop) for loop in loops)

    def leaks(self, node: Node) -> bool:
        """Tells whether evaluating this tree may leave an extra value on the ROM's calculator stack."""
        if kinds_in(node).isdisjoint((Kind.SCREEN, Kind.STR, Kind.FN)):
            return False
        if Kind.FN in kinds_in(node) and any(part.symbol in self._leaking_functions for part in node.walk()):
            return True
        return self._leaks_by_itself(self._constants.substitute(node))

    def _leaks_by_itself(self, node: Node) -> bool:
        """SCREEN$ always leaks, and STR$ leaks for a fraction between -1 and 1."""
        if Kind.SCREEN in kinds_in(node):
            return True
        operands = (self._bounds.of(part.operand) for part in node.walk() if part.kind == Kind.STR)
        return any(not operand.whole and operand.low < 1 and operand.high > -1 for operand in operands)

    @cached_property
    def _leaking_functions(self) -> set[Symbol]:
        effects = self.draft.ask(Effects)
        functions = [function.node for function in self.draft.functions]
        direct = {function.symbol for function in functions if self._leaks_by_itself(function)}
        return direct | {function.symbol for function in functions if direct & effects.reads(function.body)}

    @cached_property
    def _bounds(self) -> Bounds:
        """The ranges that hold anywhere. `Ranges` does not follow a DEF FN's arguments, so each is given a LET."""
        start, *statements = self.draft.statements
        passing = []
        for symbol, arguments in self.draft.ask(Origins).given.items():
            if not symbol.is_function_parameter:
                continue
            for argument in arguments:
                # The CLEAR keeps one LET from being taken as a fact at the next.
                passing += [make(Kind.LET, variable(symbol), argument), make(Kind.CLEAR)]
        return self.draft.with_statements([start, *map(start.with_node, passing), *statements]).ask(Ranges)

    def is_whole(self, node: Node) -> bool:
        """Tells whether an expression always gives a whole number."""
        return self._bounds.of(self._constants.substitute(node)).whole

    def is_always_within(self, target: Node, allowed: range) -> bool:
        """Tells whether each LET of this variable is sure to give it a whole number in the range."""
        code = self.draft.ask(split_variables)
        for index, statement in enumerate(self.draft.statements):
            if statement.kind == Kind.LET and statement.node.target == target:
                values = code.ask(CounterRanges).of(code.statements[index].node.value, index)
                if not values.whole or values.low < allowed.start or values.high >= allowed.stop:
                    return False
        return True

    def is_position_used_after(self, first_item: Node) -> bool:
        """Tells whether anything may depend on the position that is left by a PRINT which starts with this item."""
        flow = self.draft.ask(FlowGraph)
        return any(flow.live_after(index, self._live_positions) for index in self._prints_from(first_item))

    def permanent_colours_at(self, first_item: Node) -> dict[int, int]:
        """Returns, by control code, the permanent colours that are sure at each PRINT which starts with this item."""
        states = []
        for index in self._prints_from(first_item):
            _, state = next(self.draft.ask(PrintStates).items_with_states(index))
            states.append(state or PrintState())
        colours = reduce(PrintState.meet, states).colours if states else ()
        return {code: colour for code, colour in enumerate(colours, CONTROL_CODES["INK"]) if colour is not None}

    def _prints_from(self, first_item: Node) -> list[int]:
        nodes = self.draft.ask(FlowGraph).nodes
        return [index for index, node in enumerate(nodes) if node.args[:1] == (first_item,)]

    @cached_property
    def _live_positions(self) -> list[int]:
        """The liveness of the print position, which is treated as a single variable."""
        flow = self.draft.ask(FlowGraph)
        kills = [int(node.kind in _SETTING_THE_POSITION or _starts_with_at(node)) for node in flow.nodes]
        uses = [
            int((node.kind in _USING_THE_POSITION and not is_set) or self._may_look_at_the_position(node))
            for node, is_set in zip(flow.nodes, kills, strict=True)
        ]
        return flow.solve_backward(uses, kills)

    def _may_look_at_the_position(self, node: Node) -> bool:
        if Kind.FN in kinds_in(node) and Kind.PEEK in self.draft.ask(Effects).kinds(node):
            return True
        addresses = (self._bounds.of(part.operand) for part in node.walk() if part.kind == Kind.PEEK)
        return any(address.low < _POSITION_VARIABLES.stop and address.high >= DF_CC for address in addresses)

    @property
    def may_invert_by_blanks(self) -> bool:
        """Tells whether OVER 1 and INVERSE 1 may both be permanent, so that a blank inverts its cell."""
        return self._switched_on >= {Kind.OVER, Kind.INVERSE}

    @property
    def may_print_over(self) -> bool:
        """Tells whether OVER 1 may be permanent."""
        return Kind.OVER in self._switched_on

    @cached_property
    def _switched_on(self) -> set[Kind]:
        """The kinds of permanent colour that the program may set to something other than 0."""
        nodes = [statement.node for statement in self.draft.statements]
        switched_on = {node.kind for node in nodes if node.kind in COLOUR_KINDS and node.operand != ZERO}
        pokes = (node.args for node in nodes if node.kind == Kind.POKE)
        is_poked = any(address == _P_FLAG for address, _ in pokes)
        return switched_on | {Kind.OVER, Kind.INVERSE} if is_poked else switched_on


def _starts_with_at(statement: Node) -> bool:
    if statement.kind != Kind.PRINT:
        return False
    items = (item for item in statement.args if item.kind not in (*COLOUR_KINDS, Kind.SEMICOLON))
    return next(items, statement).kind == Kind.AT
