"""Lint's flow graph of a stored program."""

import pytest

import tenliner
from tenliner.contest.checks.flow import LineFlow
from tenliner.contest.checks.outline import Outline


@pytest.mark.parametrize(
    ("text", "is_reached"),
    [
        ("1 POKE 23618,2: POKE 23620,2\n2 STOP: CLS", True),
        ("1 POKE 23618,2: POKE 23620 OR RND>.5,2\n2 STOP: CLS", True),
        ("1 POKE 23620 OR RND>.5,3: STOP: CLS", True),
        ("1 LET j=23620: LET k=23618: POKE k,2: POKE j OR RND>.5,2\n2 STOP: CLS", True),
        ("1 LET j=23693: POKE j,4: STOP: CLS", False),
        ("1 POKE 23621,3: STOP: CLS", False),
    ],
)
def test_a_poke_reaches_the_middle_of_a_line(text, is_reached):
    outline = Outline(tenliner.build(text))
    assert (len(outline.statements) - 1 in LineFlow(outline).reachable(0)) == is_reached
