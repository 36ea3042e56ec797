"""The parser's entry point, which turns text into a syntax tree. Any text gives a tree, with faults for its errors."""

from collections.abc import Sequence
from dataclasses import replace

from tenliner.basic.errors import MAX_FAULTS, Fault
from tenliner.language.syntax.blocks import BlockParser
from tenliner.language.syntax.clauses import parse_row
from tenliner.language.syntax.contextual_keywords import ParseContext, context_of
from tenliner.language.syntax.includes import CodeRow, ReadFile, SourceText, read_includes
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.tree import TokenRow, Tree, Word

# These limits bound the time that parsing takes. A program for a Spectrum is far below them.
_MOST_ROWS = 20000
_MOST_CHARACTERS = 500000


def parse(text: str, file: str, read_file: ReadFile) -> Tree:
    """Parses a source with all that it includes, and never raises. `read_file` gives an included file's bytes."""
    source = read_includes(text, file, read_file)
    code_rows = [row for row in source.rows if not row.is_directive]
    if too_large := _size_fault(code_rows):
        return Tree((), {}, replace(source, has_gaps=True), (too_large,), ParseContext(), is_truncated=True)
    context = context_of(row.code for row in code_rows)
    rows, faults = _parse_rows(source, context)
    blocks = _parse_blocks(rows)
    is_truncated = len(faults) > MAX_FAULTS
    if is_truncated:
        source = replace(source, has_gaps=True)
    else:
        faults += blocks.faults
    rows_by_place = {row.place.row: row for row in rows}
    return Tree(blocks.body, rows_by_place, source, tuple(faults), context, frozenset(blocks.doubted), is_truncated)


def _parse_rows(source: SourceText, context: ParseContext) -> tuple[list[TokenRow], list[Fault]]:
    """Parses each row by itself. Once there are more faults than are shown, clauses are only recovered, for speed."""
    rows = []
    faults = list(source.faults)
    # The author's routines may have the names of the library's parameters, so the library does not see them.
    library_context = context_of(row.code for row in source.rows if module_of(row.place.file))
    for row in source.rows:
        row_context = library_context if module_of(row.place.file) else context
        clauses, fault = parse_row(row, row_context, uses_grammar=len(faults) <= MAX_FAULTS)
        if fault:
            faults.append(fault)
        for clause in clauses:
            if clause.word in (Word.MAP, Word.END_MAP):
                context = context._replace(is_in_a_map=clause.word == Word.MAP)
        rows.append(TokenRow(row.place, row.code, clauses, source.continued.lines_of(row.place), row.drawing))
    return rows, faults


def _parse_blocks(rows: Sequence[TokenRow]) -> BlockParser:
    subroutines = {clause.name.lower() for row in rows for clause in row.clauses if clause.word == Word.SUB}
    blocks = BlockParser(subroutines)
    for row in rows:
        if not row.directive:
            blocks.add_row(row.clauses, ends_in_then=row.code.upper().endswith("THEN"))
    blocks.finish()
    return blocks


def _size_fault(rows: Sequence[CodeRow]) -> Fault | None:
    if len(rows) > _MOST_ROWS:
        return Fault(rows[_MOST_ROWS].place, f"a source has at most {_MOST_ROWS} lines of code")
    length = 0
    for row in rows:
        length += len(row.code.lstrip())
        if length > _MOST_CHARACTERS:
            return Fault(row.place, f"a source has at most {_MOST_CHARACTERS} characters of code")
    return None
