"""Joins READ statements, and turns the LETs that open a program into one more."""

from dataclasses import replace

from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.emit.letters import DECLARED
from tenliner.packer.ir.code import START, Code, Statement, make
from tenliner.packer.ir.constants import value

# READ and DATA themselves take up what this many LETs save.
_BREAK_EVEN = 2


def use_reads(code: Code) -> Code:
    code = _with_opening_read(code)
    statements: list[Statement] = []
    for each in code.statements:
        if statements and each.kind == statements[-1].kind == "READ":
            statements[-1] = statements[-1].with_node(make("READ", *statements[-1].node.args, *each.node.args))
        else:
            statements.append(each)
    return code.with_statements(statements)


def opening(flow: Flow) -> list[int]:
    """The statements that run just once, before anything that may call, READ or CLEAR, and are never skipped."""
    indices = []
    open_until = 0
    for index, node in enumerate(flow.nodes):
        later = [source for source in flow.sources(index) if source >= index and flow.nodes[source].kind != "RUN"]
        open_until = max(open_until, *(source + 1 for source in later), 0)
        if index > 0 and any(source < 0 or flow.nodes[source].kind == "RUN" for source in flow.sources(index)):
            break
        if index >= open_until:
            indices.append(index)
        if node.kind in ("READ", "RESTORE", "GO SUB", "CLEAR", "RUN"):
            break
        open_until = max(open_until, *flow.successors[index], 0)
    return indices


def _with_opening_read(code: Code) -> Code:
    flow, effects = Flow(code), Effects(code)
    rewinds = any(each.kind == "RESTORE" for each in code.statements)
    if code.pinned or code.start != START or code.is_restarted_elsewhere or rewinds:
        return code
    once = opening(flow)
    lets = []
    for index in once:
        node = flow.nodes[index]
        if node.kind == "LET" and node.args[0].kind == "variable" and _is_constant(node.args[1]):
            name = node.args[0].name
            if not any(name in keys_in(other) or name in effects.reads(other) for other in flow.nodes[:index]):
                lets.append(index)
    joins_a_read = bool(lets) and flow.nodes[once[-1]].kind == "READ"
    if len(lets) <= _BREAK_EVEN - joins_a_read - bool(code.data) or code.saved_variables:
        return code
    names = {flow.nodes[index].args[0].name for index in lets}
    # It can wait for a later READ only past what leaves its variables alone. A declared one may turn out to be any.
    passed = [node for index, node in enumerate(flow.nodes[: once[-1]]) if index not in lets]
    is_touched = any(names & (effects.reads(node) | effects.writes(node)) for node in passed)
    waits = joins_a_read and not is_touched and not any(name.startswith(DECLARED) for name in names)
    where = once[-1] if waits else lets[0]
    read = code.statements[lets[0]].with_node(make("READ", *(flow.nodes[index].args[0] for index in lets)))
    statements = [
        [read] * (index == where) + [each] * (index not in lets) for index, each in enumerate(code.statements)
    ]
    data = [code.statements[index].with_node(make("DATA", flow.nodes[index].args[1])) for index in lets]
    return replace(code, statements=tuple(each for group in statements for each in group), data=(*data, *code.data))


def _is_constant(node: Node) -> bool:
    return node.kind == "string" or value(node) is not None
