"""Lowers clauses and blocks to a flat list of statements, in which all control flow is marks and jumps.

A mark defines a label, and `unless c GO TO l` jumps if c is false. The main program comes first, then the routines as
subroutines, and then the subroutines of the TUNEs and MAPs, and the one that scans for colour controls.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from itertools import chain
from typing import NamedTuple

from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose, Space, Symbol
from tenliner.language.lowering.asset_routines import AssetRoutines, DraftAssetRoutines
from tenliner.language.lowering.colour_scan import ColourScanner
from tenliner.language.lowering.draft_analysis import DraftAnalysis
from tenliner.language.lowering.expressions import ExpressionLowerer
from tenliner.language.lowering.presses import press_signal, presses_in
from tenliner.language.lowering.prints import lower_print
from tenliner.language.lowering.tables import TableLowerer
from tenliner.language.semantics.linking import Linkage
from tenliner.language.semantics.resolve import Names
from tenliner.language.semantics.routines import calls_in, result_of
from tenliner.language.semantics.scopes import routine_label, scoped
from tenliner.language.syntax.remainders import may_repeat
from tenliner.language.syntax.tree import Block, Clause, Tree, Word, walk
from tenliner.packer.ir.building import Namer, jump, make, mark, unless, variable
from tenliner.packer.ir.code import Statement, with_own_parameters
from tenliner.packer.ir.constants import ONE, ZERO, number


class FunctionEnd(NamedTuple):
    """The mark at an END FUNCTION, which nothing may reach."""

    head: Clause
    label: Label
    place: Place


class _OpenBlock(NamedTuple):
    head: Clause
    # The label of a loop's top, or of the second arm of an IF or a SELECT.
    inner: Label
    end: Label


class StatementLowerer:
    """Lowers a tree once. The draft is lowered without an `analysis`, and `has_checks` keeps the ASSERTs.

    It also adds the checks of AS BYTE.
    """

    def __init__(
        self,
        tree: Tree,
        names: Names,
        assets: AssetRoutines | DraftAssetRoutines,
        has_checks: bool,
        analysis: DraftAnalysis | None,
    ) -> None:
        self.function_ends: list[FunctionEnd] = []
        self._tree = tree
        self._names = names
        self._assets = assets
        self._has_checks = has_checks
        self._analysis = analysis
        self._expressions = ExpressionLowerer(names.routines, names.constants.counts, analysis)
        self._tables = TableLowerer(names, self._expressions)
        self._scanner = ColourScanner(self._expressions.namer)
        # The scanner's subroutine takes the place of the first PRINT that calls it.
        self._scanner_place: Place | None = None
        self._namer = Namer(Purpose.BLOCK)
        # The statements so far, by the head of their routine. The main program's are under None, and come first.
        self._bodies: dict[Clause | None, list[Statement]] = defaultdict(list, {None: []})
        self._routine: Clause | None = None
        self._open_blocks: list[_OpenBlock] = []
        # An EXIT FOR is lowered before the NEXT after which it goes on, so it jumps to a placeholder that is patched
        # at the end. These map each placeholder to its NEXT, and each NEXT to the label after it.
        self._placeholders: dict[Label | None, Clause] = {}
        self._labels_after: dict[Clause, Label] = {}
        self._after_clear: list[Clause] = []
        self._presses: list[Clause] = []

    def lower_program(self, linkage: Linkage, test: Block | None, end_of_test: int) -> list[Statement]:
        """Returns all the statements. A `test` comes first, and ends with `RANDOMIZE end_of_test: END`."""
        self._after_clear = linkage.after_clear
        self._lower_body(linkage.start_up)
        test_data = self._lower_test(test, end_of_test) if test else []
        self._lower_body(linkage.body)
        main = self._bodies[None]
        main.append(Statement(make(Kind.END), main[-1].place if main else Place(self._tree.text.files[0])))
        statements = [self._patched(statement) for statement in chain(*self._bodies.values(), test_data)]
        for routine in self._assets.routines():
            heads = self._names.map_heads if routine.word == Word.MAP else self._names.tune_heads
            place = self._tree.text.continued.start_of(heads[routine.name].place)
            statements += [Statement(node, place, count=runs) for node, runs in routine.statements]
        if self._scanner_place is not None:
            statements += [Statement(node, self._scanner_place) for node in self._scanner.subroutine()]
        return statements

    def routines_by_place(self) -> dict[Place, Clause]:
        """Returns the head of the routine for the place of each statement that is in one."""
        return {statement.place: head for head, body in self._bodies.items() if head for statement in body}

    def _patched(self, statement: Statement) -> Statement:
        loop_end = self._placeholders.get(statement.target)
        return statement.aimed_at(self._labels_after[loop_end]) if loop_end else statement

    def _lower_test(self, test: Block, end_of_test: int) -> list[Statement]:
        """Lowers a TEST and returns its DATA, which must come last so that the program's own DATA stays first."""
        self._presses = presses_in(test)
        self._lower_body(test.body)
        self._emit(test.end, make(Kind.RANDOMIZE, number(end_of_test)), make(Kind.END))
        data = [statement for statement in self._bodies[None] if statement.kind == Kind.DATA]
        if not data:
            return []
        others = [statement for statement in self._bodies[None] if statement.kind != Kind.DATA]
        data_start = self._namer.label()
        self._bodies[None] = [Statement(jump(data_start, Kind.RESTORE), test.head.place), *others]
        return [Statement(mark(data_start), test.head.place), *data]

    def _emit(self, clause: Clause, *nodes: Node) -> None:
        """Appends statements to the current routine, with the place of the clause that they come from."""
        if self._has_checks:
            nodes = tuple(self._tables.with_byte_checks(nodes))
        is_hot = any(block.head.word == Word.HOT for block in self._open_blocks)
        place, *other_places = self._tree.text.continued.as_written(clause.place)
        self._bodies[self._routine] += [Statement(node, place, is_hot, tuple(other_places)) for node in nodes]

    def _scoped_args(self, clause: Clause) -> list[Node]:
        return [self._with_leaking_constants(scoped(arg, self._routine)) for arg in clause.args]

    def _with_leaking_constants(self, node: Node) -> Node:
        return self._analysis.with_leaking_constants(node) if self._analysis else node

    def _evaluate(self, clause: Clause, expressions: Iterable[Node]) -> list[Node]:
        """Emits the statements that these expressions need, and returns the expressions of BASIC that are left."""
        before: list[Node] = []
        values = self._expressions.lower_in_order(expressions, before)
        self._emit(clause, *before)
        return values

    def _jumps_unless(self, clause: Clause, label: Label) -> list[Node]:
        """Returns a jump that is taken if the clause's condition is false, or nothing if it has no condition."""
        return [unless(condition, label) for condition in self._evaluate(clause, self._scoped_args(clause))]

    def _lower_body(self, body: Iterable[Clause | Block]) -> None:
        for item in body:
            if isinstance(item, Block):
                self._lower_block(item)
            else:
                self._lower_clause(item)

    def _lower_clause(self, clause: Clause) -> None:
        """Lowers a clause that is no part of a block."""
        match clause.word:
            case Word.BASIC:
                self._lower_basic(clause)
            case Word.MARK:
                (label,) = clause.args
                self._emit(clause, mark(label.label))
            case Word.TABLE | Word.FORMULA:
                self._emit(clause, *self._tables.lower(clause, self._scoped_args(clause)))
            case Word.CALL:
                self._lower_call(clause)
            case Word.EXIT:
                self._lower_exit(clause)
            case Word.BEEP_TUNE:
                self._lower_beep_tune(clause)
            case Word.PRINT_MAP | Word.READ_MAP:
                self._lower_map_use(clause)
            case Word.ASSERT if self._has_checks:
                self._lower_assertion(clause)
            case Word.PRESS:
                self._emit(clause, press_signal(self._presses.index(clause)))
            case Word.RETURN if self._routine:
                (value,) = self._evaluate(clause, self._scoped_args(clause))
                self._emit(clause, make(Kind.LET, result_of(self._routine), value), make(Kind.RETURN))
            case Word.CONST | Word.LOCAL | Word.TUNE | Word.ASSERT:
                # A declaration gives no statements, and nor does an ASSERT in a build without checks.
                pass
            case _:
                raise NotImplementedError(f"{clause.word} has no lowering")

    def _lower_basic(self, clause: Clause) -> None:
        before: list[Node] = []
        (written,) = self._scoped_args(clause)
        if written.kind == Kind.RUN and written.args and written.operand.kind == Kind.LABEL and self._after_clear:
            # RUN is these three, and the library's variables must be made again before the jump.
            self._emit(clause, make(Kind.RESTORE), make(Kind.CLEAR))
            self._lower_body(self._after_clear)
            self._emit(clause, jump(written.operand.label))
            return
        if written.kind in (Kind.PRINT, Kind.LPRINT):
            statement = lower_print(written, self._expressions, self._scanner, before)
            if self._scanner.is_called and self._scanner_place is None:
                self._scanner_place = self._tree.text.continued.start_of(clause.place)
        else:
            statement = self._expressions.lower_statement(written, before)
        self._emit(clause, *before, statement)
        if clause.basic_kind == Kind.CLEAR:
            self._lower_body(self._after_clear)
        if clause.basic_kind == Kind.NEXT:
            self._labels_after[clause] = self._namer.label()
            self._emit(clause, mark(self._labels_after[clause]))

    def _lower_call(self, clause: Clause) -> None:
        statements: list[Node] = []
        head = self._names.routines.heads[clause.name.lower()]
        self._expressions.lower_call(head, self._scoped_args(clause), statements)
        self._emit(clause, *statements)

    def _lower_beep_tune(self, clause: Clause) -> None:
        name = clause.name.lower()
        if not clause.args:
            self._emit(clause, *self._assets.play(name))
            return
        before: list[Node] = []
        (condition,) = self._expressions.lower_in_order(self._scoped_args(clause), before)
        self._emit(clause, *self._assets.play_until(name, before, condition))

    def _lower_map_use(self, clause: Clause) -> None:
        level, *others = self._scoped_args(clause)
        if level.kind == Kind.EMPTY:
            level = ONE
        if clause.word == Word.READ_MAP:
            grid = others[0]
            arguments = [level]
        else:
            grid = None
            arguments = [level, *(others or [ZERO, ZERO])]
        self._emit(clause, *self._assets.draw(clause.name.lower(), self._evaluate(clause, arguments), grid))

    def _lower_assertion(self, clause: Clause) -> None:
        """`ASSERT f(1)=2` → `LET left=f(1): LET right=2: IF NOT left=right THEN BORDER -1-NOT left=right`

        The ROM has no report for a failed ASSERT, so it is given an invalid colour. The workbench rewords that report,
        and shows the two values.
        """
        (condition,) = self._evaluate(clause, self._scoped_args(clause))
        passed = self._namer.label()
        if condition.kind in COMPARISONS:
            suffix = "$" if condition.left.is_string else ""
            left = variable(Symbol(f"left{suffix}", purpose=Purpose.ASSERTED))
            right = variable(Symbol(f"right{suffix}", purpose=Purpose.ASSERTED))
            self._emit(clause, make(Kind.LET, left, condition.left), make(Kind.LET, right, condition.right))
            condition = condition.with_args(left, right)
        fails = make(Kind.NOT, condition)
        stop = make(Kind.BORDER, make(Kind.SUBTRACT, number(-1), fails))
        self._emit(clause, unless(fails, passed), stop, mark(passed))

    def _lower_exit(self, clause: Clause) -> None:
        if clause.name == "SUB":
            self._emit(clause, make(Kind.RETURN))
        elif clause.name == "FOR":
            placeholder = self._namer.label()
            self._placeholders[placeholder] = self._names.loop_ends[clause]
            self._emit(clause, jump(placeholder))
        else:
            loop = next(block for block in reversed(self._open_blocks) if block.head.word.value == clause.name)
            self._emit(clause, jump(loop.end))

    def _lower_block(self, block: Block) -> None:
        """Lowers a block. A MAP gives no statements here, and nor does a TEST."""
        labels = _OpenBlock(block.head, self._namer.label(), self._namer.label())
        self._open_blocks.append(labels)
        match block.head.word:
            case Word.IF:
                self._lower_if(block, labels)
            case Word.SELECT:
                self._lower_select(block, labels)
            case Word.WHILE | Word.REPEAT | Word.DO:
                self._lower_loop(block, labels)
            case Word.FUNCTION if block.head.name.lower() in self._names.routines.formulas:
                self._lower_formula(block)
            case Word.SUB | Word.FUNCTION:
                self._lower_subroutine(block)
            case Word.HOT:
                self._lower_body(block.body)
        self._open_blocks.pop()

    def _lower_if(self, block: Block, labels: _OpenBlock) -> None:
        """`IF c THEN A ELSE B` → `unless c GO TO next_arm: A: GO TO end: next_arm: B: end:`"""
        next_arm = labels.inner
        for arm in block.arms:
            if arm is not block.arms[0]:
                self._emit(arm.head, jump(labels.end), mark(next_arm))
                next_arm = self._namer.label()
            self._emit(arm.head, *self._jumps_unless(arm.head, next_arm))
            self._lower_body(arm.body)
        self._emit(block.end, mark(next_arm), mark(labels.end))

    def _lower_loop(self, block: Block, labels: _OpenBlock) -> None:
        """`DO WHILE c: A: LOOP UNTIL d` → `top: unless c GO TO end: A: unless d GO TO top: end:`"""
        top = labels.inner
        self._emit(block.head, mark(top))
        self._emit(block.head, *self._jumps_unless(block.head, labels.end))
        self._lower_body(block.body)
        back_jumps = self._jumps_unless(block.end, top) or [jump(top)]
        self._emit(block.end, *back_jumps, mark(labels.end))

    def _lower_select(self, block: Block, labels: _OpenBlock) -> None:
        """`SELECT CASE x: CASE 1, 3 TO 5: A` → `unless x=1 OR x>=3 AND x<=5 GO TO next_arm: A: next_arm:`"""
        (subject,) = self._evaluate(block.head, self._scoped_args(block.head))
        cases = block.arms[1:]
        has_calls = any(calls_in(choice) for case in cases for choice in case.head.args)
        # The subject is evaluated once, so it is stored unless it is a single variable or literal that cannot change.
        if subject.args or has_calls or not may_repeat(subject):
            before: list[Node] = []
            subject = self._expressions.store(subject, before)
            self._emit(block.head, *before)
        next_arm = labels.inner
        for case in cases:
            if case is not cases[0]:
                self._emit(case.head, jump(labels.end), mark(next_arm))
                next_arm = self._namer.label()
            tests = [_matches(subject, choice) for choice in self._scoped_args(case.head)]
            if tests:
                (condition,) = self._evaluate(case.head, [reduce(partial(make, Kind.OR), tests)])
                self._emit(case.head, unless(condition, next_arm))
            self._lower_body(case.body)
        self._emit(block.end, mark(next_arm), mark(labels.end))

    def _lower_formula(self, block: Block) -> None:
        """`FUNCTION f(x): RETURN x*2: END FUNCTION` → `DEF FN f(x)=x*2`"""
        (result,) = (clause for clause, _ in walk(block.body) if clause.word == Word.RETURN)
        name = Symbol(block.head.name.lower(), Space.FUNCTION)
        function = with_own_parameters(Node(Kind.DEF_FN, (*block.head.args, *result.args), name))
        helpers: list[Node] = []
        function = self._expressions.lower_statement(self._with_leaking_constants(function), helpers)
        self._emit(result, *helpers, function)

    def _lower_subroutine(self, block: Block) -> None:
        self._routine = block.head
        self._emit(block.head, mark(routine_label(block.head)))
        self._lower_body(block.body)
        if block.head.word == Word.FUNCTION:
            end = FunctionEnd(block.head, self._namer.label(), block.end.place)
            self.function_ends.append(end)
            self._emit(block.end, mark(end.label))
        self._emit(block.end, make(Kind.RETURN))
        self._routine = None


def _matches(subject: Node, choice: Node) -> Node:
    """Returns the test for one value or range of a CASE."""
    if choice.kind != Kind.RANGE:
        return make(Kind.EQUAL, subject, choice)
    low, high = choice.args
    return make(Kind.AND, make(Kind.AT_LEAST, subject, low), make(Kind.AT_MOST, subject, high))
