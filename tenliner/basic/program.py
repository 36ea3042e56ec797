"""The one value that all parts exchange."""

import struct
from dataclasses import dataclass

from tenliner.basic.charset import ENTER

MAX_LINE_NUMBER = 9999
# A line number from here on is the ROM's sign that the program has ended.
LINE_NUMBER_LIMIT = 0x4000
# The most that a fresh 48K Spectrum loads and still has room to start.
MAX_PROGRAM_SIZE = 41474
# Where a 48K Spectrum without an Interface 1 keeps the first line.
PROGRAM_START = 23755


@dataclass(frozen=True)
class Line:
    """A numbered line as the Spectrum stores it, without its final ENTER."""

    number: int
    body: bytes
    # Lines that hold machine code sometimes lack the ENTER.
    has_enter: bool = True

    def to_bytes(self) -> bytes:
        stored = self.body + bytes([ENTER]) if self.has_enter else self.body
        return self.number.to_bytes(2, "big") + len(stored).to_bytes(2, "little") + stored


@dataclass(frozen=True)
class Program:
    """Numbered lines of stored bytes, an autostart line, and the saved variables if any."""

    lines: tuple[Line, ...]
    autostart: int | None = None
    variables: bytes = b""
    # Up to ten Spectrum characters, as in a tape header.
    name: bytes = b""
    # What follows the last whole line in a program that was damaged or protected.
    tail: bytes = b""

    @classmethod
    def from_bytes(
        cls, data: bytes, autostart: int | None = None, variables: bytes = b"", name: bytes = b""
    ) -> "Program":
        lines = []
        position = 0
        while position + 4 <= len(data):
            high, low, size = struct.unpack_from("<BBH", data, position)
            number, stored = high << 8 | low, data[position + 4 : position + 4 + size]
            if number >= LINE_NUMBER_LIMIT or len(stored) < size:
                break
            has_enter = stored.endswith(bytes([ENTER]))
            lines.append(Line(number, stored[:-1] if has_enter else stored, has_enter))
            position += 4 + size
        return cls(tuple(lines), autostart, variables, name, data[position:])

    def to_bytes(self) -> bytes:
        """The program area of memory, without the variables."""
        return b"".join(line.to_bytes() for line in self.lines) + self.tail
