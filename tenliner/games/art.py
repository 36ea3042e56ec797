"""The pictures and tunes in `basic_src`, which the native games share with the ten-liners."""

import os
from functools import cache

import basic_src
from tenliner.language.source import Source, read_source
from tenliner.packer.ir.constants import value
from tenliner.workbench.load import read_text_file

_MIDDLE_C = ord("A")


@cache
def _source(name: str) -> Source:
    path = os.path.join(basic_src.FOLDER, name)
    return read_source(read_text_file(path), path, read_text_file)


def picture(name: str) -> bytes:
    """Eight rows of eight pixels."""
    return (
        _source("pictures.ten").tree.text.pictures.get(name) or _source("desktop_pictures.ten").tree.text.pictures[name]
    )


def tune(name: str) -> list[tuple[float, float]]:
    """The seconds and the pitch of each note of `win`, `lose` or `click`."""
    constants = _source("tunes.ten").constants
    if name == "click":
        return [(value(constants["click_length"]) or 0, value(constants["click_pitch"]) or 0)]
    return [(value(constants["note_length"]) or 0, code - _MIDDLE_C) for code in constants[f"{name}_tune$"].data]
