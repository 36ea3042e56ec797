"""The table of algebraic identities. rules.py explains the notation, and expressions.py chooses among the rewrites.

A rewrite need not be shorter everywhere, since that depends on the brackets around it. Of two rewrites that are equally
short, the one from the earlier row is taken.
"""

from collections.abc import Iterator
from itertools import permutations

from tenliner.basic.tree.kinds import COMPARISONS, SUMS, Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.packer.analysis.implication import MIRRORED, OPPOSITES
from tenliner.packer.analysis.ranges import Bounds
from tenliner.packer.ir.building import make, variable
from tenliner.packer.ir.constant_folding import constant_bytes
from tenliner.packer.ir.constants import ONE, SMALL, exact_value, number, value, whole_within
from tenliner.packer.ir.properties import is_pure
from tenliner.packer.simplify.conditions import CONDITION_HELPERS, truth
from tenliner.packer.simplify.predicates import (
    is_atom,
    is_boolean,
    is_byte,
    is_byte_atom,
    is_constant_character,
    is_constant_in,
    is_exact,
    is_exact_natural,
    is_natural,
    is_non_negative,
    is_sign,
    is_whole,
)
from tenliner.packer.simplify.rules import Assumptions, Bindings, Procedure, Rule, RuleTable
from tenliner.packer.simplify.sums import Sum, as_sum

# Such a number and its neighbours are among the ROM's small whole numbers, which go up to 65535.
_is_small_constant = is_constant_in(range(-60000, 60000))
# POKE and OUT take -9 to -1 for these bytes, which saves a digit.
_is_high_byte = is_constant_in(range(247, 256))
_LINEAR = frozenset((*SUMS, Kind.MULTIPLY, Kind.NEGATE))
# For whole numbers: the comparison that says the same once its right side has been moved by this step.
_WITH_NEXT_LIMIT = {
    Kind.AT_LEAST: (Kind.GREATER, -1),
    Kind.LESS: (Kind.AT_MOST, -1),
    Kind.GREATER: (Kind.AT_LEAST, 1),
    Kind.AT_MOST: (Kind.LESS, 1),
}


def _k_is_highest_x(bindings: Bindings, assumptions: Assumptions) -> bool:
    values = assumptions.bounds.of(bindings["x"])
    return values.whole and value(bindings["k"]) == values.high


def _k_is_lowest_x(bindings: Bindings, assumptions: Assumptions) -> bool:
    values = assumptions.bounds.of(bindings["x"])
    return values.whole and value(bindings["k"]) == values.low


def _is_whole_atom(node: Node, assumptions: Assumptions) -> bool:
    return is_atom(node, assumptions) and is_whole(node, assumptions)


def _either_is_atom(bindings: Bindings, assumptions: Assumptions) -> bool:
    return any(is_atom(node, assumptions) for node in bindings.values())


def _all_are_pure(bindings: Bindings, assumptions: Assumptions) -> bool:
    return all(map(is_pure, bindings.values()))


def _key_code(character: Node, bounds: Bounds) -> Node:
    return number(ord(constant_bytes(character) or b""))


def _constant(node: Node, bounds: Bounds) -> Node:
    """Returns the numeral for a sum of small whole constants."""
    result = exact_value(node)
    assert result is not None
    return number(int(result))


def _shorter_condition(test: Node, bounds: Bounds) -> Iterator[Node]:
    """`IF x<>0` → `IF x`. The packer's `unless` is not BASIC, so no pattern can name it."""
    condition, destination = test.args
    yield test.with_args(truth(condition), destination)


def _open_ended_slices(node: Node, bounds: Bounds) -> Iterator[Node]:
    """`a$(1 TO n)` → `a$( TO n)`, and `a$(n TO LEN a$)` → `a$(n TO )`. Any number of subscripts may come first."""
    if not node.args or node.args[-1].kind != Kind.RANGE:
        return
    *before, span = node.args
    first, last = span.args
    if first == ONE:
        yield node.with_args(*before, make(Kind.RANGE, EMPTY, last))
    if node.kind == Kind.ELEMENT and not before and last == make(Kind.LEN, variable(node.symbol)):
        yield node.with_args(make(Kind.RANGE, first, EMPTY))


def _one_of_two(total: Node, bounds: Bounds) -> Iterator[Node]:
    """`x*(x<13)+12*(x>12)` → `x+(12-x AND x>12)`, for a variable and a constant of which just one is taken."""
    if not all(term.kind == Kind.MULTIPLY and term.right.kind in COMPARISONS for term in total.args):
        return
    for (kept, condition), (constant, otherwise) in permutations(term.args for term in total.args):
        is_exact_variable = kept.kind == Kind.VARIABLE and bounds.of(kept).is_exact
        is_small_constant = whole_within(constant, range(SMALL.stop)) is not None
        if (
            is_exact_variable
            and is_small_constant
            and is_pure(otherwise)
            and condition in _opposites(otherwise, bounds)
        ):
            yield make(Kind.ADD, kept, make(Kind.AND, make(Kind.SUBTRACT, constant, kept), otherwise))


def _opposites(comparison: Node, bounds: Bounds) -> Iterator[Node]:
    """Yields `x<=12` for `x>12`, and `x<13` too if x is whole."""
    kind = OPPOSITES[comparison.kind]
    yield make(kind, *comparison.args)
    limit = whole_within(comparison.right, SMALL)
    if kind in _WITH_NEXT_LIMIT and limit is not None and bounds.of(comparison.left).whole:
        kind, step = _WITH_NEXT_LIMIT[kind]
        yield make(kind, comparison.left, number(limit + step))


def _has_linear_operand(node: Node) -> bool:
    return not node.left.is_string and (node.left.kind in _LINEAR or node.right.kind in _LINEAR)


def _collected_terms(node: Node, bounds: Bounds) -> Iterator[Node]:
    """`a-(b+c)` → `a-b-c`, `n+5-2` → `n+3`, and `(r-2)*6+c-1` → `6*r+c-13`"""
    total = as_sum(node, bounds) if _has_linear_operand(node) else None
    if total:
        yield from total.spellings()


def _balanced_comparisons(node: Node, bounds: Bounds) -> Iterator[Node]:
    """`x-1<0` → `x<1`, and `x+1>y` → `x>=y`"""
    if not _has_linear_operand(node):
        return
    difference = as_sum(make(Kind.SUBTRACT, node.left, node.right), bounds)
    if not difference:
        return
    yield from _compared_with_zero(node.kind, difference)
    if node.kind in _WITH_NEXT_LIMIT:
        kind, step = _WITH_NEXT_LIMIT[node.kind]
        yield from _compared_with_zero(kind, Sum(difference.terms, difference.constant - step))


def _compared_with_zero(kind: Kind, difference: Sum) -> Iterator[Node]:
    """Yields the comparison of a sum with 0, with each term on the side where it is added."""
    added = {term: factor for term, factor in difference.terms.items() if factor > 0}
    subtracted = {term: -factor for term, factor in difference.terms.items() if factor < 0}
    if added:
        yield make(kind, Sum(added, 0).spelt(), Sum(subtracted, -difference.constant).spelt())
    if subtracted:
        yield make(MIRRORED[kind], Sum(subtracted, 0).spelt(), Sum(added, difference.constant).spelt())


IDENTITIES = RuleTable(
    # Statements and slices.
    Procedure([Kind.UNLESS], _shorter_condition),
    Rule("POKE x,k", "POKE x,FN constant(k-256)", k=_is_high_byte),
    Rule("OUT x,k", "OUT x,FN constant(k-256)", k=_is_high_byte),
    Rule("FOR i=x TO y STEP 1", "FOR i=x TO y"),
    Rule("RANDOMIZE 0", "RANDOMIZE"),
    Procedure([Kind.ELEMENT, Kind.SLICE], _open_ended_slices),
    # Functions that do nothing.
    Rule("INT x", "x", x=is_natural),
    Rule("SGN x", "x", x=is_sign),
    Rule("ABS x", "x", x=is_non_negative),
    # Logic.
    Rule("NOT x", "FN boolean(FN opposite(x))"),
    Rule("a$ AND y", "a$ AND FN truth(y)"),
    Rule("x AND y", "x AND FN truth(y)"),
    Rule("x OR y", "x OR FN truth(y)"),
    Rule("x AND (y AND z)", "FN unnested(x AND y) AND z"),
    Rule("x OR (y OR z)", "FN unnested(x OR y) OR z"),
    Rule("1 AND x", "FN boolean(x)"),
    Rule("0 OR x", "FN boolean(x)"),
    Rule("NOT x AND NOT y", "NOT x+y", x=is_exact_natural, y=is_exact_natural),
    Rule("NOT x OR NOT y", "NOT x*y", x=is_exact, y=is_exact),
    Rule("x AND z OR y AND z", "(x OR y) AND z", where=_all_are_pure),
    # Comparisons with the empty string.
    # `CHR$ x AND x` is the key with the code x, or no key for 0.
    Rule("CODE CHR$ x", "x", x=is_byte),
    Rule("CODE (CHR$ x AND x)", "x", x=is_byte_atom),
    Rule("LEN (CHR$ x AND x)", "SGN x", x=is_byte_atom),
    Rule('(CHR$ x AND x)=""', "NOT x", x=is_byte_atom),
    Rule('(CHR$ x AND x)<>""', "SGN x", x=is_byte_atom),
    Rule("(CHR$ x AND x)=a$", "x=FN key(a$)", x=is_byte_atom, a=is_constant_character),
    Rule("(CHR$ x AND x)<>a$", "x<>FN key(a$)", x=is_byte_atom, a=is_constant_character),
    Rule("CHR$ x=a$", "x=FN key(a$)", x=is_byte, a=is_constant_character),
    Rule("CHR$ x<>a$", "x<>FN key(a$)", x=is_byte, a=is_constant_character),
    Rule('a$=""', "NOT LEN a$"),
    Rule('a$<>""', "FN boolean(LEN a$)"),
    Rule('a$>""', "FN boolean(LEN a$)"),
    # Comparisons with 0 and 1.
    Rule("x=0", "NOT x"),
    Rule("0=x", "NOT x"),
    Rule("x<=0", "NOT x", x=is_non_negative),
    Rule("x<1", "NOT x", x=is_natural),
    Rule("x<>0", "FN boolean(x)"),
    Rule("x>0", "FN boolean(x)", x=is_non_negative),
    Rule("x=1", "x", x=is_boolean),
    Rule("x<>1", "NOT x", x=is_boolean),
    # Comparisons of whole numbers, in which the next limit may have fewer digits: `n>=10` → `n>9`.
    Rule("x>=k", "x>FN constant(k-1)", k=_is_small_constant, x=is_whole),
    Rule("x<k", "x<=FN constant(k-1)", k=_is_small_constant, x=is_whole),
    Rule("x>k", "x>=FN constant(k+1)", k=_is_small_constant, x=is_whole),
    Rule("x<=k", "x<FN constant(k+1)", k=_is_small_constant, x=is_whole),
    Rule("x=k", "x>FN constant(k-1)", k=_is_small_constant, where=_k_is_highest_x),
    Rule("x<>k", "x<=FN constant(k-1)", k=_is_small_constant, where=_k_is_highest_x),
    Rule("x=k", "x<FN constant(k+1)", k=_is_small_constant, where=_k_is_lowest_x),
    Rule("x<>k", "x>=FN constant(k+1)", k=_is_small_constant, where=_k_is_lowest_x),
    Procedure(COMPARISONS, _balanced_comparisons),
    # Another order of the operands may need fewer signs or brackets: `a*(b*c)` → `b*c*a`.
    Rule("-x+y", "y-x", x=is_atom),
    Rule("x+y", "y+x", where=_either_is_atom),
    Rule("x*y", "y*x", where=_either_is_atom),
    # Arithmetic on a truth value is a choice between two values, which AND or OR can make.
    Rule("x*y", "FN unnested(x AND y)", y=is_boolean),
    Rule("x*y", "FN unnested(y AND x)", y=is_atom, x=is_boolean),
    Rule("x*y*z", "FN unnested(FN unnested(x AND y) AND z)", y=is_boolean, z=is_boolean),
    Rule("x+1-k*(x=k)", "x+1 OR x=k", k=_is_small_constant, x=_is_whole_atom),
    Rule("x+1-(k AND x=k)", "x+1 OR x=k", k=_is_small_constant, x=_is_whole_atom),
    Procedure([Kind.ADD], _one_of_two),
    Rule("1+(k AND x)", "FN constant(1+k) OR FN opposite(x)", k=_is_small_constant),
    Rule("1-(k AND x)", "FN constant(1-k) OR FN opposite(x)", k=_is_small_constant),
    Rule("1+k*x", "FN constant(1+k) OR FN opposite(x)", k=_is_small_constant, x=is_boolean),
    Rule("1-k*x", "FN constant(1-k) OR FN opposite(x)", k=_is_small_constant, x=is_boolean),
    Rule("1+x", "2 OR FN opposite(x)", x=is_boolean),
    Rule("1-x", "FN boolean(FN opposite(x))", x=is_boolean),
    Procedure([*SUMS, Kind.MULTIPLY], _collected_terms),
    # Values that are only tested for 0.
    Rule("SGN x", "x", only_if_tested=True),
    Rule("ABS x", "x", only_if_tested=True),
    Rule("-x", "x", only_if_tested=True),
    Rule('a$<>""', "LEN a$", only_if_tested=True),
    Rule('a$>""', "LEN a$", only_if_tested=True),
    Rule("x>0", "x", x=is_non_negative, only_if_tested=True),
    Rule("x>=1", "x", x=is_natural, only_if_tested=True),
    Rule("x*y", "x AND y", x=is_exact, y=is_exact, only_if_tested=True),
    helpers={**CONDITION_HELPERS, "constant": _constant, "key": _key_code},
)
