"""The passes by name, and the order in which they run."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.live_ranges import original_name, split_variables
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.marks import without_idle_marks
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.layout.widths import Widths
from tenliner.packer.passes.algebra import shorten_expressions
from tenliner.packer.passes.controls import embed_controls
from tenliner.packer.passes.dead_code import remove_dead_code
from tenliner.packer.passes.folding import fold_constants
from tenliner.packer.passes.functions import define_functions
from tenliner.packer.passes.guards import lift_guards
from tenliner.packer.passes.hoisting import hoist_constants
from tenliner.packer.passes.hot_variables import declare_variables
from tenliner.packer.passes.if_conversion import use_arithmetic
from tenliner.packer.passes.inlining import inline_subroutines
from tenliner.packer.passes.listing import extract_controls, spell_strings, with_opening, without_idle_guards
from tenliner.packer.passes.prints import join_prints
from tenliner.packer.passes.reads import use_reads
from tenliner.packer.passes.temporaries import remove_temporaries
from tenliner.packer.passes.wide_statements import cut_wide_statements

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
# These steps make code longer, and cannot be switched off.
LISTING, CUTTING = "a readable listing", "cutting wide statements"


def size_of(code: Code) -> int:
    items = sum(statement_size(each.node) - 1 for each in code.data if each.kind != "mark")
    return len(code.opening) + items + sum(statement_size(each.node) for each in (*code.statements, *code.functions))


def long_name_excess(code: Code) -> int:
    keys = (key for each in code.everything() for key in keys_in(each.node))
    return sum(len(original_name(key).removeprefix("FN ").rstrip("$(")) - 1 for key in keys if ".udg" not in key)


class Shortener:
    """Runs the passes that are not switched off, and keeps count of the characters that each saves."""

    def __init__(self, switched_off: Collection[str], widths: Widths, unlistable: bool) -> None:
        self._off, self._widths, self._unlistable = switched_off, widths, unlistable
        self.saved: Counter[str] = Counter()
        self._unchanged_by: dict[Callable[[Code], Code], Code] = {}

    def branch(self) -> "Shortener":
        """One that goes on from here by itself."""
        other = Shortener(self._off, self._widths, self._unlistable)
        other.saved.update(self.saved)
        return other

    def freely(self, code: Code) -> Code:
        """All that costs no speed. No later pass may look into a string, or it would undo its spelling."""
        for _ in range(_MOST_ROUNDS):
            before = size_of(code), len(code.statements)
            code = self._run(code, *_REPEATED)
            if (size_of(code), len(code.statements)) == before:
                break
        widest, is_too_wide, unlistable = (
            self._widths.budget.limit // 2 + 20,
            self._widths.is_too_wide,
            self._unlistable,
        )
        return self._run(
            code,
            ("prints", partial(join_prints, widest=widest)),
            (LISTING, lambda code: code if unlistable else with_opening(code)),
            (LISTING, partial(extract_controls, is_too_wide=is_too_wide, unlistable=unlistable)),
            ("controls", partial(embed_controls, widest=widest, is_too_wide=is_too_wide, unlistable=unlistable)),
            (LISTING, partial(spell_strings, unlistable=unlistable)),
        )

    def at_a_price(self, code: Code, even_if_hot: bool) -> Code:
        hoisting = partial(hoist_constants, even_if_hot=even_if_hot)
        return self._run(
            code, ("hoisting", hoisting), ("functions", partial(define_functions, even_if_hot=even_if_hot))
        )

    def lastly(self, code: Code, declared: int, share: float) -> Code:
        """What is cut off a wide statement takes at most this `share` of a line at a time."""
        return self._run(
            code,
            ("declaring", partial(declare_variables, count=declared)),
            ("reads", use_reads),
            (CUTTING, partial(cut_wide_statements, widths=self._widths, share=share, unlistable=self._unlistable)),
            (LISTING, without_idle_guards),
        )

    def _run(self, code: Code, *passes: _Pass) -> Code:
        for name, change in passes:
            if name in self._off or self._unchanged_by.get(change) is code:
                continue
            changed = without_idle_marks(change(code))
            if changed == code:
                self._unchanged_by[change] = code
            else:
                self.saved[name] += size_of(code) - size_of(changed)
                code = changed
        return code
