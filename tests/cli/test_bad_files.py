"""What cannot be used gets one line and the right status, and harms nothing."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import tenliner
from tenliner import Line, Program
from tenliner.basic.program import MAX_PROGRAM_SIZE
from tenliner.tape.blocks import make_block
from tenliner.tape.tap import write_tap

WRONG_FILES = {
    "empty": lambda: b"",
    "it is empty": lambda: b"\xef\xbb\xbf \r\n",
    "only comments": lambda: b"# to do\n",
    "not a BASIC listing": lambda: b"name,score\n1,2\n3,4\n",
    "no line starts with a number": lambda: b"hello\n" * 70000,
    "not text, a tape or a snapshot": lambda: random.Random(1).randbytes(5000),
    "a zero byte in line 2": lambda: b"1 CLS\n2 REM \0" + b"x" * 80,
    "a picture": lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "ZIP archive": lambda: b"PK\3\4\x14\0\0\0",
    "sound recording": lambda: b"RIFF\x24\0\0\0WAVE",
    "formatted document": lambda: b"{\\rtf1 10 CLS}",
    "TZX file of version 1": lambda: b"ZXTape!\x1a\2\0",
    "which holds block 1: headerless": lambda: write_tap([make_block(255, b"abc")]),
    "over 8 MB": lambda: b"1 CLS".ljust((8 << 20) + 1),
    "over 32 MB": lambda: bytes((32 << 20) + 1),
}


@pytest.mark.parametrize("cause", WRONG_FILES)
def test_a_wrong_file(cli, cause):
    Path("in").write_bytes(WRONG_FILES[cause]())
    Path("out.tap").write_bytes(b"old")
    result = cli("build", "in", "-o", "out.tap")
    [line] = result.output.splitlines()
    assert result.exit_code == 2 and line.startswith("in: error: ") and cause in line
    assert Path("out.tap").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "missing"], "no such file"),
        (["lint", "folder.tap"], "it is a folder"),
        (["build", "a.bas", "-o", "folder.tap"], "it is a folder"),
        (["build", "a.bas", "-o", "missing/a.tap"], "no such file"),
        (["build", "a.bas", "-o", "a.doc"], "must end in one of .tap, .tzx, .wav, .bas"),
        (["list", "a.bas", "-o", "a.bas"], "would replace the source"),
    ],
)
def test_a_wrong_path(cli, arguments, cause):
    Path("a.bas").write_text("1 cls")
    Path("folder.tap").mkdir()
    result = cli(*arguments)
    [line] = result.output.splitlines()
    assert result.exit_code == 2 and cause in line
    assert sorted(os.listdir()) == ["a.bas", "folder.tap"] and Path("a.bas").read_text() == "1 cls"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "".join(f"{number} REM {'x' * 100}\n" for number in range(1, 500)), f"{MAX_PROGRAM_SIZE} bytes"),
        (lambda: "1 DATA " + "1," * 10000 + "1", f"{MAX_PROGRAM_SIZE} bytes"),
        (lambda: '1 PRINT "' + "\\a" * 140000 + '"', f"{MAX_PROGRAM_SIZE} bytes"),
        (lambda: "1 PRINT " + "(" * 201 + "1" + ")" * 201, "200 deep"),
        (lambda: " 1 CLS\n" * 66000, "65536 rows"),
    ],
)
def test_a_program_past_a_limit(cli, text, limit):
    result = cli("build", "-", "-o", "a.tap", input=text())
    assert result.exit_code == 1 and result.stderr.count(": error: ") == 1 and limit in result.stderr
    assert len(result.stderr) < 600 and not Path("a.tap").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["list -", "lint -", "--help", "pack --help", "--version"])
def test_standard_output_on_a_full_disk(command):
    with open("/dev/full", "wb") as full:
        arguments = [sys.executable, "-m", "tenliner", *command.split()]
        result = subprocess.run(arguments, input=b"1 CLS", stdout=full, stderr=subprocess.PIPE)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and line.startswith(b"<stdout>: error: cannot write it")


def test_control_characters_never_reach_the_terminal(cli):
    controls = bytes([*range(13), *range(14, 32), 0x7F, 0x9B])
    lines = (Line(1, b'\xf5"' + controls + b'";x'), Line(2, b"\x1b[2J\x07"), Line(3, b"\xea" + controls))
    tenliner.save(Program(lines, 1, b"\xa1\x1b\x87\0\0\0\0\0", b"\x1b[2J"), "a.tap")
    Path("a.bas").write_text('\x1b[31mTitle\n1 PRINT "\x1b[2J\x9b"', encoding="utf-8")
    for command in (["list"], ["list", "--exact"], ["list", "--dialect", "zmakebas"], ["lint"], ["lint", "--json"]):
        for file in ("a.tap", "a.bas"):
            output = cli(*command, file).output
            assert output and output.replace("\n", "").isprintable()
