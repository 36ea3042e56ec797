"""The room that a category gives."""

from dataclasses import dataclass

from tenliner.basic.program import Program
from tenliner.contest.categories import MAX_LINES
from tenliner.contest.counting import Rule, line_length, number_length


@dataclass(frozen=True)
class LineBudget:
    """So many lines of so many characters, counted by this rule."""

    limit: int
    rule: Rule = "stored"
    first_line: int = 1
    lines: int = MAX_LINES
    # If this is set, the layout takes as many lines as it likes, and `lines` full ones are what the passes may fill.
    is_free: bool = False

    def room(self, number: int) -> int:
        """Returns the width that the statements of a line may have. Each width has a colon, which the first lacks."""
        return self.limit - number_length(number, self.rule) + 1

    def length_of(self, program: Program) -> int:
        """Returns the characters in all the program's lines."""
        return sum(line_length(line, self.rule) for line in program.lines)

    def holds(self, program: Program) -> bool:
        """Whether the program fits as it stands."""
        if self.is_free:
            return bool(program.lines)
        lengths = [line_length(line, self.rule) for line in program.lines]
        return 0 < len(lengths) <= self.lines and max(lengths) <= self.limit
