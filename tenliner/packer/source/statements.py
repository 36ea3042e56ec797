"""Reads each row's statements: those of BASIC through its grammar, and the source language's own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tenliner.basic.errors import LineError, Place
from tenliner.basic.scanner import Lexeme
from tenliner.basic.syntax import parse_lexemes
from tenliner.basic.tree import Node
from tenliner.packer.ir.code import make, mark, string
from tenliner.packer.source.blocks import Blocks
from tenliner.packer.source.graphics import Graphics
from tenliner.packer.source.lexer import BLOCK, lex
from tenliner.packer.source.rows import Row

FACTS = ("title", "author", "category", "description", "controls")
_Words = Sequence[Lexeme]


def _keyword(text: str, at: int) -> Lexeme:
    return Lexeme("symbol", text, at, at)


def _is(words: _Words, *texts: str) -> bool:
    """Whether the words start with these keywords or signs."""
    return tuple(word.text for word in words[: len(texts)] if word.kind != "name") == texts


def _parse(words: _Words, end: int) -> Node:
    for word in (word for word in words if word.kind == BLOCK):
        raise LineError(word.start, f"{word.text} is reserved, and cannot stand here", "a name needs another spelling")
    return parse_lexemes(words, end, long_names=True)[0]


def expressions(words: _Words, end: int) -> tuple[Node, ...]:
    return _parse([_keyword("DATA", words[0].start if words else end), *words], end).args


def _condition(words: _Words, end: int) -> Node:
    return _parse([_keyword("IF", end), *words, _keyword("THEN", end)], end).args[0]


def _split(words: _Words) -> Iterator[_Words]:
    """Statements end at a colon, after THEN, and around ELSE."""
    start = 0
    for index, word in enumerate(words):
        if word.kind == BLOCK and word.text == "ELSE":
            yield words[start:index]
            start = index
            if not _is(words[index:], "ELSE", "IF"):
                yield [word]
                start += 1
        elif word.kind == "symbol" and word.text in (":", "THEN"):
            yield words[start : index + (word.text == "THEN")]
            start = index + 1
    yield words[start:]


class StatementReader:
    def __init__(self, graphics: Graphics) -> None:
        self.blocks = Blocks()
        self.facts: dict[str, str] = {}
        self.constants: dict[str, tuple[Node, Place]] = {}
        self._graphics = graphics

    def read(self, row: Row) -> None:
        try:
            if not self._about(row):
                words = lex(row.code, self._graphics)
                for statement in filter(None, _split(words)):
                    self.blocks.place = row.place.at(statement[0].start + 1)
                    self._statement(statement, statement[-1] is words[-1], row.code)
        except LineError:
            with suppress(LineError):
                self.blocks.end_row()
            raise
        self.blocks.end_row()

    def _about(self, row: Row) -> bool:
        """Facts are text for people, so they may hold any character."""
        keyword, name, text = (*row.code.split(None, 2), "", "")[:3]
        if keyword.upper() != "ABOUT":
            return False
        if name.lower() not in FACTS or len(text) < 2 or text[0] + text[-1] != '""':
            raise LineError(row.place.column - 1, f"ABOUT takes one of {', '.join(FACTS)}, and text in quotes")
        earlier = self.facts.get(name.lower())
        self.facts[name.lower()] = (f"{earlier}\n" if earlier else "") + text[1:-1].replace('""', '"')
        return True

    def _statement(self, words: _Words, is_last: bool, text: str) -> None:
        first, end, blocks = words[0], words[-1].end, self.blocks
        if _is(words, "IF") or _is(words, "ELSE", "IF"):
            self._branch(words, is_last)
        elif first.kind == BLOCK and not _is(words[1:], "="):
            self._block_statement(words, end)
        elif first.kind == "label" and len(words) == 1 and text[end:].lstrip().startswith(":"):
            blocks.add(mark(first.text))
        elif first.kind == "number":
            raise LineError(first.start, "the source language has no line numbers", "mark a place with @name:")
        elif first.kind == "name" and not _is_assignment(words):
            blocks.add(
                Node(
                    "call",
                    self._bracketed(words[1:], f"{first.text} needs = and a value, or brackets for a call"),
                    first.text,
                )
            )
        elif first.kind == "symbol" and _is(words[1:], "=") and first.text.isalpha():
            raise LineError(first.start, f"{first.text} is a keyword, so it cannot be a name")
        else:
            blocks.add(_parse([_keyword("LET", first.start), *words] if first.kind in ("name", BLOCK) else words, end))

    def _branch(self, words: _Words, is_last: bool) -> None:
        # The block opens even if its condition is at fault, so that its END IF is no second fault.
        condition = string(b"")
        try:
            condition = _parse(words[_is(words, "ELSE") :], words[-1].end).args[0]
        finally:
            if _is(words, "ELSE"):
                self.blocks.begin_else(condition)
            else:
                self.blocks.begin_if(condition, not is_last)

    def _block_statement(self, words: _Words, end: int) -> None:
        blocks, word, rest = self.blocks, words[0].text, words[1:]
        second = rest[0].text if len(rest) == 1 else None
        if word == "CONST":
            self._constant(rest, end)
        elif word == "SUB":
            self._subroutine(words)
        elif word == "WHILE":
            blocks.begin_loop(word, _condition(rest, end))
        elif word == "UNTIL":
            blocks.end("REPEAT", _condition(rest, end))
        elif word in ("DO", "LOOP") and (not rest or rest[0].text in ("WHILE", "UNTIL")):
            condition = _condition(rest[1:], end) if rest else None
            if condition and (word == "DO") == (rest[0].text == "UNTIL"):
                condition = make("NOT", condition)
            (blocks.begin_loop if word == "DO" else blocks.end)("DO", condition)
        elif word == "END" and second in ("IF", "WHILE", "SUB", "HOT"):
            blocks.end(second)
        elif word == "EXIT" and second in ("DO", "WHILE", "REPEAT", "FOR", "SUB"):
            blocks.leave(second)
        elif word == "EXIT":
            raise LineError(words[0].start, "EXIT is followed by DO, WHILE, REPEAT, FOR or SUB")
        elif rest or word not in ("END", "ELSE", "REPEAT", "HOT"):
            raise LineError(words[bool(rest)].start, f"this cannot follow {word}" if rest else f"{word} starts a line")
        elif word == "END":
            blocks.add(Node("END"))
        elif word == "ELSE":
            blocks.begin_else(None)
        elif word == "REPEAT":
            blocks.begin_loop(word)
        else:
            blocks.begin_hot()

    def _constant(self, words: _Words, end: int) -> None:
        name, value = _parse([_keyword("LET", end), *words], end).args
        if name.kind != "variable":
            raise LineError(name.at, "a CONST is a single number or string")
        if name.name in self.constants:
            raise LineError(name.at, f"CONST {name.name} is already defined at {self.constants[name.name][1]}")
        self.constants[name.name] = value, self.blocks.place

    def _subroutine(self, words: _Words) -> None:
        if len(words) < 2 or words[1].kind != "name" or words[1].text.endswith("$"):
            raise LineError(words[0].start, "SUB needs a name that is no keyword and has no $")
        parameters = self._bracketed(words[2:], "a SUB's parameters go in brackets")
        names = [each.name for each in parameters]
        for each in (each for each in parameters if each.kind != "variable" or names.count(each.name) > 1):
            raise LineError(each.at, "each parameter is a name of its own")
        self.blocks.begin_subroutine(words[1].text, names)

    def _bracketed(self, words: _Words, complaint: str) -> tuple[Node, ...]:
        if words and not (_is(words, "(") and _is(words[-1:], ")")):
            raise LineError(words[0].start, complaint)
        return expressions(words[1:-1], words[-1].start) if len(words) > 2 else ()


def _is_assignment(words: _Words) -> bool:
    depth = 0
    for word in (word for word in words if word.kind == "symbol"):
        depth += (word.text == "(") - (word.text == ")")
        if word.text == "=" and depth == 0:
            return True
    return False
