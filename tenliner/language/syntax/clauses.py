"""The row parser, which cuts a row into clauses and parses each clause with the grammar.

A clause that does not parse is kept as a broken clause, so a mistake spoils no other clause.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tenliner.basic.errors import MAX_FAULTS, Fault, LineError, Place
from tenliner.basic.parser import GRAMMAR, Parser, command_like
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.language.syntax.blocks import block_word_like
from tenliner.language.syntax.builder import NEEDS_A_SUB_NAME, ClauseBuilder
from tenliner.language.syntax.contextual_keywords import (
    ParseContext,
    is_assignment,
    is_case_else,
    with_contextual_keywords,
)
from tenliner.language.syntax.includes import CodeRow
from tenliner.language.syntax.lexer import RESERVED, is_symbol, lex, with_strings_read
from tenliner.language.syntax.tree import CLOSERS, ROUTINES, Clause, Word
from tenliner.packer.ir.building import TOO_DEEP, is_too_deep

# A broken clause that starts with one of these keywords is still a clause of that kind.
_RECOVERED = {
    word.value: word for word in (*CLOSERS, *CLOSERS.values(), Word.ELSE, Word.CASE, Word.CONST, Word.TUNE, Word.LOCAL)
}
# An edit leaves most rows as they were, so parsed rows are cached: enough short rows for any source that fits in a
# Spectrum, and fewer long rows, which take more memory. A row is long if it has more characters than this.
_CACHED_SHORT_ROWS = 8192
_CACHED_LONG_ROWS = 128
_LONGEST_SHORT_ROW = 400
# A message that quotes a token shows at most this many of its characters.
_LONGEST_QUOTED = 30
_WITHOUT_OPERANDS = frozenset(("END", "ELSE", "REPEAT", "HOT", "DO", "LOOP"))


class _ParsedClause(NamedTuple):
    """A clause that has no place yet, and the reason why it is broken."""

    clause: Clause
    error: LineError | None = None


def parse_row(row: CodeRow, context: ParseContext, uses_grammar: bool = True) -> tuple[list[Clause], Fault | None]:
    """Returns the row's clauses and its first fault. Later faults may be due to the same lost bracket or quote.

    A directive is only cut into tokens. Without `uses_grammar`, every clause is recovered as if it were broken.
    """
    parse = _parse_short_row if len(row.code) <= _LONGEST_SHORT_ROW else _parse_long_row
    clauses = []
    fault = None
    for clause, error in parse(row.code, context.narrowed_to(row.code), uses_grammar and not row.is_directive):
        tokens = clause.tokens
        place = Place(row.place.file, row.place.line, tokens[0].start + 1, row.place.text, tokens[-1].end + 1)
        if row.is_directive:
            clauses.append(Clause(Word.DIRECTIVE, place=place, tokens=tokens))
        else:
            clauses.append(Clause(clause.word, clause.args, clause.name, place, clause.is_broken, tokens))
        if error and not fault:
            fault = Fault(place.at(error.offset + 1), error.message, error.hint)
    return clauses, fault


def parse_value(text: str) -> Node:
    """Parses one expression, as `-D` gives it. Raises LineError."""
    tokens = [Lexeme("symbol", "DATA", 0, 0), *lex(text)]
    first, *others = _parse_clause(tokens, _end_of(text), text, ParseContext()).statement.args
    if others:
        raise LineError(others[0].at, "the value must be one number or string")
    return first


def _parse_code(code: str, context: ParseContext, uses_grammar: bool) -> list[_ParsedClause]:
    parsed = []
    error_count = 0
    for tokens, terminator in _split_into_clauses(code, context):
        clause = None
        failure = None
        # Describing an error is slow, so the grammar is not asked after too many.
        if uses_grammar and error_count <= MAX_FAULTS:
            try:
                clause = _parse_clause(tokens, terminator, code, context)
                if any(map(is_too_deep, clause.args)):
                    raise LineError(tokens[0].start, TOO_DEEP)
            except LineError as error:
                # The copy has no traceback, which the cache would keep alive.
                failure = LineError(error.offset, error.message, error.hint)
                error_count += 1
        if clause is None or failure:
            clause = _recover(with_contextual_keywords(tokens, context))
        clause.tokens = _classify(tokens, terminator, context)
        parsed.append(_ParsedClause(clause, failure))
    return parsed


_parse_short_row = lru_cache(maxsize=_CACHED_SHORT_ROWS)(_parse_code)
_parse_long_row = lru_cache(maxsize=_CACHED_LONG_ROWS)(_parse_code)


def _end_of(text: str) -> Lexeme:
    return Lexeme("end", "", len(text), len(text))


def _split_into_clauses(code: str, context: ParseContext) -> Iterator[tuple[Sequence[Lexeme], Lexeme]]:
    """Yields the tokens of each clause and the token that ends it: a colon, an ELSE, or what follows THEN or ELSE."""
    tokens = list(lex(code))
    start = 0
    for index, token in enumerate([*tokens, _end_of(code)]):
        text = token.text if token.kind in ("symbol", "ELSE") else ""
        is_second = index == start + 1
        if is_second and is_case_else(tokens[start : index + 1], context):
            continue
        follows_else = is_second and tokens[start].kind == "ELSE" and text != "IF"
        follows_then = index > start and is_symbol(tokens[index - 1], "THEN")
        if follows_else or follows_then or text in (":", "ELSE") or token.kind == "end":
            if index > start:
                yield tokens[start:index], token._replace(kind="end")
            start = index + 1 if text == ":" else index


def _classify(tokens: Sequence[Lexeme], terminator: Lexeme, context: ParseContext) -> list[Lexeme]:
    """Returns a clause's tokens with the kinds that depend on where a token stands."""
    tokens = with_contextual_keywords(tokens, context)
    first, *rest = tokens
    if first.kind == "label" and not rest and terminator.text == ":":
        first = first._replace(kind="mark")
    elif first.kind == "name" and not is_assignment(tokens):
        first = first._replace(kind="called")
    return [first, *rest]


def _parse_clause(tokens: Sequence[Lexeme], terminator: Lexeme, text: str, context: ParseContext) -> Clause:
    """Raises LineError."""
    tokens = _classify(with_strings_read(tokens, text), terminator, context)
    try:
        clause: Clause = _parser().parse([*tokens, terminator], text)
    except LineError as error:
        raise _reworded(error, tokens, text) from None
    return clause


def _reworded(error: LineError, tokens: Sequence[Lexeme], text: str) -> LineError:
    """Returns a better error for the mistakes of which more can be said than what the grammar expected."""
    first, *rest = tokens
    second = rest[0] if rest else Lexeme("end", "", first.end, first.end)
    culprit = next((token for token in rest if token.start == error.offset), first)

    def error_at(token: Lexeme, message: str, hint: str = "") -> LineError:
        return LineError(token.start, message.format(text[token.start : token.end][:_LONGEST_QUOTED]), hint)

    if first.kind == "number":
        return error_at(first, "the source language has no line numbers", "mark a place with @name:")
    if first.kind == "label" and not rest:
        return error_at(first, "{} needs a colon to mark a place", "GO TO jumps to one")
    if culprit.kind == "routine" and culprit.start == error.offset and not error.hint:
        return error_at(culprit, "{} is a FUNCTION, so it can only give a value", "a variable needs another name")
    if first.kind == "SELECT" and second.kind != "CASE":
        return error_at(first, "{} is followed by CASE and a value")
    if second.text == "=" and first.kind != "name" and first.text.isalpha():
        return error_at(first, "{} is a keyword, so it cannot be a name")
    if first.kind == "USE":
        return error_at(first, "{} takes a row of its own, with names between commas: USE keys, timing")
    if first.kind == "PRESS":
        return error_at(first, '{} is followed by keys in quotes, as in PRESS "p SPACE o:2s"')
    last_read = next((token for token in reversed(tokens) if token.start < error.offset), first)
    if last_read.kind == "AS":
        return error_at(last_read, "{} is followed by BYTE")
    count = next((token for token in tokens if token.kind == "COUNT_MAP"), None)
    if count and not any(token.kind == "OF" for token in tokens):
        return error_at(count, "{} needs a MAP and characters", 'write COUNT MAP caves(level) OF "."')
    if first.kind == "EXIT":
        return error_at(first, "{} is followed by DO, WHILE, REPEAT, FOR or SUB")
    if first.kind == "SUB" and error.offset <= second.start:
        return error_at(first, NEEDS_A_SUB_NAME)
    if first.kind in _WITHOUT_OPERANDS and culprit is second:
        return error_at(second, f"'{{}}' cannot follow {first.text}")
    if first.kind == "called" and culprit is second:
        meant = block_word_like(first.text) or command_like(first.text)
        hint = f"did you mean {meant}?" if meant else ""
        return error_at(first, "{} needs = and a value, or brackets for a call", hint)
    if culprit.kind in RESERVED and culprit.start == error.offset:
        return error_at(culprit, "{} is reserved, and cannot stand here", "a name needs another spelling")
    if first.kind == "name" and error.message.startswith(f"{first.text.lower()} needs"):
        # The name is given in the author's capitals.
        return LineError(error.offset, first.text + error.message[len(first.text) :], error.hint)
    return error


def _recover(tokens: Sequence[Lexeme]) -> Clause:
    """Makes a broken clause from what its tokens show: its kind, its name, and the variables that it declares.

    A broken `SUB draw(x,` thus still opens a block and defines `draw` and `x`, and no other clause is blamed for it.
    """
    first = tokens[0]
    second = tokens[1].text if len(tokens) > 1 else ""
    if first.kind == "label":
        return Clause(Word.MARK, name=f"@{first.text}", is_broken=True)
    if second == "=":
        return Clause(Word.BASIC, is_broken=True)
    word = _RECOVERED.get(f"{first.text} {second}") or _RECOVERED.get(first.text)
    if word is None or first.kind == "name":
        return Clause(Word.BASIC, name=f"END {second}" if first.kind == "END" else first.text, is_broken=True)
    if word == Word.LOCAL:
        return Clause(word, _variables_among(tokens[1:]), is_broken=True)
    if word in ROUTINES:
        return Clause(word, _variables_among(tokens[2:]), second, is_broken=True)
    if word == Word.CASE or (word == Word.ELSE and second == "IF"):
        # Without a value or a condition this arm would count as the block's final ELSE.
        return Clause(word, (Node(Kind.UNKNOWN),), second, is_broken=True)
    return Clause(word, (), second, is_broken=True)


def _variables_among(tokens: Sequence[Lexeme]) -> tuple[Node, ...]:
    names = (token for token in tokens if token.kind == "name")
    return tuple(Node(Kind.VARIABLE, symbol=Symbol(name.text.lower()), at=name.start) for name in names)


@cache
def _parser() -> Parser:
    paths = (GRAMMAR, Path(__file__).with_name("grammar.lark"))
    return Parser("\n".join(path.read_text("utf-8") for path in paths), "clause", ClauseBuilder())
