"""Says why a program does not fit."""

from collections import Counter
from collections.abc import Iterable

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.keywords import COLOURS
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.layout.widths import Budget

_COSTLIEST_LINES = 5
_MOST_FOR_A_CONTROL = 10


class DoesNotFit(ProgramError):
    """`cost_of_listing` is the most of `left_over` that an unreadable listing could win back."""

    def __init__(self, faults: Iterable[Fault], left_over: int, cost_of_listing: int = 0) -> None:
        super().__init__(faults)
        self.left_over, self.cost_of_listing = left_over, cost_of_listing


def no_room(code: Code, left_over: int, budget: Budget) -> DoesNotFit:
    costs: Counter[Place] = Counter()
    for each in code.everything():
        costs[each.place.at(0)] += statement_size(each.node) * (each.kind != "END")
    room = f"{budget.lines} lines of {budget.limit}"
    message = f"the program does not fit {room}: there is no room for {left_over} characters"
    notes = [
        Fault(
            place.at(len(place.text) - len(place.text.lstrip()) + 1),
            f"{'this line costs' if place.text else 'the graphics cost'} {cost}",
            severity="note",
        )
        for place, cost in costs.most_common(_COSTLIEST_LINES)
    ]
    return DoesNotFit(
        [Fault(Place(code.statements[0].place.file), message), *notes], left_over, _cost_of_listing(code, budget)
    )


def _cost_of_listing(code: Code, budget: Budget) -> int:
    """A few characters less may be what lets a whole line's worth find a place."""
    nodes = (node for each in code.everything() for node in each.node.walk())
    count = sum(node.kind in (*COLOURS, "AT", "CHR$") or (node.kind == "string" and bool(node.name)) for node in nodes)
    return count and count * _MOST_FOR_A_CONTROL + budget.limit


def too_wide(statement: Statement, excess: int, budget: Budget) -> DoesNotFit:
    word = "IF" if statement.kind == "unless" else statement.kind
    message = f"this {word} is wider than a line of {budget.limit} by {excess} characters, and cannot be cut"
    return DoesNotFit([Fault(statement.place, message, "make two statements of it")], excess, excess)
