"""The table of variables: each stored name, what the author called it, and what the author says of it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tenliner.basic.errors import printable
from tenliner.basic.variables import key_of, targets
from tenliner.packer.source.rows import Comment
from tenliner.workbench.document import Document
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.names import bare_name, mentions
from tenliner.workbench.writings import comments_of


def variable_table(document: Document) -> list[str]:
    lines: dict[tuple[str, str], dict[int, None]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    added: set[str] = set()
    for line in document.program.lines:
        for each in mentions(document, line):
            if each.written_key:
                lines[each.stored_key, each.written_key][line.number] = None
                spellings.setdefault(each.written_key, each.written * document.was_rewritten)
            else:
                added.add(each.stored_key)
    meanings = _meanings(document)
    table = [
        (
            stored + ")" * stored.endswith("("),
            spellings[written],
            " ".join(map(str, numbers)),
            meanings.get(written, ""),
        )
        for (stored, written), numbers in sorted(lines.items())
    ]
    rows = _aligned([("name", "written as", "lines", "meaning"), *table]) if table else ["The author has named none."]
    if added:
        uses = "in place of IF, for loops and jumps, and for values that are needed again"
        rows += ["", *paragraphs(f"Packing also uses {', '.join(sorted(added))}: {uses}.")]
    return [*heading("Variables"), *rows]


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """Without the columns that hold nothing but their heading."""
    widths = {index: max(map(len, cells)) for index, cells in enumerate(zip(*table, strict=True)) if any(cells[1:])}
    return ["  ".join(printable(row[index]).ljust(width) for index, width in widths.items()).rstrip() for row in table]


def _meanings(document: Document) -> dict[str, str]:
    """The comment beside the row that first sets each variable, or else one above that row that names it."""
    comments, meanings, parameters = comments_of(document), dict[str, str](), dict[str, str]()
    for each in document.source.code.everything() if document.source else ():
        comment = comments.get((each.place.file, each.place.line), Comment("", ""))
        created = [each.node, *each.node.args[:-1]] if each.kind == "DEF FN" else targets(each.node)
        for key in filter(None, map(key_of, created)):
            owner, _, name = key.rpartition(".")
            if owner:
                parameters[name] = "a parameter"
            else:
                is_named = re.search(rf"(?i)(?<!\w){re.escape(bare_name(key))}(?!\w)", comment.above)
                meanings.setdefault(key, comment.beside or (comment.above if is_named else ""))
    return parameters | meanings
