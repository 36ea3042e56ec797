"""Turns one line of text into the bytes that keying it in would give, and has them checked and stored."""

import re
from dataclasses import dataclass, field

from tenliner.basic.charset import QUOTE
from tenliner.basic.editor import insertions
from tenliner.basic.errors import LineError
from tenliner.basic.escapes import ESCAPE, read_units, unit_bytes
from tenliner.basic.keywords import SPELLINGS, TOKENS
from tenliner.basic.syntax import parse_line
from tenliner.basic.words import READINGS, WORD, Reading, Words

_PART = re.compile(
    rf"""(?P<space>[ \t]+)
      | (?P<word>{WORD})
      | (?P<numeral>[0-9.]+(?:[eE][-+]?[0-9]+)?)
      | (?P<string>"[^"]*(?:""[^"]*)*"?)
      | (?P<comparison><=|>=|<>)
      | (?P<unit>{ESCAPE}|.)""",
    re.VERBOSE | re.DOTALL,
)
_EQUALS = re.compile(" *=")
_REMARK_START = re.compile("(?:rem|REM|Rem)")
_UPPER_CASE_START = re.compile(" *[A-Z]{2}")
_KEYWORD_IN_VAL = re.compile(
    rf"{ESCAPE}|(?P<keyword><=|>=|<>| *(?<![A-Za-z])[A-Z]{{2,}}(?:\$|(?![A-Za-z0-9])) *)|\"\".*?\"\""
)
_MARKER = re.compile(r" *\{(UNCHECKED|RAW|NO ENTER)\}")
_VAL = (bytes([TOKENS["VAL"]]), bytes([TOKENS["VAL$"]]))


@dataclass
class Keyed:
    """A line's bytes, each with the offset in the text that it came from."""

    data: bytearray = field(default_factory=bytearray)
    offsets: list[int] = field(default_factory=list)
    has_enter: bool = True

    def add(self, offset: int, data: bytes) -> None:
        self.data += data
        self.offsets += [offset] * len(data)

    def add_literal(self, text: str, start: int, end: int) -> None:
        for offset, data in read_units(text, start, end):
            self.add(offset, data)

    def add_val_string(self, text: str, start: int, end: int) -> None:
        """VAL evaluates tokens, not letters, so upper-case keywords in its own argument are tokenised."""
        for match in _KEYWORD_IN_VAL.finditer(text, start, end):
            token = SPELLINGS.get((match["keyword"] or "").strip())
            if token:
                self.add_literal(text, start, match.start())
                self.add(match.start(), bytes([token]))
                start = match.end()
        self.add_literal(text, start, end)


def key_line(text: str, start: int, words: Words) -> Keyed:
    """The stored bytes for `text[start:]`, a line without its number. A LineError's offset is in the text."""
    markers = set()
    while marker := _MARKER.match(text, start):
        markers.add(marker[1])
        start = marker.end()
    if "RAW" in markers:
        keyed = Keyed()
        keyed.add_literal(text, start, len(text.rstrip()))
    else:
        keyed = _first_accepted(text, start, words, checked="UNCHECKED" not in markers)
    keyed.has_enter = "NO ENTER" not in markers
    return keyed


def _first_accepted(text: str, start: int, words: Words, checked: bool) -> Keyed:
    errors: dict[bytes, LineError] = {}
    for reading in READINGS:
        keyed = _tokenise(text, start, words, reading)
        data = bytes(keyed.data)
        if data in errors:
            continue
        try:
            if checked:
                parse_line(data)
            hidden = insertions(data)
        except LineError as error:
            offset = keyed.offsets[error.offset] if error.offset < len(data) else len(text.rstrip())
            errors[data] = LineError(offset, error.message, error.hint)
            continue
        for offset, extra in reversed(hidden):
            keyed.data[offset:offset] = extra
            keyed.offsets[offset:offset] = [keyed.offsets[offset - 1]] * len(extra)
        return keyed
    raise max(errors.values(), key=lambda error: error.offset)


def _tokenise(text: str, start: int, words: Words, reading: Reading) -> Keyed:
    keyed = Keyed()
    upper_case_line = bool(_UPPER_CASE_START.match(text, start))
    previous = ""
    for match in _PART.finditer(text, start):
        kind, part, at = match.lastgroup, match[0], match.start()
        if kind == "space":
            continue
        # Spaces are not stored, except where two things that the ROM would refuse would run together.
        joins = (previous == "numeral" and part[0] in "0123456789.eE") or (kind == "string" == previous)
        if joins and text[at - 1] in " \t" and part.upper() != "EXP":
            keyed.add(at - 1, b" ")
        if kind == "word":
            if keyed.data[-1:] in (b"", b":", bytes([TOKENS["THEN"]])) and _is_remark(text, at, match.end()):
                keyed.add(at, bytes([TOKENS["REM"]]))
                keyed.add_literal(
                    text.replace("\t", " "), at + 3 + text.startswith((" ", "\t"), at + 3), len(text.rstrip())
                )
                break
            before_equals = bool(_EQUALS.match(text, match.end()))
            for offset, piece in words.pieces(part, reading, upper_case_line, before_equals):
                if isinstance(piece, int):
                    keyed.add(at + offset, bytes([piece]))
                else:
                    keyed.add_literal(text, at + offset, at + offset + len(piece))
        elif kind == "string" and keyed.data.endswith(_VAL):
            keyed.add(at, bytes([QUOTE]))
            keyed.add_val_string(text, at + 1, match.end())
        elif kind == "comparison":
            keyed.add(at, bytes([TOKENS[part]]))
        elif kind == "unit":
            keyed.add(at, unit_bytes(part, at))
        else:
            keyed.add_literal(text, at, match.end())
        previous = kind or ""
    return keyed


def _is_remark(text: str, start: int, end: int) -> bool:
    # REMark is a comment, but remaining=3 is an assignment that lacks its LET.
    return bool(_REMARK_START.match(text, start)) and (end == start + 3 or not _EQUALS.match(text, end))
