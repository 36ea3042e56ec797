"""Tries every rewrite rule of the packer on the ROM, over the edge values that meet its conditions.

A letter of a pattern is bound to a variable with each of several ranges, or to literals if its condition asks for them.
Wherever the rule then applies, a BASIC program compares both sides for all the edge values within those ranges.
"""

import importlib
import itertools
import math
import pkgutil
from collections import defaultdict
from typing import NamedTuple

import pytest

import tenliner.packer
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.analysis.ranges import ANY, Bounds, Range
from tenliner.packer.ir.building import make, string, variable
from tenliner.packer.ir.constants import ONE, ZERO, number
from tenliner.packer.simplify.rules import NO_ASSUMPTIONS, Assumptions, Rule, RuleTable
from tenliner.workbench.running.run import Run
from tests.support.ir import assert_same_on_the_rom, code_of, expression_text, last_printed, statement_text
from tests.support.packing import opened

NUMBERS = (0, 1, -1, 0.5, -2.5, 2, 255, 65535, -65535, -65536, 2147483647, 1e18, -1e-25)
# Three variables would have too many combinations of all those.
FEW_NUMBERS = (0, 1, -2.5, -65536)
# These are subscripts of every string in STRING_LITERALS.
SUBSCRIPTS = (1, 2)
# Each expression with its length. The last string is longer than a byte can count.
STRINGS = {'""': 0, "CHR$ 0": 1, '"a"': 1, "CHR$ 255": 1, '"ab"': 2, "l$": 256}
RANGES = (
    ANY,
    Range(0, math.inf, False),
    Range(-math.inf, math.inf, True),
    Range(0, math.inf, True),
    Range(-2147483647, 2147483647, True),
    Range(0, 2147483647, True),
    Range(-65536, 255, True),
    Range(-1, 65535, True),
    Range(0, 255, True),
    Range(-1, 1, True),
    Range(0, 1, True),
    Range(0, 1, False),
)
NUMERALS = [number(whole) for whole in (0, 1, -1, 2, 97, 246, 247, 255, 256, 59999, -60000, -65536)]
STRING_LITERALS = [string(text) for text in (b"09", b"1.5", b"ab")]
# These are tried only where no other string meets a rule's condition.
CHARACTER_LITERALS = [string(b"a"), make(Kind.CHR, ONE), make(Kind.CHR, number(255))]
# For a statement: the values of its letters, and what follows it to show its effect.
STATEMENT_TRIALS = {
    Kind.POKE: ({"x": [40000]}, "PRINT PEEK 40000;"),
    Kind.OUT: ({"x": [254]}, "PAUSE 1"),
    Kind.FOR: ({"x": [-1, 0.5, 2], "y": [0, 2]}, "PRINT i;: NEXT i: PRINT i;"),
    # The seed must come from FRAMES.
    Kind.RANDOMIZE: ({}, "PRINT ABS (PEEK 23670-PEEK 23672)<2;"),
}
# The program stops at the first difference, and leaves the number of its trial here.
FAILED_TRIAL = 60000
MOST_TRIALS_IN_A_RUN = 100
# The ROM's faulty sum for -65536 is unequal even to itself. So the subroutine at this line compares the bytes of the
# two results, which are the first two variables.
COMPARING_BYTES = 2


def all_rules():
    modules = pkgutil.walk_packages(tenliner.packer.__path__, "tenliner.packer.")
    values = [value for module in modules for value in vars(importlib.import_module(module.name)).values()]
    tables = dict.fromkeys(value for value in values if isinstance(value, RuleTable))
    return [(table, row) for table in tables for row in table.rows if isinstance(row, Rule)]


RULES = all_rules()


class Operand(NamedTuple):
    """What a letter is bound to, what the rule is told of it, and the values that it is then given."""

    node: Node
    range: Range = ANY
    is_key: bool = False
    values: frozenset = frozenset()


class Trial(NamedTuple):
    rule: Rule
    before: Node
    after: Node
    # The values of each variable. Every combination is tried.
    values: dict


def assumptions_of(operands):
    ranges = {operand.node.symbol: operand.range for operand in operands if operand.node.is_named}
    return Assumptions(Bounds(ranges), [operand.node for operand in operands if operand.is_key])


def operands_for(letter, rule, numbers):
    """Returns the variables that meet the letter's own condition, or else the literals that do."""
    if letter.is_string:
        keys = frozenset(text for text, length in STRINGS.items() if length <= 1)
        variables = [Operand(letter, values=frozenset(STRINGS)), Operand(letter, is_key=True, values=keys)]
    else:
        variables = [Operand(letter, allowed, values=within(allowed, numbers)) for allowed in RANGES]
    literals = map(Operand, STRING_LITERALS if letter.is_string else NUMERALS)
    characters = map(Operand, CHARACTER_LITERALS if letter.is_string else ())
    condition = rule.conditions.get(letter.symbol.stem, lambda node, assumptions: True)

    def meeting_the_condition(operands):
        return [operand for operand in operands if condition(operand.node, assumptions_of([operand]))]

    return meeting_the_condition(variables) or meeting_the_condition(literals) or meeting_the_condition(characters)


def within(allowed, numbers):
    return frozenset(
        value for value in numbers if allowed.low <= value <= allowed.high and not (allowed.whole and value % 1)
    )


def letters_of(rule):
    return list(dict.fromkeys(variable(part.symbol) for part in rule.pattern.walk() if part.kind == Kind.VARIABLE))


def trials_of(table, rule):
    letters = letters_of(rule)
    numbers = NUMBERS if len(letters) < 3 else FEW_NUMBERS
    if any(part.kind == Kind.SLICE for part in rule.pattern.walk()):
        numbers = SUBSCRIPTS
    value_sets = defaultdict(set)
    for operands in itertools.product(*(operands_for(letter, rule, numbers) for letter in letters)):
        assumptions = assumptions_of(operands)
        bindings = {letter.symbol.stem: operand.node for letter, operand in zip(letters, operands, strict=True)}
        before = table.instantiate(rule.pattern, bindings, assumptions.bounds)
        variables = [operand for operand in operands if operand.node.is_named]
        if rule.match(before, assumptions) is not None and all(operand.values for operand in variables):
            after = table.instantiate(rule.replacement, bindings, assumptions.bounds)
            names = tuple(operand.node.symbol.name for operand in variables)
            value_sets[before, after, names].add(tuple(operand.values for operand in variables))
    return [
        Trial(rule, before, after, dict(zip(names, values, strict=True)))
        for (before, after, names), choices in value_sets.items()
        for values in choices
        if not any(other != values and all(map(frozenset.issubset, values, other)) for other in choices)
    ]


def comparing_lines(trial, trial_number):
    """Returns loops over the trial's values, which stop the program if the two sides differ."""
    loops = []
    for counter, (name, values) in zip("pqr", trial.values.items(), strict=False):
        pool = list(STRINGS) if name.endswith("$") else NUMBERS
        picks = "".join(sorted(chr(ord("A") + pool.index(value)) for value in values))
        place = f'CODE "{picks}"({counter})-64'
        value = f"s$({place}, TO l({place}))" if name.endswith("$") else f"v({place})"
        loops.append(f"FOR {counter}=1 TO {len(picks)}: LET {name}={value}")
    suffix = "$" if trial.before.is_string else ""
    sides = [f"LET t{suffix}={expression_text(trial.before)}", f"LET u{suffix}={expression_text(trial.after)}"]
    if trial.rule.only_if_tested:
        check = "IF (NOT t)<>(NOT u) THEN STOP"
    elif trial.before.is_string:
        check = "IF t$<>u$ THEN STOP"
    else:
        # A subtraction may round a small difference away in one direction.
        check = f"IF t-u OR u-t THEN GO SUB {COMPARING_BYTES}"
    nexts = [f"NEXT {counter}" for counter in reversed("pqr"[: len(loops)])]
    return [": ".join([f"POKE {FAILED_TRIAL},{trial_number}", *loops, *sides, check]), *nexts]


def first_failure(trials):
    """Runs the trials in one program. Describes the first that gives a difference or an error, if any does."""
    lines = [
        f"CLEAR {FAILED_TRIAL - 1}: LET t=0: LET u=0: GO TO {COMPARING_BYTES + 2}",
        "FOR m=PEEK 23627+256*PEEK 23628+1 TO PEEK 23627+256*PEEK 23628+5: IF PEEK m<>PEEK (m+6) THEN STOP",
        "NEXT m: RETURN",
        'LET x=0: LET y=0: LET l$="a": FOR p=1 TO 8: LET l$=l$+l$: NEXT p',
    ]
    lines += [f"DIM v({len(NUMBERS)}): DIM l({len(STRINGS)}): DIM s$({len(STRINGS)},256)"]
    lines += [f"LET v({place})={value}" for place, value in enumerate(NUMBERS, 1)]
    lines += [f"LET s$({place})={text}: LET l({place})=LEN ({text})" for place, text in enumerate(STRINGS, 1)]
    for trial_number, trial in enumerate(trials):
        lines += comparing_lines(trial, trial_number)
    text = "\n".join(f"{line_number} {line}" for line_number, line in enumerate(lines, 1))
    run = Run(opened(text).program, seconds=2000)
    run.finish(ends_with_program=True)
    if run.report.code == "0":
        return None
    trial = trials[run.machine.memory[FAILED_TRIAL]]
    return f"{trial.rule}, as {expression_text(trial.before)} → {expression_text(trial.after)}, for {trial.values}"


def test_every_rule_for_expressions_holds_on_the_rom():
    trials = []
    for table, rule in RULES:
        if rule.pattern.kind not in STATEMENT_TRIALS:
            own_trials = trials_of(table, rule)
            assert own_trials, f"no edge value meets the conditions of {rule}"
            trials += own_trials
    for start in range(0, len(trials), MOST_TRIALS_IN_A_RUN):
        failure = first_failure(trials[start : start + MOST_TRIALS_IN_A_RUN])
        assert not failure, failure


def test_every_rule_for_statements_holds_on_the_rom():
    before = []
    after = []
    for table, rule in RULES:
        if rule.pattern.kind not in STATEMENT_TRIALS:
            continue
        values, showing = STATEMENT_TRIALS[rule.pattern.kind]
        trials = trials_of(table, rule)
        assert trials, f"no edge value meets the conditions of {rule}"
        for trial, combination in itertools.product(trials, itertools.product(*values.values())):
            setting = "".join(f"LET {name}={value}: " for name, value in zip(values, combination, strict=True))
            before.append(f"{setting}{statement_text(trial.before)}: {showing}")
            after.append(f"{setting}{statement_text(trial.after)}: {showing}")
    assert_same_on_the_rom("\n".join(before), code_of("\n".join(after)))


@pytest.mark.parametrize(
    "wrong_rule",
    [
        Rule("x=1", "x"),
        Rule("SGN x", "x"),
        Rule("x*y", "x AND y", only_if_tested=True),
        Rule('a$>"a"', "LEN a$>1"),
        # The ROM's INT -65536 is -1.
        Rule("INT x", "x", x=lambda node, assumptions: assumptions.bounds.of(node).whole),
    ],
    ids=repr,
)
def test_a_wrong_rule_is_caught(wrong_rule):
    assert first_failure(trials_of(RuleTable(wrong_rule), wrong_rule))


def test_a_rule_that_never_applies_has_no_trial():
    rule = Rule("x=1", "x", x=lambda node, assumptions: False)
    assert trials_of(RuleTable(rule), rule) == []


def test_rules_that_keep_the_stack_hold_in_spite_of_the_fault():
    spoiling = {
        False: last_printed(code_of("1 PRINT CODE SCREEN$ (0,0)")),
        True: last_printed(code_of("1 PRINT SCREEN$ (0,0)")),
    }
    trials = []
    for table, rule in RULES:
        letters = letters_of(rule)
        if not rule.keeps_stack:
            continue
        for spoilt in letters:
            bindings = {letter.symbol.stem: string(b"a") if letter.is_string else ONE for letter in letters}
            bindings[spoilt.symbol.stem] = spoiling[spoilt.is_string]
            before = table.instantiate(rule.pattern, bindings, NO_ASSUMPTIONS.bounds)
            after = table.instantiate(rule.replacement, bindings, NO_ASSUMPTIONS.bounds)
            trials.append(Trial(rule, before, after, {}))
    failure = first_failure(trials)
    assert trials and not failure, failure


def test_no_other_rule_applies_where_the_stack_is_spoilt():
    table = RuleTable(Rule("0=x", "NOT x"))
    assert list(table.rewrites(make(Kind.EQUAL, ZERO, ONE))) == [make(Kind.NOT, ONE)]
    assert list(table.rewrites(last_printed(code_of("1 PRINT 0=CODE SCREEN$ (0,0)")))) == []
