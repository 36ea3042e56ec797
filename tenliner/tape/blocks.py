"""A tape as a row of blocks, and the BASIC programs among them."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import NamedTuple

from tenliner.basic.errors import MAX_FAULTS
from tenliner.basic.program import Program

HEADER_FLAG = 0x00
DATA_FLAG = 0xFF
_HEADER = struct.Struct("<B10sHHH")
_NO_AUTOSTART = 0x8000
_MOST_FAULTS = 1000
# After a header. A longer block is a loader's own.
_MOST_SPARE = 4
HEADER_BLOCK_SIZE = _HEADER.size + 2
PROGRAM, NUMBER_ARRAY, CHARACTER_ARRAY, CODE = range(4)


class Header(NamedTuple):
    kind: int
    name: bytes
    size: int
    # The autostart line of a program, or the address of code.
    start: int
    # How much of a program's data is lines, not variables.
    lines_size: int

    @property
    def autostart(self) -> int | None:
        return self.start if self.start < _NO_AUTOSTART else None


def read_header(block: bytes) -> Header | None:
    is_header = len(block) == HEADER_BLOCK_SIZE and block[0] == HEADER_FLAG
    return Header(*_HEADER.unpack_from(block, 1)) if is_header else None


def checksum(data: bytes) -> int:
    # Folding halves together as big integers is many times quicker than going byte by byte.
    while len(data) > 64:
        half = (len(data) + 1) // 2
        data = (int.from_bytes(data[:half]) ^ int.from_bytes(data[half:])).to_bytes(half)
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
    header = _HEADER.pack(PROGRAM, program.name[:10].ljust(10), len(content), autostart, len(lines))
    return make_block(HEADER_FLAG, header), make_block(DATA_FLAG, content)


@dataclass(frozen=True)
class Tape:
    """Blocks with their flags and checksums, and a line for each piece of damage met in reading them."""

    blocks: tuple[bytes, ...]
    damage: tuple[str, ...] = ()
    # What else the file holds, which may be bytes too but cannot be read.
    unread: tuple[str, ...] = ()

    def program_positions(self) -> list[int]:
        """The index of each header block that has a BASIC program after it."""
        return [
            index
            for index, block in enumerate(self.blocks[:-1])
            if _is_program_header(block) and self.blocks[index + 1][0] == DATA_FLAG
        ]

    def program_at(self, index: int) -> Program:
        header = Header(*_HEADER.unpack_from(self.blocks[index], 1))
        content = self.blocks[index + 1][1 : 1 + header.size]
        lines, variables = content[: header.lines_size], content[header.lines_size :]
        return Program.from_bytes(lines, header.autostart, variables, header.name.rstrip(b" ").ljust(1))


def _is_program_header(block: bytes) -> bool:
    return len(block) == HEADER_BLOCK_SIZE and block[0] == HEADER_FLAG and block[1] == PROGRAM


class TapeBuilder:
    """Collects the blocks that a reader finds, and notes what would stop a Spectrum from loading them."""

    def __init__(self) -> None:
        self.blocks: list[bytes] = []
        self._damage: list[str] = []
        self._program_header: Header | None = None
        self._faults = 0

    @property
    def is_hopeless(self) -> bool:
        """Whether so much is wrong that the rest of the file is not worth reading."""
        return self._faults > _MOST_FAULTS

    def report(self, damage: str) -> None:
        """Notes damage to the block that comes next."""
        self._faults += 1
        if len(self._damage) < MAX_FAULTS:
            self._damage.append(f"block {len(self.blocks) + 1} {damage}")

    def add(self, block: bytes, size: int, has_checksum: bool = True) -> None:
        """`size` is what the file says the block has."""
        if not size:
            return
        header = self._program_header
        if len(block) == size:
            block = self._as_the_rom_loads(block)
            size = len(block)
        if len(block) < size:
            self.report(f"is cut short: it has {len(block)} of its {size} bytes")
        elif has_checksum and checksum(block):
            self.report("has a wrong checksum")
        elif header and block[0] != DATA_FLAG:
            self.report("is not the program that the header before it announces")
        elif header and size != header.size + 2:
            self.report(f"holds {max(size - 2, 0)} bytes, but its header announces {header.size}")
        self._program_header = read_header(block) if _is_program_header(block) else None
        if block:
            self.blocks.append(block)

    def _as_the_rom_loads(self, block: bytes) -> bytes:
        """It reads as many bytes as it wants, and never sees any that follow."""
        header = read_header(self.blocks[-1]) if self.blocks else None
        if header and block[0] == DATA_FLAG and (header.kind == PROGRAM or checksum(block)):
            wanted = header.size + 2
        elif HEADER_BLOCK_SIZE < len(block) <= HEADER_BLOCK_SIZE + _MOST_SPARE and block[0] == HEADER_FLAG:
            wanted = HEADER_BLOCK_SIZE
        else:
            return block
        return block if checksum(block[:wanted]) else block[:wanted]

    def finish(self, unread: Iterable[str] = ()) -> Tape:
        if self._program_header:
            self.report("is missing: the tape ends after a program's header")
        return Tape(tuple(self.blocks), tuple(self._damage), tuple(unread))
