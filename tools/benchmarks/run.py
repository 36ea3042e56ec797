"""Measures the emulator's speed without a window, and its CPU load with one."""

import tempfile
from pathlib import Path

from tools.benchmarks.measuring import TENLINER, measure, virtual_screen

# The picture changes in every frame, and there is sound.
BUSY = '1 PRINT AT RND*21,RND*31;PAPER RND*7;"x":BORDER RND*7:BEEP .01,RND*30:GO TO 1'
# This plays three channels, one with noise and one with an envelope.
MUSIC = '1 PLAY "M15 T240 1cegC", "W4 X300 U 1gbDG", "O3 1cccc":PRINT AT RND*21,RND*31;PAPER RND*7;"x":GO TO 1'
_SHORTEST = "1 LET a=0:GO SUB 2:GO TO 1\n2 RETURN"
_RUNS = (("48k", "beeps", BUSY), ("128k", "beeps", BUSY), ("128k", "PLAY", MUSIC), ("128k", "a loop", _SHORTEST))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, virtual_screen() as environment:
        for machine, description, text in _RUNS:
            source = Path(folder, "a.bas")
            source.write_text(text)
            run = [TENLINER, "run", str(source), "--machine", machine]
            headless = measure([*run, "--headless", "--seconds", "300"], 3)
            window = measure([*run, "--seconds", "6"], 2, environment)
            speed = 300 / headless.seconds
            load = window.cpu_seconds / window.seconds
            title = f"{machine}, {description}"
            print(f"{title}: {speed:.0f} times real speed, {headless.megabytes:.0f} MB; {load:.0%} of a core")


if __name__ == "__main__":
    main()
