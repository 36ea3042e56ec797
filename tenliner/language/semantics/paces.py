"""Finds a source's calls of the library's `pace`, and the loop in which that waits, for the reports on pace."""

from typing import NamedTuple

from tenliner.basic.errors import Place
from tenliner.language.semantics.arguments import folded_argument
from tenliner.language.semantics.linking import PACE, Linkage
from tenliner.language.semantics.resolve import Names
from tenliner.language.syntax.tree import Tree, Word, blocks_in, enclosing_routine, walk
from tenliner.packer.ir.constants import value


class PaceCall(NamedTuple):
    """A call of `pace`. `frames` is None unless its argument is a constant."""

    place: Place
    frames: float | None
    # The argument as it is written.
    argument: str


class Paces(NamedTuple):
    """A program that is not paced has no calls."""

    calls: tuple[PaceCall, ...] = ()
    # The file and the line of each row of the loop that watches the clock.
    waiting_rows: frozenset[tuple[str, int]] = frozenset()


def paces_of(tree: Tree, names: Names, linkage: Linkage) -> Paces:
    if not linkage.is_paced:
        return Paces()
    calls = []
    for clause, enclosing in walk(linkage.body):
        routine = enclosing_routine(enclosing)
        can_run = not routine or routine.name.lower() in linkage.used
        if clause.word == Word.CALL and clause.name.lower() == PACE and can_run:
            (argument,) = clause.args
            frames = value(folded_argument(argument, routine, names, {}))
            _, opening, *_, closing = clause.tokens
            written = " ".join(clause.place.text[opening.end : closing.start].split())
            calls.append(PaceCall(tree.text.continued.start_of(clause.place), frames, written))
    routine_body = next(block.body for block in blocks_in(linkage.body) if block.head is names.routines.heads[PACE])
    loops = (block for block in blocks_in(routine_body) if block.head.word == Word.WHILE)
    return Paces(tuple(calls), frozenset(clause.place.row for clause, _ in walk(loops)))
