"""How long a packing may search. Work is counted in steps, not seconds, so that an input always gives the same tape."""

from collections.abc import Callable
from typing import NamedTuple


class Effort(NamedTuple):
    """The limits that one value of --effort sets."""

    name: str
    # The steps that a full program is expected to take, by which progress is shown. A step is about a millisecond.
    steps: int
    # How many Spectrum seconds of play are profiled, to find how often each statement runs.
    seconds: int
    # How many weights of time against size are tried, and how many passes are then switched off in turn.
    time_weights: int
    ablations: int
    # How many of the best results are laid out again and timed on the ROM.
    finalists: int
    # The thoroughness of the layout search: when it compares results of the passes, and for a finalist.
    probing: float
    finishing: float
    # How often the tidying passes may be repeated, before the passes that trade size for time and after them.
    rounds: int = 8
    later_rounds: int = 2
    # The effort below this one. Its packing is a finalist too, so that more effort never gives a worse tape.
    lower: "Effort | None" = None

    @property
    def single_attempt(self) -> bool:
        """Whether there are steps enough to run the passes only once."""
        return self.time_weights == 1


QUICK = Effort(
    "quick",
    600,
    seconds=10,
    time_weights=1,
    ablations=0,
    finalists=0,
    probing=1.2,
    finishing=3,
    rounds=2,
    later_rounds=1,
)
NORMAL = Effort(
    "normal", 6000, seconds=80, time_weights=3, ablations=1, finalists=2, probing=1.2, finishing=6, lower=QUICK
)
MAX = Effort(
    "max", 45_000, seconds=200, time_weights=7, ablations=12, finalists=4, probing=3, finishing=25, lower=NORMAL
)
EFFORTS = {effort.name: effort for effort in (QUICK, NORMAL, MAX)}

# These are the steps that a move of the annealing takes for each piece, and that a pass takes for each statement.
_STEPS_A_PIECE = 0.000016
_STEPS_A_STATEMENT = 0.025


class StepBudget:
    """Counts the steps that have been spent.

    `checkpoint` is told the share of the budget that has gone, and may end the packing by raising an exception.
    """

    def __init__(self, effort: Effort, checkpoint: Callable[[float], None], spent: float = 0.0) -> None:
        self.effort = effort
        self.spent = spent
        self._checkpoint = checkpoint

    def spend_on_annealing(self, moves: int, pieces: int) -> None:
        self._spend(_STEPS_A_PIECE * moves * pieces)

    def spend_on_pass(self, statements: int) -> None:
        self._spend(_STEPS_A_STATEMENT * statements)

    def _spend(self, steps: float) -> None:
        self.spent += steps
        self._checkpoint(min(1, self.spent / self.effort.steps))
