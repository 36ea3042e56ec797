"""Lays random programs out in random ways, which a search would never keep, and checks each on the ROM."""

import random
from dataclasses import replace

import numpy as np

from tenliner import ProgramError
from tenliner.contest.counting import line_length
from tenliner.packer.analysis.val_names import keep_names
from tenliner.packer.cost.line_budget import LineBudget
from tenliner.packer.cost.widths import Widths
from tenliner.packer.from_basic.computed_jumps import spell_out_jumps
from tenliner.packer.ir.marks import without_idle_marks
from tenliner.packer.layout.annealing import Prices, Workspace, run_stage
from tenliner.packer.layout.arrangements import Arrangement
from tenliner.packer.layout.assembly import assemble
from tenliner.packer.layout.cooling import MOVES, costed
from tenliner.packer.layout.costing import empty_placement
from tenliner.packer.layout.moves import Dice
from tenliner.packer.layout.pieces import Role
from tenliner.packer.layout.search import first_layout
from tenliner.packer.layout.strategies import strategy_for
from tenliner.packer.layout.writer import write_entries
from tenliner.workbench.document import Start
from tenliner.workbench.verify.comparison import verify
from tests.support.ir import after_pass, line_numbers, read
from tests.support.packing import opened, random_text


def shuffled(tables, start, rng):
    """Anneals without cooling, and returns the arrangement that this ends at."""
    arrangements = [Arrangement(*map(np.copy, start)) for _ in range(3)]
    space = Workspace(*arrangements, (empty_placement(tables), empty_placement(tables)))
    code_pieces = np.flatnonzero(tables.pieces["role"] < Role.EXIT).astype(np.int16)
    dice = Dice(np.array([rng.randrange(1, 1 << 30)]), code_pieces, MOVES)
    prices = Prices(rng.choice((0.0, 1e-5, 1e-4)), rng.choice((3.0, 6.0, 12.0, 40.0)), np.ones(len(tables.rooms)))
    run_stage(tables, space, dice, prices, 0.0, rng.choice((300, 3000)))
    return space.current


def tables_for(graph, widths):
    return strategy_for(graph.code, widths.budget).tables(graph, widths)


def assembled_from(layout, tables, arrangement):
    result = costed(tables, arrangement)
    entries = write_entries(layout.graph, tables, result.arrangement, result.places)
    return assemble(layout.graph, entries, tables.numbers.tolist())


def random_layouts(seed, text, count=4):
    """Returns the document, and the programs of so many random arrangements, less those that break a rule."""
    rng = random.Random(seed)
    code = _with_random_counts(text, rng)
    rule = rng.choice(("stored", "stored", "text"))
    budget = LineBudget(rng.choice((150, 256, 256)), rule, lines=rng.choice((8, 20)))
    layout = first_layout(code, Widths(budget), is_for_speed=False, running_time=1e8)
    tables = tables_for(layout.graph, layout.widths)
    programs = []
    for _ in range(count):
        arrangement = shuffled(tables, layout.arrangement, rng)
        cost = costed(tables, arrangement).cost
        if cost.faults or cost.overflow > budget.limit:
            continue
        try:
            assembled = assembled_from(layout, tables, arrangement)
        except ProgramError as error:
            assert "no letter is left" in str(error)
            continue
        program = assembled.written.program
        # Once it knows the spellings, the search may take a program to be longer than it is, but never shorter.
        width = costed(tables_for(layout.graph, layout.widths.knowing(assembled.spellings)), arrangement).cost.width
        assert width >= sum(line_length(line, rule) for line in program.lines)
        programs.append(program)
    return opened(text), programs


def _with_random_counts(text, rng):
    """Returns the code of a program, ready for layout, with a random count for each statement."""
    code = keep_names(read(text), ())
    if any(statement.is_computed for statement in code.statements):
        code = spell_out_jumps(code, line_numbers(text))
    code = after_pass("dead-code", without_idle_marks(code))
    counts = (0.1, 1, 1, 30, 100)
    return code.with_statements(statement.with_count(rng.choice(counts)) for statement in code.statements)


def check_layouts(seed, text=None):
    """Checks random layouts of a program against it on the ROM, and returns how many there were."""
    before, programs = random_layouts(seed, text or random_text(seed))
    if seed % 5 == 0:
        before = replace(before, start=Start("128k"))
    for program in programs:
        verify(before, replace(before, program=program), seconds=3)
    return len(programs)
