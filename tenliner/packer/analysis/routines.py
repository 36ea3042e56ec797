"""Finds the subroutines that can be moved as a whole."""

from tenliner.packer.analysis.flow import Flow


def closed_routine(flow: Flow, first: int) -> int | None:
    """Where the routine that starts here ends, if control enters only by calls to its top and leaves only by RETURN."""
    statements = flow.code.statements
    last = max(flow.reach([first], into_calls=False))
    inside = range(first, last + 1)
    if last == flow.end or first == 0 or statements[first - 1].falls_through or flow.entered_from_outside(first, last):
        return None
    if any(target not in inside for i in inside if statements[i].kind != "RUN" for target in flow.successors[i]):
        return None
    if any(callee in inside for index in inside for callee in flow.callees.get(index, ())):
        return None
    if any(source not in inside and source not in flow.callees for source in flow.sources(first)):
        return None
    if any((start in inside) != (end in inside) or start < first <= end for start, end in flow.skips.items()):
        return None
    ends = {flow.nodes[i].args[0].name for i in inside if flow.nodes[i].kind == "NEXT"}
    shares_a_loop = any(
        n.kind == "FOR" and n.args[0].name in ends and i not in inside for i, n in enumerate(flow.nodes)
    )
    return None if shares_a_loop or any(flow.nodes[i].kind == "CLEAR" for i in inside) else last
