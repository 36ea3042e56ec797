"""One-line programs, each of a kind that other tools get wrong, with what the ROM stores and shows for it."""

import json
from pathlib import Path

import pytest

import tenliner

CASES = json.loads(Path(__file__).with_name("known_faults.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_stored_and_shown_as_on_the_rom(case):
    program = tenliner.build(case["text"])
    assert program.to_bytes() == bytes.fromhex(case["stored"])
    assert [row.strip() for row in tenliner.run(program).screen if row.strip()] == case["screen"]
    assert tenliner.build(tenliner.listing(program)).lines == program.lines
