"""Gives the pictures that a source uses their characters, and writes the statements that load them."""

import re
from collections.abc import Iterable, Mapping

from tenliner.basic.charset import FIRST_UDG, QUOTE, UDG_LETTERS
from tenliner.basic.errors import LineError
from tenliner.basic.keywords import KEYWORDS_128K
from tenliner.basic.tree import Node
from tenliner.packer.ir.code import make, string, variable
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ONE, number

_UDG_ADDRESS = 65368
_BY_LETTER = re.compile(r'\{([A-U])\}|USR\s*"([A-U])"', re.IGNORECASE)
_LISTABLE = frozenset(range(ord(" "), 256)) - {QUOTE, *KEYWORDS_128K}


class Graphics:
    """Characters are given out after any that the rows use by letter. Pictures in `unused` get none."""

    def __init__(self, pictures: Mapping[str, bytes], rows: Iterable[str], unused: Iterable[str] = ()) -> None:
        self._pictures, self._unused = pictures, set(unused)
        letters = ["".join(found).upper() for row in rows for found in _BY_LETTER.findall(row)]
        self._first = max((UDG_LETTERS.index(letter) + 1 for letter in letters), default=0)
        self.codes: dict[str, int] = {}

    def code(self, name: str, offset: int) -> int:
        name = name.lower()
        if name not in self._pictures:
            raise LineError(offset, f"there is no UDG called {name}")
        if name in self._unused:
            return ord("?")
        if name not in self.codes and self._first + len(self.codes) == len(UDG_LETTERS):
            raise LineError(offset, f"{name} is one graphic too many: the Spectrum has {len(UDG_LETTERS)}")
        return self.codes.setdefault(name, FIRST_UDG + self._first + len(self.codes))

    def loader(self) -> list[Node]:
        """A string holds the bytes, shifted so that none is a control code, which would upset LIST or the line."""
        data = b"".join(self._pictures[name] for name in self.codes)
        if not data:
            return []
        index = variable(".udg")

        def codes(text: Iterable[int]) -> Node:
            return make("CODE", make("slice", string(bytes(text)), index))

        shift = next((k for k in range(256) if {(byte + k) % 256 for byte in data} <= _LISTABLE), None)
        if shift is not None:
            # POKE takes a negative value as that much less than 256.
            byte = folded(make("-", codes((byte + shift) % 256 for byte in data), number(shift)))
        else:
            high, low = codes(64 + byte // 16 for byte in data), codes(64 + byte % 16 for byte in data)
            byte = make("-", make("+", make("*", number(16), high), low), number(64 * 17))
        address = make("+", number(_UDG_ADDRESS - 1 + 8 * self._first), index)
        return [make("FOR", index, ONE, number(len(data))), make("POKE", address, byte), make("NEXT", index)]
