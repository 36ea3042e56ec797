"""Makes one variable of two where one is only a copy of the other, as a parameter often is of its argument."""

from tenliner.basic.tree import Kind, Node, Symbol
from tenliner.packer.analysis import Effects, Flow
from tenliner.packer.emit.clashes import clashes_in
from tenliner.packer.ir import Code, Statement


def _is_a_copy(node: Node) -> bool:
    return node.kind == Kind.LET and node.args[0].kind == node.args[1].kind == Kind.VARIABLE


def merge_copies(code: Code) -> Code:
    """`x=RND: n=x: GO SUB show` → `x=RND: GO SUB show`, where show has x for n, if they are never needed together."""
    copies = sorted((each for each in code.statements if _is_a_copy(each.node)), key=lambda each: -each.runs)
    if not copies or code.saved_variables:
        return code
    flow = code.ask(Flow)
    clashes, unset = clashes_in(flow, flow.nodes)
    barred = unset | code.kept | code.bulky | code.ask(Effects).dimensioned
    groups: dict[Symbol, list[Symbol]] = {}
    for each in copies:
        copy, source = (groups.get(arg.symbol, [arg.symbol]) for arg in each.node.args)
        is_free = barred.isdisjoint(copy + source) and all(clashes[symbol].isdisjoint(source) for symbol in copy)
        if copy != source and is_free:
            groups |= dict.fromkeys(source + copy, source + copy)
    merged = code.rewrite(lambda node: node.named(groups[node.symbol][0]) if node.symbol in groups else node)
    statements: list[Statement] = []
    dropped: list[Statement] = []
    for each in merged.statements:
        if _is_a_copy(each.node) and each.node.args[0] == each.node.args[1] and each.node.args[0].symbol not in barred:
            dropped.append(each)
        elif dropped and each.kind != Kind.MARK:
            statements.append(each.absorbing(*dropped))
            dropped = []
        else:
            statements.append(each)
    return merged.with_statements(statements)
