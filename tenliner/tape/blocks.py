"""A tape as a row of blocks, and the BASIC programs among them."""

import struct
from dataclasses import dataclass
from functools import reduce
from operator import xor

from tenliner.basic.program import Program

HEADER_FLAG = 0x00
DATA_FLAG = 0xFF
_HEADER = struct.Struct("<B10sHHH")
_NO_AUTOSTART = 0x8000
_PROGRAM = 0


def checksum(data: bytes) -> int:
    return reduce(xor, data, 0)


def make_block(flag: int, content: bytes) -> bytes:
    """A block as it is on tape: flag, content, checksum."""
    flagged = bytes([flag]) + content
    return flagged + bytes([checksum(flagged)])


def program_blocks(program: Program) -> tuple[bytes, bytes]:
    """The header block and the data block that SAVE writes."""
    lines = program.to_bytes()
    content = lines + program.variables
    autostart = _NO_AUTOSTART if program.autostart is None else program.autostart
    header = _HEADER.pack(_PROGRAM, program.name[:10].ljust(10), len(content), autostart, len(lines))
    return make_block(HEADER_FLAG, header), make_block(DATA_FLAG, content)


@dataclass(frozen=True)
class Tape:
    """Blocks with their flags and checksums, and a line for each piece of damage met in reading them."""

    blocks: tuple[bytes, ...]
    damage: tuple[str, ...] = ()

    def program_positions(self) -> list[int]:
        """The index of each header block that has a BASIC program after it."""
        return [
            index
            for index, block in enumerate(self.blocks[:-1])
            if len(block) == _HEADER.size + 2
            and block[:2] == bytes((HEADER_FLAG, _PROGRAM))
            and self.blocks[index + 1][:1] == bytes([DATA_FLAG])
        ]

    def program_at(self, index: int) -> Program:
        _, name, size, autostart, lines_size = _HEADER.unpack(self.blocks[index][1:-1])
        content = self.blocks[index + 1][1 : 1 + size]
        return Program.from_bytes(
            content[:lines_size],
            autostart if autostart < _NO_AUTOSTART else None,
            content[lines_size:],
            name.rstrip(b" ").ljust(1),
        )
