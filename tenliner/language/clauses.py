"""Parses a row's clauses with the grammar, and words its complaints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from tenliner.basic.errors import Fault, LineError
from tenliner.basic.parser import GRAMMAR, Parser, command_like
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree import Kind, Node
from tenliner.language.blocks import block_word_like
from tenliner.language.builder import SUB_NAME, ClauseBuilder
from tenliner.language.includes import CodeRow
from tenliner.language.lexer import RESERVED, lex, with_strings_read
from tenliner.language.soft_words import Declared, is_assignment, is_case_else, with_soft_words
from tenliner.language.syntax import CLOSERS, Clause, Word
from tenliner.packer.ir import TOO_DEEP, is_too_deep

# What a broken clause still is, going by its first word.
_BY_FIRST_WORD = {
    word.value: word for word in (*CLOSERS, *CLOSERS.values(), Word.ELSE, Word.CASE, Word.CONST, Word.TUNE)
}
_TAKE_NOTHING = frozenset(("END", "ELSE", "REPEAT", "HOT", "DO", "LOOP"))


def parse_row(row: CodeRow, declared: Declared) -> tuple[list[Clause], Fault | None]:
    """Only its first fault is told, as a lost bracket or quote may have moved the ends of the clauses after it."""
    clauses, faults = [], []
    for words, end in _split(list(lex(row.code)), len(row.code), declared):
        place = replace(row.place, column=words[0].start + 1, end=words[-1].end + 1)
        try:
            clause = _parse(words, end, row.code, declared)
            if any(map(is_too_deep, clause.args)):
                raise LineError(place.column - 1, TOO_DEEP)
        except LineError as error:
            faults.append(Fault(place.at(error.offset + 1), error.message, error.hint))
            clause = _broken(with_soft_words(words, declared))
        clause.place = place
        clauses.append(clause)
    return clauses, faults[0] if faults else None


def parse_value(text: str) -> Node:
    """One expression, as `-D` gives it. Raises LineError."""
    words = [Lexeme("symbol", "DATA", 0, 0), *lex(text)]
    first, *others = _parse(words, Lexeme("end", "", len(text), len(text)), text, Declared()).args[0].args
    if others:
        raise LineError(others[0].at, "the value must be one number or string")
    return first


def _split(words: Sequence[Lexeme], length: int, declared: Declared) -> Iterator[tuple[Sequence[Lexeme], Lexeme]]:
    """Each clause, and what ends it."""
    start = 0
    for index, word in enumerate([*words, Lexeme("end", "", length, length)]):
        sign = word.text if word.kind in ("symbol", "ELSE") else ""
        if index == start + 1 and is_case_else(words[start : index + 1], declared):
            continue
        follows_else = index == start + 1 and words[start].kind == "ELSE" and sign != "IF"
        follows_then = index > start and words[index - 1].text == "THEN" and words[index - 1].kind == "symbol"
        if follows_else or follows_then or sign in (":", "ELSE") or word.kind == "end":
            if index > start:
                yield words[start:index], word._replace(kind="end")
            start = index + 1 if sign == ":" else index


def _parse(words: Sequence[Lexeme], end: Lexeme, text: str, declared: Declared) -> Clause:
    first, *rest = words = with_soft_words(with_strings_read(words, text), declared)
    if first.kind == "label" and not rest and end.text == ":":
        first = first._replace(kind="mark")
    elif first.kind == "name" and not is_assignment(words):
        first = first._replace(kind="called")
    try:
        clause: Clause = _parser().parse([first, *rest, end], text)
    except LineError as error:
        raise _in_our_words(error, first, rest, text) from None
    return clause


def _in_our_words(error: LineError, first: Lexeme, rest: Sequence[Lexeme], text: str) -> LineError:
    """For the mistakes of which more can be said than what the grammar expected."""
    second = rest[0] if rest else Lexeme("end", "", first.end, first.end)
    culprit = next((word for word in rest if word.start == error.offset), first)

    def at(word: Lexeme, message: str, hint: str = "") -> LineError:
        return LineError(word.start, message.format(text[word.start : word.end][:30]), hint)

    if first.kind == "number":
        return at(first, "the source language has no line numbers", "mark a place with @name:")
    if first.kind == "label" and not rest:
        return at(first, "{} needs a colon to mark a place", "GO TO jumps to one")
    if culprit.kind == "routine" and culprit.start == error.offset and not error.hint:
        return at(culprit, "{} is a FUNCTION, so it can only give a value", "a variable needs another name")
    if first.kind == "SELECT" and second.kind != "CASE":
        return at(first, "{} is followed by CASE and a value")
    if second.text == "=" and first.kind != "name" and first.text.isalpha():
        return at(first, "{} is a keyword, so it cannot be a name")
    if first.kind == "EXIT":
        return at(first, "{} is followed by DO, WHILE, REPEAT, FOR or SUB")
    if first.kind == "SUB" and error.offset <= second.start:
        return at(first, SUB_NAME)
    if first.kind in _TAKE_NOTHING and culprit is second:
        return at(second, f"'{{}}' cannot follow {first.text}")
    if first.kind == "called" and culprit is second:
        meant = block_word_like(first.text) or command_like(first.text)
        return at(first, "{} needs = and a value, or brackets for a call", f"did you mean {meant}?" if meant else "")
    if culprit.kind in RESERVED and culprit.start == error.offset:
        return at(culprit, "{} is reserved, and cannot stand here", "a name needs another spelling")
    if first.kind == "name" and error.message.startswith(f"{first.text.lower()} needs"):
        return LineError(error.offset, first.text + error.message[len(first.text) :], error.hint)
    return error


def _broken(words: Sequence[Lexeme]) -> Clause:
    """What can be told of a clause from its first words, so that nothing else is blamed for it."""
    first, second = words[0], words[1].text if words[1:] else ""
    if first.kind == "label":
        return Clause(Word.MARK, name=f"@{first.text}", is_broken=True)
    if second == "=":
        return Clause(Word.BASIC, is_broken=True)
    word = _BY_FIRST_WORD.get(f"{first.text} {second}") or _BY_FIRST_WORD.get(first.text)
    if first.kind == "name":
        word = None
    if word is None:
        return Clause(Word.BASIC, name=f"END {second}" if first.kind == "END" else first.text, is_broken=True)
    # An ELSE IF has a condition and a CASE a value, though it is not known.
    args = (Node(Kind.UNKNOWN),) if (word, second) == (Word.ELSE, "IF") or word == Word.CASE else ()
    return Clause(word, args, second, is_broken=True)


@cache
def _parser() -> Parser:
    grammars = (GRAMMAR, Path(__file__).with_name("grammar.lark"))
    return Parser("\n".join(each.read_text("utf-8") for each in grammars), "clause", ClauseBuilder())
