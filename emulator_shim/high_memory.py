"""What a snapshot holds besides its program: graphics, fonts and machine code."""

from typing import TYPE_CHECKING

from emulator_shim import addresses as at
from emulator_shim.rom import glyph

if TYPE_CHECKING:
    from emulator_shim.processor import Processor

_END = 0x10000
# What the two stacks have left behind lies within this of their ends.
_LITTER = 1024
_LETTERS = b"".join(map(glyph, "ABCDEFGHIJKLMNOPQRSTU"))


def _word(image: bytes, address: int) -> int:
    return int.from_bytes(image[address : address + 2], "little")


def holds_more(image: bytes) -> bool:
    """Whether these 64K have anything in them that loading the program does not bring back."""
    top, udg = _word(image, at.RAMTOP), _word(image, at.UDG)
    spare = image[_word(image, at.STKEND) + _LITTER : max(0, top - _LITTER)] + image[top + 1 : _END - len(_LETTERS)]
    return any(spare) or image[udg : udg + len(_LETTERS)] != _LETTERS or _word(image, at.CHARS) != at.FONT - 256


def restore(processor: "Processor", image: bytes) -> None:
    """For a program that has been loaded and is about to start. Its stack moves to below the image's RAMTOP."""
    # Listing a snapshot needs no simulator.
    from emulator_shim.processor import SP

    memory, registers = processor.memory, processor.registers
    stack, free = bytes(memory[registers[SP] : processor.word(at.RAMTOP) + 1]), processor.word(at.STKEND)
    shift = _word(image, at.RAMTOP) - processor.word(at.RAMTOP)
    if registers[SP] + shift <= free:
        return
    memory[free:_END] = image[free:_END]
    if not processor.paged:
        memory[at.PRINTER_BUFFER : at.SYSTEM_VARIABLES] = image[at.PRINTER_BUFFER : at.SYSTEM_VARIABLES]
    registers[SP] += shift
    memory[registers[SP] : registers[SP] + len(stack)] = stack
    processor.set_word(at.ERR_SP, processor.word(at.ERR_SP) + shift)
    for variable in (at.RAMTOP, at.UDG, at.CHARS):
        processor.set_word(variable, _word(image, variable))
