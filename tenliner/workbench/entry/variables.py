"""The table of variables: each stored name, what the author called it, and what the author says of it."""

import re
from collections import defaultdict

from tenliner.basic.errors import printable
from tenliner.packer.effects import key_of, targets
from tenliner.workbench.entry.instructions import heading
from tenliner.workbench.names import bare_name, mentions
from tenliner.workbench.opened import Opened
from tenliner.workbench.writings import Comment, comments_of

_PACKERS_OWN = "added in packing: a branch, a loop or a value used again"


def variable_table(opened: Opened) -> list[str]:
    lines: dict[tuple[str, str | None], dict[int, None]] = defaultdict(dict)
    spellings: dict[str | None, str] = {}
    for line in opened.program.lines:
        for each in mentions(opened, line):
            lines[each.stored_key, each.written_key][line.number] = None
            spellings.setdefault(each.written_key, each.written)
    if not lines:
        return [*heading("Variables"), "The program has none."]
    meanings = _meanings(opened)
    table = [("name", "written as", "lines", "meaning")]
    for (stored, written), numbers in sorted(lines.items(), key=lambda item: (item[0][0], item[0][1] or "~")):
        meaning = meanings.get(written, "") if written else _PACKERS_OWN
        name = spellings[written] if written and opened.was_rewritten else ""
        table.append((stored + ")" * stored.endswith("("), name, " ".join(map(str, numbers)), meaning))
    widths = {index: max(map(len, cells)) for index, cells in enumerate(zip(*table, strict=True)) if any(cells[1:])}
    rows = ["  ".join(printable(row[index]).ljust(width) for index, width in widths.items()).rstrip() for row in table]
    return [*heading("Variables"), *rows]


def _meanings(opened: Opened) -> dict[str, str]:
    """The comment beside the row that first sets each variable, or else one above that row that names it."""
    comments, meanings = comments_of(opened), dict[str, str]()
    for each in opened.source.code.everything() if opened.source else ():
        comment = comments.get((each.place.file, each.place.line), Comment("", ""))
        # A parameter's key names its SUB, so it is in no table; the comment where it is set is about the call.
        for key in filter(None, map(key_of, [each.node] if each.kind == "DEF FN" else targets(each.node))):
            is_named = re.search(rf"(?i)(?<!\w){re.escape(bare_name(key))}(?!\w)", comment.above)
            meanings.setdefault(key, comment.beside or (comment.above if is_named else ""))
    return meanings
