"""The two strategies of the layout search: for the lines of a category, and for as many lines as are wanted."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tenliner.basic.program import MAX_LINE_NUMBER
from tenliner.packer.cost.line_budget import LineBudget
from tenliner.packer.cost.model import CostModel
from tenliner.packer.cost.widths import Widths
from tenliner.packer.ir.code import Code
from tenliner.packer.layout.arrangements import Arrangement
from tenliner.packer.layout.cooling import FOR_SIZE, FOR_SPEED, POLISHING, Annealed, Cooling, Objective, costed
from tenliner.packer.layout.free_seeds import (
    ROOM_FOR_A_JUMP,
    free_arrangements,
    most_lines,
    widths_in_a_line,
    with_data,
)
from tenliner.packer.layout.graph import build_graph
from tenliner.packer.layout.pieces import PieceGraph
from tenliner.packer.layout.seeds import first_arrangement
from tenliner.packer.layout.tables import Tables, tables_of

# POKE can jump only while the high byte of the line number stays 0.
_HIGHEST_POKED_LINE = 255
_FREE_POLISHING = Cooling(temperature=(3, 1), time_value=(10_000, 100_000), overflowing=(0.1, 0.05))
# With no limit, the search has so many lines more than its first arrangement, and one more for each so many pieces.
_SPARE_LINES = 4
_PIECES_A_SPARE_LINE = 40
# A line that keeps its number cannot be broken, so with no limit it may grow to this many times the usual length.
_GROWTH_OF_A_PINNED_LINE = 4

# The arrangement that a run of annealing starts from, and how it cools.
Run = tuple[Arrangement, Cooling]


class Incumbent(NamedTuple):
    """The best arrangement so far, and whether it is still the seed."""

    arrangement: Arrangement
    is_seed: bool


class LimitedLines:
    """Lines are scarce, so the search starts from the code in its own order and melts that."""

    # The length of a run, as a share of the usual.
    share_of_steps = 1.0

    def __init__(self, code: Code, budget: LineBudget) -> None:
        self._code = code
        self._budget = budget

    def may_poke(self) -> bool:
        return not self._code.pinned and self._line_numbers(self._budget.lines)[-1] < _HIGHEST_POKED_LINE

    def graph(self, cost_model: CostModel) -> PieceGraph:
        return build_graph(self._code, cost_model, self.may_poke())

    def tables(self, graph: PieceGraph, widths: Widths) -> Tables:
        return tables_of(graph, widths, self._line_numbers(self._budget.lines), self.may_poke())

    def seed(self, graph: PieceGraph, tables: Tables, objective: Objective) -> Arrangement:
        return first_arrangement(graph, tables)

    def polishing(self, is_for_speed: bool) -> Cooling:
        return POLISHING if is_for_speed else FOR_SIZE._replace(temperature=POLISHING.temperature)

    def runs(self, graph: PieceGraph, tables: Tables, best: Incumbent, is_for_speed: bool) -> list[Run]:
        """One run begins afresh. The other polishes the best so far, unless that is only a seed."""
        fresh = first_arrangement(graph, tables), FOR_SPEED if is_for_speed else FOR_SIZE
        return [fresh, fresh if best.is_seed else (best.arrangement, self.polishing(is_for_speed))]

    def last_resorts(self, tables: Tables, best: Incumbent) -> list[Annealed]:
        """Returns the results to fall back on if the guards of the annealed ones use up the letters."""
        return []

    def completed(self, graph: PieceGraph, tables: Tables, result: Annealed) -> Annealed:
        """Returns a result with any pieces that the search has left out."""
        return result

    def left_over(self, line_lengths: Iterable[int]) -> int:
        return sum(max(0, length - self._budget.limit) for length in line_lengths)

    def _line_numbers(self, lines: int) -> list[int]:
        pinned = sorted(self._code.pinned.values())
        first_free = pinned[-1] + 1 if pinned else self._budget.first_line
        return [*pinned, *range(first_free, first_free + lines)][:lines]


class FreeLines(LimitedLines):
    """Any target can start a line, so the seed is good already. The runs are shorter, and too cool to melt it."""

    share_of_steps = 0.25

    def may_poke(self) -> bool:
        """A GO TO is always to be had, and is faster."""
        return False

    def graph(self, cost_model: CostModel) -> PieceGraph:
        return replace(super().graph(cost_model), names_first_data=True)

    def tables(self, graph: PieceGraph, widths: Widths) -> Tables:
        code = self._code
        lines = len(code.pinned) + len(graph.data) + len(code.functions) if code.pinned else most_lines(graph)
        numbers = self._line_numbers(lines + _spare_lines(graph))
        numbers = [number for number in numbers if number <= MAX_LINE_NUMBER or number in code.pinned.values()]
        tables = tables_of(graph, widths, numbers, may_poke=False)
        # The lines are made long enough for any one piece and its jump.
        widest = max(widths_in_a_line(tables)) + ROOM_FOR_A_JUMP
        if code.pinned:
            widest = max(widest, _GROWTH_OF_A_PINNED_LINE * self._budget.limit)
        extra = max(0, widest - int(tables.rooms[:-1].min()))
        return tables._replace(rooms=tables.rooms + extra, limit=tables.limit + extra)

    def seed(self, graph: PieceGraph, tables: Tables, objective: Objective) -> Arrangement:
        if self._code.pinned:
            return super().seed(graph, tables, objective)
        seeds = [costed(tables, seed) for seed in free_arrangements(graph, tables, _spare_lines(graph))]
        return min(seeds, key=objective.rank).arrangement

    def polishing(self, is_for_speed: bool) -> Cooling:
        return _FREE_POLISHING if is_for_speed else super().polishing(is_for_speed)

    def runs(self, graph: PieceGraph, tables: Tables, best: Incumbent, is_for_speed: bool) -> list[Run]:
        return [(best.arrangement, self.polishing(is_for_speed))] * 2

    def last_resorts(self, tables: Tables, best: Incumbent) -> list[Annealed]:
        """The seed has no guards."""
        return [costed(tables, best.arrangement)] if best.is_seed else []

    def completed(self, graph: PieceGraph, tables: Tables, result: Annealed) -> Annealed:
        return result if self._code.pinned else costed(tables, with_data(graph, tables, result.arrangement))

    def left_over(self, line_lengths: Iterable[int]) -> int:
        return 0


def strategy_for(code: Code, budget: LineBudget) -> LimitedLines:
    return FreeLines(code, budget) if budget.is_free else LimitedLines(code, budget)


def _spare_lines(graph: PieceGraph) -> int:
    return _SPARE_LINES + graph.exit // _PIECES_A_SPARE_LINE
