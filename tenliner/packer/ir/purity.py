"""What working an expression out may do besides giving a value."""

from functools import lru_cache

from tenliner.basic.tree import COMPARISONS, VAL, Node
from tenliner.packer.ir.code import Code

# These give another value each time, or change something.
CHANGING = frozenset(("RND", "INKEY$", "IN", "PEEK", "USR", "ATTR", "POINT", "SCREEN$", "VAL", "VAL$"))
_CANNOT_FAIL = frozenset(
    (*COMPARISONS, "number", "string", "label", "PI", "+", "-", "*", "negate", "AND", "OR", "NOT", "ABS", "SGN", "INT")
) | {"LEN", "CODE"}
# In the data of a call or a VAL.
SPOILS_STACK = b"spoils the stack"


@lru_cache(maxsize=1 << 14)
def spoils_stack(node: Node) -> bool:
    """SCREEN$, and STR$ of a fraction, leave an extra value on the ROM's stack, in place of what was there before.

    Whether that spoils a result depends on the order of operands, so such a tree must keep its shape.
    """
    is_marked = node.kind in ("FN", *VAL) and node.data == SPOILS_STACK
    return is_marked or node.kind in ("SCREEN$", "STR$") or any(map(spoils_stack, node.args))


def mark_spoiling_calls(code: Code) -> Code:
    """Lets `spoils_stack` know of functions that are."""
    names: set[str] = set()

    def marked(node: Node) -> Node:
        return Node("FN", node.args, node.name, SPOILS_STACK) if node.kind == "FN" and node.name in names else node

    while names != (names := {each.node.name for each in code.functions if spoils_stack(each.node)}):
        code = code.rewrite(marked)
    return code


def is_harmless(node: Node, assigned: frozenset[str]) -> bool:
    """Whether evaluating it once more or once less shows in nothing, short of a number past 1e38."""
    if node.kind == "variable":
        return node.name in assigned
    return node.kind in _CANNOT_FAIL and all(is_harmless(arg, assigned) for arg in node.args)
