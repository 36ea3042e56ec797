// Hands samples to the browser, each batch to start at a given sample of the audio clock.

const INAUDIBLE = 1 / 32768;

function isSilent(samples) {
  return samples.every((sample) => Math.abs(sample) < INAUDIBLE);
}

/** This runs in the audio thread, from its source text. It plays a ring of samples, and wipes what it has played. */
function defineRingPlayer() {
  const ring = new Float32Array(1 << 17);

  class RingPlayer extends globalThis.AudioWorkletProcessor {
    constructor() {
      super();
      this.port.onmessage = ({ data: { start, length, samples } }) => {
        // A sample that comes too late would be heard a whole turn of the ring later.
        for (let index = Math.max(0, globalThis.currentFrame - start); index < length; index++) {
          ring[(start + index) % ring.length] = samples[index];
        }
        this.port.postMessage(samples, [samples.buffer]);
      };
    }

    process(_inputs, [[output]]) {
      const start = globalThis.currentFrame;
      for (let index = 0; index < output.length; index++) {
        const place = (start + index) % ring.length;
        output[index] = ring[place];
        ring[place] = 0;
      }
      return true;
    }
  }

  globalThis.registerProcessor("ring-player", RingPlayer);
}

/** Returns a function that takes a start and some samples, and plays those into the node `target`. */
export async function openOutput(target) {
  const { context } = target;
  try {
    await context.audioWorklet.addModule(`data:text/javascript,${encodeURIComponent(`(${defineRingPlayer})()`)}`);
  } catch {
    // A page that comes by plain HTTP gets no worklet. A node for each batch works too, but browsers free those late.
    return (start, samples) => {
      if (isSilent(samples)) return;
      const buffer = new AudioBuffer({ length: samples.length, sampleRate: context.sampleRate });
      buffer.copyToChannel(samples, 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(target);
      source.onended = () => source.disconnect();
      source.start(start / context.sampleRate);
    };
  }
  const node = new AudioWorkletNode(context, "ring-player", { numberOfInputs: 0, outputChannelCount: [1] });
  node.connect(target);
  // The worklet sends each array back to be used again. Otherwise tens of megabytes of garbage would pile up.
  const spareArrays = [];
  node.port.onmessage = ({ data }) => spareArrays.push(data);
  return (start, batch) => {
    // The ring is silent already.
    if (isSilent(batch)) return;
    const spare = spareArrays.pop();
    const samples = spare?.length >= batch.length ? spare : new Float32Array(2 * batch.length);
    samples.set(batch);
    node.port.postMessage({ start, length: batch.length, samples }, [samples.buffer]);
  };
}
