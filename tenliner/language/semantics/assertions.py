"""Finds ASSERTs with side effects. Packing drops an ASSERT, so the tape would differ from the unpacked run."""

from collections import defaultdict
from collections.abc import Iterator

from tenliner.basic.errors import Fault
from tenliner.basic.sysvars import LAST_K
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import target_symbol, targets
from tenliner.language.semantics.routines import Routines, calls_of
from tenliner.language.semantics.scopes import scoped
from tenliner.language.syntax.tree import TABLES, Clause, Tree, Word, enclosing_routine, enclosing_test, walk
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import number

_WITHOUT_EFFECT = (Kind.LET, Kind.FOR, Kind.NEXT, Kind.DIM, Kind.RETURN, Kind.DATA, Kind.DEF_FN, Kind.REM)
# This reads the low byte of FRAMES.
_CLOCK = make(Kind.PEEK, number(23672))
_HINT = "packing drops an ASSERT; give the value to a variable first, and assert that"


def effectful_assertions(tree: Tree, routines: Routines, code: Code) -> Iterator[Fault]:
    """Checks the ASSERTs that the main program can reach. `code` is that program, lowered with its ASSERTs.

    A TEST keeps every ASSERT even when it is packed, so those that only TESTs reach may do anything.
    """
    clauses = [(clause, enclosing) for clause, enclosing in walk(tree.body) if not enclosing_test(enclosing)]
    assertions = [clause for clause, _ in clauses if clause.word == Word.ASSERT]
    if not assertions:
        return
    bodies: dict[Clause | None, list[Clause]] = defaultdict(list)
    for clause, enclosing in clauses:
        bodies[enclosing_routine(enclosing)].append(clause)
    finder = _EffectFinder(bodies, routines)
    flow = code.ask(FlowGraph)
    reached = {code.statements[index].place for index in flow.reach([flow.entry]) - {flow.end}}
    for assertion in assertions:
        if tree.text.continued.start_of(assertion.place) not in reached:
            continue
        effect = finder.of_assertion(assertion)
        if effect:
            yield Fault(assertion.place, f"this ASSERT has a side effect: {effect}", _HINT)


class _EffectFinder:
    """Each method describes the first side effect that it finds, or returns an empty string."""

    def __init__(self, bodies: dict[Clause | None, list[Clause]], routines: Routines) -> None:
        self._bodies = bodies
        self._routines = routines
        statements = (clause.statement for body in bodies.values() for clause in body if clause.word == Word.BASIC)
        self._functions = {node.symbol: node.body for node in statements if node.kind == Kind.DEF_FN}

    def of_assertion(self, assertion: Clause) -> str:
        (condition,) = assertion.args
        effect = self._of_expression(condition)
        if effect:
            return f"it {effect}"
        called = {name for callee, _ in calls_of(assertion) for name in self._routines.summary(callee).routines}
        for name, head in self._routines.heads.items():
            effect = self._of_routine(head) if name in called else ""
            if effect:
                return f"{head.word} {head.name} {effect}"
        return ""

    def _of_routine(self, head: Clause) -> str:
        for clause in self._bodies[head]:
            effects = (self._of_clause(clause, head), *map(self._of_expression, clause.args))
            if any(effects):
                return f"{next(filter(None, effects))} at line {clause.place.line}"
        summary = self._routines.summary(head.name.lower())
        clauses = (clause for name in summary.routines for clause in self._bodies[self._routines.heads[name]])
        nodes = (node for clause in clauses for arg in clause.args for node in self._nodes_run_by(arg))
        return "waits for the clock" if summary.has_loop and _CLOCK in nodes else ""

    def _of_clause(self, clause: Clause, head: Clause) -> str:
        if clause.word in (Word.PRINT_MAP, Word.BEEP_TUNE):
            return f"runs {clause.word}"
        if clause.word == Word.READ_MAP:
            _, grid = clause.args
            return self._of_assignment(grid, head)
        if clause.word not in (Word.BASIC, *TABLES):
            return ""
        statement = clause.statement
        if statement.kind == Kind.GO_TO:
            labels = [label for mark in self._bodies[head] if mark.word == Word.MARK for label in mark.args]
            return "" if statement.operand in labels else "jumps out of itself"
        if statement.kind not in _WITHOUT_EFFECT:
            return f"runs {statement.kind}"
        return next(filter(None, (self._of_assignment(target, head) for target in targets(statement))), "")

    def _of_assignment(self, target: Node, head: Clause) -> str:
        symbol = target_symbol(scoped(target, head))
        return "" if symbol.owner else f"sets {symbol}, which is not LOCAL,"

    def _of_expression(self, expression: Node) -> str:
        for node in self._nodes_run_by(expression):
            if node.kind == Kind.RND:
                return "draws on RND"
            if node.kind == Kind.USR and not node.operand.is_string:
                return "calls machine code"
            if node.kind in (Kind.INKEY, Kind.IN) or node == make(Kind.PEEK, number(LAST_K)):
                # A tapped key stays down only until the program has seen it.
                return "reads the keyboard"
        return ""

    def _nodes_run_by(self, expression: Node) -> Iterator[Node]:
        """Yields the nodes of an expression, and the nodes of each DEF FN that it may call."""
        pending = [expression]
        seen: set[Symbol] = set()
        while pending:
            for node in pending.pop().walk():
                yield node
                if node.kind == Kind.FN and node.symbol in self._functions and node.symbol not in seen:
                    seen.add(node.symbol)
                    pending.append(self._functions[node.symbol])
