"""Offers variables for the two addresses that jumps POKE, so that `POKE 23620,7` can become `POKE j,7`.

Each variable is a variant of one piece, its LET, so the search decides whether enough POKEs pay for it.
"""

from collections.abc import Mapping

from tenliner.basic.tree.kinds import Kind
from tenliner.packer.cost import times
from tenliner.packer.cost.model import CostModel
from tenliner.packer.cost.times import statement_time
from tenliner.packer.emit.letters import Letters
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code
from tenliner.packer.layout.forms import NAMES, NUMERALS
from tenliner.packer.layout.pieces import NONE, Insertion, Piece, PieceGraph, Role

# In characters, by the layout's weight of time. A piece keeps its numerals if a look-up for each run costs more.
_COST_OF_BUSY_LOOK_UPS = 600
# The opening ends at one of these statements, as what follows may not run.
_ENDING_THE_OPENING = (Kind.UNLESS, Kind.GO_TO, Kind.GO_SUB)


def add_address_variables(graph: PieceGraph, last_pieces: Mapping[int, int], cost_model: CostModel) -> None:
    """`last_pieces` gives the last piece of each statement that has any, by the statement's index."""
    anchor = _end_of_opening(graph, last_pieces)
    if anchor is None:
        return
    for piece in graph.pieces:
        is_busy = cost_model.of_time(piece.count * times.NAMED_ADDRESS) > _COST_OF_BUSY_LOOK_UPS
        piece.uses_address_variables = bool(piece.has_run >> anchor & 1) and not is_busy
    source = graph.pieces[last_pieces[anchor]]
    source.uses_address_variables = False
    delay = times.EARLIER_VARIABLE * _later_look_ups(graph.code, anchor)
    lets = []
    for name, numeral in zip(NAMES, NUMERALS, strict=True):
        text = make(Kind.LET, name, numeral)
        let = Piece(Role.PLAIN, source.statement, text, source.count, source.count, is_optional=True)
        let.onward = let.bypass = source.onward
        let.has_run = source.has_run
        let.time = source.count * statement_time(text) + delay
        source.onward = graph.add(let)
        graph.variants.append([Insertion(source.onward, is_when_on=True, anchor=last_pieces[anchor], is_after=True)])
        lets.append(source.onward)
    line_let, statement_let = lets
    graph.address_lets = line_let, statement_let


def _end_of_opening(graph: PieceGraph, last_pieces: Mapping[int, int]) -> int | None:
    """Returns the statement for the LETs to follow. It comes late, so that busier variables are found sooner."""
    anchor = None
    least_count = None
    for index, statement in enumerate(graph.code.statements):
        if statement.kind in _ENDING_THE_OPENING or not statement.falls_through:
            break
        piece = graph.pieces[last_pieces[index]] if index in last_pieces else None
        if not piece or piece.role not in (Role.PLAIN, Role.CONTINUATION) or piece.onward == NONE:
            continue
        if least_count is None or piece.count <= least_count:
            anchor = index
            least_count = piece.count
    return anchor


def _later_look_ups(code: Code, index: int) -> float:
    """Returns how often the program looks for variables that are made after a statement of its opening."""
    letters = code.ask(Letters)
    lookups = letters.lookups
    made_before = {symbol for symbol, creator in lookups.creators.items() if creator <= index} - lookups.moving
    return sum(lookups.slot(symbols).uses for symbols in letters.sharers if made_before.isdisjoint(symbols))
