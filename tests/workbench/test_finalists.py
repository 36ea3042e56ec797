"""The finalists of a packing are timed on the ROM, and the next lower effort's packing is one of them."""

from dataclasses import replace

import pytest

from tenliner.packer.cost.effort import NORMAL, QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.packing import pack as packing
from tests.support.packing import opened

GAME = """
score = 0
FOR turn = 1 TO 90
IF RND < .1 THEN score = score + turn: PLOT turn, 1
IF score > 99 THEN score = 0: BEEP .01, turn
IF turn = 50 THEN PLOT 0, 0 ELSE PLOT turn, 2
NEXT turn
"""
# This effort takes the code in its own order, and so is worse than the quick one.
CARELESS = NORMAL._replace(probing=0, finishing=0, time_weights=1, ablations=0)


@pytest.mark.parametrize("smallest", [False, True])
def test_more_effort_never_gives_a_worse_tape(smallest):
    def packed(effort):
        return packing.pack(opened(GAME), Options(80, effort=effort, smallest=smallest)).program

    assert packed(CARELESS) == packed(QUICK) != packed(CARELESS._replace(lower=None))


def test_a_rival_wins_if_it_is_faster_on_the_rom(monkeypatch):
    document = opened(GAME)
    slow, fast = (
        packing.pack(document, Options(80, effort=effort)).packing for effort in (CARELESS._replace(lower=None), QUICK)
    )
    monkeypatch.setattr(packing, "_packed_in_best_form", lambda *arguments: replace(slow, rivals=(fast,)))
    chosen = packing.pack(document, Options(80, effort=QUICK)).packing
    assert slow.speed < fast.speed == chosen.speed
    assert chosen.program == fast.program
    assert not chosen.rivals
