"""Opens any file that holds a program, telling its kind by its content."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from tenliner.basic.decoding import decode_text, looks_like_text
from tenliner.basic.errors import Fault, FileError, Place
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.tape.blocks import Tape
from tenliner.tape.catalogue import catalogue
from tenliner.tape.tap import looks_like_tap
from tenliner.workbench.document import Document
from tenliner.workbench.files import display_name, read_file

_LONGEST_CATALOGUE = 40
# These are all printable at their start, and no listing starts like them.
_TEXT_LIKE_SIGNATURES = (b"ZXTape!\x1a", b"PLUS3DOS\x1a", b"%PDF", b"{\\rtf")


def open_file(
    path: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
) -> Document:
    return open_data(read_file(path), display_name(path), program, allow_damage, dialect, defines)


def open_data(
    data: bytes,
    file: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
) -> Document:
    """`program` picks one of a tape's, counting from 1. `dialect` and `defines` apply to text."""
    content = _content(data, file)
    if isinstance(content, Tape):
        return _open_tape(content, file, program, allow_damage)
    if program not in (None, 1):
        raise FileError(file, f"there is no program {program}; only a tape holds more than one")
    if isinstance(content, Program):
        return _open_snapshot(content, file)
    document = _open_text(content, file, dialect, defines or {})
    return replace(document, texts={file: data, **document.texts})


def _content(data: bytes, file: str) -> Tape | Program | str:
    if not looks_like_tap(data) and looks_like_text(data) and not data.startswith(_TEXT_LIKE_SIGNATURES):
        return decode_text(data, file)
    from tenliner.workbench.binary_files import read_binary

    return read_binary(data, file)


def _positions(tape: Tape, file: str, allow_damage: bool) -> list[int]:
    positions = tape.program_positions()
    if tape.damage and not (allow_damage and positions):
        advice = "; `list` shows what is left" if positions else ""
        raise FileError(file, f"the tape is damaged: {tape.damage[0]}{advice}")
    if not positions:
        held = "; ".join(islice(catalogue(tape), 4)) or "no standard, turbo or pure-data block"
        raise FileError(file, f"there is no BASIC program on this tape, which holds {held}")
    return positions


def _open_tape(tape: Tape, file: str, wanted: int | None, allow_damage: bool) -> Document:
    positions = _positions(tape, file, allow_damage)
    if not 1 <= (wanted or 1) <= len(positions):
        raise FileError(file, f"there is no program {wanted}; the tape holds {len(positions)}")
    index = positions[(wanted or 1) - 1]
    warnings = tuple(Fault(Place(file), damage, severity="warning") for damage in tape.damage)
    if wanted is None:
        warnings += _catalogue(tape, file)
        if len(positions) > 1:
            warnings += (_note(file, f"program 1 of {len(positions)} is taken; --program N picks another"),)
    return Document(file, tape.program_at(index), SourceMap(), warnings, tape.blocks[index + 2 :] + tape.blocks[:index])


def _note(file: str, message: str) -> Fault:
    return Fault(Place(file), message, severity="note")


def _catalogue(tape: Tape, file: str) -> tuple[Fault, ...]:
    if len(tape.blocks) <= 2:
        return ()
    entries = list(islice(catalogue(tape), _LONGEST_CATALOGUE + 1))
    if len(entries) > _LONGEST_CATALOGUE:
        entries[-1] = f"and more, up to block {len(tape.blocks)}"
    return tuple(_note(file, entry) for entry in entries)


def _open_snapshot(program: Program, file: str) -> Document:
    """What a run has left in the variables is no part of the program, unless the program relies on it."""
    from tenliner.contest.checks.saved_variables import may_need_variables

    if not program.variables or may_need_variables(program):
        return Document(file, program)
    note = _note(file, f"{len(program.variables)} bytes of variables are left out; the program sets its own")
    return Document(file, replace(program, variables=b""), warnings=(note,))


def _open_text(text: str, file: str, dialect: str | None, defines: Mapping[str, str]) -> Document:
    from tenliner.basic.text import read_any_dialect

    if not text.strip():
        raise FileError(file, "it is empty")
    if dialect == "source" or (dialect is None and file.lower().endswith(".ten")):
        return _open_source(text, file, defines)
    listing = read_any_dialect(text, file, dialect)
    return Document(file, listing.program, SourceMap(listing.origins), listing.warnings)


def _open_source(text: str, file: str, defines: Mapping[str, str]) -> Document:
    """The source as ordinary BASIC, of any number of lines."""
    from tenliner.language.source import read_source
    from tenliner.packer.unpacked import write_unpacked

    included: dict[str, bytes] = {}

    def read_included(path: str) -> bytes:
        return included.setdefault(path, read_file(path))

    source = read_source(text, file, read_included, defines)
    written, warnings = write_unpacked(source.checked)
    all_warnings = (*source.warnings, *warnings)
    return Document(file, written.program, written.source_map, all_warnings, source=source, texts=included)


def read_text_file(path: str) -> str:
    return decode_text(read_file(path), path)
