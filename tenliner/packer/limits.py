"""The largest programs that the packer takes on. No larger one is likely to fit, and finding that out is slow."""

from collections.abc import Sequence

from tenliner.basic.errors import refusal
from tenliner.basic.tree import Kind
from tenliner.packer.ir import Code, Statement

MOST_STATEMENTS = 2000
MOST_SUBROUTINES = 500


def refuse_if_huge(code: Code) -> None:
    statements = [each for each in code.statements if each.kind != Kind.MARK]
    if len(statements) > MOST_STATEMENTS:
        message = f"cannot pack: the packer takes at most {MOST_STATEMENTS} statements, and there are {len(statements)}"
        raise refusal(statements[MOST_STATEMENTS].place, message)
    calls = list({each.target: each for each in statements if each.kind == Kind.GO_SUB}.values())
    if len(calls) > MOST_SUBROUTINES:
        message = f"cannot pack: the packer takes at most {MOST_SUBROUTINES} subroutines, and there are {len(calls)}"
        raise refusal(calls[MOST_SUBROUTINES].place, message)


def refuse_if_too_many_tests(statements: Sequence[Statement], most: int = 2 * MOST_STATEMENTS) -> None:
    """For statements and marks among which computed jumps are being written out."""
    if len(statements) > most:
        message = (
            f"with a test for each line that its computed jumps may mean, the program passes {most // 2} statements"
        )
        raise refusal(statements[-1].place, message)
