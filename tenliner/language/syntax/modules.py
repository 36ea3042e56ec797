"""Finds the modules of the standard library, which are the `.ten` files that `USE` brings into a source."""

import os
import re
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from tenliner.basic.errors import Place
from tenliner.language.syntax.comments import code_of

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "library")
_EXTENSION = ".ten"
# A name follows the keyword, so `use = 1` and the call `use(2)` are no USE.
_USE = re.compile(r'\s*USE(?:\s+(?=[a-z_])|\s*(?="))', re.IGNORECASE | re.ASCII)
_ITEM = re.compile(r"(?:^|,)\s*(?P<name>[^,]*)")
_EXPORTED = re.compile(r"^(?:SUB|FUNCTION) ([a-z]\w*\$?)", re.MULTILINE)
_FIRST_TEST = re.compile(r'^TEST "', re.MULTILINE)


@cache
def module_paths() -> dict[str, str]:
    """Returns the path of each module by its name."""
    files = sorted(file for file in os.listdir(_FOLDER) if file.endswith(_EXTENSION))
    return {file.removesuffix(_EXTENSION): os.path.join(_FOLDER, file) for file in files}


@lru_cache(maxsize=256)
def module_of(path: str) -> str:
    """Returns the name of the module at this path, or an empty string if the file is not in the library."""
    folder, file = os.path.split(os.path.realpath(path))
    return file.removesuffix(_EXTENSION) if folder == _FOLDER else ""


@cache
def exported_routines() -> dict[str, str]:
    """Returns the module of each routine that the library offers. A name that starts with `_` is a module's own."""
    texts = {module: Path(path).read_text("utf-8") for module, path in module_paths().items()}
    return {name: module for module, text in texts.items() for name in _EXPORTED.findall(text)}


def module_summary(name: str) -> str:
    """Returns what a module is for, which the comment in its first line says."""
    return Path(module_paths()[name]).read_text("utf-8").splitlines()[0].removeprefix("# ")


def module_named_at(place: Place) -> tuple[str, Place] | None:
    """Returns the module whose name in a USE is at this place, with the place of that name."""
    for offset, name in names_used_by(code_of(place.text)):
        if offset < place.column <= offset + len(name) + 1 and name.lower() in module_paths():
            return name.lower(), replace(place, column=offset + 1, end=offset + len(name) + 1)
    return None


def names_used_by(code: str) -> list[tuple[int, str]]:
    """Returns the offset and the text of each item of a USE, and nothing for any other row of code."""
    keyword = _USE.match(code)
    if not keyword:
        return []
    items = _ITEM.finditer(code[keyword.end() :])
    return [(keyword.end() + item.start("name"), item["name"].rstrip()) for item in items]


def without_tests(text: str) -> str:
    """Cuts a module's text off at its TESTs, which come last and are no part of a program that uses it."""
    return _FIRST_TEST.split(text, maxsplit=1)[0]
