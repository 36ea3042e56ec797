"""The steps of a proof, in words short enough for three rows of the Spectrum's screen."""

from collections.abc import Collection
from dataclasses import dataclass

from tenliner.games.board import Board
from tenliner.games.flood import OPEN
from tenliner.games.grid import Position


@dataclass(frozen=True)
class Reason:
    words: str
    # Those that it speaks of.
    numbers: frozenset[Position] = frozenset()
    mines: frozenset[Position] = frozenset()
    safe: Position | None = None


def reason_for(
    board: Board, cell: Position, number: Position, partner: Position, mines: Collection[Position]
) -> Reason:
    """`number` touches the cell, and proves it alone if it is its own `partner`. `mines` have been proved so far."""
    own, others = board.number(number), board.number(partner)
    around = {each for at in (number, partner) for each in board.grid.neighbours(at) if board.state(each) != OPEN}
    is_mine, other = cell in mines, f"the other {others}" if own == others else f"the {others}"
    if number != partner and is_mine:
        words = f"the {own} needs these mines, as it can get so few from the cells it shares with {other}."
    elif number != partner:
        words = f"safe: the {own} beside it finds all it lacks in the cells it shares with {other}."
    elif is_mine:
        cells = "one cell" if own == 1 else f"{own} cells"
        so = "it is a mine" if own == 1 else "both are mines" if own == 2 else "all are mines"
        words = f"this {own} has only {cells} {'covered' if len(around) == own else 'not proved safe'}, so {so}."
    elif own:
        words = f"this {own} already touches its {'mine' if own == 1 else f'{own} mines'}, so the marked cell is safe."
    else:
        words = "no mine touches this blank, so the marked cell is safe."
    shown = frozenset(around.intersection(mines))
    return Reason(words[0].upper() + words[1:], frozenset((number, partner)), shown, None if is_mine else cell)


def reason_by_trial(cell: Position, numbers: Collection[Position], mines: Collection[Position], counts: bool) -> Reason:
    grounds = " and ".join(["the lit numbers"] * bool(numbers) + ["the count of mines"] * counts)
    words = f"A mine in the marked cell would not fit {grounds}."
    return Reason(words, frozenset(numbers), frozenset(mines), cell)
