"""Starts a new game from one of those that come with tenliner."""

import os
import re
from importlib.resources import files

from tenliner.basic.errors import FileError, printable
from tenliner.contest.categories import Category
from tenliner.workbench.io.files import STANDARD_STREAM, create_file

_EXTENSION = ".ten"
# The templates, by the most characters that their category allows in a line.
_TEMPLATES = {80: "starter.ten", 120: "starter_trail.ten", 256: "starter_river.ten"}
_ABOUT_LINE = re.compile(r'(?m)^ABOUT (title|category) ".*"')


def start_game(name: str, category: Category) -> str:
    """Writes the source, never over another file, and returns its path."""
    stem = name[: -len(_EXTENSION)] if name.lower().endswith(_EXTENSION) else name
    title = " ".join(re.split(r"[-_\s]+", printable(os.path.basename(stem)))).strip()
    if not title.strip(".") or name == STANDARD_STREAM:
        raise FileError(name or '""', "a game needs a name, as in `tenliner new rocket`")
    facts = {"title": title[0].upper() + title[1:], "category": category.name}

    def filled_in(about: re.Match[str]) -> str:
        fact = about[1]
        escaped = facts[fact].replace('"', '""')
        return f'ABOUT {fact} "{escaped}"'

    template = files("basic_src").joinpath(_TEMPLATES[category.limit])
    text = _ABOUT_LINE.sub(filled_in, template.read_text("utf-8"))
    path = stem + _EXTENSION if stem == name else name
    create_file(path, text.encode())
    return path
