"""Trial and error, for the hints that take more than two numbers at a time."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

# Looks at a clue; about half a second's worth.
_EFFORT = 300_000


@dataclass(frozen=True)
class Clue:
    """So many mines are among these cells."""

    cells: frozenset[int]
    mines: int


class _TooHardError(Exception):
    pass


def find_safe_cell(clues: Mapping[int, Clue]) -> tuple[int, set[int]] | None:
    """A cell that no arrangement of mines can occupy, and the keys of the clues that show it."""
    search = _Search()
    proof = None
    with suppress(_TooHardError):
        may_be_mines: set[int] = set()
        for cell in dict.fromkeys(cell for clue in clues.values() for cell in sorted(clue.cells)):
            if cell in may_be_mines:
                continue
            if mines := search.mines_including(cell, clues.values()):
                may_be_mines |= mines
                continue
            needed = set(clues)
            proof = cell, needed
            for key in reversed(list(clues)):
                if not search.mines_including(cell, [clues[other] for other in needed - {key}]):
                    needed.remove(key)
            break
    return proof


class _Search:
    def __init__(self) -> None:
        self._effort_left = _EFFORT
        self._clues_of: dict[int, list[Clue]] = {}

    def mines_including(self, cell: int, clues: Collection[Clue]) -> set[int] | None:
        """An arrangement that satisfies all the clues linked to the cell, with a mine in it."""
        self._clues_of = defaultdict(list)
        for clue in clues:
            for other in clue.cells:
                self._clues_of[other].append(clue)
        attempts: list[tuple[set[int], set[int], int]] = [({cell}, set(), cell)]
        while attempts:
            mines, safe, latest = attempts.pop()
            if not self._follow(mines, safe, latest):
                continue
            settled = mines | safe
            touched = {clue for other in settled for clue in self._clues_of[other]}
            self._effort_left -= len(settled)
            choices = min(filter(None, (clue.cells - settled for clue in touched)), key=len, default=None)
            if not choices:
                return mines
            choice = min(choices)
            attempts += [(mines | {choice}, set(safe), choice), (mines, safe | {choice}, choice)]
        return None

    def _follow(self, mines: set[int], safe: set[int], latest: int) -> bool:
        """Adds what single clues now force. False if one cannot be met."""
        pending = set(self._clues_of[latest])
        while pending:
            self._effort_left -= 1
            if self._effort_left < 0:
                raise _TooHardError
            clue = pending.pop()
            free, needed = clue.cells - mines - safe, clue.mines - len(clue.cells & mines)
            if not 0 <= needed <= len(free):
                return False
            if needed in (0, len(free)):
                (mines if needed else safe).update(free)
                pending.update(other for cell in free for other in self._clues_of[cell])
        return True
