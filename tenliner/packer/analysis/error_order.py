"""Tells whether two expressions may be evaluated in the other order without changing the report that stops them.

A program that stops with an error must stop with the same report once it is packed. The order of two expressions is
free if one of them cannot fail, or if both can give only the same report. It is never free if one may fail
and the other may read input.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.analysis.definite_assignment import DefiniteAssignment
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import value

# The codes of the reports that each kind may give. A wrong subscript counts as report 3, though a negative one is B.
# A sum or product that overflows is left out: it takes a value that would hardly cause the other fault too.
_REPORTS = {
    **dict.fromkeys((Kind.ELEMENT, Kind.SLICE), "3"),
    **dict.fromkeys((Kind.DIVIDE, Kind.EXP, Kind.TAN), "6"),
    **dict.fromkeys((Kind.SQR, Kind.LN, Kind.ASN, Kind.ACS), "A"),
    **dict.fromkeys((Kind.CHR, Kind.PEEK, Kind.IN, Kind.POINT, Kind.ATTR, Kind.SCREEN), "B"),
    **dict.fromkeys((Kind.VAL, Kind.VAL_STRING), "C"),
    Kind.POWER: "6A",
    Kind.USR: "AB",
}


def may_change_places(first: Node, second: Node, code: Code) -> bool:
    """Whether the program stops in the same way in either order, if one of them or both should fail."""
    return _commute(list(first.walk()), list(second.walk()), code)


def may_go_ahead(part: Node, whole: Node, code: Code) -> bool:
    """Whether a part may change places with all that a statement or expression evaluates before it."""
    earlier = takewhile(lambda node: node != part, _in_order_of_evaluation(whole, part))
    return _commute(list(part.walk()), list(earlier), code)


def _commute(first: Sequence[Node], second: Sequence[Node], code: Code) -> bool:
    """Whether two pieces of code, each given as all of its nodes, may be evaluated in either order."""
    first_reports = _reports(first, code)
    second_reports = _reports(second, code)
    # By the time that it stops, the program must have read just the input that it used to read.
    for reports, others in ((first_reports, second), (second_reports, first)):
        if reports and any(map(_may_read_input, others)):
            return False
    return not first_reports or not second_reports or len(first_reports | second_reports) == 1


def _may_read_input(node: Node) -> bool:
    """A PEEK of a fixed address may be of the last key or of the clock."""
    if node.kind == Kind.PEEK:
        return value(node.operand) is not None
    return node.kind in (Kind.INKEY, Kind.IN, Kind.USR, Kind.FN)


def _in_order_of_evaluation(node: Node, part: Node) -> Iterator[Node]:
    """Yields the nodes in post-order, without those inside `part`."""
    if node != part:
        operands = list(node.args)
        # A simple variable that is set is not evaluated.
        if node.kind in (Kind.LET, Kind.FOR) and node.target.kind == Kind.VARIABLE:
            del operands[0]
        for operand in operands:
            yield from _in_order_of_evaluation(operand, part)
    yield node


def _reports(nodes: Iterable[Node], code: Code) -> set[str]:
    """Returns the codes of the reports that these single operations may give, in the functions that they call too."""
    bodies = {function.node.symbol: function.node.body for function in code.functions}
    reports: set[str] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if node.kind == Kind.FN and node.symbol in bodies:
            pending += bodies.pop(node.symbol).walk()
        elif node.kind == Kind.VARIABLE and code.ask(DefiniteAssignment).may_be_unset(node.symbol):
            reports.add("2")
        elif node.kind != Kind.DIVIDE or abs(value(node.right) or 0) < 1:
            reports.update(_REPORTS.get(node.kind, ""))
    return reports
