"""Says why a program does not fit."""

from collections import Counter
from collections.abc import Iterable, Mapping

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.tree import COLOUR_KINDS, Kind
from tenliner.packer.ir import Code, Statement
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.options import Budget

_COSTLIEST_LINES = 5
_MOST_FOR_A_CONTROL = 10


class DoesNotFit(ProgramError):
    """`cost_of_listing` is the most of `left_over` that an unreadable listing could win back.

    `stages` hold the code after each pass, in the attempt that came nearest.
    """

    def __init__(
        self,
        faults: Iterable[Fault],
        left_over: int,
        cost_of_listing: int = 0,
        stages: Mapping[str, Code] | None = None,
    ) -> None:
        super().__init__(faults)
        self.left_over, self.cost_of_listing, self.stages = left_over, cost_of_listing, stages or {}


def row_costs(code: Code) -> Counter[Place]:
    """In characters. The items of a DATA share one keyword."""
    costs: Counter[Place] = Counter()
    for each in (each for each in code.everything() if each.kind != Kind.END):
        costs[each.place.at(0)] += statement_size(each.node) - (1 if each.kind == Kind.DATA else 0)
    costs.update(place.at(0) for place in {each.place for each in code.data if each.kind == Kind.DATA})
    return costs


def no_room(code: Code, left_over: int, budget: Budget, stages: Mapping[str, Code]) -> DoesNotFit:
    room = f"{budget.lines} lines of {budget.limit}"
    message = f"the program does not fit {room}: there is no room for {left_over} characters"
    notes = [
        Fault(
            place.at(len(place.text) - len(place.text.lstrip()) + 1),
            f"{'this line costs' if place.text else 'the graphics cost'} {cost}",
            severity="note",
        )
        for place, cost in row_costs(code).most_common(_COSTLIEST_LINES)
    ]
    return DoesNotFit(
        [Fault(Place(code.statements[0].place.file), message), *notes],
        left_over,
        _cost_of_listing(code, budget),
        stages,
    )


def _cost_of_listing(code: Code, budget: Budget) -> int:
    """A few characters less may be what lets a whole line's worth find a place."""
    nodes = (node for each in code.everything() for node in each.node.walk())
    count = sum(
        node.kind in (*COLOUR_KINDS, Kind.AT, Kind.CHR) or (node.kind == Kind.STRING and bool(node.text))
        for node in nodes
    )
    return count and count * _MOST_FOR_A_CONTROL + budget.limit


def too_wide(statement: Statement, excess: int, budget: Budget) -> DoesNotFit:
    word = Kind.IF if statement.kind == Kind.UNLESS else statement.kind
    message = f"this {word} is wider than a line of {budget.limit} by {excess} characters, and cannot be cut"
    return DoesNotFit([Fault(statement.place, message, "make two statements of it")], excess, excess)
