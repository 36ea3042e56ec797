"""The lexer, which cuts a row of source into tokens.

A token is a `Lexeme`, as in plain BASIC. BASIC's keywords and all punctuation have the kind "symbol". Each keyword
that the source language adds has a kind of its own, in capitals, which is the name of its terminal in the grammar.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tenliner.basic.charset import CONTROL_CODES, ENTER, NUMBER_MARK
from tenliner.basic.errors import LineError
from tenliner.basic.escapes import read_units
from tenliner.basic.keywords import ALIASES, KEYWORDS, SPELLINGS
from tenliner.basic.scanner import Lexeme

# These words are keywords wherever they stand. The language's other words are in contextual_keywords.py.
RESERVED = frozenset(("DO", "LOOP", "WHILE", "REPEAT", "UNTIL", "EXIT", "ELSE", "END", "SUB", "HOT", "CONST"))
RESERVED |= {"ABOUT", "INCLUDE", "UDG"}
# The kinds that a name and a label can have once the parser has seen where they stand.
NAME_KINDS = ("name", "called", "routine")
LABEL_KINDS = ("label", "mark")

_BASIC_KEYWORDS = SPELLINGS | {"RANDOMISE": ALIASES["RANDOMISE"]}
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>BIN\b[ 01]*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)
      | (?P<word>GO\s*(?:TO|SUB)\b|DEF\s*FN\b|(?:OPEN|CLOSE)\s*\#|[a-z_]\w*\$?)
      | @(?P<label>[a-z_]\w*)
      | (?P<string>"(?:[^"]|"")*+")
      | (?P<unclosed>".*)
      | (?P<symbol><=|>=|<>|\S)
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# An insert is a part of a string that holds a name: `{udg ship}`, or an escape such as `{INK red}`. `{{` is a brace.
_INSERT = re.compile(
    rf"""\{{\{{
      | \{{udg\s+(?P<picture>\w+(?:\s+\d{{1,3}})?)\s*\}}
      | \{{(?P<escape>(?:{"|".join(CONTROL_CODES)})\s+(?:[a-z_]\w*(?:\s*,\s*\w+)?|\d+\s*,\s*[a-z_]\w*))\s*\}}""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_NAME_IN_BRACES = re.compile(r"\{([a-z_]\w*)\}", re.IGNORECASE | re.ASCII)
_SYNONYMS = {"↑": "^"}


def lex(text: str) -> Iterator[Lexeme]:
    """Yields the tokens of any text. Strings have no data until `with_strings_read` gives it to them."""
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        written = match[kind]
        start, end = match.span(kind)
        upper = "".join(written.upper().split())
        if kind == "number":
            yield Lexeme(kind, upper if upper.startswith("BIN") else written, start, end)
        elif kind == "word" and upper in _BASIC_KEYWORDS:
            yield Lexeme("symbol", KEYWORDS[_BASIC_KEYWORDS[upper]], start, end)
        elif kind == "word" and upper in RESERVED:
            yield Lexeme(upper, upper, start, end)
        elif kind == "word":
            yield Lexeme("name", written, start, end)
        elif kind == "label":
            yield Lexeme(kind, written, start - len("@"), end)
        elif kind == "string":
            yield Lexeme(kind, "", start, end)
        elif not written.isspace():
            yield Lexeme(kind, _SYNONYMS.get(written, written), start, end)


def is_symbol(token: Lexeme, text: str) -> bool:
    """Tells whether the token is this sign, or this keyword of BASIC."""
    return token.text == text and token.kind == "symbol"


def is_keyword(token: Lexeme) -> bool:
    """Tells whether the token is a keyword, either of BASIC or of the source language."""
    return token.kind.isupper() or (token.kind == "symbol" and "A" <= token.text[0] <= "Z")


def keyword_of(token: Lexeme) -> str:
    """Returns the token's text if it is a keyword, and otherwise an empty string."""
    return token.text if is_keyword(token) else ""


def sign_of(token: Lexeme) -> str:
    """Returns the token's text if it is an operator or punctuation, and otherwise an empty string."""
    return token.text if token.kind == "symbol" and not is_keyword(token) else ""


def with_strings_read(tokens: Sequence[Lexeme], text: str) -> list[Lexeme]:
    """Returns the tokens with each string decoded, and split around its inserts. Raises LineError.

    VAL of a literal becomes the literal's expression in brackets, so that the names in it are like any other names.
    """
    result: list[Lexeme] = []
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.kind != "string":
            result.append(token)
        elif result and is_val_operand(result[-1], following):
            inside = text[token.start + 1 : token.end - 1].replace('""', '"')
            expression = with_strings_read(list(lex(inside)), inside)
            bracketed = [Lexeme("symbol", "(", 0, 0), *expression, Lexeme("symbol", ")", 0, 0)]
            result.pop()
            result += [part._replace(start=token.start, end=token.end) for part in bracketed]
        else:
            result += _string_parts(text, token)
    return result


def is_val_operand(before: Lexeme, following: Lexeme | None) -> bool:
    """Tells whether the string between these two tokens is the whole operand of a VAL, and is not sliced first."""
    return is_symbol(before, "VAL") and not (following and following.text == "(")


def inserts_in(text: str, string: Lexeme) -> Iterator[Lexeme]:
    """Yields a token for each picture in a string, and for each escape that names a constant."""
    for match in _INSERT.finditer(text, string.start + 1, string.end - 1):
        if kind := match.lastgroup:
            yield Lexeme(kind, match[kind], *match.span())


def breaks_the_line(unit: bytes) -> bool:
    """Tells whether the ROM would take a byte of this character or control for an ENTER, a number mark or a quote."""
    return ENTER in unit or NUMBER_MARK in unit or (len(unit) > 1 and b'"' in unit)


def _string_parts(text: str, string: Lexeme) -> Iterator[Lexeme]:
    """Yields strings and inserts in turn. The first and the last part are strings, which may be empty."""
    start = string.start + 1
    for insert in inserts_in(text, string):
        yield string._replace(data=_decode(text, start, insert.start))
        yield insert
        start = insert.end
    yield string._replace(data=_decode(text, start, string.end - 1))


def _decode(text: str, start: int, end: int) -> bytes:
    try:
        units = list(read_units(text, start, end))
    except LineError as error:
        if name := _NAME_IN_BRACES.match(text, error.offset):
            error.hint = "write {udg " + name[1] + "} for a graphic of that name, or {{ for a brace"
        raise
    for offset, data in units:
        if breaks_the_line(data):
            raise LineError(offset, "bytes 13, 14 and 34 would break the line", "write CHR$ 13, or AT 13,14")
    return b"".join(data for _, data in units).replace(b'""', b'"')
