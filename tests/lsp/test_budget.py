import json
import os
import random
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from lsprotocol import types

from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.packer.refusals import DoesNotFit
from tenliner.workbench.costs import budget
from tenliner.workbench.io.load import open_data
from tests.support.editor import uri_of

LANDER = Path(__file__).with_name("lander.ten").read_text("utf-8")
SMALL = 'ABOUT category "PUR-80"\nCLS\nPRINT "{}"'
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(1000, 0))


def too_long():
    letters = random.Random(1)
    prints = (f'PRINT "{"".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=60))}"' for _ in range(14))
    return "\n".join(['ABOUT category "PUR-80"', "CLS: talk", "SUB talk", *prints, "END SUB"])


async def test_the_budget_and_each_cost_are_those_of_size(editor, cli, tmp_path):
    text = LANDER + 'PRINT MAP hills: BEEP TUNE up\nTUNE up .1 "c d"\nMAP hills\n"/\\"\nEND MAP\n'
    text = text.replace("DO\n", "PRINT MAP hills: BEEP TUNE up\nDO\n", 1)
    (path := tmp_path / "a.ten").write_text(text)
    size, refreshes = json.loads(cli("size", "a.ten", "--effort", "quick", "--json").stdout), len(editor.refreshes)
    editor.type(path, text)
    told = await editor.budget(path, lambda budget: "speed" in budget.detail)
    assert (told.state, told.category, told.total, told.budget) == ("fits", "PUR-80", size["total"], 800)
    assert (told.text, told.effort) == (f"PUR-80: room for {800 - size['total']} (quick)", "quick")
    assert f"or {800 - size['total'] + size['spent_on_speed']} at" in told.detail
    lenses, rows = await editor.lenses(path), text.splitlines()
    assert lenses.pop(2) == told.detail
    parts = {f"{each['kind']} {each['name']}": f"{each['characters']} characters" for each in size["parts"]}
    shown = {" ".join(rows[line - 1].replace("(", " ").split()[:2]): title for line, title in lenses.items()}
    assert shown == {name: cost for name, cost in parts.items() if name.split()[0] in ("SUB", "UDG", "MAP", "TUNE")}
    assert len(shown) == 7
    assert len(editor.refreshes) > refreshes


async def test_the_quick_figures_are_refined_to_those_of_pack(editor, real_cli, tmp_path):
    text = 'ABOUT category "PUR-80"\nFOR i=1 TO 4: PLOT i,2*i: NEXT i'
    (path := tmp_path / "a.ten").write_text(text)
    editor.type(path, text)
    final = await editor.budget(path, lambda budget: getattr(budget, "effort", "") == "normal")
    fitting = [budget for budget in editor.budgets_of(path) if budget.state == "fits"]
    assert {(budget.effort, "(quick)" in budget.text) for budget in fitting[:-1]} == {("quick", True)}
    assert final.text == f"PUR-80: room for {800 - final.total}"
    assert f"{final.total} of 800 characters" in real_cli("pack", "a.ten").stderr
    assert await editor.lenses(path) == {1: final.detail}


async def test_nothing_is_told_of_an_older_text_and_no_request_waits(editor, tmp_path):
    editor.type(path := tmp_path / "a.ten", SMALL.format("a"))
    short = await editor.budget(path)
    editor.type(path, too_long() + "\nPAUSE 1")
    await editor.budget(path, lambda budget: budget.state == "tight")
    assert await editor.lenses(path) == {1: "PUR-80: tight; searching for longer…", 3: "…"}
    editor.type(path, SMALL.format("abcd"))
    assert await editor.lenses(path) == {1: "packing…"}
    since = len(editor.budgets) - 1
    assert (await editor.budget(path)).total == short.total + 3
    told = {(each.version, each.state) for each in editor.budgets[since:]}
    assert told == {(editor.versions[uri_of(path)], state) for state in ("packing", "fits")}


async def test_what_does_not_fit_is_told_as_pack_tells_it(editor, real_cli, tmp_path):
    (path := tmp_path / "a.ten").write_text(too_long())
    editor.type(path, too_long())
    await editor.budget(path, lambda budget: hasattr(budget, "total"))
    assert list(dict.fromkeys(each.state for each in editor.budgets_of(path))) == ["packing", "tight", "over"]
    [found] = await editor.problems(path)
    assert (found.code, editor.covered(path, found.range)) == ("too-many-lines", 'ABOUT category "PUR-80"')
    assert found.message in real_cli("pack", "a.ten").stderr
    assert int((await editor.lenses(path))[3].split()[0]) > 14 * 60


def test_what_only_the_quick_search_fails_to_fit_is_not_said_not_to_fit(monkeypatch):
    def pack(document, options, pack=budget.pack):
        if options.effort == QUICK:
            raise DoesNotFit([], 200, 0, {})
        return pack(document, options)

    monkeypatch.setattr(budget, "pack", pack)
    told = budget.budget_reports(open_data(SMALL.encode().replace(b"{}", b"a"), "a.ten"), Options(effort=QUICK), ())
    assert [each.state for each in told] == [budget.BudgetState.TIGHT, budget.BudgetState.FITS]


@pytest.mark.parametrize(
    ("text", "state", "detail"),
    [
        ("CLS", "fits", "EXTREME-256: 3 of 2560 characters (quick); room for 2557 (no ABOUT category is given)"),
        ("CLS\nx =", "broken", "no count until a.ten:2 is mended"),
        ("", "broken", "no count until a.ten has code"),
        ("CLS: POKE 23760, 1", "refused", "EXTREME-256: the packer refuses it (no ABOUT category is given)"),
    ],
)
async def test_each_state_has_its_words(editor, tmp_path, text, state, detail):
    editor.type(path := tmp_path / "a.ten", text)
    told = await editor.budget(path)
    assert (told.state, told.detail) == (state, detail)


async def test_an_editor_without_lenses_gets_the_costs_as_hints(new_editor, tmp_path):
    await new_editor.begin("emacs", options={"costsAsDiagnostics": True, "ignore": ["unused"]})
    new_editor.type(path := tmp_path / "a.ten", 'ABOUT category "PUR-80"\nCLS\nSUB idle\nEND SUB')
    found = await new_editor.problems(
        path, lambda found: found and "(quick)" not in found[0].message and "room" in found[0].message
    )
    assert [(each.range.start.line, each.message) for each in found] == [
        (0, "PUR-80: 3 of 800 characters; room for 797"),
        (2, "0 characters"),
    ]
    assert new_editor.refreshes == []


def packer_of(editor):
    """The server's other children are the resource tracker of multiprocessing and, later, the one that refines."""
    lists = Path(f"/proc/{editor._server.pid}/task").glob("*/children")
    children = [Path("/proc", pid) for listed in lists for pid in listed.read_text().split()]
    packers = [child for child in children if b"spawn_main" in (child / "cmdline").read_bytes()]
    return min(packers, key=lambda child: int(child.name))


@pytest.mark.skipif(sys.platform != "linux", reason="finds the process in /proc")
async def test_the_packer_has_neither_of_the_protocols_pipes(editor, tmp_path):
    editor.type(path := tmp_path / "a.ten", SMALL.format("a"))
    await editor.budget(path)
    pipes = (editor._server._transport.get_pipe_transport(number).get_extra_info("pipe") for number in (0, 1))
    protocol = {os.readlink(f"/proc/self/fd/{pipe.fileno()}") for pipe in pipes}
    descriptors = packer_of(editor) / "fd"
    opened = []
    for descriptor in descriptors.iterdir():
        # The packer is at work meanwhile, and may have closed a file since it was listed.
        with suppress(FileNotFoundError):
            opened.append(os.readlink(descriptor))
    assert opened and protocol.isdisjoint(opened)
    assert os.readlink(descriptors / "0") == os.devnull


@pytest.mark.skipif(sys.platform != "linux", reason="finds the process in /proc")
async def test_the_packer_is_started_anew_if_it_dies_and_ends_with_the_server(new_editor, tmp_path):
    await new_editor.begin()
    new_editor.type(path := tmp_path / "a.ten", SMALL.format("a"))
    await new_editor.budget(path)
    os.kill(int((first := packer_of(new_editor)).name), signal.SIGKILL)
    await new_editor.until(lambda: not first.exists())
    new_editor.type(path, SMALL.format("ab"))
    assert (await new_editor.budget(path)).state == "fits"
    second = packer_of(new_editor)
    await new_editor.shutdown_session()
    new_editor.capabilities = None
    assert not second.exists()


async def test_plain_basic_has_each_length_at_the_end_of_its_line(editor, tmp_path):
    async def hints():
        await editor.budget(path)
        found = await editor.ask("inlayHint", path, range=EVERYWHERE)
        return [(each.position.line, each.position.character, each.label.split()[0]) for each in found]

    editor.type(path := tmp_path / "a.bas", '# A remark\n10 IF 1 THEN CLS\n20 PRINT "£🄰";\\\n  1')
    assert await hints() == [(1, 16, "7"), (3, 3, "10")]
    assert (await editor.budget(path)).detail.startswith("2 of 10 lines, the longest 10: fits PUR-80, ")
    editor.type(path, "10 IF 1 THEN CLS\n20 PRINT (\n30 CLS")
    await editor.until(lambda: len(editor.budgets_of(path)) > 2)
    assert await hints() == [(0, 16, "7"), (2, 6, "4")]
