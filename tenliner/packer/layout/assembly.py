"""The assembler: turns lines of entries into a program, giving labels their numbers and variables their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Aspect, Label, Purpose, Symbol
from tenliner.packer.emit.letters import Letters
from tenliner.packer.emit.program import Written, write_lines
from tenliner.packer.ir.code import labels_in
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import number, value
from tenliner.packer.layout.forms import PLACES_A_LINE
from tenliner.packer.layout.pieces import PieceGraph
from tenliner.packer.layout.writer import Entry, label_of

_FILLER = (Kind.DATA, Kind.DEF_FN)


@dataclass(frozen=True)
class Assembled:
    """A program, which may yet have lines that are too long."""

    written: Written
    # How each name is spelt, and the longest numeral that stands for each of the code's labels.
    spellings: dict[Symbol | Label, str]
    # The T-states that finding the variables takes beyond what the times of their statements allow for.
    lookup_time: float


def assemble(graph: PieceGraph, lines: Sequence[Sequence[Entry]], line_numbers: Sequence[int]) -> Assembled:
    """Raises ProgramError if a variable that needs a letter finds none."""
    code = graph.code
    label_values = _mark_values(lines, line_numbers)
    past_the_end = line_numbers[len(lines) - 1]
    for name, piece in graph.data_marks.items():
        label_values[name.asking(Aspect.DATA)] = label_values.get(label_of(piece, Aspect.DATA), past_the_end)
    running = [entry for line in lines for entry in line if entry.text.kind not in _FILLER]
    letters = Letters(code.with_statements(entry.flow for entry in running), [entry.text for entry in running])
    resolver = _LabelResolver(label_values)
    numbered = [
        (line_number, [flow.with_node(resolver.resolve(text)) for flow, text in line if text is not EMPTY])
        for line_number, line in zip(line_numbers, lines[:-1], strict=False)
    ]
    written = write_lines(numbered, letters.names, label_values[code.start], code.first_codes)
    program = replace(written.program, variables=code.saved_variables)
    source_map = replace(
        written.source_map, recoded=code.recoded, replacements=code.replacements, blocks=frozenset(code.blocks)
    )
    spellings: dict[Symbol | Label, str] = dict(letters.names.items())
    spellings.update(resolver.numerals.items())
    return Assembled(Written(program, source_map), spellings, letters.excess_time)


def _mark_values(lines: Sequence[Sequence[Entry]], line_numbers: Sequence[int]) -> dict[Label, int]:
    """Returns the value of every aspect of each mark."""
    values: dict[Label, int] = {}
    for line_number, line in zip(line_numbers, lines, strict=False):
        statement_number = 1
        has_code = False
        for flow, text in line:
            name = flow.node.label
            if flow.kind == Kind.MARK:
                values[name] = line_number
            if flow.kind == Kind.MARK and name.aspect == Aspect.LINE:
                # Statement 0 is the start of a line too, and unlike 1 it may be asked of the line after the last.
                values[name.asking(Aspect.STATEMENT)] = statement_number if has_code else 0
                values[name.asking(Aspect.PLACE)] = line_number * PLACES_A_LINE + statement_number
            if text is not EMPTY:
                statement_number += 1
                has_code |= text.kind not in _FILLER
    return values


class _LabelResolver:
    """Replaces labels by numbers, and notes in `numerals` the longest that each label of the code has needed."""

    def __init__(self, label_values: Mapping[Label, int]) -> None:
        self._values = label_values
        self.numerals: dict[Label, str] = {}

    def resolve(self, statement: Node) -> Node:
        if not labels_in(statement):
            return statement
        return statement.rewrite(lambda node: self._resolve_node(node, statement.kind == Kind.RESTORE))

    def _resolve_node(self, node: Node, is_in_restore: bool) -> Node:
        if node.kind == Kind.LABEL:
            name = node.label
            result = self._values[name.asking(Aspect.DATA if is_in_restore else name.aspect)]
            if name.purpose != Purpose.PIECE:
                self.numerals[name] = max(str(result), self.numerals.get(name, ""), key=len)
            return number(result)
        is_constant = node.args and all(value(operand) is not None for operand in node.args)
        return folded(node) if is_constant else node
