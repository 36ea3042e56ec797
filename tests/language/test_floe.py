"""Floe, the example of a game with levels."""

from pathlib import Path

import pytest

import basic_src
import tenliner
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import pack
from tools.pilot import Pilot

SOLUTIONS = [
    "opp",
    "paopqo",
    "paoqpqoap",
    "aoqpaaoapqoa",
    "qoapqopaoqpqpao",
    "qooaoapqppoqooaoqp",
    "papqooqoaopqpapqooqoqo",
    "papqoqoappapqpqpoaoqpaoo",
]


@pytest.fixture(scope="module")
def program():
    return pack(open_file(str(Path(basic_src.FOLDER, "floe.ten"))), Options(256, effort=QUICK)).program


def test_every_floe_can_be_done_at_par(program):
    screen = tenliner.run(program, " ".join(["SPACE", *"".join(SOLUTIONS), "3s"]), seconds=None).screen
    assert "Best 80" in screen[18]


def test_the_sea_means_another_try_and_a_key_is_answered_at_once(program):
    pilot = Pilot(program, has_title=True)
    start = pilot.look((11, 15))
    pilot.tap("q")
    assert pilot.wait_until(lambda: pilot.look((11, 15)) != start) < 0.2
    pilot.wait_until(pilot.is_waiting)
    assert (pilot.look((11, 15)), pilot.text()[16].strip()) == (start, "Moves 1")
