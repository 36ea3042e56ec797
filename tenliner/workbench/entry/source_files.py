"""Copies the readable source, with all that it includes, into an entry."""

import os
import posixpath
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from tenliner.basic.decoding import decode_saved
from tenliner.basic.errors import Fault, Place
from tenliner.language.syntax.modules import module_of
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import identity

_FOLDER = "source"
_FOLDER_FOR_OUTSIDERS = "outside"
_REFERENCE = re.compile(r'(\b(?:INCLUDE|FROM)\s*["“„])([^"“”\r\n\0]+)', re.IGNORECASE)
# Some systems cannot unpack a name with one of these, or take it for a path.
_UNSAFE = re.compile(r'[\x00-\x1f"*:<>?\\|\ud800-\udfff]|\.(?=\.)')


class SourceFiles:
    """Names each file in the entry. Those in the source's folder keep their places, and the others get a folder."""

    def __init__(self, document: Document, stem: str) -> None:
        self._document = document
        self._folder = Path(os.path.realpath(os.path.dirname(document.file)))
        # Both are by the identity of each file: the path by which it was first read, and its name in the entry.
        self._paths: dict[str, str] = {}
        self._names: dict[str, str] = {}
        if not document.texts:
            return
        if os.path.exists(document.file):
            self._add(document.file, os.path.basename(document.file))
        else:
            # The text came from standard input.
            self._add(document.file, stem + (".ten" if document.source else ".bas"))
        # The library comes with tenliner, so the entry needs no copy of it.
        own_paths = [path for path in document.texts if not module_of(path)]
        for path in sorted(own_paths, key=self._is_outside):
            if self._is_outside(path):
                self._add(path, posixpath.join(_FOLDER_FOR_OUTSIDERS, os.path.basename(path)))
            else:
                self._add(path, Path(os.path.realpath(path)).relative_to(self._folder).as_posix())

    def described(self, defines: Mapping[str, str]) -> dict[str, tuple[str, bytes]]:
        """Returns what each file is and what it holds, by its name in the entry."""
        options = shlex.join(word for name, value in defines.items() for word in ("-D", f"{name}={value}"))
        main = "the readable source"
        if options and self._document.source:
            main += f", built with {options}"
        files = {}
        for key, path in self._paths.items():
            description = main if path == self._document.file else "included by it"
            files[self._names[key]] = description, self._content(path)
        return files

    def warnings(self) -> list[Fault]:
        """Tells the author of each file from elsewhere that the entry publishes."""
        warnings = []
        for key, path in self._paths.items():
            if path != self._document.file and self._is_outside(path):
                message = f"{key} is outside the source's folder, and goes into the entry as {self._names[key]}"
                warnings.append(Fault(Place(self._document.file), message, severity="warning"))
        return warnings

    def _is_outside(self, path: str) -> bool:
        return not Path(os.path.realpath(path)).is_relative_to(self._folder)

    def _add(self, path: str, wanted: str) -> None:
        """Gives a file the wanted name, or a numbered variant if another file has that name."""
        if identity(path) in self._names:
            return
        stem, extension = posixpath.splitext(posixpath.join(_FOLDER, _UNSAFE.sub("_", wanted)))
        # The jury's system may not tell capitals from small letters.
        taken = {name.casefold() for name in self._names.values()}
        name = stem + extension
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}{extension}"
        self._names[identity(path)] = name
        self._paths[identity(path)] = path

    def _content(self, path: str) -> bytes:
        """Returns the file's bytes, with each INCLUDE and FROM pointing at the entry's copy, so that it builds."""
        data = self._document.texts[path]
        source = self._document.source
        if not source or path not in source.tree.text.files:
            return data
        own_folder = posixpath.dirname(self._names[identity(path)])

        def redirected(reference: re.Match[str]) -> str:
            opening, target = reference.groups()
            name = self._names.get(identity(os.path.join(os.path.dirname(path), target)))
            if name is None or posixpath.normpath(posixpath.join(own_folder, target)) == name:
                return reference[0]
            return opening + posixpath.relpath(name, own_folder)

        saved = decode_saved(data, path)
        text = _REFERENCE.sub(redirected, saved.text)
        return data if text == saved.text else saved.encoded(text, errors="replace")
