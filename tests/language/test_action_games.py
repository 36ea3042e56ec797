"""Rickrack and Lander, packed and played."""

import re
from pathlib import Path

import pytest

import basic_src
import tenliner
from tenliner.packer.cost.effort import NORMAL, QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import named_category, pack
from tools.pilot import Pilot
from tools.rickrack_pilot import RickrackPilot
from tools.timing import seconds_for

MACHINES = ["48k", "128k"]


def packed(name, effort=QUICK):
    document = open_file(str(Path(basic_src.FOLDER, name)))
    return pack(document, Options(named_category(document).limit, effort=effort, is_cached=True))


@pytest.fixture(scope="module")
def rickrack():
    return packed("rickrack.ten")


def result_of(pilot):
    """Returns the cloths that were finished, the score and the best score."""
    cloths, _, score, best = map(int, re.findall(r"\d+", " ".join(pilot.text())))
    return cloths, score, best


def test_rickrack_fits_and_its_work_fits_its_pace(rickrack):
    assert tenliner.lint(rickrack.program, "EXTREME-256").ok
    (report,) = rickrack.packing.paces
    assert [timing.machine for timing in report.timings if timing.worst < 6] == MACHINES


@pytest.mark.parametrize("machine", MACHINES)
def test_rickrack_takes_eight_steps_a_second_with_a_key_held(rickrack, machine):
    pilot = RickrackPilot(rickrack.program, machine=machine)
    keyboard = pilot.machine.keyboard
    times = []
    for key in "opop":
        keyboard.press((key,), holder=key)
        pilot.wait_until(lambda: not pilot.is_waiting())
        for _ in range(10):
            assert pilot.next_step()
            times.append(pilot.machine.seconds)
        keyboard.release(key)
    # The first step follows the key at once.
    assert (times[-1] - times[2]) / (len(times) - 3) <= 1 / 8


@pytest.mark.parametrize("machine", MACHINES)
def test_rickrack_can_be_won_and_lost_and_keeps_its_best_score(rickrack, machine):
    # The pilot looks only a little ahead, so it loses about one game in eight.
    for seed in range(3, 30, 7):
        pilot = RickrackPilot(rickrack.program, seed, machine=machine)
        while not pilot.is_over():
            pilot.sew()
        cloths, score, best = result_of(pilot)
        if cloths == 6:
            break
    assert (cloths, best) == (6, score)

    pilot.tap("x")
    assert pilot.wait_until(lambda: "O or P" in pilot.text()[22]) < 4
    for _ in range(3):
        assert not pilot.is_over()
        pilot.type("o")
    cloths, score, kept = result_of(pilot)
    assert (cloths, kept) == (0, best)
    assert score < 200


@pytest.mark.parametrize(("effort", "seconds"), [(QUICK, 9.5), (NORMAL, 9.1)], ids=["quick", "normal"])
def test_lander_takes_no_more_time(effort, seconds):
    source = open_file(str(Path(basic_src.FOLDER, "lander.ten")))
    steering = "SPACE o o p p SPACE p o SPACE SPACE o p " * 3
    assert seconds_for(source, packed("lander.ten", effort), steering)[1] <= seconds


def test_lander_shows_its_keys_waits_keeps_its_pace_and_can_be_landed_and_crashed():
    lander = packed("lander.ten")
    assert not lander.packing.warnings
    pilot = Pilot(lander.program)
    pilot.wait(20)
    assert "Q burns, O left, P right" in pilot.text()[23]
    pad = next(column for column in range(32) if pilot.look((21, column))[1] // 8 == 4) + 1

    def fly():
        """Steers to the pad, and brakes in the lower half while the ship is red."""
        pilot.machine.keyboard.release_all()
        for cell in range(2 * 32, 21 * 32):
            row, column = divmod(cell, 32)
            colour = pilot.machine.memory[22528 + cell]
            if colour in (2, 4):
                wanted = {"o": column > pad, "p": column < pad, "q": colour == 2 and row > 10}
                keys = tuple(key for key in wanted if wanted[key])
                if keys:
                    pilot.machine.keyboard.press(keys, holder=pilot)
        for _ in range(8):
            pilot.machine.run_frame()
        return pilot.text()[10].strip(" ?")

    pilot.tap("x")
    pilot.wait_until(fly)
    assert pilot.text()[10].strip() == "Landed!"
    pilot.machine.keyboard.release_all()
    pilot.wait(2)
    pilot.tap("x")
    pilot.wait(2)
    assert int(re.search(r"Score (\d+)", pilot.text()[0])[1]) >= 10
    pilot.tap("x")
    pilot.wait_until(lambda: "Crashed" in pilot.text()[10])
