"""Does without a variable that is set once, where writing its value in its place is shorter."""

from collections import Counter

from tenliner.basic.tree import Kind, Node, Symbol, symbols_in
from tenliner.packer.analysis import Effects, Flow
from tenliner.packer.ir import Code, folded, is_harmless, make, spoils_stack
from tenliner.packer.ir.constants import is_literal
from tenliner.packer.ir.printer import statement_size

# These evaluate all that they are given before they do anything.
_EVALUATE_FIRST = (
    Kind.LET,
    Kind.POKE,
    Kind.OUT,
    Kind.BEEP,
    Kind.FOR,
    Kind.UNLESS,
    Kind.PAUSE,
    Kind.BORDER,
    Kind.RANDOMIZE,
)
# In statements. Looking further would make the time grow with the square of the program.
_FURTHEST = 100
# No line holds more.
_WIDEST = 256


def remove_temporaries(code: Code) -> Code:
    """`t=x+1: POKE t,0` → `POKE x+1,0`"""
    flow, effects = code.ask(Flow), code.ask(Effects)
    statements = dict(enumerate(code.statements))
    writes = Counter(symbol for node in flow.nodes for symbol in effects.writes(node))
    mentions, needed = flow.mentions(), effects.shared | effects.dimensioned | code.bulky
    changed: set[int] = set()
    for index, node in reversed(list(enumerate(flow.nodes))):
        if node.kind != Kind.LET or node.args[0].kind != Kind.VARIABLE or index in changed:
            continue
        symbol, expression = node.args[0].symbol, node.args[1]
        uses = list(mentions[symbol])
        uses.remove(index)
        if writes[symbol] > 1 or symbol in needed or not uses or index in uses or changed.intersection(uses):
            continue
        if spoils_stack(expression) or not _may_move(expression, index, uses, flow, effects):
            continue
        new = {use: _substituted(flow.nodes[use], symbol, expression) for use in uses}
        if any(statement_size(each) > _WIDEST or effects.overwrites_arguments(each) for each in new.values()):
            continue
        if sum(map(statement_size, new.values())) < sum(statement_size(flow.nodes[i]) for i in {index, *uses}):
            let = statements.pop(index)
            statements |= {use: statements[use].with_node(each).absorbing(let) for use, each in new.items()}
            changed |= {index, *uses}
    return code.with_statements(statements.values())


def _substituted(statement: Node, symbol: Symbol, expression: Node) -> Node:
    def change(node: Node) -> Node:
        if node.symbol != symbol:
            return folded(node)
        return expression if node.kind == Kind.VARIABLE else make(Kind.SLICE, expression, node.args[-1])

    return statement.rewrite(change)


def _may_move(expression: Node, index: int, uses: list[int], flow: Flow, effects: Effects) -> bool:
    symbol = flow.nodes[index].args[0].symbol
    parts = [part for use in uses for part in flow.nodes[use].walk() if part.symbol == symbol]
    takes_items = any(flow.nodes[use].kind in (Kind.INPUT, Kind.READ) for use in uses)
    if takes_items or any(len(part.args) > 1 for part in parts):
        return False
    if is_literal(expression):
        return all(symbol in flow.assigned[use] for use in uses)
    last = max(uses)
    is_next = uses == [index + 1] and flow.nodes[last].kind in _EVALUATE_FIRST
    if min(uses) < index or not (is_next or is_harmless(expression, flow.assigned[index])):
        return False
    if last - index > _FURTHEST or flow.entered_from_outside(index, last):
        return False
    if is_next:
        return effects.is_pure(expression) or effects.is_pure(flow.nodes[last])
    between = flow.nodes[index + 1 : last]
    # The last use may be a GO TO, which goes back only after its value has been worked out.
    on_the_way = range(index, last if flow.nodes[last].kind == Kind.GO_TO else last + 1)
    goes_back = any(successor <= each for each in on_the_way for successor in flow.successors[each])
    is_repeated = goes_back or any(node.kind in (Kind.FOR, Kind.NEXT) for node in between)
    sources = set(symbols_in(expression))
    is_disturbed = any(node.kind in (Kind.GO_SUB, Kind.CLEAR) or effects.writes(node) & sources for node in between)
    is_dearer = len(uses) > 1 and bool(expression.args) and flow.code.statements[index].hot
    return not (is_repeated or is_disturbed or is_dearer)
