"""Puts a subroutine in the place of its calls where that is shorter, as it always is for a single call."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.routines import closed_routine
from tenliner.packer.ir.code import Code, Statement, jump, mark
from tenliner.packer.ir.printer import statement_size

_CALL = 3
# What a subroutine costs besides: its RETURN, and something for taking up the start of a line.
_OWN_LINE = 8


def inline_subroutines(code: Code) -> Code:
    while not code.pinned and (inlined := _inline_some(code)):
        code = inlined
    return code


def _inline_some(code: Code) -> Code | None:
    """All that are called once, or else as many others as leave each other's sizes alone."""
    flow, statements = Flow(code), code.statements
    calls = Counter(each.target for each in statements if each.kind == "GO SUB" and each.target)
    spans = {}
    for name in (name for name in calls if name not in code.addressed):
        first = flow.marks[name]
        if (last := closed_routine(flow, first)) is not None and _pays(statements[first : last + 1], calls[name]):
            spans[name] = range(first, last + 1)
    bodies = {name: statements[span.start : span.stop] for name, span in spans.items()}
    chosen = {name: body for name, body in bodies.items() if calls[name] == 1} or _unrelated(bodies)
    if not chosen:
        return None
    moved = {index for name in chosen for index in spans[name]}
    names, result = code.fresh_names("inline"), []
    pending: list[Iterator[Statement]] = [(each for index, each in enumerate(statements) if index not in moved)]
    while pending:
        if not (each := next(pending[-1], None)):
            pending.pop()
        elif each.kind == "GO SUB" and (body := chosen.get(each.target or "")):
            pending.append(_copy(body, names, each.hot))
        else:
            result.append(each)
    return code.with_statements(result)


def _pays(body: Sequence[Statement], calls: int) -> bool:
    size = sum(statement_size(each.node) for each in body) - 2
    # An early RETURN becomes a jump, which costs more.
    size += 7 * sum(each.kind == "RETURN" for each in body[:-1])
    return (calls - 1) * size <= calls * _CALL + _OWN_LINE


def _unrelated(bodies: Mapping[str, Sequence[Statement]]) -> dict[str, Sequence[Statement]]:
    """The first, and each other that neither calls nor is called by one before it."""
    chosen: dict[str, Sequence[Statement]] = {}
    called: set[str | None] = set()
    for name, body in bodies.items():
        callees = {each.target for each in body if each.kind == "GO SUB"}
        if name not in called and callees.isdisjoint(chosen):
            chosen[name] = body
            called |= callees
    return chosen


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
    yield body[-1].with_node(mark(end))
