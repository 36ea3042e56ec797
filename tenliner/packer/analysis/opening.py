"""Finds the place for statements that a pass wants to run before all others, and what such a statement would hide."""

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Symbol
from tenliner.packer.analysis.cfg import OUTSIDE, FlowGraph
from tenliner.packer.analysis.constant_paths import ConstantPaths, Constants, agreed
from tenliner.packer.analysis.edge_counts import EdgeCounts
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.ir.building import START
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.properties import CLEARS_VARIABLES

# After one of these statements, the DATA pointer may have moved or the variables may be gone.
_ENDING_THE_OPENING = CLEARS_VARIABLES | {Kind.READ, Kind.RESTORE, Kind.GO_SUB}


def start_of_opening(code: Code) -> int | None:
    """Returns the index at which statements can be put so that they run first, or None if there is no such place."""
    if code.statements[0].node.label != code.start:
        return None
    first = code.statements[1]
    # A label at the very top is the number of the first line.
    if first.kind == Kind.MARK and first.node.label in code.addressed:
        return None
    return 2 if first.kind == Kind.CLEAR else 1


def lasting_opening(code: Code) -> int | None:
    """Returns the start of the opening, if what is set there is still set wherever the program goes."""
    start = start_of_opening(code)
    if start is None or code.is_restarted_elsewhere:
        return None
    return None if any(statement.kind == Kind.CLEAR for statement in code.statements[start:]) else start


def runs_of_opening(code: Code, start: int) -> float:
    """Returns the count for a statement that is put at the start of the opening. A mark has no count to copy."""
    first = code.statements[start]
    return max(code.ask(EdgeCounts).passing(start), 1) if first.kind == Kind.MARK else first.count


def may_add_first_items(code: Code) -> bool:
    """Whether the DATA pointer goes back to the first item only when the program starts afresh from its top."""
    has_restore = any(statement.kind == Kind.RESTORE for statement in code.statements)
    starts_elsewhere = code.start != START or code.is_restarted_elsewhere
    return not (has_restore or starts_elsewhere or code.pinned or code.saved_variables)


def opening_before_data(code: Code) -> list[int]:
    """Returns the statements that run exactly once, up to the first that may call, READ or clear the variables."""
    flow = code.ask(FlowGraph)
    opening = []
    # The statements before this index lie within a loop, or may be jumped over.
    conditional_until = 0
    for index, node in enumerate(flow.nodes):
        sources = flow.predecessors(index)
        restarts = [source for source in sources if source == OUTSIDE or flow.nodes[source].kind == Kind.RUN]
        if index > 0 and restarts:
            break
        for source in sources:
            if source >= index and source not in restarts:
                conditional_until = max(conditional_until, source + 1)
        if index >= conditional_until:
            opening.append(index)
        if node.kind in _ENDING_THE_OPENING:
            break
        conditional_until = max([conditional_until, *flow.successors[index]])
    return opening


def is_set_before_it_is_read(code: Code, symbol: Symbol, start: int) -> bool:
    """Whether every path from a statement sets a variable before it reads it.

    Unlike liveness, this propagates constants along the way. So it sees that a shot's column is not read before the
    first shot, if a flag that is 0 until then guards every read.
    """
    nodes = code.ask(FlowGraph).nodes
    effects = code.ask(Effects)
    paths = code.ask(ConstantPaths)
    states: dict[int, Constants] = {start: {}}
    pending = {start}
    while pending:
        index = min(pending)
        pending.remove(index)
        if symbol in effects.reads(nodes[index]):
            return False
        if symbol in effects.replaces(nodes[index]):
            continue
        after = paths.after(index, states[index])
        for successor in paths.successors(index, states[index]):
            joined = agreed(states.get(successor, after), after)
            if joined != states.get(successor):
                states[successor] = joined
                pending.add(successor)
    return True
