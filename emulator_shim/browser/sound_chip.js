// The 128K's sound chip as the processor sees it. It follows machine/sound_chip.py.

import {
  DATA_PORT,
  ENVELOPE_SHAPE,
  MIXER,
  PORT_MASK,
  PORT_PINS,
  REGISTER_MASKS,
  SELECT_PORT,
} from "emulator_shim/machine/sound_chip.py";

export class SoundChip {
  constructor({ registers, selected }) {
    this.registers = Uint8Array.from(registers);
    this.selected = selected;
    this.beginFrame();
  }

  /** Starts a new log: `before` has the registers at the frame's start, and `writes` the audible changes since. */
  beginFrame() {
    this.before = this.registers.slice();
    this.writes = [];
  }

  read(port) {
    if ((port & PORT_MASK) !== SELECT_PORT || this.selected >= REGISTER_MASKS.length) return 0xff;
    const value = this.registers[this.selected];
    if (!(this.selected in PORT_PINS)) return value;
    const [outputBit, pins] = PORT_PINS[this.selected];
    return this.registers[MIXER] & outputBit ? pins & value : pins;
  }

  write(port, byte, time) {
    const register = this.selected;
    if ((port & PORT_MASK) === SELECT_PORT) {
      this.selected = byte;
    } else if ((port & PORT_MASK) === DATA_PORT && register < REGISTER_MASKS.length) {
      const value = byte & REGISTER_MASKS[register];
      if (value !== this.registers[register] || register === ENVELOPE_SHAPE) {
        this.writes.push({ time, register, value });
      }
      this.registers[register] = value;
    }
  }
}
