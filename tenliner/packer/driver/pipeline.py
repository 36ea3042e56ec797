"""The table of passes, in the order in which they run, and the code that runs them."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from enum import Enum, Flag, auto
from typing import NamedTuple

from tenliner.packer.cost.effort import StepBudget
from tenliner.packer.driver.result import History
from tenliner.packer.editor import CodeEditor, PassSettings
from tenliner.packer.ir.code import Code, Stages, size_of
from tenliner.packer.ir.validate import validate
from tenliner.packer.passes.calls.constant_calls import evaluate_constant_calls
from tenliner.packer.passes.calls.function_extraction import extract_functions
from tenliner.packer.passes.calls.function_inlining import inline_functions
from tenliner.packer.passes.calls.inlining import inline_subroutines
from tenliner.packer.passes.calls.outlining import outline_subroutines
from tenliner.packer.passes.calls.tail_calls import eliminate_tail_calls
from tenliner.packer.passes.control.branch_merging import merge_branches
from tenliner.packer.passes.control.case_merging import merge_cases
from tenliner.packer.passes.control.condition_grouping import group_conditions
from tenliner.packer.passes.control.fast_paths import add_fast_paths
from tenliner.packer.passes.control.guards import lift_guards
from tenliner.packer.passes.control.if_conversion import convert_ifs
from tenliner.packer.passes.control.jump_threading import thread_jumps
from tenliner.packer.passes.control.short_circuit import short_circuit_conditions
from tenliner.packer.passes.control.speculation import speculate_branches
from tenliner.packer.passes.data.array_strings import compute_entries, keep_arrays_in_strings
from tenliner.packer.passes.data.byte_arrays import hold_bytes_in_strings
from tenliner.packer.passes.data.data_strings import look_up_data
from tenliner.packer.passes.data.idle_data import drop_idle_data
from tenliner.packer.passes.data.padding import drop_padding
from tenliner.packer.passes.data.pictures import shorten_pictures
from tenliner.packer.passes.data.reads import use_reads
from tenliner.packer.passes.data.scalar_replacement import replace_arrays_by_scalars
from tenliner.packer.passes.data.table_fillings import refill_tables
from tenliner.packer.passes.data.tabulation import tabulate_functions
from tenliner.packer.passes.data.text_pieces import keep_texts_in_pieces
from tenliner.packer.passes.legalise.blocks import mark_blocks
from tenliner.packer.passes.legalise.cutting import cut_wide_statements
from tenliner.packer.passes.legalise.listing import drop_idle_guards, make_listable, spell_strings
from tenliner.packer.passes.loops.counting import recover_counted_loops
from tenliner.packer.passes.loops.guard_folding import fold_guards
from tenliner.packer.passes.loops.idioms import replace_loop_idioms
from tenliner.packer.passes.loops.induction import substitute_induction_variables
from tenliner.packer.passes.loops.invariants import hoist_invariants
from tenliner.packer.passes.loops.rerolling import reroll_loops
from tenliner.packer.passes.loops.rotation import rotate_loops
from tenliner.packer.passes.loops.unrolling import unroll_loops
from tenliner.packer.passes.printing.blanks import shorten_blanks
from tenliner.packer.passes.printing.captions import cache_captions
from tenliner.packer.passes.printing.conditional_prints import print_conditions
from tenliner.packer.passes.printing.controls import embed_controls
from tenliner.packer.passes.printing.idle_items import drop_idle_items
from tenliner.packer.passes.printing.joining import join_prints
from tenliner.packer.passes.printing.keywords import print_keywords
from tenliner.packer.passes.printing.line_ends import choose_line_ends
from tenliner.packer.passes.printing.repeats import print_repeats_at_once
from tenliner.packer.passes.printing.reprints import skip_reprints
from tenliner.packer.passes.scalar.algebra import simplify_expressions
from tenliner.packer.passes.scalar.constant_folding import fold_constants
from tenliner.packer.passes.scalar.constant_pool import pool_constants
from tenliner.packer.passes.scalar.copy_coalescing import coalesce_copies
from tenliner.packer.passes.scalar.dead_code import remove_dead_code
from tenliner.packer.passes.scalar.default_values import set_default_values
from tenliner.packer.passes.scalar.element_caching import cache_elements
from tenliner.packer.passes.scalar.forward_substitution import substitute_forwards
from tenliner.packer.passes.scalar.key_codes import use_key_codes
from tenliner.packer.passes.scalar.live_range_splitting import split_live_ranges
from tenliner.packer.passes.scalar.rounded_operands import simplify_rounded_operands
from tenliner.packer.passes.scalar.sinking import sink_lets
from tenliner.packer.passes.scalar.strength_reduction import reduce_strength
from tenliner.packer.passes.scalar.subexpressions import eliminate_common_subexpressions
from tenliner.packer.passes.scalar.variable_offsets import offset_variables
from tenliner.packer.passes.scalar.variable_order import order_variables

# The names of the stages before the first pass and after the last.
INPUT = "input"
OUTPUT = "output"


class Trait(Flag):
    """What the driver must know of a pass."""

    NONE = 0
    # Preconditions. The pass is skipped if computed jumps pin the line numbers, or if variables came with the tape.
    MOVES_LINES = auto()
    OWNS_VARIABLES = auto()
    # It cannot be switched off, as the program would then be wrong, not fit its lines or not list.
    REQUIRED = auto()
    # Its choices rest on a guess at the layout, so the search also tries without it.
    GUESSES = auto()
    # It parts PRINTs that could have been joined, or needs letters and the starts of lines.
    RESHAPES = auto()
    # It spends memory on speed, in lines or in variables.
    GROWS = auto()
    # It may make or keep one more copy of a string.
    USES_WORKSPACE = auto()


class Pass(NamedTuple):
    # The name for --without and --dump-ir, and the textbook's.
    name: str
    title: str
    run: Callable[[Code, CodeEditor], None]
    traits: Trait = Trait.NONE

    def apply(self, code: Code, settings: PassSettings) -> Code:
        """Returns the code after this pass, which is the same object if the pass has changed nothing."""
        if (code.pinned and Trait.MOVES_LINES in self.traits) or (
            code.saved_variables and Trait.OWNS_VARIABLES in self.traits
        ):
            return code
        editor = CodeEditor(code, settings)
        self.run(code, editor)
        changed = editor.commit()
        if changed == code:
            return code
        if os.environ.get("TENLINER_VALIDATE"):
            validate(changed, self.name)
        return changed


class Phase(Enum):
    # These run first, taking only what is shorter and no slower, and again after TRADE. Each may open a way for
    # another, so they are repeated: until a round saves nothing, or as often as the effort allows.
    TIDY = auto()
    # These trade length against time, and run once for each time weight that the search tries.
    TRADE = auto()
    # These would be undone by TIDY. No pass after "spelling" may look into a string, or it would undo that.
    LATE = auto()


_LINES = Trait.MOVES_LINES
_VARIABLES = Trait.OWNS_VARIABLES
_GUESSES = Trait.GUESSES
_GROWS = Trait.GUESSES | Trait.GROWS
_RESHAPES = Trait.GUESSES | Trait.RESHAPES
_WORKSPACE = Trait.USES_WORKSPACE
_LISTING = "a readable listing"

# A name alone runs a pass again that has a row further up.
PIPELINE: dict[Phase, tuple[Pass | str, ...]] = {
    Phase.TIDY: (
        Pass("blocks", "DEFADD blocks as memory", mark_blocks, Trait.REQUIRED),
        Pass("folding", "constant folding", fold_constants),
        Pass("constant-calls", "evaluation of calls at pack time", evaluate_constant_calls),
        Pass("dead-code", "dead code elimination", remove_dead_code),
        Pass("inlining", "subroutine inlining", inline_subroutines, _LINES),
        Pass("sharing", "live range splitting", split_live_ranges, _WORKSPACE),
        Pass("guards", "control flow recovery", lift_guards),
        Pass("temporaries", "forward substitution", substitute_forwards),
        Pass("algebra", "algebraic simplification", simplify_expressions),
        Pass("arithmetic", "if-conversion", convert_ifs, _WORKSPACE),
        Pass("branches", "branch merging", merge_branches, _LINES | _GUESSES),
        Pass("speculation", "speculative execution", speculate_branches, _LINES | _GUESSES),
        Pass("rotation", "loop rotation", rotate_loops, _LINES | _GUESSES),
        Pass("copies", "copy coalescing", coalesce_copies, _VARIABLES),
        Pass("padding", "padding removal", drop_padding),
        Pass("idle-data", "dead DATA elimination", drop_idle_data),
    ),
    Phase.TRADE: (
        "temporaries",
        "inlining",
        Pass("expansion", "function inlining", inline_functions, _GROWS | _WORKSPACE),
        Pass("formulas", "constant arrays as formulas", compute_entries, _VARIABLES | _GUESSES),
        Pass("fillings", "table initialisation", refill_tables, _LINES | _VARIABLES | _GUESSES),
        Pass("loops", "counted loop recovery", recover_counted_loops, _LINES | _VARIABLES | _GUESSES),
        Pass("clearing", "loop idiom recognition", replace_loop_idioms, _GUESSES | _WORKSPACE),
        Pass("byte-arrays", "byte arrays as strings", hold_bytes_in_strings, _VARIABLES | _GROWS | _WORKSPACE),
        Pass("repeats", "loops of PRINTs as strings", print_repeats_at_once, _LINES | _GROWS),
        Pass("unrolling", "loop unrolling", unroll_loops, _LINES | _GROWS),
        Pass("scalars", "scalar replacement of arrays", replace_arrays_by_scalars, _VARIABLES),
        "speculation",
        Pass("threading", "jump threading", thread_jumps, _LINES | _VARIABLES | _GUESSES),
        Pass("dispatch", "case merging", merge_cases, _LINES | _GUESSES),
        Pass("rolling", "loop rerolling", reroll_loops, _LINES | _RESHAPES),
        "branches",
        Pass("outlining", "procedural abstraction", outline_subroutines, _LINES | _RESHAPES),
        Pass("codes", "keys as character codes", use_key_codes, _VARIABLES | _GUESSES),
        Pass("fast-paths", "specialisation for the usual case", add_fast_paths, _LINES | _GROWS),
        Pass("offsets", "variable biasing", offset_variables, _VARIABLES | _GUESSES),
        Pass("induction", "induction variable substitution", substitute_induction_variables, _VARIABLES),
        Pass("elements", "load elimination", cache_elements, _VARIABLES | _GROWS),
        Pass(
            "subexpressions",
            "common subexpression elimination",
            eliminate_common_subexpressions,
            _GROWS | _RESHAPES | _WORKSPACE,
        ),
        "arithmetic",
        Pass("array-strings", "constant arrays as strings", keep_arrays_in_strings, _VARIABLES | _GUESSES),
        Pass("data-strings", "DATA as strings", look_up_data, _GUESSES),
        Pass("text-pieces", "dictionary compression", keep_texts_in_pieces, _VARIABLES | _GUESSES | _WORKSPACE),
        Pass("pictures", "graphics as a string", shorten_pictures, _GUESSES),
        Pass("conditional-prints", "if-conversion of PRINT", print_conditions, _GUESSES),
    ),
    Phase.LATE: (
        # The last round of tidying may have put constants in place of parameters.
        "folding",
        "dead-code",
        Pass("reprints", "redundant output elimination", skip_reprints, _LINES | _VARIABLES | _GROWS),
        Pass("prints", "PRINT merging", join_prints),
        "rotation",
        Pass("limits", "guard folding", fold_guards, _LINES | _VARIABLES | _GUESSES),
        Pass("sinking", "code sinking", sink_lets, _GUESSES),
        Pass("grouping", "condition grouping", group_conditions, _LINES | _GROWS),
        Pass("splitting", "short-circuit evaluation", short_circuit_conditions, _GROWS),
        Pass("invariants", "loop-invariant code motion", hoist_invariants, _VARIABLES | _GROWS),
        "subexpressions",
        "copies",
        Pass("defaults", "partial redundancy elimination", set_default_values, _LINES | _VARIABLES | _GUESSES),
        Pass("cheapening", "strength reduction", reduce_strength, _GROWS),
        Pass("tables", "tabulation", tabulate_functions, _LINES | _VARIABLES | _GROWS),
        Pass("last-calls", "tail call elimination", eliminate_tail_calls, _LINES),
        Pass("idle-items", "redundant PRINT item elimination", drop_idle_items),
        Pass("blanks", "blanks as comma or TAB", shorten_blanks),
        Pass("line-ends", "choice of line ends", choose_line_ends),
        Pass("keywords", "words as tokens", print_keywords),
        Pass("listing", _LISTING, make_listable, Trait.REQUIRED),
        Pass("controls", "control code embedding", embed_controls),
        Pass("captions", "cached formatting", cache_captions, _LINES | _VARIABLES | _GROWS | _WORKSPACE),
        Pass("spelling", _LISTING, spell_strings, Trait.REQUIRED),
        Pass("hoisting", "constant pooling", pool_constants, _LINES | _VARIABLES | _GUESSES | _WORKSPACE),
        Pass("functions", "function extraction", extract_functions, _GUESSES),
        Pass("rounding", "simplification of rounded operands", simplify_rounded_operands),
        Pass("declaring", "variable ordering", order_variables, _VARIABLES | Trait.GROWS),
        Pass("reads", "READ merging", use_reads),
        # Cutting comes late, as any pass may make a statement wider than a line.
        Pass("cutting", "cutting wide statements", cut_wide_statements, Trait.REQUIRED),
        Pass("respelling", _LISTING, drop_idle_guards, Trait.REQUIRED),
        "blocks",
    ),
}
PASSES = {row.name: row for rows in PIPELINE.values() for row in rows if isinstance(row, Pass)}


def passes_with(trait: Trait) -> tuple[str, ...]:
    return tuple(name for name, row in PASSES.items() if trait in row.traits)


# The passes that --without takes.
SWITCHES = tuple(name for name in PASSES if name not in passes_with(Trait.REQUIRED))


class Optimised(NamedTuple):
    """The code after some phases, and how it came to be."""

    code: Code
    # The code after the last run of each pass, and the characters that each has saved in all.
    stages: Stages
    saved: Counter[str]
    history: History


class Pipeline:
    """Runs the passes that are not switched off: `tidy` once, and then `trade` on its result for each time weight."""

    def __init__(self, switched_off: Collection[str], budget: StepBudget) -> None:
        self._switched_off = switched_off
        self._budget = budget
        # For each pass and its settings, the last code that it left alone, on which it need not run again.
        self._left_alone: dict[tuple[str, PassSettings], Code] = {}

    def tidy(self, code: Code, settings: PassSettings) -> Optimised:
        start = Optimised(code, {INPUT: code}, Counter(), ((INPUT, code),))
        no_slower = replace(settings, cost=replace(settings.cost, no_slower=True))
        return self._tidy_rounds(start, no_slower, self._budget.effort.rounds)

    def trade(self, tidied: Optimised, settings: PassSettings) -> Optimised:
        # With no limit on lines there is room for a second round, which finds what unrolling and inlining have exposed.
        rounds = 2 if settings.cost.widths.budget.is_free and settings.cost.time_weight else 1
        result = tidied
        for _ in range(rounds):
            before = result.code
            result = self._run(result, PIPELINE[Phase.TRADE], settings)
            if result.code is not before:
                result = self._tidy_rounds(result, settings, self._budget.effort.later_rounds)
        result = self._run(result, PIPELINE[Phase.LATE], settings)
        return result._replace(stages={**result.stages, OUTPUT: result.code})

    def _tidy_rounds(self, result: Optimised, settings: PassSettings, most: int) -> Optimised:
        for _ in range(most):
            before = result.code
            result = self._run(result, PIPELINE[Phase.TIDY], settings)
            if size_of(result.code) == size_of(before) and len(result.code.statements) == len(before.statements):
                break
        return result

    def _run(self, so_far: Optimised, rows: Iterable[Pass | str], settings: PassSettings) -> Optimised:
        code = so_far.code
        stages = dict(so_far.stages)
        saved = so_far.saved.copy()
        history = list(so_far.history)
        for row in rows:
            name = row if isinstance(row, str) else row.name
            if name in self._switched_off:
                continue
            if self._left_alone.get((name, settings)) is not code:
                self._budget.spend_on_pass(len(code.statements))
                changed = PASSES[name].apply(code, settings)
                if changed is code:
                    self._left_alone[name, settings] = code
                else:
                    saved[name] += size_of(code) - size_of(changed)
                    history.append((name, changed))
                    code = changed
            stages[name] = code
        return Optimised(code, stages, saved, tuple(history))
