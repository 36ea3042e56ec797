"""Estimates the memory that a program needs, and so by how many bytes packing may let it grow.

From the program's start come its lines, its variables and the ROM's workspace. They must end below the machine stack,
which CLEAR moves, and below any address that the program uses for its own ends.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from tenliner.basic.errors import Place
from tenliner.basic.program import PROGRAM_START
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.packer.analysis.addresses import Addresses
from tenliner.packer.analysis.arrays import all_dims, array_bytes, dims_after, dims_in_force
from tenliner.packer.analysis.bulky_strings import StringLengths
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.self_reference import lowest_addresses
from tenliner.packer.ir.code import Code, size_of

# The last address that BASIC may use, unless a CLEAR says otherwise.
_RAMTOP = 65367
# All the other figures are in bytes.
# This is for the machine stack, the calculator's, and the 80 bytes that the ROM insists on having to spare.
_STACKS = 200
# A program whose needs have no bound runs out of memory at some point anyway, and may do so this much sooner.
_NEGLIGIBLE = 64
# A recursive subroutine is taken to be a flood fill that covers the screen, at three bytes for each call.
_DEEP_CALLS = 3 * 768
# What the ROM stores for a FOR's variable, for a number, after a numeral, and before a string's characters.
_FOR_VARIABLE = 19
_NUMBER = 5
_HIDDEN_NUMBER = 6
_STRING_HEADER = 3
# A pass may keep all 21 UDGs in one string.
_PICTURES = 168


class Room(NamedTuple):
    """The bytes that a program may grow by, and the statement that sets this limit."""

    spare: float
    place: Place
    cause: str
    # Whether the figure has been worked out, rather than set low as the program's needs are not known.
    is_known: bool


def room_to_grow(code: Code, size: int) -> Room:
    """Returns the tightest limit. `size` is that of the unpacked program's lines and saved variables, in bytes."""
    split = code.ask(split_variables)
    strings = _string_bytes(split, split.ask(StringLengths))
    end = PROGRAM_START + size + variable_bytes(code) + strings + _call_bytes(code)
    ceilings = [*_ramtops(split), *_addresses_in_use(split, size)]
    rooms = [_room(ceiling, end + sum(array_bytes(split, ceiling.dims).values())) for ceiling in ceilings]
    return min(rooms, key=lambda room: (room.spare, not room.is_known))


def source_bytes(code: Code) -> int:
    """Returns about the fewest bytes that the code takes when it is written out without any pass."""
    nodes = (node for statement in code.everything() for node in statement.node.walk())
    return size_of(code) + _HIDDEN_NUMBER * sum(node.kind in (Kind.NUMBER, Kind.LABEL) for node in nodes)


def variable_bytes(code: Code) -> int:
    """Returns the size of the simple numeric variables, each with a name of its own."""
    counters = {statement.node.target.symbol for statement in code.statements if statement.kind == Kind.FOR}
    numbers = (symbol for symbol in code.symbols if symbol.space == Space.VARIABLE and not symbol.is_string)
    return sum(_FOR_VARIABLE if symbol in counters else _NUMBER + len(symbol.name) for symbol in numbers)


def bytes_added_by_passes(before: Code, after: Code) -> float:
    """Returns how much more the strings and their workspace take once the passes have run, with any new tables."""
    split = before.ask(split_variables)
    # A string of unknown length counts as very long, so that a further copy of it shows.
    old = StringLengths(split, longest=_RAMTOP)
    known: dict[Symbol, float] = {}
    for symbol, length in old.lengths.items():
        whole = symbol.with_part(None)
        if whole in before.bulky:
            known[whole] = max(length, known.get(whole, 0))
    # No pass makes a string that is longer than any that the program had.
    texts = (node for statement in split.everything() for node in statement.node.walk() if node.is_string)
    longest = max(_PICTURES, *map(old.of, texts), 0)
    new = StringLengths(after, known, longest)
    return max(_string_bytes(after, new) - _string_bytes(split, old), 0) + _table_bytes(after)


def _table_bytes(code: Code) -> float:
    """Returns the size of the arrays in which the packer has tabulated functions."""
    dims = (index for index in code.ask(all_dims) if code.statements[index].node.target.symbol.purpose is Purpose.TABLE)
    return sum(array_bytes(code, dims).values())


class _Ceiling(NamedTuple):
    """An address that the program must stay below, the statement that sets it, and the words for a message."""

    address: float
    place: Place
    cause: str
    # The DIMs whose arrays must stay below it too.
    dims: Set[int]


def _room(ceiling: _Ceiling, end: float) -> Room:
    """Returns the room between the end of all that the program needs and a ceiling."""
    spare = ceiling.address - end
    if spare < -_RAMTOP:
        return Room(_NEGLIGIBLE, ceiling.place, ceiling.cause, is_known=False)
    # If even the original seems not to fit, the estimate is too high, and all that is safe is not to grow.
    return Room(max(spare - _STACKS, 0), ceiling.place, ceiling.cause, is_known=spare >= 0)


def _ramtops(code: Code) -> list[_Ceiling]:
    """Returns the addresses that CLEAR sets, from the lowest, and the usual top of memory if that may matter."""
    ceilings = []
    for index, statement in enumerate(code.statements):
        if statement.kind == Kind.CLEAR and statement.node.args:
            extents = code.ask(Addresses).of(statement.node.operand).extents
            cause = "it would not fit below this CLEAR"
            dims = dims_after(code, index)
            ceilings += [_Ceiling(low, statement.place, cause, dims) for low, _ in extents if low > PROGRAM_START]
    ceilings.sort(key=lambda ceiling: ceiling.address)
    dims_before_any_clear = code.ask(all_dims).difference(*(ceiling.dims for ceiling in ceilings))
    if dims_before_any_clear or not ceilings:
        ceilings.append(_Ceiling(_RAMTOP, *_hungriest(code), code.ask(all_dims)))
    return ceilings


def _addresses_in_use(code: Code, size: int) -> Iterator[_Ceiling]:
    """Yields the addresses that the program uses for its own ends. An array that has been freed is not in their way."""
    statements = list(code.everything())
    for address, index in lowest_addresses(code, size):
        dims = dims_in_force(code, index) | dims_after(code, index)
        yield _Ceiling(address, statements[index].place, "it would reach an address that this statement uses", dims)


def _call_bytes(code: Code) -> int:
    """Returns the size of the GO SUB stack, if a subroutine may call itself."""
    flow = code.ask(FlowGraph)
    reached = {callees: flow.reach(callees) for callees in set(map(tuple, flow.callees.values()))}
    is_recursive = any(call in reached[tuple(callees)] for call, callees in flow.callees.items())
    return _DEEP_CALLS if is_recursive else 0


def _hungriest(code: Code) -> tuple[Place, str]:
    """Returns the statement that takes the most memory, and a cause that points to it."""
    arrays = array_bytes(code, code.ask(all_dims))
    lengths = code.ask(StringLengths)

    def need(node: Node) -> float:
        return arrays[node.target.symbol] if node.kind == Kind.DIM else _workspace(node, lengths)

    statement = max(code.statements, key=lambda statement: need(statement.node))
    return statement.place, "it would leave too little memory for this statement"


def _string_bytes(code: Code, strings: StringLengths) -> float:
    """Returns the size of the strings that are not DIMmed, and of the largest workspace that a statement needs."""
    dimensioned = code.ask(Effects).dimensioned
    simple = (symbol for symbol in code.symbols if symbol.space == Space.VARIABLE and symbol not in dimensioned)
    kept = sum(_STRING_HEADER + strings.lengths[symbol] for symbol in simple if symbol in strings.lengths)
    return kept + max(_workspace(statement.node, strings) for statement in code.everything())


def _workspace(statement: Node, strings: StringLengths) -> float:
    """Returns the bytes that a statement needs while it runs.

    Each concatenation is built in the workspace, and a LET copies its new value before it frees the old value.
    """
    made = [node for node in statement.walk() if node.kind == Kind.ADD and node.is_string]
    if statement.kind == Kind.LET and statement.target.is_string:
        made.append(statement.value)
    return sum(map(strings.of, made))
