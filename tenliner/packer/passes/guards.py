"""Turns a FOR that only stands in for IF, or for a label, back into one, whose form the layout can choose anew."""

from tenliner.basic.tree import Kind, Node, Purpose, Symbol
from tenliner.packer.analysis import Effects, Flow, Ranges, opposite
from tenliner.packer.ir import Code, jump, make, mark, spoils_stack, unless
from tenliner.packer.ir.constants import ONE, ZERO, value

_MONTHS_OF_TURNS = 9e8


def lift_guards(code: Code) -> Code:
    flow, shared, namer = code.ask(Flow), code.ask(Effects).shared, code.namer(Purpose.SKIP)
    mentions = flow.mentions()
    statements = list(code.statements)
    for first, last in sorted(flow.skips.items()):
        counter = flow.nodes[first].args[0].symbol
        is_private = counter not in shared and mentions[counter] == [first, last]
        condition = is_private and _condition(flow.nodes[first], code.ask(Ranges))
        # After a CLEAR the NEXT stops the program.
        is_cleared = any(node.kind == Kind.CLEAR for node in flow.nodes[first:last]) if condition else False
        if condition and not is_cleared and not flow.entered_from_outside(first, last):
            # FOR z=1 TO c ... NEXT z → unless c GO TO end ... end:
            statements[first] = statements[first].with_node(unless(condition, end := namer.label()))
            statements[last] = statements[last].with_node(mark(end))
    for counter, (first, *nexts) in mentions.items():
        is_only_a_label = counter not in shared and _is_endless(flow.nodes[first], counter)
        if is_only_a_label and all(_only_goes_back(flow, index, first) for index in nexts):
            # FOR z=0 TO 1e9 ... NEXT z → top: ... GO TO top
            statements[first] = statements[first].with_node(mark(top := namer.label()))
            for index in nexts:
                statements[index] = statements[index].with_node(jump(top))
    return code.with_statements(statements)


def _only_goes_back(flow: Flow, index: int, loop: int) -> bool:
    counter = flow.nodes[loop].args[0]
    is_its_next = flow.nodes[index] == make(Kind.NEXT, counter) and flow.loops[index] == [loop]
    return is_its_next and counter.symbol in flow.assigned[index]


def _is_endless(loop: Node, counter: Symbol) -> bool:
    if loop.kind != Kind.FOR or len(loop.args) > 3 or loop.args[0].symbol != counter:
        return False
    first, limit = value(loop.args[1]), value(loop.args[2])
    return first is not None and limit is not None and limit - first >= _MONTHS_OF_TURNS


def _condition(loop: Node, ranges: Ranges) -> Node | None:
    if len(loop.args) == 3 and loop.args[1] == ONE and not spoils_stack(loop) and ranges.of(loop.args[2]).is_boolean:
        return loop.args[2]
    if len(loop.args) == 3 and loop.args[2] == ZERO and ranges.of(loop.args[1]).low >= 0:
        return opposite(loop.args[1])
    return None
