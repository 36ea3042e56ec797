"""The readable source, with all that it includes, as files of an entry."""

import os
import shlex
from collections.abc import Mapping
from pathlib import PurePath

from tenliner.workbench.opened import Opened

_FOLDER = "source"


def source_files(opened: Opened, stem: str, defines: Mapping[str, str]) -> dict[str, tuple[str, bytes]]:
    """What each is and holds, by name. They keep their places among each other, so that the includes are found."""
    if not opened.texts:
        return {}
    paths = {file: os.path.abspath(file) for file in opened.texts}
    if not os.path.exists(opened.file):
        paths[opened.file] = os.path.abspath(stem + (".ten" if opened.source else ".bas"))
    root = os.path.commonpath([os.path.dirname(path) for path in paths.values()])
    options = shlex.join(word for name, value in defines.items() for word in ("-D", f"{name}={value}"))
    main = "the readable source" + (f", built with {options}" if options and opened.source else "")
    files = {}
    for file, data in opened.texts.items():
        name = PurePath(_FOLDER, os.path.relpath(paths[file], root)).as_posix()
        files[name.encode(errors="replace").decode()] = main if file == opened.file else "included by it", data
    return files
