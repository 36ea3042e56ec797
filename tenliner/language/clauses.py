"""Parses a row's clauses with the grammar, and words its complaints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lark import Token

from tenliner.basic.errors import Fault, LineError
from tenliner.basic.parser import GRAMMAR, Parser, command_like
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree import Kind, Label, Node
from tenliner.basic.tree_builder import TreeBuilder, nodes_among
from tenliner.language.blocks import block_word_like
from tenliner.language.includes import CodeRow
from tenliner.language.lexer import RESERVED, lex, with_strings_read
from tenliner.language.syntax import CLOSERS, Clause, Word
from tenliner.packer.ir import TOO_DEEP, is_too_deep, make

_Children = list[Any]
# What a broken clause still is, going by its first word.
_BY_FIRST_WORD = {word.value: word for word in (*CLOSERS, *CLOSERS.values(), Word.ELSE, Word.CONST)}
_SUB_NAME = "SUB needs a name that is no keyword and has no $"
_TAKE_NOTHING = frozenset(("END", "ELSE", "REPEAT", "HOT", "DO", "LOOP"))


def parse_row(row: CodeRow) -> tuple[list[Clause], Fault | None]:
    """Only its first fault is told, as a lost bracket or quote may have moved the ends of the clauses after it."""
    clauses, faults = [], []
    for words, end in _split(list(lex(row.code)), len(row.code)):
        place = replace(row.place, column=words[0].start + 1, end=words[-1].end + 1)
        try:
            clause = _parse(words, end, row.code)
            if any(map(is_too_deep, clause.args)):
                raise LineError(place.column - 1, TOO_DEEP)
        except LineError as error:
            faults.append(Fault(place.at(error.offset + 1), error.message, error.hint))
            clause = _broken(words)
        clause.place = place
        clauses.append(clause)
    return clauses, faults[0] if faults else None


def parse_value(text: str) -> Node:
    """One expression, as `-D` gives it. Raises LineError."""
    words = [Lexeme("symbol", "DATA", 0, 0), *lex(text)]
    first, *others = _parse(words, Lexeme("end", "", len(text), len(text)), text).args[0].args
    if others:
        raise LineError(others[0].at, "the value must be one number or string")
    return first


def _split(words: Sequence[Lexeme], length: int) -> Iterator[tuple[Sequence[Lexeme], Lexeme]]:
    """Each clause, and what ends it."""
    start = 0
    for index, word in enumerate([*words, Lexeme("end", "", length, length)]):
        sign = word.text if word.kind in ("symbol", "ELSE") else ""
        follows_else = index == start + 1 and words[start].kind == "ELSE" and sign != "IF"
        follows_then = index > start and words[index - 1].text == "THEN" and words[index - 1].kind == "symbol"
        if follows_else or follows_then or sign in (":", "ELSE") or word.kind == "end":
            if index > start:
                yield words[start:index], word._replace(kind="end")
            start = index + 1 if sign == ":" else index


def _parse(words: Sequence[Lexeme], end: Lexeme, text: str) -> Clause:
    first, *rest = words = with_strings_read(words, text)
    if first.kind == "label" and not rest and end.text == ":":
        first = first._replace(kind="mark")
    elif first.kind == "name" and not _is_assignment(words):
        first = first._replace(kind="called")
    try:
        clause: Clause = _parser().parse([first, *rest, end], text)
    except LineError as error:
        raise _in_our_words(error, first, rest, text) from None
    return clause


def _is_assignment(words: Sequence[Lexeme]) -> bool:
    depth = 0
    for word in (word for word in words if word.kind == "symbol"):
        depth += (word.text == "(") - (word.text == ")")
        if word.text == "=" and depth <= 0:
            return True
    return False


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
    if second.text == "=" and first.kind != "name" and first.text.isalpha():
        return at(first, "{} is a keyword, so it cannot be a name")
    if first.kind == "EXIT":
        return at(first, "{} is followed by DO, WHILE, REPEAT, FOR or SUB")
    if first.kind == "SUB" and error.offset <= second.start:
        return at(first, _SUB_NAME)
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
    if word is None:
        return Clause(Word.BASIC, name=f"END {second}" if first.kind == "END" else first.text, is_broken=True)
    # An ELSE IF has a condition, though it is not known.
    args = (Node(Kind.UNKNOWN),) if (word, second) == (Word.ELSE, "IF") else ()
    return Clause(word, args, second, is_broken=True)


@cache
def _parser() -> Parser:
    grammars = (GRAMMAR, Path(__file__).with_name("grammar.lark"))
    return Parser("\n".join(each.read_text("utf-8") for each in grammars), "clause", _ClauseBuilder())


def _words(children: _Children) -> list[str]:
    return [child.value.text for child in children if isinstance(child, Token)]


class _ClauseBuilder(TreeBuilder):
    takes_long_names = True

    def basic(self, children: _Children) -> Clause:
        return Clause(Word.BASIC, (children[0],))

    def assignment(self, children: _Children) -> Clause:
        return Clause(Word.BASIC, (self.let(children),))

    def sub_call(self, children: _Children) -> Clause:
        return Clause(Word.CALL, nodes_among(children), children[0].value.text)

    def mark(self, children: _Children) -> Clause:
        return Clause(Word.MARK, (self.label(children),), f"@{children[0].value.text}")

    def const(self, children: _Children) -> Clause:
        name, value = self.let(children).args
        if name.kind != Kind.VARIABLE:
            raise LineError(name.at, "a CONST is a single number or string")
        return Clause(Word.CONST, (name, value), name.symbol.name)

    def sub(self, children: _Children) -> Clause:
        name, *names = (child for child in children if child.type == "NAME")
        if name.value.text.endswith("$"):
            raise LineError(name.value.start, _SUB_NAME)
        parameters = tuple(self.name([each]) for each in names)
        for each in (each for index, each in enumerate(parameters) if each in parameters[:index]):
            raise LineError(each.at, "each parameter is a name of its own")
        return Clause(Word.SUB, parameters, name.value.text)

    def head(self, children: _Children) -> Clause:
        return Clause(Word(_words(children)[0]), nodes_among(children))

    def do_or_loop(self, children: _Children) -> Clause:
        if _words(children) in (["DO", "UNTIL"], ["LOOP", "WHILE"]):
            return self.head([children[0], make(Kind.NOT, children[-1])])
        return self.head(children)

    def end(self, children: _Children) -> Clause:
        return Clause(Word(" ".join(_words(children)))) if children[1:] else Clause(Word.BASIC, (make(Kind.END),))

    def exit(self, children: _Children) -> Clause:
        return Clause(Word.EXIT, name=_words(children)[1])

    def label(self, children: _Children) -> Node:
        return Node(Kind.LABEL, label=Label(children[0].value.text.lower()), at=children[0].value.start)

    def picture(self, children: _Children) -> Node:
        return Node(Kind.PICTURE, text=children[0].value.text, at=children[0].value.start)

    def pictured(self, children: _Children) -> Node:
        return Node(Kind.PICTURED, tuple(children), at=children[0].at)
