"""No hidden initialisation: a program may not rely on variables that were saved with it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_

from tenliner.basic.program import Program
from tenliner.contest.checks.flow import LineFlow, Point
from tenliner.contest.checks.names import assignments, readings
from tenliner.contest.checks.outline import Outline, StoredStatement
from tenliner.contest.problems import Problem

_STRING, _NUMBER, _NUMBER_ARRAY, _LONG_NAME, _STRING_ARRAY, _COUNTER = range(2, 8)
_NAMES_SHOWN = 8
_SIZES = {_NUMBER: 5, _LONG_NAME: 5, _COUNTER: 18}
_SUFFIXES = {_STRING: "$", _STRING_ARRAY: "$", _NUMBER_ARRAY: "()"}


def saved_names(variables: bytes) -> list[str]:
    """The names in a variables area, as far as it makes sense. A variable's kind is in its first byte's top bits."""
    names = []
    position = 0
    while position < len(variables) and variables[position] >> 5 >= _STRING and variables[position] & 0x1F:
        kind, name = variables[position] >> 5, chr(0x60 | variables[position] & 0x1F)
        position += 1
        while kind == _LONG_NAME and position < len(variables):
            name += chr(variables[position] & 0x7F)
            position += 1
            if variables[position - 1] & 0x80:
                break
        names.append(name.lower() + _SUFFIXES.get(kind, ""))
        position += _SIZES.get(kind) or 2 + int.from_bytes(variables[position : position + 2], "little")
    return list(dict.fromkeys(names))


def hidden_initialisation(outline: Outline) -> Iterator[Problem]:
    variables = outline.program.variables
    problems = list(_Tracer(outline).early_readings()) if variables else []
    yield from problems
    if variables and not problems:
        message = f"{len(variables)} bytes of variables are saved with the program; CLEAR before SAVE leaves them out"
        yield Problem("unused-variables", "warning", None, message)


def may_need_variables(program: Program) -> bool:
    """A variable that the program never sets was put there on purpose, perhaps for VAL or PEEK."""
    outline = Outline(program)
    assigned = {name for statement in outline.statements for name, _ in assignments(statement.node)}
    return not assigned.issuperset(saved_names(program.variables)) or any(_Tracer(outline).early_readings())


class _Tracer:
    """Follows every path from the start, with one bit for each saved variable."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._bits = {name: 1 << index for index, name in enumerate(saved_names(outline.program.variables))}
        self._functions = {each.node.name: each for each in reversed(outline.of_kind("DEF FN"))}
        self._function_reads: dict[str, int] = {}
        # Which READ takes which item is not known, so only a variable that nothing sets is laid at its door.
        self._data_reads = reduce(or_, map(self._reads, outline.of_kind("DATA")), 0)
        for statement in outline.statements:
            for name, _ in assignments(statement.node):
                self._data_reads &= ~self._bits.get(name, 0)

    def early_readings(self) -> Iterator[Problem]:
        """It is an error where no path sets the variable first, and a warning where only some do."""
        statements = self._outline.statements
        effects = [self._effect(statement) for statement in statements]
        untouched, set_first = self._trace(effects)
        reported = 0
        for severity, claim in (("error", "reads"), ("warning", "may read")):
            early = [
                reads & untouched[index] & ~reported & ~(set_first[index] if severity == "error" else 0)
                for index, (reads, _) in enumerate(effects)
            ]
            if reported := reduce(or_, early, 0):
                statement, first = next(pair for pair in zip(statements, early, strict=True) if pair[1])
                place = next((node for name, node in readings(statement) if self._bits.get(name, 0) & first), None)
                message = f"the program {claim} saved variables before it sets them: {self._names(first, reported)}"
                yield statement.problem("saved-variable", severity, message, place)

    def _names(self, first: int, bits: int) -> str:
        names = sorted(
            (name for name in self._bits if self._bits[name] & bits), key=lambda name: not self._bits[name] & first
        )
        return ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)

    def _trace(self, effects: list[tuple[int, int]]) -> tuple[dict[Point, int], dict[Point, int]]:
        """At each point, the variables that some path has not touched, and those that some path set before reading."""
        flow = LineFlow(self._outline)
        start = flow.start_of(self._outline.program.autostart or 0)
        untouched: dict[Point, int] = defaultdict(int, {start: (1 << len(self._bits)) - 1})
        set_first: dict[Point, int] = defaultdict(int)
        callers: dict[Point, list[int]] = defaultdict(list)
        for call, junction in flow.way_back.items():
            callers[junction].append(call)
            callers[call].append(call)
        pending: set[Point] = {start}

        def leaving(point: Point) -> tuple[int, int]:
            reads, sets = effects[point] if isinstance(point, int) and point < len(effects) else (0, 0)
            unread = untouched[point] & ~reads
            return unread & ~sets, set_first[point] | (unread & sets)

        def arrive(point: Point, still: int, done: int) -> None:
            if still & ~untouched[point] or done & ~set_first[point]:
                untouched[point] |= still
                set_first[point] |= done
                pending.add(point)

        def come_back(call: int) -> None:
            # What was set before this GO SUB or FOR is still set on coming back, whatever other callers leave unset.
            still, done = leaving(call)
            junction = flow.way_back[call]
            arrive(call + 1, still & untouched[junction], done | (still & set_first[junction]))

        while pending:
            batch = list(pending)
            pending.clear()
            for point in batch:
                for successor in () if isinstance(point, str) and point in callers else flow.successors[point]:
                    arrive(successor, *leaving(point))
                for call in callers.get(point, ()):
                    come_back(call)
        return untouched, set_first

    def _effect(self, statement: StoredStatement) -> tuple[int, int]:
        """What it reads before setting it, and what it sets or clears."""
        node = statement.node
        if node.kind in ("DEF FN", "DATA"):
            return 0, 0
        if node.kind in ("RUN", "CLEAR", "refused"):
            return self._reads(statement), -1
        targets = dict(reversed(list(assignments(node))))
        sets = sum(self._bits.get(name, 0) for name in targets)
        reads = self._reads(statement)
        if node.kind in ("READ", "INPUT"):
            # READ n,a(n) has set n by the time it reads it.
            first_reads = dict(reversed(list(readings(statement))))
            for name, target in targets.items():
                if name in first_reads and target.at < first_reads[name].at:
                    reads &= ~self._bits.get(name, 0)
        if node.kind == "READ":
            reads |= self._data_reads
        return reads, sets

    def _reads(self, statement: StoredStatement) -> int:
        reads = sum({self._bits.get(name, 0) for name, _ in readings(statement)})
        for name in {node.name for node in statement.nodes if node.kind == "FN"} & self._functions.keys():
            if name not in self._function_reads:
                # A function may call itself.
                self._function_reads[name] = 0
                self._function_reads[name] = self._reads(self._functions[name])
            reads |= self._function_reads[name]
        return reads
