"""Build, count, pack and run ZX Spectrum programs for the BASIC 10Liner contest."""

from tenliner.api import RunResult, build, lint, listing, load, pack, run, save
from tenliner.basic.errors import FileError, ProgramError, TenlinerError
from tenliner.basic.program import Line, Program
from tenliner.contest.lint import Verdict

__all__ = [
    "FileError",
    "Line",
    "Program",
    "ProgramError",
    "RunResult",
    "TenlinerError",
    "Verdict",
    "build",
    "lint",
    "listing",
    "load",
    "pack",
    "run",
    "save",
]
