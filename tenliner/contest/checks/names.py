"""Which variables a statement sets and which it reads. An array of numbers is `a()`; one of strings is `a$`."""

from collections.abc import Iterator

from tenliner.basic.tree import Node
from tenliner.contest.checks.outline import StoredStatement


def variable_name(node: Node) -> str:
    return node.name if node.kind == "variable" or node.is_string else f"{node.name}()"


def assignments(statement: Node) -> Iterator[tuple[str, Node]]:
    """The variables that it creates. Assigning to an element or a slice needs the variable to be there already."""
    targets: list[Node] = []
    if statement.kind in ("LET", "FOR", "DIM"):
        targets = [statement.args[0]]
    elif statement.kind in ("READ", "INPUT"):
        targets = [arg.args[0] if arg.kind == "LINE" else arg for arg in statement.args]
    elif statement.kind == "LOAD":
        targets = [arg.args[0] for arg in statement.args if arg.kind == "DATA"]
    for target in targets:
        if target.kind in ("variable", "array") or statement.kind == "DIM":
            yield variable_name(target), target


def readings(statement: StoredStatement) -> Iterator[tuple[str, Node]]:
    """The variables that must exist for it to run or, for DEF FN and DATA, to be used."""
    root = statement.node
    targets = {id(target) for _, target in assignments(root)}
    parameters = {arg.name for arg in root.args[:-1]} if root.kind == "DEF FN" else set()
    for node in statement.nodes:
        if node.kind in ("variable", "element", "array") and id(node) not in targets:
            name = variable_name(node)
            if name not in parameters:
                yield name, node
