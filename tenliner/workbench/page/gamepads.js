// Maps gamepads to the Kempston joystick: the first stick and the D-pad steer, and any other button fires.

const AXES = [
  ["JOY_LEFT", "JOY_RIGHT"],
  ["JOY_UP", "JOY_DOWN"],
];
// A stick must move by more than this share of its range to count.
const DEAD_ZONE = 0.5;
// These are the D-pad's buttons in the browser's standard mapping.
const D_PAD = { 12: "JOY_UP", 13: "JOY_DOWN", 14: "JOY_LEFT", 15: "JOY_RIGHT" };

function pressedJoystickKeys(pad) {
  const keys = [];
  for (const [axis, [negative, positive]] of AXES.entries()) {
    if (Math.abs(pad.axes[axis]) > DEAD_ZONE) keys.push(pad.axes[axis] > 0 ? positive : negative);
  }
  for (const [index, button] of pad.buttons.entries()) {
    if (button.pressed) keys.push((pad.mapping === "standard" && D_PAD[index]) || "JOY_FIRE");
  }
  return keys;
}

function connectedPads() {
  try {
    return [...navigator.getGamepads()].filter(Boolean);
  } catch {
    // The page around an iframe may forbid gamepads.
    return [];
  }
}

export class Gamepads {
  #pressed = new Set();

  /** Presses and releases the joystick keys that have changed since the last call. */
  poll(keyboard) {
    const pressed = new Set(connectedPads().flatMap(pressedJoystickKeys));
    for (const key of this.#pressed) {
      if (!pressed.has(key)) keyboard.release(key);
    }
    for (const key of pressed) {
      if (!this.#pressed.has(key)) keyboard.press([key], key);
    }
    this.#pressed = pressed;
  }
}
