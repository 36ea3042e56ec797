"""Works out which READ takes which item of DATA, by abstract interpretation of the ROM's DATA pointer.

A position counts the items from 0, and the position after the last item means `Out of DATA`. The state is a statement,
the pointer's position, and the turn that each counted loop around the statement is in. Counting the turns keeps a loop
that reads a table from seeming to read on into the next table.
"""

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tenliner.basic.charset import UDG_LETTERS
from tenliner.basic.tree.kinds import SUMS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label
from tenliner.packer.analysis.call_graph import CallGraph
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.loops import CountedLoop, counted_loops
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import whole_within

# The statements that move the pointer. A program that saves itself starts with a fresh pointer when it is loaded.
_MOVING_THE_POINTER = frozenset((Kind.READ, Kind.RESTORE, Kind.RUN, Kind.SAVE))
# The analysis gives up after so many states, as nested loops multiply them.
_MOST_STATES = 20_000
# The ROM counts exactly with these numbers.
_SMALL_INTEGERS = range(-65535, 65536)
# In bytes from the first UDG.
_UDG_OFFSETS = {letter.encode(): 8 * number for number, letter in enumerate(UDG_LETTERS)}


class ReadTarget(NamedTuple):
    """One variable of a READ: the index of the statement, and the variable's index within it."""

    statement: int
    variable: int

    def node_in(self, code: Code) -> Node:
        return code.statements[self.statement].node.args[self.variable]


class DataColumn(NamedTuple):
    """The items that one variable of a READ takes: one for each turn of some nested loops, in their order."""

    # The loops from the outermost in, and how many turns each has.
    loops: tuple[CountedLoop, ...]
    trip_counts: tuple[int, ...]
    positions: tuple[int, ...]


# For each counted loop that control is in, from the outermost in: the index of its FOR, and the turns that it has done.
_Turns = tuple[tuple[int, int], ...]
# The index of a statement, the position of the pointer before it, and the turns.
_State = tuple[int, int, _Turns]


class DataReaders:
    """The results, other than `items` and `marks`, hold only if `is_known`."""

    def __init__(self, code: Code) -> None:
        self.items: list[Node] = []
        # The position at each mark among the DATA.
        self.marks: dict[Label, int] = {}
        for statement in code.data:
            if statement.kind == Kind.MARK:
                self.marks[statement.node.label] = len(self.items)
            else:
                self.items.append(statement.node.operand)
        # For each position, the variables that may take its item.
        self.readers: dict[int, set[ReadTarget]] = defaultdict(set)
        # For each RESTORE, the positions that the pointer may have before it.
        self.before_restore: dict[int, set[int]] = defaultdict(set)
        # For each variable of a READ, the positions that it may take, each with the turns in which it does.
        self._taken: dict[ReadTarget, set[tuple[int, _Turns]]] = defaultdict(set)
        self._flow = code.ask(FlowGraph)
        self._pointer_moves = {index for index, node in enumerate(self._flow.nodes) if node.kind in _MOVING_THE_POINTER}
        # Only these calls are followed. Any other comes back, if at all, with the pointer as it was.
        self._moving_calls = {
            call for call in self._flow.callees if self._pointer_moves & code.ask(CallGraph).called_by([call])
        }
        # The loops whose turns are counted, under the indices of both their FOR and their NEXT.
        self._loops: dict[int, CountedLoop] = {}
        # How many turns each of those loops has unless it is left early, under the index of its FOR.
        self._trip_counts: dict[int, int] = {}
        self._find_reading_loops(code)
        self._next_stops = cache(self._find_next_stops)
        self.is_known = not code.pinned and self._are_restores_direct(code) and self._explore()

    def positions(self, reader: ReadTarget) -> list[int]:
        """Returns the positions that a variable of a READ may take, in their order."""
        return sorted({position for position, _ in self._taken[reader]})

    def column(self, reader: ReadTarget) -> DataColumn | None:
        """Returns the items of a variable, if no other variable takes them and the turns of its loops tell which."""
        taken = self._taken[reader]
        if not taken or any(position == len(self.items) or len(self.readers[position]) > 1 for position, _ in taken):
            return None
        _, any_turns = next(iter(taken))
        enclosing = [loop_start for loop_start, _ in any_turns]
        # An outer loop does not matter if each of its turns reads the same items, so the fewest loops are tried first.
        for ignored in reversed(range(len(enclosing) + 1)):
            loop_starts = enclosing[ignored:]
            trip_counts = tuple(self._trip_counts[loop_start] for loop_start in loop_starts)
            readings = sorted({(turns[ignored:], position) for position, turns in taken})
            distinct_turns = {turns for turns, _ in readings}
            if len(readings) == len(distinct_turns) == math.prod(trip_counts):
                loops = tuple(self._loops[loop_start] for loop_start in loop_starts)
                return DataColumn(loops, trip_counts, tuple(position for _, position in readings))
        return None

    def is_pointer_live_after(self, index: int) -> bool:
        """Whether a READ may use the position that this statement leaves."""
        nodes = self._flow.nodes
        pending = [index]
        seen: set[int] = set()
        while pending:
            stops = {stop for following in self._successors(pending.pop()) for stop in self._next_stops(following)}
            stops -= seen
            if any(nodes[stop].kind == Kind.READ for stop in stops):
                return True
            seen |= stops
            pending += (stop for stop in stops if nodes[stop].kind not in (Kind.RESTORE, Kind.RUN))
        return False

    def _are_restores_direct(self, code: Code) -> bool:
        restores = (statement for statement in code.statements if statement.kind == Kind.RESTORE)
        return all(not restore.is_computed and restore.node.operand.label in self.marks for restore in restores)

    def _find_reading_loops(self, code: Code) -> None:
        """Notes each loop that holds a READ, has a constant trip count, and calls nothing that moves the pointer."""
        for loop in code.ask(counted_loops):
            has_a_read = any(self._flow.nodes[index].kind == Kind.READ for index in loop.body)
            if not has_a_read or not self._moving_calls.isdisjoint(loop.body):
                continue
            if trip_count := _trip_count(loop):
                self._loops[loop.first] = loop
                self._loops[loop.last] = loop
                self._trip_counts[loop.first] = trip_count

    def _successors(self, index: int) -> list[int]:
        """Returns the statements that may run next, stepping over each call that leaves the pointer alone."""
        flow = self._flow
        if flow.nodes[index].kind == Kind.RETURN:
            return [return_site for return_site in flow.next_to_run(index) if return_site - 1 in self._moving_calls]
        return flow.next_to_run(index) if index in self._moving_calls else flow.successors[index]

    def _find_next_stops(self, start: int) -> list[int]:
        """Returns the first statement that changes the state on each path from `start`, which may be `start` itself."""
        if start == self._flow.end:
            return []
        stops = []
        pending = [start]
        seen = {start, self._flow.end}
        while pending:
            index = pending.pop()
            if index in self._pointer_moves or index in self._loops:
                stops.append(index)
                continue
            unseen = set(self._successors(index)) - seen
            seen |= unseen
            pending += unseen
        return stops

    def _explore(self) -> bool:
        """Visits every state that the program can reach. Returns False if there are too many."""
        pending: list[_State] = [(self._flow.entry, 0, ())]
        seen: set[_State] = set()
        while pending and len(seen) < _MOST_STATES:
            index, position, turns = pending.pop()
            for stop in self._next_stops(index):
                # A jump may have left some of the loops on the way.
                open_turns = tuple((start, turn) for start, turn in turns if start < stop <= self._loops[start].last)
                state = (stop, position, open_turns)
                if state not in seen:
                    seen.add(state)
                    pending += self._states_after(*state)
        return not pending

    def _states_after(self, index: int, position: int, turns: _Turns) -> list[_State]:
        node = self._flow.nodes[index]
        if node.kind == Kind.FOR:
            return [(index + 1, position, (*turns, (index, 0)))]
        if node.kind == Kind.NEXT:
            loop_start = self._loops[index].first
            other_turns = dict(turns)
            turns_done = other_turns.pop(loop_start) + 1
            if turns_done < self._trip_counts[loop_start]:
                return [(loop_start + 1, position, (*other_turns.items(), (loop_start, turns_done)))]
            return [(index + 1, position, tuple(other_turns.items()))]
        if node.kind == Kind.READ:
            new_positions = self._positions_after_read(index, position, turns)
        elif node.kind == Kind.RESTORE:
            self.before_restore[index].add(position)
            new_positions = [self.marks[node.operand.label]]
        elif node.kind == Kind.RUN:
            new_positions = [0]
        else:
            # After a SAVE the program goes on, and it also starts afresh when it is loaded.
            new_positions = [0, position]
        return [(following, new, turns) for following in self._successors(index) for new in new_positions]

    def _positions_after_read(self, index: int, position: int, turns: _Turns) -> list[int]:
        """Notes what a READ takes. Returns the position after it, or no position if it stops the program."""
        for variable, target in enumerate(self._flow.nodes[index].args):
            reader = ReadTarget(index, variable)
            self.readers[position].add(reader)
            self._taken[reader].add((position, turns))
            if position == len(self.items) or self.items[position].is_string != target.is_string:
                return []
            position += 1
        return [position]


class _LoopBound(NamedTuple):
    """A constant start or limit of a FOR."""

    # Whether the offset counts from the first UDG, as in `FOR n=USR "a" TO USR "c"+7`, rather than from 0.
    is_udg_address: bool
    offset: int


def _trip_count(loop: CountedLoop) -> int | None:
    """Returns the number of turns of a loop whose bounds and step are constant."""
    start = _loop_bound(loop.start)
    limit = _loop_bound(loop.limit)
    step = whole_within(loop.step, _SMALL_INTEGERS)
    if not (start and limit and step) or start.is_udg_address != limit.is_udg_address:
        return None
    return len(range(start.offset, limit.offset + (1 if step > 0 else -1), step))


def _loop_bound(node: Node) -> _LoopBound | None:
    whole = whole_within(node, _SMALL_INTEGERS)
    if whole is not None:
        return _LoopBound(is_udg_address=False, offset=whole)
    if node.kind == Kind.USR and node.operand.kind == Kind.STRING:
        offset = _UDG_OFFSETS.get(node.operand.data.upper())
        return None if offset is None else _LoopBound(is_udg_address=True, offset=offset)
    if node.kind not in SUMS:
        return None
    base = _loop_bound(node.left)
    amount = whole_within(node.right, _SMALL_INTEGERS)
    if not base or amount is None:
        return None
    return base._replace(offset=base.offset + amount if node.kind == Kind.ADD else base.offset - amount)
