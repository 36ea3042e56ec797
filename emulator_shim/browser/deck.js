// A tape deck that loads and saves instantly. It follows machine/deck.py, which explains the ROM's registers.

import { REPORT_TAPE_ERROR } from "emulator_shim/addresses.py";
import { CARRY, D, F, INTERRUPTS_ON, IX_HIGH, OTHER_A, OTHER_F, PC } from "emulator_shim/machine/processor.py";

function checksum(bytes) {
  return bytes.reduce((sum, byte) => sum ^ byte, 0);
}

export class Deck {
  /** `tape` is the content of a .tap, and `position` the number of blocks that have been played. */
  constructor(processor, tape, position) {
    this.processor = processor;
    this.blocks = [];
    for (let start = 0; start < tape.length; ) {
      const end = start + 2 + tape[start] + 256 * tape[start + 1];
      if (end > start + 2) this.blocks.push(tape.subarray(start + 2, end));
      start = end;
    }
    this.position = position;
    // This counts the blocks that have gone by since data was last loaded.
    this.passedOver = 0;
  }

  /** Does the work of the ROM's LD-BYTES. */
  load() {
    const { processor, blocks } = this;
    const { registers, memory } = processor;
    if (this.passedOver >= 2 * blocks.length) {
      this.passedOver = 0;
      registers[PC] = REPORT_TAPE_ERROR;
      registers[INTERRUPTS_ON] = 1;
      return;
    }
    const block = blocks[this.position % blocks.length];
    this.position = (this.position % blocks.length) + 1;
    const address = processor.pair(IX_HIGH);
    const size = processor.pair(D);
    const isWanted = block[0] === registers[OTHER_A];
    const content = isWanted ? block.subarray(1, 1 + size) : [];
    let succeeds = isWanted && block.length >= size + 2 && checksum(block.subarray(0, size + 2)) === 0;
    for (const [offset, byte] of content.entries()) {
      const target = (address + offset) & 0xffff;
      if (registers[OTHER_F] & CARRY) memory.write(target, byte);
      else succeeds &&= memory.read(target) === byte;
    }
    this.passedOver = isWanted && block[0] ? 0 : this.passedOver + 1;
    processor.setPair(IX_HIGH, address + content.length);
    processor.setPair(D, size - content.length);
    registers[F] = succeeds ? CARRY : 0;
    processor.returnFromCall();
  }

  /** Does the work of the ROM's SA-BYTES. */
  save() {
    const { processor } = this;
    const address = processor.pair(IX_HIGH) + 1;
    const readByte = (_, offset) => processor.memory.read((address + offset) & 0xffff);
    const flagged = [processor.registers[OTHER_A], ...Array.from({ length: processor.pair(D) - 1 }, readByte)];
    this.blocks.push(Uint8Array.from([...flagged, checksum(flagged)]));
    processor.returnFromCall();
  }
}
