"""Runs the main commands and the tests on Windows' Python, under wine. It needs wine, micromamba and Xvfb.

python -m tools.wine FOLDER [PYTEST ARGUMENTS...]   sets that Python up in FOLDER, once
"""

import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from tools.benchmarks.measuring import virtual_screen

ROOT = Path(__file__).resolve().parent.parent
_VERSION = "3.12"
# The tests need these too. pip judges a requirement's markers by the system that it runs on, so it would omit colorama.
_EXTRA_PACKAGES = ("colorama", "hypothesis", "pytest", "pytest-lsp", "pytest-xdist")
# The page's tests need Chromium, and watchfiles needs bcryptprimitives.dll, which wine 8 lacks.
_LEFT_OUT = ("--ignore=tests/page", "--ignore=tests/workbench/test_watching.py")
_SMOKE_TEST = (
    "new rocks --category PUR-80",
    "format *.ten",
    "pack rocks.ten -o rocks.tap --verify",
    "lint *.tap --category PUR-80",
    "run rocks.tap --headless --machine 128k --keys * --seconds 5 --wav rocks.wav",
    "run rocks.tap --seconds 2 --screenshot rocks.png",
    "entry rocks.ten --author Author",
)


def set_up(python: Path) -> None:
    """Installs Python for Windows in the folder `python`, with tenliner and its dependencies."""
    create = ["micromamba", "create", "-y", "-q", "--platform", "win-64", "-c", "conda-forge", f"python={_VERSION}"]
    subprocess.run([*create, "-r", python.with_name("mamba"), "-p", python], check=True)
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    packages = python / "Lib" / "site-packages"
    with tempfile.TemporaryDirectory() as wheels:
        pip = [sys.executable, "-m", "pip", "-q"]
        for_windows = ["--platform", "win_amd64", "--python-version", _VERSION, "--only-binary=:all:"]
        subprocess.run([*pip, "download", *for_windows, "-d", wheels, *needs, *_EXTRA_PACKAGES], check=True)
        subprocess.run([*pip, "wheel", "--no-deps", "-w", wheels, ROOT], check=True)
        for wheel in Path(wheels).iterdir():
            zipfile.ZipFile(wheel).extractall(packages)
    # numba aborts under wine if this module is present. The renamed file also marks the set-up as complete.
    (python / "DLLs" / "_wmi.pyd").rename(python / "DLLs" / "_wmi.off")


def main(folder: Path, tests: list[str]) -> int:
    python = folder / "python"
    if not (python / "DLLs" / "_wmi.off").exists():
        set_up(python)
    with virtual_screen() as screen, tempfile.TemporaryDirectory() as work:
        environment = {name: value for name, value in screen.items() if name != "SDL_VIDEODRIVER"} | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d",
            "WINEPATH": f"Z:{python};Z:{python / 'Library' / 'bin'}",
            # The checkout comes before the copy that was installed for its version number.
            "PYTHONPATH": f"Z:{ROOT}",
        }

        def run(arguments: list[str], where: Path | str) -> int:
            print(*arguments, flush=True)
            # Under wine, Python finds no standard streams unless they are pipes.
            pipe = subprocess.PIPE
            command = ["wine", *arguments]
            with subprocess.Popen(
                command, cwd=where, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
            ) as process:
                assert process.stdout
                for row in process.stdout:
                    print(row.decode(errors="replace").rstrip(), flush=True)
            return process.returncode

        run(["winecfg", "-v", "win10"], work)
        module = [str(python / "python.exe"), "-m"]
        failures = [run([*module, "tenliner", *job.split()], work) for job in _SMOKE_TEST]
        return int(any([*failures, run([*module, "pytest", "-q", *_LEFT_OUT, *tests], ROOT)]))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
