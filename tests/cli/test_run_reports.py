from pathlib import Path

import pytest

PRELUDE = "DIM Board(3): DIM names$(2, 4)\nDEF FN scaled(n) = n * Factor\nindex = 9 + INT RND\n"


@pytest.mark.parametrize("packing", [(), ("--category", "PUR-80")])
@pytest.mark.parametrize(
    ("statement", "place", "ending"),
    [
        ('PRINT "Score"; index + Score', "4:24", "Score has no value yet"),
        ("PRINT Board(other(index))", "4:13", "other has no value yet"),
        ("PRINT 2 * (Board(index) + 1)", "4:12", "subscript 9 is outside Board(3)"),
        ('PRINT (names$(1, index) + "a")', "4:8", "subscript 9 is outside names$(2, 4)"),
        ("PRINT FN scaled(index), FN scaled(2)", "2:24", "Factor has no value yet"),
    ],
)
def test_a_report_names_the_source_line_and_the_long_name(cli, packing, statement, place, ending):
    Path("a.ten").write_text(PRELUDE + statement)
    result = cli("run", "a.ten", "--headless", *packing)
    message = result.stderr.splitlines()[0]
    assert result.exit_code == 1
    assert message.startswith(f"a.ten:{place}: error: ") and message.endswith(ending)


def test_a_report_names_an_included_file(cli):
    Path("a.txt").write_text('CONST n = 1\nINCLUDE "part.ten"')
    Path("part.ten").write_text("CLS\nPRINT 1 / (n + INT RND)")
    assert cli("run", "a.txt", "--headless", "--dialect", "source").exit_code == 0
    result = cli("run", "a.txt", "--headless", "--dialect", "source", "-D", "n=0")
    assert result.stderr.startswith("part.ten:2:1: error: 6 Number too big")


def test_a_picture_never_replaces_the_source(cli):
    Path("a.bas").write_text("1 CLS")
    assert cli("run", "a.bas", "--headless", "--screenshot", "a.bas").exit_code == 2
    assert Path("a.bas").read_text() == "1 CLS"
