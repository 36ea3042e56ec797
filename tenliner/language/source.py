"""Reads a whole source: parses it, resolves its names, and lowers it."""

from collections.abc import Mapping
from dataclasses import dataclass

from tenliner.basic.errors import Fault, ProgramError
from tenliner.basic.tree import Node
from tenliner.language.includes import ReadFile
from tenliner.language.lower import data_out_of_order, lower
from tenliner.language.parser import parse
from tenliner.language.resolve import Names
from tenliner.language.syntax import Tree, as_written
from tenliner.packer.ir import Code


@dataclass(frozen=True)
class Source:
    tree: Tree
    code: Code
    constants: Mapping[str, Node]
    warnings: tuple[Fault, ...] = ()

    @property
    def facts(self) -> Mapping[str, str]:
        return self.tree.text.facts


def read_source(text: str, file: str, read_file: ReadFile, defines: Mapping[str, str] | None = None) -> Source:
    """`defines` override constants. Raises ProgramError with the faults of syntax and of names, in the text's order."""
    tree = parse(text, file, read_file)
    names = Names(tree, defines or {})
    if faults := as_written(tree, (*tree.faults, *names.faults)):
        order = {file: index for index, file in enumerate(tree.text.files)}
        faults.sort(key=lambda each: (order[each.place.file], each.place.line, each.place.column))
        raise ProgramError(faults)
    constants = {symbol.name: value for symbol, value in names.constants.values.items()}
    return Source(tree, lower(tree, names), constants, tuple(as_written(tree, data_out_of_order(tree))))
