"""Definition, references and rename."""

from urllib.parse import unquote

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tenliner import run
from tenliner.workbench.io.load import open_data
from tests.support.editor import uri_of

SOURCE = """\
CONST red = 2
UDG Ship
  ########
  ........
  ........
  ........
  ........
  ........
  ........
  ........
END UDG
TUNE n .1 "c d"
MAP cave
  TILE "#" = "{INK red}{udg ship}"
  "#n"
END MAP
DEF FN twice(n) = 2 * n
DIM n(3)
READ n, name$  # n
@n: PRINT "£🄰 n"; N; n(1); VAL "LEN ""ab"" + n MOD 2"; \\
          FN twice(n); name$(1); half(n)
show(n): BEEP TUNE n: PRINT MAP cave
IF n THEN GO TO @n
DATA 0, "a"
SUB show(n)
  LOCAL i
  DIM i(2): i = n + n(1): PRINT "{AT 1, red}"; i; i(1)
END SUB
FUNCTION half(x)
  RETURN x / 2 + n
END FUNCTION
DIM t(n + 1) = n * COUNT MAP cave OF "#" FOR n
"""
# For each: where the cursor is, the line of the definition, and the lines of all that mean the same.
MEANINGS = [
    ("{INK r|ed}", 1, [1, 14, 27]),
    ("{udg |ship}", 2, [2, 14]),
    ("BEEP TUNE |n", 12, [12, 22]),
    ("PRINT MAP cave|", 13, [13, 22, 32]),
    ("= |n * COUNT", 32, [32, 32]),
    ("2 * |n", 17, [17, 17]),
    ("  FN tw|ice", 17, [17, 21]),
    ("+ |n(1)", 18, [18, 20, 27]),
    ("+ |n MOD", 19, [19, 20, 20, 21, 21, 22, 23, 30, 32]),
    ("name|$(1)", 19, [19, 21]),
    ("GO TO |@n", 20, [20, 23]),
    ("sh|ow(n):", 25, [22, 25]),
    ("i = |n", 25, [25, 27]),
    ("; |i(1)", 26, [26, 27, 27, 27, 27]),
    ("; |half", 29, [21, 29]),
]
MISTAKES = 'x = 3 +\nIF\nWHILE (\nPRINT "a\n' * 8


async def references(editor, path, at, with_definition=True):
    return await editor.ask("references", path, at, context=types.ReferenceContext(with_definition))


@pytest.mark.parametrize("after", ["", MISTAKES], ids=["sound", "broken"])
async def test_each_name_leads_to_its_definition_and_its_uses(editor, tmp_path, after):
    editor.type(path := tmp_path / "a.ten", SOURCE + after)
    for at, line, lines in MEANINGS:
        definition, uses = await editor.ask("definition", path, at), await references(editor, path, at)
        assert (definition.range.start.line + 1, [each.range.start.line + 1 for each in uses]) == (line, lines), at
        assert len({editor.covered(path, each.range).lower() for each in uses}) == 1
        assert len(await references(editor, path, at, False)) == len(lines) - 1
        assert len(await editor.ask("documentHighlight", path, at)) == len(lines)
    for at in ("|CONST", "  # |n", '🄰 |n"'):
        assert await editor.ask("definition", path, at) is await editor.ask("prepareRename", path, at) is None


async def renamed(editor, path, at, name):
    changes = (await editor.ask("rename", path, at, new_name=name)).changes
    files = {uri: path.with_name(unquote(uri).rsplit("/", 1)[1]) for uri in changes}
    return {
        file.name: editor.edited(editor.texts.get(uri) or file.read_text(), changes[uri]) for uri, file in files.items()
    }


async def test_a_renamed_program_does_the_same(editor, tmp_path):
    def screen_of(text):
        return run(open_data(text.encode(), "a.ten").program).screen

    editor.type(path := tmp_path / "a.ten", SOURCE)
    for at, _, lines in MEANINGS:
        text = (await renamed(editor, path, at, "fresh"))["a.ten"]
        assert text.count("fresh") == len(lines)
        assert screen_of(text) == screen_of(SOURCE)
    assert "ab" not in screen_of(SOURCE)[0] and screen_of(SOURCE)[0].strip()


@pytest.mark.parametrize(
    ("at", "name", "message"),
    [
        ("READ |n", "red", "red is already a name, at a.ten:1"),
        ("READ |n", "x", "x is already a name, at a.ten:29"),
        ("READ |n", "half", "half is already a name"),
        ("LOCAL |i", "n", "n is already a name"),
        ("READ |n", "print", "print is a keyword"),
        ("READ |n", "loop", "loop is a keyword"),
        ("READ |n", "n2$", "'n2$' cannot stand for n"),
        ("READ |n", "two words", "'two words' cannot stand for n"),
        ("UDG |Ship", "_ship", "_ship would be read as something else"),
        ("|k = 1", "j", "a VAL may be given text that names k"),
    ],
)
async def test_a_rename_that_would_change_the_meaning_is_refused(editor, tmp_path, at, name, message):
    editor.type(path := tmp_path / "a.ten", SOURCE + 'k = 1: sum$ = "k+1": PRINT VAL sum$')
    with pytest.raises(JsonRpcException) as refusal:
        await editor.ask("rename", path, at, new_name=name)
    assert message in refusal.value.message


async def test_a_name_in_a_shared_file_is_renamed_in_each_program_that_has_it(editor, tmp_path):
    texts = {
        "shared £.ten": "SUB tell\n  PRINT score\nEND SUB",
        "one.ten": 'INCLUDE "shared £.ten"\nscore = 1',
        "two.ten": 'INCLUDE "shared £.ten"\nINCLUDE "more.ten"',
        "more.ten": "score = 2",
        "three.ten": 'INCLUDE "more.ten"\nPRINT score',
        "apart.ten": "score = 3",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    editor.type(one := tmp_path / "one.ten", texts["one.ten"] + ": tell  # unsaved")
    assert await renamed(editor, one, "|score", "points") == {
        "one.ten": 'INCLUDE "shared £.ten"\npoints = 1: tell  # unsaved',
        "shared £.ten": "SUB tell\n  PRINT points\nEND SUB",
        "more.ten": "points = 2",
        "three.ten": 'INCLUDE "more.ten"\nPRINT points',
    }
    for at in ("|tell", 'INCLUDE "sh|ared'):
        assert (await editor.ask("definition", one, at)).uri == uri_of(tmp_path / "shared £.ten")


async def test_a_program_is_found_anywhere_in_the_workspace(new_editor, tmp_path):
    for folder in ("games", "library"):
        (tmp_path / folder).mkdir()
    (game := tmp_path / "games" / "a.ten").write_text('INCLUDE "../library/b.ten"\nCONST top = 1')
    await new_editor.begin(root=tmp_path)
    new_editor.type(part := tmp_path / "library" / "b.ten", "PRINT top")
    assert (await new_editor.ask("definition", part, "|top")).uri == uri_of(game)
