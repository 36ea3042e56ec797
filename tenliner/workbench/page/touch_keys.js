// Works the buttons that buttons.py writes. Each has the name of its key in `data-key`.

import { CHORDS } from "tenliner/workbench/page/buttons.py";

export class TouchKeys {
  #machine;
  #panel;
  // This has the button that each finger is on, by the pointer's id. It is null while a finger is between buttons.
  #held = new Map();

  /** `panel` is the element in which the buttons are shown. */
  constructor(machine, panel) {
    this.#machine = machine;
    this.#panel = panel;
    panel.addEventListener("pointerdown", (event) => {
      // The picture is to keep the focus.
      event.preventDefault();
      this.#move(event.pointerId, event.target.closest("button"));
    });
    panel.addEventListener("contextmenu", (event) => event.preventDefault());
    panel.addEventListener("click", (event) => {
      // A click that no pointer has made comes from the keyboard or from a screen reader.
      if (event.detail === 0 && event.target.closest("button")) this.#press(event.target.closest("button"), null);
    });
    addEventListener("pointermove", (event) => this.#slide(event));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => {
        this.#move(event.pointerId, null);
        this.#held.delete(event.pointerId);
      });
    }
  }

  /** Shows the buttons of the template with this id. */
  show(id) {
    if (this.#panel.dataset.layout === id) return;
    this.#panel.dataset.layout = id;
    this.#panel.replaceChildren(document.getElementById(id).content.cloneNode(true));
  }

  /** Lets a thumb slide from one direction of the pad to another. */
  #slide(event) {
    if (!this.#held.has(event.pointerId)) return;
    const button = document.elementFromPoint(event.clientX, event.clientY)?.closest(".pad button");
    if (button) this.#move(event.pointerId, button);
  }

  #move(pointer, button) {
    const before = this.#held.get(pointer);
    if (before === button) return;
    before?.classList.remove("down");
    this.#machine.keyboard.release(pointer);
    this.#held.set(pointer, button);
    if (!button) return;
    button.classList.add("down");
    this.#press(button, pointer);
  }

  /** Presses a button's key. A shift key of the whole keyboard stays on until the next key. */
  #press(button, holder) {
    const { keyboard } = this.#machine;
    const isShift = button.hasAttribute("aria-pressed");
    if (isShift) button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") === "false");
    const shiftButtons = [...this.#panel.querySelectorAll('[aria-pressed="true"]')];
    const shifts = shiftButtons.map((shift) => shift.dataset.key);
    if (isShift && shifts.length < 2) {
      keyboard.shifts = shifts;
      return;
    }
    const chords = isShift ? [[]] : CHORDS[button.dataset.key];
    for (const chord of chords.slice(0, -1)) keyboard.press(chord);
    keyboard.press([...shifts, ...chords.at(-1)], holder);
    keyboard.shifts = [];
    for (const shift of shiftButtons) shift.setAttribute("aria-pressed", false);
  }
}
