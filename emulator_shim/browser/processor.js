// The Z80 with its memory. The instructions are SkoolKit's, and this file adds the loop that runs them.

import { Memory } from "emulator_shim/browser/memory.js";
import { Z80_HELPERS } from "emulator_shim/browser/tables.js";
import { INTERRUPTS_ON, PC, SP, TIME } from "emulator_shim/machine/processor.py";

/** Runs the script that z80.py has made. It comes compressed, as it is larger than all the rest of the page. */
export function installZ80(bytes) {
  const script = document.createElement("script");
  script.text = new TextDecoder().decode(bytes);
  document.head.appendChild(script).remove();
}

export class Processor {
  /** `ports` has the methods `read(port)` and `write(port, value)`. */
  constructor(state, ports) {
    this.registers = new Int32Array(state.registers.length);
    this.memory = new Memory(state.image.length);
    const z80 = { ...state.z80, registers: this.registers, memory: this.memory };
    window.addZ80Methods(z80, state.delays, Z80_HELPERS);
    z80.contend = z80[`contend_${state.model.name}`];
    z80.io_contention = z80[`io_contention_${state.model.name}`];
    const read = (_registers, port) => ports.read(port);
    z80.in_a_n_tracer = read;
    z80.in_r_c_tracer = read;
    z80.ini_tracer = read;
    z80.out_tracer = (_registers, port, value) => ports.write(port, value);
    z80.create_opcodes();
    this.z80 = z80;
    // This is 1 at every place in the memory's image where `run` stops.
    this.stops = new Uint8Array(state.image.length);
  }

  /** The place in the memory's image of the next instruction. */
  get place() {
    return this.memory.place(this.registers[PC]);
  }

  /** Runs at least one instruction, and goes on up to a time in T-states, or up to one of the `stops`. */
  run(until) {
    const { registers, memory, stops, z80 } = this;
    const { opcodes, frame_duration, int_active } = z80;
    do {
      const address = registers[PC];
      opcodes[memory.read(address)]();
      if (registers[INTERRUPTS_ON] && registers[TIME] % frame_duration < int_active) {
        z80.accept_interrupt(registers, memory, address);
      }
    } while (registers[TIME] < until && !stops[memory.place(registers[PC])]);
  }

  /** Returns the value of a register pair, given the index of its high register. */
  pair(high) {
    return (this.registers[high] << 8) | this.registers[high + 1];
  }

  setPair(high, value) {
    this.registers[high] = (value >> 8) & 0xff;
    this.registers[high + 1] = value & 0xff;
  }

  returnFromCall() {
    this.registers[PC] = this.memory.word(this.registers[SP]);
    this.registers[SP] = (this.registers[SP] + 2) & 0xffff;
  }
}
