"""The pictures and tunes in `basic_src`, which the native games share with the ten-liners."""

import os
from functools import cache

import basic_src
from tenliner.packer.ir.constants import value
from tenliner.packer.source.reading import Source
from tenliner.workbench.load import read_source_file

SOURCES = os.path.dirname(basic_src.__file__)
_MIDDLE_C = ord("A")


@cache
def _source(name: str) -> Source:
    return read_source_file(os.path.join(SOURCES, name))


def picture(name: str) -> bytes:
    """Eight rows of eight pixels."""
    return _source("pictures.ten").pictures.get(name) or _source("desktop_pictures.ten").pictures[name]


def tune(name: str) -> list[tuple[float, float]]:
    """The seconds and the pitch of each note of `win`, `lose` or `click`."""
    constants = _source("tunes.ten").constants
    if name == "click":
        return [(value(constants["click_length"]) or 0, value(constants["click_pitch"]) or 0)]
    return [(value(constants["note_length"]) or 0, code - _MIDDLE_C) for code in constants[f"{name}_tune$"].data]
