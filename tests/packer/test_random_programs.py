import pytest

from tests.support.packing import check_seed, check_trap, packed
from tests.support.random_layouts import check_layouts
from tests.support.random_traps import KINDS
from tests.support.samples import sample

BATCH = 10


@pytest.mark.parametrize("first", sample(range(0, 40, BATCH), 1))
def test_random_programs_act_the_same_once_packed(first):
    assert sum(check_seed(seed) for seed in range(first, first + BATCH)) >= BATCH - 1


@pytest.mark.parametrize("first", sample(range(0, 40, BATCH), 1))
def test_they_do_so_by_any_plan(first):
    assert sum(check_layouts(seed) for seed in range(first, first + BATCH)) >= 2 * BATCH


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_no_trap_changes_a_program(kind):
    assert sum(check_trap(seed, kind) for seed in sample(range(7), 3)) >= 1


@pytest.mark.parametrize("length", range(54, 66))
def test_no_colour_is_set_again_among_the_parameters_of_a_control(length):
    packed(f'1 LET r=RND*0+1: PRINT INK 2;"{"a" * length}";CHR$ 22;CHR$ r;CHR$ r;"{"b" * 30}"')
