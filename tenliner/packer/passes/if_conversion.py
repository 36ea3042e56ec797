"""Replaces a condition around one statement by arithmetic on its truth, and joins conditions and sums."""

from collections.abc import Iterator, Sequence

from tenliner.basic.tree import Node
from tenliner.packer.analysis.conditions import boolean, opposite
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import Code, Statement, make, mark, string
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ONE, ZERO, number, whole_within
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.purity import is_harmless, spoils_stack

# A condition is counted as a guard, but may yet become an IF, which costs this much less.
_CHANCE_OF_AN_IF = 3
_SMALL = range(-30000, 30000)


def use_arithmetic(code: Code) -> Code:
    flow, effects, references = Flow(code), Effects(code), code.references()
    ranges, nodes = Ranges(flow), flow.nodes
    result: list[Statement] = []
    index = 0
    while index < len(nodes):
        window, assigned = nodes[index : index + 6], flow.assigned[index]
        options = [*_joined(window, assigned, effects)]
        if window[0].kind == "unless":
            is_private = references[window[0].args[1].name] == 1
            options += _one_branch(window, assigned, ranges)
            options += _two_branches(window, ranges) if is_private else ()

        def saving(option: tuple[int, Node], window: Sequence[Node] = window) -> int:
            return sum(map(statement_size, window[: option[0]])) - statement_size(option[1])

        count, node = max(options, key=saving, default=(1, window[0]))
        if spoils_stack(node) or saving((count, node)) <= _CHANCE_OF_AN_IF * (window[0].kind == "unless"):
            count, node = 1, window[0]
        # A report is about the statement rather than its condition.
        result.append(code.statements[index + (count > 1 and node.kind != window[0].kind)].with_node(node))
        index += count
    return code.with_statements(result)


def _joined(window: Sequence[Node], assigned: frozenset[str], effects: Effects) -> Iterator[tuple[int, Node]]:
    if len(window) < 2 or window[0].kind != window[1].kind:
        return
    first, second = window[:2]
    if first.kind == "unless" and first.args[1] == second.args[1] and is_harmless(second.args[0], assigned):
        yield 2, first.with_args(make("AND", first.args[0], second.args[0]), first.args[1])
    if first.kind == "LET" and first.args[0].kind == second.args[0].kind == "variable" and not first.args[0].is_string:
        name, total = first.args[0].name, second.args[1]
        is_sum = total.kind in ("+", "-") and total.args[0] == first.args[0] == second.args[0]
        if is_sum and name not in effects.reads(total.args[1]):
            yield 2, second.with_args(second.args[0], total.with_args(first.args[1], total.args[1]))


def _one_branch(window: Sequence[Node], assigned: frozenset[str], ranges: Ranges) -> Iterator[tuple[int, Node]]:
    if len(window) < 3 or window[2] != mark(window[0].args[1].name):
        return
    condition, body = window[0].args[0], window[1]
    if body.kind == "PRINT" and [arg.kind for arg in body.args] == ["string", ";"]:
        yield 2, body.with_args(make("AND", body.args[0], condition), body.args[1])
    if body.kind != "LET" or body.args[0].kind != "variable" or body.args[0].name not in assigned:
        return
    target, new = body.args
    if new.kind in ("+", "-") and new.args[0] == target and is_harmless(new.args[1], assigned):
        for term in _times(new.args[1], condition, ranges):
            yield 2, body.with_args(target, new.with_args(target, term))
    elif new == ZERO:
        yield 2, body.with_args(target, make("AND", target, opposite(condition)))
    elif new == ONE:
        yield 2, body.with_args(target, make("OR", target, condition))


def _two_branches(window: Sequence[Node], ranges: Ranges) -> Iterator[tuple[int, Node]]:
    if [node.kind for node in window] != ["unless", "LET", "GO TO", "mark", "LET", "mark"]:
        return
    test, first, leave, middle, second, end = window
    is_one_choice = test.args[1].name == middle.name and leave.args[0].name == end.name
    if not is_one_choice or first.args[0] != second.args[0] or first.args[0].kind != "variable":
        return
    for condition, chosen, other in ((test.args[0], first, second), (opposite(test.args[0]), second, first)):
        wanted, otherwise = whole_within(chosen.args[1], _SMALL), whole_within(other.args[1], _SMALL)
        if wanted is not None and otherwise is not None:
            for term in _times(number(abs(wanted - otherwise)), condition, ranges):
                yield 5, first.with_args(first.args[0], folded(make("+-"[wanted < otherwise], other.args[1], term)))
        elif chosen.args[1].kind == "string" and other.args[1] == string(b""):
            yield 5, first.with_args(first.args[0], make("AND", chosen.args[1], condition))


def _times(amount: Node, condition: Node, ranges: Ranges) -> Iterator[Node]:
    """The amount if the condition holds, else nothing."""
    if not amount.is_string:
        yield folded(make("*", amount, boolean(condition, ranges)))
    yield make("AND", amount, condition)
