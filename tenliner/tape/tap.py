"""The .tap format: each block after its length."""

from collections.abc import Iterable

from tenliner.tape.blocks import DATA_FLAG, HEADER_FLAG, Tape, checksum


def looks_like_tap(data: bytes) -> bool:
    """A .tap has no signature, but starts with a header block, or with a data block that adds up."""
    size = int.from_bytes(data[:2], "little")
    if data[:3] == bytes((19, 0, HEADER_FLAG)):
        return True
    return data[2:3] == bytes([DATA_FLAG]) and 2 <= size <= len(data) - 2 and checksum(data[2 : 2 + size]) == 0


def read_tap(data: bytes) -> Tape:
    blocks: list[bytes] = []
    damage = []
    position = 0
    while position < len(data):
        size = int.from_bytes(data[position : position + 2], "little")
        block = data[position + 2 : position + 2 + size]
        position += 2 + size
        if position > len(data):
            damage.append(f"block {len(blocks) + 1} is cut short: it has {len(block)} of its {size} bytes")
        elif checksum(block):
            damage.append(f"block {len(blocks) + 1} has a wrong checksum")
        if block:
            blocks.append(block)
    return Tape(tuple(blocks), tuple(damage))


def write_tap(blocks: Iterable[bytes]) -> bytes:
    return b"".join(len(block).to_bytes(2, "little") + block for block in blocks)
