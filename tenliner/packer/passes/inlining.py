"""Puts a subroutine in the place of its calls where that is shorter, as it always is for a single call."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tenliner.basic.tree import Kind, Label, Purpose
from tenliner.packer.analysis import Flow, closed_routine
from tenliner.packer.cost.sizes import EARLY_RETURN_SIZE, GO_SUB_SIZE, OWN_LINE_SIZE, RETURN_SIZE
from tenliner.packer.ir import Code, Namer, Statement, jump, mark
from tenliner.packer.ir.printer import statement_size


def inline_subroutines(code: Code) -> Code:
    """`GO SUB a ... a: CLS: RETURN` → `CLS`"""
    while not code.pinned and (inlined := _inline_some(code)):
        code = inlined
    return code


def _inline_some(code: Code) -> Code | None:
    """All that are called once, or else as many others as leave each other's sizes alone."""
    flow, statements = code.ask(Flow), code.statements
    calls = Counter(each.target for each in statements if each.kind == Kind.GO_SUB and each.target)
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
    entries: defaultdict[Label | None, float] = defaultdict(float)
    for call in (each for each in statements if each.kind == Kind.GO_SUB):
        entries[call.target] += call.runs
    namer, result = code.namer(Purpose.INLINE), []
    pending: list[Iterator[Statement]] = [(each for index, each in enumerate(statements) if index not in moved)]
    while pending:
        if not (each := next(pending[-1], None)):
            pending.pop()
        elif each.kind == Kind.GO_SUB and each.target and each.target in chosen:
            pending.append(_copy(chosen[each.target], namer, each, entries[each.target]))
        else:
            result.append(each)
    return code.with_statements(result)


def _pays(body: Sequence[Statement], calls: int) -> bool:
    size = sum(statement_size(each.node) for each in body) - RETURN_SIZE
    size += EARLY_RETURN_SIZE * sum(each.kind == Kind.RETURN for each in body[:-1])
    return (calls - 1) * size <= calls * GO_SUB_SIZE + OWN_LINE_SIZE


def _unrelated(bodies: Mapping[Label, Sequence[Statement]]) -> dict[Label, Sequence[Statement]]:
    """The first, and each other that neither calls nor is called by one before it."""
    chosen: dict[Label, Sequence[Statement]] = {}
    called: set[Label | None] = set()
    for name, body in bodies.items():
        callees = {each.target for each in body if each.kind == Kind.GO_SUB}
        if name not in called and callees.isdisjoint(chosen):
            chosen[name] = body
            called |= callees
    return chosen


def _copy(body: Sequence[Statement], namer: Namer, call: Statement, calls: float) -> Iterator[Statement]:
    """The first statement also stands for the call. `calls` is how often the body is called from anywhere."""
    own = {each.node.label: namer.label() for each in body if each.kind == Kind.MARK}
    end, first = namer.label(), next((each for each in body if each.kind != Kind.MARK), None)
    share = call.runs / max(calls, call.runs) if call.runs else 0
    for each in body:
        node = each.node
        if node.kind == Kind.MARK:
            node = mark(own[node.label])
        elif node.kind == Kind.RETURN:
            node = jump(end)
        elif each.target in own:
            node = each.aimed_at(own[each.target]).node
        copy = Statement(node, each.place, each.hot or call.hot, each.absorbed, each.runs * share)
        yield copy.absorbing(call) if each is first else copy
    yield body[-1].with_node(mark(end))
