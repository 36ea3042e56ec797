"""Guard folding: puts the condition around a FOR loop into its limit, since a FOR whose limit is passed skips its loop.

The condition then needs neither the end of a line nor a FOR of its own.
"""

from collections.abc import Iterator

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.loops import CountedLoop, can_be_removed, counted_loops
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.cost import times
from tenliner.packer.editor import CodeEditor, Offer
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import value
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.simplify.conditions import opposite, unnested


def fold_guards(code: Code, editor: CodeEditor) -> None:
    """`IF c THEN FOR i=1 TO n: A: NEXT i` → `FOR i=1 TO n AND c: A: NEXT i`"""
    for loop in code.ask(counted_loops):
        if _skips_with_a_limit_of_zero(code, loop):
            editor.take_best(_offer(editor, loop, test, condition) for test, condition in _guards(code, loop))


def _skips_with_a_limit_of_zero(code: Code, loop: CountedLoop) -> bool:
    """Whether the FOR would then go on after its own NEXT, and leave nothing behind that is needed."""
    start = value(loop.start)
    step = value(loop.step)
    if start is None or step is None or start * step <= 0:
        return False
    has_another_next = any(statement.node == code.statements[loop.last].node for statement in code.within(loop.body))
    return not has_another_next and can_be_removed(code, loop)


def _guards(code: Code, loop: CountedLoop) -> Iterator[tuple[int, Node]]:
    """Yields the index of a test that does nothing but skip the loop, and the condition under which the loop runs."""
    flow = code.ask(FlowGraph)
    after = loop.last + 1
    while after < flow.end and flow.nodes[after].kind == Kind.MARK:
        after += 1
    test = code.statements[loop.first - 1]
    skips_only_the_loop = test.kind == Kind.UNLESS and test.target and loop.last < flow.marks[test.target] < after
    if skips_only_the_loop and _may_join_the_limit(code, loop, loop.first - 1):
        yield loop.first - 1, test.node.condition
    if loop.first < 3 or after == flow.end:
        return
    # IF c THEN RETURN: FOR i=1 TO n: A: NEXT i: RETURN
    test, way_out, mark = code.within(range(loop.first - 3, loop.first))
    leaves_alike = not way_out.falls_through and way_out.node == flow.nodes[after]
    if test.kind == Kind.UNLESS and test.target and mark.kind == Kind.MARK and leaves_alike:
        is_only_way_in = test.target == mark.node.label and code.references[test.target] == 1
        if is_only_way_in and _may_join_the_limit(code, loop, loop.first - 3):
            yield loop.first - 3, opposite(test.node.condition)


def _may_join_the_limit(code: Code, loop: CountedLoop, test: int) -> bool:
    """The limit is then evaluated before the condition, and whether that holds or not."""
    condition = code.statements[test].node.condition
    return not spoils_stack(condition) and code.ask(Safety).can_speculate(loop.limit, test)


def _offer(editor: CodeEditor, loop: CountedLoop, test: int, condition: Node) -> Offer:
    statements = editor.code.statements
    head = statements[loop.first]
    counter, start, limit, *step = head.node.args
    guarded = head.node.with_args(counter, start, unnested(make(Kind.AND, limit, condition)), *step)
    skips = max(0, statements[test].count - head.count)
    body_size = sum(statement_size(statement.node) for statement in editor.code.within(loop.body))
    search = editor.cost.of_time(skips * (times.USUAL_WAY + times.SCAN * body_size))
    new_head = head.with_node(guarded).with_count(statements[test].count).with_spans_of(statements[test])
    return Offer({range(test, loop.first + 1): [new_head]}, -search)
