"""Statement coverage: which statements of a program count, and which can follow which."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from emulator_shim.tracing.observer import Position
from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Purpose
from tenliner.contest.checks.flow import LineFlow, Point
from tenliner.contest.checks.outline import Outline
from tenliner.contest.checks.values import constant
from tenliner.language.syntax.tree import Word, walk
from tenliner.workbench.document import Document
from tenliner.workbench.mentions import mentions

# These statements do their work, if they have any, without being run.
_NOT_COUNTED = (Kind.REM, Kind.DATA, Kind.DEF_FN, Kind.EMPTY)
# Lowering can leave an unreachable GO TO or RETURN at the end of a source's block. Those are not counted.
_ENDS_OF_BLOCKS = (Kind.GO_TO, Kind.RETURN)


@dataclass(frozen=True)
class CoverageMap:
    """The statements that a search should reach: where they were written, and which of them any path leads to."""

    places: dict[Position, Place]
    reachable: frozenset[Position]
    # The statements that may run directly after a statement.
    successors: dict[Position, set[Position]]
    # The statements that print or copy a MAP, and those of the ASSERTs and of the checks of AS BYTE.
    of_maps: frozenset[Position]
    of_assertions: frozenset[Position]

    def rows(self, positions: Iterable[Position]) -> dict[str, list[int]]:
        """Returns the lines of text that hold these statements, by file. A tape gives its own line numbers."""
        rows: dict[str, set[int]] = {}
        is_text = any(place.line for place in self.places.values())
        for position in sorted(positions):
            place = self.places[position]
            line_number, _ = position
            row = place.line if is_text else line_number
            if row:
                rows.setdefault(place.file, set()).add(row)
        return {file: sorted(numbers) for file, numbers in rows.items()}


def coverage_map_of(document: Document) -> CoverageMap:
    """Returns the statements that count towards coverage, with their places and the ways from each to the others."""
    outline = Outline(document.program)
    flow = LineFlow(outline)
    _fold_constant_ifs(outline, flow)
    reached = flow.reachable(flow.start_of(document.program.autostart or 0))
    positions: dict[int, Position] = {}
    places = {}
    for first, end in pairwise(outline.line_starts):
        for index, statement in enumerate(outline.statements[first:end], first):
            positions[index] = statement.line.number, index - first + 1
            is_left_over = document.source and statement.node.kind in _ENDS_OF_BLOCKS and index not in reached
            if statement.node.kind not in _NOT_COUNTED and not is_left_over:
                places[positions[index]] = document.place_of(statement.line.number, statement.start)

    def counted(points: Iterable[Point]) -> set[Position]:
        """Returns the positions of the statements that count among these points of the flow graph."""
        indexes = [point for point in points if isinstance(point, int) and point in positions]
        return {positions[index] for index in indexes if positions[index] in places}

    successors = {}
    for index, position in positions.items():
        following = list(flow.successors[index])
        # A GO SUB or a FOR comes back to the statement after it.
        if index in flow.way_back:
            following.append(index + 1)
        successors[position] = counted(following)
    of_maps = _written_as(Word.MAP, document, places)
    of_assertions = _written_as(Word.ASSERT, document, places) | _byte_checks(document, outline, positions)
    return CoverageMap(places, frozenset(counted(reached)), successors, of_maps, of_assertions)


def _written_as(word: Word, document: Document, places: Mapping[Position, Place]) -> frozenset[Position]:
    """Returns the statements that come from the source's clauses of one kind."""
    if not document.source:
        return frozenset()
    tree = document.source.tree
    written = {tree.text.continued.as_written(clause.place)[0] for clause, _ in walk(tree.body) if clause.word == word}
    return frozenset(position for position, place in places.items() if place in written)


def _byte_checks(document: Document, outline: Outline, positions: Mapping[int, Position]) -> frozenset[Position]:
    """Returns the statements that check an AS BYTE. They have the place of the statement that they follow."""
    if not (document.source and document.source.names.tables.byte_arrays):
        return frozenset()
    checks = set()
    for line, (first, end) in zip(document.program.lines, pairwise(outline.line_starts), strict=False):
        starts = [statement.start for statement in outline.statements[first:end]]
        for mention in mentions(document, line):
            if mention.symbol.purpose == Purpose.BYTE:
                checks.add(positions[first + bisect_right(starts, mention.offset) - 1])
    return frozenset(checks)


def _fold_constant_ifs(outline: Outline, flow: LineFlow) -> None:
    """Removes the edge that a constant IF never takes. A CONST that switches code off leaves such an IF."""
    for index, statement in enumerate(outline.statements):
        if statement.node.kind != Kind.IF:
            continue
        holds = constant(statement.node.condition)
        if holds is not None:
            inside, beyond = flow.successors[index]
            flow.successors[index] = [inside if holds else beyond]
