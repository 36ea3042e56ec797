import io
import json
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tenliner
from tenliner.tape.blocks import program_blocks
from tenliner.tape.tap import write_tap
from tenliner.workbench.entry.joystick import reads_the_joystick
from tests.support.rom_listing import listing_flaws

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
    assert re.search(r"SUB drop_star\n-+\n\nLet one star fall", notes)
    assert picture(entry["cover.png"]).size == (630, 500)
    assert b"<canvas" in entry["index.html"] and "index.html" in entry["readme.txt"].decode()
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

    assert [
        border(*options)[0] for options in (("--keys", "1s"), ("--keys", "x", "--seconds", 1), ("--keys", "x"))
    ] == [7, 2, 4]
    assert border("--keys", "x", "--seconds", 25)[1] == 1


# The title is on a blue border and the game on a green one. The game is lost, on a red one, at the right wall.
WALK = """BORDER 1: CLS: PRINT "Press W"
REPEAT
UNTIL INKEY$ = "w"
BORDER 4: CLS
FOR row = 0 TO 21: PRINT PAPER 2; AT row, 0; " ": BEEP .05, row: NEXT row
x = 5
REPEAT
  PRINT AT 5, x; "*": BEEP .1, x
  k$ = INKEY$
  PRINT AT 5, x; " "
  x += 1 - 2 * (k$ = "o" AND x > 2)
UNTIL x = 30
BORDER 2: PRINT AT 9, 9; "Game over"
DO
  PAUSE 0
LOOP
"""


@pytest.mark.parametrize("about", ["", 'ABOUT keys "w o"\n'], ids=["the packer's player", "ABOUT keys"])
def test_with_no_options_the_pictures_show_the_game_itself(cli, about):
    Path("a.ten").write_text(about + WALK)
    cli("entry", "a.ten", "--category", "PUR-80", "--effort", "quick")
    entry = files("a.zip")
    assert picture(entry["screenshot.png"]).getpixel((0, 0)) == picture(entry["cover.png"]).getpixel((0, 0)) == 4
    animation = picture(entry["animation.gif"])
    assert animation.n_frames > (10 if about else 100)
    wall = {animation.getpixel((66, 50 + 16 * row)) for row in range(22)}
    first_border = animation.convert("RGB").getpixel((0, 0))
    # It starts on the finished title, or on the finished wall.
    assert len(wall) == 1 or (about and first_border[2] > 0)


def test_the_game_that_the_packers_player_has_planned_is_the_one_that_is_shown(cli):
    """Only one of two keys is right at each turn, and which it is depends on the clock."""
    Path("a.bas").write_text(
        "1 CLS: BORDER 4: LET n=0: RANDOMIZE\n"
        '2 PRINT AT 0,0;n: PAUSE 0: LET k$=INKEY$: IF k$<>"a" AND k$<>"b" THEN GO TO 2\n'
        '3 LET n=n+1: IF (k$="a")=(RND+PEEK 23672/9>INT (PEEK 23672/9)+1) THEN GO TO 2\n'
        "4 BORDER 2: STOP"
    )
    cli("entry", "a.bas", "--category", "PUR-80", "--seconds", 8)
    entry = files("a.zip")
    assert picture(entry["screenshot.png"]).getpixel((0, 0)) == 4
    assert picture(entry["animation.gif"]).n_frames > 6


@pytest.mark.parametrize("ending", ["PAUSE 0", "STOP", "GO TO 2"])
def test_the_animation_starts_with_a_finished_picture(cli, ending):
    Path("a.bas").write_text(f'1 BEEP .5,0: FOR i=0 TO 21: PRINT PAPER 2;AT i,0;" ": BEEP .1,0: NEXT i\n2 {ending}')
    cli("entry", "a.bas", "--category", "PUR-80", "--seconds", 4)
    first = picture(files("a.zip")["animation.gif"]).convert("RGB")
    assert {first.getpixel((66, 50 + 16 * row))[1:] for row in range(22)} == {(0, 0)}


def test_seconds_count_from_the_start_but_do_not_cut_the_keys_short(cli):
    Path("a.bas").write_text("1 BORDER 1: PRINT 1: BEEP 3,0: PAUSE 0: BORDER 2: PAUSE 0: BORDER 4: PAUSE 0")
    result = cli("entry", "a.bas", "--category", "PUR-80", "--keys", "a b", "--seconds", 1)
    assert picture(files("a.zip")["screenshot.png"]).getpixel((0, 0)) == 4
    assert "when the last key has been pressed, and not after 1" in result.stderr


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


@pytest.mark.parametrize("look", ["PAUSE 0", "LET k$=INKEY$", "LET k=IN 65022", "LET k=PEEK 23560", "INPUT k"])
def test_the_screenshot_waits_until_the_drawing_is_done(cli, look):
    Path("a.bas").write_text(
        f'1 CLS: FOR i=0 TO 21: PRINT PAPER 2;AT i,0;" ": BEEP .1,0: NEXT i: {look}: POKE 22528,0: GO TO 1'
    )
    cli("entry", "a.bas", "--category", "PUR-80", "--seconds", 0.5)
    screenshot = picture(files("a.zip")["screenshot.png"])
    assert {screenshot.getpixel((66, 50 + 16 * row)) for row in range(22)} == {2}


@pytest.mark.parametrize(
    "turn",
    [
        'PRINT AT 5,x;" ": LET x=(x+1+(INKEY$="p")) AND x<25: PRINT AT 5,x;"█"',
        'LET y=(x+1+(INKEY$="p")) AND x<25: PRINT AT 5,y;"█": PRINT AT 5,x;" ": LET x=y',
    ],
    ids=["rubbed out first", "drawn first"],
)
def test_the_screenshot_has_a_sprite_once(cli, turn):
    Path("a.bas").write_text(f"1 CLS: LET x=0\n2 {turn}: GO TO 2", "utf-8")
    cli("entry", "a.bas", "--category", "PUR-80", "--seconds", 1)
    screenshot = picture(files("a.zip")["screenshot.png"])
    assert [screenshot.getpixel((66 + 16 * column, 50 + 16 * 5)) for column in range(32)].count(0) == 1


def test_a_program_that_never_looks_is_shown_at_the_moment_chosen(cli):
    Path("a.bas").write_text("1 PRINT 1: BORDER 2: BEEP 2,0: BORDER 4\n2 GO TO 2")
    cli("entry", "a.bas", "--category", "PUR-80", "--seconds", 1)
    assert picture(files("a.zip")["screenshot.png"]).getpixel((0, 0)) == 2


def test_the_source_and_its_includes_build_the_same_tape_again(cli):
    for folder in ("game", "lib"):
        Path(folder).mkdir()
    Path("lib/size.ten").write_bytes(b"\xef\xbb\xbfCONST size = 3\r\n")
    Path("game/a.ten").write_text(
        'INCLUDE "../lib/size.ten"\nFOR i = 1 TO size\n  IF RND THEN\n    BEEP 1, i\n  END IF\nNEXT i'
    )
    assert cli("entry", "game/a.ten", "--category", "PUR-80", "-D", "size=4", "-o", "a.zip").exit_code == 0
    entry = files("a.zip")
    assert entry["source/outside/size.ten"] == Path("lib/size.ten").read_bytes()
    assert "built with -D size=4" in entry["readme.txt"].decode()
    assert re.search(r"\n1:\d +IF RND THEN\n1:\d +BEEP 1, i\n", entry["notes.txt"].decode())
    zipfile.ZipFile("a.zip").extractall("jury")
    assert cli("pack", "jury/source/a.ten", "--category", "PUR-80", "-D", "size=4").exit_code == 0
    assert Path("jury/source/a.tap").read_bytes() == entry["a.tap"]


def test_what_it_packs_is_verified(cli):
    Path("a.ten").write_text("PRINT 2 + 2")
    assert "verified: reached 1 of 1" in cli("entry", "a.ten", "--category", "PUR-80").stderr


def test_it_says_when_only_the_usual_count_fits(cli):
    Path("a.bas").write_text("1 PRINT " + ";".join(["INKEY$"] * 20))
    assert "by the `stored` count but not by `keys`" in cli("entry", "a.bas", "--category", "PUR-80").stderr
    assert "`keys`" not in cli("entry", "a.bas", "--category", "EXTREME-256").stderr


def test_a_rom_call_that_the_author_stands_by(cli):
    Path("a.ten").write_text("PRINT 1: RANDOMIZE USR 3582")
    assert cli("entry", "a.ten", "--category", "PUR-80").exit_code == 1
    assert cli("entry", "a.ten", "--category", "PUR-80", "--ignore", "machine-code").exit_code == 0


def test_plain_basic_that_fits_is_packed_if_it_cannot_be_read(cli):
    Path("a.bas").write_text('10 PRINT "{AT 0,0}{INK 7}a"')
    for options, is_readable in (((), True), (("--unlistable",), False)):
        assert cli("entry", "a.bas", "--category", "PUR-80", *options).exit_code == 0
        Path("a.tap").write_bytes(files("a.zip")["a.tap"])
        assert (not listing_flaws(tenliner.load("a.tap"))) == is_readable


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_files_from_elsewhere_get_a_warning_and_clean_names(cli):
    for folder in ("game/outside", "private/one", "private/two"):
        Path(folder).mkdir(parents=True)
    Path("game/outside/lib.ten").write_text("CONST own = 1")
    Path("private/one/lib.ten").write_text('CONST first = 2\nINCLUDE "../two/LIB.ten"')
    Path("private/two/LIB.ten").write_text("CONST second = 3")
    sheet = Image.new("RGB", (8, 8), "white")
    sheet.putpixel((3, 3), (0, 0, 0))
    sheet.save("private/two/dot.png")
    Path("game/art").symlink_to("../private/two")
    includes = f'INCLUDE "{Path("private/one/lib.ten").resolve()}"\nINCLUDE "outside/lib.ten"\n'
    Path("game/a.ten").write_text(includes + 'UDG dot FROM "art/dot.png", 0, 0\nPRINT dot; own; first; second')
    result = cli("entry", "game/a.ten", "--category", "PUR-80", "-o", "a.zip", "--seconds", 1)
    assert result.exit_code == 0, result.stderr
    entry = files("a.zip")
    names = {"a.ten", "outside/lib.ten", "outside/lib-2.ten", "outside/LIB-3.ten", "outside/dot.png"}
    assert {name.removeprefix("source/") for name in entry if name.startswith("source/")} == names
    assert result.stderr.count("is outside the source's folder") == 3
    assert not [name for name, data in entry.items() if b"private" in data]
    zipfile.ZipFile("a.zip").extractall("jury")
    assert cli("pack", "jury/source/a.ten", "--category", "PUR-80").exit_code == 0
    assert Path("jury/source/a.tap").read_bytes() == entry["a.tap"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PRINT IN 31", True),
        ('PRINT IN VAL "31"', True),
        ('PRINT VAL "IN 31"', True),
        ("PRINT IN BIN 11111", True),
        ("PRINT IN (30+SGN PI)", True),
        ("PRINT IN 223;IN 65022", True),
        ("LET p=31: PRINT IN p", True),
        ("LET p=65022: LET p=31: LET q=p: PRINT IN q", True),
        ("READ p: PRINT IN p: DATA 31", True),
        ("DIM p(2): LET p(2)=31: PRINT IN p(n)", True),
        ("DEF FN j(p)=IN p: PRINT FN j(31)", True),
        ("PRINT IN 65022;IN 65533;31", False),
        ("LET x=31: FOR r=0 TO 7: PRINT IN (65534-256*2^r): NEXT r", False),
        ('PRINT "IN 31": REM IN 31', False),
    ],
)
def test_the_joystick_is_found_in_the_program(text, expected):
    assert reads_the_joystick(tenliner.build(f"10 {text}")) == expected


@pytest.mark.parametrize(
    ("text", "is_told"),
    [
        ("CONST port = 31\nPAUSE 0\nPRINT IN port", True),
        ("POKE 40000, 31\nPRINT IN PEEK 40000", True),
        ("PRINT IN 65022", False),
    ],
)
def test_the_readme_of_a_joystick_game_asks_for_kempston(cli, text, is_told):
    Path("a.ten").write_text(text)
    cli("entry", "a.ten", "--category", "PUR-80", "--controls", "joystick", "--seconds", 1)
    assert ("Kempston" in files("a.zip")["readme.txt"].decode()) == is_told


def test_the_tapes_other_blocks_go_into_the_entry_and_its_pictures(cli):
    def block(data):
        return data + bytes([np.bitwise_xor.reduce(list(data))])

    red_paper = [block(b"\0\3paper     \0\3\0\x58\0\x80"), block(b"\xff" + b"\x10" * 768)]
    program = tenliner.build(
        '10 LOAD ""CODE 22528: PRINT AT 0,0;1: PAUSE 0\n' + "".join(f"{20 + n} BEEP .01,{n}\n" for n in range(10))
    )
    Path("a.tap").write_bytes(write_tap([*program_blocks(program), *red_paper]))
    assert cli("entry", "a.tap", "--category", "PLUS", "--title", "a", "--seconds", 1).exit_code == 0
    entry = files("a.zip")
    assert entry["a.tap"].endswith(write_tap(red_paper))
    animation = picture(entry["animation.gif"])
    animation.seek(animation.n_frames - 1)
    middle = picture(entry["screenshot.png"]).convert("RGB").getpixel((320, 240))
    assert middle == animation.convert("RGB").getpixel((320, 240)) and middle[0] > 0 == middle[1]
