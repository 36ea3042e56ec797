"""The variables in a stored line, and what the author called them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tenliner.basic.errors import Place
from tenliner.basic.program import Line
from tenliner.basic.scanner import scan
from tenliner.workbench.document import Document


@dataclass(frozen=True)
class Mention:
    """One use of a name. Keys are the packer's: `a`, `a$`, `a(` and `FN a`."""

    offset: int
    stored_key: str
    # None for a variable that the packer has added.
    written_key: str | None
    # Where its statement was written.
    place: Place

    @property
    def written(self) -> str:
        """The author's name, in the author's capitals."""
        found = self._in_the_text()
        return "FN " * self.stored_key.startswith("FN ") + (found[0] if found else bare_name(self.written_key or ""))

    @property
    def own_place(self) -> Place:
        found = self._in_the_text()
        return self.place.at(found.start() + 1) if found else self.place

    def _in_the_text(self) -> re.Match[str] | None:
        name = re.escape(bare_name(self.written_key or self.stored_key))
        words = re.compile(rf'"[^"]*"|(?<!\w)({name})(?![\w$])', re.IGNORECASE)
        return next((each for each in words.finditer(self.place.text, self.place.column - 1) if each[1]), None)


def bare_name(key: str) -> str:
    """Without the marks of a function or an array, and without the SUB that owns a parameter."""
    return key.removeprefix("FN ").rstrip("(").rpartition(".")[2]


def mentions(document: Document, line: Line) -> Iterator[Mention]:
    from tenliner.packer.emit.program import SourceLine

    origin = document.origins.get(line.number)
    lexemes = list(scan(line.body))
    signs = ["", *(each.text if each.kind == "symbol" else "" for each in lexemes), ""]
    for before, lexeme, after in zip(signs, lexemes, signs[2:], strict=False):
        if lexeme.kind != "name":
            continue
        key = lexeme.text.lower()
        if before.endswith("FN"):
            key = "FN " + key
        elif after == "(" and not key.endswith("$"):
            key += "("
        written = origin.names[origin.index_of(lexeme.start)].get(key) if isinstance(origin, SourceLine) else key
        yield Mention(lexeme.start, key, written, origin.place_of(lexeme.start) if origin else Place(document.file))
