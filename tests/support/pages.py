"""Drives a game's page in a Playwright tab, and reads its machine."""

import base64

from emulator_shim.addresses import DISPLAY, ROM_0
from emulator_shim.machine.processor import TIME
from emulator_shim.machine.screen import screen_text

# This stops the page's clock. `advance(frames)` then makes the main loop run so many frames.
_MANUAL_CLOCK = """
let now = 0;
const callbacks = [];
performance.now = () => now;
window.requestAnimationFrame = (callback) => callbacks.push(callback);
window.turn = (milliseconds) => {
  now += milliseconds;
  for (const callback of callbacks.splice(0)) callback(now);
};
window.advance = (frames) => {
  const last = player.machine.frame + frames;
  while (player.machine.frame < last) turn(10);
};
"""
_BASE64 = "(bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))"


def load(tab, address):
    tab.goto(address)
    tab.wait_for_function("window.player", polling=10)
    return tab


def load_stopped(tab, address, seed=0):
    """Loads a page whose time passes only in `advance`. It has run its first frame."""
    tab.add_init_script(_MANUAL_CLOCK)
    return load(tab, f"{address}#seed={seed}")


def advance(tab, frames):
    tab.evaluate("(frames) => advance(frames)", frames)


def bytes_of(tab, expression):
    return base64.b64decode(tab.evaluate(f"() => ({_BASE64})({expression})"))


def screen_words(tab):
    return " ".join(screen_text(bytes_of(tab, "player.machine.memory.display.subarray(0, 6912)"))).split()


def _ram(image):
    """Leaves out the ROMs, where the Python machine has its traps, and the 128K's last byte."""
    return image[DISPLAY:ROM_0] + image[ROM_0 + DISPLAY : -1]


def state_in_page(tab):
    """Returns the T-states, the other registers and the RAM."""
    tstates, registers = tab.evaluate("[player.machine.tstates, [...player.machine.registers]]")
    del registers[TIME]
    return tstates, registers, _ram(bytes_of(tab, "player.machine.memory.image"))


def state_in_python(machine):
    registers = list(machine.processor.registers)
    del registers[TIME]
    return machine.tstates, registers, _ram(machine.processor.image())
