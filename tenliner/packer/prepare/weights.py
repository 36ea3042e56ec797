"""Gives each statement its number of runs: as measured, and by a guess where the measuring did not reach."""

from itertools import groupby

from tenliner.basic.tree import Kind
from tenliner.packer.analysis import Flow, heats
from tenliner.packer.cost.times import statement_time, usual_time
from tenliner.packer.ir import Code, Statement
from tenliner.packer.profile import Key, Profile

# A short stretch that has never run is taken for a rare branch, which runs so often.
_SHORT_STRETCH, _IF_MISSED = 10, 0.3
_MOST_TURNS = 16
_IF_HOT = 2
# How long these take depends on values, which no layout changes.
_WORKERS = frozenset((Kind.PRINT, Kind.LPRINT, Kind.INPUT, Kind.DRAW, Kind.CIRCLE, Kind.DIM, Kind.BEEP, Kind.RANDOMIZE))


def _key(statement: Statement) -> Key:
    return statement.place, Kind.IF if statement.kind == Kind.UNLESS else statement.kind


def weighed(code: Code, profile: Profile) -> Code:
    statements, guesses = code.statements, heats(code.ask(Flow))
    real = [index for index, each in enumerate(statements) if each.kind != Kind.MARK]
    runs = {index: profile.counts.get(_key(statements[index]), 0) for index in real}
    measured = sum(runs[index] * usual_time(statements[index].node) for index in real)
    missed = [list(stretch) for has_run, stretch in groupby(real, lambda index: bool(runs[index])) if not has_run]
    # If a long stretch has never run, it may be the game itself that was not found.
    unknown = [index for stretch in missed if len(stretch) > _SHORT_STRETCH or not measured for index in stretch]
    guessed = sum(guesses[index] * usual_time(statements[index].node) for index in unknown)
    scale = measured * 2 * (len(unknown) / len(real)) ** 2.5 / guessed if measured and guessed else 1
    for index in real:
        runs[index] *= _IF_HOT if statements[index].hot else 1
    for stretch in missed:
        least = min(guesses[index] for index in stretch)
        runs |= {index: _IF_MISSED * min(guesses[index] / least, _MOST_TURNS) for index in stretch}
    runs |= {index: guesses[index] * scale for index in unknown}
    return code.with_statements(each.running(runs.get(index, 0)) for index, each in enumerate(statements))


def unmodelled_time(code: Code, profile: Profile) -> float:
    """What printing and drawing took beyond what the cost model can tell from the text."""
    workers = {_key(each): each.node for each in code.statements if each.kind in _WORKERS}
    ran = workers.keys() & profile.counts.keys()
    return sum(profile.times[key] - profile.counts[key] * statement_time(workers[key]) for key in ran)
