"""Captures a machine that is about to run its program, for the JavaScript machine to go on from."""

import base64
import zlib
from typing import Any

from emulator_shim.addresses import DISPLAY, PEEKED, ROM_0
from emulator_shim.browser.z80 import contention_delays, z80_script, z80_settings
from emulator_shim.machine.processor import TIME
from emulator_shim.machine.rom import blank_image
from emulator_shim.machine.spectrum import Machine


def start_state(machine: Machine, tape: bytes) -> dict[str, Any]:
    """Returns the state as a value for JSON, which `spectrum.js` reads.

    `tape` is a .tap of the blocks in the machine's deck. The page's deck plays it, and the page offers it for saving.
    """
    model = machine.model
    registers = list(machine.processor.registers)
    registers[TIME] %= model.frame_tstates
    chip = machine.sound_chip
    return {
        "model": model._asdict(),
        "z80": z80_settings(model),
        "registers": registers,
        "border": machine.border_changes[-1][1],
        "speaker": machine.speaker_changes[-1][1],
        "soundChip": chip and {"registers": list(chip.registers), "selected": chip.selected},
        "tapePosition": machine.deck.state.position,
        "watchesLastKey": machine.processor.has_trap(PEEKED),
        "compressed": {
            "image": _compressed(_image_without_traps(machine)),
            "delays": _compressed(contention_delays(model)),
            "tape": _compressed(tape),
            "z80Script": _compressed(z80_script().encode()),
        },
    }


def _image_without_traps(machine: Machine) -> bytes:
    """Returns the memory with its ROMs as they were made. A trap of the Python machine overwrites an instruction."""
    image = bytearray(machine.processor.image())
    blank = blank_image(machine.model.is_128k)
    for start in (0, ROM_0):
        image[start : start + DISPLAY] = blank[start : start + DISPLAY]
    return bytes(image)


def _compressed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()
