"""Captures a machine's picture, text and sound, and encodes them as PNG, GIF and WAV."""

import io
import math
import wave
from collections import deque
from itertools import dropwhile, groupby, islice
from typing import TYPE_CHECKING

import numpy as np

from emulator_shim.addresses import CHARS, FRAME_SECONDS
from emulator_shim.machine.screen import PALETTE, Picture, flash_is_swapped, render, screen_text
from emulator_shim.machine.spectrum import Machine
from emulator_shim.sound.beeper import SAMPLE_RATE
from emulator_shim.sound.mixer import Mixer

if TYPE_CHECKING:
    from PIL.Image import Image

# A GIF has one picture for this many frames, since browsers slow down a GIF that changes more often.
_GIF_FRAME_STEP = 2
# The format holds no longer delay than this, in milliseconds.
_LONGEST_GIF_DELAY = 655350
# A game may draw its sprites only after its first look at the keyboard, so an animation skips this much if it can.
_FIRST_TURN_SECONDS = 0.3
# A shot is the arguments of `render`: the display's bytes, the border's changes, and the phase of FLASH.
Shot = tuple[bytes, tuple[tuple[int, int], ...], bool]


def shot_of(machine: Machine) -> Shot:
    display = machine.display
    flashes = max(display[-768:]) >= 0x80
    return display, tuple(machine.border_changes), flashes and flash_is_swapped(machine.frame)


def picture_of(machine: Machine) -> Picture:
    return render(*shot_of(machine))


def text_of(machine: Machine) -> list[str]:
    own_font = machine.processor.word(CHARS) + 256
    return screen_text(machine.display, bytes(machine.memory[own_font : own_font + 768]))


def _image(picture: Picture, scale: int) -> "Image":
    from PIL import Image

    image = Image.fromarray(picture.repeat(scale, 0).repeat(scale, 1))
    image.putpalette([part for colour in PALETTE for part in colour])
    return image


def png(picture: Picture, scale: int = 2) -> bytes:
    file = io.BytesIO()
    _image(picture, scale).save(file, "PNG")
    return file.getvalue()


def _shots_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS / _GIF_FRAME_STEP)


class GifRecorder:
    """Records an animation. It keeps shots, and draws them only at the end.

    Shots that are older than `last_seconds` are dropped.
    """

    def __init__(self, last_seconds: float = math.inf) -> None:
        self._shots: deque[Shot] = deque()
        self._most_frames = last_seconds / FRAME_SECONDS
        self._count = 0
        # The shots that the animation may start with, each with the number of shots that were taken before it.
        self._starts: deque[tuple[int, Shot]] = deque()
        self._taken = 0

    def add(self, machine: Machine) -> None:
        if self._count % _GIF_FRAME_STEP == 0:
            self._show(shot_of(machine))
            if self._count >= self._most_frames:
                self._shots.popleft()
        self._count += 1

    def offer_start(self, shot: Shot) -> None:
        """Notes that the animation may start at this moment, with this shot."""
        while self._starts and self._starts[0][0] < self._taken - len(self._shots):
            self._starts.popleft()
        if not self._starts or self._starts[-1][0] < self._taken:
            self._starts.append((self._taken, shot))

    def cut_to_a_start(self, seconds: float) -> bool:
        """Cuts the animation at the latest start that leaves it so many seconds. Returns whether it has any start."""
        dropped = self._taken - len(self._shots)
        starts = [(taken, shot) for taken, shot in self._starts if taken >= dropped]
        if not starts:
            return False
        latest = max(self._taken - _shots_in(seconds), starts[0][0] + _shots_in(_FIRST_TURN_SECONDS))
        taken, shot = [start for start in starts if start[0] <= latest][-1]
        self._shots = deque([shot, *islice(self._shots, taken - dropped, None)])
        return True

    def start_with(self, shot: Shot, seconds: float, skipping: bytes) -> None:
        """Puts a still in front, and drops the first shots for as long as their display is `skipping`."""
        still = [shot] * _shots_in(seconds)
        self._shots = deque([*still, *dropwhile(lambda earlier: earlier[0] == skipping, self._shots)])

    def end_with(self, shot: Shot) -> Picture:
        """Adds a final shot, and returns its picture."""
        self._show(shot)
        return render(*shot)

    def _show(self, shot: Shot) -> None:
        # A display that stays the same is held in memory only once.
        if self._shots and shot == self._shots[-1]:
            shot = self._shots[-1]
        self._shots.append(shot)
        self._taken += 1

    def gif(self, scale: int = 1) -> bytes:
        stills = [(shot, _GIF_FRAME_STEP * len(list(repeats))) for shot, repeats in groupby(self._shots)]
        images = (_image(render(*shot), scale) for shot, _ in stills)
        milliseconds = [min(frames * round(FRAME_SECONDS * 1000), _LONGEST_GIF_DELAY) for _, frames in stills]
        file = io.BytesIO()
        next(images).save(file, "GIF", save_all=True, append_images=images, duration=milliseconds, loop=0)
        return file.getvalue()


class WavRecorder:
    """Records a machine's sound. `add` is called after every frame."""

    def __init__(self) -> None:
        self._mixer: Mixer | None = None
        self._samples = bytearray()

    def add(self, machine: Machine) -> None:
        self._mixer = self._mixer or Mixer(machine)
        self._samples += self._mixer.render().astype(np.dtype("<i2")).tobytes()

    def wav(self) -> bytes:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            writer.writeframes(self._samples)
        return file.getvalue()
