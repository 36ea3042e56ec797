"""The emulator's speed without a window, and its load with one."""

import tempfile
from pathlib import Path

from tools.benchmarks.measuring import TENLINER, measure, virtual_screen

# The picture changes in every frame, and there is sound.
_BUSY = '1 PRINT AT RND*21,RND*31;PAPER RND*7;"x":BORDER RND*7:BEEP .01,RND*30:GO TO 1'


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, virtual_screen() as environment:
        source = Path(folder, "a.bas")
        source.write_text(_BUSY)
        headless = measure([TENLINER, "run", source, "--headless", "--seconds", "300"], 3)
        print(f"headless: {300 / headless.seconds:.0f} times real speed, {headless.megabytes:.0f} MB")
        window = measure([TENLINER, "run", source, "--seconds", "15"], 1, environment)
        print(f"window: {window.cpu_seconds / window.seconds:.0%} of a core over {window.seconds:.1f} s")


if __name__ == "__main__":
    main()
