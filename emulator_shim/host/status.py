"""What a window says about the program that it runs. It is a module of its own, as the window's is slow to load."""

from typing import NamedTuple


class Label(NamedTuple):
    """Which program it is."""

    name: str
    # The author's words on which keys do what.
    controls: str = ""


class Status(NamedTuple):
    # A few words that follow the program's name in the title.
    version: str = ""
    # At most 38 characters of ASCII, which are written in the bottom border.
    caption: str = ""
