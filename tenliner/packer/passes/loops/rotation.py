"""Loop rotation: brings a loop's test to the bottom, where it is also the jump back."""

from collections.abc import Iterator

from tenliner.basic.tree.kinds import SUMS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.loops import WhileLoop, is_delay, jump_loops, while_loops
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.analysis.spare_letters import spare_counters
from tenliner.packer.editor import CodeEditor, Offer
from tenliner.packer.ir.building import mark, unless
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import number, whole_within
from tenliner.packer.simplify.conditions import is_sure, opposite

# In statements: the mark, the test, the step and the jump back.
_SHORTEST_STEPPED_LOOP = 4
# The sum of two of these is exact.
_SMALL_NUMBERS = range(-30_000, 30_000)


def rotate_loops(code: Code, editor: CodeEditor) -> None:
    """`WHILE c: A: END WHILE` → `IF c THEN REPEAT: A: UNTIL NOT c`, without the IF if c is known to hold."""
    for loop in code.ask(while_loops):
        editor.take_best(_rotations(code, loop, editor))
    for span in code.ask(jump_loops):
        editor.take_best(offer for offer in _with_step_first(code, span) if editor.is_untouched(*offer.edit))


def _rotations(code: Code, loop: WhileLoop, editor: CodeEditor) -> Iterator[Offer]:
    test = code.statements[loop.test]
    back_jump = code.statements[loop.back_jump]

    def repeat_from(label: Label) -> Statement:
        return test.with_node(unless(opposite(test.node.condition), label)).with_count(back_jump.count)

    if _is_always_entered(code, loop):
        yield Offer({loop.test: [], loop.back_jump: [repeat_from(code.statements[loop.top].node.label)]})
    elif editor.cost.is_hot(back_jump) and spare_counters(code) and not is_delay(code, loop.span):
        body = editor.new_label(Purpose.FAST)
        entry_test = test.with_count(max(test.count - back_jump.count, 0))
        yield Offer({loop.test: [entry_test, test.with_node(mark(body))], loop.back_jump: [repeat_from(body)]})


def _is_always_entered(code: Code, loop: WhileLoop) -> bool:
    flow = code.ask(FlowGraph)
    before = loop.top - 1
    condition = flow.nodes[loop.test].condition
    if flow.predecessors(loop.top) != [before, loop.back_jump] or flow.successors[before] != [loop.top]:
        return False
    is_true = is_sure(condition, code.ask(Ranges).after(before, condition))
    return is_true and code.ask(Safety).can_speculate(condition, loop.top)


def _with_step_first(code: Code, loop: range) -> Iterator[Offer]:
    """`i=1: DO: A: IF c THEN EXIT DO: i=i+1: LOOP` → `i=0: DO: i=i+1: A: LOOP UNTIL c`"""
    if len(loop) < _SHORTEST_STEPPED_LOOP or loop.stop == len(code.statements):
        return
    start, top = code.within(range(loop.start - 1, loop.start + 1))
    test, step, back_jump, way_out = code.within(range(loop.stop - 3, loop.stop + 1))
    has_the_shape = (test.kind, back_jump.kind, way_out.kind) == (Kind.UNLESS, Kind.GO_TO, Kind.MARK)
    if not has_the_shape or test.target != way_out.node.label or code.references[top.node.label] > 1:
        return
    earlier_start = _one_step_before(start.node, step.node)
    if earlier_start and code.ask(FlowGraph).predecessors(loop.start) == [loop.start - 1, loop[-1]]:
        repeat = test.with_node(unless(opposite(test.node.condition), top.node.label)).with_spans_of(back_jump)
        opening = [start.with_node(earlier_start), top, step.with_count(step.count + start.count)]
        if not is_delay(code, loop):
            yield Offer({range(loop.start - 1, loop.start + 1): opening, range(loop.stop - 3, loop.stop): [repeat]})


def _one_step_before(start: Node, step: Node) -> Node | None:
    """Returns `LET i=0` for `LET i=1` and `LET i=i+1`, if both have small whole constants."""
    if start.kind != Kind.LET or step.kind != Kind.LET or start.target.kind != Kind.VARIABLE:
        return None
    if step.target != start.target or step.value.kind not in SUMS or step.value.left != start.target:
        return None
    first = whole_within(start.value, _SMALL_NUMBERS)
    stride = whole_within(step.value.right, _SMALL_NUMBERS)
    if first is None or stride is None:
        return None
    return start.with_args(start.target, number(first - stride if step.value.kind == Kind.ADD else first + stride))
