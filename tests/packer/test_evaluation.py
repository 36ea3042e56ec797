"""What is worked out at pack time must be what the ROM works out, to the last bit."""

import random

import pytest

from tenliner.basic.variables_area import stored_values
from tenliner.language.syntax.clauses import parse_value
from tenliner.packer.ir.evaluation import evaluate
from tenliner.workbench.running.run import Run
from tests.support.packing import opened

FUNCTIONS = ("SIN", "COS", "TAN", "ATN", "ASN", "ACS", "EXP", "LN", "SQR", "INT", "ABS", "SGN", "-")
OPERATORS = ("+", "-", "+", "-", "*", "/", "^", "<", ">=", "=", "<=", ">", "AND", "OR")


def random_expression(rng, depth):
    if not depth:
        return rng.choice(("PI", ".5", ".1", "1", "0", "65535", str(rng.randint(2, 40)), f"{rng.random():.5f}"))
    if rng.random() < 0.45:
        return f"({rng.choice(FUNCTIONS)} {random_expression(rng, depth - 1)})"
    return f"({random_expression(rng, depth - 1)} {rng.choice(OPERATORS)} {random_expression(rng, depth - 1)})"


def on_the_rom(expressions):
    lets = (f"a({index}) = {expression}" for index, expression in enumerate(expressions, 1))
    run = Run(opened("\n".join((f"DIM a({len(expressions)})", *lets, "STOP"))).program, seconds=300)
    run.finish(ends_with_program=True)
    (array,) = stored_values(run.report.variables).values()
    return array.items()


def check(expressions):
    """Returns how many of the expressions have a value at pack time."""
    values = {expression: evaluate(parse_value(expression), {}) for expression in expressions}
    known = {expression: value for expression, value in values.items() if value is not None}
    assert dict(zip(known, on_the_rom(list(known)), strict=True)) == known
    return len(known)


@pytest.mark.parametrize("seed", range(2))
def test_random_expressions(seed):
    rng = random.Random(seed)
    assert check([random_expression(rng, rng.randint(1, 3)) for _ in range(300)]) > 150


def test_the_angles_at_which_int_depends_on_the_last_bit():
    assert check([f"{name} ({step} * PI / 12)" for name in ("SIN", "COS") for step in range(-24, 49)]) == 146


def test_strings():
    assert check(['CODE "abc"(2) + LEN ("a" + STR$ -12 + CHR$ 9)', 'VAL "123"(2 TO ) + ("a" < "b")']) == 2


@pytest.mark.parametrize("text", ["1 / 0", "SQR -1", "LN 0", "ASN 2", "EXP 99", "0 ^ -1", '"ab"(3)', "RND", "x"])
def test_what_fails_or_varies_has_no_value(text):
    assert evaluate(parse_value(text), {}) is None
