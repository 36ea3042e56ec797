"""The control-flow graph of a stored program. A jump to a computed line may lead to any line."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate

from tenliner.basic.sysvars import NEWPPC, NSPPC
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Symbol
from tenliner.contest.checks.outline import Outline, StoredStatement
from tenliner.contest.checks.values import constant

# A point is a statement's index, or the name of a junction. Junctions keep the number of edges linear: for example,
# every RETURN leads to one junction, which leads to the statement after every GO SUB.
Point = int | str
_ANY_LINE = "any line"
_RETURN = "return"


class LineFlow:
    """The graph's edges, as `successors`. The index after the last statement is the program's end."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        # The ROM takes the first line, in memory, whose number is not below the one it wants.
        self._highest = list(accumulate((line.number for line in outline.program.lines), max))
        self._continues = bool(outline.of_kind(Kind.CONTINUE))
        lets = [statement.node for statement in outline.of_kind(Kind.LET)]
        values = ((let.target.symbol, constant(let.value)) for let in lets if let.value.kind == Kind.NUMBER)
        self._jump_addresses = {symbol: address for symbol, address in values if address in (NEWPPC, NSPPC)}
        self.successors: dict[Point, list[Point]] = defaultdict(list)
        self.successors[_ANY_LINE] += outline.line_starts
        # For every GO SUB and FOR, this names the junction through which RETURN or NEXT comes back to it.
        self.way_back: dict[int, str] = {}
        self._nexts: dict[Symbol, list[int]] = defaultdict(list)
        for index, statement in enumerate(outline.statements):
            if statement.node.kind == Kind.NEXT:
                self._nexts[statement.node.target.symbol].append(index)
        for index, statement in enumerate(outline.statements):
            self.successors[index] = self._successors_of(index, statement)

    def start_of(self, number: float) -> int:
        """Returns the index of the statement at which a jump to this line number arrives."""
        return self._outline.line_starts[bisect_left(self._highest, int(number + 0.5))]

    def poked_address(self, statement: StoredStatement) -> float | None:
        """Returns the address of a POKE, if it is a constant or a variable that is given the address of a jump.

        `POKE 23620 OR c,s` has that address unless `c` holds.
        """
        if statement.node.kind != Kind.POKE:
            return None
        address, _ = statement.node.args
        while address.kind == Kind.OR:
            address = address.left
        return self._jump_addresses.get(address.symbol) if address.kind == Kind.VARIABLE else constant(address)

    def reachable(self, *starts: Point) -> set[Point]:
        seen = set(starts)
        pending = list(starts)
        while pending:
            fresh = set(self.successors[pending.pop()]) - seen
            seen |= fresh
            pending += fresh
        return seen

    def _successors_of(self, index: int, statement: StoredStatement) -> list[Point]:
        node = statement.node
        following = index + 1
        if node.kind in (Kind.GO_TO, Kind.GO_SUB, Kind.RUN):
            if node.kind == Kind.GO_SUB:
                self._come_back_after(index, _RETURN)
            target = constant(node.operand) if node.args else 0
            return [_ANY_LINE if target is None else self.start_of(target)]
        if node.kind == Kind.IF:
            starts = self._outline.line_starts
            return [following, starts[bisect_right(starts, index)]]
        if node.kind == Kind.FOR:
            self._come_back_after(index, f"loop {node.target.symbol}")
            return [following, *self._after_skipped_loop(index, statement)]
        if node.kind == Kind.NEXT:
            return [following, f"loop {node.target.symbol}"]
        if node.kind == Kind.RETURN:
            return [_RETURN]
        if node.kind == Kind.NEW or (node.kind == Kind.STOP and not self._continues):
            return []
        if self.poked_address(statement) in (NEWPPC, NEWPPC + 1, NSPPC):
            return [following, _ANY_LINE, *self._likely_poke_target(index)]
        return [following, _ANY_LINE] if node.kind in (Kind.CONTINUE, Kind.REFUSED) else [following]

    def _likely_poke_target(self, index: int) -> list[int]:
        """Returns the statement that a POKE of NSPPC goes to, in the line that has just been POKEd or else its own."""
        statements = self._outline.statements
        poke = statements[index]
        number = constant(poke.node.args[1])
        is_line_poked = index > 0 and self.poked_address(statements[index - 1]) == NEWPPC
        line = constant(statements[index - 1].node.args[1]) if is_line_poked else poke.line.number
        if self.poked_address(poke) != NSPPC or number is None or line is None or number < 1:
            return []
        return [min(self.start_of(line) + round(number) - 1, len(statements))]

    def _come_back_after(self, index: int, junction: str) -> None:
        self.way_back[index] = junction
        self.successors[junction].append(index + 1)

    def _after_skipped_loop(self, index: int, statement: StoredStatement) -> list[int]:
        """Returns where a FOR goes if its loop runs no times, or nothing if the loop is sure to run."""
        counter, start, limit, *written_step = statement.node.args
        first = constant(start)
        last = constant(limit)
        step = constant(written_step[0]) if written_step else 1
        if first is not None and last is not None and step is not None and (last - first) * step > 0:
            return []
        nexts = self._nexts[counter.symbol]
        following = bisect_right(nexts, index)
        return [nexts[following] + 1] if following < len(nexts) else []
