"""Labels that the source language keeps in variables, arrays, parameters and DATA.

Where it can be, such a label is the number of a real line. But there are only ten, labels that stand together would
be one, and a label's DATA is not where its statements are. So there is another way: the labels are numbered 1, 2, 3,
and a jump tests for those that it may mean.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from tenliner.basic.errors import Fault, Place
from tenliner.basic.tree import Node, kinds_in
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import (
    DATA_OF,
    JUMPS,
    START,
    Code,
    Statement,
    is_computed,
    jump,
    label,
    make,
    mark,
    unless,
    variable,
)
from tenliner.packer.ir.constants import ONE, number
from tenliner.packer.limits import refuse_if_too_many_tests
from tenliner.packer.restores import Data

# These pass a label on, choose between labels, or ask only whether there is one.
_INDIFFERENT = frozenset(
    (*JUMPS, "RESTORE", "LINE", "LET", "DATA", "READ", "DIM", "DEF FN", "FN", "AND", "NOT", "unless")
)
_MOST_TESTED_IN_PLACE = 3
# More statements and marks than a Spectrum has memory for.
_ROOM_UNPACKED = 20000
# Each label that a jump may mean, after its number; and the kind of jump with those.
_Cases = tuple[tuple[int, str], ...]
_Choice = tuple[str, _Cases]


class LabelValues:
    def __init__(self, code: Code) -> None:
        self._code, self._origins = code, Origins(code)
        self._found: dict[Node, frozenset[str]] = {}
        computed = [each for each in code.statements if is_computed(each)]
        self._jumped = {name for each in computed if each.kind in JUMPS for name in self._in(each.node.args[0])}
        self._restored = {name for each in computed if each.kind == "RESTORE" for name in self._in(each.node.args[0])}
        # Labels that are compared with each other, and those whose numbers the program looks at in any other way.
        self._compared: set[str] = set()
        self._shown: set[str] = set()
        self._offsets: list[Place] = []
        values = [each for each in code.everything() if "label" in kinds_in(each.node) and _has_values(each)]
        for each in code.everything() if values else ():
            self._look_at(each)
        self._numbered = self._jumped | self._restored | (self._compared - self._shown)
        self._is_needed = bool(self._numbered or computed)

    def _in(self, node: Node) -> frozenset[str]:
        if node not in self._found:
            self._found[node] = frozenset(part.name for part in self._origins.parts(node) if part.kind == "label")
        return self._found[node]

    def _look_at(self, statement: Statement) -> None:
        for node in statement.node.walk():
            if node.kind in _INDIFFERENT or not any(operands := [self._in(arg) for arg in node.args]):
                continue
            if node.kind in ("=", "<>") and all(operands):
                self._compared.update(*operands)
            elif not self._only_chooses(node, operands):
                self._shown.update(*operands)
                labels = {arg.name for arg in node.args if arg.kind == "label"}
                if node.kind in ("+", "-") and labels & (self._jumped | self._restored):
                    self._offsets.append(statement.place)

    def _only_chooses(self, node: Node, operands: Sequence[frozenset[str]]) -> bool:
        """As in `@a + (@b - @a) * (x > 1)`, which is one of the labels whatever their numbers are."""
        if node.kind in ("+", "-"):
            return all(operands)
        if node.kind == "*":
            return any(
                not labels and self._ranges.of(arg).is_boolean for arg, labels in zip(node.args, operands, strict=True)
            )
        return node.kind == "OR" and not operands[0]

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges(Flow(self._code))

    def warnings(self) -> list[Fault]:
        """For a jump to so many lines past a label."""
        message = "lines have no fixed numbers, so a jump to this leads only to one of the labels that it is made from"
        return [
            Fault(place, message, "keep the labels in an array or in DATA", "warning") for place in self._offsets[:1]
        ]

    def as_lines(self, lines: int) -> Code | None:
        """With real line numbers, if those would do and there are lines enough."""
        is_told_apart = self._numbered & (self._compared | self._shown)
        is_aimless = any(is_computed(each) and not self._in(each.node.args[0]) for each in self._code.statements)
        if is_told_apart or is_aimless or self._jumped & self._restored or not self._numbered:
            return None
        code = self._with_values({name: label(DATA_OF + name) for name in self._restored})
        return code if len(code.addressed) < lines and len(Data(code).places(code.restored)) <= lines else None

    def as_numbers(self, may_read_on: bool = False) -> Code:
        """With `may_read_on`, a RESTORE of many labels needs no line for each."""
        if not self._is_needed:
            return self._code
        order = [each.node.name for each in self._code.statements if each.kind == "mark"]
        ranks = {name: rank for rank, name in enumerate(filter(self._numbered.__contains__, order), 1)}
        code = self._with_values({name: number(rank) for name, rank in ranks.items()})
        ranges, data, names = Ranges(Flow(code)), Data(code), code.fresh_names("case")
        choices: dict[int, _Choice] = {}
        for index, each in enumerate(code.statements):
            if is_computed(written := self._code.statements[index]):
                meant = sorted((ranks[name], name) for name in self._in(written.node.args[0]))
                may_be_zero = not meant or (each.kind != "GO SUB" and ranges.of(each.node.args[0]).low <= 0)
                choices[index] = each.kind, ((0, START), *meant) if may_be_zero else tuple(meant)

        def chosen(kind: str, held: Node, cases: _Cases) -> Iterable[Node]:
            read_on = may_read_on and kind == "RESTORE" and _reading_on(held, cases, data)
            return read_on or _tests(kind, held, cases, names)

        # Jumps that make the same choice among many labels share one routine for it.
        counts = Counter(choice for choice in choices.values() if len(choice[1]) > _MOST_TESTED_IN_PLACE)
        routines: dict[_Choice, str] = {}
        statements: list[Statement] = []
        shared: list[Statement] = []
        for index, each in enumerate(code.statements):
            if not (choice := choices.get(index)):
                statements.append(each)
                continue
            kind, cases = choice
            if counts[choice] < 2:
                held = variable(next(names))
                nodes = list(chosen(kind, held, cases))
            else:
                if choice not in routines:
                    name = routines[choice] = next(names)
                    body = chosen("GO TO" if kind == "GO SUB" else kind, variable(name), cases)
                    shared += map(each.with_node, (mark(name), *body, make("RETURN")))
                held = variable(routines[choice])
                nodes = [jump(routines[choice], "GO SUB" if kind in ("GO SUB", "RESTORE") else "GO TO")]
            statements += map(each.with_node, (make("LET", held, each.node.args[0]), *nodes))
            refuse_if_too_many_tests(statements, _ROOM_UNPACKED)
        return code.with_statements([*statements, *shared])

    def _with_values(self, values: dict[str, Node]) -> Code:
        def changed(statement: Node) -> Node:
            if statement.kind == "unless":
                return statement.with_args(changed(statement.args[0]), statement.args[1])
            if statement.kind in (*JUMPS, "RESTORE", "LINE") and statement.args[0].kind == "label":
                return statement
            if statement.kind == "label":
                return values.get(statement.name, statement)
            return statement.with_args(*map(changed, statement.args))

        return self._code.map(changed)


def _has_values(statement: Statement) -> bool:
    if statement.kind == "unless":
        return "label" in kinds_in(statement.node.args[0])
    return statement.kind not in (*JUMPS, "RESTORE") or is_computed(statement)


def _tests(kind: str, held: Node, cases: _Cases, names: Iterator[str]) -> Iterator[Node]:
    done = next(names)
    *tested, last = cases
    # With no label to go to, any line but 0 is past the end.
    is_aimless = not last[0] and kind != "RESTORE"
    for rank, name in [last] if is_aimless else tested:
        other = next(names)
        yield from (unless(make("<=", held, number(rank)), other), jump(name, kind), jump(done), mark(other))
    yield from (Node("END") if is_aimless else jump(last[1], kind), mark(done))


def _reading_on(held: Node, cases: _Cases, data: Data) -> Sequence[Node]:
    """Nothing if tests are better, or if the items on the way cannot be passed over."""
    positions = {rank: data.positions[name] for rank, name in cases}
    first, lowest = min(positions.values()), min(positions)
    if len(set(positions.values())) <= _MOST_TESTED_IN_PLACE or not data.can_pass(first, max(positions.values())):
        return ()
    goals = [positions.get(rank, first) for rank in range(lowest, max(positions) + 1)]
    choice = held if lowest == 1 else make("+", held, ONE) if lowest == 0 else make("-", held, number(lowest - 1))
    return list(data.restore(first, goals, choice))
