"""The 128K's memory: two ROMs and eight banks of RAM, presented as the 64K that a BASIC program sees.

An image is all of a machine's memory as one `bytes`. It starts with the 64K of a 48K Spectrum: the second ROM and banks
5, 2 and 0. A 128K's image goes on with the first ROM, at ROM_0, then the other banks, and ends in one byte for the last
value that was written to the paging port.
"""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from emulator_shim.addresses import ROM_0, SYSTEM_VARIABLES

BANK_SIZE = 0x4000
PAGING_PORT = 0x7FFD
PAGING_PORT_MASK = 0x8002
# These are the bits of the paging port.
BANK_BITS = 0x07
SECOND_SCREEN = 0x08
SECOND_ROM = 0x10
LOCKED = 0x20
# This is the stack pointer's index among the simulator's registers.
_SP = 12
_FIRST_BANKS = (5, 2, 0)
_OTHER_BANKS = (1, 3, 4, 6, 7)


def in_image_order(roms: Sequence[Any], banks: Sequence[Any]) -> list[Any]:
    return [roms[1], *(banks[bank] for bank in _FIRST_BANKS), roms[0], *(banks[bank] for bank in _OTHER_BANKS)]


def bank_start(bank: int) -> int:
    """Returns where a bank of RAM starts in an image."""
    return BANK_SIZE * in_image_order([None, None], range(8)).index(bank)


BANK_STARTS = tuple(map(bank_start, range(8)))


class PagedMemory:
    """A view of the 128K's memory that is indexed like a bytearray, and goes on past 64K like an image.

    The ROM at address 0 is always the second. The top bank is the one that is paged in, unless the editor or the RAM
    disk has paged it in for its own use. Those two can be recognised because they first move the stack to the printer
    buffer.
    """

    def __init__(self, memory: Any, registers: Sequence[int], paging: int) -> None:
        self.paging = paging
        self.pages: list[bytearray] = in_image_order(memory.roms, memory.banks)
        self._banks = memory.banks
        self._registers = registers

    @property
    def screen(self) -> bytearray:
        bank: bytearray = self._banks[7 if self.paging & SECOND_SCREEN else 5]
        return bank

    def image(self) -> bytes:
        return b"".join(self.pages) + bytes([self.paging])

    def _page(self, index: int) -> bytearray:
        if index == len(_FIRST_BANKS) and self._registers[_SP] >= SYSTEM_VARIABLES:
            bank: bytearray = self._banks[self.paging & BANK_BITS]
            return bank
        return self.pages[index]

    def _pieces(self, span: slice) -> Iterator[tuple[bytearray, slice]]:
        """Splits a slice of addresses into slices of pages."""
        start = span.start or 0
        limit = ROM_0 if start < ROM_0 else ROM_0 + BANK_SIZE
        stop = min(ROM_0 if span.stop is None else span.stop, limit)
        for index in range(start // BANK_SIZE, (stop + BANK_SIZE - 1) // BANK_SIZE):
            base = index * BANK_SIZE
            yield self._page(index), slice(max(start - base, 0), min(stop - base, BANK_SIZE), span.step)

    @overload
    def __getitem__(self, where: int) -> int: ...

    @overload
    def __getitem__(self, where: slice) -> bytes: ...

    def __getitem__(self, where: int | slice) -> int | bytes:
        if isinstance(where, int):
            return self._page(where // BANK_SIZE)[where % BANK_SIZE]
        return b"".join(page[part] for page, part in self._pieces(where))

    def __setitem__(self, where: int | slice, value: Any) -> None:
        if isinstance(where, int):
            self._page(where // BANK_SIZE)[where % BANK_SIZE] = value
            return
        for page, part in self._pieces(where):
            size = part.stop - part.start
            page[part] = value[:size]
            value = value[size:]
