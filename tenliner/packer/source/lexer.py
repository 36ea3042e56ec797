"""Cuts a row of source into the lexemes that the grammar takes, and the words that make blocks."""

import re
from collections.abc import Iterator

from tenliner.basic.charset import ENTER, NUMBER_MARK
from tenliner.basic.errors import LineError
from tenliner.basic.escapes import read_units
from tenliner.basic.keywords import ALIASES, KEYWORDS, SPELLINGS
from tenliner.basic.scanner import Lexeme
from tenliner.packer.source.graphics import Graphics

BLOCK = "block"
BLOCK_WORDS = {"DO", "LOOP", "WHILE", "REPEAT", "UNTIL", "EXIT", "ELSE", "END", "SUB", "HOT"}
BLOCK_WORDS |= {"ABOUT", "CONST", "INCLUDE", "UDG"}
_TOKENS = SPELLINGS | {"RANDOMISE": ALIASES["RANDOMISE"]}
_LEXEME = re.compile(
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
_PICTURE = re.compile(r"\{\{|\{udg\s+(\w+)\s*\}", re.IGNORECASE)
_SAME_AS = {"↑": "^"}


def lex(text: str, graphics: Graphics) -> list[Lexeme]:
    """A VAL of a literal becomes the expression in brackets, so that the names in it are names like any other."""
    lexemes: list[Lexeme] = []
    found = list(_lexemes(text, graphics))
    for lexeme, following in zip(found, [*found[1:], None], strict=True):
        is_sliced = following is not None and following.text == "("
        if lexeme.kind == "string" and lexemes[-1:] and lexemes[-1].text == "VAL" and not is_sliced:
            inside = lex(text[lexeme.start + 1 : lexeme.end - 1].replace('""', '"'), graphics)
            parts = [Lexeme("symbol", "(", 0, 0), *inside, Lexeme("symbol", ")", 0, 0)]
            lexemes[-1:] = [part._replace(start=lexeme.start, end=lexeme.end) for part in parts]
        else:
            lexemes.append(lexeme)
    return lexemes


def _lexemes(text: str, graphics: Graphics) -> Iterator[Lexeme]:
    for match in _LEXEME.finditer(text):
        kind = match.lastgroup or ""
        word, (start, end) = match[kind], match.span(kind)
        upper = "".join(word.upper().split())
        if kind == "number":
            yield Lexeme(kind, upper if upper.startswith("BIN") else word, start, end)
        elif kind == "word" and upper in _TOKENS:
            yield Lexeme("symbol", KEYWORDS[_TOKENS[upper]], start, end)
        elif kind == "word":
            yield Lexeme(BLOCK, upper, start, end) if upper in BLOCK_WORDS else Lexeme("name", word.lower(), start, end)
        elif kind == "label":
            yield Lexeme(kind, "@" + word.lower(), start - 1, end)
        elif kind == "string":
            yield Lexeme(kind, "", start, end, _string(text, start + 1, end - 1, graphics))
        elif not word.isspace():
            yield Lexeme(kind, _SAME_AS.get(word, word), start, end)


def _string(text: str, start: int, end: int, graphics: Graphics) -> bytes:
    def literal(first: int, last: int) -> bytes:
        units = list(read_units(text, first, last))
        for offset, data in units:
            if {ENTER, NUMBER_MARK} & set(data) or (len(data) > 1 and b'"' in data):
                raise LineError(offset, "bytes 13, 14 and 34 would break the line", "write CHR$ 13, or AT 13,14")
        return b"".join(data for _, data in units).replace(b'""', b'"')

    data = b""
    for match in _PICTURE.finditer(text, start, end):
        if match[1]:
            data += literal(start, match.start()) + bytes([graphics.code(match[1], match.start())])
            start = match.end()
    return data + literal(start, end)
