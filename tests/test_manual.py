"""Runs the manual's examples. Those of one page run in order, in a folder of their own.

The commands of an `sh` block must succeed. In a `console` block a command follows `$ `, and must print the rows under
it; `$ cat NAME` makes that file if there is none. `pytest --update-expected` rewrites what the commands print.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tenliner import pack, run
from tenliner.cli import tenliner
from tenliner.packer.driver.pipeline import PASSES, SWITCHES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPENS_A_WINDOW = re.compile(r"tenliner (play\b|run (?!.*--headless)|run .*--watch)")
CONSOLE_BLOCK = re.compile(r"(?ms)^```console\n.*?^```")
COMMAND_AND_OUTPUT = re.compile(r"(?m)^\$ (?P<command>.+)\n(?P<output>(?:(?!\$ |```).*\n)*)")
SETS_UP_OR_MEASURES = re.compile(r"\btools[./]|\bpip |git clone|\bpytest\b")

# This is the command with quick effort as its default, for examples whose output the manual does not show.
QUICK_COMMAND = "from tenliner.cli import main, packing; packing.NORMAL = packing.QUICK; main()"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def commands(page):
    return [row for block in blocks(page, "sh") for row in block.replace("\\\n", " ").splitlines() if row.strip()]


def is_run(command):
    return not (OPENS_A_WINDOW.search(command) or SETS_UP_OR_MEASURES.search(command))


def pages_with(examples):
    return pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)


@pytest.fixture
def shell(tmp_path):
    """Runs commands in a folder that has the shipped sources. The result's `stdout` has the messages too."""
    if not shutil.which("sh"):
        pytest.skip("needs a shell")
    shutil.copytree(ROOT / "basic_src", tmp_path / "basic_src")
    environment = {**os.environ, "TENLINER_DATA": str(tmp_path / "data"), "PYTHONUTF8": "1", "COLUMNS": "120"}

    def run_commands(*rows, program=("-m", "tenliner")):
        function = f'tenliner() {{ {shlex.join([sys.executable, "-u", *program])} "$@"; }}'
        command = ["sh", "-ec", "\n".join(["exec 2>&1", function, *rows])]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    return run_commands


@pages_with(lambda page: any(map(is_run, commands(page))))
def test_the_shell_examples_work(page, shell):
    result = shell("set -x", *filter(is_run, commands(page)), program=("-c", QUICK_COMMAND))
    assert result.returncode == 0, result.stdout[-2000:]


@pages_with(lambda page: blocks(page, "console"))
def test_the_commands_print_what_is_shown(page, shell, tmp_path, pytestconfig):
    def replayed(step):
        command = step["command"]
        file = tmp_path / command.removeprefix("cat ")
        if command.startswith("cat ") and not file.exists():
            file.write_text(step["output"], "utf-8")
        printed = shell(command).stdout.rstrip()
        return "".join(f"{row.rstrip()}\n" for row in [f"$ {command}", *printed.splitlines()])

    shown = page.read_text("utf-8")
    actual = CONSOLE_BLOCK.sub(lambda block: COMMAND_AND_OUTPUT.sub(replayed, block[0]), shown)
    if pytestconfig.getoption("update_expected"):
        page.write_text(actual, "utf-8")
    else:
        assert actual == shown


@pages_with(lambda page: any(map(OPENS_A_WINDOW.match, commands(page))))
def test_the_examples_that_open_a_window_have_valid_options(page):
    for example in filter(OPENS_A_WINDOW.match, commands(page)):
        _, name, *arguments = shlex.split(example, comments=True)
        tenliner.get_command(click.Context(tenliner), name).make_context(name, arguments)


@pages_with(lambda page: blocks(page, "python"))
def test_the_python_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


def test_the_first_game_of_the_language_page_can_be_won(cli):
    Path("maze.ten").write_text(blocks(ROOT / "docs" / "source-language.md", "basic")[0])
    assert cli("lint", "maze.ten").stderr == ""
    program = pack("maze.ten", "PUR-80")
    assert run(program, "a p p p q p p a p p q p p a p").report.startswith("0 OK")


def test_the_page_of_commands_has_every_command():
    text = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in tenliner.list_commands(None) if not re.search(rf"(?m)^\| .*`{name}[ `]", text)] == []


def test_the_page_of_passes_has_every_pass_with_its_title():
    rows = re.findall(r"(?m)^\| `([\w-]+)` \| (.+?) \|", (ROOT / "docs" / "passes.md").read_text("utf-8"))
    assert rows == [(name, PASSES[name].title) for name in SWITCHES]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_first_command_of_the_readme_does_the_main_job_without_a_screen(cli, tmp_path):
    shutil.copytree(ROOT / "basic_src", tmp_path / "basic_src")
    result = cli(*shlex.split(commands(ROOT / "README.md")[0].removeprefix("python3 tools/dev.py ")), "--seconds", 20)
    assert result.exit_code == 0
    assert re.search(r"(?s)^line length.*10 of 10 lines.*verified: reached.*wrote \S+\.tap", result.stderr)
