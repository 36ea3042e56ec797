"""Writes basic_src/presets.ten anew, after a change to the games' presets."""

from pathlib import Path

from basic_src import FOLDER
from tenliner.games.ten_liners import presets_source

if __name__ == "__main__":
    Path(FOLDER, "presets.ten").write_text(presets_source(), encoding="utf-8")
