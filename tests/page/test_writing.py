"""Writing a page, which needs no browser."""

import ast
import re
from pathlib import Path

import pytest

import tenliner
from emulator_shim.browser.translation import UnknownSyntax, translate_method

SOURCE = 'ABOUT title "Hi there"\nABOUT controls "Q ends."\nREPEAT\nPRINT "hi";\nUNTIL INKEY$ = "q"\n'


def part(name, pattern):
    return re.search(pattern, Path(name).read_text("utf-8"))[1]


def byline(name):
    return part(name, '"byline">(.*)</p>')


def test_pack_writes_a_small_page_with_the_category_and_the_notices(cli):
    Path("a.ten").write_text(SOURCE)
    result = cli("pack", "a.ten", "--category", "PUR-120", "--machine", "128k", "--count", "text", "-o", "a.HTML")
    assert result.exit_code == 0
    assert byline("a.HTML") == "PUR-120 · ZX Spectrum 128K"
    page = Path("a.HTML").read_text("utf-8")
    assert len(page.encode()) < 300_000
    for words in ("Q ends.", "keywords spelt out", "SkoolKit", "Richard Dymond", "General Public License", "Amstrad"):
        assert words in page


def test_generate_writes_a_page(cli):
    assert cli("generate", "counter", "-o", "a.html").exit_code == 0
    assert part("a.html", "<h1>(.*)</h1>") == "Line counter"


def test_python_saves_the_same_page_as_build(cli):
    Path("a.ten").write_text(SOURCE)
    cli("build", "a.ten", "-o", "a.html")
    built = Path("a.html").read_bytes()
    tenliner.save(tenliner.load("a.ten"), "a.html")
    assert Path("a.html").read_bytes() == built
    tenliner.save(tenliner.build("1 PRINT 1"), "a long file name.html")
    assert part("a long file name.html", "<h1>(.*)</h1>") == "a long file name"


@pytest.mark.parametrize(("options", "machine"), [([], "128K"), (["--machine", "48k"], "48K")])
def test_a_program_with_play_gets_a_128k_unless_another_machine_is_chosen(cli, options, machine):
    Path("a.bas").write_text('1 PLAY "cde"')
    cli("build", "a.bas", "-o", "a.html", *options)
    assert byline("a.html") == f"ZX Spectrum {machine}"


@pytest.mark.parametrize("statement", ["x = y / 2", "x = y % 3", "x = y // z", "x = 'a'", "while x: f()", "f(x=1)"])
def test_the_translation_refuses_python_whose_meaning_it_does_not_keep(statement):
    (method,) = ast.parse(f"def method(self):\n    {statement}").body
    with pytest.raises(UnknownSyntax):
        translate_method(method)
