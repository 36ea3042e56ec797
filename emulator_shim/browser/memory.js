// The memory of either model, laid out as the image that machine/paging.py describes.

import { DISPLAY, ROM_0 } from "emulator_shim/addresses.py";
import { BANK_BITS, BANK_SIZE, BANK_STARTS, SECOND_ROM, SECOND_SCREEN } from "emulator_shim/machine/paging.py";

export class Memory {
  constructor(size) {
    this.image = new Uint8Array(size);
    // For each quarter of the address space, this is added to an address to give its place in the image.
    this.offsets = new Int32Array(4);
    // This is the last value of the paging port, under the name that the Z80 uses.
    this.o7ffd = 0;
  }

  restore(image) {
    this.image.set(image);
    if (image.length > ROM_0) this.page(image.at(-1));
  }

  page(value) {
    this.o7ffd = value;
    this.offsets[0] = value & SECOND_ROM ? 0 : ROM_0;
    this.offsets[3] = BANK_STARTS[value & BANK_BITS] - 3 * BANK_SIZE;
  }

  /** Returns an address's place in the image. The addresses of the 128K's first ROM have ROM_0 added. */
  place(address) {
    return address + this.offsets[address >> 14];
  }

  read(address) {
    return this.image[this.place(address)];
  }

  write(address, value) {
    if (address >= DISPLAY) this.image[this.place(address)] = value;
  }

  word(address) {
    return this.read(address) | (this.read((address + 1) & 0xffff) << 8);
  }

  get display() {
    return this.image.subarray(BANK_STARTS[this.o7ffd & SECOND_SCREEN ? 7 : 5]);
  }
}
