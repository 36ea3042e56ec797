"""Moves the library's `pace` to the top of an unpacked build.

The ROM searches for a jump's line from the first. Below two hundred lines, one turn of the loop that watches the clock
would take a whole frame, and the loop would now and then miss the frame that it waits for.
"""

from tenliner.basic.tree.symbols import Label, Purpose
from tenliner.language.semantics.linking import PACE
from tenliner.packer.analysis.call_graph import CallGraph
from tenliner.packer.ir.building import jump, mark
from tenliner.packer.ir.code import Code


def with_pace_first(code: Code) -> Code:
    """`start: main … pace: RETURN` → `start: GO TO on: pace: RETURN: on: main …`"""
    span = code.ask(CallGraph).closed_routine(Label(PACE, Purpose.SUB))
    if not span:
        return code
    start, *others = (statement for index, statement in enumerate(code.statements) if index not in span)
    onwards = code.namer(Purpose.SKIP).label()
    skip = start.with_node(jump(onwards))
    return code.with_statements([start, skip, *code.within(span), start.with_node(mark(onwards)), *others])
