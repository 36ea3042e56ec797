"""The syntax tree. Every node has one shape, so that a walk or a rewrite needs no case for each kind.

| kind | args | other fields |
|---|---|---|
| number | | name: the numeral; data: its five hidden bytes |
| string | | data; name: any colour codes that the packer puts before it for LIST |
| variable | | name, in lower case, with its `$` |
| element | subscripts; a string's last may be a range or empty | name |
| slice | a string, then a number, a range or empty | |
| range | first and last, each perhaps empty | |
| array | (as in SAVE ... DATA) | name |
| label | (a line number in the source language) | name |
| FN | arguments | name |
| negate, an operator, a function's keyword | operands | |
| `;` `,` `'` AT TAB `#` LINE prompt, a colour's keyword | (items of PRINT, INPUT and the drawing commands) | |
| DEF FN | parameters, then the body | name |
| REM | | data |
| any other command's keyword | as written, without punctuation | |
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

COMPARISONS = ("=", "<", ">", "<=", ">=", "<>")
_STRING_KINDS = frozenset(("string", "slice", "INKEY$", "SCREEN$", "VAL$", "STR$", "CHR$"))


@dataclass(frozen=True, slots=True)
class Node:
    kind: str
    args: tuple["Node", ...] = ()
    name: str = ""
    data: bytes = b""
    # The offset in its line at which the node starts.
    at: int = field(default=0, compare=False, repr=False)
    is_string: bool = field(init=False, compare=False, repr=False)

    # The packer looks trees up all the time, so each is hashed only once.
    _hash: int = field(init=False, compare=False, repr=False, default=0)

    def __hash__(self) -> int:
        if not self._hash:
            object.__setattr__(self, "_hash", hash((self.kind, self.args, self.name, self.data)))
        return self._hash

    def __post_init__(self) -> None:
        inherits = self.kind in ("+", "AND")
        is_string = self.args[0].is_string if inherits else self.kind in _STRING_KINDS or self.name.endswith("$")
        object.__setattr__(self, "is_string", is_string)

    def with_args(self, *args: "Node") -> "Node":
        return self if args == self.args else Node(self.kind, args, self.name, self.data, self.at)

    def named(self, name: str) -> "Node":
        return Node(self.kind, self.args, name, self.data, self.at)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order in which they are written."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.args[::-1]

    def rewrite(self, change: Callable[["Node"], "Node"]) -> "Node":
        """The tree with `change` applied to every node, leaves first."""
        return change(self.with_args(*[arg.rewrite(change) for arg in self.args]) if self.args else self)


def is_assignable(node: Node) -> bool:
    return node.kind in ("variable", "element") or (
        node.kind == "slice" and node.args[0].kind != "variable" and is_assignable(node.args[0])
    )


EMPTY = Node("empty")


VAL = frozenset(("VAL", "VAL$"))


@lru_cache(maxsize=1 << 14)
def kinds_in(node: Node) -> frozenset[str]:
    return frozenset([node.kind]).union(*map(kinds_in, node.args))
