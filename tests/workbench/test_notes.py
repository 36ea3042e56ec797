"""The names that the debugger and an entry's notes give to a packed program's letters, and the notes' other claims."""

from pathlib import Path

import pytest

from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.debugging.debugger import debugger_for
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.running.run import run_of


@pytest.fixture(scope="module")
def reversi():
    return pack(open_file(str(Path(__file__).parent / "files" / "reversi.ten")), Options(120, effort=QUICK))


def test_the_debugger_shows_a_variable_that_the_packer_has_replaced(reversi):
    run = run_of(reversi, "p", seconds=10)
    debugger = debugger_for(reversi, run)
    run.finish()
    shown = {variable.name: next(variable.rows()) for variable in debugger.variables.all()}
    assert shown["side"] == "side = 1"
    assert "packed away" not in shown["key$"]
