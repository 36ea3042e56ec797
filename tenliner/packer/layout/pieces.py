"""Pieces: the units that the layout puts in order, and the graph of control flow that joins them."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Label
from tenliner.packer.ir.code import Code, Statement

# This stands for no piece, no statement or no line.
NONE = -1


class Role(IntEnum):
    """What a piece is. Control runs through the roles that come before DATA, and only passes over the others."""

    PLAIN = 0
    # A part of a PRINT that is not its first.
    CONTINUATION = 1
    # A condition. It leads `onward` if it holds, and to its `other` piece if not.
    TEST = 2
    # A GO SUB, or a RUN, whose `other` piece it names by line number.
    CALL = 3
    # A FOR that may skip, whose `other` piece is the NEXT that it must then find.
    FOR = 4
    NEXT = 5
    # A piece that has no text but its jump.
    JUMP = 6
    # The end of the program, which counts as the head of the line after the last.
    EXIT = 7
    DATA = 8
    FUNCTION = 9
    # The end of a line.
    BREAK = 10


@dataclass
class Piece:
    """A statement or a part of one. All the numbers that name pieces are their indices in the graph."""

    role: Role
    # The statement that it comes from, which has its place in the source, and the tree that is written for it.
    statement: Statement
    text: Node
    # How often it runs, and how often control then goes on to its `onward` and its `other` piece.
    count: float = 0
    onward_count: float = 0
    other_count: float = 0
    onward: int = NONE
    other: int = NONE
    # How often control comes back to just after it, as it does to a FOR and a GO SUB.
    resumes: float = 0
    # The T-states that it takes in all, without what the layout decides.
    time: float = 0
    # The items of a PRINT's continuation, for when it stays with the part before. `text` is then not used.
    items: tuple[Node, ...] = ()
    # For a NEXT, the NEXT of which it is a copy, or else itself.
    original: int = NONE
    # If it is left out of the layout, control goes to this piece in its stead.
    bypass: int = NONE
    is_optional: bool = False
    # These two tell dominance. `has_run` has the bit of each statement that is sure to have run when control leaves
    # the piece, with no CLEAR since. If the statement `witness` has run, so has the piece.
    has_run: int = 0
    witness: int = NONE
    # Whether its POKEs take their addresses from variables, in an arrangement that has those.
    uses_address_variables: bool = False
    # The GO TOs of the code that its two edges stand for, to which a jump is credited in the source map.
    go_tos: tuple[Statement | None, Statement | None] = (None, None)
    # For DATA: whether a RESTORE leads to it, so that it must be the first DATA of its line.
    is_restored: bool = False
    # A test that ends an ELSE chain is written with these as its guard's start and limit.
    guard_range: tuple[Node, Node] = (EMPTY, EMPTY)


class Insertion(NamedTuple):
    """An optional piece, and where it is put when its variant is switched to it."""

    piece: int
    # Whether the piece is present with the variant switched on. If not, it is present with the variant off.
    is_when_on: bool
    # It goes just before or just after this piece, or at the start of a line if this is NONE.
    anchor: int
    is_after: bool = False


class Head(NamedTuple):
    """A piece that must start a line, because the program names that line by its number."""

    piece: int
    # The index of the line, or NONE if any will do.
    line: int = NONE


@dataclass
class PieceGraph:
    code: Code
    pieces: list[Piece] = field(default_factory=list)
    # The piece that each mark of the code leads to.
    marks: dict[Label, int] = field(default_factory=dict)
    # The first of these must be the first piece of the program.
    heads: list[Head] = field(default_factory=list)
    # Each variant is a set of optional pieces that come and go together. All are off at first.
    variants: list[list[Insertion]] = field(default_factory=list)
    exit: int = NONE
    line_break: int = NONE
    # The subroutine through which a call reaches a piece that does not start a line.
    trampoline: int = NONE
    # The optional LETs that put the addresses of NEWPPC and of NSPPC into variables.
    address_lets: tuple[int, int] = (NONE, NONE)
    # The pieces of DATA, in the order in which they must stand, and the piece at each mark among them.
    data: range = range(0)
    data_marks: dict[Label, int] = field(default_factory=dict)
    # Whether a RESTORE of the first DATA names its line. Otherwise the next READ passes over all the text before it.
    names_first_data: bool = False

    def add(self, piece: Piece) -> int:
        self.pieces.append(piece)
        return len(self.pieces) - 1
