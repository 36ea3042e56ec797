// Plays each frame's samples straight after those of the frame before.

import { Mixer } from "emulator_shim/browser/mixer.js";
import { openOutput } from "tenliner/workbench/page/sound_output.js";

// In seconds. This much sound is kept queued, so that a late frame leaves no gap. The queue grows after every gap.
const SHORTEST_QUEUE = 0.08;
const LONGEST_QUEUE = 0.3;
const QUEUE_GROWTH = 1.5;
// The sound card's clock drifts from the one that times the frames. So a frame is stretched by this share for every
// second that the queue is too short, which steers the queue back. The change of pitch is too small to hear.
const STRETCH_A_SECOND = 0.05;

export class Speaker {
  #context = null;
  #volume = null;
  #output = null;
  #mixer = new Mixer();
  #wantedQueue = SHORTEST_QUEUE;
  // The next samples are to start at this sample of the context's clock. It is null after an intended silence.
  #next = null;
  #isMuted = false;
  // This counts the times that the queue has run dry.
  gaps = 0;

  /** Switches the sound on. A browser may put that off until this is called for a key or a tap. */
  open() {
    if (!this.#context) {
      this.#context = new AudioContext();
      this.#volume = new GainNode(this.#context, { gain: this.#isMuted ? 0 : 1 });
      this.#volume.connect(this.#context.destination);
      openOutput(this.#volume).then((output) => {
        this.#output = output;
      });
    }
    if (this.#context.state !== "running") this.#context.resume();
  }

  mute(isMuted) {
    this.#isMuted = isMuted;
    if (this.#volume) this.#volume.gain.value = isMuted ? 0 : 1;
  }

  /** Notes that no frames will come for a while, so that this does not count as a gap. */
  pause() {
    this.#next = null;
  }

  /** Queues the sound of the frame that has just ended. */
  play(machine) {
    const context = this.#context;
    if (!this.#output || context.state !== "running") return;
    const { sampleRate, currentTime } = context;
    if (this.#next !== null && this.#next / sampleRate < currentTime) {
      this.gaps += 1;
      this.#wantedQueue = Math.min(this.#wantedQueue * QUEUE_GROWTH, LONGEST_QUEUE);
      this.#next = null;
    }
    this.#next ??= Math.round((currentTime + this.#wantedQueue) * sampleRate);
    const shortfall = this.#wantedQueue - (this.#next / sampleRate - currentTime);
    const samples = this.#mixer.render(machine, sampleRate * (1 + STRETCH_A_SECOND * shortfall));
    // If the sound card has stalled, the queue is far too long, and sound is dropped until it has caught up.
    if (shortfall < -LONGEST_QUEUE) return;
    this.#output(this.#next, samples);
    this.#next += samples.length;
  }
}
