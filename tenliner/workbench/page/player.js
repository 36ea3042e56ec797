// The page's main loop and toolbar: runs the machine at the Spectrum's own speed, with keys and sound.

import { startMachine } from "emulator_shim/browser/spectrum.js";
import { Gamepads } from "tenliner/workbench/page/gamepads.js";
import { listenToKeys } from "tenliner/workbench/page/host_keys.js";
import { Picture } from "tenliner/workbench/page/picture.js";
import { Speaker } from "tenliner/workbench/page/speaker.js";
import { TouchKeys } from "tenliner/workbench/page/touch_keys.js";

// After a stall of more seconds than this, catching up would only play the game without the player.
const LONGEST_CATCH_UP = 0.25;

function element(id) {
  return document.getElementById(id);
}

/** Returns the first value of FRAMES: the one in an address that ends in `#seed=N`, or else a random one. */
function chooseSeed() {
  const given = /^#seed=(\d+)$/.exec(location.hash);
  return given ? Number(given[1]) : Math.floor(Math.random() * 0x10000);
}

/** Makes a toolbar's button a switch, which calls `onChange` with its new state. */
function onSwitch(id, onChange) {
  element(id).addEventListener("click", () => {
    const isOn = element(id).getAttribute("aria-pressed") !== "true";
    element(id).setAttribute("aria-pressed", isOn);
    onChange(isOn);
  });
}

class Player {
  #canvas = document.querySelector("canvas");
  #picture = new Picture(this.#canvas);
  speaker = new Speaker();
  #gamepads = new Gamepads();
  #touchKeys;
  #showsWholeKeyboard = false;
  #isTouched = matchMedia("(pointer: coarse)").matches;
  // In seconds. The machine has run up to this time of the page's clock. It is null after a pause.
  #time = null;

  constructor(machine) {
    this.machine = machine;
    this.#touchKeys = new TouchKeys(this.machine, element("keys"));
    listenToKeys(this.machine, () => this.#usesJoystick && !("usesArrows" in element("keys").dataset));
    this.#listenToToolbar();
    this.#listenToPage();
    element("tape").href = URL.createObjectURL(new Blob([machine.state.tape], { type: "application/octet-stream" }));
    this.#canvas.focus({ preventScroll: true });
    this.#picture.show(this.machine);
    this.#turn();
    // Opening the sound takes a while, so the first picture goes first.
    requestAnimationFrame(() => setTimeout(() => this.speaker.open()));
  }

  get #usesJoystick() {
    return this.machine.keyboard.joystickWasRead;
  }

  #listenToToolbar() {
    element("restart").addEventListener("click", () => this.machine.restart(chooseSeed()));
    onSwitch("mute", (isOn) => this.speaker.mute(isOn));
    onSwitch("keyboard", (isOn) => {
      this.#showsWholeKeyboard = isOn;
    });
    element("full-screen").hidden = !document.fullscreenEnabled;
    element("full-screen").addEventListener("click", () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else element("stage").requestFullscreen();
    });
    // The next Space or Enter is for the game, and not for the button that was clicked.
    element("stage").addEventListener("click", (event) => {
      if (event.detail) this.#canvas.focus({ preventScroll: true });
    });
  }

  #listenToPage() {
    for (const type of ["keydown", "pointerup", "touchend"]) addEventListener(type, () => this.speaker.open());
    addEventListener("pointerup", (event) => {
      this.#isTouched ||= event.pointerType === "touch";
    });
    document.addEventListener("visibilitychange", () => {
      this.#time = null;
      this.speaker.pause();
      this.machine.keyboard.releaseAll();
    });
  }

  /** Makes one pass of the main loop, and asks for the next. */
  #turn() {
    requestAnimationFrame(() => this.#turn());
    if (document.hidden) return;
    this.#gamepads.poll(this.machine.keyboard);
    this.#runDueFrames();
    this.#touchKeys.show(this.#layout);
    element("focus-hint").toggleAttribute("hidden", this.#isTouched || document.hasFocus());
  }

  #runDueFrames() {
    const { machine } = this;
    const frameSeconds = machine.model.frame_tstates / machine.model.clock_rate;
    const now = performance.now() / 1000;
    this.#time = Math.max(this.#time ?? now, now - LONGEST_CATCH_UP);
    if (this.#time > now) return;
    for (; this.#time <= now; this.#time += frameSeconds) {
      machine.runFrame();
      this.speaker.play(machine);
    }
    this.#picture.show(machine);
  }

  /** The id of the template whose buttons are to be shown. */
  get #layout() {
    if (this.#showsWholeKeyboard) return "whole-keyboard";
    if (!this.#isTouched) return "no-keys";
    if (this.machine.wantsText) return "whole-keyboard";
    return this.#usesJoystick ? "joystick-keys" : "game-keys";
  }
}

// The browser's console, the tests and the benchmark reach `player.machine` and `player.speaker`.
startMachine(JSON.parse(element("start-state").textContent), chooseSeed()).then((machine) => {
  window.player = new Player(machine);
});
