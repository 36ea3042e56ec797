"""Keeps a long constant that recurs in a variable. Looking one up is a little slower."""

from collections import Counter

from tenliner.basic.numbers import is_disguised
from tenliner.basic.tree import Node
from tenliner.packer.emit.letters import assign_letters
from tenliner.packer.ir.code import Code, make, variable
from tenliner.packer.ir.printer import expression_size

_LETTERS_LEFT_FOR_LAYOUT = 22
_LEFT_ALONE = ("INPUT", "CLEAR", "RUN", "FOR")


def hoist_constants(code: Code, even_if_hot: bool = False) -> Code:
    # The variables are set at the start, and nothing else must clear them.
    clears = [index for index, each in enumerate(code.statements) if each.kind == "CLEAR"]
    if code.is_restarted_elsewhere or code.pinned or code.saved_variables or clears not in ([], [1]):
        return code
    where = 1 + len(clears)
    open_to_change = [each.kind not in _LEFT_ALONE and (even_if_hot or not each.hot) for each in code.statements]
    counts = Counter(
        node
        for each, is_open in zip(code.statements, open_to_change, strict=True)
        for node in (each.node.walk() if is_open else ())
        if node.kind == "string" or (node.kind == "number" and not is_disguised(node.name, node.data))
    )

    def saving(node: Node) -> int:
        name = 1 + node.is_string
        return counts[node] * (expression_size(node) - name) - expression_size(node) - name - 3

    letters = set(assign_letters(code).values())
    used = Counter(letter.endswith("$") for letter in letters)
    names, variables = code.fresh_names("constant"), {}
    for node in sorted(counts, key=saving, reverse=True):
        if saving(node) > 0 and used[node.is_string] < _LETTERS_LEFT_FOR_LAYOUT:
            used[node.is_string] += 1
            variables[node] = variable(next(names) + "$" * node.is_string)

    def changed(node: Node) -> Node:
        if node.kind == "slice" and node.args[0] in variables.values():
            return Node("element", node.args[1:], node.args[0].name)
        return variables.get(node, node)

    statements = [
        each.with_node(each.node.rewrite(changed)) if is_open else each
        for each, is_open in zip(code.statements, open_to_change, strict=True)
    ]
    statements[where:where] = [statements[0].with_node(make("LET", name, node)) for node, name in variables.items()]
    return code.with_statements(statements)
