"""No text ends the server, or makes a request fail."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from tests.support.untidy import spoilt

FLOE = (Path(__file__).parents[2] / "basic_src" / "floe.ten").read_text("utf-8")
ODD = {
    "empty": "",
    "a comment": "# nothing",
    "control characters": "\0\1\x1b[0m\f\x85\u2028 CLS\r\x1a" * 9,
    "half a character": 'PRINT "\ud83d"',
    "a tape": "\x13\0\0\0" * 40,
    "brackets": "x = " + "(" * 5000,
    "a long sum": "x = 1" + " + x" * 3000,
    "blocks": "DO\n" * 1000,
    "VALs": "x = " + "".join("VAL " + '"' * 2**depth for depth in range(10)),
    "backslashes": "\\\n" * 2000,
    "only heads": "SUB\nFUNCTION (\nDEF FN\nUDG\nMAP :\nTEST\nNEXT\nFOR\nLOCAL\n:::\nEND\nABOUT\nINCLUDE\n@",
    "itself": 'INCLUDE "a.ten"\nINCLUDE "."\nINCLUDE "\0"\nINCLUDE "' + "x" * 5000 + '"',
    "too many rows": "\n" * 100_001 + "CLS",
    "too long": "x" * 2_000_001,
}


async def ask_everything(editor, path, positions):
    everywhere = types.Range(types.Position(0, 0), types.Position(10**6, 0))
    for method in ("codeLens", "documentSymbol", "foldingRange", "semanticTokens/full"):
        await editor.ask(method, path)
    await editor.ask("inlayHint", path, range=everywhere)
    await editor.ask("formatting", path, options=types.FormattingOptions(2, True))
    for position in (types.Position(*each) for each in positions):
        for method in ("hover", "completion", "definition", "documentHighlight", "prepareRename"):
            await editor.ask(method, path, position=position)
        await editor.ask("references", path, position=position, context=types.ReferenceContext(True))
    assert await editor.until(lambda: editor.shown(path))


@pytest.mark.parametrize("name", ["a.ten", "a.bas"])
@pytest.mark.parametrize("kind", ODD)
async def test_an_odd_text(editor, tmp_path, kind, name):
    editor.type(path := tmp_path / name, ODD[kind])
    await ask_everything(editor, path, [(0, 0), (0, 10**6), (10**6, 3)])
    if kind.startswith("too"):
        assert "at most 2,000,000 characters" in (await editor.problems(path))[0].message


@pytest.mark.parametrize("seed", range(6))
async def test_a_game_with_random_slips(editor, tmp_path, seed):
    chance = random.Random(seed)
    editor.type(path := tmp_path / "a.ten", spoilt(FLOE, chance, 4**seed // 2))
    await ask_everything(editor, path, [(chance.randrange(90, 180), chance.randrange(30)) for _ in range(3)])


async def test_a_file_that_is_not_open_gets_no_answer(editor, tmp_path):
    assert await editor.ask("hover", tmp_path / "a.ten", position=types.Position(0, 0)) is None


def test_no_other_command_loads_pygls():
    script = "import sys, tenliner.cli; tenliner.cli.tenliner(['--help'], standalone_mode=False); print([*sys.modules])"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "'tenliner.cli.commands.lsp'" in loaded
    assert "pygls" not in loaded and "lsprotocol" not in loaded
