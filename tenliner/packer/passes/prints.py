"""Joins PRINT statements, and the strings in them."""

from collections.abc import Sequence

from tenliner.basic.charset import CONTROL_CODES
from tenliner.basic.keywords import COLOURS
from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.ir.code import Code, Statement, make, string
from tenliner.packer.ir.constants import whole_within
from tenliner.packer.ir.print_items import with_items
from tenliner.packer.ir.printer import SEPARATORS
from tenliner.packer.layout.print_splits import colours_set_by, widest_part

# So many fill a line or more, so that joining others to them would save next to nothing.
_MOST_ITEMS = 200


def join_prints(code: Code, widest: int) -> Code:
    """It makes no part wider than `widest` that cannot be cut at the end of a line."""
    texts = StringContents(code, Ranges(Flow(code)))
    result: list[Statement] = []
    for each in code.statements:
        previous = result[-1].node if result else each.node
        # What a statement works out takes up memory until it ends.
        is_light = not code.bulky.intersection(keys_in(each.node)) and len(previous.args) < _MOST_ITEMS
        are_prints = result and each.kind == previous.kind == "PRINT"
        if are_prints and is_light and _may_follow(previous.args, each.node.args, texts):
            goes_on = bool(previous.args) and previous.args[-1].kind in SEPARATORS
            last = each.node.args or (Node("'"),)
            joined = _tidied(make("PRINT", *previous.args, *[Node("'")] * (not goes_on), *last))
            if widest_part(joined, texts) <= widest:
                result[-1] = result[-1].with_node(joined)
                continue
        result.append(each.with_node(_tidied(each.node)) if each.kind == "PRINT" else each)
    return code.with_statements(result)


def _may_follow(first: Sequence[Node], second: Sequence[Node], texts: StringContents) -> bool:
    """A new PRINT goes back to the screen and its own colours, so the second must undo what the first has set."""
    if any(item.kind == "#" for item in (*first, *second)):
        return False
    changed = colours_set_by(first, texts)
    for item in second:
        if item.kind in COLOURS and whole_within(item.args[0], range(8)) is not None:
            changed.discard(CONTROL_CODES[item.kind])
        elif item.kind not in (";", "AT"):
            break
    return not changed


def _tidied(statement: Node) -> Node:
    items: list[Node] = []
    for item in statement.args:
        if item.kind == "string" and items and items[-1].kind == "string":
            items[-1] = string(items[-1].data + item.data)
        elif item.kind != ";":
            items.append(item)
    return with_items(statement, items)
