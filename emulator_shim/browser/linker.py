"""Joins JavaScript modules into one script, with the Python constants that they import.

A module names what it imports by its path within the installed packages:

    import { Keyboard } from "emulator_shim/browser/keyboard.js";
    import { LAST_K } from "emulator_shim/addresses.py";

A Python constant is written out as JSON. All modules come to share one scope, so their top-level names must differ.
"""

import json
import re
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

_IMPORT = re.compile(r'^import \{([^}]*)\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


@cache
def link(path: str) -> str:
    """Returns a script that runs the module at `path`, after all that it imports."""
    pieces: dict[tuple[str, str], str] = {}
    _add_module(path, pieces)
    return "\n".join(['"use strict";', *pieces.values()])


def _add_module(path: str, pieces: dict[tuple[str, str], str]) -> None:
    """Adds a module's imports and then the module to `pieces`, whose keys are a path and the name of a constant."""
    if (path, "") in pieces:
        return
    package, _, file = path.partition("/")
    text = files(package).joinpath(file).read_text("utf-8")
    for names, imported in _IMPORT.findall(text):
        if imported.endswith(".js"):
            _add_module(imported, pieces)
        else:
            for name in re.findall(r"\w+", names):
                pieces[imported, name] = _definition(imported, name)
    pieces[path, ""] = _EXPORT.sub("", _IMPORT.sub("", text))


def _definition(path: str, name: str) -> str:
    module = import_module(path.removesuffix(".py").replace("/", "."))
    value = getattr(module, name)
    return f"const {name} = {json.dumps(value, separators=(',', ':'), default=_as_list)};"


def _as_list(numbers: Any) -> list[Any]:
    """Converts bytes or a numpy array for JSON."""
    return list(numbers) if isinstance(numbers, bytes) else list(numbers.tolist())
