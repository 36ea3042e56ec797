// Mixes a machine's beeper and sound chip into samples. It follows sound/mixer.py and sound/beeper.py.

import { ChipVoices } from "emulator_shim/browser/chip_voices.js";
import { DECAY, VOLUME } from "emulator_shim/sound/beeper.py";
import { CHANNEL_GAIN } from "emulator_shim/sound/mixer.py";

// Python's samples have 16 bits, and the browser's go from -1 to 1.
const FULL_SCALE = 32768;
// A frame has fewer samples than this, even at 384 kHz.
const MOST_SAMPLES = 8192;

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
  #samples = new Float32Array(MOST_SAMPLES);
  #count = 0;
  tstatesASample = 1;

  change(time, level) {
    while (this.#sampleStart + this.tstatesASample <= time) {
      this.#sampleStart += this.tstatesASample;
      const mean = (this.#area + this.#level * (this.#sampleStart - this.#time)) / this.tstatesASample;
      this.#output = DECAY * this.#output + mean - this.#mean;
      this.#samples[this.#count++] = this.#output;
      this.#mean = mean;
      this.#area = 0;
      this.#time = this.#sampleStart;
    }
    this.#area += this.#level * (time - this.#time);
    this.#time = time;
    this.#level = level;
  }

  /** Ends a frame of so many T-states, and returns its samples. The next frame overwrites them. */
  endFrame(tstates) {
    this.change(tstates, this.#level);
    this.#time = 0;
    this.#sampleStart -= tstates;
    const samples = this.#samples.subarray(0, this.#count);
    this.#count = 0;
    return samples;
  }
}

export class Mixer {
  #beeper = new Resampler();
  #chip = new Resampler();
  #voices = new ChipVoices();

  /** Returns the samples of the frame that has just ended. They are valid until the next call. */
  render(machine, sampleRate) {
    const { clock_rate, frame_tstates } = machine.model;
    this.#beeper.tstatesASample = clock_rate / sampleRate;
    this.#chip.tstatesASample = clock_rate / sampleRate;
    for (const { time, isOn } of machine.speakerChanges) this.#beeper.change(time, Number(isOn));
    if (machine.soundChip) this.#voices.play(machine.soundChip, frame_tstates, this.#chip);
    const samples = this.#beeper.endFrame(frame_tstates);
    const chip = this.#chip.endFrame(frame_tstates);
    for (let index = 0; index < samples.length; index++) {
      samples[index] = ((samples[index] + CHANNEL_GAIN * chip[index]) * VOLUME) / FULL_SCALE;
    }
    return samples;
  }
}
