"""Classifies the names among a clause's tokens by where they stand: as a variable, a label, a routine and so on.

This needs no expression tree, so it works on broken clauses. It also finds the names inside strings, as in
`"{INK red}"` and `VAL "a+b"`. semantics/scopes.py then decides which variable or routine each name means.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum, auto
from itertools import dropwhile
from typing import NamedTuple

from tenliner.basic.scanner import Lexeme
from tenliner.language.syntax.contextual_keywords import ParseContext, with_contextual_keywords
from tenliner.language.syntax.lexer import (
    LABEL_KINDS,
    NAME_KINDS,
    inserts_in,
    is_symbol,
    is_val_operand,
    keyword_of,
    lex,
)
from tenliner.language.syntax.tree import Clause, Word


class Namespace(Enum):
    """Names in different namespaces do not clash. A CONST is in the namespace of variables."""

    VARIABLE = auto()
    ARRAY = auto()
    FN = auto()
    ROUTINE = auto()
    LABEL = auto()
    PICTURE = auto()
    TUNE = auto()
    MAP = auto()


class Access(IntEnum):
    """What a clause does with a name. The highest access marks the best place to call the name's definition."""

    USES = auto()
    SETS = auto()
    DECLARES = auto()


class NameToken(NamedTuple):
    """A name in a clause, with its offsets in the clause's row."""

    # The name in lower case, with its @ or $.
    text: str
    start: int
    end: int
    namespace: Namespace
    access: Access = Access.USES


# Maps a clause's first keyword to the meaning of the name that follows it.
_AFTER_KEYWORD = {
    "SUB": (Namespace.ROUTINE, Access.DECLARES),
    "FUNCTION": (Namespace.ROUTINE, Access.DECLARES),
    "DEF FN": (Namespace.FN, Access.DECLARES),
    "TUNE": (Namespace.TUNE, Access.DECLARES),
    "BEEP TUNE": (Namespace.TUNE, Access.USES),
    "MAP": (Namespace.MAP, Access.DECLARES),
    "PRINT MAP": (Namespace.MAP, Access.USES),
    "READ MAP": (Namespace.MAP, Access.USES),
}
_PICTURE_HEAD = re.compile(r"\s*UDG\s+(?P<name>[a-z]\w*)", re.IGNORECASE | re.ASCII)
_WORD = re.compile(r"(?<!\w)[a-z_]\w*", re.IGNORECASE | re.ASCII)
_STRING_CHARACTER = re.compile(r'""|.', re.DOTALL)


def name_tokens(clause: Clause, context: ParseContext) -> Iterator[NameToken]:
    """Yields the clause's names in the order of the text."""
    if clause.word != Word.DIRECTIVE:
        yield from _names_among(clause.tokens, clause.place.text, context)
    elif picture := _PICTURE_HEAD.match(clause.place.text, clause.place.column - 1):
        yield NameToken(picture["name"].lower(), *picture.span("name"), Namespace.PICTURE, Access.DECLARES)


def def_fn_parameters(clause: Clause) -> dict[str, int]:
    """Returns the offset of each parameter by its name, if the clause is a DEF FN."""
    parameters: dict[str, int] = {}
    if keyword_of(clause.tokens[0]) == "DEF FN":
        for token in clause.tokens[2:]:
            if is_symbol(token, ")") or is_symbol(token, "="):
                break
            if token.kind == "name":
                parameters[token.text.lower()] = token.start
    return parameters


def formula_counters(clause: Clause) -> dict[str, int]:
    """Returns the offset of each name after the FOR of a DIM, by that name."""
    if keyword_of(clause.tokens[0]) != "DIM":
        return {}
    after_for = dropwhile(lambda token: keyword_of(token) != "FOR", clause.tokens)
    return {token.text.lower(): token.start for token in after_for if token.kind == "name"}


def _names_among(tokens: Sequence[Lexeme], text: str, context: ParseContext) -> Iterator[NameToken]:
    depth = 0
    for index, token in enumerate(tokens):
        if token.kind == "symbol":
            if token.text == "(":
                depth += 1
            elif token.text == ")":
                depth -= 1
            continue
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if token.kind in LABEL_KINDS:
            access = Access.DECLARES if token.kind == "mark" else Access.USES
            yield NameToken(f"@{token.text.lower()}", token.start, token.end, Namespace.LABEL, access)
        elif token.kind in NAME_KINDS:
            namespace, access = _classify(tokens, index, depth, context)
            is_subscripted = following is not None and is_symbol(following, "(")
            # A string and an array of strings cannot have the same name, so they share a namespace.
            if namespace == Namespace.VARIABLE and is_subscripted and not token.text.endswith("$"):
                namespace = Namespace.ARRAY
            yield NameToken(token.text.lower(), token.start, token.end, namespace, access)
        elif token.kind == "string" and index and is_val_operand(tokens[index - 1], following):
            yield from _names_in_val(token, text, context)
        elif token.kind == "string":
            yield from _names_in_inserts(token, text)


def _classify(tokens: Sequence[Lexeme], index: int, depth: int, context: ParseContext) -> tuple[Namespace, Access]:
    """Classifies the name at this index, which is inside `depth` brackets."""
    token = tokens[index]
    keyword = keyword_of(tokens[0])
    before = tokens[index - 1].text if index and tokens[index - 1].kind not in NAME_KINDS else ""
    if index == 1 and keyword in _AFTER_KEYWORD:
        return _AFTER_KEYWORD[keyword]
    if before == "COUNT MAP":
        return Namespace.MAP, Access.USES
    if before == "FN":
        return Namespace.FN, Access.USES
    if token.kind == "routine" or (token.kind == "called" and token.text.lower() in context.subroutines):
        return Namespace.ROUTINE, Access.USES
    if keyword in ("SUB", "FUNCTION", "LOCAL") or (index == 1 and keyword in ("CONST", "DIM")):
        return Namespace.VARIABLE, Access.DECLARES
    is_assigned = (index == 0 and token.kind == "name") or before in ("LET", "FOR", "INTO")
    is_read_in = keyword in ("READ", "INPUT") and not depth and before in (keyword, "LINE", ",", ";", "'")
    return Namespace.VARIABLE, Access.SETS if is_assigned or is_read_in else Access.USES


def _names_in_val(string: Lexeme, text: str, context: ParseContext) -> Iterator[NameToken]:
    """Yields the names in the expression that a string spells, in which a doubled quote is one character."""
    offsets = [match.start() for match in _STRING_CHARACTER.finditer(text, string.start + 1, string.end - 1)]
    expression = "".join(text[offset] for offset in offsets)
    offsets.append(string.end - 1)
    # The bracket keeps the first word from being read as the start of a clause.
    tokens = with_contextual_keywords([Lexeme("symbol", "(", 0, 0), *lex(expression)], context)
    for name in _names_among(tokens, expression, context):
        yield name._replace(start=offsets[name.start], end=offsets[name.end])


def _names_in_inserts(string: Lexeme, text: str) -> Iterator[NameToken]:
    for insert in inserts_in(text, string):
        namespace = Namespace.PICTURE if insert.kind == "picture" else Namespace.VARIABLE
        _keyword, *names = _WORD.finditer(text, insert.start, insert.end)
        for name in names:
            yield NameToken(name[0].lower(), *name.span(), namespace)
