"""The text that a program came from, as opposed to its code."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from tenliner.basic.errors import Place, TenlinerError
from tenliner.packer.source.rows import Rows
from tenliner.workbench.opened import Opened
from tenliner.workbench.sources import read_text

_COMMENT_SIGN = re.compile(r"^(?:#|rem)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Comment:
    """What stands just above a row of code, and at its end."""

    above: str
    beside: str


def read_rows(path: str) -> Rows:
    """A text's comments and the files that it includes, which are known even if its code has mistakes."""
    rows = Rows(read_text)
    rows.read(read_text(path), path)
    return rows


def text_again(file: str) -> str:
    """Nothing for what cannot be read twice, such as a pipe."""
    with suppress(TenlinerError):
        return read_text(file) if os.path.isfile(file) else ""
    return ""


def comments_of(opened: Opened) -> dict[tuple[str, int], Comment]:
    """By file and line. A tape has none."""
    rows = Rows(text_again)
    rows.read(text_again(opened.file) if opened.origins else "", opened.file)
    besides = {(row.place.file, row.place.line): row.place.text[len(row.code) :].strip() for row in rows.rows}
    comments = {}
    for row, whole in (opened.source.comments if opened.source else rows.comments).items():
        beside = _COMMENT_SIGN.sub("", besides.get(row, ""))
        comments[row] = Comment(whole.removesuffix(beside).strip(), beside)
    return comments


def is_added(opened: Opened, place: Place) -> bool:
    """Whether the packer wrote the statement at this place, to load graphics or create variables."""
    return opened.source is not None and not place.line


def public_name(file: str) -> str:
    """For pages that are passed on, which should tell nothing of the author's folders."""
    return os.path.basename(file)
