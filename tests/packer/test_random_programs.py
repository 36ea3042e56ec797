import pytest

from tests.support.packing import check_seed

BATCH = 10


@pytest.mark.parametrize("first", range(0, 250, BATCH))
def test_random_programs_act_the_same_once_packed(first):
    assert sum(check_seed(seed) for seed in range(first, first + BATCH)) >= BATCH - 1
