// Turns the browser's key events into the Spectrum's keys. A symbol is mapped by its character, not by its position.

import { CAPS, SYMBOL } from "emulator_shim/input/keys.py";
import { CHORDS } from "tenliner/workbench/page/buttons.py";

const KEY_NAMES = {
  " ": "SPACE",
  Enter: "ENTER",
  Backspace: "DELETE",
  Delete: "DELETE",
  ArrowLeft: "LEFT",
  ArrowRight: "RIGHT",
  ArrowUp: "UP",
  ArrowDown: "DOWN",
  Pause: "BREAK",
  Tab: "EXTEND",
  Home: "EDIT",
  Insert: "GRAPHICS",
};
const AS_A_JOYSTICK = {
  ArrowLeft: ["JOY_LEFT"],
  ArrowRight: ["JOY_RIGHT"],
  ArrowUp: ["JOY_UP"],
  ArrowDown: ["JOY_DOWN"],
  " ": ["JOY_FIRE", "SPACE"],
};
const SHIFTS = { Shift: CAPS, Control: SYMBOL };

/** Returns the chords that type what a key event stands for. */
function chordsOf(event) {
  const byPosition = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase();
  // AZERTY has signs on the unshifted digit keys, and other layouts have letters that a Spectrum lacks.
  const isPlainDigit = event.code.startsWith("Digit") && !event.shiftKey && !event.getModifierState("AltGraph");
  if (isPlainDigit) return CHORDS[byPosition];
  return CHORDS[KEY_NAMES[event.key] ?? event.key] ?? CHORDS[byPosition] ?? [];
}

/** Tells whether a key is meant for the browser: a shortcut, or a key that works the page's links and buttons. */
function isForTheBrowser(event) {
  // Windows reports AltGr as Ctrl and Alt together.
  if (event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState("AltGraph"))) return true;
  if (event.key === "Tab") return event.shiftKey || !event.target.matches("canvas");
  return ["Enter", " "].includes(event.key) && event.target.matches("a, button, summary");
}

/** Passes the page's key events to a machine. While `usesJoystick()`, the arrows and Space work the joystick. */
export function listenToKeys(machine, usesJoystick) {
  function holdShifts(event) {
    const held = Object.keys(SHIFTS).filter((name) => event.getModifierState(name));
    machine.keyboard.shifts = held.map((name) => SHIFTS[name]);
  }

  addEventListener("keydown", (event) => {
    holdShifts(event);
    if (isForTheBrowser(event)) return;
    const chords = usesJoystick() && event.key in AS_A_JOYSTICK ? [AS_A_JOYSTICK[event.key]] : chordsOf(event);
    if (!chords.length) return;
    event.preventDefault();
    if (event.repeat) return;
    for (const chord of chords.slice(0, -1)) machine.keyboard.press(chord);
    machine.keyboard.press(chords.at(-1), event.code);
  });
  addEventListener("keyup", (event) => {
    holdShifts(event);
    // macOS does not report the keys that are released while its Command key is down.
    if (event.key === "Meta") machine.keyboard.releaseAll();
    else machine.keyboard.release(event.code);
  });
  addEventListener("blur", () => machine.keyboard.releaseAll());
}
