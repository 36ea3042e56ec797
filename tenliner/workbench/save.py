"""Writes a program in the format that a file's extension names."""

import os
from dataclasses import replace

from tenliner.basic.charset import CODES
from tenliner.basic.errors import FileError
from tenliner.basic.program import Program
from tenliner.tape.blocks import program_blocks
from tenliner.tape.tap import write_tap
from tenliner.tape.tzx import write_tzx
from tenliner.workbench.files import STANDARD_STREAM, write_file

_EXTENSIONS = (".tap", ".tzx", ".wav", ".bas")


def name_from_path(path: str) -> bytes:
    """A name for a tape header, from a file's."""
    stem = "program" if path == STANDARD_STREAM else os.path.splitext(os.path.basename(path))[0]
    return bytes(CODES.get(character, ord("_")) for character in stem[:10])


def save_program(program: Program, path: str) -> None:
    """Standard output gets a .tap. A program without a name takes the file's."""
    extension = ".tap" if path == STANDARD_STREAM else os.path.splitext(path)[1].lower()
    if extension not in _EXTENSIONS:
        cause = "it is a folder" if os.path.isdir(path) else f"its name must end in one of {', '.join(_EXTENSIONS)}"
        raise FileError(path, f"cannot write it: {cause}")
    write_file(path, _encoded(replace(program, name=program.name or name_from_path(path)), extension))


def _encoded(program: Program, extension: str) -> bytes:
    if extension == ".bas":
        from tenliner.basic.listing import write_listing

        return write_listing(program, exact=True).encode()
    blocks = program_blocks(program)
    if extension == ".wav":
        from tenliner.tape.wav import write_wav

        return write_wav(blocks)
    return write_tzx(blocks) if extension == ".tzx" else write_tap(blocks)
