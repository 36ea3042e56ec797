"""Spends room on speed: makes the busiest variables first, as the ROM looks for each among all made before it."""

from tenliner.basic.tree import Kind, Purpose
from tenliner.packer.ir import Code, Namer, make
from tenliner.packer.ir.constants import ZERO


def declare_variables(code: Code, count: int) -> Code:
    """Puts `LET v=0` at the start for so many. Which letters these are is settled when all the others have theirs."""
    runs = sum(each.kind == Kind.RUN for each in code.statements)
    is_jumped_back_to = code.references[code.start] > 1 + runs
    if code.pinned or code.saved_variables or is_jumped_back_to:
        return code
    first, *rest = code.statements
    where = 1 if rest[0].kind == Kind.CLEAR else 0
    namer = Namer(Purpose.DECLARED)
    lets = [first.with_node(make(Kind.LET, namer.variable(), ZERO)).running(1) for _ in range(count)]
    return code.with_statements([first, *rest[:where], *lets, *rest[where:]])
