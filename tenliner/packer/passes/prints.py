"""Joins PRINT statements, and the strings in them."""

from collections.abc import Sequence

from tenliner.basic.charset import CONTROL_CODES
from tenliner.basic.tree import COLOUR_KINDS, SEPARATORS, Kind, Node, symbols_in
from tenliner.packer.analysis import StringContents
from tenliner.packer.ir import Code, Statement, make, string, with_items
from tenliner.packer.ir.constants import whole_within
from tenliner.packer.layout.print_splits import colours_set_by, widest_part

# So many fill a line or more, so that joining others to them would save next to nothing.
_MOST_ITEMS = 200


def join_prints(code: Code, widest: int) -> Code:
    """`PRINT a: PRINT "b";"c"` → `PRINT a'"bc"`. It makes no part wider than `widest` that cannot be cut."""
    texts = code.ask(StringContents)
    result: list[Statement] = []
    for each in code.statements:
        if each.kind != Kind.PRINT:
            result.append(each)
            continue
        previous = result[-1]
        # What a statement works out takes up memory until it ends.
        is_light = code.bulky.isdisjoint(symbols_in(each.node)) and len(previous.node.args) < _MOST_ITEMS
        if previous.kind == Kind.PRINT and is_light and _may_follow(previous.node.args, each.node.args, texts):
            joined = _joined(previous, each)
            if widest_part(joined, texts) <= widest:
                result[-1] = previous.with_node(joined)
                continue
        result.append(each.with_node(_tidied(each.node)))
    return code.with_statements(result)


def _joined(first: Statement, second: Statement) -> Node:
    items = first.placed_items
    if not items or items[-1].kind not in SEPARATORS:
        items.append(Node(Kind.APOSTROPHE, places=items[-1].places if items else first.places))
    return _tidied(make(Kind.PRINT, *items, *(second.placed_items or [Node(Kind.APOSTROPHE, places=second.places)])))


def _may_follow(first: Sequence[Node], second: Sequence[Node], texts: StringContents) -> bool:
    """A new PRINT goes back to the screen and its own colours, so the second must undo what the first has set."""
    if any(item.kind == Kind.STREAM for item in (*first, *second)):
        return False
    changed = colours_set_by(first, texts)
    for item in second:
        if item.kind in COLOUR_KINDS and whole_within(item.args[0], range(8)) is not None:
            changed.discard(CONTROL_CODES[item.kind.value])
        elif item.kind not in (Kind.SEMICOLON, Kind.AT):
            break
    return not changed


def _tidied(statement: Node) -> Node:
    items: list[Node] = []
    for item in statement.args:
        if item.kind == Kind.STRING and items and items[-1].kind == Kind.STRING:
            items[-1] = string(items[-1].data + item.data).standing_for(items[-1], item)
        elif item.kind != Kind.SEMICOLON:
            items.append(item)
    return with_items(statement, items)
