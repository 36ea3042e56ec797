"""Drops what cannot run or is never used, and jumps that lead nowhere new."""

from dataclasses import replace

from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.conditions import opposite
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.ir.code import Code, Statement, jump, mark, unless
from tenliner.packer.ir.constants import value
from tenliner.packer.ir.marks import without_idle_marks
from tenliner.packer.ir.purity import is_harmless


def remove_dead_code(code: Code) -> Code:
    while True:
        tidied = without_idle_marks(_straightened(_reachable(code)))
        if tidied.statements == code.statements:
            return _without_unused(tidied)
        code = tidied


def _reachable(code: Code) -> Code:
    statements = []
    for each in code.statements:
        condition = value(each.node.args[0]) if each.kind == "unless" else None
        if not condition:
            statements.append(each if condition is None else each.with_node(jump(each.node.args[1].name)))
    code = code.with_statements(statements)
    flow = Flow(code)
    kept = flow.reach([*flow.entries, *(flow.marks[name] for name in code.addressed)])
    # A NEXT that never runs may still be what a skipped FOR searches for.
    kept |= {last for first, last in flow.skips.items() if first in kept}
    return code.with_statements(each for index, each in enumerate(statements) if index in kept or each.kind == "mark")


def _straightened(code: Code) -> Code:
    statements = code.statements
    marks = {each.node.name: index for index, each in enumerate(statements) if each.kind == "mark"}

    def landing(index: int) -> int:
        while index < len(statements) and statements[index].kind == "mark":
            index += 1
        return index

    result: list[Statement] = []
    index = 0
    while index < len(statements):
        each, index = statements[index], index + 1
        following = statements[index] if index < len(statements) else each
        if each.target is None or each.kind == "RUN":
            result.append(each)
            continue
        there = landing(marks[each.target])
        arrival = statements[there] if there < len(statements) else each.with_node(Node("END"))
        if each.kind == "GO TO" and there == landing(index):
            continue
        if each.kind == "GO TO" and arrival.kind in ("RETURN", "END", "STOP"):
            each = each.with_node(arrival.node)
        elif each.kind == "unless" and following.kind == "GO TO" and following.target and there == landing(index + 1):
            each, index = each.with_node(unless(opposite(each.node.args[0]), following.target)), index + 1
        elif arrival.kind == "GO TO" and arrival.target and landing(marks[arrival.target]) != there:
            final = landing(marks[arrival.target])
            # A condition is cheapest when it skips forwards over a few statements.
            is_settled = final == len(statements) or statements[final].kind != "GO TO"
            each = each.aimed_at(arrival.target) if is_settled and each.kind != "unless" else each
        result.append(each)
    return code.with_statements(result)


def _without_unused(code: Code) -> Code:
    if not any(each.kind == "READ" for each in code.statements):
        code = replace(code, data=tuple(each for each in code.data if each.kind == "mark"))
    effects, assigned = Effects(code), Flow(code).assigned
    read = set(code.kept | code.bulky).union(*(effects.reads(each.node) for each in code.statements))
    text_may_call = any(key.startswith("FN ") for key in code.kept)

    def is_needed(index: int, node: Node) -> bool:
        if node.kind == "LET" and node.args[0].kind == "variable" and node.args[0].name not in read:
            return not is_harmless(node.args[1], assigned[index])
        if node.kind == "unless" and code.statements[index + 1].node == mark(node.args[1].name):
            return not is_harmless(node.args[0], assigned[index])
        return True

    functions = tuple(each for each in code.functions if keys_in(each.node)[0] in read or text_may_call)
    return replace(
        code, statements=tuple(s for i, s in enumerate(code.statements) if is_needed(i, s.node)), functions=functions
    )
