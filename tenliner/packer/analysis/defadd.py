"""Finds the blocks of memory that a program gives names to by way of DEFADD, and checks that this is safe to pack.

DEFADD points at the arguments of the function that is being evaluated. While its high byte is not 0, the ROM looks for
every string and every one-letter number there first, except within a function. A program can point it at a table of
its own, in which a string argument has any address and length. `LET a$=b$` then copies one block of memory to another.

A packed program has other variables, and looks them up at other moments. So the table must name only strings, which
keep their names, and it must be complete and well formed at every moment at which DEFADD is set.

A block must keep clear of the program. That is proved from the ranges of the bytes in its entry where it can be. A
block whose address or length is computed, or that is read only in slices, is judged by `Addresses`, as a POKE is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tenliner.basic.charset import NUMBER_MARK
from tenliner.basic.program import PROGRAM_START
from tenliner.basic.sysvars import DEFADD
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node, kinds_in
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in, target_symbol, targets
from tenliner.packer.analysis.addresses import PAGE, RAM_START, Addresses, Extent
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.poked_bytes import PokedByte, poked_bytes
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import value

# An entry of the table has a letter, these three bytes, an address, a length, and a comma or the closing bracket. With
# any other byte than the 0, LET would take the block for a variable, and delete it.
_AFTER_THE_LETTER = bytes([ord("$"), NUMBER_MARK, 0])
_ENTRY_BYTES = 9
_MOST_ENTRIES = 26
_PRINTER_BUFFER: Extent = (23296, 23551)
_SYSTEM_VARIABLES: Extent = (23552, PROGRAM_START - 1)
_LAST_ADDRESS = 0xFFFF

# The POKEs of each address.
_Memory = Mapping[int, Sequence[PokedByte]]
# The stretches of memory that a name may stand for.
_Block = frozenset[Extent]


class DefaddTable(NamedTuple):
    """The memory that each name in the table may stand for. If packing is not safe, there is only an `objection`."""

    blocks: Mapping[Symbol, _Block]
    objection: str = ""


class _Unsafe(Exception):
    """Its message completes the sentence "this POKE sets DEFADD, and ..."."""


def may_set_defadd(code: Code) -> bool:
    """Whether the program has DEFADD's address among its numerals. Any other way to it is refused."""
    nodes = (node for statement in code.everything() for node in statement.node.walk())
    return any(node.kind == Kind.NUMBER and value(node) in (DEFADD, DEFADD + 1) for node in nodes)


def defadd_table(code: Code) -> DefaddTable:
    """Returns the table that the program points DEFADD at. It has no blocks if there is none."""
    if not may_set_defadd(code):
        return DefaddTable({})
    try:
        blocks = _read_table(code.ask(split_variables))
        _check_uses(code, blocks.keys())
    except _Unsafe as objection:
        return DefaddTable({}, str(objection))
    return DefaddTable(blocks)


def _read_table(code: Code) -> dict[Symbol, _Block]:
    start, switches_on = _pointer(code)
    if not switches_on:
        return {}
    memory = defaultdict(list)
    for index in _pokes_within(code, (start, start + _MOST_ENTRIES * _ENTRY_BYTES)):
        for poked in poked_bytes(code, index) or ():
            memory[poked.address].append(poked)
    entries: dict[Symbol, int] = {}
    end = start
    while end == start or _constant_at(memory, end - 1) == ord(","):
        entries.setdefault(_name_at(memory, end), end)
        end += _ENTRY_BYTES
    if _constant_at(memory, end - 1) != ord(")"):
        raise _Unsafe("its table does not end with a closing bracket")
    flow = code.ask(FlowGraph)
    for moments in {frozenset(poked.done for poked in memory[address]) for address in range(start, end)}:
        if not any(flow.dominates(done, switches_on) and done not in switches_on for done in moments):
            raise _Unsafe("its table may not be complete by then")
    table = start, end - 1
    blocks = {name: _block_of(code, memory, name, entry, table) for name, entry in entries.items()}
    _check_addresses(code, table, blocks)
    return blocks


def _pointer(code: Code) -> tuple[int, list[int]]:
    """Returns the one address that DEFADD is set to, and the indices of the POKEs that switch it on."""
    # For each of the two bytes, the POKEs of each value.
    low_pokes: dict[int, list[int]] = defaultdict(list)
    high_pokes: dict[int, list[int]] = defaultdict(list)
    for index in _pokes_within(code, (DEFADD, DEFADD + 1)):
        written = {(poked.address, poked.low, poked.high) for poked in poked_bytes(code, index) or ()}
        if len(written) != 1 or any(low != high for _, low, high in written):
            raise _Unsafe("the address of its table is not a constant")
        address, byte, _ = written.pop()
        if address in (DEFADD, DEFADD + 1):
            (low_pokes if address == DEFADD else high_pokes)[byte].append(index)
    switches_off = high_pokes.pop(0, [])
    low_resets = low_pokes.pop(0, [])
    if len(low_pokes) > 1 or len(high_pokes) > 1:
        raise _Unsafe("it is pointed at more than one table")
    high, switches_on = next(iter(high_pokes.items()), (0, []))
    low, low_sets = next(iter(low_pokes.items()), (0, []))
    flow = code.ask(FlowGraph)
    if low_sets:
        gains = [int(index in low_sets) for index in range(flow.end)]
        kills = [int(index in low_resets) for index in range(flow.end)]
        is_low_set = flow.solve_forward(gains, kills).before
        if not all(is_low_set[index] for index in switches_on) or _reaches(flow, switches_on, low_resets, switches_off):
            raise _Unsafe("it points elsewhere between two POKEs; set its high byte last, and clear that first")
    return high * PAGE + low, switches_on


def _reaches(flow: FlowGraph, starts: Sequence[int], goals: Collection[int], barriers: Collection[int]) -> bool:
    """Whether control can come from one of the starts to one of the goals without passing a barrier."""
    pending = list(starts)
    seen = {*starts, *barriers, flow.end}
    while pending:
        unseen = set(flow.next_to_run(pending.pop())) - seen
        seen |= unseen
        pending += unseen
    return not seen.isdisjoint(goals)


def _pokes_within(code: Code, area: Extent) -> Iterator[int]:
    """Yields the POKEs that may write to an area: by their estimate, or by a range that is no wider than a screen."""
    for index, statement in enumerate(code.statements):
        if statement.kind != Kind.POKE:
            continue
        address = statement.node.left
        low, high, _ = code.ask(Ranges).at(index, address).of(address)
        is_in_range = high - low < RAM_START and _overlap((low - 0.5, high + 0.5), area)
        if is_in_range or code.ask(Addresses).of(address).overlaps(area):
            yield index


def _name_at(memory: _Memory, start: int) -> Symbol:
    """Returns the name in an entry."""
    letter, *marks = (_constant_at(memory, address) for address in range(start, start + 4))
    if not bytes([letter]).isalpha() or bytes(marks) != _AFTER_THE_LETTER:
        raise _Unsafe(f"the entry of its table at {start} is not a letter followed by 36, 14 and 0")
    return Symbol(chr(letter).lower() + "$")


def _block_of(code: Code, memory: _Memory, name: Symbol, entry: int, table: Extent) -> _Block:
    """Returns the memory that the name in this entry may stand for."""
    lowest, highest = _word_at(memory, entry + 4)
    shortest, longest = _word_at(memory, entry + 6)
    proved = lowest, highest + max(longest - 1, 0)
    if not _is_forbidden(proved, table):
        return frozenset({proved})
    if lowest == highest and (slice_starts := _slice_starts(code, name)):
        return frozenset((lowest - 1 + low, lowest - 1 + high) for low, high in slice_starts)
    starts = {(lowest, highest)} if lowest == highest else _split_addresses(code, memory[entry + 5])
    return frozenset((low, high + max(shortest - 1, 0)) for low, high in starts) or frozenset({proved})


def _slice_starts(code: Code, name: Symbol) -> set[Extent]:
    """Estimates where the slices of a string start. Returns nothing unless it is only ever used as `s$(start TO )`."""
    starts: set[Extent] = set()
    for statement in code.statements:
        for node in statement.node.walk():
            if not node.is_named or node.symbol._replace(part=None) != name:
                continue
            bounds = node.args[0] if node.args else None
            if (
                bounds is None
                or bounds.kind != Kind.RANGE
                or bounds.right != EMPTY
                or not _is_a_copy(statement.node, node)
            ):
                return set()
            starts |= code.ask(Addresses).of(bounds.left).extents
    return starts


def _is_a_copy(statement: Node, source: Node) -> bool:
    """Whether the statement is a LET of nothing but this source, which then reads only what its target holds."""
    return statement.kind == Kind.LET and statement.value is source


def _split_addresses(code: Code, high_bytes: Sequence[PokedByte]) -> set[Extent]:
    """Estimates the addresses whose high bytes are POKEd, if each is a constant or is written `INT (address/256)`."""
    starts: set[Extent] = set()
    for poked in high_bytes:
        poke = code.statements[poked.done].node
        if poked.low == poked.high:
            starts.add((poked.low * PAGE, poked.low * PAGE))
        elif poke.kind == Kind.POKE and (address := _address_split_by(_value_of(code, poke.right))):
            starts |= code.ask(Addresses).of(address).extents
        else:
            return set()
    return starts


def _value_of(code: Code, byte: Node) -> Node:
    """Returns the only value that a variable is ever given, or else the expression itself."""
    values = code.ask(Origins).given.get(byte.symbol, ()) if byte.kind == Kind.VARIABLE else ()
    return values[0] if len(values) == 1 else byte


def _address_split_by(high_byte: Node) -> Node | None:
    quotient = high_byte.operand if high_byte.kind == Kind.INT else None
    return quotient.left if quotient and quotient.kind == Kind.DIVIDE and value(quotient.right) == PAGE else None


def _is_forbidden(block: Extent, table: Extent) -> bool:
    return _overlap(block, table) or _overlap(block, _SYSTEM_VARIABLES) or block[1] > _LAST_ADDRESS


def _bounds_at(memory: _Memory, address: int) -> tuple[int, int]:
    if not memory.get(address):
        raise _Unsafe(f"it cannot be told what its table holds at {address}")
    return min(poked.low for poked in memory[address]), max(poked.high for poked in memory[address])


def _constant_at(memory: _Memory, address: int) -> int:
    low, high = _bounds_at(memory, address)
    if low != high:
        raise _Unsafe(f"it cannot be told what its table holds at {address}")
    return low


def _word_at(memory: _Memory, address: int) -> tuple[int, int]:
    """Returns the least and the most that two bytes may hold."""
    low_least, low_most = _bounds_at(memory, address)
    high_least, high_most = _bounds_at(memory, address + 1)
    return low_least + PAGE * high_least, low_most + PAGE * high_most


def _check_addresses(code: Code, table: Extent, blocks: Mapping[Symbol, _Block]) -> None:
    """Checks that nothing unknown can change the table. self_reference.py keeps the blocks clear of the program."""
    for name, block in blocks.items():
        if any(_is_forbidden(extent, table) for extent in block):
            raise _Unsafe(f"the block of {name} may reach the table or the system variables")
    kinds = frozenset().union(*(kinds_in(statement.node) for statement in code.everything()))
    is_in_free_buffer = _PRINTER_BUFFER[0] <= table[0] <= table[1] <= _PRINTER_BUFFER[1]
    if not kinds.isdisjoint((Kind.LPRINT, Kind.COPY, Kind.STREAM, Kind.OPEN)):
        is_in_free_buffer = False
    nodes = (node for statement in code.everything() for node in statement.node.walk())
    may_be_overwritten = (
        (table[0] < PROGRAM_START and not is_in_free_buffer)
        or Kind.LOAD in kinds
        or any(map(_may_call_ram, nodes))
        or any(poked_bytes(code, index) is None for index in _pokes_within(code, table))
    )
    if may_be_overwritten:
        raise _Unsafe("its table may be overwritten")


def _may_call_ram(node: Node) -> bool:
    if node.kind != Kind.USR or node.operand.is_string:
        return False
    address = value(node.operand)
    return address is None or address >= RAM_START


def _check_uses(code: Code, names: Collection[Symbol]) -> None:
    """Checks that the names are only read, and set by LET as a whole. A function would not see the table."""
    for statement in (*code.data, *code.functions):
        for name in set(symbols_in(statement.node)).intersection(names):
            raise _Unsafe(f"{name} is used in DATA or in a function")
    for statement in code.statements:
        node = statement.node
        is_whole_let = node.kind == Kind.LET and node.target.kind == Kind.VARIABLE
        misused = [] if is_whole_let else list(map(target_symbol, targets(node)))
        for part in node.walk():
            if part.kind == Kind.ARRAY or (part.kind == Kind.ELEMENT and len(part.args) != 1):
                misused.append(part.symbol)
        for name in set(misused).intersection(names):
            raise _Unsafe(f"{name} is used as an array, or is set in another way than by LET {name}=")


def _overlap(one: Extent, other: Extent) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]
