"""The cooling schedule: how the annealing's prices change from its first step to its last.

The temperature stays at a few characters, so that cold code keeps its order. The price of time rises, so that the
busiest code settles first, and ever less busy code then buys what room is left. A line may overflow meanwhile. Each has
its own price for that, which rises while it overflows, and so drives the excess on to a line that has room.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tenliner.packer.layout.annealing import STEPS_A_REPRICING, Prices, Workspace, run_stage
from tenliner.packer.layout.arrangements import Arrangement
from tenliner.packer.layout.costing import Cost, empty_placement
from tenliner.packer.layout.moves import Dice, Move
from tenliner.packer.layout.pieces import Role
from tenliner.packer.layout.tables import Array, Tables

# The prices change after every so many steps, but at least and at most so often in one run.
_STEPS_A_STAGE = 2500
_FEWEST_STAGES = 12
_MOST_STAGES = 200
# In characters. These bound the price of a character of overflow. At a higher one, busy code would be wrecked to fit.
_LEAST_OVERFLOW_PRICE = 1.0
_MOST_OVERFLOW_PRICE = 15.0
# The price of time rises only while the lines' mean price is below this. Above it they are full, so it falls instead.
_PRICE_OF_FULL_LINES = 2.3
# The rate is how much the natural logarithm of a line's price may change in one step. It is chosen so that the changes
# of a whole run add up to the first of these, and is then kept between the other two.
_CHANGE_IN_A_RUN = 60
_LOWEST_RATE = 0.0003
_HIGHEST_RATE = 0.006
# One step in so many is added at the end, in which only changes for the better are taken, and none that overflows.
_QUENCHING = 10
_NO_OVERFLOW = 1e6
# A piece counts as fully hot if it runs at least once in so many T-states of the game.
_TIME_A_RUN_OF_THE_BUSIEST = 100_000
# A move picks a fully hot piece this many times as often as a cold one, and a test or a call this many times as often
# as a plain statement.
_HOT_DRAWS = 8
_DRAWS_OF_A_BRANCH = 3
# How often each move is made, in a hundred.
_SHARES = {
    Move.SWITCH_A_VARIANT: 10,
    Move.MOVE_A_BREAK: 8,
    Move.MOVE_LINES: 2,
    Move.MOVE_ANYTHING: 8,
    Move.SWAP_STRETCHES: 8,
    Move.CHANGE_WISHES: 10,
    Move.CLOSE_A_JUMP: 22,
    Move.CLOSE_AN_EDGE: 10,
    Move.MOVE_A_TARGET: 22,
}
MOVES = np.repeat(list(_SHARES), list(_SHARES.values()))


class Cooling(NamedTuple):
    """Each pair is a value at the start and at the end. All are in characters."""

    temperature: tuple[float, float]
    # What all of the running time is worth.
    time_value: tuple[float, float]
    # The share of the steps in which a full line is to overflow. This one is not in characters.
    overflowing: tuple[float, float]


# These start from any arrangement.
FOR_SPEED = Cooling(temperature=(7, 3), time_value=(700, 12_000), overflowing=(0.7, 0.15))
FOR_SIZE = Cooling(temperature=(5, 1.3), time_value=(0.2, 0.2), overflowing=(0.7, 0.3))
# This keeps most of an arrangement that is good already.
POLISHING = Cooling(temperature=(4.5, 2), time_value=(1500, 15_000), overflowing=(0.4, 0.1))


class Annealed(NamedTuple):
    arrangement: Arrangement
    cost: Cost
    # The record of each piece, with the forms that have been chosen.
    places: Array


class Objective(NamedTuple):
    """The best arrangement is the one with the least width plus weighted time."""

    # The T-states of the whole profiled game, and the characters that they are worth.
    running_time: float
    time_value: float

    def of(self, width: float, time: float) -> float:
        return width + self.time_value * time / self.running_time

    def rank(self, result: Annealed) -> tuple[int, int, float]:
        """Returns the key by which results are sorted: broken rules, then overflow, and only then the objective."""
        cost = result.cost
        return cost.faults, cost.overflow, self.of(cost.width, cost.time)


def costed(tables: Tables, arrangement: Arrangement) -> Annealed:
    """Returns an arrangement as it is, with its forms and its cost."""
    return anneal(tables, arrangement, Objective(1, 0), FOR_SIZE, steps=0, seed=0, on_progress=lambda steps: None)


def anneal(
    tables: Tables,
    start: Arrangement,
    objective: Objective,
    cooling: Cooling,
    steps: int,
    seed: int,
    on_progress: Callable[[int], None],
) -> Annealed:
    """Returns the best arrangement of one run. `on_progress` is given the steps of each stage, and may raise."""
    current, trial, best = (Arrangement(*map(np.copy, start)) for _ in range(3))
    space = Workspace(current, trial, best, (empty_placement(tables), empty_placement(tables)))
    dice = Dice(np.array([7919 * seed + 12345]), _pieces_to_draw(tables, objective.running_time), MOVES)
    time_weight = float(objective.time_value / objective.running_time)
    stages = min(max(steps // _STEPS_A_STAGE, _FEWEST_STAGES), _MOST_STAGES) if steps else 1
    overflow_prices = np.full(len(tables.rooms), _LEAST_OVERFLOW_PRICE)
    rate = STEPS_A_REPRICING * min(max(_CHANGE_IN_A_RUN / max(steps, 1), _LOWEST_RATE), _HIGHEST_RATE)
    time_level = 0.0
    for stage in range(stages):
        done = stage / max(stages - 1, 1)
        share = _between(cooling.overflowing, done)
        prices = Prices(
            _between(cooling.time_value, time_level) / objective.running_time,
            _between(cooling.temperature, done),
            overflow_prices,
            rise=_rounded(math.exp(rate * (1 - share))),
            fall=_rounded(math.exp(-rate * share)),
            least=_LEAST_OVERFLOW_PRICE,
            most=_MOST_OVERFLOW_PRICE,
        )
        run_stage(tables, space, dice, prices, time_weight, steps // stages)
        on_progress(steps // stages)
        are_lines_full = math.fsum(overflow_prices) > _PRICE_OF_FULL_LINES * len(overflow_prices)
        time_level += (-1 if are_lines_full else 1) / stages
    # At the temperature 0, the best arrangement loses whatever small flaws the last stages have left in it.
    space = space._replace(current=Arrangement(*map(np.copy, best)))
    prices = Prices(time_weight, 0.0, overflow_prices, least=_NO_OVERFLOW)
    cost = run_stage(tables, space, dice, prices, time_weight, steps // _QUENCHING)
    return Annealed(best, cost, space.placements[0].places)


def _between(bounds: tuple[float, float], share: float) -> float:
    """Interpolates geometrically."""
    first, last = bounds
    return _rounded(first * (last / first) ** share)


def _rounded(number: float) -> float:
    """Computers differ in the last digit of a power, and one such difference would lead to another tape."""
    return float(f"{number:.5g}")


def _pieces_to_draw(tables: Tables, running_time: float) -> Array:
    """Returns the indices of the pieces of code, each repeated the more often, the more its place matters."""
    roles = tables.pieces["role"]
    heat = np.minimum(1, np.sqrt(tables.pieces["count"].astype(float) * _TIME_A_RUN_OF_THE_BUSIEST / running_time))
    draws = np.where((roles == Role.TEST) | (roles == Role.CALL), _DRAWS_OF_A_BRANCH, 1) * (1 + (_HOT_DRAWS - 1) * heat)
    return np.repeat(np.arange(len(roles), dtype=np.int16), draws.astype(int) * (roles < Role.EXIT))
