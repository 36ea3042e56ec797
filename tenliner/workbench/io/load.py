"""Opens a source, a listing, a tape or a snapshot as a Document. The file's content tells which it is."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from tenliner.basic.decoding import decode_text, looks_like_text
from tenliner.basic.errors import Fault, FileError, Place
from tenliner.basic.line_lengths import with_true_lengths
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.tape.blocks import Tape
from tenliner.tape.catalogue import catalogue
from tenliner.tape.tap import looks_like_tap
from tenliner.workbench.document import MACHINES, Document, Start
from tenliner.workbench.io.files import display_name, read_file

if TYPE_CHECKING:
    from tenliner.tape.snapshot import Snapshot

# A note lists this many of a tape's files at most.
_LONGEST_CATALOGUE = 40
_ROM_SIZE = 0x4000
_ADDRESS_SPACE = 0x10000
# Files with these signatures can pass for text, but no listing starts like them.
_TEXT_LIKE_SIGNATURES = (b"ZXTape!\x1a", b"PLUS3DOS\x1a", b"%PDF", b"{\\rtf")


def open_file(
    path: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
) -> Document:
    """Opens the file at a path, or standard input for `-`. The other arguments are those of `open_data`."""
    return open_data(read_file(path), display_name(path), program, allow_damage, dialect, defines)


def open_data(
    data: bytes,
    file: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
    read_included: Callable[[str], bytes] = read_file,
) -> Document:
    """Opens the bytes of a file. Raises FileError if they hold no program, and ProgramError for mistakes in a text.

    `program` picks one of a tape's programs, counting from 1, and `allow_damage` takes what is left of a damaged tape.
    The remaining arguments apply only to text.
    """
    content = _content(data, file)
    if isinstance(content, Tape):
        return _with_line_lengths_mended(_open_tape(content, file, program, allow_damage))
    if program not in (None, 1):
        raise FileError(file, f"there is no program {program}; only a tape holds more than one")
    if not isinstance(content, str):
        return _with_line_lengths_mended(_open_snapshot(content, file))
    document = _open_text(content, file, dialect, defines or {}, read_included)
    return replace(document, texts={file: data, **document.texts})


def _content(data: bytes, file: str) -> "Tape | Snapshot | str":
    if not looks_like_tap(data) and looks_like_text(data) and not data.startswith(_TEXT_LIKE_SIGNATURES):
        return decode_text(data, file)
    from tenliner.workbench.io.binary_files import read_binary

    return read_binary(data, file)


def _program_positions(tape: Tape, file: str, allow_damage: bool) -> list[int]:
    """Returns the index of every program's header among the blocks. Raises FileError if there is none to use."""
    positions = tape.program_positions()
    if tape.damage and not (allow_damage and positions):
        advice = "; `list` shows what is left" if positions else ""
        raise FileError(file, f"the tape is damaged: {tape.damage[0]}{advice}")
    if not positions and tape.unread:
        advice = "load it in an emulator, and save a .tap or a snapshot from there"
        raise FileError(file, f"no BASIC program can be read here: the tape holds {tape.unread[0]}; {advice}")
    if not positions:
        held = "; ".join(islice(catalogue(tape), 4)) or "no standard, turbo or pure-data block"
        raise FileError(file, f"there is no BASIC program on this tape, which holds {held}")
    return positions


def _open_tape(tape: Tape, file: str, wanted: int | None, allow_damage: bool) -> Document:
    positions = _program_positions(tape, file, allow_damage)
    number = wanted or 1
    if not 1 <= number <= len(positions):
        raise FileError(file, f"there is no program {wanted}; the tape holds {len(positions)}")
    index = positions[number - 1]
    warnings = tuple(Fault(Place(file), damage, severity="warning") for damage in tape.damage)
    warnings += tuple(_note(file, f"it also holds {block}, which is not read") for block in tape.unread)
    if wanted is None:
        warnings += _catalogue_notes(tape, file)
        if len(positions) > 1:
            warnings += (_note(file, f"program 1 of {len(positions)} is taken; --program N picks another"),)
    others = tape.blocks[index + 2 :] + tape.blocks[:index]
    return Document(file, tape.program_at(index), SourceMap(), warnings, others, start=Start(as_loaded=True))


def _note(file: str, message: str) -> Fault:
    return Fault(Place(file), message, severity="note")


def _catalogue_notes(tape: Tape, file: str) -> tuple[Fault, ...]:
    """Returns notes that list the tape's files, if it holds more than one program's header and data."""
    if len(tape.blocks) <= 2:
        return ()
    entries = list(islice(catalogue(tape), _LONGEST_CATALOGUE + 1))
    if len(entries) > _LONGEST_CATALOGUE:
        entries[-1] = f"and more, up to block {len(tape.blocks)}"
    return tuple(_note(file, entry) for entry in entries)


def _with_line_lengths_mended(document: Document) -> Document:
    mended = with_true_lengths(document.program)
    if not mended:
        return document
    program, number = mended
    message = f"the stored length of line {number} is wrong; the line is read up to its ENTER"
    hint = ""
    if number != program.lines[-1].number:
        hint = "a Spectrum does not find the lines after it; `build` mends that"
    warnings = (*document.warnings, Fault(Place(document.file), message, hint, "warning"))
    return replace(document, program=program, warnings=warnings, unmended=document.program)


def _open_snapshot(snapshot: "Snapshot", file: str) -> Document:
    """Takes the program out of a snapshot. Its variables are dropped, unless the program may rely on them."""
    from emulator_shim.machine.high_memory import holds_more, uses_other_banks
    from tenliner.contest.checks.saved_variables import may_need_variables

    program, image, notes = _program_of_snapshot(snapshot, file)
    start = Start()
    if program.variables and not may_need_variables(program):
        notes.append(f"{len(program.variables)} bytes of variables are left out; the program sets its own")
        program = replace(program, variables=b"")
    if uses_other_banks(image):
        notes.append("it also uses the 128K's other banks: `run` keeps them on a 128K, but no tape or listing does")
        start = Start("128k", memory=image)
    elif holds_more(image):
        notes.append("its memory also holds graphics, code or data: `run` keeps them, but no tape or listing does")
        start = Start(memory=bytes(_ROM_SIZE) + image[_ROM_SIZE:_ADDRESS_SPACE])
    return Document(file, program, warnings=tuple(_note(file, note) for note in notes), start=start)


def _program_of_snapshot(snapshot: "Snapshot", file: str) -> tuple[Program, bytes, list[str]]:
    """Returns the program, the memory that it was found in, and notes."""
    from emulator_shim.machine.resuming import at_rest, image_of, without_editor_paging
    from tenliner.tape.snapshot import lines_in, program_in

    image = image_of(snapshot.banks, snapshot.paging)
    as_taken = without_editor_paging(image, snapshot.registers["sp"])
    for memory in (at_rest(image, snapshot.registers), as_taken):
        program = program_in(memory) if memory else None
        if memory and program:
            return program, memory, []
    if program := lines_in(as_taken):
        return program, as_taken, ["its variables cannot be read, and are left out"]
    raise FileError(file, "there is no BASIC program in this snapshot")


def is_a_source(path: str) -> bool:
    return path.lower().endswith(".ten")


def _open_text(
    text: str, file: str, dialect: str | None, defines: Mapping[str, str], read: Callable[[str], bytes]
) -> Document:
    from tenliner.basic.text import read_any_dialect

    if not text.strip():
        raise FileError(file, "it is empty")
    if dialect == "source" or (dialect is None and is_a_source(file)):
        return _open_source(text, file, defines, read)
    listing = read_any_dialect(text, file, dialect)
    return Document(file, listing.program, SourceMap(listing.origins), listing.warnings)


def _open_source(text: str, file: str, defines: Mapping[str, str], read: Callable[[str], bytes]) -> Document:
    """Compiles a source to its unpacked build: ordinary BASIC of any number of lines."""
    from tenliner.language.source import read_source
    from tenliner.packer.unpacked import write_unpacked

    included: dict[str, bytes] = {}

    def read_included(path: str) -> bytes:
        return included.setdefault(path, read(path))

    source = read_source(text, file, read_included, defines)
    if source.tests:
        from tenliner.workbench.running.presses import check_presses

        check_presses(source)
    written = write_unpacked(source.unpacked)
    start = Start(source.facts.get("machine", MACHINES[0]).lower())
    return Document(
        file, written.program, written.source_map, source.warnings, source=source, texts=included, start=start
    )


def read_text_file(path: str) -> str:
    return decode_text(read_file(path), path)
