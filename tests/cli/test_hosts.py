"""What other systems do differently."""

import os
import subprocess
import sys
from pathlib import Path

import tenliner
from tenliner.games.storage.folder import DataFolder


def test_lint_expands_a_wildcard_that_the_shell_has_left(cli):
    for name in ("a[1].bas", "b.bas"):
        Path(name).write_text("1 CLS")
    assert cli("lint", "*.bas").stdout.count("1 of 10 lines") == 2
    assert cli("lint", "a[1].*").stdout.count("1 of 10 lines") == 1
    assert "*.tap: error: cannot read it" in cli("lint", "*.tap").stderr


def test_a_star_is_a_key(tmp_path):
    (tmp_path / "a.bas").write_text("1 PAUSE 0: PRINT INKEY$")
    command = [sys.executable, "-m", "tenliner", "run", "a.bas", "--headless", "--text", "--keys", "*"]
    assert subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True).stdout.startswith(b"*")


def test_a_tape_that_is_held_open_is_rebuilt(cli, monkeypatch):
    def refuse(*paths):
        raise PermissionError(13, "Access is denied")

    Path("a.bas").write_text("1 CLS")
    Path("a.tap").write_bytes(bytes(500))
    if os.name != "nt":
        monkeypatch.setattr(os, "replace", refuse)
    with open("a.tap", "rb"):
        assert cli("build", "a.bas").exit_code == 0
    assert tenliner.load("a.tap").lines[0].body == b"\xfb" and os.path.getsize("a.tap") == 31
    assert sorted(os.listdir()) == ["a.bas", "a.tap"]


def test_without_the_c_simulator_it_says_what_to_do(tmp_path):
    (tmp_path / "a.bas").write_text("1 CLS")
    program = "import sys; sys.modules['skoolkit.csimulator'] = None; from tenliner.cli import main; main()"

    def status_and_message(*arguments):
        result = subprocess.run(
            [sys.executable, "-c", program, *arguments], cwd=tmp_path, input=b"", capture_output=True
        )
        return result.returncode, b"C compiler" in result.stderr and b"Traceback" not in result.stderr

    assert status_and_message("run", "a.bas", "--headless") == (2, True)
    assert status_and_message("build", "a.bas") == (0, False)


def test_the_drafts_of_a_killed_game_are_swept_away(tmp_path, monkeypatch):
    monkeypatch.setenv("TENLINER_DATA", str(tmp_path))
    (tmp_path / "saves").mkdir()
    for name in (".tenliner-1.tmp", "saves/.tenliner-2.tmp", "saves/mine.tmp"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (1e9, 1e9))
    (tmp_path / ".tenliner-in-use.tmp").touch()
    os.utime(tmp_path / ".tenliner-in-use.tmp", (4e9, 4e9))
    DataFolder(print)
    assert sorted(each.name for each in tmp_path.rglob("*.tmp")) == [".tenliner-in-use.tmp", "mine.tmp"]
