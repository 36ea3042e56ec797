"""How each cell of a flat board looks."""

from dataclasses import dataclass

from emulator_shim.rom import glyph
from tenliner.games.art import picture
from tenliner.games.board import Board, Status
from tenliner.games.flood import EXPLODED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.grid import Position
from tenliner.games.solver.hints import Hint
from tenliner.games.ui.canvas import BLACK, BLUE, FLASH, GREEN, MAGENTA, RED, WHITE, YELLOW, Canvas, colours

# Green and cyan are too faint on grey for the commonest numbers.
_NUMBER_INKS = (BLACK, BLUE, BLACK, RED, MAGENTA, BLUE, RED, MAGENTA, BLACK)
_RAISED = colours(BLACK, WHITE)
_SUNK = colours(BLACK, WHITE, is_bright=False)


@dataclass(frozen=True)
class Marks:
    """What is shown on top of the state of the board."""

    cursor: Position | None = None
    pressed: frozenset[Position] = frozenset()
    hint: Hint | None = None
    shows_mines: bool = False
    shows_numbers: bool = False
    is_hidden: bool = False


def draw_board(canvas: Canvas, left: int, top: int, board: Board, marks: Marks) -> None:
    layers = (board.grid.inside(array).tolist() for array in (board.states, board.mines, board.numbers))
    for y, row in enumerate(zip(*layers, strict=True)):
        looks = [_marked((x, y), cell, board.status, marks) for x, cell in enumerate(zip(*row, strict=True))]
        canvas.put(left, top + y, b"".join(shape for shape, _ in looks), [attribute for _, attribute in looks])


def _marked(position: Position, cell: tuple[int, int, int], status: Status, marks: Marks) -> tuple[bytes, int]:
    if marks.is_hidden:
        return picture("covered"), _SUNK
    if position in marks.pressed and cell[0] <= QUESTIONED:
        return glyph(" "), _SUNK
    shape, attribute = _look(*cell, status, marks)
    if marks.hint and position == marks.hint.safe:
        attribute = colours(BLACK, GREEN)
    elif marks.hint and position in marks.hint.numbers:
        attribute = colours(attribute & 7, YELLOW)
    return shape, (attribute | FLASH) if position == marks.cursor else attribute


def _look(state: int, is_mine: int, number: int, status: Status, marks: Marks) -> tuple[bytes, int]:
    digit = glyph(str(number or " "))
    if state == OPEN:
        return digit, colours(_NUMBER_INKS[number], WHITE, is_bright=False)
    if state == EXPLODED:
        return picture("mine"), colours(BLACK, RED)
    if status is Status.LOST and is_mine:
        return picture("mine"), colours(RED, WHITE) if state == FLAGGED else _SUNK
    if status is Status.LOST and state == FLAGGED:
        return picture("wrong_flag"), colours(RED, WHITE)
    if state == FLAGGED:
        # In red ink a flag would be taken for a number.
        return picture("flag"), colours(WHITE, RED)
    if is_mine and marks.shows_mines:
        return picture("mine"), _RAISED
    if not is_mine and marks.shows_numbers:
        return digit, colours(_NUMBER_INKS[number], WHITE)
    return (picture("question"), colours(BLUE, WHITE)) if state == QUESTIONED else (picture("covered"), _RAISED)
