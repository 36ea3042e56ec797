"""The shortest ways to write a condition, its opposite, and its truth as a number."""

from collections.abc import Iterable

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.packer.analysis.implication import OPPOSITES
from tenliner.packer.analysis.ranges import Bounds
from tenliner.packer.ir.building import make
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import COMPARE, SMALL, ZERO
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.simplify.predicates import is_constant_in, is_non_negative
from tenliner.packer.simplify.rules import Assumptions, Helper, Rule, RuleTable, is_operand_tested


def shortest(candidates: Iterable[Node]) -> Node:
    """Returns the shortest of these expressions, and the first of those that are equally short."""
    return min(candidates, key=expression_size)


def truth(node: Node) -> Node:
    """Returns an expression that is 0 just when this one is."""
    return shortest([node, *_TRUTH_RULES.rewrites(node, is_tested=True)])


def opposite(node: Node) -> Node:
    """Returns an expression that is 0 just when this one is not."""
    negation = make(Kind.NOT, node)
    rewritten = next(_NEGATION_RULES.rewrites(negation, is_tested=True), negation)
    return shortest([rewritten, negation])


def boolean(node: Node, bounds: Bounds) -> Node:
    """Returns an expression that is 0 when this one is, and otherwise 1."""
    if bounds.of(node).is_boolean:
        return node
    comparison = make(Kind.UNEQUAL, node, ZERO)
    return shortest([comparison, *_BOOLEAN_RULES.rewrites(comparison, Assumptions(bounds))])


def never_negative(node: Node, bounds: Bounds) -> Node:
    """Returns an expression that is 0 when this one is, and otherwise positive."""
    if bounds.of(node).low >= 0:
        return node
    return shortest([boolean(node, bounds), make(Kind.ABS, node)])


def quicker_test(node: Node, is_tested: bool = True) -> Node:
    """Returns the tree with `x-y` for each `x<>y` of which it only matters whether it is 0, where that is no longer."""
    if Kind.UNEQUAL not in kinds_in(node):
        return node
    operands = [
        quicker_test(operand, is_operand_tested(node, position, is_tested))
        for position, operand in enumerate(node.args)
    ]
    node = node.with_args(*operands)
    quicker = map(folded, _QUICKER_TESTS.rewrites(node, is_tested=is_tested))
    return shortest([*quicker, node]).standing_for(node) if node.kind == Kind.UNEQUAL else node


def unnested(node: Node) -> Node:
    """Returns a chain of ANDs or of ORs without brackets on the right: `a AND (b AND c)` → `a AND b AND c`."""
    return next(_ASSOCIATION_RULES.rewrites(node), node)


def is_sure(condition: Node, bounds: Bounds) -> bool:
    """Whether the bounds prove that the condition holds. Only small whole numbers are trusted to compare exactly."""
    if condition.kind == Kind.AND:
        return is_sure(condition.left, bounds) and is_sure(condition.right, bounds)
    if condition.kind == Kind.OR:
        return is_sure(condition.left, bounds) or is_sure(condition.right, bounds)
    if condition.kind == Kind.NOT:
        return is_sure(make(Kind.EQUAL, condition.operand, ZERO), bounds)
    if condition.kind not in OPPOSITES:
        return is_sure(make(Kind.UNEQUAL, condition, ZERO), bounds)
    left = bounds.of(condition.left)
    right = bounds.of(condition.right)
    if not all(side.whole and side.magnitude < SMALL.stop for side in (left, right)):
        return False
    if condition.kind == Kind.UNEQUAL:
        return left.high < right.low or right.high < left.low
    compare = COMPARE[condition.kind]
    return compare(left.low, right.high) and compare(left.high, right.low)


# These are the functions above, as a rule's replacement calls them.
CONDITION_HELPERS: dict[str, Helper] = {
    "truth": lambda node, bounds: truth(node),
    "opposite": lambda node, bounds: opposite(node),
    "boolean": boolean,
    "unnested": lambda node, bounds: unnested(node),
}

_TRUTH_RULES = RuleTable(
    Rule("x<>0", "FN truth(x)", only_if_tested=True),
    Rule("x AND y", "FN truth(x) AND FN truth(y)", only_if_tested=True),
    Rule("x OR y", "FN truth(x) OR FN truth(y)", only_if_tested=True),
    Rule("NOT x", "FN opposite(x)", only_if_tested=True),
    helpers=CONDITION_HELPERS,
)

# Only the first rule that matches is used.
_NEGATION_RULES = RuleTable(
    Rule("NOT x<>0", "NOT x", keeps_stack=True),
    Rule("NOT x=0", "FN truth(x)", only_if_tested=True),
    # The ROM compares two numbers by this very subtraction.
    Rule("NOT x-y", "x=y"),
    # `NOT x<y` → `x>=y`, and likewise for each comparison of numbers and of strings.
    *(Rule(f"NOT x{sign}y", f"x{other}y", keeps_stack=True) for sign, other in OPPOSITES.items()),
    *(Rule(f"NOT a${sign}b$", f"a${other}b$", keeps_stack=True) for sign, other in OPPOSITES.items()),
    Rule("NOT (x AND y)", "FN opposite(x) OR FN opposite(y)", only_if_tested=True),
    Rule("NOT (x OR y)", "FN opposite(x) AND FN opposite(y)", only_if_tested=True),
    Rule("NOT NOT x", "FN truth(x)", only_if_tested=True, keeps_stack=True),
    helpers=CONDITION_HELPERS,
)

_BOOLEAN_RULES = RuleTable(
    Rule("x<>0", "NOT FN opposite(x)", keeps_stack=True),
    Rule("x<>0", "SGN x", x=is_non_negative, keeps_stack=True),
    Rule("x-y<>0", "x<>y"),
    Rule("x+k<>0", "x<>-k", k=is_constant_in(range(1, SMALL.stop))),
    # AND and OR give their left operand or a constant, whatever is on the right.
    Rule("(x AND y)<>0", "FN boolean(x) AND y"),
    Rule("(x OR y)<>0", "FN boolean(x) OR y"),
    helpers=CONDITION_HELPERS,
)

# The ROM compares by subtracting, and then turns the result into 0 or 1. `boolean` and `opposite` undo these.
_QUICKER_TESTS = RuleTable(Rule("x<>y", "x-y", only_if_tested=True))

_ASSOCIATION_RULES = RuleTable(
    Rule("x AND (y AND z)", "FN unnested(x AND y) AND z"),
    Rule("x OR (y OR z)", "FN unnested(x OR y) OR z"),
    helpers=CONDITION_HELPERS,
)
