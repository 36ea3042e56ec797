"""The search for the layout of one code. It anneals, writes the result as a program, and repairs what overflows."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import NamedTuple

from tenliner.basic.errors import ProgramError
from tenliner.contest.counting import line_length
from tenliner.packer.cost.effort import StepBudget
from tenliner.packer.cost.model import CostModel, time_in_functions
from tenliner.packer.cost.widths import Widths
from tenliner.packer.emit.letters import Letters
from tenliner.packer.emit.program import Written
from tenliner.packer.ir.code import Code
from tenliner.packer.layout.arrangements import Arrangement
from tenliner.packer.layout.assembly import assemble
from tenliner.packer.layout.cooling import Annealed, Objective, anneal, costed
from tenliner.packer.layout.pieces import PieceGraph
from tenliner.packer.layout.strategies import Incumbent, Run, strategy_for
from tenliner.packer.layout.writer import write_entries

# These are how many characters the layout would spend to save all of the running time. With the first, time only
# breaks ties between layouts of one length. With the second, length only breaks ties.
_TIME_VALUE_FOR_SIZE = 0.2
_TIME_VALUE_FOR_SPEED = 200_000
# At a thoroughness of 1, a run of annealing takes this many steps for each pair of pieces, within limits. A step's time
# grows with the number of pieces, so the upper limit keeps the time of a long program's run in step with its length.
_STEPS_A_PAIR = 16
_FEWEST_STEPS = 2000
_MOST_STEPS = 80_000
# A repair can change the names and numbers again, so the search gives up after so many. Each has this share of a run.
_MOST_REPAIRS = 3
_SHARE_OF_A_REPAIR = 0.4
# Lines that overflow have no gaps, but lines that fit do. So more must be cut than what overflows: about so many times
# its square root, and at most so many characters a line.
_GAPS_A_ROOT = 7
_WIDEST_GAP = 5
# In characters. A broken rule counts as so many for which there is no room.
_FAULT_WIDTH = 40


class LayoutTask(NamedTuple):
    is_for_speed: bool
    # The length of the runs, as a multiple of the shortest that is of any use. With 0, the first layout is only costed.
    thoroughness: float


@dataclass(frozen=True)
class Layout:
    graph: PieceGraph
    # These know the names and numbers that have turned out to be longer than the least.
    widths: Widths
    arrangement: Arrangement
    # The characters of the program and those that have no room, and the T-states of the profiled game.
    length: int
    left_over: int = 0
    time: float = 0
    # The program, if it fits.
    written: Written | None = None
    # How many runs have been made on this graph, so that the next have other random numbers.
    runs: int = 0

    def cost(self, is_for_speed: bool, running_time: float) -> tuple[int, float]:
        """Returns what is to be least: first the characters that have no room, and then length plus weighted time."""
        return self.left_over, _objective(is_for_speed, running_time).of(self.length, self.time)


def _objective(is_for_speed: bool, running_time: float) -> Objective:
    return Objective(running_time, _TIME_VALUE_FOR_SPEED if is_for_speed else _TIME_VALUE_FOR_SIZE)


def first_layout(code: Code, widths: Widths, is_for_speed: bool, running_time: float) -> Layout:
    """Returns a layout to search from, which has not been costed. Raises ProgramError if the letters run out."""
    long_names = {symbol: name for symbol, name in code.ask(Letters).names.items() if len(name.rstrip("$")) > 1}
    if long_names:
        widths = widths.knowing(dict(long_names.items()))
    objective = _objective(is_for_speed, running_time)
    strategy = strategy_for(code, widths.budget)
    graph = strategy.graph(CostModel(widths, objective.time_value / running_time))
    return Layout(graph, widths, strategy.seed(graph, strategy.tables(graph, widths), objective), length=0)


def search_layout(start: Layout, task: LayoutTask, running_time: float, budget: StepBudget) -> Layout:
    """Makes two runs of annealing side by side, and returns the best of their layouts and `start`."""
    search = _Search(start, task, running_time, budget)
    incumbent = Incumbent(start.arrangement, is_seed=not start.runs)
    runs = search.strategy.runs(start.graph, search.tables, incumbent, task.is_for_speed)
    results = search.anneal_side_by_side(runs if task.thoroughness else runs[:1], search.steps)
    results.sort(key=search.objective.rank)
    results += search.strategy.last_resorts(search.tables, incumbent)
    layouts = [start] if start.runs else []
    errors = []
    for result in results:
        # Finding the variables adds a little to the time, so the second result can seldom win once both are written.
        if layouts and layouts[-1] is not start and layouts[-1].written:
            break
        try:
            layouts.append(search.finish(result))
        except ProgramError as error:
            errors.append(error)
    if not layouts:
        raise errors[0]
    best = min(layouts, key=lambda layout: layout.cost(task.is_for_speed, running_time))
    return replace(best, runs=search.runs)


class _Search:
    def __init__(self, start: Layout, task: LayoutTask, running_time: float, budget: StepBudget) -> None:
        self._graph = start.graph
        self._widths = start.widths
        self.objective = _objective(task.is_for_speed, running_time)
        self.strategy = strategy_for(start.graph.code, start.widths.budget)
        self._budget = budget
        self._pieces = start.graph.exit + len(start.graph.data) + len(start.graph.code.functions)
        self.tables = self.strategy.tables(start.graph, start.widths)
        self._polishing = self.strategy.polishing(task.is_for_speed)
        usual_steps = min(max(_STEPS_A_PAIR * self._pieces**2, _FEWEST_STEPS), _MOST_STEPS)
        self.steps = round(task.thoroughness * self.strategy.share_of_steps * usual_steps)
        self.runs = start.runs

    def anneal_side_by_side(self, runs: list[Run], steps: int) -> list[Annealed]:
        """The compiled loop releases the GIL, so each run has a core. The first run reports the progress of all."""
        has_stopped = Event()

        def report(steps_done: int) -> None:
            self._budget.spend_on_annealing(steps_done, self._pieces)

        def stop_with_the_first(steps_done: int) -> None:
            if has_stopped.is_set():
                raise InterruptedError

        def run(index: int, on_progress: Callable[[int], None]) -> Annealed:
            arrangement, cooling = runs[index]
            return anneal(self.tables, arrangement, self.objective, cooling, steps, self.runs + index, on_progress)

        # The very first call compiles the loop, which Ctrl+C can interrupt only in this thread.
        costed(self.tables, runs[0][0])
        with ThreadPoolExecutor() as pool:
            others = [pool.submit(run, index, stop_with_the_first) for index in range(1, len(runs))]
            try:
                results = [run(0, report), *(other.result() for other in others)]
            finally:
                has_stopped.set()
        self.runs += len(runs)
        return results

    def finish(self, result: Annealed) -> Layout:
        """Makes a program of a result. If a name or a line number is longer than assumed, it is annealed again."""
        graph = self._graph
        for repairs_left in reversed(range(_MOST_REPAIRS + 1)):
            cost = result.cost
            time = cost.time + time_in_functions(graph.code)
            # Until the layout's own variables have their letters, those of the code alone must do.
            lookup_time = graph.code.ask(Letters).excess_time
            layout = Layout(graph, self._widths, result.arrangement, cost.width, time=time + lookup_time)
            if cost.overflow or cost.faults:
                gaps = min(round(_GAPS_A_ROOT * math.sqrt(cost.overflow)), _WIDEST_GAP * self._widths.budget.lines)
                return replace(layout, left_over=cost.overflow + gaps + _FAULT_WIDTH * cost.faults)
            whole = self.strategy.completed(graph, self.tables, result)
            entries = write_entries(graph, self.tables, whole.arrangement, whole.places)
            assembled = assemble(graph, entries, self.tables.numbers.tolist())
            lengths = [line_length(line, self._widths.budget.rule) for line in assembled.written.program.lines]
            left_over = self.strategy.left_over(lengths)
            layout = replace(layout, length=sum(lengths), time=time + assembled.lookup_time, left_over=left_over)
            if not left_over:
                return replace(layout, written=assembled.written)
            if repairs_left:
                self._widths = self._widths.knowing(assembled.spellings)
                self.tables = self.strategy.tables(graph, self._widths)
                repairs = [(result.arrangement, self._polishing)] * 2
                repaired = self.anneal_side_by_side(repairs, int(_SHARE_OF_A_REPAIR * self.steps))
                result = min(repaired, key=self.objective.rank)
        return layout
