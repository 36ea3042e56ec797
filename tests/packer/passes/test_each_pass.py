"""Runs the cases in cases/NAME.txt, whose format tests/support/pass_cases.py describes."""

import random
import re
from pathlib import Path
from textwrap import dedent

import pytest

from tenliner import ProgramError
from tenliner.packer.cost.line_budget import LineBudget
from tenliner.packer.cost.widths import Widths
from tenliner.packer.driver import pipeline
from tenliner.packer.driver.pipeline import PASSES, PIPELINE, SWITCHES, Pass, Phase
from tenliner.packer.editor import PassSettings
from tests.support.ir import assert_same_on_the_rom, code_of, cost_model_for, printed
from tests.support.packing import check_trap
from tests.support.pass_cases import CASES, GENERATORS, cases_in, generator_named
from tests.support.random_traps import trap_program
from tests.support.samples import sample

# A pass must act on two of so many random programs. Even one that acts at once is checked on the first few.
SEEDS = range(20)
FEWEST_SEEDS = len(sample(SEEDS, 4))


def each_case(outcome):
    chosen = [case for case in CASES if case.outcome == outcome]
    return pytest.mark.parametrize("case", chosen, ids=[f"{case.name}: {case.reason}" for case in chosen])


def run_alone(name, text, options):
    """Returns the code before and after the pass, and the settings that it ran with."""
    code = code_of(text, options.keep.split(), options.saved, options.played)
    cost = cost_model_for(
        code, Widths(LineBudget(options.limit, lines=options.lines)), options.worth, options.no_slower
    )
    settings = PassSettings(cost, options.unlistable, options.share)
    for earlier in filter(None, options.after.split(",")):
        code = PASSES[earlier].apply(code, settings)
    return code, PASSES[name].apply(code, settings), settings


@each_case("changed")
def test_a_pass_acts(case, pytestconfig):
    before, after, _ = run_alone(case.name, case.text, case.options)
    assert printed(after) != printed(before), "the pass has not acted; if that is right, write `=> unchanged`"
    assert_same_on_the_rom(case.text, after)
    if pytestconfig.getoption("update_expected"):
        case.update_expected(printed(after))
    else:
        assert printed(after) == case.expected


@each_case("unchanged")
def test_a_pass_does_not_act(case):
    before, after, _ = run_alone(case.name, case.text, case.options)
    assert printed(after) == printed(before)


@each_case("refused")
def test_a_pass_refuses(case):
    with pytest.raises(ProgramError) as raised:
        run_alone(case.name, case.text, case.options)
    assert raised.value.faults[0].message == case.expected


@each_case("packs to")
def test_a_switch_turns_its_pass_off(cli, case):
    def packed_code(*options):
        smallest = ["--smallest"] if case.options.smallest else []
        result = cli("pack", "a.ten", "--category", "PUR-80", "--dump-ir", *smallest, *options)
        assert (result.exit_code, "differed" in result.stderr) == (0, False)
        return ": ".join(row.partition(" # ")[0].strip() for row in result.stdout.splitlines())

    Path("a.ten").write_text(case.text)
    assert case.expected in packed_code()
    assert case.expected not in packed_code("--without", case.name)


@each_case("random")
def test_a_pass_keeps_the_meaning_of_random_programs(case):
    changed = 0
    for seed in SEEDS:
        _, text = trap_program(random.Random(seed), generator_named(case.expected))
        before, after, settings = run_alone(case.name, text, case.options)
        if after is not before:
            changed += 1
            assert_same_on_the_rom(text, PASSES["spelling"].apply(after, settings))
        if changed >= 2 and seed + 1 >= FEWEST_SEEDS:
            break
    assert changed >= 2, "the generator should make more programs that the pass acts on"


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda generator: generator.__name__)
def test_such_programs_act_the_same_once_packed(generator):
    assert all(check_trap(seed, generator) for seed in sample(range(1, 5), 1))


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_has_each_kind_of_case(name):
    wanted = {"changed", "unchanged", "packs to"} if name in SWITCHES else {"changed", "unchanged"}
    assert wanted <= {case.outcome for case in CASES if case.name == name}


def test_the_recipe_in_the_manual_makes_a_pass_that_works(cli, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text("utf-8")
    module, cases = map(dedent, re.findall(r"(?ms)^   ```(?:py|text)\n(.*?)^   ```", page))
    names = {"Pass": Pass}
    exec(module, names)
    row = eval(re.search(r"`(Pass\(.*\))`", page)[1], names)
    monkeypatch.setitem(PASSES, row.name, row)
    monkeypatch.setitem(PIPELINE, Phase.TIDY, (*PIPELINE[Phase.TIDY], row))
    monkeypatch.setattr(pipeline, "SWITCHES", (*SWITCHES, row.name))
    Path(f"{row.name}.txt").write_text(cases, "utf-8")
    changed, unchanged, switched = cases_in(Path(f"{row.name}.txt"))
    _, after, _ = run_alone(row.name, changed.text, changed.options)
    assert printed(after) == '.start:\n    INK 2\n    PRINT "a"\n    END'
    assert_same_on_the_rom(changed.text, after)
    test_a_pass_does_not_act(unchanged)
    test_a_switch_turns_its_pass_off(cli, switched)


def test_each_file_of_cases_is_named_after_a_pass():
    assert {case.name for case in CASES} <= set(PASSES)
