"""Statements that the 48K ROM refuses, and that a 128K Spectrum or an Interface 1 takes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.keywords import KEYWORDS_128K
from tenliner.basic.scanner import scan, statement_spans

A_128K = "a 128K Spectrum"
_SPELT = re.compile(rb"(?:PLAY|play|Play)(?=[\"(\xa5-\xc2]|[A-Za-z]\$)|(?:SPECTRUM|spectrum|Spectrum)\Z")
_TOKENS = {keyword.encode(): token for token, keyword in KEYWORDS_128K.items()}
# A statement's shape is its lexemes, with a dot for each that is not a symbol.
_SHAPES = {
    A_128K: re.compile(r"[\xa3\xa4]|(?:LOAD|SAVE|VERIFY|MERGE|ERASE|CAT)!"),
    "an Interface 1": re.compile(
        r"(?:LOAD|SAVE|VERIFY|MERGE)\*.|(?:CLS|CLEAR)#\Z|CAT[.#]|(?:FORMAT|ERASE|OPEN #).*;\.|MOVE[.#].*TO[.#]"
    ),
}


class Extension(NamedTuple):
    start: int
    end: int
    machine: str
    # Whether the grammar knows it.
    is_checked: bool


def spelt_128k_commands(body: bytes) -> list[tuple[int, int, int]]:
    """The start, end and token of each PLAY or SPECTRUM that is still letters."""
    matches = (_SPELT.match(body, start, end) for start, end in statement_spans(body))
    return [(*match.span(), _TOKENS[match[0].upper()]) for match in matches if match]


def find_extensions(body: bytes) -> Iterator[Extension]:
    for start, end in statement_spans(body):
        shape = "".join(lexeme.text if lexeme.kind == "symbol" else "." for lexeme in scan(body[start:end]))
        machines = (machine for machine, pattern in _SHAPES.items() if pattern.match(shape))
        yield from (Extension(start, end, machine, shape.startswith("\xa4")) for machine in machines)


def needs_a_128k(body: bytes) -> bool:
    return any(each.machine == A_128K for each in find_extensions(body))


def without_extensions(body: bytes) -> bytes:
    """The line with spaces in place of those that go unchecked, so that the rest can be checked where it stands."""
    rest = bytearray(body)
    for start, end, _, is_checked in find_extensions(body):
        if not is_checked:
            rest[start:end] = b" " * (end - start)
    return bytes(rest)
