"""The 128K's AY-3-8912 as the processor sees it: sixteen registers behind two ports."""

PORT_MASK = 0xC002
SELECT_PORT = 0xC000
DATA_PORT = 0x8000
# These are register numbers.
NOISE_PERIOD = 6
MIXER = 7
VOLUMES = 8
ENVELOPE_PERIOD = 11
ENVELOPE_SHAPE = 13
KEYPAD = 14
# A register keeps only these bits.
REGISTER_MASKS = bytes.fromhex("ff0f ff0f ff0f 1f ff 1f1f1f ffff 0f ffff")
# Two registers are I/O ports. These are the mixer's bit that makes a port an output, and the level of its pins. As in
# Fuse, no keypad is plugged in, and the serial line is ready.
PORT_PINS = {KEYPAD: (0x40, 0xBF), KEYPAD + 1: (0x80, 0xFF)}

# A write is its T-state in the frame, the register and the value.
Write = tuple[int, int, int]


class SoundChip:
    """The chip's registers. `before` has their values at the frame's start, and `writes` the audible changes since."""

    def __init__(self) -> None:
        self.registers = bytearray(len(REGISTER_MASKS))
        self.selected = 0
        self.before = bytes(self.registers)
        self.writes: list[Write] = []

    def begin_frame(self) -> None:
        if self.writes:
            self.before = bytes(self.registers)
            self.writes = []

    def read(self) -> int:
        if self.selected >= len(REGISTER_MASKS):
            return 0xFF
        value = self.registers[self.selected]
        if self.selected not in PORT_PINS:
            return value
        output_bit, pins = PORT_PINS[self.selected]
        return pins & value if self.registers[MIXER] & output_bit else pins

    def write(self, port: int, value: int, time: int) -> None:
        if port & PORT_MASK == SELECT_PORT:
            self.selected = value
        elif port & PORT_MASK == DATA_PORT and self.selected < len(REGISTER_MASKS):
            register = self.selected
            value &= REGISTER_MASKS[register]
            if register in PORT_PINS:
                self.registers[register] = value
            # Writing the shape starts the envelope again.
            elif value != self.registers[register] or register == ENVELOPE_SHAPE:
                self.registers[register] = value
                self.writes.append((time, register, value))
