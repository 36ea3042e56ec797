"""A fault of the lowering is in the unpacked build too, so `--verify` cannot see it. The evaluator can."""

import pytest

from tests.support.samples import sample
from tests.support.source_checks import check_source


@pytest.mark.parametrize("first", sample(range(0, 120, 30), 1))
def test_the_rom_prints_what_the_evaluator_does(first):
    assert sum(check_source(seed, is_packed=seed % 15 == 0) for seed in range(first, first + 30)) >= 24
