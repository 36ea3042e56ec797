// Computes the output level of the sound chip: three square waves, noise and an envelope.
// It follows sound/chip_voices.py.

import { ENVELOPE_PERIOD, ENVELOPE_SHAPE, MIXER, NOISE_PERIOD, VOLUMES } from "emulator_shim/machine/sound_chip.py";
import {
  ALTERNATE,
  ATTACK,
  CHANNELS,
  CONTINUE,
  FROM_ENVELOPE,
  HOLD,
  LEVELS,
  STEPS,
  TSTATES_A_TICK,
} from "emulator_shim/sound/chip_voices.py";

/** A counter that divides the chip's clock. `ticks` have passed in this period, and `count` periods have ended. */
class Divider {
  ticks = 0;
  count = 0;

  /** Advances by one tick, and tells whether a period has ended. */
  tick(period) {
    this.ticks += 1;
    if (this.ticks < period) return false;
    this.ticks = 0;
    this.count += 1;
    return true;
  }
}

function periodAt(registers, register) {
  return registers[register] + 256 * registers[register + 1] || 1;
}

/** Returns the volume that an envelope has after this number of steps. */
function envelopeVolume(shape, steps) {
  const sweep = Math.floor(steps / STEPS);
  const attacks = Boolean(shape & ATTACK);
  const alternates = Boolean(shape & ALTERNATE);
  const repeats = shape & CONTINUE && !(shape & HOLD);
  if (sweep > 0 && !repeats) return shape & CONTINUE && attacks !== alternates ? STEPS - 1 : 0;
  const rises = attacks !== (alternates && sweep % 2 === 1);
  return rises ? steps % STEPS : STEPS - 1 - (steps % STEPS);
}

export class ChipVoices {
  #tones = Array.from({ length: CHANNELS }, () => new Divider());
  #noise = new Divider();
  #envelope = new Divider();
  // The noise is the lowest bit of this 17-bit shift register.
  #noiseBits = 1;
  // The next tick comes at this T-state of the coming frame.
  #phase = 0;
  // This is the sum of the channels. As a return value it would be allocated anew at every tick.
  #level = 0;

  /** Gives one frame's output to a Resampler, from the chip's log of that frame. A channel adds at most 1. */
  play(chip, tstates, resampler) {
    const registers = chip.before.slice();
    let written = 0;
    let time = this.#phase;
    for (; time < tstates; time += TSTATES_A_TICK) {
      while (written < chip.writes.length && chip.writes[written].time <= time) {
        this.#write(registers, chip.writes[written++]);
      }
      this.#tick(registers);
      resampler.change(time, this.#level);
    }
    for (const write of chip.writes.slice(written)) this.#write(registers, write);
    this.#phase = time - tstates;
  }

  #write(registers, { register, value }) {
    registers[register] = value;
    if (register === ENVELOPE_SHAPE) this.#envelope = new Divider();
  }

  /** Advances the generators by one tick, and adds up the channels. */
  #tick(registers) {
    this.#envelope.tick(2 * periodAt(registers, ENVELOPE_PERIOD));
    if (this.#noise.tick(2 * (registers[NOISE_PERIOD] || 1))) {
      const bits = this.#noiseBits;
      this.#noiseBits = (bits >> 1) | (((bits ^ (bits >> 3)) & 1) << 16);
    }
    let level = 0;
    for (let channel = 0; channel < CHANNELS; channel++) {
      const volume = registers[VOLUMES + channel];
      if (!volume) continue;
      const tone = this.#tones[channel];
      tone.tick(periodAt(registers, 2 * channel));
      // A source that is switched off counts as high.
      const switchedOff = registers[MIXER] >> channel;
      if (!((tone.count | switchedOff) & (this.#noiseBits | (switchedOff >> CHANNELS)) & 1)) continue;
      level +=
        LEVELS[volume & FROM_ENVELOPE ? envelopeVolume(registers[ENVELOPE_SHAPE], this.#envelope.count) : volume];
    }
    this.#level = level;
  }
}
