// The whole Spectrum, without a host. It follows machine/spectrum.py.

import {
  AFTER_KEY_SCAN_FOR_LAST_K,
  BREAK_CHECK_READS,
  FLAGS,
  FLAGX,
  FRAMES,
  INPUT_FLAG,
  KEY_SCAN_READ,
  KSTATE_4,
  LAST_K,
  LD_BYTES_FIRST_IN,
  NEW_KEY_DISCARDED,
  NEW_KEY_FLAG,
  NEW_KEY_KEPT,
  NUMBER_INPUT_FLAG,
  PEEKED,
  SA_BYTES_FIRST_OUT,
} from "emulator_shim/addresses.py";
import { Deck } from "emulator_shim/browser/deck.js";
import { isJoystickPort, Keyboard } from "emulator_shim/browser/keyboard.js";
import { installZ80, Processor } from "emulator_shim/browser/processor.js";
import { SoundChip } from "emulator_shim/browser/sound_chip.js";
import { LOCKED, PAGING_PORT_MASK } from "emulator_shim/machine/paging.py";
import { B, INTERRUPTS_ON, PC, SP, TIME } from "emulator_shim/machine/processor.py";
import { SPEAKER_BIT } from "emulator_shim/machine/spectrum.py";

/** Returns a machine in the state that start_state.py has captured, with FRAMES set to `seed`. */
export async function startMachine({ compressed, ...state }, seed) {
  for (const [name, text] of Object.entries(compressed)) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
    state[name] = new Uint8Array(await new Response(stream).arrayBuffer());
  }
  installZ80(state.z80Script);
  return new Machine(state, seed);
}

class Machine {
  constructor(state, seed) {
    this.state = state;
    this.model = state.model;
    this.processor = new Processor(state, this);
    this.registers = this.processor.registers;
    this.memory = this.processor.memory;
    for (const place of [LD_BYTES_FIRST_IN, SA_BYTES_FIRST_OUT, NEW_KEY_DISCARDED]) this.processor.stops[place] = 1;
    this.processor.stops[PEEKED] = state.watchesLastKey;
    this.restart(seed);
  }

  /** Goes back to the start state, with FRAMES set to `seed`. */
  restart(seed) {
    const { state } = this;
    this.memory.restore(state.image);
    this.memory.image.set([seed, seed >> 8, seed >> 16], FRAMES);
    // The time register counts from the start of the present frame, so it cannot overflow.
    this.registers.set(state.registers);
    this.frame = 0;
    this.keyboard = new Keyboard();
    this.deck = new Deck(this.processor, state.tape, state.tapePosition);
    this.soundChip = state.soundChip && new SoundChip(state.soundChip);
    // These have the state at the start of the last frame, and then every change in that frame.
    this.borderChanges = [{ time: 0, colour: state.border }];
    this.speakerChanges = [{ time: 0, isOn: state.speaker }];
  }

  /** The time since the program started. */
  get tstates() {
    return this.frame * this.model.frame_tstates + this.registers[TIME];
  }

  /** Whether an INPUT is waiting for a string. */
  get wantsText() {
    return (this.memory.read(FLAGX) & (INPUT_FLAG | NUMBER_INPUT_FLAG)) === INPUT_FLAG;
  }

  runFrame() {
    const { processor, registers } = this;
    const end = this.model.frame_tstates;
    this.borderChanges = [{ time: 0, colour: this.borderChanges.at(-1).colour }];
    this.speakerChanges = [{ time: 0, isOn: this.speakerChanges.at(-1).isOn }];
    this.soundChip?.beginFrame();
    while (registers[TIME] < end) {
      this.#handleTrap();
      processor.run(end);
      // CLS and INPUT forget the last key, but a tap is to stay until it is noticed.
      if (processor.place === NEW_KEY_DISCARDED && this.keyboard.hasUnnoticedTap) registers[PC] = NEW_KEY_KEPT;
    }
    registers[TIME] -= end;
    this.frame += 1;
    this.keyboard.endFrame(Boolean(this.memory.read(FLAGS) & NEW_KEY_FLAG));
  }

  #handleTrap() {
    const { place } = this.processor;
    if (place === LD_BYTES_FIRST_IN) {
      this.deck.load();
    } else if (place === SA_BYTES_FIRST_OUT) {
      this.deck.save();
    } else if (place === PEEKED && this.state.watchesLastKey && [LAST_K, KSTATE_4].includes(this.processor.pair(B))) {
      this.keyboard.lastKeyWasRead();
    }
  }

  /** Answers an IN from the joystick, the sound chip or the keyboard. */
  read(port) {
    if (isJoystickPort(port)) return this.keyboard.readJoystick(port);
    if (port & 1) return this.soundChip?.read(port) ?? 0xff;
    const { place } = this.processor;
    let keys;
    if (place === KEY_SCAN_READ) {
      const isForLastK = this.memory.word(this.registers[SP]) === AFTER_KEY_SCAN_FOR_LAST_K;
      keys = this.keyboard.scan(port, isForLastK || !this.registers[INTERRUPTS_ON]);
    } else {
      keys = this.keyboard.read(port, BREAK_CHECK_READS.includes(place));
    }
    return keys | 0xa0 | (this.speakerChanges.at(-1).isOn << 6);
  }

  /** Passes an OUT to the paging, the sound chip, the border and the speaker. */
  write(port, value) {
    const time = this.registers[TIME];
    if (this.model.is_128k && !(port & PAGING_PORT_MASK) && !(this.memory.o7ffd & LOCKED)) this.memory.page(value);
    this.soundChip?.write(port, value, time);
    if (port & 1) return;
    const colour = value & 7;
    if (colour !== this.borderChanges.at(-1).colour) this.borderChanges.push({ time, colour });
    const isOn = Boolean(value & SPEAKER_BIT);
    if (isOn !== this.speakerChanges.at(-1).isOn) this.speakerChanges.push({ time, isOn });
  }
}
