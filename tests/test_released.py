"""What has been released keeps working. `released.json` has the names, each with its parameters, fields or flags."""

import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import pytest

from tenliner.basic.reader import read_listing
from tenliner.cli import tenliner as command_line

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.mark.parametrize(
    ("module", "name"), [(module, name) for module, names in RELEASED["names"].items() for name in names]
)
def test_a_name_keeps_its_parameters_in_their_order(module, name):
    found, words = importlib.import_module(module), RELEASED["names"][module][name].split()
    assert name in found.__all__
    value = getattr(found, name)
    if inspect.isfunction(value) or dataclasses.is_dataclass(value):
        parameters = inspect.signature(value).parameters
        kept = [word for word in words if word in parameters or not hasattr(value, word)]
        assert list(parameters)[: len(kept)] == kept
        assert all(each.default is not each.empty for each in list(parameters.values())[len(kept) :])


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_keeps_its_flags(name):
    flags = {flag for each in command_line.get_command(None, name).params for flag in each.opts + each.secondary_opts}
    assert set(RELEASED["commands"][name].split()) <= flags


def test_the_passes_keep_their_names(cli):
    Path("a.ten").write_text("PRINT 1 + 1")
    switches = [word for name in RELEASED["passes"].split() for word in ("--without", name)]
    assert cli("pack", "a.ten", "--category", "PUR-80", *switches, "-o", "a.bas").exit_code == 0
    assert "PRINT 1+1" in Path("a.bas").read_text()


def test_the_json_keeps_its_fields_and_the_exit_statuses_their_meanings(cli):
    Path("a.bas").write_text("10 PRINT x")
    [linted] = json.loads(cli("lint", "a.bas", "--json").stdout)
    assert {"file", "lines", "categories", "problems"} <= set(linted)
    assert {"number", "length"} <= set(linted["lines"][0])
    assert {"code", "severity", "line", "message"} <= set(linted["problems"][0])
    result = cli("profile", "a.bas", "--json")
    profiled = json.loads(result.stdout)
    assert {"seconds", "waiting", "report", "lines"} <= set(profiled)
    assert profiled["lines"][0]["statements"][0]["source"] == {"file": "a.bas", "line": 1}
    assert [cli("build", "a.bas").exit_code, result.exit_code, cli("build", "lost.bas").exit_code] == [0, 1, 2]


def test_a_listing_still_tells_where_each_line_was_written():
    assert str(read_listing("# A remark\n10 PRINT 1", "a.bas").origins[10].place_of(1)) == "a.bas:2:10"
