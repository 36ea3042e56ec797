"""Reads pictures, gives them their characters, and writes the statements that load them."""

import re
from collections import deque
from collections.abc import Iterable

from tenliner.basic.charset import FIRST_UDG, QUOTE, UDG_LETTERS
from tenliner.basic.errors import Fault, Place
from tenliner.basic.keywords import KEYWORDS_128K
from tenliner.basic.tree import Kind, Node, Purpose
from tenliner.packer.ir import folded, made_variable, make, string
from tenliner.packer.ir.constants import ONE, number

PICTURE_START = re.compile(r"\s*UDG\b\s*(?:([A-Za-z]\w*)\s*$)?", re.IGNORECASE | re.ASCII)
_PICTURE_END = re.compile(r"\s*END\s*UDG\s*(?:#\s.*)?$", re.IGNORECASE)
_MISSPELT_END = re.compile(r"\s*END\s*(?:U\w*)?\s*$", re.IGNORECASE)
PICTURE_ROW = re.compile(r"\s*([.#]{8})(?:\s+#(?:\s.*)?)?\s*$")
_BITS = str.maketrans(".#", "01")
_UDG_ADDRESS = 65368
_BY_LETTER = re.compile(r'\{([A-U])\}|USR\s*"([A-U])"', re.IGNORECASE)
_LISTABLE = frozenset(range(ord(" "), 256)) - {QUOTE, *KEYWORDS_128K}


def read_picture(name: str | None, start: Place, following: deque[Place], pictures: dict[str, bytes]) -> list[Fault]:
    """Takes its rows from `following`. Even a faulty picture joins `pictures`, so that its uses are no faults."""
    end = next((each for each in following if _PICTURE_END.match(each.text) or PICTURE_START.match(each.text)), None)
    has_end = end is not None and bool(_PICTURE_END.match(end.text))
    places = []
    # Without its end it has only the rows that look right, lest it swallow the code after it.
    while following and following[0] is not end and (has_end or PICTURE_ROW.match(following[0].text)):
        places.append(following.popleft())
    if following and (has_end or _MISSPELT_END.match(following[0].text)):
        following.popleft()
    rows = {place: PICTURE_ROW.match(place.text) for place in places if place.text.strip()}
    is_twice = (name or "").lower() in pictures
    pictures[(name or "").lower()] = bytes(int(row[1].translate(_BITS), 2) for row in rows.values() if row)
    if not has_end:
        return [Fault(start, "this UDG has no END UDG")]
    if name is None or is_twice:
        return [Fault(start, f"UDG {name} is drawn twice" if name else "UDG needs a name")]
    if wrong := [place for place, row in rows.items() if not row]:
        return [Fault(wrong[0], "a row of a UDG is eight of . and #")]
    return [] if len(rows) == 8 else [Fault(start, f"a UDG has eight rows, not {len(rows)}")]


def first_free_udg(texts: Iterable[str]) -> int:
    """The character after any that these texts use by letter."""
    letters = ["".join(found).upper() for text in texts for found in _BY_LETTER.findall(text)]
    return FIRST_UDG + max((UDG_LETTERS.index(letter) + 1 for letter in letters), default=0)


def loader(data: bytes, first_character: int) -> list[Node]:
    """A string holds the bytes, shifted so that none is a control code, which would upset LIST or the line."""
    if not data:
        return []
    index = made_variable(Purpose.UDG)

    def codes(text: Iterable[int]) -> Node:
        return make(Kind.CODE, make(Kind.SLICE, string(bytes(text)), index))

    shift = next((k for k in range(256) if {(byte + k) % 256 for byte in data} <= _LISTABLE), None)
    if shift is not None:
        # POKE takes a negative value as that much less than 256.
        byte = folded(make(Kind.SUBTRACT, codes((byte + shift) % 256 for byte in data), number(shift)))
    else:
        high, low = codes(64 + byte // 16 for byte in data), codes(64 + byte % 16 for byte in data)
        byte = make(Kind.SUBTRACT, make(Kind.ADD, make(Kind.MULTIPLY, number(16), high), low), number(64 * 17))
    address = make(Kind.ADD, number(_UDG_ADDRESS - 1 + 8 * (first_character - FIRST_UDG)), index)
    return [make(Kind.FOR, index, ONE, number(len(data))), make(Kind.POKE, address, byte), make(Kind.NEXT, index)]
