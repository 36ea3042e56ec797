"""Taps keys at an exact frame, for the tests that no key press is lost."""

from emulator_shim.input.keys import chords_for

# A quick tap lasts this many frames, and the ROM needs the second number to see that a key has been let go.
TAP, GAP = 3, 5
# A game that waits for a key goes round its loop in about 30 frames, so this covers every frame of that twice.
SWEEP = range(GAP, GAP + 64)


def run_frames(pilot, frames):
    for _ in range(frames):
        pilot.machine.run_frame()


def tap_now(pilot, key):
    """Taps a key as a finger does, whether or not the game notices."""
    [chord] = chords_for(key)
    pilot.machine.keyboard.press(chord, holder=key)
    run_frames(pilot, TAP)
    pilot.machine.keyboard.release(key)
