import struct
from pathlib import Path

import pytest

import tenliner
from tenliner.tape.blocks import make_block, program_blocks
from tenliner.tape.tap import write_tap


def file_blocks(kind, name, start, size):
    return make_block(0, struct.pack("<B10sHHH", kind, name.ljust(10), size, start, 0)), make_block(255, bytes(size))


@pytest.fixture
def compilation(cli):
    loader, game = tenliner.build('#program loader\n1 LOAD ""'), tenliner.build("#program {0x1B}[2J\n5 CLS")
    others = (*file_blocks(3, b"title", 16384, 6912), *file_blocks(1, b"map", 0, 9), make_block(255, b"abc"))
    Path("a.tap").write_bytes(write_tap((*program_blocks(loader), *others, *program_blocks(game))))


def test_a_tape_with_several_files_is_catalogued(cli, compilation):
    result = cli("list", "a.tap")
    assert result.stdout == '1 LOAD ""\n'
    assert [line.removeprefix("a.tap: note: ") for line in result.stderr.splitlines()] == [
        'blocks 1-2: program 1 "loader", 8 bytes, autostart 1',
        'blocks 3-4: SCREEN$ "title", 6912 bytes',
        'blocks 5-6: number array "map", 9 bytes',
        "block 7: headerless, 3 bytes",
        'blocks 8-9: program 2 "{0x1B}[2J", 6 bytes, autostart 5',
        "program 1 of 2 is taken; --program N picks another",
    ]


def test_program_picks_one(cli, compilation):
    assert cli("list", "a.tap", "--program", 2).output == "5 CLS\n"
    result = cli("list", "a.tap", "--program", 3)
    assert (result.exit_code, result.stderr) == (2, "a.tap: error: there is no program 3; the tape holds 2\n")


def test_only_list_takes_a_damaged_tape(cli, compilation):
    Path("a.tap").write_bytes(Path("a.tap").read_bytes()[:100])
    result = cli("list", "a.tap")
    assert (result.exit_code, result.stdout) == (0, '1 LOAD ""\n')
    assert "warning: block 4 is cut short" in result.stderr
    for command in (["lint"], ["build", "-o", "b.tap"], ["run", "--headless"]):
        result = cli(*command, "a.tap")
        assert result.exit_code == 2 and "block 4 is cut short" in result.stderr


@pytest.mark.parametrize(("name", "start"), [("a.tzx", b"ZXTape!\x1a"), ("a.WAV", b"RIFF")])
def test_the_extension_picks_the_format(cli, name, start):
    assert cli("build", "-", "-o", name, input="1 CLS").exit_code == 0
    assert Path(name).read_bytes().startswith(start)


def test_list_writes_for_zmakebas_whatever_it_reads(cli):
    result = cli("list", "-", "--dialect", "zmakebas", input='1 PRINT "{INK 2}{A}▚"')
    assert result.stdout.splitlines()[-1] == r'''1 PRINT "\{16}\{2}\a\'."'''
