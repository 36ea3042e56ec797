"""Our own programs must get no longer and no slower. When one gets better, lower its figures here.

The times of the shipped games are among those games' own tests, which have packed them already.
"""

from pathlib import Path

import pytest

import basic_src
import tenliner
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import named_category, pack
from tests.support.samples import sample
from tools.timing import seconds_for

OURS, OTHERS = Path(basic_src.FOLDER), Path(__file__).parents[1] / "support" / "games"


def packed(path, **options):
    document = open_file(str(path))
    return document, pack(document, Options(named_category(document).limit, is_cached=True, **options))


@pytest.mark.parametrize(
    ("name", "characters"),
    [("starter", 472), ("lander", 683), ("minesweeper", 2430), ("minefield", 2430), ("3d", 2500)],
)
def test_the_shortest_form_is_no_longer(name, characters):
    _, result = packed(OURS / f"{name}.ten", smallest=True, effort=QUICK)
    assert sum(line.length for line in tenliner.lint(result.program).lines) <= characters


def test_a_game_that_only_just_fits_gains_speed_even_at_quick_effort():
    _, result = packed(OURS / "3d.ten", effort=QUICK)
    assert result.packing.speed >= 1.1


@pytest.mark.parametrize(("name", "speed"), sample([("lamps", 1.2), ("canyon", 1.02), ("miner", 1.15)], 1))
def test_a_natural_game_is_faster_than_unpacked_on_keys_that_the_packer_has_not_seen(name, speed):
    before, after = seconds_for(*packed(OTHERS / f"{name}.ten"), (OTHERS / f"{name}.keys").read_text())
    assert before / after >= speed


@pytest.mark.parametrize("name", sample(["canyon_cut", "g2048_cut", "miner_draft"], 1))
def test_a_near_miss_fits(name):
    document, result = packed(OTHERS / "drafts" / f"{name}.ten", smallest=True)
    assert tenliner.lint(result.program, named_category(document).name).ok
