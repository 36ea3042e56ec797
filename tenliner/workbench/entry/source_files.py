"""The readable source, with all that it includes, as files of an entry."""

import os
import shlex
from collections.abc import Mapping
from pathlib import PurePath

from tenliner.workbench.document import Document

_FOLDER = "source"


def source_files(document: Document, stem: str, defines: Mapping[str, str]) -> dict[str, tuple[str, bytes]]:
    """What each is and holds, by name. They keep their places among each other, so that the includes are found."""
    if not document.texts:
        return {}
    paths = {file: os.path.abspath(file) for file in document.texts}
    if not os.path.exists(document.file):
        paths[document.file] = os.path.abspath(stem + (".ten" if document.source else ".bas"))
    root = os.path.commonpath([os.path.dirname(path) for path in paths.values()])
    options = shlex.join(word for name, value in defines.items() for word in ("-D", f"{name}={value}"))
    main = "the readable source" + (f", built with {options}" if options and document.source else "")
    files = {}
    for file, data in document.texts.items():
        name = PurePath(_FOLDER, os.path.relpath(paths[file], root)).as_posix()
        files[name.encode(errors="replace").decode()] = main if file == document.file else "included by it", data
    return files
