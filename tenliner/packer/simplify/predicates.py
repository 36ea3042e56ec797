"""The conditions that rewrite rules put on the letters of their patterns."""

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.ir.constant_folding import constant_bytes
from tenliner.packer.ir.constants import whole_within
from tenliner.packer.simplify.rules import Assumptions, Condition


def is_boolean(node: Node, assumptions: Assumptions) -> bool:
    """Whether the value is 0 or 1."""
    return assumptions.bounds.of(node).is_boolean


def is_whole(node: Node, assumptions: Assumptions) -> bool:
    return assumptions.bounds.of(node).whole


def is_exact(node: Node, assumptions: Assumptions) -> bool:
    """Whether the value is a whole number that is small enough for the ROM not to round it."""
    return assumptions.bounds.of(node).is_exact


def is_non_negative(node: Node, assumptions: Assumptions) -> bool:
    return assumptions.bounds.of(node).low >= 0


def is_natural(node: Node, assumptions: Assumptions) -> bool:
    """Whether the value is a whole number and not negative."""
    values = assumptions.bounds.of(node)
    return values.whole and values.low >= 0


def is_exact_natural(node: Node, assumptions: Assumptions) -> bool:
    values = assumptions.bounds.of(node)
    return values.is_exact and values.low >= 0


def is_byte(node: Node, assumptions: Assumptions) -> bool:
    values = assumptions.bounds.of(node)
    return values.whole and 0 <= values.low <= values.high <= 255


def is_byte_atom(node: Node, assumptions: Assumptions) -> bool:
    return is_atom(node, assumptions) and is_byte(node, assumptions)


def is_constant_character(node: Node, assumptions: Assumptions) -> bool:
    """Whether the string is one constant character other than CHR$ 0."""
    text = constant_bytes(node)
    return text is not None and len(text) == 1 and text != b"\0"


def is_sign(node: Node, assumptions: Assumptions) -> bool:
    """Whether the value is -1, 0 or 1."""
    values = assumptions.bounds.of(node)
    return values.is_exact and values.magnitude <= 1


def is_atom(node: Node, assumptions: Assumptions) -> bool:
    """Whether the tree is a numeral or a simple variable, which may be evaluated earlier or later than it was."""
    return node.kind in (Kind.NUMBER, Kind.VARIABLE)


def is_constant_in(allowed: range) -> Condition:
    """Returns the condition that a tree is a numeral, perhaps with a minus sign, for one of these numbers."""
    return lambda node, assumptions: whole_within(node, allowed) is not None
