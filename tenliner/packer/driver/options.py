"""The options of a packing. This module is quick to import, unlike the packer itself."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from tenliner.basic.errors import Place
from tenliner.contest.categories import CATEGORIES, MAX_LINES, Category
from tenliner.contest.counting import Rule
from tenliner.packer.cost.effort import NORMAL, Effort
from tenliner.packer.cost.line_budget import LineBudget


class Leave(Enum):
    """When plain BASIC is taken to be the author's own layout, and is left unpacked."""

    NEVER = auto()
    IF_IT_FITS = auto()
    IF_IT_FITS_AND_LISTS = auto()


@dataclass(frozen=True)
class Options:
    """What a packing is asked for."""

    # The most characters in a line, and the rule by which they are counted.
    limit: int = CATEGORIES[-1].limit
    count: Rule = "stored"
    first_line: int = 1
    # The variables that keep their names because the player may type them, and the passes that are switched off.
    keep: Collection[str] = ()
    without: Collection[str] = ()
    # Whether to use every saving, even if the program would fit without the savings that slow it.
    smallest: bool = False
    # This is called between steps with the share of the work that is done. It may end the packing by raising.
    checkpoint: Callable[[float], None] = lambda done: None
    # Whether any control code may go in a string, whatever it does to LIST.
    unlistable: bool = False
    leave: Leave = Leave.NEVER
    effort: Effort = NORMAL
    # The author's own input for the game that is profiled, as `--keys` takes it.
    keys: str = ""
    # The text of a recorded game, which is played before those keys.
    recording: str = ""
    # Whether the result may come from the user's cache, and goes into it.
    is_cached: bool = False
    # The number of lines. It is over ten only for what is never entered: a TEST, or a look at what overflows.
    lines: int = MAX_LINES
    # Whether there is no limit on lines. The packer then sets `limit` and `lines` by the program and its memory.
    is_free: bool = False
    # For the calls of `pace` whose loops need less speed, the share of their weight in the profile that they keep.
    # If this is None, the workbench searches for the shares.
    pace_weights: Mapping[Place, float] | None = None
    # How many turns of its wait each call of `pace` counts as. More of them make the layout keep that loop quick.
    turns_of_a_wait: float = 1
    # The most characters that the passes may take all of the running time to be worth. It is lowered to save memory.
    most_time_value: float = math.inf

    @property
    def budget(self) -> LineBudget:
        return LineBudget(self.limit, self.count, self.first_line, self.lines, self.is_free)

    def for_category(self, category: Category) -> "Options":
        return replace(self, limit=category.limit, is_free=category.is_free)
