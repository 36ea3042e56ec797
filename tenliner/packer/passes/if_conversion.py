"""Replaces a condition around one statement by arithmetic on its truth, and joins conditions and sums."""

from collections.abc import Iterator, Sequence

from tenliner.basic.tree import SUMS, Kind, Node, Symbol
from tenliner.packer.analysis import Effects, Flow, Ranges, boolean, opposite
from tenliner.packer.cost.sizes import CHANCE_OF_AN_IF
from tenliner.packer.ir import Code, Statement, folded, is_harmless, make, mark, spoils_stack, string
from tenliner.packer.ir.constants import ONE, ZERO, number, whole_within
from tenliner.packer.ir.printer import statement_size

_SMALL = range(-30000, 30000)


# How many statements give way, and to what.
_Rewrite = tuple[int, Node]


def convert_ifs(code: Code) -> Code:
    flow, effects, ranges = code.ask(Flow), code.ask(Effects), code.ask(Ranges)
    result: list[Statement] = []
    index = 0
    while index < flow.end:
        window, assigned = flow.nodes[index : index + 6], flow.assigned[index]
        rewrites = [*_joined(window, assigned, effects)]
        if window[0].kind == Kind.UNLESS:
            rewrites += _one_branch(window, assigned, ranges)
            if code.references[window[0].args[1].label] == 1:
                rewrites += _two_branches(window, ranges)
        count, node = _best(window, rewrites)
        old = [each for each in code.statements[index : index + count] if each.kind != Kind.MARK or count == 1]
        # A report is about the statement rather than its condition.
        heir = next(each for each in old if each.kind == node.kind)
        result.append(heir.with_node(node).absorbing(*old).running(old[0].runs) if count > 1 else heir)
        index += count
    return code.with_statements(result)


def _best(window: Sequence[Node], rewrites: Sequence[_Rewrite]) -> _Rewrite:
    def saving(rewrite: _Rewrite) -> int:
        count, node = rewrite
        return sum(map(statement_size, window[:count])) - statement_size(node)

    best = max(rewrites, key=saving, default=None)
    least = CHANCE_OF_AN_IF if window[0].kind == Kind.UNLESS else 0
    return best if best and not spoils_stack(best[1]) and saving(best) > least else (1, window[0])


def _joined(window: Sequence[Node], assigned: frozenset[Symbol], effects: Effects) -> Iterator[_Rewrite]:
    if len(window) < 2 or window[0].kind != window[1].kind:
        return
    first, second = window[:2]
    if first.kind == Kind.UNLESS and first.args[1] == second.args[1] and is_harmless(second.args[0], assigned):
        # IF a THEN IF b THEN → IF a AND b THEN
        yield 2, first.with_args(make(Kind.AND, first.args[0], second.args[0]), first.args[1])
    if first.kind == Kind.LET and first.args[0].kind == Kind.VARIABLE and not first.args[0].is_string:
        target, total = first.args[0], second.args[1]
        is_sum = total.kind in SUMS and total.args[0] == target == second.args[0]
        if is_sum and target.symbol not in effects.reads(total.args[1]):
            # x=a: x=x+b → x=a+b
            yield 2, second.with_args(target, total.with_args(first.args[1], total.args[1]))


def _one_branch(window: Sequence[Node], assigned: frozenset[Symbol], ranges: Ranges) -> Iterator[_Rewrite]:
    if len(window) < 3 or window[2] != mark(window[0].args[1].label):
        return
    condition, body = window[0].args[0], window[1]
    if body.kind == Kind.PRINT and [arg.kind for arg in body.args] == [Kind.STRING, Kind.SEMICOLON]:
        # IF c THEN PRINT "a"; → PRINT "a" AND c;
        yield 2, body.with_args(make(Kind.AND, body.args[0], condition), body.args[1])
    if body.kind != Kind.LET or body.args[0].kind != Kind.VARIABLE or body.args[0].symbol not in assigned:
        return
    target, new = body.args
    if new.kind in SUMS and new.args[0] == target and is_harmless(new.args[1], assigned):
        # IF c THEN x=x+n → x=x+(n AND c), or x=x+n*c
        for term in _times(new.args[1], condition, ranges):
            yield 2, body.with_args(target, new.with_args(target, term))
    elif new == ZERO:
        # IF c THEN x=0 → x=x AND NOT c
        yield 2, body.with_args(target, make(Kind.AND, target, opposite(condition)))
    elif new == ONE:
        # IF c THEN x=1 → x=x OR c
        yield 2, body.with_args(target, make(Kind.OR, target, condition))


def _two_branches(window: Sequence[Node], ranges: Ranges) -> Iterator[_Rewrite]:
    if [node.kind for node in window] != [Kind.UNLESS, Kind.LET, Kind.GO_TO, Kind.MARK, Kind.LET, Kind.MARK]:
        return
    test, first, leave, middle, second, end = window
    is_one_choice = test.args[1].label == middle.label and leave.args[0].label == end.label
    if not is_one_choice or first.args[0] != second.args[0] or first.args[0].kind != Kind.VARIABLE:
        return
    for condition, chosen, other in ((test.args[0], first, second), (opposite(test.args[0]), second, first)):
        wanted, otherwise = whole_within(chosen.args[1], _SMALL), whole_within(other.args[1], _SMALL)
        if wanted is not None and otherwise is not None:
            # IF c THEN x=7 ELSE x=2 → x=2+(5 AND c)
            sign = Kind.SUBTRACT if wanted < otherwise else Kind.ADD
            for term in _times(number(abs(wanted - otherwise)), condition, ranges):
                yield 5, first.with_args(first.args[0], folded(make(sign, other.args[1], term)))
        elif chosen.args[1].kind == Kind.STRING and other.args[1] == string(b""):
            # IF c THEN a$="x" ELSE a$="" → a$="x" AND c
            yield 5, first.with_args(first.args[0], make(Kind.AND, chosen.args[1], condition))


def _times(amount: Node, condition: Node, ranges: Ranges) -> Iterator[Node]:
    """The amount if the condition holds, else nothing."""
    if not amount.is_string:
        yield folded(make(Kind.MULTIPLY, amount, boolean(condition, ranges)))
    yield make(Kind.AND, amount, condition)
