"""Spends room on speed: makes the busiest variables first, as the ROM looks for each among all made before it."""

from tenliner.packer.emit.letters import DECLARED
from tenliner.packer.ir.code import Code, make, variable
from tenliner.packer.ir.constants import ZERO


def declare_variables(code: Code, count: int) -> Code:
    """Which letters these are is settled when all the others have theirs."""
    if (
        code.pinned
        or code.saved_variables
        or code.references()[code.start] > 1 + sum(each.kind == "RUN" for each in code.statements)
    ):
        return code
    first, *rest = code.statements
    where = int(rest[0].kind == "CLEAR")
    lets = [first.with_node(make("LET", variable(f"{DECLARED}{index}"), ZERO)) for index in range(count)]
    return code.with_statements([first, *rest[:where], *lets, *rest[where:]])
