"""The standard library in the editor."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tenliner.language.syntax.modules import module_paths
from tests.support.editor import uri_of

SOURCE = """\
ABOUT category "PUR-80"
USE timing, keys
DO
  PRINT AT 0, 0; held("SPACE") + SQR 2 + RND
  pace(4)
LOOP
TEST "t"
  PRESS "o+ENTER"
END TEST
"""


async def offered(editor, path, at):
    answer = await editor.ask("completion", path, at)
    return [item.label for item in getattr(answer, "items", answer)]


async def test_the_editor_knows_the_library(editor, tmp_path):
    path = tmp_path / "a.ten"
    editor.type(path, SOURCE)
    assert (await editor.ask("definition", path, "USE timing, k|eys")).uri == uri_of(module_paths()["keys"])
    definition = await editor.ask("definition", path, "pa|ce(4)")
    assert definition.uri == uri_of(module_paths()["timing"])
    assert "A key does not cut it short" in (await editor.ask("hover", path, "pa|ce(4)")).contents.value
    assert "start_clock, elapsed" in (await editor.ask("hover", path, "USE tim|ing")).contents.value
    assert "standard library" in (await editor.ask("hover", path, "U|SE")).contents.value

    assert await offered(editor, path, "USE timing, |keys") == list(module_paths())
    assert await offered(editor, path, 'held("|SPACE') == ["SPACE", "ENTER", "CAPS", "SYMBOL"]
    assert "JOY_FIRE" in await offered(editor, path, "o+|ENTER")
    names = await offered(editor, path, "  |pace(4)")
    assert {"pace", "pressed$", "wait_key$"} <= set(names)
    assert [name for name in names if name.startswith("_")] == []
    with pytest.raises(JsonRpcException, match="belongs to the module timing"):
        await editor.ask("rename", path, "pa|ce(4)", new_name="wait")

    await editor.budget(path)
    (warning,) = (problem for problem in await editor.problems(path) if "cannot keep its pace" in problem.message)
    assert (warning.range.start.line, warning.severity) == (4, types.DiagnosticSeverity.Warning)
    assert (await editor.lenses(path))[5].startswith("pace 4: the work takes ")


async def test_a_module_opens_without_problems(editor):
    for path in module_paths().values():
        with open(path, encoding="utf-8") as module:
            editor.type(path, module.read())
        await editor.budget(path)
        assert await editor.problems(path) == []
