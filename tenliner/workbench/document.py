"""The Document, which every command works on: a program together with where it came from and how it starts."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tenliner.basic.charset import CHARACTERS
from tenliner.basic.decoding import decode_text
from tenliner.basic.detokenise import spell
from tenliner.basic.errors import USE_A_128K, Fault, Place
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap

if TYPE_CHECKING:
    from tenliner.language.source import Source
    from tenliner.language.syntax.includes import Comment
    from tenliner.packer.driver.options import Options
    from tenliner.packer.driver.result import Packed


MACHINES = ("48k", "128k")


class Start(NamedTuple):
    """How a program is to be started."""

    machine: str = MACHINES[0]
    # Whether the program's name is still on the screen, as after LOAD "" with an autostart. RUN clears it.
    as_loaded: bool = False
    # If a snapshot holds more than the program, this is its 64K, followed by a 128K's other banks if they are used.
    memory: bytes = b""

    @property
    def is_128k(self) -> bool:
        return self.machine == "128k"


@dataclass(frozen=True)
class Document:
    """A program, with everything else that its file holds and the way back to the author's text."""

    file: str
    program: Program
    source_map: SourceMap = field(default_factory=SourceMap)
    warnings: tuple[Fault, ...] = ()
    # The tape's other blocks, from the one after the program round to the one before it.
    other_blocks: tuple[bytes, ...] = ()
    # The compiled source, if the file is in the source language. `program` is then its unpacked or packed build.
    source: "Source | None" = None
    # A packed document has the packer's result, and the document that was packed.
    packing: "Packed | None" = None
    unpacked: "Document | None" = None
    # If it is only a quick packing that stands in for the jury's tape, these options make that tape.
    final_options: "Options | None" = None
    # The bytes of every text file and sprite sheet that was read, by path. A tape has none.
    texts: Mapping[str, bytes] = field(default_factory=dict)
    # The program as it was stored, if the length of a line was wrong and has been put right in `program`.
    unmended: Program | None = None
    start: Start = field(default_factory=Start)

    def on(self, machine: str | None) -> "Document":
        """Returns the document set to run on this machine, or unchanged if none is given."""
        return replace(self, start=self.start._replace(machine=machine)) if machine else self

    @property
    def is_packed(self) -> bool:
        """Whether the packer has laid the lines out anew."""
        return bool(self.packing and self.packing.source_map)

    @property
    def was_rewritten(self) -> bool:
        """Whether the stored lines differ from those that the author wrote."""
        return self.is_packed or self.source is not None

    @property
    def warnings_for_its_machine(self) -> list[Fault]:
        """The warnings, without the advice to use a 128K if the program runs on one already."""
        return [warning for warning in self.warnings if warning.hint != USE_A_128K or not self.start.is_128k]

    @property
    def typical_keys(self) -> str:
        """The keys of a typical game, from the source's ABOUT keys line."""
        return self.source.facts.get("keys", "") if self.source else ""

    @property
    def default_title(self) -> str:
        """The program's name on tape, or else the name of its file."""
        on_tape = "".join(CHARACTERS.get(code, "") for code in self.program.name).strip()
        return on_tape or os.path.splitext(os.path.basename(self.file))[0].strip("<>")

    def place_of_fact(self, name: str) -> Place:
        """Returns the place of an ABOUT line, or the whole file if there is no such line."""
        whole_file = Place(self.file)
        if not self.source:
            return whole_file
        return self.source.tree.text.fact_places.get(name, whole_file)

    def text_of(self, file: str) -> str:
        return decode_text(self.texts[file], file) if file in self.texts else ""

    @cached_property
    def comments(self) -> Mapping[tuple[str, int], "Comment"]:
        """The author's comments, by file and line. A tape has none."""
        from tenliner.language.syntax.includes import read_includes

        if self.source:
            return self.source.tree.text.comments
        return read_includes(self.text_of(self.file), self.file, lambda path: b"").comments

    def place_of(self, number: int | None, offset: int | None = None) -> Place:
        """Returns where to point for a stored byte of a line: in the author's text, or else in a listing."""
        written = None if number is None else self.source_map.place_of(number, offset)
        return written or _listing_place(self.file, self.program, number, offset)


def _listing_place(file: str, program: Program, number: int | None, offset: int | None) -> Place:
    """Returns a place in the line as `list` shows it, for a program that has no text."""
    line = next((line for line in program.lines if line.number == number), None)
    if line is None or offset is None:
        return Place(file)
    units = spell(line.body)
    text = f"{number} " + "".join(text for _, text in units)
    rest = "".join(text for start, text in units if start >= offset).lstrip()
    return Place(file, 0, len(text) - len(rest) + 1, text.rstrip())


def public_name(file: str) -> str:
    """Returns a file's name without its folders, which should not appear on pages that are passed on."""
    return os.path.basename(file)
