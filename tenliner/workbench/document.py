"""A program together with where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from tenliner.basic.detokenise import spell
from tenliner.basic.errors import Fault, Place
from tenliner.basic.program import Program

if TYPE_CHECKING:
    from tenliner.packer.source.reading import Source


class Locator(Protocol):
    """Knows where one stored line was written."""

    def place_of(self, stored_offset: int | None) -> Place: ...


@dataclass(frozen=True)
class Document:
    """A program, with what its file holds besides."""

    file: str
    program: Program
    # Where each line was written, for a program that came from text.
    origins: Mapping[int, Locator] = field(default_factory=dict)
    warnings: tuple[Fault, ...] = ()
    # The tape's other blocks, from the one after the program round to the one before it.
    other_blocks: tuple[bytes, ...] = ()
    # For the source language, of which `program` is one rendering.
    source: "Source | None" = None
    # Whether the packer has laid the lines out anew.
    is_packed: bool = False
    # For a program that came from text: each file as it was read, by its path.
    texts: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def was_rewritten(self) -> bool:
        """Whether the stored lines differ from those that the author wrote."""
        return self.is_packed or self.source is not None

    def place_of(self, number: int | None, offset: int | None = None) -> Place:
        """Where to point for a stored byte of a line: in the text if there is one, else in a listing."""
        if number is not None and number in self.origins:
            return self.origins[number].place_of(offset)
        return _listing_place(self.file, self.program, number, offset)


def _listing_place(file: str, program: Program, number: int | None, offset: int | None) -> Place:
    """For a program without a text: the line as `list` shows it."""
    line = next((line for line in program.lines if line.number == number), None)
    if line is None or offset is None:
        return Place(file)
    units = spell(line.body)
    text = f"{number} " + "".join(text for _, text in units)
    rest = "".join(text for start, text in units if start >= offset).lstrip()
    return Place(file, 0, len(text) - len(rest) + 1, text.rstrip())
