import random
import re
import zipfile
from pathlib import Path

import pytest

import basic_src
from tenliner.basic.detokenise import plain_text
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.costs.profile import profile
from tenliner.workbench.io.load import open_file
from tenliner.workbench.mentions import mentions
from tenliner.workbench.packing.pack import pack
from tests.support.packing import opened

# What only shapes the program, and so need not become code.
NO_CODE = re.compile(r"\s*(#|$|[.#]{8}|(END|ELSE$|DO$|LOOP$|REPEAT|HOT|SUB|FUNCTION|CONST|ABOUT|UDG|INCLUDE|EXIT)\b)")


def stored_for(document, row):
    bodies = {line.number: line.body for line in document.program.lines}
    spans = document.source_map.spans_of(document.file, row)
    return [plain_text(bodies[span.line][span.start : span.end]) for span in spans]


@pytest.mark.parametrize(
    ("rows", "stored"),
    [
        (["PRINT RND", "PRINT PI", "PRINT RND"], [["PRINT RND'"], ["PI'"], ["RND"]]),
        (['PRINT "a";', 'PRINT "b"'], [['PRINT "ab"'], ['PRINT "ab"']]),
        (
            ["READ a", "READ b: OUT a,b", "DATA RND", "DATA RND"],
            [["READ a"], [",b", "OUT a,b"], ["DATA RND"], [",RND"]],
        ),
        (["a = RND", "BEEP a,0"], [["BEEP RND,0"], ["BEEP RND,0"]]),
        (["IF RND THEN", 'PRINT "a";', "END IF"], [['PRINT "a" AND RND;'], ['PRINT "a" AND RND;'], []]),
        (["wipe", "SUB wipe", "CLS", "END SUB"], [["CLS"], [], ["CLS"], []]),
    ],
)
def test_merged_rows_keep_their_own_bytes(rows, stored):
    document = pack(opened("\n".join(rows)), Options(80, effort=QUICK))
    assert [stored_for(document, row + 1) for row in range(len(rows))] == stored


def test_a_byte_belongs_to_its_own_row_and_not_to_the_one_that_it_touches():
    document = pack(opened("PRINT RND\nPRINT PI\nPRINT RND"), Options(80, effort=QUICK))
    source_map = document.source_map
    [middle] = source_map.spans_of(document.file, 2)
    offsets = (middle.start - 1, middle.start, middle.end - 1, middle.end)
    assert [source_map.place_of(middle.line, offset).line for offset in offsets] == [1, 2, 2, 3]
    assert source_map.spans_within(middle.line, middle.start, middle.end) == [middle]


@pytest.mark.parametrize(("name", "limit"), [("lander", 80), ("starter", 80), ("minesweeper", 256)])
def test_every_row_of_a_game_that_makes_code_maps_to_it_and_back(name, limit):
    unpacked = open_file(str(Path(basic_src.FOLDER, f"{name}.ten")))
    document = pack(unpacked, Options(limit, effort=QUICK))
    rows = enumerate(unpacked.text_of(unpacked.file).partition("\nTEST ")[0].splitlines(), 1)
    lost = [text.strip() for row, text in rows if not NO_CODE.match(text) and not stored_for(document, row)]
    # The first is switched off by constants. The others make no code of their own, but bring in the library's.
    assert [text for text in lost if not re.search("chosen_mines|^USE |^wait_key$", text)] == []
    for line in document.program.lines:
        for span in document.source_map.spans_within(line.number, 0, len(line.body)):
            assert all(span in document.source_map.spans_of(*place.row) for place in span.places)


@pytest.mark.parametrize("seed", range(12))
def test_each_text_maps_to_its_own_row_however_prints_are_joined_and_cut(seed):
    chance = random.Random(seed)
    items = [
        'INK 2;"<{}>"',
        '"<{}>";RND',
        'AT 3,4;"<{}>";',
        '"<{}>"',
        'TAB 9;"<{}>",',
        '"{{INK 6}}<{}>";',
        'RND;"<{}>";',
    ]
    rows = ["PRINT " + chance.choice(items).format(row) for row in range(1, 41)]
    document = pack(opened("\n".join(rows)), Options(80, smallest=seed % 2))
    for row in range(1, 41):
        assert f"<{row}>" in re.sub(r'";?PRINT [^"]*"', "", "".join(stored_for(document, row)))
        assert len({span.line for span in document.source_map.spans_of(document.file, row)}) <= 2


def test_a_parameter_and_a_global_of_one_name_are_told_apart(cli):
    Path("a.ten").write_text(
        "n = RND  # the score\nshow(n): show(n + 1)\nPRINT n\nSUB show(n)\nBEEP n, n: BEEP n, n\nEND SUB"
    )
    document = open_file("a.ten")
    meant = {each.meant for line in document.program.lines for each in mentions(document, line)}
    assert sorted(str(symbol.owner) for symbol in meant) == ["None", "sub show"]
    cli("entry", "a.ten", "--category", "PUR-80", "--seconds", 1)
    notes = zipfile.ZipFile("a.zip").read("notes.txt").decode()
    meanings = set(re.findall(r"(?m)^\w +([\w.]*n) +[\d ]+(.*?)\r?$", notes))
    assert meanings == {("n", "the score"), ("show.n", "a parameter of show")}


def test_the_notes_show_every_row_of_data_and_print(cli):
    rows = ["FOR i = 1 TO 24", "READ n", "PRINT n", 'PRINT "of"', "PRINT i", "NEXT i"]
    rows += [f"DATA {row}, {row + 100}" for row in range(12)]
    Path("a.ten").write_text("\n".join(rows))
    cli("entry", "a.ten", "--category", "PUR-80", "--seconds", 1)
    shown = re.findall(r"(?m)^\d+:\d+ +(.*?)\r?$", zipfile.ZipFile("a.zip").read("notes.txt").decode())
    assert [row for row in rows if row not in shown] == []


def test_a_data_of_thirty_digits_costs_61(cli):
    Path("a.ten").write_text("DO: READ a: LOOP\n" + ("DATA " + ",".join("7" * 30) + "\n") * 20)
    assert "a.ten:2:1: note: this line costs 61" in cli("pack", "a.ten", "--category", "PUR-80").stderr


def test_a_report_points_at_the_print_that_failed_among_those_joined(cli):
    Path("a.ten").write_text("PRINT RND\nPRINT SQR -RND\nPRINT PI")
    assert cli("run", "a.ten", "--headless", "--category", "PUR-80").stderr.startswith("a.ten:2:1: error: A Invalid")


def test_joined_rows_share_their_time():
    found = profile(pack(opened("PRINT RND\nPRINT PI"), Options(80, effort=QUICK)))
    rows = found.source_lines()
    assert [(each.place.line, each.count) for each in rows] == [(1, 1), (2, 1)]
    assert sum(each.seconds for each in rows) == pytest.approx(found.busy)
