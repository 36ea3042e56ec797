import json
from pathlib import Path

from PIL import Image

import basic_src
import tenliner

EXAMPLE = Path(basic_src.__file__).with_name("comet.bas")


def test_build_list_and_build_again(cli):
    assert cli("build", EXAMPLE, "-o", "a.tap", "--name", "stars", "--autostart", 3).exit_code == 0
    assert (tenliner.load("a.tap").name, tenliner.load("a.tap").autostart) == (b"stars", 3)
    text = cli("list", "a.tap", "--exact").stdout
    assert cli("build", "-", "-o", "-", input=text).stdout_bytes == Path("a.tap").read_bytes()


def test_the_tape_is_as_save_writes_it(cli):
    tape = cli("build", "-", "--name", "a", "--no-autostart", input="1 CLS").stdout_bytes
    assert tape.hex() == "1300000061202020202020202020060000800600c1" + "0800ff00010200fb0d0a"


def test_a_failed_build_leaves_the_old_file(cli):
    Path("a.tap").write_bytes(b"old")
    Path("a.bas").write_text("1 PRINT +")
    result = cli("build", "a.bas")
    assert (result.exit_code, Path("a.tap").read_bytes()) == (1, b"old")
    assert result.stderr.startswith("a.bas:1:10: error: expected an expression")


def test_build_never_replaces_its_source(cli):
    Path("a.bas").write_text("# mine\n1 CLS")
    assert cli("build", "a.bas", "-o", "a.bas").exit_code == 2
    assert Path("a.bas").read_text().startswith("# mine")


def test_lint_points_at_the_overflow_in_text_and_on_tape(cli):
    Path("a.bas").write_text('1 PRINT 10;"' + "x" * 73 + 'Y"')
    cli("build", "a.bas")
    for file in ("a.bas", "a.tap"):
        result = cli("lint", file, "--category", "pur80")
        message, line, caret = result.stderr.splitlines()
        assert (result.exit_code, line[len(caret) - 1]) == (1, "Y")
        assert "82 characters, 2 too many" in message
    assert cli("lint", "a.bas").exit_code == cli("lint", "a.bas", "--category", "EXTREM-256").exit_code == 0


def test_lint_json(cli):
    Path("a.bas").write_text("".join(f"{number} CLS\n" for number in range(1, 12)))
    result = cli("lint", "a.bas", "--json", "--category", "PUR-80")
    [found] = json.loads(result.stdout)
    assert (result.exit_code, found["file"], found["categories"]) == (1, "a.bas", [])
    assert found["lines"][9] == {"number": 10, "length": 4}
    assert [(each["code"], each["line"]) for each in found["problems"]] == [("too-many-lines", 11)]


def test_a_headless_run_repeats_exactly(cli):
    def files(name):
        paths = [Path(f"{name}.{kind}") for kind in ("png", "gif", "wav")]
        options = ["--screenshot", paths[0], "--gif", paths[1], "--wav", paths[2]]
        result = cli("run", EXAMPLE, "--headless", "--seed", 7, "--keys", "3s p p", "--seconds", 8, "--text", *options)
        assert (result.exit_code, result.stdout[:5], len(result.stdout.splitlines())) == (0, "SCORE", 24)
        return [path.read_bytes() for path in paths]

    assert files("a") == files("b")
    assert Image.open("a.gif").n_frames > 20


def test_an_error_shows_the_report_and_the_statement(cli):
    Path("a.bas").write_text("10 CLS: IF 1 THEN PRINT nothing: STOP")
    result = cli("run", "a.bas", "--headless")
    assert result.exit_code == 1
    assert result.stderr.startswith("a.bas:1:19: error: 2 Variable not found, 10:3 in PRINT nothing\n")


def test_wrong_usage_exits_2(cli):
    assert cli("run", EXAMPLE, "--headless", "--keys", "NOSUCH").exit_code == 2
    assert cli("list", "missing.tap").exit_code == 2
