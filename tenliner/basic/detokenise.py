"""Writes one line's bytes as text, spaced as LIST does."""

from collections.abc import Iterator

from tenliner.basic.editor import hidden_defaults
from tenliner.basic.errors import LineError
from tenliner.basic.escapes import byte_escape, hidden_escape, write_units
from tenliner.basic.keywords import ALIASES, KEYWORDS, KEYWORDS_128K, SPELLINGS, TOKENS, spaced
from tenliner.basic.numbers import differs_beyond_rounding
from tenliner.basic.scanner import Lexeme, has_hidden_bytes, scan

# Text, with the offset of the stored byte that it stands for.
Unit = tuple[int, str]


def spell(body: bytes, exact: bool = False, guard_names: bool = False) -> list[Unit]:
    """`exact` keeps stored spaces and odd hidden bytes; `guard_names` keeps names from being read as keywords."""
    try:
        defaults = {lexeme.start: hidden for lexeme, hidden in hidden_defaults(body)}
    except LineError:
        defaults = {}
    units: list[Unit] = []
    position = 0
    for lexeme in scan(body):
        if position < lexeme.start:
            units += _code(body, position, lexeme.start, exact)
        if lexeme.kind in ("string", "unclosed"):
            after_val = guard_names and bool(units) and units[-1][1].strip() in ("VAL", "VAL$")
            units += _string(body, lexeme, after_val)
        elif body[lexeme.start] in KEYWORDS:
            previous = units[-1][1][-1] if units else " "
            # LIST runs "name"CODE together, which reads badly.
            is_function = TOKENS["FN"] <= body[lexeme.start] < TOKENS["OR"]
            gap = " " if is_function and (previous.isalnum() or previous in '"$') else ""
            units.append((lexeme.start, gap + spaced(body[lexeme.start], previous)))
            if lexeme.kind == "remark":
                units += spell_literally(lexeme.data, lexeme.start + 1)
            else:
                units += _code(body, lexeme.start + 1, lexeme.end, exact)
        elif body[lexeme.start] in KEYWORDS_128K and not guard_names:
            gap = "" if not units or units[-1][1].endswith(" ") else " "
            units.append((lexeme.start, f"{gap}{KEYWORDS_128K[body[lexeme.start]]} "))
        elif guard_names and lexeme.kind == "name" and _hides_a_keyword(lexeme.text):
            letters = _code(body, lexeme.start, lexeme.end, exact)
            units += [
                (at, byte_escape(body[at]) if index % 2 == 0 and len(text) == 1 else text)
                for index, (at, text) in enumerate(letters)
            ]
        else:
            units += _code(body, lexeme.start, lexeme.end, exact)
        position = lexeme.end
        if has_hidden_bytes(lexeme):
            position += 6
            if lexeme.data != defaults.get(lexeme.start) and (exact or _changes_meaning(lexeme, defaults)):
                units.append((lexeme.end, hidden_escape(lexeme.data)))
    return units + _code(body, position, len(body), exact)


def spell_literally(data: bytes, offset: int = 0) -> list[Unit]:
    """Text that runs to the end of the line, where a last space would not survive."""
    units = [(offset + at, text) for at, text in write_units(data)]
    if units and units[-1][1] == " ":
        units[-1] = (units[-1][0], byte_escape(ord(" ")))
    return units


def plain_text(body: bytes) -> str:
    return "".join(text for _, text in spell(body)).strip()


def _changes_meaning(lexeme: Lexeme, defaults: dict[int, bytes]) -> bool:
    if lexeme.start not in defaults:
        return True
    return lexeme.kind == "number" and differs_beyond_rounding(lexeme.data, defaults[lexeme.start])


def _hides_a_keyword(name: str) -> bool:
    return any(spelling in name.upper() for spelling in (*SPELLINGS, *ALIASES))


def _code(body: bytes, start: int, end: int, exact: bool) -> list[Unit]:
    units = []
    for at, text in write_units(body[start:end]):
        code = body[start + at]
        if code in KEYWORDS_128K:
            text = f"{{{KEYWORDS_128K[code]}}}"
        units.append((start + at, byte_escape(code) if exact and text == " " else text))
    return units


def _string(body: bytes, lexeme: Lexeme, guard_keywords: bool) -> Iterator[Unit]:
    # The closing quote is written apart, so that it never becomes the parameter of a control before it.
    closed = lexeme.kind == "string"
    for at, text in spell_literally(body[lexeme.start : lexeme.end - closed], lexeme.start):
        if closed and body[at] == ord(" "):
            text = " "
        is_guarded = guard_keywords and len(text) == 1 and (text.isupper() or text in "<>")
        yield at, byte_escape(body[at]) if is_guarded else text
    if closed:
        yield lexeme.end - 1, '"'
