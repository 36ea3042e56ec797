"""The BASIC program in an emulator's snapshot: .sna, .z80 or .szx."""

import struct
import zlib
from dataclasses import replace
from typing import NamedTuple

from tenliner.basic.errors import FileError
from tenliner.basic.program import Program
from tenliner.basic.sysvars import E_LINE, END_OF_SYSTEM_VARIABLES, PROG, VARS

FORMATS = ("sna", "z80", "szx")
_SZX_SIGNATURE = b"ZXST"
_SNA_SIZES = (49179, 131103, 147487)
_Z80_HEADER_SIZE, _Z80_MAX_SIZE = 30, 512 << 10
_Z80_END_MARK = b"\x00\xed\xed\x00"
_RAM_START, _PAGE_SIZE = 0x4000, 0x4000
_END_OF_VARIABLES = 0x80


def snapshot_format(data: bytes) -> str | None:
    """Which format these bytes have the shape of. Only .szx has a signature."""
    if data.startswith(_SZX_SIGNATURE):
        return "szx"
    if data[6:8] == b"\0\0" and data[30:32] in (b"\x17\0", b"\x36\0", b"\x37\0"):
        return "z80"
    if len(data) in _SNA_SIZES:
        return "sna"
    is_whole_version_1 = len(data) == _Z80_HEADER_SIZE + 3 * _PAGE_SIZE or data.endswith(_Z80_END_MARK)
    return "z80" if is_whole_version_1 and len(data) > _Z80_HEADER_SIZE else None


class Snapshot(NamedTuple):
    # With the variables that it had at the time. It autostarts at its first line.
    program: Program
    # All 64K, with nothing for the ROM.
    memory: bytes


def read_snapshot(data: bytes, kind: str, file: str) -> Snapshot:
    memory = bytes(_RAM_START) + _ram(data, kind, file)
    start, middle, end = (struct.unpack_from("<H", memory, address)[0] for address in (PROG, VARS, E_LINE))
    if not END_OF_SYSTEM_VARIABLES <= start <= middle < end or memory[end - 1] != _END_OF_VARIABLES:
        raise FileError(file, "there is no BASIC program in this snapshot: its system variables are overwritten")
    program = Program.from_bytes(memory[start:middle], variables=memory[middle : end - 1])
    if not program.lines:
        raise FileError(file, "there is no BASIC program in this snapshot")
    return Snapshot(replace(program, autostart=program.lines[0].number), memory)


def _ram(data: bytes, kind: str, file: str) -> bytes:
    from skoolkit import SkoolKitError
    from skoolkit.snapshot import Snapshot as Reader

    ram = b""
    cause = "it is cut short or lacks a part"
    try:
        if kind == "szx":
            data = _memory_chunks(data)
        if len(data) > _Z80_MAX_SIZE:
            cause = "it is larger than any Spectrum's memory"
        elif data:
            # A 128K keeps the top of BASIC in page 0, even while its editor has another paged in.
            snapshot = Reader.get(data, kind)
            ram = bytes(snapshot.ram(0))
    except (SkoolKitError, zlib.error) as error:
        cause = str(error).lower()
    except (IndexError, TypeError, ValueError):
        # SkoolKit does not check that a file is as long as it says.
        pass
    if len(ram) != 3 * _PAGE_SIZE:
        raise FileError(file, f"the .{kind} snapshot is damaged: {cause}")
    return ram


def _memory_chunks(data: bytes) -> bytes:
    """A .szx without what may be large: an embedded tape or disk, or a page that would unpack to gigabytes."""
    kept: dict[bytes, bytes] = {}
    position = 8
    while position < len(data):
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8], "little")
        name, chunk = data[position : position + 4], data[position:end]
        if end > len(data) or not name[:1].isalnum():
            return b""
        if name == b"SPCR":
            kept[name] = chunk
        elif name == b"RAMP" and chunk[10] < 8:
            kept[name + chunk[10:11]] = chunk
        position = end
    for chunk in kept.values():
        is_packed = chunk.startswith(b"RAMP") and chunk[8] & 1
        if is_packed and len(zlib.decompressobj().decompress(chunk[11:], _PAGE_SIZE + 1)) != _PAGE_SIZE:
            return b""
    return data[:8] + b"".join(kept.values())
