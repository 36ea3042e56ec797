"""Writes a program in the format that a file's extension names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tenliner.basic.errors import FileError
from tenliner.basic.program import Program
from tenliner.contest.counting import Rule
from tenliner.tape.blocks import program_blocks
from tenliner.tape.tap import write_tap
from tenliner.tape.tzx import write_tzx
from tenliner.workbench.document import Document
from tenliner.workbench.io.files import STANDARD_STREAM, write_file
from tenliner.workbench.io.save import name_from_path

_EXTENSIONS = (".tap", ".tzx", ".wav", ".bas", ".html")


class PageOptions(NamedTuple):
    """The options of a command that only a page depends on. `rule` counts the lengths of its listing's lines."""

    machine: str | None = None
    category: str | None = None
    rule: Rule = "stored"


NO_OPTIONS = PageOptions()


def is_a_listing(path: str) -> bool:
    """Whether `save_program` writes text there, which has no room for a tape's other blocks."""
    return _extension(path) == ".bas"


def save_program(document: Document, path: str, named_after: str | None = None, page: PageOptions = NO_OPTIONS) -> None:
    """Writes a document's program, followed on a tape by its other blocks. Standard output gets a .tap.

    A program without a name takes that of the file `named_after`, or else that of the file that is written.
    """
    extension = _extension(path)
    if extension not in _EXTENSIONS:
        cause = "it is a folder" if os.path.isdir(path) else f"its name must end in one of {', '.join(_EXTENSIONS)}"
        raise FileError(path, f"cannot write it: {cause}")
    program = replace(document.program, name=document.program.name or name_from_path(named_after or path))
    if extension == ".html":
        content = _page(document, program, path, page)
    else:
        content = _encoded(program, document.other_blocks, extension)
    write_file(path, content)


def _extension(path: str) -> str:
    return ".tap" if path == STANDARD_STREAM else os.path.splitext(path)[1].lower()


def _page(document: Document, named: Program, path: str, options: PageOptions) -> bytes:
    from tenliner.basic.extensions import needs_a_128k
    from tenliner.workbench.page.html import game_page

    # The title is taken before the program is named, since a name on tape has only ten characters.
    facts = {"title": document.default_title, **(document.source.facts if document.source else {})}
    if options.category:
        facts["category"] = options.category
    is_machine_chosen = options.machine or "machine" in facts
    if not is_machine_chosen and any(needs_a_128k(line.body) for line in named.lines):
        document = document.on("128k")
    tape_name = os.path.splitext(os.path.basename(path))[0] + ".tap"
    return game_page(replace(document, program=named), facts, options.rule, tape_name).encode()


def _encoded(program: Program, other_blocks: Sequence[bytes], extension: str) -> bytes:
    if extension == ".bas":
        from tenliner.basic.listing import write_listing

        return write_listing(program, exact=True).encode()
    blocks = (*program_blocks(program), *other_blocks)
    if extension == ".wav":
        from tenliner.tape.wav import write_wav

        return write_wav(blocks)
    return write_tzx(blocks) if extension == ".tzx" else write_tap(blocks)
