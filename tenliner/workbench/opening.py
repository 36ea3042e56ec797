"""Opens any file that holds a program, telling its kind by its content."""

from collections.abc import Mapping

from tenliner.basic.decoding import decode_text
from tenliner.basic.errors import Fault, FileError, Place
from tenliner.tape.blocks import Tape
from tenliner.tape.tap import looks_like_tap, read_tap
from tenliner.workbench.files import display_name, read_file
from tenliner.workbench.opened import Opened


def open_file(
    path: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
) -> Opened:
    return open_data(read_file(path), display_name(path), program, allow_damage, dialect, defines)


def open_data(
    data: bytes,
    file: str,
    program: int | None = None,
    allow_damage: bool = False,
    dialect: str | None = None,
    defines: Mapping[str, str] | None = None,
) -> Opened:
    if looks_like_tap(data):
        return _open_tape(read_tap(data), file, program, allow_damage)
    if program not in (None, 1):
        raise FileError(file, f"there is no program {program}; a listing holds one")
    return _open_text(decode_text(data, file), file, dialect, defines or {})


def _open_tape(tape: Tape, file: str, wanted: int | None, allow_damage: bool) -> Opened:
    if tape.damage and not allow_damage:
        raise FileError(file, f"the tape is damaged: {tape.damage[0]}")
    positions = tape.program_positions()
    if not positions:
        raise FileError(file, "there is no BASIC program on this tape")
    if not 1 <= (wanted or 1) <= len(positions):
        raise FileError(file, f"there is no program {wanted}; the tape holds {len(positions)}")
    index = positions[(wanted or 1) - 1]
    warnings = tuple(Fault(Place(file), damage, severity="warning") for damage in tape.damage)
    return Opened(file, tape.program_at(index), {}, warnings, tape.blocks[index + 2 :] + tape.blocks[:index])


def _open_text(text: str, file: str, dialect: str | None, defines: Mapping[str, str]) -> Opened:
    from tenliner.basic.reader import read_listing

    if not text.strip():
        raise FileError(file, "it is empty")
    if dialect == "source" or (dialect is None and file.lower().endswith(".ten")):
        from tenliner.workbench.sources import open_source

        return open_source(text, file, defines)
    listing = read_listing(text, file)
    return Opened(file, listing.program, listing.origins, listing.warnings)
