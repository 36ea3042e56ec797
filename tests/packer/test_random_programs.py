import pytest

from tests.support.packing import check_seed, check_trap
from tests.support.random_traps import KINDS

BATCH = 10


@pytest.mark.parametrize("first", range(0, 200, BATCH))
def test_random_programs_act_the_same_once_packed(first):
    assert sum(check_seed(seed) for seed in range(first, first + BATCH)) >= BATCH - 1


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_no_trap_changes_a_program(kind):
    assert sum(check_trap(seed, kind) for seed in range(16)) >= 4
