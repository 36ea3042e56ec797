// The keyboard and the joystick. Presses are queued, and a tap stays down until the program has noticed it.
// This follows input/keyboard.py, which explains the rules. A chord is an array of key names, with the main key last.

import {
  BEFORE_REPEAT,
  GAP,
  GAP_FOR_SAME_KEY,
  HOLD_AFTER_READ,
  HOLD_AFTER_TAKEN,
  NO_KEYS,
  TAP_TIMEOUT,
} from "emulator_shim/input/keyboard.py";
import { BREAK, CAPS, JOYSTICK, POSITIONS, SYMBOL } from "emulator_shim/input/keys.py";

export function isJoystickPort(port) {
  return (port & 0x21) === 1;
}

function rowBits(port, keys) {
  let bits = NO_KEYS;
  for (const key of keys) {
    if (!(key in POSITIONS)) continue;
    const [row, bit] = POSITIONS[key];
    if (!(port & (0x100 << row))) bits &= ~(1 << bit);
  }
  return bits;
}

function joystickBits(keys) {
  return keys.reduce((bits, key) => bits | (JOYSTICK[key] ?? 0), 0);
}

/** One press of a chord. `holder` identifies whatever holds the chord down, and is null once it is released. */
class Stroke {
  constructor(chord, holder) {
    this.chord = chord;
    this.holder = holder;
    this.mainKey = chord.at(-1);
    this.isBreak = chord.join() === BREAK.join();
    this.age = 0;
    this.scans = 0;
    this.readAt = null;
    this.takenAt = null;
    this.seen = new Set();
  }

  noteRead() {
    this.readAt ??= this.age;
  }

  /** Notes an IN. A chord counts as read once all its keys have been seen, or one of them has been seen twice. */
  see(port) {
    const unshifted = this.chord.filter((key) => key !== CAPS && key !== SYMBOL);
    const keys = unshifted.length ? unshifted : [this.mainKey];
    const visible = keys.filter((key) => (isJoystickPort(port) ? key in JOYSTICK : rowBits(port, [key]) !== NO_KEYS));
    const isSeenTwice = visible.some((key) => this.seen.has(key));
    for (const key of visible) this.seen.add(key);
    if (isSeenTwice || this.seen.size === keys.length) this.noteRead();
  }

  isOver(othersWait) {
    if (this.holder !== null) return false;
    if (this.readAt !== null) return this.age >= this.readAt + HOLD_AFTER_READ;
    if (this.takenAt !== null) return this.age >= this.takenAt + (othersWait ? HOLD_AFTER_READ : HOLD_AFTER_TAKEN);
    return this.age >= TAP_TIMEOUT;
  }
}

export class Keyboard {
  frame = 0;
  joystickWasRead = false;
  // These shift keys are held down on their own, and not as part of a chord.
  shifts = [];
  #waiting = [];
  #down = [];
  #releasedAt = {};
  #lastRelease = -GAP;
  // The interrupt may break into a scan by INKEY$, so the two scans keep their keys apart.
  #scanned = { interrupt: [], program: [] };

  /** Holds a chord until `release(holder)`, or taps it if there is no holder. */
  press(chord, holder = null) {
    const stroke = new Stroke(chord, holder);
    if (stroke.isBreak) {
      this.#waiting = [];
      this.#down = [stroke];
    } else {
      this.#waiting.push(stroke);
    }
  }

  release(holder) {
    for (const stroke of [...this.#down, ...this.#waiting]) {
      if (stroke.holder === holder) stroke.holder = null;
    }
  }

  releaseAll() {
    this.shifts = [];
    for (const stroke of [...this.#down, ...this.#waiting]) stroke.holder = null;
  }

  /** The latest stroke that is down and has a key that the ROM can see, which a joystick is not. */
  get #newest() {
    return this.#down.findLast((stroke) => stroke.chord.some((key) => key in POSITIONS));
  }

  get hasUnnoticedTap() {
    const stroke = this.#newest;
    return stroke?.holder === null && stroke.readAt === null && stroke.takenAt === null;
  }

  lastKeyWasRead() {
    if (this.#newest?.scans) this.#newest.noteRead();
  }

  /** Ages, releases and starts strokes. `newKeyIsUnread` is the ROM's flag, which PAUSE and the editor clear. */
  endFrame(newKeyIsUnread) {
    this.frame += 1;
    for (const stroke of this.#down) {
      stroke.age += 1;
      if (stroke.scans && !newKeyIsUnread) stroke.takenAt ??= stroke.age;
      if (stroke.isOver(this.#waiting.length > 0)) {
        this.#down = this.#down.filter((other) => other !== stroke);
        this.#releasedAt[stroke.mainKey] = this.frame;
        this.#lastRelease = this.frame;
      }
    }
    if (this.#waiting.length && this.#mayStart(this.#waiting[0].mainKey)) this.#down.push(this.#waiting.shift());
  }

  /** Answers one IN of the ROM's key scan, which sees only the newest chord. */
  scan(port, byInterrupt) {
    const scanner = byInterrupt ? "interrupt" : "program";
    if (port === 0xfefe) {
      const stroke = this.#newest;
      const wouldRepeat = byInterrupt && stroke?.holder === null && stroke.scans >= BEFORE_REPEAT;
      this.#scanned[scanner] = wouldRepeat ? [] : (stroke?.chord ?? this.shifts);
      if (stroke && byInterrupt) stroke.scans += 1;
      else stroke?.noteRead();
    }
    return rowBits(port, this.#scanned[scanner]);
  }

  /** Answers any other IN of the keyboard, which sees all the keys that are down. */
  read(port, isBreakCheck) {
    for (const stroke of this.#down) {
      if (!isBreakCheck) stroke.see(port);
      else if (stroke.isBreak) stroke.noteRead();
    }
    const keys = this.#down.flatMap((stroke) => stroke.chord);
    return rowBits(port, keys.includes(SYMBOL) ? keys : [...keys, ...this.shifts]);
  }

  readJoystick(port) {
    this.joystickWasRead = true;
    for (const stroke of this.#down) stroke.see(port);
    return joystickBits(this.#down.flatMap((stroke) => stroke.chord));
  }

  #mayStart(key) {
    if (this.#down.some((stroke) => stroke.holder === null || stroke.mainKey === key)) return false;
    if (key in this.#releasedAt && this.frame < this.#releasedAt[key] + GAP_FOR_SAME_KEY) return false;
    return this.frame >= this.#lastRelease + GAP;
  }
}
