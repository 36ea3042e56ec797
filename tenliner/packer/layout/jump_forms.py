"""Chooses how each jump is written, given which marks may have the start of a line.

| the mark is | written | and a jump to it is |
|---|---|---|
| a start | at the start of a line | `GO TO n` |
| a join, for jumps forwards | `NEXT v` | a FOR that skips: `FOR v=1 TO c`, or IF when the join ends its line |
| a loop, for jumps back | `FOR w=0 TO 1e9` | `NEXT w`, or `GO TO n` when the loop starts its line |
| a spot, when all else fails | nothing | POKEs of its line and statement |
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from tenliner.basic.tree import Node
from tenliner.packer.analysis.conditions import boolean, never_negative, opposite
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.cost import heats
from tenliner.packer.emit.letters import GUARD
from tenliner.packer.ir.code import Code, Statement, jump, label, make, mark, unless, variable
from tenliner.packer.ir.constants import ONE, ZERO, number
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.purity import spoils_stack
from tenliner.packer.layout.else_chains import ELSE, Branches
from tenliner.packer.layout.print_splits import print_parts
from tenliner.packer.layout.widths import LESS, PLACE_OF, STATEMENT_OF

TRAMPOLINE = ".trampoline"
NOTHING = Node("empty")
PLACES_A_LINE = 1000
_NEWPPC, _NSPPC = number(23618), number(23620)
_FOR_EVER = number(10**9)


@dataclass(frozen=True)
class Join:
    """What decides whether conditions may be IFs when this join ends their line. Indices are of pieces."""

    tests: tuple[int, ...]
    first_jump: int
    has_skips: bool
    # Whether its NEXT can run, and whether the first test is then sure to have set the variable.
    is_run: bool
    is_rooted: bool
    is_counting: bool


@dataclass
class Piece:
    """`statement` says where control goes, and `text` what is written.

    `role` is one in the table above, `test` for a condition, `more` for the rest of a PRINT, or `plain`.
    """

    role: str
    statement: Statement
    text: Node
    heat: int = 1
    join: Join | None = None
    # For `more`: its text if it starts a line.
    alone: Node = NOTHING


@dataclass
class Forms:
    pieces: list[Piece] = field(default_factory=list)
    # Marks that could be spots in place of starts, with what that would cost; and marks that could be starts.
    demotable: dict[str, int] = field(default_factory=dict)
    promotable: dict[str, int] = field(default_factory=dict)


def choose_forms(
    code: Code,
    texts: StringContents,
    is_to_be_cut: Callable[[Node], bool],
    promoted: Collection[str],
    demoted: Collection[str],
) -> Forms:
    fixed = {code.start, *code.addressed, *(each.target or "" for each in code.statements if each.kind == "RUN")}
    starts = fixed | set(promoted) | {each.target or "" for each in code.statements if each.kind == "GO SUB"}
    flow = Flow(code)
    branches = Branches(flow, texts.ranges, starts)
    chooser = _Chooser(branches, texts, is_to_be_cut, starts, set(demoted) - fixed)
    if not chooser.counts_are_kept():
        branches = Branches(flow, texts.ranges, flow.marks)
        chooser = _Chooser(branches, texts, is_to_be_cut, starts, set(demoted) - fixed)
    forms = chooser.forms
    forms.demotable = {name: cost for name, cost in forms.demotable.items() if name not in fixed}
    written = {each.node.name for each in code.statements if each.kind == "mark"}
    forms.promotable = {name: heat for name, heat in forms.promotable.items() if name in written}
    # An ELSE may be better as a real jump.
    skipped = {each.target for each in code.statements if each.kind == "GO TO"} - {
        each.target for each in branches.code.statements if each.kind == "GO TO"
    }
    forms.promotable |= dict.fromkeys(sorted(filter(None, skipped)), 1)
    return forms


class _Chooser:
    def __init__(
        self,
        branches: Branches,
        texts: StringContents,
        is_to_be_cut: Callable[[Node], bool],
        starts: set[str],
        demoted: set[str],
    ) -> None:
        self._branches, self._starts, self._demoted = branches, starts, demoted
        self._texts, self._ranges, self._is_to_be_cut = texts, texts.ranges, is_to_be_cut
        self._flow = flow = Flow(branches.code)
        self._statements, self._heats = branches.code.statements, heats(flow)
        self._jumps: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(self._statements):
            if each.target and each.kind in ("unless", "GO TO"):
                self._jumps[each.target].append(index)
        self._ways: dict[int, str] = {}
        self._rooted: set[str] = set()
        self._decide()
        self.forms = Forms()
        self._skips: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(self._statements):
            for piece in self._mark(each, index) if each.kind == "mark" else self._statement(each, index):
                piece.heat = self._heats[index]
                self.forms.pieces.append(piece)
        if any(piece.text == jump(TRAMPOLINE, "GO SUB") for piece in self.forms.pieces):
            self.forms.pieces += _trampoline(self._statements[-1])

    def counts_are_kept(self) -> bool:
        """Whether each ELSE can have its variable, which a CLEAR on the way would destroy."""
        return all(self._ways[index] == "join" for name in self._branches.variables for index in self._jumps[name])

    def _decide(self) -> None:
        """One search answers three questions: which jumps come after their mark, and which joins after their tests."""
        flow = self._flow
        uses, kills = [0] * flow.end, [0] * flow.end
        for name, jumps in self._jumps.items():
            here = flow.marks[name]
            tests = [index for index in jumps if index < here and flow.nodes[index].kind == "unless"]
            for index in jumps:
                uses[index] |= 1 << 3 * index
                kills[here] |= 1 << 3 * index
            for index in self._falls_into(name):
                uses[index] |= 6 << 3 * here if index not in tests else 0
            for index in tests:
                kills[index] |= (6 if index == tests[0] else 2) << 3 * here
        unset = flow.unset(flow.live(uses, kills))
        for name, jumps in self._jumps.items():
            here = flow.marks[name]
            is_joinable = not unset >> 3 * here & 2 and (here == 0 or flow.nodes[here - 1].kind != "CLEAR")
            self._rooted |= set() if unset >> 3 * here & 4 else {name}
            for index in jumps:
                is_test = flow.nodes[index].kind == "unless"
                way = "join" if index < here and is_joinable else "start" if unset >> 3 * index & 1 else "loop"
                has_line = name in self._starts and name not in self._demoted
                self._ways[index] = "start" if has_line and not (is_test and way == "join") else way
            if name not in self._demoted and any(self._ways[index] == "start" for index in jumps):
                self._ways |= {i: "start" for i in jumps if self._ways[i] == "loop" or flow.nodes[i].kind == "GO TO"}
            loops = [index for index in jumps if self._ways[index] == "loop"]
            if len(loops) == 1 and flow.nodes[loops[0]].kind == "unless":
                self._ways[loops[0]] = "until"

    def _falls_into(self, name: str) -> list[int]:
        """What comes to the text before a mark: the statement before it, or a FOR or NEXT that lands there."""
        here = self._flow.marks[name]
        before = [here - 1] * (here > 0 and self._statements[here - 1].falls_through)
        return before + [i for i in self._flow.sources(here) if i >= 0 and self._flow.nodes[i].kind in ("FOR", "NEXT")]

    def _mark(self, statement: Statement, index: int) -> Iterator[Piece]:
        name, pieces = statement.node.name, self.forms.pieces
        ways = [self._ways[source] for source in self._jumps.get(name, ())]
        if "join" in ways:
            skips = self._skips[name]
            tests = tuple(i for i in skips if pieces[i].role == "test")
            is_run = bool(self._falls_into(name))
            join = Join(
                tests, skips[0], len(tests) < len(skips), is_run, name in self._rooted, name in self._branches.counting
            )
            yield Piece("join", statement.with_node(mark(f"join {name}")), make("NEXT", self._guard(name)), join=join)
        if name in self._starts or "start" in ways:
            yield Piece("spot" if name in self._demoted else "start", statement, NOTHING)
            calls = sum(each.target == name and each.kind == "GO SUB" for each in self._statements)
            self.forms.demotable[name] = self._heats[index] + 15 * ways.count("start") + 8 * calls
        elif any(self._flow.nodes[source].kind == "GO TO" for source in self._jumps.get(name, ())) or "until" in ways:
            self.forms.promotable[name] = self._heats[index]
        if "loop" in ways or "until" in ways:
            text = make("FOR", _loop(name), ZERO, _FOR_EVER if "loop" in ways else ONE)
            yield Piece("loop" if "loop" in ways else "plain", statement.with_node(mark(f"loop {name}")), text)

    def _statement(self, statement: Statement, index: int) -> Iterator[Piece]:
        name, way = statement.target or "", self._ways.get(index)
        if statement.kind == "GO SUB" and name in self._demoted:
            yield _aside(statement, make("LET", variable(TRAMPOLINE), label(PLACE_OF + name)))
            yield Piece("plain", statement, jump(TRAMPOLINE, "GO SUB"))
        elif statement.kind == "RUN" and self._statements[0].node == mark(name):
            yield Piece("plain", statement, make("RUN"))
        elif statement.kind == "PRINT":
            for count, part in enumerate(print_parts(statement.node, self._texts, self._is_to_be_cut)):
                yield Piece("more" if count else "plain", statement, make("PRINT", *part.items), alone=part.alone)
        elif way is None:
            yield Piece("plain", statement, statement.node)
        elif self._is_two_way(index - 1):
            yield Piece("plain", statement, NOTHING)
        elif self._is_two_way(index):
            distance = label(f"{self._statements[index + 1].target}{LESS}{name}")
            yield Piece(
                "plain", statement, make("GO TO", make("+", label(name), make("AND", distance, statement.node.args[0])))
            )
        elif statement.kind == "GO TO" or way == "join":
            yield from self._jump(statement, name, way)
        elif way == "until":
            condition = statement.node.args[0]
            form = never_negative if self._ranges.of(condition).whole else boolean
            yield _aside(statement, make("LET", _loop(name), form(condition, self._ranges)))
            yield Piece("plain", statement.aimed_at(f"loop {name}"), make("NEXT", _loop(name)))
        else:
            past, first = f".past{index}", len(self.forms.pieces)
            yield from self._jump(statement.with_node(unless(opposite(statement.node.args[0]), past)), past, "join")
            yield from self._jump(statement.with_node(jump(name)), name, way)
            join = Join((first,), first, False, False, True, False)
            yield Piece("join", statement.with_node(mark(f"join {past}")), make("NEXT", self._guard(past)), join=join)

    def _is_two_way(self, index: int) -> bool:
        pair = self._statements[index : index + 3]
        if index < 0 or [each.kind for each in pair[:2]] != ["unless", "GO TO"] or spoils_stack(pair[0].node):
            return False
        return all(
            self._ways.get(i) == "start" and self._statements[i].target not in self._demoted for i in (index, index + 1)
        )

    def _jump(self, statement: Statement, name: str, way: str) -> Iterator[Piece]:
        if way == "join":
            self._skips[name].append(len(self.forms.pieces))
            condition = statement.node.args[0] if statement.kind == "unless" else ZERO
            role = "test" if statement.kind == "unless" else "plain"
            yield Piece(role, statement.aimed_at(f"join {name}"), self._skip(name, condition))
        elif way == "loop":
            yield Piece("plain", statement.aimed_at(f"loop {name}"), make("NEXT", _loop(name)))
        elif name in self._demoted:
            yield _aside(statement, make("POKE", _NEWPPC, label(name)))
            yield Piece("plain", statement, make("POKE", _NSPPC, label(STATEMENT_OF + name)))
        else:
            yield Piece("plain", statement, statement.node)

    def _guard(self, name: str) -> Node:
        return self._branches.variables.get(name) or variable(f"{GUARD} {name}")

    def _skip(self, name: str, condition: Node) -> Node:
        guard = self._guard(name)
        if condition.kind == "<=" and condition.args[0].name.startswith(ELSE):
            return make("FOR", guard, *condition.args)
        forms = [] if spoils_stack(condition) else [make("FOR", guard, ONE, boolean(condition, self._ranges))]
        if name not in self._branches.counting:
            forms.append(make("FOR", guard, never_negative(opposite(condition), self._ranges), ZERO))
        return min(forms, key=statement_size)


def _loop(name: str) -> Node:
    return variable(f".loop {name}")


def _aside(statement: Statement, text: Node) -> Piece:
    return Piece("plain", statement.with_node(NOTHING), text)


def _trampoline(last: Statement) -> list[Piece]:
    """GO SUB reaches only the start of a line, so calls to a spot go by way of this."""
    place, thousand = variable(TRAMPOLINE), number(PLACES_A_LINE)
    rest = make("-", place, make("*", thousand, make("PEEK", _NEWPPC)))
    return [
        Piece("start", last.with_node(mark(TRAMPOLINE)), NOTHING),
        _aside(last, make("POKE", _NEWPPC, make("/", place, thousand))),
        Piece("plain", last.with_node(Node("END")), make("POKE", _NSPPC, rest)),
    ]
