"""Writes lines of statements as a program, and remembers where each statement came from."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tenliner.basic.editor import store
from tenliner.basic.errors import Place
from tenliner.basic.program import Line, Program
from tenliner.basic.tree import Node
from tenliner.basic.variables import key_of, keys_in
from tenliner.packer.analysis.live_ranges import original_name
from tenliner.packer.ir.code import Statement
from tenliner.packer.ir.printer import Printer


@dataclass(frozen=True)
class SourceLine:
    """Where each statement of a stored line starts, and where it was written."""

    offsets: tuple[int, ...]
    places: tuple[Place, ...]
    # For each statement, the name that was written for each key of the stored program.
    names: tuple[Mapping[str, str], ...]

    def index_of(self, stored_offset: int | None) -> int:
        return max(0, bisect_right(self.offsets, stored_offset or 0) - 1)

    def place_of(self, stored_offset: int | None) -> Place:
        return self.places[self.index_of(stored_offset)]


@dataclass(frozen=True)
class Written:
    program: Program
    origins: Mapping[int, SourceLine]


def write_lines(
    lines: Iterable[tuple[int, Sequence[Statement]]], names: Mapping[str, str], autostart: int, opening: bytes = b""
) -> Written:
    """Labels must have been replaced by numbers. `opening` goes before the first statement."""
    printer = Printer(lambda node: names[key_of(node) or ""], hidden=True)
    stored: list[Line] = []
    origins = {}
    for number, statements in lines:
        body, offsets, previous = b"" if stored else opening, [], "IF"
        for each in statements:
            body += b":" * (previous != "IF")
            offsets.append(len(body))
            text = printer.statement(each.node)
            body, previous = body + (store(text) if each.kind == "DEF FN" else text), each.kind
        stored.append(Line(number, body))
        origins[number] = SourceLine(
            tuple(offsets),
            tuple(each.place for each in statements),
            tuple(_long_names(each.node, names) for each in statements),
        )
    return Written(Program(tuple(stored), autostart), origins)


def _long_names(node: Node, names: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for key in (key for key in keys_in(node) if not key.removeprefix("FN ").startswith(".") and "fn ." not in key):
        prefix, suffix = "FN " * key.startswith("FN "), "(" * key.endswith("(")
        found[prefix + names[key] + suffix] = original_name(key)
    return found
