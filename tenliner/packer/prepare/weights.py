"""Gives each statement its number of runs: as measured, and by a guess where the measuring did not reach."""

from tenliner.basic.tree import Kind
from tenliner.packer.analysis import Flow, heats
from tenliner.packer.cost.times import statement_time, usual_time
from tenliner.packer.ir import Code, Statement
from tenliner.packer.profile import Key, Profile

# The share of the time that is put down to what never ran, when that is only a little of the program.
_LEAST_GUESSED = 0.01
_IF_HOT = 3
# How long these take depends on values, which no layout changes.
_WORKERS = frozenset((Kind.PRINT, Kind.LPRINT, Kind.INPUT, Kind.DRAW, Kind.CIRCLE, Kind.DIM, Kind.BEEP, Kind.RANDOMIZE))


def _key(statement: Statement) -> Key:
    return statement.place, Kind.IF if statement.kind == Kind.UNLESS else statement.kind


def weighed(code: Code, profile: Profile) -> Code:
    statements, guesses = code.statements, heats(code.ask(Flow))
    real = [index for index, each in enumerate(statements) if each.kind != Kind.MARK]
    runs = {index: profile.counts.get(_key(statements[index]), 0) for index in real}
    missed = [index for index in real if not runs[index]]
    measured = sum(runs[index] * usual_time(statements[index].node) for index in real)
    guessed = sum(guesses[index] * usual_time(statements[index].node) for index in missed)
    # If little has run, the game itself may not have been found.
    share = _LEAST_GUESSED + 2 * (len(missed) / len(real)) ** 3
    scale = measured * share / guessed if measured and guessed else 1
    for index in real:
        if not runs[index]:
            runs[index] = guesses[index] * scale
        elif statements[index].hot:
            runs[index] *= _IF_HOT
    return code.with_statements(each.running(runs.get(index, 0)) for index, each in enumerate(statements))


def unmodelled_time(code: Code, profile: Profile) -> float:
    """What printing and drawing took beyond what the cost model can tell from the text."""
    workers = {_key(each): each.node for each in code.statements if each.kind in _WORKERS}
    ran = workers.keys() & profile.counts.keys()
    return sum(profile.times[key] - profile.counts[key] * statement_time(workers[key]) for key in ran)
