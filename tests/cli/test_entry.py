import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FACTS = ["--title", "Dot", "--author", "Me", "--description", "A dot.", "--controls", "None."]


def files(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def picture(data):
    return Image.open(io.BytesIO(data))


def lengths(cli, data, *options):
    Path("counted").write_bytes(data)
    return [line["length"] for line in json.loads(cli("lint", "counted", "--json", *options).stdout)[0]["lines"]]


def test_an_entry_holds_all_that_is_asked_for(cli):
    cli("new", "stars")
    result = cli("entry", "stars.ten", "--author", "Me", "--seconds", 3)
    assert (result.exit_code, "warning" in result.stderr) == (0, False)
    entry = files("stars.zip")
    for fact in ("Stars", "Author:   Me", "PUR-80", "Catch the falling", "O moves left", "Fuse", 'LOAD ""'):
        assert fact in entry["readme.txt"].decode()
    assert picture(entry["animation.gif"]).n_frames > 10
    assert picture(entry["screenshot.png"]).size == (640, 480)
    notes = entry["notes.txt"].decode()
    assert re.search(r"Let one star fall .*\n +SUB drop_star", notes)
    assert re.search(r"(?m)^\w +lives +[\d ]+stars that may still be missed$", notes)


@pytest.mark.parametrize("count", ["stored", "keys", "text"])
def test_the_listing_proves_the_tapes_lengths(cli, count):
    Path("a.bas").write_text('1 PRINT{0x20}{0x20}"{INK 2}{A}{AT 1,2}a";1.5\n20 DEF FN a(x)=SIN x')
    cli("entry", "a.bas", "--category", "PUR-80", "--count", count, "--seconds", 1)
    entry = files("a.zip")
    sums = re.findall(r"# Line \d+: (\d+) of 80 = (.*)", entry["listing.txt"].decode())
    claimed = [int(total) for total, _ in sums]
    assert claimed == [sum(map(int, re.findall(r"\d+", parts))) for _, parts in sums]
    assert claimed == lengths(cli, entry["a.tap"], "--count", count)
    assert claimed == lengths(cli, entry["listing.txt"], "--count", count)


def test_the_listings_picture_has_the_real_graphic_though_it_is_drawn_after_a_question(cli):
    rows = [0x81, 0x42, 0x24, 0x18, 0xF0, 0x0F, 0xAA, 0x55]
    Path("a.bas").write_text(
        f'1 INPUT n:FOR i=0 TO 7:READ b:POKE USR "a"+i,b:NEXT i:PRINT "{{A}}"\n2 DATA {str(rows)[1:-1]}'
    )
    cli("entry", "a.bas", "--category", "PUR-80")
    ink = np.array(picture(files("a.zip")["listing.png"]).convert("L"))[::2, ::2] == 0
    graphic = np.unpackbits(np.array(rows, np.uint8)).reshape(8, 8)
    assert (np.lib.stride_tricks.sliding_window_view(ink, (8, 8)) == graphic).all(axis=(2, 3)).any()


def test_the_same_input_gives_the_same_zip_wherever_it_is(cli, tmp_path):
    for folder in ("one", "two"):
        Path(folder).mkdir()
        cli("new", f"{folder}/game")
        cli("entry", tmp_path / folder / "game.ten", "--seconds", 2, "-o", f"{folder}.zip")
    assert Path("one.zip").read_bytes() == Path("two.zip").read_bytes()
    assert {each.date_time[0] for each in zipfile.ZipFile("one.zip").infolist()} == {1980}


def test_keys_and_seconds_choose_the_moment(cli):
    Path("a.bas").write_text("1 PRINT 1: PAUSE 0: BORDER 2: PAUSE 100: BORDER 4: PAUSE 0")

    def border(*options):
        cli("entry", "a.bas", "--category", "PUR-80", *options)
        entry = files("a.zip")
        animation = picture(entry["animation.gif"])
        animation.seek(animation.n_frames - 1)
        assert animation.convert("RGB").getpixel((0, 0)) == picture(entry["screenshot.png"]).convert("RGB").getpixel(
            (0, 0)
        )
        return picture(entry["screenshot.png"]).getpixel((0, 0)), animation.n_frames

    assert [border(*options)[0] for options in ((), ("--keys", "x", "--seconds", 1), ("--keys", "x"))] == [7, 2, 4]
    assert border("--keys", "x", "--seconds", 25)[1] == 1


def test_a_broken_rule_is_refused(cli):
    Path("a.bas").write_text("1 RANDOMIZE USR 0")
    Path("a.zip").write_text("old")
    result = cli("entry", "a.bas", "--category", "PUR-80", *FACTS)
    assert (result.exit_code, "[machine-code]" in result.stderr, Path("a.zip").read_text()) == (1, True, "old")


def test_a_bare_tape_stays_as_it_is_and_missing_facts_are_named(cli):
    cli("build", "-", "-o", "a.tap", "--name", "dot", input="10 LET size=1+1\n20 PRINT size")
    result = cli("entry", "a.tap", "--category", "PUR-80", "--author", "Me")
    assert (result.exit_code, "missing from the entry: title, description, controls" in result.stderr) == (0, True)
    assert files("a.zip")["dot.tap"] == Path("a.tap").read_bytes()
    assert re.search(r"size +10 20", files("a.zip")["notes.txt"].decode())


def test_plain_basic_that_is_too_long_is_packed(cli):
    Path("a.bas").write_text("# Count up.\n" + "".join(f"{number} PRINT {number}\n" for number in range(1, 16)))
    assert cli("entry", "a.bas", "--category", "PUR-80", *FACTS).exit_code == 0
    assert len(lengths(cli, files("a.zip")["dot.tap"])) <= 10
    assert "Count up." in files("a.zip")["notes.txt"].decode()


@pytest.mark.parametrize(("text", "warning"), [("1 PAUSE 0", "screen is blank"), ("1 PRINT 1/0", "Number too big")])
def test_a_useless_picture_is_warned_of(cli, text, warning):
    Path("a.bas").write_text(text)
    assert warning in cli("entry", "a.bas", "--category", "PUR-80", *FACTS).stderr
