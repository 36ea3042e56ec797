"""Contextual keywords: words such as MAP and MOD that are keywords only where no name could stand.

The lexer gives them as names, and this module turns them into keywords, so authors remain free to use them as names.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenliner.basic.scanner import Lexeme
from tenliner.language.syntax.lexer import is_symbol

# These words are keywords at the start of a clause, unless the clause assigns to the word or calls it.
_FIRST_WORDS = ("SELECT", "CASE", "LOCAL", "FUNCTION", "ASSERT", "TEST", "PLAY", "TUNE", "MAP", "TILE", "USE", "PRESS")
_AFTER_END = ("SELECT", "FUNCTION", "MAP", "TEST")
# Each of these pairs is one keyword if a name follows it.
_PAIRS = (("BEEP", "TUNE"), ("PRINT", "MAP"), ("READ", "MAP"))
# The name after a token of these kinds is never the call of a FUNCTION.
_BEFORE_A_PLAIN_NAME = ("FUNCTION_HEAD", "TUNE", "MAP", "BEEP_TUNE", "PRINT_MAP", "READ_MAP", "COUNT_MAP")
# An operand can end with a token of these kinds, or with one of these symbols.
_OPERAND_KINDS = ("number", "name", "string", "label", "routine")
_OPERAND_SYMBOLS = (")", "PI", "RND", "INKEY$")

_ROUTINE_HEAD = re.compile(r"(?:^|:)\s*(SUB|FUNCTION)\s+([a-z_]\w*\$?)", re.IGNORECASE | re.ASCII)
_NAME = re.compile(r"[a-z_]\w*\$?", re.ASCII)
_STRING = re.compile(r'"[^"]*"')
_NO_TOKEN = Lexeme("end", "", 0, 0)


class ParseContext(NamedTuple):
    """What the parser must know of the rest of the source in order to read one row. Names are in lower case."""

    subroutines: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    # Whether the row stands between MAP and END MAP.
    is_in_a_map: bool = False

    def narrowed_to(self, row: str) -> "ParseContext":
        """Keeps only the names that occur in this row, so that the row's cached parse survives changes elsewhere."""
        names = frozenset(_NAME.findall(row.lower()))
        return ParseContext(self.subroutines & names, self.functions & names, self.is_in_a_map)


def context_of(rows: Iterable[str]) -> ParseContext:
    """Scans the code for the names of its routines, which may be called before they are defined."""
    names: dict[str, set[str]] = {"SUB": set(), "FUNCTION": set()}
    for row in rows:
        for keyword, name in _ROUTINE_HEAD.findall(_STRING.sub("", row)):
            names[keyword.upper()].add(name.lower())
    return ParseContext(frozenset(names["SUB"]), frozenset(names["FUNCTION"]))


def is_case_else(tokens: Sequence[Lexeme], context: ParseContext) -> bool:
    """Tells whether the tokens are CASE ELSE, and not the call of a SUB named `case` before the ELSE of an IF."""
    if len(tokens) != 2 or "case" in context.subroutines:
        return False
    first, second = tokens
    return _word_of(first) == "CASE" and second.kind == "ELSE"


def is_assignment(tokens: Sequence[Lexeme]) -> bool:
    """Tells whether the clause has an `=` outside all brackets."""
    depth = 0
    for token in tokens:
        if token.kind != "symbol":
            continue
        if token.text == "(":
            depth += 1
        elif token.text == ")":
            depth -= 1
        elif token.text == "=" and depth <= 0:
            return True
    return False


def with_contextual_keywords(tokens: Sequence[Lexeme], context: ParseContext) -> list[Lexeme]:
    """Returns the tokens of one clause with contextual keywords as keywords, and FUNCTIONs' names as "routine"."""
    result = _with_count_maps(_with_leading_keywords(list(tokens), context))
    infix_keywords = _infix_keywords(result)
    for index, token in enumerate(result):
        if token.kind != "name":
            continue
        before = result[index - 1] if index else _NO_TOKEN
        word = _word_of(token)
        if (word in infix_keywords and _ends_an_operand(before)) or (word == "BYTE" and before.kind == "AS"):
            result[index] = _as_keyword(token)
        elif token.text.lower() in context.functions and before.kind not in _BEFORE_A_PLAIN_NAME:
            result[index] = token._replace(kind="routine")
    return result


def _infix_keywords(tokens: Sequence[Lexeme]) -> set[str]:
    """Returns the words that are keywords in this clause where they follow an operand."""
    words = {"MOD"}
    if tokens[0].kind == "READ_MAP":
        words.add("INTO")
    if is_symbol(tokens[0], "DIM"):
        words.add("AS")
    if any(token.kind == "COUNT_MAP" for token in tokens):
        words.add("OF")
    return words


def _with_count_maps(tokens: list[Lexeme]) -> list[Lexeme]:
    """Joins COUNT and MAP into one keyword. Two such names can stand together only in `TUNE count map "c d"`."""
    result = tokens[:1]
    for index, token in enumerate(tokens[1:], 1):
        is_pair = (_word_of(result[-1]), _word_of(token)) == ("COUNT", "MAP")
        if is_pair and not (index == 2 and tokens[0].kind == "TUNE"):
            result[-1] = result[-1]._replace(kind="COUNT_MAP", text="COUNT MAP", end=token.end)
        else:
            result.append(token)
    return result


def _with_leading_keywords(tokens: list[Lexeme], context: ParseContext) -> list[Lexeme]:
    if len(tokens) < 2:
        is_level = context.is_in_a_map and _word_of(tokens[0]) == "LEVEL"
        return [_as_keyword(tokens[0])] if is_level else tokens
    first, second, *rest = tokens
    pair = (first.text, _word_of(second))
    if pair in _PAIRS and rest and rest[0].kind == "name":
        # `PRINT map MOD 2` prints a remainder.
        is_a_remainder = _word_of(rest[0]) == "MOD" and len(rest) > 1 and rest[1].kind != "symbol"
        if not is_a_remainder:
            return [first._replace(kind="_".join(pair), text=" ".join(pair), end=second.end), *rest]
    if is_symbol(first, "RETURN"):
        return [first._replace(kind="RESULT"), second, *rest]
    if first.kind == "END" and _word_of(second) in _AFTER_END:
        return [first, _as_keyword(second), *rest]
    if _word_of(first) not in _FIRST_WORDS or _is_assigned_or_called(tokens, context):
        return tokens
    if _word_of(first) == "SELECT" and _word_of(second) == "CASE":
        second = _as_keyword(second)
    return [_as_keyword(first), second, *rest]


def _is_assigned_or_called(tokens: Sequence[Lexeme], context: ParseContext) -> bool:
    """Tells whether the clause starts like `map = 1`, `map += 1`, `map(2) = 1`, or the call of a SUB `map(2)`."""
    first, second = tokens[:2]
    if is_symbol(second, "("):
        return first.text.lower() in context.subroutines or _starts_with_assigning(_after_brackets(tokens[1:]))
    return _starts_with_assigning(tokens[1:])


def _starts_with_assigning(tokens: Sequence[Lexeme]) -> bool:
    """Tells whether the tokens start with `=`, or with an operator such as `+=`."""
    if tokens and tokens[0].kind == "symbol" and tokens[0].text in ("+", "-", "*", "/"):
        tokens = tokens[1:]
    return bool(tokens) and is_symbol(tokens[0], "=")


def _after_brackets(tokens: Sequence[Lexeme]) -> Sequence[Lexeme]:
    """Returns what follows the subscripts and slices at the start."""
    depth = 0
    for index, token in enumerate(tokens):
        if is_symbol(token, "("):
            depth += 1
        elif not depth:
            return tokens[index:]
        elif is_symbol(token, ")"):
            depth -= 1
    return ()


def _ends_an_operand(token: Lexeme) -> bool:
    return token.kind in _OPERAND_KINDS or (token.kind == "symbol" and token.text in _OPERAND_SYMBOLS)


def _word_of(token: Lexeme) -> str:
    """Returns a name in capitals, and an empty string for any other token."""
    return token.text.upper() if token.kind == "name" else ""


def _as_keyword(token: Lexeme) -> Lexeme:
    text = token.text.upper()
    # BASIC's grammar already has a terminal called FUNCTION.
    return token._replace(kind="FUNCTION_HEAD" if text == "FUNCTION" else text, text=text)
