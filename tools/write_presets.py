"""Writes basic_src/presets.ten anew, after a change to the games' presets."""

from pathlib import Path

from tenliner.games.art import SOURCES
from tenliner.games.ten_liners import presets_source

if __name__ == "__main__":
    Path(SOURCES, "presets.ten").write_text(presets_source(), encoding="utf-8")
