"""GO TO, GO SUB, RUN and RESTORE whose line is worked out as the program runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tenliner.basic.tree import Node
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.from_basic.lift import BEYOND, line_mark
from tenliner.packer.ir.code import JUMPS, Code, Statement, is_computed, jump, make, mark, refusal, unless, variable
from tenliner.packer.ir.constants import ZERO, exact_value, number
from tenliner.packer.ir.purity import spoils_stack
from tenliner.packer.limits import refuse_if_too_many_tests

_MOST_VALUES = 64


def with_lines_pinned(code: Code, numbers: Sequence[int]) -> Code:
    return replace(code, pinned={line_mark(number): number for number in numbers})


def pin_lines(code: Code, numbers: Sequence[int]) -> Code:
    """Plain BASIC that keeps every line with its number, so that computed jumps stay as they are."""
    for each in code.statements:
        if each.kind == "SAVE" and any(arg.kind == "LINE" and arg.args[0].kind != "label" for arg in each.node.args):
            raise refusal(each.place, "cannot pack a SAVE whose LINE is computed")
    pinned = with_lines_pinned(code, numbers)
    if code.statements[1].kind == "GO TO":
        pinned = replace(pinned, statements=code.statements[2:], start=code.statements[1].node.args[0].name)
    return _spelt_out(pinned, numbers, ("RESTORE",))


def spell_out_jumps(code: Code, numbers: Sequence[int]) -> Code:
    """Plain BASIC in which each computed jump tests for the lines that it may mean, so that all are free to move."""
    pinned = with_lines_pinned(code, numbers)
    return replace(_spelt_out(split_variables(pinned), numbers, (*JUMPS, "RESTORE")), pinned={})


def _spelt_out(code: Code, numbers: Sequence[int], kinds: Sequence[str]) -> Code:
    ranges, names = Ranges(Flow(code)), code.fresh_names("case")
    statements: list[Statement] = []
    for each in code.statements:
        is_wanted = each.kind in kinds and is_computed(each)
        statements += map(each.with_node, _cases(each.node, numbers, ranges, names)) if is_wanted else [each]
        refuse_if_too_many_tests(statements)
    return code.with_statements(statements)


def _cases(node: Node, numbers: Sequence[int], ranges: Ranges, names: Iterator[str]) -> Iterator[Node]:
    def landing(line: float) -> str:
        return next((line_mark(number) for number in numbers if number >= int(line + 0.5)), BEYOND)

    subject, lines = _table(node.args[0], ranges)
    if lines:
        cases = [(make("=", ZERO, number(key)), landing(line)) for key, line in lines.items()]
    else:
        low, high, whole = ranges.of(subject)
        subject = subject if whole else make("INT", make("+", subject, make("/", number(1), number(2))))
        cases = [(make("<=", ZERO, number(n)), line_mark(n)) for n in numbers if n >= low - 1] + [(ZERO, BEYOND)]
        cases = cases[: 1 + sum(low - 1 <= n < high for n in numbers)]
    done = next(names)
    if lines and list(lines) == [0, 1]:
        tests = [subject]
        cases.reverse()
    else:
        held = variable(next(names))
        yield make("LET", held, subject)
        tests = [test.with_args(held, test.args[1]) for test, _ in cases[:-1]]
        if not lines and ranges.of(subject).low < 0:
            # A negative line is report B, as it is to PAUSE.
            yield from (unless(make("<", held, ZERO), skip := next(names)), make("PAUSE", held), mark(skip))
    for test, (_, name) in zip(tests, cases, strict=False):
        yield from (unless(test, skip := next(names)), jump(name, node.kind), jump(done), mark(skip))
    yield from (jump(cases[-1][1], node.kind), mark(done))


def _table(expression: Node, ranges: Ranges) -> tuple[Node, dict[int, float]]:
    """The part of the expression that alone decides it with the fewest values, and the line for each."""
    tables = []
    parts = [] if spoils_stack(expression) else list(expression.walk())
    for part in parts:
        low, high, whole = ranges.of(part)
        if not part.is_string and whole and 0 < high - low < _MOST_VALUES and parts.count(part) == 1:
            lines = {key: exact_value(_with(expression, part, number(key))) for key in range(int(low), int(high) + 1)}
            known = {key: line for key, line in lines.items() if line is not None and 0 <= line < 0x8000}
            tables += [(part, known)] * (len(known) == len(lines))
    return min(reversed(tables), key=lambda table: len(table[1]), default=(expression, {}))


def _with(expression: Node, part: Node, other: Node) -> Node:
    return expression.rewrite(lambda node: other if node == part else node)
