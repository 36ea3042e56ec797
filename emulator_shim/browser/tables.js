// Helpers for the translated Z80, mostly to build its look-up tables.
// A table is one flat array, in which each index takes a byte.

/** Returns the numbers that Python's `range` gives. */
function range(start, stop, step = 1) {
  const numbers = [];
  for (let number = start; number !== stop; number += step) numbers.push(number);
  return numbers;
}

function countBits(number) {
  return number ? (number & 1) + countBits(number >> 1) : 0;
}

/** Makes a table of numbers, or of tables. A negative number is an offset to an address, so it may wrap round. */
function flatten(rows) {
  if (!ArrayBuffer.isView(rows[0])) return new Uint16Array(rows);
  const stride = rows[0].length <= 0x100 ? 0x100 : 0x10000;
  const table = new Uint16Array(rows.length * stride);
  for (const [index, row] of rows.entries()) table.set(row, index * stride);
  return table;
}

/** Returns the part of a table that has this first index. */
function subtable(table, index) {
  const stride = table.length <= 0x10000 ? 0x100 : 0x10000;
  return table.subarray(index * stride, (index + 1) * stride);
}

// This has an array of every length, for the list of an instruction's accesses to memory. Chromium puts off
// its full collections for many minutes if a page allocates fast.
const SCRATCH = range(0, 16).map((length) => range(0, length));

export const Z80_HELPERS = { range, countBits, flatten, subtable, SCRATCH };
