"""The items of a PRINT, and the semicolons between them."""

from collections.abc import Iterable

from tenliner.basic.tree import SEPARATORS, Kind, Node

SEMICOLON = Node(Kind.SEMICOLON)


def with_items(statement: Node, items: Iterable[Node]) -> Node:
    """The PRINT with these in place of its own, and a semicolon where two would touch or the line must not end."""
    spaced: list[Node] = []
    for item in items:
        if spaced and spaced[-1].kind not in SEPARATORS and item.kind not in SEPARATORS:
            spaced.append(SEMICOLON)
        spaced.append(item)
    goes_on = bool(statement.args) and statement.args[-1].kind in SEPARATORS
    if goes_on and not (spaced and spaced[-1].kind in SEPARATORS):
        spaced.append(SEMICOLON)
    return statement.with_args(*spaced)
