"""Moves the colours, commas and TABs of a PRINT into its strings, where LIST can bear them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tenliner.basic.charset import CONTROL_CODES, QUOTE, parameter_count
from tenliner.basic.tree import COLOUR_KINDS, SEPARATORS, Kind, Node
from tenliner.contest.readability import colour_in, units
from tenliner.packer.analysis import StringContents
from tenliner.packer.analysis.list_colours import colours_listed, guard_for, has_colours, widened
from tenliner.packer.ir import Code, can_be_literal, string, with_items
from tenliner.packer.ir.constants import whole_within
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.layout.print_splits import item_size, print_parts

_COMMA_CONTROL = 6
# A string that cannot stand may be mended by taking in so many more items before it, such as a PAPER and an INK.
_LONGEST_LAPSE = 3
# What LIST's sake adds to a string, or None if it cannot stand.
_Surcharge = Callable[[bytes], int | None]


def embed_controls(code: Code, widest: int, is_too_wide: Callable[[Node], bool], unlistable: bool) -> Code:
    """`PRINT "a";INK 2;"b"` → `PRINT "a{INK 2}b"`. It makes no string wider than `widest`."""
    texts = code.ask(StringContents)
    colours = frozenset() if unlistable else colours_listed(code)

    def surcharge(text: bytes) -> int | None:
        if unlistable:
            return 0
        guard = guard_for(text, colours)
        return None if guard is None or guard_for(text) is None or _leaves_inverse(text) else len(guard)

    def embedded(node: Node) -> Node:
        nonlocal colours
        items = [item for item in node.args if item.kind != Kind.SEMICOLON]
        shorter = with_items(node, _shortest(items, widest, surcharge))
        if statement_size(shorter) >= statement_size(node):
            return node
        # A string's colours cannot be set again after a cut.
        if any(is_too_wide(part.alone) for part in print_parts(shorter, texts, is_too_wide)):
            return node
        colours = widened(colours, [item.data for item in shorter.args if has_colours(item.data) and item.is_string])
        return shorter

    return code.map(lambda node: embedded(node) if node.kind == Kind.PRINT else node)


def _leaves_inverse(text: bytes) -> bool:
    return dict(filter(None, map(colour_in, units(text)))).get("INVERSE") == 1


class _Way(NamedTuple):
    size: int
    items: tuple[Node, ...]

    def then(self, item: Node, surcharge: int = 0) -> "_Way":
        touches = bool(self.items) and self.items[-1].kind not in SEPARATORS and item.kind not in SEPARATORS
        return _Way(self.size + item_size(item) + surcharge + touches, (*self.items, item))


def _shortest(items: Sequence[Node], widest: int, surcharge: _Surcharge) -> tuple[Node, ...]:
    """By dynamic programming: each item stays, or ends a string that has taken in some before it."""
    controls = list(map(_control, items))
    # For each count of items, the shortest way to write them that ends as the last one does, and that ends in a string.
    ways = [[_Way(0, ())]]
    for end, item in enumerate(items, 1):
        own = (surcharge(item.data) or 0) if item.kind == Kind.STRING else 0
        merged, text, lapse = [], b"", 0
        for start in reversed(range(end)):
            if (control := controls[start]) is None or len(text := control + text) > widest:
                break
            if (extra := surcharge(text)) is not None:
                merged += [way.then(string(text).standing_for(*items[start:end]), extra) for way in ways[start]]
                lapse = 0
            elif (lapse := lapse + 1) > _LONGEST_LAPSE:
                break
        # A comma at the end also keeps the line from ending.
        if end == len(items) and item.kind == Kind.COMMA:
            merged = [way._replace(size=way.size + 1) for way in merged]
        groups = ([way.then(item, own) for way in ways[-1]], merged)
        ways.append([min(group, key=lambda way: way.size) for group in groups if group])
    return min(ways[-1], key=lambda way: way.size).items


def _control(item: Node) -> bytes | None:
    if item.kind == Kind.COMMA:
        return bytes([_COMMA_CONTROL])
    if item.kind == Kind.STRING:
        return item.data
    if (whole := whole_within(item, range(-(10**7), 10**7))) is not None:
        return b"%d" % whole
    numbers = [whole_within(arg, range(256)) for arg in item.args]
    if item.kind not in (*COLOUR_KINDS, Kind.AT, Kind.TAB, Kind.CHR) or None in numbers:
        return None
    parameters = bytes(number or 0 for number in numbers)
    if item.kind == Kind.CHR:
        return parameters if can_be_literal(parameters) else None
    code = CONTROL_CODES[item.kind.value]
    data = bytes([code]) + parameters.ljust(parameter_count(code), b"\0")
    return data if can_be_literal(data) and QUOTE not in parameters else None
