"""Writes the table of variables: every stored name, all that it holds, and the author's comment on each."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tenliner.basic.errors import printable
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Space, Symbol
from tenliner.basic.tree.variables import symbols_in, targets
from tenliner.language.syntax.includes import Comment
from tenliner.workbench.debugging.statements import Use
from tenliner.workbench.document import Document
from tenliner.workbench.entry.instructions import paragraphs
from tenliner.workbench.entry.notes.listing import Listing, series
from tenliner.workbench.entry.notes.names import FOR_JUMPS
from tenliner.workbench.entry.notes.sentences import Describer


def variable_table(listing: Listing) -> list[str]:
    """Returns the rows of the table, and of a note on the author's variables that have no letter."""
    meanings = _meanings(listing.document)
    # The line numbers for each stored name, what it holds, and the meaning of that. The inner dict is an ordered set.
    lines: dict[tuple[str, str, str], dict[int, None]] = defaultdict(dict)
    held = set()
    for step in listing.steps:
        for use, symbol in zip(step.info.uses, symbols_in(step.node), strict=False):
            is_a_parameter_of_the_packers = use.mention.symbol.is_function_parameter and not use.meant
            if not (is_a_parameter_of_the_packers or listing.only_creates(step, symbol)):
                lines[str(use.mention.stored), *_content(listing, use, symbol, meanings)][step.line] = None
                held.add(use.meant)
    table = [(stored, name, " ".join(map(str, numbers)), meaning) for (stored, name, meaning), numbers in lines.items()]
    if not table:
        return ["The program has none."]
    rows = aligned([("name", "holds", "lines", "meaning"), *sorted(table)])
    if gone := [listing.names.written(symbol) for symbol in listing.names.of_the_author if symbol not in held]:
        reason = "as packing has written their values straight into the statements that use them, or found no use"
        rows += ["", *paragraphs(f"These names of the source need no letter, {reason}: {series(gone)}.")]
    return rows


def _content(listing: Listing, use: Use, symbol: Symbol, meanings: dict[Symbol, str]) -> tuple[str, str]:
    """Returns the name of what a stored name holds here, and its meaning. `symbol` is as the notes name it."""
    if use.meant and not use.is_recoded:
        prefix = "FN " if use.meant.space == Space.FUNCTION else ""
        name = prefix + listing.names.written(use.meant) if listing.document.was_rewritten else ""
        return name, meanings.get(use.meant, "")
    if symbol.purpose in FOR_JUMPS:
        return "(jumps)", "serves only to make a test or a jump"
    if symbol in listing.constants:
        return "(constant)", listing.text(listing.constants[symbol])
    meaning = Describer(listing).invented(symbol, use.meant)
    if use.meant:
        comment = meanings.get(use.meant, "")
        return listing.names.written(use.meant), f"{symbol.name} in these notes: {meaning}. {comment}".strip()
    return symbol.name, meaning


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """Returns the table as rows of aligned columns, without any column that holds nothing but its heading."""
    widths = {}
    for index, column in enumerate(zip(*table, strict=True)):
        if any(column[1:]):
            widths[index] = max(map(len, column))
    rows = []
    for row in table:
        cells = [printable(row[index]).ljust(width) for index, width in widths.items()]
        rows.append("  ".join(cells).rstrip())
    return rows


def _meanings(document: Document) -> dict[Symbol, str]:
    """Returns the comment beside the row that first sets a variable, or else a comment above it that names it.

    A parameter is always described as a parameter of its routine.
    """
    if not document.source:
        return {}
    heads = document.source.names.routines.heads
    local_names = {(routine, local.symbol.name) for routine, head in heads.items() for local in head.locals}
    meanings: dict[Symbol, str] = {}
    for statement in document.source.code.everything():
        comment = document.comments.get(statement.place.row, Comment("", ""))
        for symbol in _symbols_defined_by(statement.node):
            if symbol.owner and (symbol.owner.name, symbol.name) not in local_names:
                owner = symbol.owner if symbol.is_function_parameter else symbol.owner.name
                meanings[symbol] = f"a parameter of {owner}"
            elif comment.beside:
                meanings.setdefault(symbol, comment.beside)
            else:
                is_named = re.search(rf"(?i)(?<!\w){re.escape(symbol.name)}(?!\w)", comment.above)
                meanings.setdefault(symbol, comment.above if is_named else "")
    return meanings


def _symbols_defined_by(statement: Node) -> list[Symbol]:
    nodes = [statement, *statement.parameters] if statement.kind == Kind.DEF_FN else targets(statement)
    return [node.symbol for node in nodes if node.is_named]
