"""How much of a line a statement takes, before names and line numbers are settled."""

from collections.abc import Mapping
from dataclasses import dataclass

from tenliner.basic.program import Program
from tenliner.basic.tree import Node
from tenliner.basic.variables import key_of
from tenliner.contest.categories import MAX_LINES
from tenliner.contest.counting import Rule, byte_lengths, line_length, number_length
from tenliner.packer.ir.code import label, make
from tenliner.packer.ir.printer import Printer, one_letter

END_LABEL = ".end"
# In a label's name, these ask for a mark's statement, its line and statement as one number, and a difference.
STATEMENT_OF, PLACE_OF, LESS = "statement of ", "place of ", " less "
# What a FOR that stands for an IF may take beyond it.
_GUARD = 7


@dataclass(frozen=True)
class Budget:
    limit: int
    rule: Rule = "stored"
    first_line: int = 1
    lines: int = MAX_LINES

    def room(self, number: int) -> int:
        """Each statement's width has its colon, which the first in a line does without."""
        return self.limit - number_length(number, self.rule) + 1

    def holds(self, program: Program) -> bool:
        lengths = [line_length(line, self.rule) for line in program.lines]
        return 0 < len(lengths) <= self.lines and max(lengths) <= self.limit


class Widths:
    """Takes every name and line number to be as short as can be, until it learns otherwise."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._lengths = {END_LABEL: len(str(budget.first_line + budget.lines))}
        self._printer = Printer(self._spell)
        self._known: dict[Node, int] = {}
        # The most that a statement can be, if it is to fit any line.
        self.widest = budget.room(budget.first_line + budget.lines - 1)

    def is_too_wide(self, node: Node) -> bool:
        return self.excess(node) > 0

    def excess(self, node: Node) -> int:
        return self.of(node) + _GUARD * (node.kind == "unless") - self.widest

    def learn(self, spellings: Mapping[str, str]) -> None:
        for name, spelling in spellings.items():
            self._lengths[name] = max(len(spelling), self._lengths.get(name, 0))
        self._known.clear()

    def of(self, node: Node) -> int:
        if node not in self._known:
            text = self._printer.statement(make("GO TO", label(END_LABEL)) if node.kind == "END" else node)
            # After THEN there is no colon.
            width = sum(byte_lengths(b":" + text + b":", self.budget.rule)) - 1 - (node.kind == "IF")
            self._known[node] = width if text else 0
        return self._known[node]

    def _spell(self, node: Node) -> str:
        if node.kind != "label":
            return one_letter(node).rjust(self._lengths.get(key_of(node) or "", 0), "v")
        digits = len(str(self.budget.first_line))
        guess = 2 if node.name.startswith(STATEMENT_OF) else digits + 3 * node.name.startswith(PLACE_OF)
        return "9" * max(guess, self._lengths.get(node.name, 0))
