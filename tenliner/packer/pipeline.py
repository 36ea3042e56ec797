"""The table of passes, and the order in which they run."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from tenliner.packer.analysis import split_variables
from tenliner.packer.ir import Code, size_of, without_idle_marks
from tenliner.packer.ir.code import Stages
from tenliner.packer.layout.widths import Widths
from tenliner.packer.passes.algebra import shorten_expressions
from tenliner.packer.passes.controls import embed_controls
from tenliner.packer.passes.dead_code import remove_dead_code
from tenliner.packer.passes.folding import fold_constants
from tenliner.packer.passes.functions import define_functions
from tenliner.packer.passes.guards import lift_guards
from tenliner.packer.passes.hoisting import hoist_constants
from tenliner.packer.passes.hot_variables import declare_variables
from tenliner.packer.passes.if_conversion import convert_ifs
from tenliner.packer.passes.inlining import inline_subroutines
from tenliner.packer.passes.listing import extract_controls, spell_strings, with_first_codes, without_idle_guards
from tenliner.packer.passes.prints import join_prints
from tenliner.packer.passes.reads import use_reads
from tenliner.packer.passes.temporaries import remove_temporaries
from tenliner.packer.passes.wide_statements import cut_wide_statements


@dataclass(frozen=True)
class Settings:
    """What the passes need to know besides the code."""

    widths: Widths
    unlistable: bool = False
    # Whether `hoisting` and `functions` may slow HOT code.
    even_if_hot: bool = False
    # How many variables `declaring` makes.
    declared: int = 0
    # What is cut off a wide statement takes at most this share of a line at a time.
    share: float = 1

    @property
    def widest_text(self) -> int:
        """A wider one would leave too large a gap at the end of a line."""
        return self.widths.budget.limit // 2 + 20


class Pass(NamedTuple):
    name: str
    description: str
    run: Callable[[Code, Settings], Code]
    # One that is needed makes the code longer, and cannot be switched off.
    is_needed: bool = False


def _plain(change: Callable[[Code], Code]) -> Callable[[Code, Settings], Code]:
    return lambda code, _: change(code)


def _listable(code: Code, settings: Settings) -> Code:
    code = code if settings.unlistable else with_first_codes(code)
    return extract_controls(code, settings.widths.is_too_wide, settings.unlistable)


_LISTING = "a readable listing"
# Each of these may open a way for another, so they go round.
_ROUND = (
    Pass("folding", "works out constants", _plain(fold_constants)),
    Pass("dead-code", "drops what never runs or is never read", _plain(remove_dead_code)),
    Pass("inlining", "puts a subroutine in place of its calls", _plain(inline_subroutines)),
    Pass("sharing", "splits a variable into its live ranges", _plain(split_variables)),
    Pass("guards", "turns a FOR that stands for an IF back into one", _plain(lift_guards)),
    Pass("temporaries", "writes a value in place of its variable", _plain(remove_temporaries)),
    Pass("algebra", "shortens expressions", _plain(shorten_expressions)),
    Pass("arithmetic", "turns conditions into arithmetic", _plain(convert_ifs)),
)
# No later pass may look into a string, or it would undo its spelling.
_STRINGS = (
    Pass("prints", "joins PRINTs", lambda code, s: join_prints(code, s.widest_text)),
    Pass("listing", _LISTING, _listable, is_needed=True),
    Pass(
        "controls",
        "moves colours, TAB and commas into strings",
        lambda code, s: embed_controls(code, s.widest_text, s.widths.is_too_wide, s.unlistable),
    ),
    Pass("spelling", _LISTING, lambda code, s: spell_strings(code, s.unlistable), is_needed=True),
)
_SLOWING = (
    Pass("hoisting", "keeps a constant in a variable", lambda code, s: hoist_constants(code, s.even_if_hot)),
    Pass("functions", "makes a DEF FN of what recurs", lambda code, s: define_functions(code, s.even_if_hot)),
)
CUTTING = Pass(
    "cutting",
    "cutting wide statements",
    lambda code, s: cut_wide_statements(code, s.widths, s.share, s.unlistable),
    is_needed=True,
)
# Cutting comes late, as any pass may make a statement wider than a line.
_LAST = (
    Pass("declaring", "makes the busiest variables first", lambda code, s: declare_variables(code, s.declared)),
    Pass("reads", "joins READs, and makes one of the opening LETs", _plain(use_reads)),
    CUTTING,
    Pass("respelling", _LISTING, _plain(without_idle_guards), is_needed=True),
)
PASSES = {each.name: each for each in (*_ROUND, *_STRINGS, *_SLOWING, *_LAST)}
SWITCHES = tuple(name for name, each in PASSES.items() if not each.is_needed)
# The stages before the first pass and after the last.
INPUT, OUTPUT = "input", "output"
_MOST_ROUNDS = 8


class Shortened(NamedTuple):
    """The code after each pass that has run, for the last time, and the characters that each has saved."""

    code: Code
    stages: Stages
    saved: Counter[str]


class Pipeline:
    """Runs the passes that are not switched off. Its three steps are taken in order, and the second may be left out."""

    def __init__(self, settings: Settings, switched_off: Collection[str]) -> None:
        self._settings, self._off = settings, switched_off
        self._left_alone: dict[tuple[str, Settings], Code] = {}

    def shorten_without_slowing(self, code: Code) -> Shortened:
        result = Shortened(code, {INPUT: code}, Counter())
        for _ in range(_MOST_ROUNDS):
            before = size_of(result.code), len(result.code.statements)
            result = self._run(result, _ROUND, self._settings)
            if (size_of(result.code), len(result.code.statements)) == before:
                break
        return self._run(result, _STRINGS, self._settings)

    def trade_speed_for_size(self, so_far: Shortened, even_if_hot: bool) -> Shortened:
        return self._run(so_far, _SLOWING, replace(self._settings, even_if_hot=even_if_hot))

    def finish(self, so_far: Shortened, declared: int = 0, share: float = 1) -> Shortened:
        result = self._run(so_far, _LAST, replace(self._settings, declared=declared, share=share))
        return result._replace(stages={**result.stages, OUTPUT: result.code})

    def _run(self, so_far: Shortened, passes: Iterable[Pass], settings: Settings) -> Shortened:
        code, stages, saved = so_far.code, dict(so_far.stages), so_far.saved.copy()
        for each in (each for each in passes if each.name not in self._off):
            if self._left_alone.get((each.name, settings)) is not code:
                if (changed := without_idle_marks(each.run(code, settings))) == code:
                    self._left_alone[each.name, settings] = code
                else:
                    saved[each.name] += size_of(code) - size_of(changed)
                    code = changed
            stages[each.name] = code
        return Shortened(code, stages, saved)
