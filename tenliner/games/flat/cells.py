"""Decides what each cell of a flat board looks like. `tiles.py` draws the result."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tenliner.games.advice import CERTAIN, Advice
from tenliner.games.board import Board
from tenliner.games.flat.tiles import COVERED_GREY, OPEN_GREY, Tile
from tenliner.games.flood import EXPLODED, FLAGGED, OPEN, QUESTIONED
from tenliner.games.grid import Bytes, Position
from tenliner.games.number_colours import WINDOWS_COLOURS
from tenliner.games.ui.shapes import channels

SAFE_GREEN = 0x20E040
PROOF_YELLOW = 0xFFE860
SHARED_YELLOW = 0xD0C488
BLAST_RED = 0xFF2020
_FLAG_RED = 0xE80000
_DARK_RED = 0x900000
# These are the tints of some chances of a mine, in percent. The chances between them get a blend.
_TINTS = {0: 0x70C890, 10: 0xA8D090, 20: 0xD8CC88, 35: 0xE8A060, 60: 0xE06048, CERTAIN: 0xC83838}
_COVERED = Tile(COVERED_GREY, is_raised=True)
_BLANK = Tile(OPEN_GREY, is_raised=False)


@dataclass(frozen=True)
class Marks:
    """The things that are shown on top of the cells' states."""

    cursor: Position | None = None
    is_cursor_lit: bool = False
    # This is the cell under the mouse or the cursor, whose chance of a mine is written out.
    pointed_at: Position | None = None
    pressed: frozenset[Position] = frozenset()
    hint: Advice | None = None
    # A loss shows the mines and the wrong flags.
    shows_loss: bool = False
    # These two are the cheats.
    shows_mines: bool = False
    shows_numbers: bool = False


def tiles_of(board: Board, states: Bytes, marks: Marks) -> dict[Position, Tile]:
    """Returns the tile of every cell of a board whose cells are in these states."""
    grid = board.grid
    planes = [grid.inside(array).ravel().tolist() for array in (states, board.mines, board.numbers)]
    tiles = {}
    for position, state, is_mine, number in zip(grid.positions(), *planes, strict=True):
        is_shown = marks.shows_mines if is_mine else marks.shows_numbers
        tiles[position] = _tile(state, is_mine, number, marks.shows_loss, is_shown)
    if marks.hint:
        _show_chances(tiles, board, marks.hint, marks.pointed_at)
        _show_reason(tiles, board, marks.hint)
    for position in marks.pressed:
        if board.state(position) <= QUESTIONED:
            tiles[position] = _BLANK
    if marks.cursor:
        tiles[marks.cursor] = tiles[marks.cursor]._replace(has_cursor=True, is_cursor_lit=marks.is_cursor_lit)
    return tiles


@cache
def _tile(state: int, is_mine: int, number: int, shows_loss: bool, is_shown_by_cheat: bool) -> Tile:
    digit = str(number or "")
    ink = WINDOWS_COLOURS[number - 1]
    if state == OPEN:
        return _BLANK._replace(symbol=digit, ink=ink)
    if state == EXPLODED:
        return Tile(BLAST_RED, is_raised=False, symbol="mine")
    if shows_loss and is_mine:
        return _BLANK._replace(symbol="mine", ink=_DARK_RED if state == FLAGGED else 0)
    if state == FLAGGED:
        return _COVERED._replace(symbol="flag", ink=_FLAG_RED, is_crossed_out=shows_loss)
    if is_shown_by_cheat:
        return _COVERED._replace(symbol="mine") if is_mine else Tile(OPEN_GREY, True, digit, ink)
    if state == QUESTIONED:
        return _COVERED._replace(symbol="?")
    return _COVERED


def _show_chances(tiles: dict[Position, Tile], board: Board, hint: Advice, pointed_at: Position | None) -> None:
    """Tints each covered cell by its chance of a mine, if the hint is about a guess."""
    percentages = hint.percentages()
    if percentages is None:
        return
    for position, percent in zip(tiles, board.grid.inside(percentages).ravel().tolist(), strict=True):
        tile = tiles[position]
        is_settled = percent == CERTAIN and tile.symbol == "flag"
        if is_settled or not tile.is_raised:
            continue
        tile = tile._replace(paper=_tint(percent))
        if position == pointed_at:
            tile = tile._replace(symbol=f"{percent}%", ink=0)
        elif percent == CERTAIN:
            tile = tile._replace(symbol="mine", ink=0)
        tiles[position] = tile


@cache
def _tint(percent: int) -> int:
    levels = zip(*map(channels, _TINTS.values()), strict=True)
    return int.from_bytes(bytes(round(np.interp(percent, list(_TINTS), level)) for level in levels))


def _show_reason(tiles: dict[Position, Tile], board: Board, hint: Advice) -> None:
    """Marks the cells that the hint's words speak of."""
    reason = hint.reason
    for position in reason.shared:
        tiles[position] = tiles[position]._replace(paper=SHARED_YELLOW)
    for position in reason.numbers:
        tiles[position] = tiles[position]._replace(paper=PROOF_YELLOW, letter=reason.letters.get(position, ""))
    for position in reason.mines:
        if board.state(position) != FLAGGED:
            tiles[position] = _COVERED._replace(symbol="mine", ink=_DARK_RED)
    if hint.marked_cell:
        tiles[hint.marked_cell] = tiles[hint.marked_cell]._replace(paper=SAFE_GREEN)
