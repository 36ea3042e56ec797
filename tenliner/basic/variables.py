"""Which variables and functions a statement names and sets."""

from collections.abc import Iterator
from functools import lru_cache

from tenliner.basic.tree import Node, is_assignable

_NAMED = ("variable", "element", "array", "FN", "DEF FN")


def key_of(node: Node) -> str | None:
    if node.kind not in _NAMED:
        return None
    if node.kind.endswith("FN"):
        return "FN " + node.name
    return node.name if node.kind == "variable" or node.is_string else node.name + "("


@lru_cache(maxsize=1 << 14)
def keys_in(node: Node) -> tuple[str, ...]:
    """Once for each time that a name is written."""
    own = key_of(node)
    return (*([own] if own else []), *(key for arg in node.args for key in keys_in(arg)))


def targets(node: Node) -> Iterator[Node]:
    """The variables, elements and slices that a statement assigns to."""
    if node.kind in ("LET", "FOR", "NEXT", "DIM"):
        yield node.args[0]
    elif node.kind == "READ":
        yield from node.args
    elif node.kind == "INPUT":
        yield from filter(is_assignable, (item.args[0] if item.kind == "LINE" else item for item in node.args))
    elif node.kind == "LOAD":
        yield from arrays_on_tape(node)


def arrays_on_tape(node: Node) -> Iterator[Node]:
    """The ROM takes a simple string for one too."""
    return (part for part in node.walk() if part.kind == "array")


def target_key(target: Node) -> str:
    return keys_in(target)[0]
