"""Puts the steps of a proof into words that fit the three lines under a board."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.grid import Position

_SAFE = "the marked cell is safe"


@dataclass(frozen=True)
class Reason:
    """One step of a proof, with the cells that its words speak of, which the screen highlights."""

    words: str
    numbers: frozenset[Position] = frozenset()
    mines: frozenset[Position] = frozenset()
    safe: Position | None = None
    # A step about two numbers calls them A and B. `shared` are the undecided cells that touch both.
    letters: Mapping[Position, str] = field(default_factory=dict)
    shared: frozenset[Position] = frozenset()


def reason_by_number(board: Board, cell: Position, number: Position, mines: Collection[Position]) -> Reason:
    """Explains why one number makes `cell` safe or a mine. `mines` are the mines that it touches."""
    value = board.number(number)
    if cell in mines:
        covered_count = sum(board.state(neighbour) != OPEN for neighbour in board.grid.neighbours(number))
        return Reason(_words_for_mines(value, covered_count), frozenset([number]), frozenset(mines))
    return Reason(_words_for_safe_cell(value), frozenset([number]), frozenset(mines), cell)


def reason_by_pair(
    board: Board, cell: Position, pair: tuple[Position, Position], known: Set[Position], found: Set[Position]
) -> Reason:
    """Explains why two numbers, A and B, make `cell` safe or a mine.

    `known` are the mines around them that earlier steps have proved. This step has `found` that the cells which only A
    touches are mines, and so those which only B touches are safe.
    """
    a, b = pair
    around_a = set(board.grid.neighbours(a))
    around_b = set(board.grid.neighbours(b))
    needed_by_a = board.number(a) - len(around_a & known)
    needed_by_b = board.number(b) - len(around_b & known)
    more = " more" if around_a & known else ""
    noun = "mine" if needed_by_a == 1 else "mines"
    premise = f"The {board.number(a)} at A needs {needed_by_a}{more} {noun}"
    name_of_b = f"the {board.number(b)} at B"
    need_of_b = f"needs just {needed_by_b}{' more' if around_b & known else ''}"
    if cell in found:
        conclusion = "other cell is a mine" if len(found) == 1 else f"other {len(found)} cells are mines"
        words = f"{premise}, but {name_of_b} {need_of_b} from the cells they share. So A's {conclusion}."
    elif found:
        words = f"{premise}, and only {len(found)} can lie away from {name_of_b}. B {need_of_b}, so {_SAFE}."
    else:
        words = f"{premise}, which must also touch {name_of_b}. B {need_of_b}, so {_SAFE}."
    shared = frozenset(position for position in (around_a & around_b) - known if board.state(position) != OPEN)
    mines = known | found if cell in found else known
    return Reason(words, frozenset(pair), frozenset(mines), None if cell in found else cell, {a: "A", b: "B"}, shared)


def _words_for_mines(value: int, covered_count: int) -> str:
    state = "covered" if covered_count == value else "not proved safe"
    if value == 1:
        return f"This 1 has only one cell {state}, so it is a mine."
    subject = "both" if value == 2 else "all"
    return f"This {value} has only {value} cells {state}, so {subject} are mines."


def _words_for_safe_cell(value: int) -> str:
    if value == 0:
        return f"No mine touches this blank, so {_SAFE}."
    mines = "mine" if value == 1 else f"{value} mines"
    return f"This {value} already touches its {mines}, so {_SAFE}."


def reason_by_trial(
    cell: Position, numbers: Collection[Position], mines: Collection[Position], counts_mines: bool
) -> Reason:
    """Explains a safe cell that the backtracking search has found."""
    grounds = []
    if numbers:
        grounds.append("the lit numbers")
    if counts_mines:
        grounds.append("the count of mines")
    words = f"A mine in the marked cell would not fit {' and '.join(grounds)}."
    return Reason(words, frozenset(numbers), frozenset(mines), cell)
