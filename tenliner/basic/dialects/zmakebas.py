"""Writes a program as text that zmakebas builds into the same program."""

import re
from collections.abc import Iterator

from tenliner.basic.charset import FIRST_UDG, UDG_LETTERS, parameter_count
from tenliner.basic.dialects.foreign_escapes import BLOCKS
from tenliner.basic.keywords import ALIASES, KEYWORDS, KEYWORDS_128K, SPELLINGS, TOKENS, spaced
from tenliner.basic.numbers import hidden_form, is_disguised
from tenliner.basic.program import Program
from tenliner.basic.scanner import Lexeme, has_hidden_bytes, scan

_CHARACTERS = {code: chr(code) for code in range(0x20, 0x7F)} | {0x40: "\\@", 0x5C: "\\\\", 0x7F: "\\*"}
_CHARACTERS |= {code: "\\" + drawing for code, drawing in BLOCKS.items()}
_CHARACTERS |= {code: "\\" + letter for code, letter in enumerate(UDG_LETTERS.lower(), FIRST_UDG)}
_WORDS = {*SPELLINGS, *ALIASES, *KEYWORDS_128K.values(), "GO", "DEF", "OPEN", "CLOSE"}
# zmakebas takes VAL$ for VAL and a dollar sign. Its versions differ on whether DEF FN gets its parameter slots,
# and none adds them after an escape.
_MISREAD_TOKENS = (TOKENS["VAL$"], TOKENS["DEF FN"])
_SIMPLE_NUMERAL = re.compile(rb"\xc4[01]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_KEYWORD_LIKE = re.compile(rb"[A-Z]{2}|<[=>]|>=")
# zmakebas reads a row into a buffer of 2048 bytes.
_LONGEST_ROW = 1900


def write_zmakebas(program: Program, exact: bool = False) -> str:
    """With `exact` every stored byte is kept, which leaves stored spaces and fractions hard to read."""
    rows = ["# dialect: zmakebas"]
    if program.autostart is not None:
        rows.append(f"#autostart {program.autostart}")
    rows += [f"{line.number} {''.join(_pieces(line.body, exact)).strip(' ')}" for line in program.lines]
    return "".join(row + "\n" for row in rows)


def what_zmakebas_loses(program: Program, text: str) -> Iterator[str]:
    """What zmakebas cannot build from that text."""
    numbers = [line.number for line in program.lines]
    if program.variables or program.tail or not all(line.has_enter for line in program.lines):
        yield "zmakebas cannot store saved variables or bytes outside a whole line; they are left out"
    if numbers != sorted(set(numbers)) or any(not 1 <= number <= 9999 for number in numbers):
        yield "zmakebas takes only line numbers that rise from 1 to 9999"
    if any(len(row) > _LONGEST_ROW for row in text.splitlines()):
        yield "a line is longer than the 2 KB that zmakebas reads at a time"


def _codes(data: bytes) -> str:
    return "".join(f"\\{{{code}}}" for code in data)


def _literal(data: bytes) -> str:
    pieces = []
    parameters_left = 0
    for code in data:
        pieces.append(_CHARACTERS[code] if code in _CHARACTERS and not parameters_left else _codes(bytes([code])))
        parameters_left = parameters_left - 1 if parameters_left else parameter_count(code)
    return "".join(pieces)


def _pieces(body: bytes, exact: bool) -> Iterator[str]:
    position = 0
    previous = " "
    for lexeme in scan(body):
        end = lexeme.end + 6 * has_hidden_bytes(lexeme)
        gap = body[position : lexeme.start]
        text = _codes(gap) if exact or gap.strip(b" ") else ""
        after_val = position > 0 and KEYWORDS.get(body[position - 1]) in ("VAL", "VAL$")
        text += _lexeme(lexeme, body[lexeme.start : end], exact, (text or previous)[-1], after_val)
        yield text
        position, previous = end, text
    yield _codes(body[position:] if exact else body[position:].rstrip(b" "))


def _lexeme(lexeme: Lexeme, stored: bytes, exact: bool, previous: str, after_val: bool) -> str:
    if lexeme.kind == "remark":
        # A last space would be trimmed, and a last backslash would continue the line.
        cut = len(stored) - (len(stored) > 1 and _literal(stored[-1:]).endswith((" ", "\\")))
        return (spaced(stored[0], previous) + _literal(stored[1:cut]) + _codes(stored[cut:])).rstrip(" ")
    if lexeme.kind == "string":
        inside = stored[1:-1]
        # We would tokenise these letters on reading them back.
        return f'"{_codes(inside) if after_val and _KEYWORD_LIKE.search(inside) else _literal(inside)}"'
    if lexeme.kind == "number" and _zmakebas_computes(lexeme, stored, exact):
        return (" " if previous.isalnum() else "") + lexeme.text.replace("BIN", "BIN ")
    if lexeme.kind == "name":
        letters, slot = (stored[:-6], stored[-6:]) if lexeme.data else (stored, b"")
        return (
            (" " if previous.isalnum() else "") + _name(letters if exact else letters.replace(b" ", b"")) + _codes(slot)
        )
    if lexeme.kind == "symbol" and stored[0] in KEYWORDS and stored[0] not in _MISREAD_TOKENS:
        keyword = spaced(stored[0], previous).replace("#", "# ")
        would_touch = (previous.isalnum() or previous in "$<>") and keyword[0] != " "
        return " " + keyword if would_touch else keyword
    is_plain = lexeme.kind == "symbol" and stored in b"!#$%&'()*+,-/:;<=>?^"
    # < and > would join what follows into one token.
    return stored.decode() if is_plain and not (previous in "<>" and stored in b"=>") else _codes(stored)


def _zmakebas_computes(lexeme: Lexeme, stored: bytes, exact: bool) -> bool:
    """Whether its own hidden number will do. For a fraction it may round the last bit the other way."""
    digits = stored[:-6] if exact else stored[:-6].rstrip(b" ")
    if not lexeme.data or not _SIMPLE_NUMERAL.fullmatch(digits) or is_disguised(lexeme.text, lexeme.data):
        return False
    is_whole = lexeme.data[0] == 0 and (digits.isdigit() or lexeme.text.startswith("BIN"))
    return not exact or (is_whole and lexeme.data == hidden_form(lexeme.text))


def _name(letters: bytes) -> str:
    """zmakebas finds keywords between a name's digits, and a number in the second of two digits."""
    text = letters.decode("latin-1")
    runs = re.findall("[A-Z]+", text.upper())
    if not re.fullmatch(r"[A-Za-z0-9]+\$?", text) or any(run in _WORDS or run + "$" in _WORDS for run in runs):
        return _codes(letters)
    return re.sub("(?<=[0-9])[0-9]", lambda digit: _codes(digit[0].encode()), text)
