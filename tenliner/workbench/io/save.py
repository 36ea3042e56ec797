"""Names a program after its file, and guards a command's inputs against its outputs."""

import os
from collections.abc import Iterable, Sequence

from tenliner.basic.charset import CODES
from tenliner.basic.errors import FileError
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import STANDARD_STREAM


def name_from_path(path: str) -> bytes:
    """Returns a name for a tape header, made from the name of a file."""
    stem = "program" if path == STANDARD_STREAM else os.path.splitext(os.path.basename(path))[0]
    return bytes(CODES.get(character, ord("_")) for character in stem[:10])


def refuse_to_replace(inputs: Iterable[str], outputs: Iterable[str | None], what: str = "the source") -> None:
    """Raises FileError if an output is one of the inputs, by whatever name or link."""
    existing = [path for path in outputs if path and _is_a_file(path)]
    for path in filter(_is_a_file, inputs):
        for output in existing:
            if os.path.samefile(path, output):
                raise FileError(output, f"the output would replace {what}; name another")


def refuse_to_replace_files_of(document: Document, outputs: Sequence[str | None]) -> None:
    """Raises FileError if an output is the document's file, or an include or a sprite sheet that it has read."""
    refuse_to_replace([document.file], outputs)
    refuse_to_replace(document.texts, outputs, "a file that the source reads")


def _is_a_file(path: str) -> bool:
    return path != STANDARD_STREAM and os.path.isfile(path)
