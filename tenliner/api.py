"""The commands' jobs as functions. Each imports what it needs when called, so that `import tenliner` is quick."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from tenliner.basic.program import Program
from tenliner.contest.categories import find_category
from tenliner.contest.counting import Rule, find_rule
from tenliner.contest.lint import Verdict, judge


@dataclass(frozen=True)
class RunResult:
    """`report` is the ROM's, such as `0 OK, 10:1`, or None while the program still runs."""

    screen: tuple[str, ...]
    report: str | None
    failed: bool
    seconds: float


def build(text: str) -> Program:
    """The program in a listing of plain Sinclair BASIC. Raises ProgramError if it has faults."""
    from tenliner.workbench.load import open_data

    return open_data(text.encode(), "<text>").program


def load(path: str | os.PathLike[str], program: int | None = None) -> Program:
    """The program in a file of any kind; `program` picks one of several, counting from 1."""
    from tenliner.workbench.load import open_file

    return open_file(os.fspath(path), program).program


def pack(
    source: Program | str | os.PathLike[str],
    category: str,
    defines: Mapping[str, str] | None = None,
    count: Rule = "stored",
    unlistable: bool = False,
) -> Program:
    """A program, or the file at a path, in ten lines. Raises ProgramError if it does not fit."""
    from tenliner.packer.options import Options
    from tenliner.workbench import pack as packing
    from tenliner.workbench.document import Document
    from tenliner.workbench.load import open_file

    if isinstance(source, Program):
        document = Document("<program>", source)
    else:
        document = open_file(os.fspath(source), defines=defines)
    return packing.pack(
        document, Options(find_category(category).limit, find_rule(count), unlistable=unlistable, is_cached=True)
    ).program


def save(program: Program, path: str | os.PathLike[str]) -> None:
    """Writes the program in the format that the path's extension names, whole or not at all."""
    from tenliner.workbench.save import save_program

    save_program(program, os.fspath(path))


def listing(program: Program, exact: bool = False) -> str:
    """The program as text. With `exact`, `build` gives the very same bytes back."""
    from tenliner.basic.listing import write_listing

    return write_listing(program, exact)


def lint(program: Program, category: str | None = None, count: Rule = "stored") -> Verdict:
    """Each line's length, the categories that fit, and any problems."""
    return judge(program, find_category(category) if category else None, count)


def run(program: Program, keys: str = "", seconds: float | None = None, seed: int = 0) -> RunResult:
    """Runs the program on the ROM without a window, until it stops or for so many Spectrum seconds."""
    from emulator_shim.recording import text_of
    from tenliner.workbench.run import Run

    job = Run(program, keys=keys, seconds=seconds, seed=seed)
    job.finish()
    report = str(job.report) if job.report else None
    return RunResult(tuple(text_of(job.machine)), report, job.failed, job.machine.seconds)
