"""Finds where each EXIT FOR leads. A FOR may have several NEXTs, and those within a block of its own do not end it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

# The blocks that are open at a statement, the outermost first.
Nesting = tuple[str, ...]


@dataclass
class _Loop:
    variable: str
    nesting: Nesting
    # The number and the mark of the NEXT that ends it, as far as is known.
    last: int = -1
    end: str = ""


@dataclass
class ForLoops:
    """Those of the main program or of one SUB, told of in order. Each NEXT and each EXIT FOR has a mark of its own."""

    _loops: list[_Loop] = field(default_factory=list)
    _unfinished: dict[str, _Loop] = field(default_factory=dict)
    _exits: list[tuple[int, str, int]] = field(default_factory=list)
    _count: int = 0

    def begin(self, variable: str, nesting: Nesting) -> None:
        self._loops.append(_Loop(variable, nesting))
        self._unfinished[variable] = self._loops[-1]

    def next(self, variable: str, nesting: Nesting, mark: str) -> None:
        if loop := self._unfinished.get(variable):
            loop.last, loop.end = self._tick(), mark
            if loop.nesting[: len(nesting)] == nesting:
                del self._unfinished[variable]

    def exit(self, mark: str) -> bool:
        """False if there is no loop to leave."""
        if self._unfinished:
            self._exits.append((self._tick(), mark, len(self._loops)))
        return bool(self._unfinished)

    def ends(self) -> Iterator[tuple[str, str]]:
        """Each exit's mark, and that of the NEXT which ends the innermost loop around it, if there is one."""
        for when, mark, begun in self._exits:
            around = (self._loops[index] for index in reversed(range(begun)))
            if loop := next((loop for loop in around if loop.last > when), None):
                yield mark, loop.end

    def _tick(self) -> int:
        self._count += 1
        return self._count
