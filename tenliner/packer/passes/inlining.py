"""Puts a subroutine in the place of its calls where that is shorter, as it always is for a single call."""

from collections.abc import Iterator, Sequence

from tenliner.packer.code import Code, Statement, jump, mark
from tenliner.packer.flow import Flow
from tenliner.packer.printing import statement_size

_CALL = 3
# What a subroutine costs besides: its RETURN, and something for taking up the start of a line.
_OWN_LINE = 8


def inline_subroutines(code: Code) -> Code:
    while not code.pinned and (inlined := _inline_one(code)):
        code = inlined
    return code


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


def _inline_one(code: Code) -> Code | None:
    flow, statements, addressed = Flow(code), code.statements, code.addressed
    for name in dict.fromkeys(each.target for each in statements if each.kind == "GO SUB" and each.target):
        first = flow.marks[name]
        if name in addressed or (last := closed_routine(flow, first)) is None:
            continue
        body = statements[first : last + 1]
        calls = [index for index, callees in flow.callees.items() if first in callees]
        size = sum(statement_size(each.node) for each in body) - 2
        # An early RETURN becomes a jump, which costs more.
        size += 7 * sum(each.kind == "RETURN" for each in body[:-1]) * (len(calls) > 1)
        if (len(calls) - 1) * size > len(calls) * _CALL + _OWN_LINE:
            continue
        names = code.fresh_names("inline")
        result: list[Statement] = []
        for index, each in enumerate(statements):
            if index in calls:
                result += _copy(body, names, each.hot)
            elif not first <= index <= last:
                result.append(each)
        return code.with_statements(result)
    return None


def _copy(body: Sequence[Statement], names: Iterator[str], hot: bool) -> Iterator[Statement]:
    own = {each.node.name: next(names) for each in body if each.kind == "mark"}
    end = next(names)
    for each in body:
        node = each.node
        if node.kind == "mark":
            node = mark(own[node.name])
        elif node.kind == "RETURN":
            node = jump(end)
        elif each.target in own:
            node = each.aimed_at(own[each.target]).node
        yield Statement(node, each.place, each.hot or hot)
    yield body[-1].becoming(mark(end))
