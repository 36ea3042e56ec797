"""The passes by name, and the order in which they run."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

from tenliner.packer.code import Code
from tenliner.packer.effects import keys_in
from tenliner.packer.passes.algebra import shorten_expressions
from tenliner.packer.passes.arithmetic import use_arithmetic
from tenliner.packer.passes.dead_code import remove_dead_code, without_idle_marks
from tenliner.packer.passes.declaring import declare_variables
from tenliner.packer.passes.folding import fold_constants
from tenliner.packer.passes.functions import define_functions
from tenliner.packer.passes.guards import lift_guards
from tenliner.packer.passes.hoisting import hoist_constants
from tenliner.packer.passes.inlining import inline_subroutines
from tenliner.packer.passes.prints import embed_controls, join_prints
from tenliner.packer.passes.reads import use_reads
from tenliner.packer.passes.temporaries import remove_temporaries
from tenliner.packer.passes.webs import original_name, split_variables
from tenliner.packer.printing import statement_size

_Pass = tuple[str, Callable[[Code], Code]]
# Each of these may open a way for another, so they go round.
_REPEATED: tuple[_Pass, ...] = (
    ("folding", fold_constants),
    ("dead-code", remove_dead_code),
    ("inlining", inline_subroutines),
    ("sharing", split_variables),
    ("guards", lift_guards),
    ("temporaries", remove_temporaries),
    ("algebra", shorten_expressions),
    ("arithmetic", use_arithmetic),
)
_MOST_ROUNDS = 8
PASSES = (*(name for name, _ in _REPEATED), "prints", "controls", "functions", "hoisting", "declaring", "reads")


def size_of(code: Code) -> int:
    items = sum(statement_size(each.node) - 1 for each in code.data if each.kind != "mark")
    return items + sum(statement_size(each.node) for each in (*code.statements, *code.functions))


def long_name_excess(code: Code) -> int:
    keys = (key for each in code.everything() for key in keys_in(each.node))
    return sum(len(original_name(key).removeprefix("FN ").rstrip("$(")) - 1 for key in keys if ".udg" not in key)


class Shortener:
    """Runs the passes that are not switched off, and keeps count of the characters that each saves."""

    def __init__(self, switched_off: Collection[str], saved: Counter[str] | None = None) -> None:
        self._off, self.saved = switched_off, Counter(saved)
        self._unchanged_by: dict[str, Code] = {}

    def freely(self, code: Code, limit: int) -> Code:
        """All that costs no speed, for lines of this length."""
        for _ in range(_MOST_ROUNDS):
            before = size_of(code), len(code.statements)
            code = self._run(code, *_REPEATED)
            if (size_of(code), len(code.statements)) == before:
                break
        widest = limit // 2 + 20
        return self._run(
            code, ("prints", partial(join_prints, widest=widest)), ("controls", partial(embed_controls, widest=widest))
        )

    def at_a_price(self, code: Code, even_if_hot: bool) -> Code:
        hoisting = partial(hoist_constants, even_if_hot=even_if_hot)
        return self._run(
            code, ("hoisting", hoisting), ("functions", partial(define_functions, even_if_hot=even_if_hot))
        )

    def lastly(self, code: Code, declared: int = 0) -> Code:
        return self._run(code, ("declaring", partial(declare_variables, count=declared)), ("reads", use_reads))

    def _run(self, code: Code, *passes: _Pass) -> Code:
        for name, change in passes:
            if name in self._off or self._unchanged_by.get(name) is code:
                continue
            changed = without_idle_marks(change(code))
            if changed == code:
                self._unchanged_by[name] = code
            else:
                self.saved[name] += size_of(code) - size_of(changed)
                code = changed
        return code
