"""The Python interface: the jobs of the commands, as functions.

Every function imports what it needs when it is called, so that `import tenliner` is quick.
"""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from tenliner.basic.program import Program
from tenliner.contest.categories import find_category
from tenliner.contest.counting import Rule, find_rule
from tenliner.contest.lint import Verdict, judge

if TYPE_CHECKING:
    from tenliner.workbench.document import Document


class _ProgramWithOrigin(Program):
    """A Program that remembers the document that `load` or `pack` took it from.

    The origin gives `run` the author's names, and gives `run` and `save` the tape's other blocks. It is no part of
    the program's value: comparing, hashing, printing, copying and pickling all treat this as a plain Program.
    """

    # This is not a dataclass field, so that `dataclasses.replace` gives a changed program no stale origin.
    origin: "Document | None" = None

    def _plain(self) -> Program:
        return Program(*_field_values(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Program):
            return NotImplemented
        return _field_values(self) == _field_values(other)

    def __hash__(self) -> int:
        return hash(self._plain())

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce__(self) -> tuple[type[Program], tuple[Any, ...]]:
        return Program, _field_values(self)


@dataclass(frozen=True)
class RunResult:
    """The state in which a run has ended.

    `report` is the ROM's, such as `0 OK, 10:1`, or None if the program was still running. `variables` has numbers,
    strings and nested lists of them, by the author's names where those are known.
    """

    screen: tuple[str, ...]
    report: str | None
    failed: bool
    seconds: float
    variables: dict[str, Any] = field(default_factory=dict, compare=False)


def _field_values(program: Program) -> tuple[Any, ...]:
    return tuple(getattr(program, program_field.name) for program_field in fields(Program))


def _program_of(document: "Document") -> Program:
    program = _ProgramWithOrigin(*_field_values(document.program))
    program.origin = document
    return program


def _origin_of(program: Program) -> "Document | None":
    return program.origin if isinstance(program, _ProgramWithOrigin) else None


def _other_blocks(program: Program) -> tuple[bytes, ...]:
    """Returns the other blocks of the tape that the program was loaded from."""
    origin = _origin_of(program)
    return origin.other_blocks if origin else ()


def build(text: str) -> Program:
    """Returns the program in a listing of plain Sinclair BASIC. Raises ProgramError if it has faults."""
    from tenliner.workbench.io.load import open_data

    return open_data(text.encode(), "<text>").program


def load(path: str | os.PathLike[str], program: int | None = None) -> Program:
    """Returns the program in a file of any kind. `program` picks one of a tape's programs, counting from 1."""
    from tenliner.workbench.io.load import open_file

    return _program_of(open_file(os.fspath(path), program))


def pack(
    source: Program | str | os.PathLike[str],
    category: str,
    defines: Mapping[str, str] | None = None,
    count: Rule = "stored",
    unlistable: bool = False,
) -> Program:
    """Packs a program, or the file at a path, into ten lines, and compares them with the original on the ROM.

    With the category "FREE" there is no limit on lines.
    Raises ProgramError if it does not fit or no packing agrees. Warns if a faulty pass has had to be left out.
    """
    from tenliner.packer.driver.options import Options
    from tenliner.workbench.document import Document
    from tenliner.workbench.io.load import open_file
    from tenliner.workbench.packing import pack as packing

    if isinstance(source, Program):
        document = Document("<program>", source, other_blocks=_other_blocks(source))
    else:
        document = open_file(os.fspath(source), defines=defines)
    options = Options(count=find_rule(count), unlistable=unlistable, is_cached=True)
    options = options.for_category(find_category(category))
    packing.refuse_if_no_tape_holds(document, options)
    packed = packing.pack(document, options)
    for fault in packing.fallback_warnings(packed):
        warnings.warn(str(fault), stacklevel=2)
    return _program_of(packed)


def save(program: Program, path: str | os.PathLike[str]) -> None:
    """Writes the program in the format that the path's extension names, whole or not at all.

    A program that `load` or `pack` has taken from a tape keeps that tape's other blocks. An .html page also
    gets the ABOUT lines of the program's source.
    """
    from tenliner.workbench.document import Document
    from tenliner.workbench.io.save import refuse_to_replace
    from tenliner.workbench.saving import save_program

    origin = _origin_of(program)
    if origin:
        included = [file for file in origin.texts if file != origin.file]
        refuse_to_replace(included, [os.fspath(path)], "a file that the source reads")
    save_program(origin or Document(os.fspath(path), program), os.fspath(path))


def listing(program: Program, exact: bool = False) -> str:
    """Returns the program as text. With `exact`, `build` turns that text back into the very same bytes."""
    from tenliner.basic.listing import write_listing

    return write_listing(program, exact)


def lint(program: Program, category: str | None = None, count: Rule = "stored") -> Verdict:
    """Returns the length of every line, the categories that the program fits, and any problems."""
    return judge(program, find_category(category) if category else None, count)


def run(program: Program, keys: str = "", seconds: float | None = None, seed: int = 0) -> RunResult:
    """Runs the program on the ROM without a window, until it stops or for so many Spectrum seconds."""
    from emulator_shim.tracing.capture import text_of
    from tenliner.basic.variables_area import stored_values
    from tenliner.workbench.debugging.debugger import debugger_for
    from tenliner.workbench.debugging.values import as_python
    from tenliner.workbench.running.run import Run

    session = Run(program, _other_blocks(program), keys=keys, seconds=seconds, seed=seed)
    origin = _origin_of(program)
    debugger = debugger_for(origin, session) if origin and origin.was_rewritten else None
    session.finish()
    if debugger:
        named = [(variable.name, variable.value) for variable in debugger.variables.all() if not variable.may_be_stale]
    else:
        named = [(symbol.name, value) for symbol, value in stored_values(session.machine.variables).items()]
    report = str(session.report) if session.report else None
    return RunResult(tuple(text_of(session.machine)), report, session.failed, session.machine.seconds, as_python(named))
