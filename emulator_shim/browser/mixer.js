// Mixes a machine's beeper and sound chip into samples. It follows sound/mixer.py and sound/beeper.py.

import { ChipVoices } from "emulator_shim/browser/chip_voices.js";
import { DECAY, VOLUME } from "emulator_shim/sound/beeper.py";
import { CHANNEL_GAIN } from "emulator_shim/sound/mixer.py";

// Python's samples have 16 bits, and the browser's go from -1 to 1.
const FULL_SCALE = 32768;

/** Converts changes of level to samples. A sample is the mean level over its period, through a high-pass filter. */
class Resampler {
  #level = 0;
  // These are the T-state that has been reached in this frame, and the start of the sample that is not yet complete.
  #time = 0;
  #sampleStart = 0;
  // This is the integral of the level over that sample.
  #area = 0;
  // These are the filter's last input and output.
  #mean = 0;
  #output = 0;
  #samples = [];
  tstatesASample = 1;

  change(time, level) {
    while (this.#sampleStart + this.tstatesASample <= time) {
      this.#sampleStart += this.tstatesASample;
      const mean = (this.#area + this.#level * (this.#sampleStart - this.#time)) / this.tstatesASample;
      this.#output = DECAY * this.#output + mean - this.#mean;
      this.#samples.push(this.#output);
      this.#mean = mean;
      this.#area = 0;
      this.#time = this.#sampleStart;
    }
    this.#area += this.#level * (time - this.#time);
    this.#time = time;
    this.#level = level;
  }

  /** Ends a frame of so many T-states, and returns its samples. */
  endFrame(tstates) {
    this.change(tstates, this.#level);
    this.#time = 0;
    this.#sampleStart -= tstates;
    return this.#samples.splice(0);
  }
}

export class Mixer {
  #beeper = new Resampler();
  #chip = new Resampler();
  #voices = new ChipVoices();

  /** Returns the samples of the frame that has just ended. `sampleRate` may differ from frame to frame. */
  render(machine, sampleRate) {
    const { clock_rate, frame_tstates } = machine.model;
    this.#beeper.tstatesASample = clock_rate / sampleRate;
    this.#chip.tstatesASample = clock_rate / sampleRate;
    for (const { time, isOn } of machine.speakerChanges) this.#beeper.change(time, Number(isOn));
    if (machine.soundChip) this.#voices.play(machine.soundChip, frame_tstates, this.#chip);
    const beeper = this.#beeper.endFrame(frame_tstates);
    const chip = this.#chip.endFrame(frame_tstates);
    const samples = new Float32Array(beeper.length);
    for (let index = 0; index < samples.length; index++) {
      samples[index] = ((beeper[index] + CHANNEL_GAIN * chip[index]) * VOLUME) / FULL_SCALE;
    }
    return samples;
  }
}
