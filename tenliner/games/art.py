"""Reads the pictures and tunes in `basic_src`, which the native games share with the ten-liners."""

import os
from functools import cache

import basic_src
from tenliner.language.source import Source, read_source
from tenliner.workbench.io.files import read_file
from tenliner.workbench.io.load import read_text_file


@cache
def _source(name: str) -> Source:
    path = os.path.join(basic_src.FOLDER, name)
    return read_source(read_text_file(path), path, read_file)


def picture(name: str) -> bytes:
    """Returns the bitmap of a UDG: eight rows of eight pixels."""
    for file in ("pictures.ten", "desktop_pictures.ten", "3d_layout.ten"):
        pictures = _source(file).tree.text.pictures
        if name in pictures:
            return pictures[name].rows[0][0]
    raise KeyError(name)


def covered_picture(game: str) -> bytes:
    """Returns the bitmap of a ten-liner's covered cell."""
    return picture("tile" if game == "3d" else "covered")


def tune(name: str) -> list[tuple[float, float]]:
    """Returns the seconds and the pitch of each note of the tune `win`, `lose` or `click`."""
    return [(float(note.seconds), note.pitch or 0) for note in _source("tunes.ten").names.tunes[name]]
