"""Recognises the forms in which a stored program jumps, and finds where each leads.

`packer/layout/__init__.py` describes the forms. A FOR is taken for one only if its counter is the layout's.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from emulator_shim.tracing.stopwatch import Position
from tenliner.basic.sysvars import NEWPPC, NSPPC
from tenliner.basic.tree.kinds import SUMS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.ir.constants import value, whole_within
from tenliner.packer.layout.forms import PLACES_A_LINE
from tenliner.workbench.debugging.statements import StatementTable

# The position of a jump past the last line, which ends the program.
END: Position = (10_000, 1)
_WORDS = range(1 << 16)


class Form(Enum):
    """What a statement is to the flow of control. The comments say what a `Jump` of that form has."""

    IF = auto()  # the condition, and the next line
    GO_TO = auto()  # the target
    TWO_WAY = auto()  # the condition, and the targets for when it holds and for when it does not
    CALL = auto()  # the subroutine
    GUARD = auto()  # the NEXT to which the FOR may skip
    ELSE = auto()  # the same
    SKIP = auto()  # the NEXT to which the FOR always skips
    JOIN = auto()  # the FORs that skip to this NEXT
    LOOP_HEAD = auto()  # the NEXTs that come back here
    LOOP_BACK = auto()  # the FOR
    UNTIL_TEST = auto()  # the condition, which the LET keeps for the following NEXT
    UNTIL = auto()  # the condition, and the FOR
    FOR = auto()  # the NEXT to which a real loop of no turns skips
    NEXT = auto()  # the FORs that may have started the real loop, if they are known
    POKED_LINE = auto()
    POKED_JUMP = auto()  # the target, if it is known
    POKED_TEST = auto()  # the condition on which it does not jump, and the target
    TRAMPOLINE_PLACE = auto()  # the subroutine
    TRAMPOLINE_CALL = auto()  # the subroutine
    TRAMPOLINE = auto()


class Jump(NamedTuple):
    form: Form
    targets: tuple[Position, ...] = ()
    condition: Node | None = None


class JumpFinder:
    """`nodes` are the trees of the table's statements in their order, with the purpose of each variable."""

    def __init__(self, statements: StatementTable, nodes: Sequence[Node]) -> None:
        self._document = statements.document
        self._positions = list(statements.by_position)
        self._infos = list(statements.by_position.values())
        self._nodes = nodes
        self._fors = [index for index, node in enumerate(nodes) if node.kind == Kind.FOR]
        self._nexts = [index for index, node in enumerate(nodes) if node.kind == Kind.NEXT]
        self._skips = {index: self._next_after(index) for index in self._fors}

    def start_of(self, line: float) -> Position:
        """Returns the first statement of this line, or of the first line after it."""
        return next(((stored.number, 1) for stored in self._document.program.lines if stored.number >= line), END)

    def at(self, index: int) -> Jump | None:
        node = self._nodes[index]
        line, _ = self._positions[index]
        match node.kind:
            case Kind.IF:
                return Jump(Form.IF, (self.start_of(line + 1),), node.condition)
            case Kind.GO_TO:
                return self._go_to(node.operand)
            case Kind.GO_SUB:
                return self._call(index)
            case Kind.FOR:
                return self._for(index)
            case Kind.NEXT:
                return self._next(index)
            case Kind.POKE:
                return self._poke(index)
            case Kind.LET if node.target.symbol.purpose == Purpose.LOOP:
                return Jump(Form.UNTIL_TEST, condition=node.value)
            case Kind.LET if node.target.symbol.purpose == Purpose.TRAMPOLINE:
                line, statement = divmod(int(value(node.value) or 0), PLACES_A_LINE)
                return Jump(Form.TRAMPOLINE_PLACE, ((line, statement),))
        return None

    def _go_to(self, target: Node) -> Jump | None:
        line = value(target)
        if line is not None:
            return Jump(Form.GO_TO, (self.start_of(line),))
        if target.kind not in SUMS:
            return None
        base = value(target.left)
        split = _split_prefix(target.right, Kind.AND)
        if base is None or not split:
            return None
        distance, condition = split
        other = base + distance if target.kind == Kind.ADD else base - distance
        return Jump(Form.TWO_WAY, (self.start_of(other), self.start_of(base)), condition)

    def _call(self, index: int) -> Jump | None:
        before = self._jump_before(index, Kind.LET)
        if before and before.form == Form.TRAMPOLINE_PLACE:
            return Jump(Form.TRAMPOLINE_CALL, before.targets)
        line = value(self._nodes[index].operand)
        return None if line is None else Jump(Form.CALL, (self.start_of(line),))

    def _jump_before(self, index: int, kind: Kind) -> Jump | None:
        return self.at(index - 1) if index and self._nodes[index - 1].kind == kind else None

    def _next_after(self, index: int) -> int | None:
        """Returns the NEXT that the ROM finds when this FOR skips: the first after it that has the same letter."""
        letter = self._infos[index].node.target
        return next(
            (other for other in self._nexts if other > index and self._infos[other].node.target == letter), None
        )

    def _for(self, index: int) -> Jump:
        counter, start, limit, *_ = self._nodes[index].args
        purpose = counter.symbol.purpose
        if purpose == Purpose.LOOP:
            return Jump(
                Form.LOOP_HEAD, self._places([end for end in self._nexts if self._nodes[end].target == counter])
            )
        landing = self._skips[index]
        targets = self._places([] if landing is None else [landing])
        if purpose not in (Purpose.GUARD, Purpose.ELSE):
            return Jump(Form.FOR, targets)
        if start.symbol.purpose == Purpose.ELSE:
            return Jump(Form.ELSE, targets)
        return Jump(Form.SKIP if (value(start), value(limit)) == (1, 0) else Form.GUARD, targets)

    def _next(self, index: int) -> Jump:
        counter = self._nodes[index].target
        if counter.symbol.purpose in (Purpose.GUARD, Purpose.ELSE):
            return Jump(Form.JOIN, self._places([head for head in self._fors if self._skips[head] == index]))
        if counter.symbol.purpose != Purpose.LOOP:
            return Jump(Form.NEXT, self._places(self._heads_of(index)))
        heads = self._places([head for head in self._fors if self._nodes[head].target == counter])
        before = self._jump_before(index, Kind.LET)
        if before and before.form == Form.UNTIL_TEST:
            return Jump(Form.UNTIL, heads, before.condition)
        return Jump(Form.LOOP_BACK, heads)

    def _heads_of(self, index: int) -> list[int]:
        """Returns the FORs of a real loop's NEXT. A source's loops nest, so there the nearest before it is taken."""
        counter = self._infos[index].uses[0].mention
        heads = []
        for head in self._fors:
            other = self._infos[head].uses[0].mention
            if (other.stored, other.symbol) == (counter.stored, counter.symbol):
                heads.append(head)
        if len(heads) < 2:
            return heads
        if not self._document.source:
            return []
        end = self._infos[index].place
        starts = {}
        for head in heads:
            place = self._infos[head].place
            if place.file == end.file and (place.line, place.column) <= (end.line, end.column):
                starts[head] = place.line, place.column
        return [head for head, start in starts.items() if start == max(starts.values())]

    def _poke(self, index: int) -> Jump | None:
        node = self._nodes[index]
        address, condition = _split_prefix(node.left, Kind.OR) or (value(node.left), None)
        if address not in (NEWPPC, NSPPC):
            return None
        if any(symbol.purpose == Purpose.TRAMPOLINE for symbol in symbols_in(node)):
            return Jump(Form.TRAMPOLINE)
        if address == NEWPPC:
            return None if condition else Jump(Form.POKED_LINE)
        line = self._poked_line(index)
        statement = whole_within(node.right, range(128))
        targets = []
        if line is not None and statement is not None:
            targets.append((line, statement) if statement else self.start_of(line))
        return Jump(Form.POKED_TEST if condition else Form.POKED_JUMP, tuple(targets), condition)

    def _poked_line(self, index: int) -> int | None:
        """Returns the line of a POKEd jump. The layout leaves out the POKE of a line only for a jump within it."""
        before = self._jump_before(index, Kind.POKE)
        if before and before.form == Form.POKED_LINE:
            return whole_within(self._nodes[index - 1].right, _WORDS)
        line, _ = self._positions[index]
        return line if self._document.is_packed else None

    def _places(self, indices: Sequence[int]) -> tuple[Position, ...]:
        return tuple(self._positions[index] for index in indices)


def _split_prefix(node: Node, operator: Kind) -> tuple[float, Node] | None:
    """Splits `5 AND a AND b` into 5 and `a AND b`, or likewise with OR."""
    if node.kind != operator:
        return None
    if inner := _split_prefix(node.left, operator):
        constant, condition = inner
        return constant, node.with_args(condition, node.right)
    first = value(node.left)
    return None if first is None else (first, node.right)
