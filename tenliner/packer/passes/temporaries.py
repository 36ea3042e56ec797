"""Does without a variable that is set once, where writing its value in its place is shorter."""

from collections import Counter

from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import value
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.purity import is_harmless, spoils_stack

# These evaluate all that they are given before they do anything.
_EVALUATE_FIRST = ("LET", "POKE", "OUT", "BEEP", "FOR", "unless", "PAUSE", "BORDER", "RANDOMIZE")
# In statements. Looking further would make the time grow with the square of the program.
_FURTHEST = 100
# No line holds more.
_WIDEST = 256


def remove_temporaries(code: Code) -> Code:
    flow, effects = Flow(code), Effects(code)
    nodes: list[Node | None] = list(flow.nodes)
    writes = Counter(key for node in flow.nodes for key in effects.writes(node))
    places = flow.places()
    changed: set[int] = set()
    for index, node in reversed(list(enumerate(flow.nodes))):
        if node.kind != "LET" or node.args[0].kind != "variable" or index in changed:
            continue
        name, expression = node.args[0].name, node.args[1]
        uses = list(places[name])
        uses.remove(index)
        if writes[name] > 1 or name in effects.shared or not uses or index in uses or changed.intersection(uses):
            continue
        if (
            name in code.bulky
            or name in effects.dimensioned
            or spoils_stack(expression)
            or not _may_move(expression, index, uses, flow, effects)
        ):
            continue
        new = {use: _substituted(flow.nodes[use], name, expression) for use in uses}
        if any(statement_size(each) > _WIDEST or effects.overwrites_arguments(each) for each in new.values()):
            continue
        if sum(map(statement_size, new.values())) < sum(statement_size(flow.nodes[i]) for i in {index, *uses}):
            nodes[index] = None
            for use, statement in new.items():
                nodes[use] = statement
            changed |= {index, *uses}
    return code.with_statements(each.with_node(node) for each, node in zip(code.statements, nodes, strict=True) if node)


def _substituted(statement: Node, name: str, expression: Node) -> Node:
    def change(node: Node) -> Node:
        if node.name != name or keys_in(node)[:1] != (name,):
            return folded(node)
        return expression if node.kind == "variable" else Node("slice", (expression, node.args[-1]))

    return statement.rewrite(change)


def _may_move(expression: Node, index: int, uses: list[int], flow: Flow, effects: Effects) -> bool:
    name = flow.nodes[index].args[0].name
    parts = [part for use in uses for part in flow.nodes[use].walk() if part.name == name]
    if any(len(part.args) > 1 for part in parts) or any(flow.nodes[use].kind in ("INPUT", "READ") for use in uses):
        return False
    if expression.kind == "string" or value(expression) is not None:
        return all(name in flow.assigned[use] for use in uses)
    last = max(uses)
    is_next = uses == [index + 1] and flow.nodes[last].kind in _EVALUATE_FIRST
    if min(uses) < index or not (is_next or is_harmless(expression, flow.assigned[index])):
        return False
    if last - index > _FURTHEST or flow.entered_from_outside(index, last):
        return False
    if is_next:
        return effects.is_pure(expression) or effects.is_pure(flow.nodes[last])
    between = flow.nodes[index + 1 : last]
    is_repeated = any(node.kind in ("FOR", "NEXT") for node in between) or any(
        min(flow.successors[i], default=i + 1) <= i
        for i in range(index, last + 1)
        if flow.nodes[i].kind != "GO TO" or i < last
    )
    sources = set(keys_in(expression))
    is_disturbed = any(node.kind in ("GO SUB", "CLEAR") or effects.writes(node) & sources for node in between)
    is_dearer = len(uses) > 1 and bool(expression.args) and flow.code.statements[index].hot
    return not (is_repeated or is_disturbed or is_dearer)
