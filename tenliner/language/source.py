"""Reads a whole source: parses it, resolves its names, and lowers it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.tree import Node
from tenliner.language.includes import ReadFile
from tenliner.language.lower import FAILED_ASSERTION, data_out_of_order, lower
from tenliner.language.map_routines import Style
from tenliner.language.parser import parse
from tenliner.language.resolve import Names
from tenliner.language.syntax import Tree, Word, as_written, walk
from tenliner.packer.ir import Code


@dataclass(frozen=True)
class Source:
    tree: Tree
    names: Names
    code: Code
    # The same with its ASSERTs, for the unpacked build.
    checked: Code
    warnings: tuple[Fault, ...] = ()

    @property
    def facts(self) -> Mapping[str, str]:
        return self.tree.text.facts

    @property
    def constants(self) -> Mapping[str, Node]:
        return {symbol.name: value for symbol, value in self.names.constants.values.items()}

    @cached_property
    def forms(self) -> list[Code]:
        """The code with each way of keeping its MAPs, from the fastest to the shortest."""
        if not self.names.map_heads:
            return [self.code]
        return [self.code if style == Style.QUICK else lower(self.tree, self.names, style) for style in Style]

    def is_an_assertion(self, place: Place) -> bool:
        return any(each.node == FAILED_ASSERTION and each.place == place for each in self.checked.statements)


def read_source(text: str, file: str, read_file: ReadFile, defines: Mapping[str, str] | None = None) -> Source:
    """`defines` override constants. Raises ProgramError with the faults of syntax and of names, in the text's order."""
    tree = parse(text, file, read_file)
    names = Names(tree, defines or {})
    if faults := as_written(tree, (*tree.faults, *names.faults)):
        order = {file: index for index, file in enumerate(tree.text.files)}
        faults.sort(key=lambda each: (order[each.place.file], each.place.line, each.place.column))
        raise ProgramError(faults)
    code = lower(tree, names)
    has_checks = any(clause.word == Word.ASSERT for clause, _ in walk(tree.body))
    checked = lower(tree, names, has_checks=True) if has_checks else code
    return Source(tree, names, code, checked, tuple(as_written(tree, data_out_of_order(tree))))
