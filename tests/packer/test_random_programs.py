from functools import partial

import pytest

from tenliner.packer.layout.search import Search
from tests.support.packing import check_seed, check_trap, packed
from tests.support.random_traps import KINDS

BATCH = 10


@pytest.mark.parametrize("first", range(0, 200, BATCH))
def test_random_programs_act_the_same_once_packed(first):
    assert sum(check_seed(seed) for seed in range(first, first + BATCH)) >= BATCH - 1


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_no_trap_changes_a_program(kind):
    assert sum(check_trap(seed, kind) for seed in range(16)) >= 4


@pytest.mark.parametrize("first", range(1000, 1040, BATCH))
def test_any_print_can_be_cut(first, monkeypatch):
    monkeypatch.setattr("tenliner.packer.attempts.Search", partial(Search, cuts_any_print=True))
    assert sum(check_seed(seed) for seed in range(first, first + BATCH)) >= BATCH - 1


@pytest.mark.parametrize("length", range(54, 66))
def test_no_colour_is_set_again_among_the_parameters_of_a_control(length):
    packed(f'1 LET r=RND*0+1: PRINT INK 2;"{"a" * length}";CHR$ 22;CHR$ r;CHR$ r;"{"b" * 30}"')
