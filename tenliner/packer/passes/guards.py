"""Turns a FOR that only stands in for IF, or for a label, back into one, whose form the layout can choose anew."""

from tenliner.basic.tree import Node
from tenliner.packer.analysis.conditions import opposite
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import Code, jump, make, mark, unless, variable
from tenliner.packer.ir.constants import ONE, ZERO, value
from tenliner.packer.ir.purity import spoils_stack

_MONTHS_OF_TURNS = 9e8


def lift_guards(code: Code) -> Code:
    flow, shared, names = Flow(code), Effects(code).shared, code.fresh_names("skip")
    ranges, places = Ranges(flow), flow.places()
    statements = list(code.statements)
    for first, last in sorted(flow.skips.items()):
        name = flow.nodes[first].args[0].name
        condition = _condition(flow.nodes[first], ranges)
        if (
            condition
            and name not in shared
            and places[name] == [first, last]
            and not flow.entered_from_outside(first, last)
        ):
            statements[first] = statements[first].with_node(unless(condition, end := next(names)))
            statements[last] = statements[last].with_node(mark(end))
    for name, (first, *nexts) in places.items():
        is_only_a_label = name not in shared and _is_endless(flow.nodes[first], name)
        if is_only_a_label and all(_only_goes_back(flow, index, first) for index in nexts):
            statements[first] = statements[first].with_node(mark(top := next(names)))
            for index in nexts:
                statements[index] = statements[index].with_node(jump(top))
    return code.with_statements(statements)


def _only_goes_back(flow: Flow, index: int, loop: int) -> bool:
    name = flow.nodes[loop].args[0].name
    return (
        flow.nodes[index] == make("NEXT", variable(name))
        and flow.loops[index] == [loop]
        and name in flow.assigned[index]
    )


def _is_endless(loop: Node, name: str) -> bool:
    if loop.kind != "FOR" or len(loop.args) > 3 or loop.args[0].name != name:
        return False
    first, limit = value(loop.args[1]), value(loop.args[2])
    return first is not None and limit is not None and limit - first >= _MONTHS_OF_TURNS


def _condition(loop: Node, ranges: Ranges) -> Node | None:
    if len(loop.args) == 3 and loop.args[1] == ONE and not spoils_stack(loop) and ranges.of(loop.args[2]).is_boolean:
        return loop.args[2]
    if len(loop.args) == 3 and loop.args[2] == ZERO and ranges.of(loop.args[1]).low >= 0:
        return opposite(loop.args[1])
    return None
