"""The syntax tree of a source, which serves the compiler, the formatter and the editor.

The tree is error-tolerant: any text has one, and a clause that does not parse stays in it, marked as broken. Its
leaves are clauses, which keep their tokens and their places. `Tree.body` nests the clauses in blocks, and `Tree.rows`
lists the same clauses row by row. Expressions are BASIC's own trees.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from tenliner.basic.errors import Fault, Place
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.syntax.contextual_keywords import ParseContext
from tenliner.language.syntax.includes import SourceText


class Word(Enum):
    """The kind of a clause. The comment beside a kind lists the clause's `args`, if it has any."""

    BASIC = "a statement"  # the statement
    MARK = "a label"  # the label
    CALL = "a call"  # the arguments
    CONST = "CONST"  # the name and the value
    TABLE = "a table"  # the DIM, and the items if there are any
    FORMULA = "a table with a formula"  # the DIM, the formula, and the names after FOR
    EXIT = "EXIT"
    ASSERT = "ASSERT"  # the condition

    IF = "IF"  # the condition
    ELSE = "ELSE"  # the condition, in an ELSE IF
    END_IF = "END IF"
    SELECT = "SELECT"  # the value that is tested
    CASE = "CASE"  # the values and ranges, or nothing in a CASE ELSE
    END_SELECT = "END SELECT"

    WHILE = "WHILE"  # the condition on which the loop is entered
    END_WHILE = "END WHILE"
    REPEAT = "REPEAT"
    UNTIL = "UNTIL"  # the condition on which the loop ends
    DO = "DO"  # the condition, if any, on which the loop is entered
    LOOP = "LOOP"  # the condition, if any, on which the loop ends
    HOT = "HOT"
    END_HOT = "END HOT"

    SUB = "SUB"  # the parameters
    END_SUB = "END SUB"
    FUNCTION = "FUNCTION"  # the parameters
    END_FUNCTION = "END FUNCTION"
    RETURN = "RETURN"  # the value; a RETURN without a value is a BASIC statement
    LOCAL = "LOCAL"  # the names
    TEST = "TEST"  # the title
    END_TEST = "END TEST"
    PRESS = "PRESS"  # the words for the keys

    TUNE = "TUNE"  # the seconds of a beat, and then the strings of notes
    BEEP_TUNE = "BEEP TUNE"  # the condition after UNTIL, if any
    MAP = "MAP"
    END_MAP = "END MAP"
    TILE = "TILE"  # the character, and the string that is printed for it
    LEVEL = "LEVEL"
    ROW = "a row of a MAP"  # the string
    PRINT_MAP = "PRINT MAP"  # the level or EMPTY, and then the row and the column, if they are given
    READ_MAP = "READ MAP"  # the level or EMPTY, and the array

    # A part of a row that includes.py reads, such as ABOUT or UDG. It has only tokens, and is in no block.
    DIRECTIVE = "a directive"

    def __str__(self) -> str:
        return self.value


# Maps the clause that opens each kind of block to the clause that closes it.
CLOSERS = {
    Word.IF: Word.END_IF,
    Word.WHILE: Word.END_WHILE,
    Word.REPEAT: Word.UNTIL,
    Word.DO: Word.LOOP,
    Word.HOT: Word.END_HOT,
    Word.SUB: Word.END_SUB,
    Word.SELECT: Word.END_SELECT,
    Word.FUNCTION: Word.END_FUNCTION,
    Word.MAP: Word.END_MAP,
    Word.TEST: Word.END_TEST,
}
ROUTINES = (Word.SUB, Word.FUNCTION)
TABLES = (Word.TABLE, Word.FORMULA)
# This is the `name` of a table that says so.
AS_BYTE = "AS BYTE"
_NOWHERE = Place("")


@dataclass(eq=False)
class Clause:
    """A statement, or a part of a block such as `IF x THEN`, `ELSE` or `END IF`.

    A broken clause has all its tokens, but its other fields hold only what the parser could recover.
    """

    word: Word
    args: tuple[Node, ...] = ()
    # The name of a routine, label, CONST, TUNE or MAP, the block that EXIT leaves, or a broken statement's first word.
    name: str = ""
    place: Place = _NOWHERE
    is_broken: bool = False
    # The offsets of the tokens are into `place.text`. An end that the parser has supplied for a block has no tokens.
    tokens: Sequence[Lexeme] = ()
    # The head of a routine has here the names from all the routine's LOCALs.
    locals: tuple[Node, ...] = ()

    @property
    def statement(self) -> Node:
        """The statement of a BASIC clause that is not broken, or the DIM of a table."""
        return self.args[0]

    @property
    def basic_kind(self) -> Kind | None:
        """The kind of a BASIC clause's statement, or None for any other clause and for a broken clause."""
        return self.statement.kind if self.word == Word.BASIC and self.args else None

    @property
    def is_of_bytes(self) -> bool:
        return self.word in TABLES and self.name == AS_BYTE

    def place_of(self, node: Node) -> Place:
        """Returns the place at which one of this clause's nodes starts."""
        return self.place.at(node.at + 1)

    def written(self, node: Node) -> str:
        """Returns the name that starts at this node, in the author's capitals."""
        if name := re.match(r"@?\w+\$?", self.place.text[node.at :]):
            return name[0]
        return str(node.symbol if node.is_named else node.label)


@dataclass(eq=False)
class Arm:
    """A branch of a block: the clause that starts it, and what follows up to the next arm or the block's end."""

    head: Clause
    body: list["Clause | Block"] = field(default_factory=list)
    # An ELSE or a CASE has here the IF or the SELECT that it belongs to.
    block_head: Clause | None = None


@dataclass(eq=False)
class Block:
    """A compound statement. An IF or a SELECT may have several arms, and any other block has one.

    The parser supplies the `end` of a one-line IF, and of a block that is never closed.
    """

    arms: list[Arm]
    end: Clause
    is_one_line: bool = False

    @property
    def head(self) -> Clause:
        return self.arms[0].head

    @property
    def body(self) -> list["Clause | Block"]:
        """The body of the first arm."""
        return self.arms[0].body


@dataclass(eq=False)
class TokenRow:
    """A row of code with its clauses. Lines that are joined by backslashes make one row."""

    place: Place
    # The start of `place.text`, without the comment.
    code: str
    clauses: list[Clause]
    # The lines of the file that the row was joined from.
    lines: tuple[Place, ...]
    # A UDG that is drawn in the text has here the line numbers of its pixels and its END UDG.
    drawing: range

    @property
    def directive(self) -> str:
        """The first token of a directive: ABOUT, INCLUDE, USE, UDG, or `#` for the version. It is empty for code."""
        if self.clauses and self.clauses[0].word == Word.DIRECTIVE:
            return self.clauses[0].tokens[0].text
        return ""

    @property
    def last_line(self) -> int:
        return self.drawing[-1] if self.drawing else self.lines[-1].line

    def place_of(self, start: int, end: int) -> Place:
        """Returns the place of `code[start:end]`."""
        return Place(self.place.file, self.place.line, start + 1, self.place.text, end + 1)


@dataclass(frozen=True)
class Tree:
    """A parsed source, with the files that it includes."""

    body: Sequence[Clause | Block]
    # The rows by their file and first line, in the order of the text. Included rows stand where they are included.
    rows: dict[tuple[str, int], TokenRow]
    text: SourceText
    faults: tuple[Fault, ...]
    context: ParseContext
    # The kinds of block, and "FOR", of which a broken clause may have been meant as a part. No more faults are
    # reported about their nesting, as those would probably be consequences of the first.
    doubted: frozenset[str] = frozenset()
    # Whether parsing was given up because the source is too large or has too many faults. Names are then not checked.
    is_truncated: bool = False


def as_written(tree: Tree, faults: Iterable[Fault]) -> list[Fault]:
    """Returns the faults without repeats, each moved from its joined row to the line of the file that it is about."""
    continuations = tree.text.continued
    return [replace(fault, place=continuations.start_of(fault.place)) for fault in dict.fromkeys(faults)]


# A clause, and the arms that enclose it, the outermost first. An arm encloses its own head.
NestedClause = tuple[Clause, tuple[Arm, ...]]


def walk(body: Iterable[Clause | Block], enclosing: tuple[Arm, ...] = ()) -> Iterator[NestedClause]:
    """Yields every clause in the order of the text."""
    for item in body:
        if isinstance(item, Clause):
            yield item, enclosing
            continue
        for arm in item.arms:
            yield arm.head, (*enclosing, arm)
            yield from walk(arm.body, (*enclosing, arm))
        yield item.end, (*enclosing, item.arms[-1])


def blocks_in(body: Iterable[Clause | Block]) -> Iterator[Block]:
    """Yields the blocks at every depth, in the order of the text."""
    for item in body:
        if isinstance(item, Block):
            yield item
            for arm in item.arms:
                yield from blocks_in(arm.body)


def enclosing_test(enclosing: Sequence[Arm]) -> Clause | None:
    """Returns the head of the TEST among these arms."""
    if enclosing and enclosing[0].head.word == Word.TEST:
        return enclosing[0].head
    return None


def enclosing_routine(enclosing: Sequence[Arm]) -> Clause | None:
    """Returns the head of the SUB or FUNCTION among these arms."""
    for arm in enclosing:
        if arm.head.word in ROUTINES:
            return arm.head
    return None
