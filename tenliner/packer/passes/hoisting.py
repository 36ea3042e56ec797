"""Keeps a long constant that recurs in a variable. Looking one up is a little slower."""

from collections import Counter

from tenliner.basic.numbers import is_disguised
from tenliner.basic.tree import Kind, Node, Purpose
from tenliner.packer.cost import LET_SIZE
from tenliner.packer.emit.letters import assign_letters
from tenliner.packer.ir import Code, make
from tenliner.packer.ir.printer import expression_size

_LETTERS_LEFT_FOR_LAYOUT = 22
_LEFT_ALONE = (Kind.INPUT, Kind.CLEAR, Kind.RUN, Kind.FOR)


def hoist_constants(code: Code, even_if_hot: bool = False) -> Code:
    """`POKE 23693,a: POKE 23693,b: POKE 23693,c` → `k=23693: POKE k,a: POKE k,b: POKE k,c`"""
    # The variables are set at the start, and nothing else must clear them.
    clears = [index for index, each in enumerate(code.statements) if each.kind == Kind.CLEAR]
    if code.is_restarted_elsewhere or code.pinned or code.saved_variables or clears not in ([], [1]):
        return code
    where = 1 + len(clears)
    open_to_change = [each.kind not in _LEFT_ALONE and (even_if_hot or not each.hot) for each in code.statements]
    counts = Counter(
        node
        for each, is_open in zip(code.statements, open_to_change, strict=True)
        for node in (each.node.walk() if is_open else ())
        if node.kind == Kind.STRING or (node.kind == Kind.NUMBER and not is_disguised(node.text, node.data))
    )

    def saving(node: Node) -> int:
        name = 1 + node.is_string
        return counts[node] * (expression_size(node) - name) - expression_size(node) - name - LET_SIZE

    letters = set(assign_letters(code).values())
    used = Counter(letter.endswith("$") for letter in letters)
    namer, variables = code.namer(Purpose.CONSTANT), {}
    for node in sorted(counts, key=saving, reverse=True):
        if saving(node) > 0 and used[node.is_string] < _LETTERS_LEFT_FOR_LAYOUT:
            used[node.is_string] += 1
            variables[node] = namer.variable(node.is_string)

    def changed(node: Node) -> Node:
        if node.kind == Kind.SLICE and node.args[0] in variables.values():
            return Node(Kind.ELEMENT, node.args[1:], node.args[0].symbol)
        return variables.get(node, node)

    statements = [
        each.with_node(each.node.rewrite(changed)) if is_open else each
        for each, is_open in zip(code.statements, open_to_change, strict=True)
    ]
    statements[where:where] = [statements[0].with_node(make(Kind.LET, name, node)) for node, name in variables.items()]
    return code.with_statements(statements)
