// Converts display memory to pixels. It follows machine/screen.py.

import {
  BITMAP_SIZE,
  BORDER_HEIGHT,
  BORDER_WIDTH,
  COLUMNS,
  FLASH_FRAMES,
  HEIGHT,
  LINE_ORDER,
  PALETTE,
  WIDTH,
} from "emulator_shim/machine/screen.py";

// These are the colours as the 32-bit pixels of an ImageData.
const PIXEL_VALUES = new Int32Array(Uint8Array.from(PALETTE.flatMap((colour) => [...colour, 0xff])).buffer);

/** Draws the frame that has just ended into `pixels`, which has HEIGHT rows of WIDTH. */
export function render(machine, pixels) {
  const { borderChanges, model } = machine;
  const { display } = machine.memory;
  const flashMask = Math.floor(machine.frame / FLASH_FRAMES) % 2 ? 0xff : 0;
  let change = 0;
  for (let y = 0; y < HEIGHT; y++) {
    const line = y - BORDER_HEIGHT;
    const beamTime = model.first_row + line * model.row_tstates;
    while (change + 1 < borderChanges.length && borderChanges[change + 1].time <= beamTime) change++;
    pixels.fill(PIXEL_VALUES[borderChanges[change].colour], y * WIDTH, (y + 1) * WIDTH);
    if (line >= 0 && line < LINE_ORDER.length) renderLine(display, line, flashMask, pixels, y * WIDTH + BORDER_WIDTH);
  }
}

function renderLine(display, line, flashMask, pixels, start) {
  let position = start;
  for (let column = 0; column < COLUMNS; column++) {
    const attribute = display[BITMAP_SIZE + (line >> 3) * COLUMNS + column];
    const bright = (attribute >> 3) & 8;
    const ink = PIXEL_VALUES[(attribute & 7) | bright];
    const paper = PIXEL_VALUES[((attribute >> 3) & 7) | bright];
    const bits = display[LINE_ORDER[line] * COLUMNS + column] ^ (attribute & 0x80 ? flashMask : 0);
    for (let bit = 0x80; bit; bit >>= 1) pixels[position++] = bits & bit ? ink : paper;
  }
}
