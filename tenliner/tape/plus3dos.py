"""A file from a +3 or Next disk, which is what txt2bas writes by default. It holds what one tape file does."""

from tenliner.tape.blocks import DATA_FLAG, HEADER_FLAG, Tape, TapeBuilder, make_block

SIGNATURE = b"PLUS3DOS\x1a"
_KIND, _SIZE, _FIELDS_END, _CONTENT = 15, 16, 22, 128


def read_plus3dos(data: bytes, name: bytes) -> Tape:
    tape = TapeBuilder()
    if len(data) < _CONTENT:
        return Tape((), ("its +3DOS header is cut short",))
    header = make_block(HEADER_FLAG, data[_KIND:_SIZE] + name[:10].ljust(10) + data[_SIZE:_FIELDS_END])
    size = int.from_bytes(data[_SIZE : _SIZE + 2], "little")
    content = data[_CONTENT : _CONTENT + size]
    tape.add(header, len(header))
    tape.add(make_block(DATA_FLAG, content) if len(content) == size else bytes([DATA_FLAG]) + content, size + 2)
    return tape.finish()
