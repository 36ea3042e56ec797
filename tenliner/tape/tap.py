"""The .tap format: each block after its length."""

import re
from collections.abc import Iterable

from tenliner.tape.blocks import (
    DATA_FLAG,
    HEADER_BLOCK_SIZE,
    HEADER_FLAG,
    PROGRAM,
    Tape,
    TapeBuilder,
    checksum,
    read_header,
)

_HEADER_LENGTH = HEADER_BLOCK_SIZE.to_bytes(2, "little")
_PADDING = re.compile(rb"(?:\0\0)*+(?:\0\Z)?")


def looks_like_tap(data: bytes) -> bool:
    """A .tap has no signature, but starts with a header block, or with a data block that adds up."""
    size = int.from_bytes(data[:2], "little")
    if data[:3] == _HEADER_LENGTH + bytes([HEADER_FLAG]):
        return True
    if HEADER_BLOCK_SIZE < size < 2 * HEADER_BLOCK_SIZE and data[2:4] == bytes([HEADER_FLAG, PROGRAM]):
        return checksum(data[2 : 2 + HEADER_BLOCK_SIZE]) == 0
    return data[2:3] == bytes([DATA_FLAG]) and 2 <= size <= len(data) - 2 and checksum(data[2 : 2 + size]) == 0


def read_tap(data: bytes) -> Tape:
    tape = TapeBuilder()
    position = 0
    while position < len(data) and not tape.is_hopeless:
        size = int.from_bytes(data[position : position + 2], "little")
        if not size and (padding := _PADDING.match(data, position)):
            position = padding.end()
            continue
        position += 2
        block = data[position : position + size]
        if (len(block) < size or checksum(block)) and (sound := _sound_block(data, position, tape.blocks)):
            tape.report(f"has a wrong length: {size} in place of {len(sound)}")
            block, size = sound, len(sound)
        tape.add(block, size)
        position += size
    return tape.finish()


def _sound_block(data: bytes, position: int, before: list[bytes]) -> bytes | None:
    """The block that adds up here if the length is ignored, so that one bad byte does not lose all that follows."""
    header = read_header(before[-1]) if before else None
    flag, size = (DATA_FLAG, header.size + 2) if header else (HEADER_FLAG, HEADER_BLOCK_SIZE)
    end = position + size
    # Otherwise the length is right, and the block has bytes to spare.
    is_followed = data[end : end + 2] in (b"", _HEADER_LENGTH) if header else data[end + 2 : end + 3] in (b"", b"\xff")
    if end > len(data) or data[position] != flag or not is_followed:
        return None
    return None if checksum(data[position:end]) else data[position:end]


def write_tap(blocks: Iterable[bytes]) -> bytes:
    return b"".join(len(block).to_bytes(2, "little") + block for block in blocks)
