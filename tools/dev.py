"""Sets tenliner up in .venv when that is needed, then runs it or its checks.

python3 tools/dev.py ARGUMENTS...   is `tenliner ARGUMENTS...`
python3 tools/dev.py test           runs the linters and the tests
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
# The groups run in order. The checks within a group run side by side, as mypy alone would leave all cores but one idle.
CHECKS = (["ruff check ."], ["ruff format --check ."], ["lint-imports"], ["mypy", "pytest -q -n auto --dist worksteal"])
# npx fetches the linter and formatter of the page's JavaScript and CSS. `check --write` in place of `ci` mends them.
BIOME = "npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings"


def install(extra: str) -> None:
    """Installs the project with an `extra` such as "[dev]", unless the same pyproject.toml is installed from here
    already.
    """
    stamp = ENVIRONMENT / f"installed{extra}"
    wanted = (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"setting up {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".{extra}"], cwd=ROOT, check=True, stdout=sys.stderr)
    stamp.write_bytes(wanted)


def find_program(name: str) -> str:
    """Returns the path of a program in .venv, or else on the PATH."""
    return shutil.which(name, path=PROGRAMS) or shutil.which(name) or name


def main(arguments: list[str]) -> int:
    if arguments != ["test"]:
        install("")
        return subprocess.call([PROGRAMS / "tenliner", *arguments])
    install("[dev]")
    groups = list(CHECKS)
    if shutil.which("npx") or os.environ.get("CI"):
        groups.insert(0, [BIOME])
    else:
        print("the JavaScript is not linted, as Node.js is not installed", file=sys.stderr)
    for group in groups:
        print(*group, sep="\n", flush=True)
        commands = ([find_program(program), *options] for program, *options in map(str.split, group))
        running = [subprocess.Popen(command, cwd=ROOT) for command in commands]
        failed = [check for check, process in zip(group, running, strict=True) if process.wait()]
        if failed:
            print("failed:", ", ".join(failed), file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
