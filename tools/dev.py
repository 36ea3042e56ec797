"""Sets tenliner up in .venv when that is needed, then runs it or its checks.

python3 tools/dev.py ARGUMENTS...   is `tenliner ARGUMENTS...`
python3 tools/dev.py test           runs the linters and the tests
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = ("ruff check .", "ruff format --check .", "mypy", "lint-imports", "pytest -q -n auto")


def install(extra: str) -> None:
    stamp = ENVIRONMENT / f"installed{extra}"
    wanted = (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"setting up {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".{extra}"], cwd=ROOT, check=True, stdout=sys.stderr)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if arguments != ["test"]:
        install("")
        return subprocess.call([PROGRAMS / "tenliner", *arguments])
    install("[dev]")
    for check in CHECKS:
        print(check, flush=True)
        program, *options = check.split()
        subprocess.run([PROGRAMS / program, *options], cwd=ROOT, check=True)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
