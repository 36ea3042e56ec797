// Shows the Spectrum's picture in a canvas, with each of its pixels a whole number of the display's own.

import { render } from "emulator_shim/browser/screen.js";
import { BORDER_HEIGHT, BORDER_WIDTH, HEIGHT, WIDTH } from "emulator_shim/machine/screen.py";

// In the Spectrum's pixels. On a small display the border is cut down, as far as this, if that makes the rest larger.
const THINNEST_BORDER = 4;
// In CSS pixels for each of the Spectrum's. A picture of this scale keeps its whole border.
const COMFORTABLE_SCALE = 2;

export class Picture {
  #canvas;
  #context;
  #image = new ImageData(WIDTH, HEIGHT);
  #pixels = new Int32Array(this.#image.data.buffer);

  /** The canvas is kept as large as fits its parent. */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d", { alpha: false });
    this.#fit();
    new ResizeObserver(() => this.#fit()).observe(canvas.parentElement);
    // Zooming changes the size of the display's pixels, and perhaps not that of the parent.
    addEventListener("resize", () => this.#fit());
  }

  show(machine) {
    render(machine, this.#pixels);
    this.#paint();
  }

  #paint() {
    this.#context.putImageData(this.#image, (this.#canvas.width - WIDTH) / 2, (this.#canvas.height - HEIGHT) / 2);
  }

  #fit() {
    const canvas = this.#canvas;
    document.body.style.setProperty("--step", `${HEIGHT / devicePixelRatio}px`);
    const room = canvas.parentElement.getBoundingClientRect();
    const width = room.width * devicePixelRatio;
    const height = room.height * devicePixelRatio;
    const narrowest = WIDTH - 2 * (BORDER_WIDTH - THINNEST_BORDER);
    const lowest = HEIGHT - 2 * (BORDER_HEIGHT - THINNEST_BORDER);
    let scale = Math.floor(Math.min(width / WIDTH, height / HEIGHT));
    if (scale < COMFORTABLE_SCALE * devicePixelRatio) {
      const largest = Math.min(width / narrowest, height / lowest);
      scale = Math.floor(largest) || largest;
    }
    if (!scale) return;
    // The sizes are even, so that the border is cut alike on both sides.
    canvas.width = Math.min(WIDTH, Math.floor(width / scale) & ~1);
    canvas.height = Math.min(HEIGHT, Math.floor(height / scale) & ~1);
    canvas.style.width = `${(canvas.width * scale) / devicePixelRatio}px`;
    canvas.style.height = `${(canvas.height * scale) / devicePixelRatio}px`;
    this.#paint();
  }
}
