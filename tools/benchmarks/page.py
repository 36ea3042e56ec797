"""Measures the page: its size, the time to write it, and how it starts and plays in Chromium on Linux.

An argument gives the seconds for which each program is played.
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from tools.benchmarks.browser import chromium
from tools.benchmarks.measuring import SOURCES, TENLINER, measure
from tools.benchmarks.run import BUSY, MUSIC

_THROTTLING = 4
# This notes when the first picture has been painted, and counts the pictures.
_PROBES = """
window.probes = { first: null, pictures: 0 };
const { putImageData } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.putImageData = function (...values) {
  putImageData.apply(this, values);
  if (!probes.pictures++) requestAnimationFrame(() => setTimeout(() => { probes.first = performance.now(); }));
};
"""
_COUNTS = "({ ...probes, frames: player.machine.frame, gaps: player.speaker.gaps, seconds: performance.now() / 1000 })"


def _cpu_seconds_of_tabs(browser: Browser) -> dict[int, float]:
    """Returns the CPU time of every process that runs a tab, by its id. Some are for Chromium's own interface."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return {process["id"]: process["cpuTime"] for process in processes if process["type"] == "renderer"}


def _megabytes(process: int) -> float:
    """Returns a process's resident memory, without the files that it maps, such as Chromium's code."""
    kilobytes = re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return sum(map(int, kilobytes)) / 1024


def _play(browser: Browser, page: Path, seconds: int) -> str:
    """Starts the page at full speed, and then plays it with the CPU throttled."""
    tab = browser.new_page()
    tab.add_init_script(_PROBES)
    # Chromium is busy for a moment with its new window.
    tab.wait_for_timeout(2000)
    idle = _cpu_seconds_of_tabs(browser)
    tab.goto(page.as_uri())
    tab.wait_for_function("probes.first")
    # A key switches the sound on.
    tab.keyboard.press("Shift")
    tab.wait_for_function("player.machine.frame > 150")
    busy = _cpu_seconds_of_tabs(browser)
    process = max(busy, key=lambda process: busy[process] - idle.get(process, 0))
    tools = tab.context.new_cdp_session(tab)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": _THROTTLING})
    before: dict[str, Any] = tab.evaluate(_COUNTS)
    peak = 0.0
    for _ in range(seconds):
        tab.wait_for_timeout(1000)
        peak = max(peak, _megabytes(process))
    counts = {name: count - before[name] for name, count in tab.evaluate(_COUNTS).items()}
    tools.send("HeapProfiler.collectGarbage")
    heap = tools.send("Runtime.getHeapUsage")
    live = (heap["usedSize"] + heap["embedderHeapUsedSize"] + heap["backingStorageSize"]) / 1e6
    tab.close()
    return (
        f"first picture {before['first'] / 1000:.2f} s; throttled, {counts['frames'] / counts['seconds']:.1f} frames "
        f"and {counts['pictures'] / counts['seconds']:.1f} pictures a second, {counts['gaps']} gaps; "
        f"{live:.0f} MB of live data, in a process of at most {peak:.0f} MB"
    )


def main(seconds: int = 20) -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        Path(folder, "beeps.bas").write_text(BUSY)
        Path(folder, "music.bas").write_text(MUSIC)
        programs = {SOURCES / "minesweeper.ten": "48k", Path(folder, "beeps.bas"): "48k"}
        programs[Path(folder, "music.bas")] = "128k"
        page = Path(folder, "game.html")
        for source, machine in programs.items():
            build: list[str | Path] = [TENLINER, "build", source, "--machine", machine, "-o"]
            added = measure([*build, page], 2).cpu_seconds - measure([*build, page.with_suffix(".tap")], 2).cpu_seconds
            print(f"{source.stem}, {machine}: {page.stat().st_size / 1000:.0f} KB, {added:.2f} s more than a tape")
            print(f"  {_play(browser, page, seconds)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
