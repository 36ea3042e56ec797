"""The rules in which the three games differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """A game's name, and the optional rules that it uses."""

    name: str
    title: str
    # Marking a flagged cell leaves a question mark, not a plain cell.
    has_question_marks: bool = False
    # Only a number with that many flags around it uncovers its neighbours; otherwise any cell without a flag does.
    counts_flags_first: bool = True
    # Flagging exactly the mines is a second way to win.
    flags_can_win: bool = False
    # The player may have the four corners kept free of mines.
    offers_safe_corners: bool = False


MINESWEEPER = Rules("minesweeper", "Minesweeper", flags_can_win=True)
MINEFIELD = Rules(
    "minefield",
    "Minefield",
    has_question_marks=True,
    counts_flags_first=False,
    offers_safe_corners=True,
)
THREE_D = Rules("3d", "3D Minesweeper")
RULES = {rules.name: rules for rules in (MINESWEEPER, MINEFIELD, THREE_D)}
