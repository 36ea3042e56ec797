from pathlib import Path

import pytest

import basic_src
import tenliner
from tests.support.packing import opened

RULES = """PRINT clamp(RND * 99, 0, 31)

FUNCTION clamp(x, low, high)
  IF x > high THEN RETURN high
  RETURN x + (low - x AND x < low)
END FUNCTION
"""


def block(title, body):
    return f'TEST "{title}"\n  {body}\nEND TEST\n'


@pytest.fixture
def tested(cli):
    def tested(*blocks, options=()):
        Path("a.ten").write_text(RULES + "".join(blocks))
        return cli("test", "a.ten", *options)

    return tested


def test_a_failed_assert_shows_its_place_and_both_values_and_the_others_still_run(tested):
    result = tested(block("high", "ASSERT clamp(40, 0, 31) = 30"), block("low", "ASSERT clamp(-4, 0, 31) = 0"))
    assert (result.exit_code, result.stdout) == (1, "FAILED high\nok     low\n2 tests: 1 passed, 1 failed\n")
    assert result.stderr.startswith("a.ten:8:3: error: this ASSERT does not hold: the left is 31, and the right 30")


def test_each_test_starts_with_no_variables(tested):
    result = tested(block("sets", "x = 1: ASSERT x"), block("reads", "IF RND > 2 THEN x = 2\n  ASSERT x"))
    assert "ok     sets\nFAILED reads" in result.stdout and "x has no value yet" in result.stderr


@pytest.mark.parametrize("body", ["DO: LOOP", "PAUSE 0", "INPUT a$"])
def test_one_that_never_ends_is_stopped_and_named(tested, body):
    result = tested(block("stuck", body), options=("--seconds", 2))
    assert result.exit_code == 1 and 'TEST "stuck" has not ended after 2 Spectrum seconds' in result.stderr


@pytest.mark.parametrize("word", ["END", "STOP"])
def test_one_that_ends_before_its_asserts_has_not_passed(tested, word):
    assert tested(block("early", f"IF RND < 2 THEN {word}\n  ASSERT 0")).exit_code == 1


def test_a_test_reads_its_own_data(tested):
    assert tested("DATA 1\n", block("data", "READ a: ASSERT a = 2\n  DATA 2")).exit_code == 0


def test_a_source_without_tests_gets_a_warning_and_plain_basic_an_error(tested, cli):
    assert "warning: there is no TEST" in tested().stderr
    Path("a.bas").write_text("1 STOP")
    assert cli("test", "a.bas").exit_code == 2


def test_with_a_category_a_fault_of_the_packer_fails_a_test(tested, monkeypatch):
    test = block("high", "ASSERT clamp(40, 0, 31) = 31")
    assert tested(test, options=("--category", "PUR-80")).exit_code == 0
    monkeypatch.setattr("tenliner.workbench.testing.pack", lambda document, options: opened("PRINT 1 / 0"))
    assert tested(test, options=("--category", "PUR-80")).stdout.startswith("FAILED high (only when packed)")


def test_tests_cost_the_entry_nothing(tested):
    tested()
    without = tenliner.pack("a.ten", "PUR-80")
    tested(block("high", 'name$ = "a long text": ASSERT clamp(40, 0, 31) = 31'))
    assert tenliner.pack("a.ten", "PUR-80") == without


@pytest.mark.parametrize("game", ["minesweeper", "minefield", "3d", "floe", "rickrack", "starter_river"])
def test_our_games_pass_their_own(cli, game):
    result = cli("test", Path(basic_src.FOLDER, f"{game}.ten"), "--category", "EXTREME-256")
    assert (result.exit_code, result.stdout[:2]) == (0, "ok")
