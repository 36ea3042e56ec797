"""The text that a program came from, as opposed to its code."""

import os
from collections.abc import Mapping
from contextlib import suppress

from tenliner.basic.errors import Place, TenlinerError
from tenliner.packer.source.rows import Comment, Rows
from tenliner.workbench.document import Document
from tenliner.workbench.load import read_text_file


def read_rows(path: str) -> Rows:
    """A text's comments and the files that it includes, which are known even if its code has mistakes."""
    rows = Rows(read_text_file)
    rows.read(read_text_file(path), path)
    return rows


def text_again(file: str) -> str:
    """Nothing for what cannot be read twice, such as a pipe."""
    with suppress(TenlinerError):
        return read_text_file(file) if os.path.isfile(file) else ""
    return ""


def comments_of(document: Document) -> Mapping[tuple[str, int], Comment]:
    """By file and line. A tape has none."""
    if document.source:
        return document.source.comments
    rows = Rows(text_again)
    rows.read(text_again(document.file) if document.origins else "", document.file)
    return rows.comments


def is_added(document: Document, place: Place) -> bool:
    """Whether the packer wrote the statement at this place, to load graphics or create variables."""
    return document.source is not None and not place.line


def public_name(file: str) -> str:
    """For pages that are passed on, which should tell nothing of the author's folders."""
    return os.path.basename(file)
