"""Writes each string so that the ROM can search the line that holds it, and LIST can be read.

LIST obeys the colour codes in a string. Where that would make the listing unreadable, a PAPER 9 or INK 9 goes just
before the string: the interpreter passes over it, and LIST then keeps a contrast. What that cannot mend, such as an AT,
is spelt out with CHR$. The order of the lines is not known yet, so any string may follow any other.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, reduce

from tenliner.basic.charset import CONTROL_CODES, CONTROLS, ENTER, NUMBER_MARK, QUOTE, parameter_count
from tenliner.basic.tree import Node
from tenliner.contest.readability import ANY, BACKSPACE, CONTRAST, VALID, Colours, colour_in, own_colours, units
from tenliner.packer.code import Code, make, string
from tenliner.packer.constants import exact_value, number
from tenliner.packer.effects import kinds_in
from tenliner.packer.flow import Flow

_INK_9, _PAPER_9 = (bytes([CONTROL_CODES[name], CONTRAST]) for name in ("INK", "PAPER"))
_FLASH_0 = bytes([CONTROL_CODES["FLASH"], 0])
_OVER_1 = bytes([CONTROL_CODES["OVER"], 1])
_EVERY_READABLE = frozenset(
    colours for ink in range(10) for paper in range(10) if (colours := Colours(ink, paper)).are_readable
)
# Where time passes, so that a BREAK may come.
_RESTING = frozenset(("PAUSE", "INPUT", "BEEP", "STOP", "END", "NEXT", "GO TO", "RUN", "INKEY$", "IN", "PEEK"))


def with_opening(code: Code) -> Code:
    """With the codes, if any are needed, that make the listing readable from the program's own colours."""
    starts = _starts(code)
    options = (b"", _INK_9, _FLASH_0, _INK_9 + _FLASH_0)
    opening = next(codes for codes in options if all(_after(each, codes).are_readable for each in starts))
    return replace(code, opening=opening)


def colours_listed(code: Code) -> frozenset[Colours]:
    """All that LIST may be printing in as it comes to a string."""
    texts = {node.data for each in code.everything() for node in _strings(each.node) if has_colours(node.data)}
    return widened(frozenset(_after(each, code.opening) for each in _starts(code)), texts)


def widened(colours: frozenset[Colours], texts: Collection[bytes]) -> frozenset[Colours]:
    """With the colours that these strings may leave behind."""
    while True:
        guarded = [guard + text for text in texts if (guard := guard_for(text, colours)) is not None]
        more = colours.union(_after(each, codes) for codes in guarded for each in colours)
        if more == colours:
            return colours
        colours = more


@lru_cache(maxsize=1 << 12)
def guard_for(text: bytes, colours: frozenset[Colours] = _EVERY_READABLE) -> bytes | None:
    """The codes that must go before a string for it to be readable from these colours, or None if none would do."""
    if not all(map(_may_stand, units(text))):
        return None
    for guard in (b"", _PAPER_9, _INK_9) if has_colours(text) else (b"",):
        if all(_readable_part(text, _after(each, guard)) > len(text) for each in colours):
            return guard
    return None


def has_colours(text: bytes) -> bool:
    return min(text, default=0xFF) < ord(" ") and any(map(colour_in, units(text)))


def spell_strings(code: Code, unlistable: bool) -> Code:
    def change(node: Node) -> Node:
        return spelt(node.data, unlistable) if node.kind == "string" else node

    return code.map(lambda node: node.rewrite(change) if any(_strings(node)) else node)


def spelt(text: bytes, unlistable: bool) -> Node:
    """An expression for the string that is safe wherever it stands."""
    parts = list(_searchable_parts(text) if unlistable else _listable_parts(text))
    return reduce(lambda left, right: make("+", left, right), parts) if parts else string(b"")


def without_idle_guards(code: Code) -> Code:
    """Once all the strings are known, so are the colours that each may follow."""
    if not any(node.name for each in code.everything() for node in _strings(each.node)):
        return code
    colours = colours_listed(code)

    def change(node: Node) -> Node:
        is_idle = node.kind == "string" and node.name and guard_for(node.data, colours) == b""
        return node.named("") if is_idle else node

    return code.rewrite(change)


def _strings(node: Node) -> Iterator[Node]:
    """Those that hold a control code."""
    parts = node.walk() if "string" in kinds_in(node) else ()
    return (part for part in parts if part.kind == "string" and min(part.data, default=0xFF) < ord(" "))


def _starts(code: Code) -> set[Colours]:
    if not any(each.kind in (*VALID, "POKE") for each in code.statements):
        return {Colours()}
    flow = Flow(code)
    nodes = dict(enumerate(flow.nodes))
    found = own_colours(flow.entries[0], nodes.get, flow.onward, exact_value)
    return {Colours()}.union(*(found[index] for index, node in nodes.items() if kinds_in(node) & _RESTING))


def _after(colours: Colours, text: bytes) -> Colours:
    for colour in filter(None, map(colour_in, units(text))):
        colours = colours.after(*colour)
    return colours


def _readable_part(text: bytes, colours: Colours) -> int:
    """How many bytes LIST shows well, counting the closing quote, which is held to the rule for what is outside."""
    length = 0
    for unit in units(text):
        if colour := colour_in(unit):
            colours = colours.after(*colour)
        elif not colours.apart or colours.flash == ANY:
            return length
        length += len(unit)
    return length + colours.are_readable


def _may_stand(unit: bytes) -> bool:
    name = CONTROLS.get(unit[0])
    if name == "TAB":
        return len(unit) > parameter_count(unit[0]) and not {ENTER, NUMBER_MARK, QUOTE} & set(unit)
    if name:
        return colour_in(unit) is not None and unit != _OVER_1
    return unit[0] not in (BACKSPACE, ENTER, NUMBER_MARK)


def _characters(data: Iterable[int]) -> Iterator[Node]:
    return (make("CHR$", number(byte)) for byte in data)


def _searchable_parts(text: bytes) -> Iterator[Node]:
    """The ROM's searches take byte 14 for a hidden number even in a string, and may then miss the closing quote."""
    for index, part in enumerate(text.split(bytes([NUMBER_MARK]))):
        if index:
            yield from _characters([NUMBER_MARK])
        if part:
            yield string(part)


def _listable_parts(text: bytes) -> Iterator[Node]:
    """Each literal is the longest that can be read."""
    rest = list(units(text))
    while rest:
        standing = next((index for index, unit in enumerate(rest) if not _may_stand(unit)), len(rest))
        ends = [standing, *(index for index in reversed(range(standing)) if colour_in(rest[index]))]
        count = next(end for end in ends if guard_for(b"".join(rest[:end])) is not None)
        if literal := b"".join(rest[:count]):
            yield Node("string", name=(guard_for(literal) or b"").decode(), data=literal)
        else:
            yield from _characters(rest[0])
        del rest[: count or 1]
