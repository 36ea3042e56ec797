"""Finds where a program reads or changes its own text, its variables or the interpreter's state by their addresses.

Packing moves all of these, so such a program would no longer do the same. The addresses come from `Addresses`, and so
are estimates. The same search finds the memory above the program that it uses, into which it must not grow.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tenliner.basic.errors import Place
from tenliner.basic.keywords import TOKENS
from tenliner.basic.program import PROGRAM_START
from tenliner.basic.sysvars import (
    CHARS,
    DEFADD,
    DEST,
    DF_CC,
    ERR_SP,
    NEWPPC,
    NXTLIN,
    OLDPPC,
    OSPPC,
    PR_CC,
    PROG,
    STKEND,
    SUBPPC,
    UDG,
    VARS,
)
from tenliner.basic.tree.kinds import TRANSFERS, VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.packer.analysis.addresses import PAGE, RAM_START, UNKNOWN, Addresses, Estimate, Extent, estimate_of
from tenliner.packer.analysis.arrays import all_dims, array_bytes, dims_before, dims_in_force
from tenliner.packer.analysis.defadd import defadd_table
from tenliner.packer.analysis.facts import Facts
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.origins import Origins, typed_variables
from tenliner.packer.analysis.ranges import COUNTED, Ranges
from tenliner.packer.analysis.typed_numbers import TypedNumber
from tenliner.packer.analysis.val_names import evaluated_names
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import exact_value, number


class _Pointer(NamedTuple):
    """A system variable that holds an address which the ROM draws from or writes to."""

    name: str
    high_byte: int
    # In bytes: how far beyond that address the ROM reaches.
    reach: int = 0


_POINTERS = (
    _Pointer("CHARS", CHARS + 1, reach=768),
    _Pointer("UDG", UDG + 1),
    _Pointer("PR CC", PR_CC + 1),
    _Pointer("DF CC", DF_CC + 1),
)
# The system variables that depend on the lines, the names or the calls in progress.
_INTERPRETER_STATE: dict[str, Extent] = {
    "DEFADD": (DEFADD, DEFADD + 1),
    "ERR SP": (ERR_SP, ERR_SP + 1),
    "NEWPPC to SUBPPC": (NEWPPC, SUBPPC),
    "VARS and DEST": (VARS, DEST + 1),
    "NXTLIN to STKEND": (NXTLIN, STKEND + 1),
    "OLDPPC and OSPPC": (OLDPPC, OSPPC),
}
_PROG: Extent = (PROG, PROG + 1)
# The part of the ROM that lists and runs lines, and measures the free memory.
_INTERPRETER: Extent = (0x1795, 0x1F39)
_RAM_END = 1 << 16
_RAM: Extent = (RAM_START, _RAM_END - 1)
# Machine code reaches the system variables by their high byte, or by an instruction that starts with this byte.
_IY_PREFIX = 0xFD
# In bytes: what any one name is taken to need, which is the size of a FOR's variable, and the ROM's workspace.
_VARIABLE_BYTES = 19
_WORKSPACE_BYTES = 64
# In bytes: the distance between the addresses that a typed number is tried with.
_SAMPLE_STEP = 64
# An address with a part as high as the ROM's character set is no mere offset.
_LOWEST_BASE = 15360
# In bytes: how far an address that only falls, by steps that cannot be counted, is taken to go.
_LONGEST_WALK = 8192
_USING_ADDRESSES = frozenset((Kind.PEEK, Kind.POKE, Kind.USR, *TRANSFERS, *VALS))
_WRITING = (Kind.POKE, Kind.LOAD)
# These may change what they reach, or run it.
_NOT_ONLY_READING = (Kind.POKE, Kind.USR, Kind.LOAD)
# A PEEK token, or a USR token that is not followed by a string.
_ADDRESS_TOKENS = re.compile(b'%c|%c(?! *")' % (TOKENS["PEEK"], TOKENS["USR"]))


class SelfReference(NamedTuple):
    """A place where the program reaches itself, and the words that say how."""

    place: Place
    cause: str
    # Whether it only reads the program's text.
    is_reading_text: bool = False


def self_references(code: Code, size: int) -> Iterator[SelfReference]:
    """Yields each self-reference. `size` is that of the program with its saved variables, in bytes."""
    if _uses_addresses(code):
        yield from _AddressChecker(code.ask(split_variables), size).self_references(_objection_to_defadd(code))


def _objection_to_defadd(code: Code) -> str:
    """Returns why the program must not POKE DEFADD, or "" if its table is known and safe."""
    if not code.blocks:
        return code.ask(defadd_table).objection or "it cannot be told that a table is there"
    # The packer may move a VAL into a function, where the table is hidden.
    named = sorted(map(str, code.blocks.keys() & evaluated_names(code)))
    return f"the text of a VAL may name {named[0]}" if named else ""


def lowest_addresses(code: Code, size: int) -> Iterator[tuple[float, int]]:
    """Yields the addresses above the program from which it uses memory. Its variables must be split.

    Each comes with the index of its statement in `code.everything()`.
    """
    if _uses_addresses(code):
        yield from _AddressChecker(code, size).lowest_addresses()


class _AddressChecker:
    """Compares the addresses that each node uses with the memory that the program and its variables take."""

    def __init__(self, code: Code, size: int) -> None:
        self._code = code
        self._origins = code.ask(Origins)
        self._addresses = code.ask(Addresses)
        self._typed = code.ask(typed_variables)
        self._program_end = PROGRAM_START + size + _VARIABLE_BYTES * len(code.symbols) + _WORKSPACE_BYTES
        self._program: Extent = (PROGRAM_START, self._program_end)
        self._places = [statement.place for statement in code.everything()]

    def self_references(self, objection_to_defadd: str) -> Iterator[SelfReference]:
        for index, statement in enumerate(self._code.everything()):
            for node in statement.node.walk():
                if self._lowest_typed_address(node, index) <= self._program_end:
                    cause = f"the player may type an address for this {node.kind} that leads into the program"
                    yield SelfReference(statement.place, f"{cause}, which would move", node.kind == Kind.PEEK)
                yield from self._references_by(node, index)
            if self._may_poke_defadd(statement.node):
                yield from self._references_by_defadd(index, objection_to_defadd)

    def lowest_addresses(self) -> Iterator[tuple[float, int]]:
        for index, statement in enumerate(self._code.everything()):
            for node in statement.node.walk():
                lowest = min([self._lowest_typed_address(node, index), *self._starts_above_program(node)])
                if lowest < _RAM_END:
                    yield lowest, index

    def _starts_above_program(self, node: Node) -> Iterator[float]:
        """Yields the start of each stretch of memory above the program that one node uses."""
        if node.kind in VALS and self._address_tokens_in(node.operand):
            yield from _starts_above(self._addresses.numerals_in(node.operand))
        if self._may_poke_defadd(node):
            yield from _starts_above(Estimate(frozenset().union(*self._code.blocks.values())))
        address = _address_of(node)
        if not address:
            return
        bounds = self._code.ask(Ranges).of(address)
        for start in _starts_above(self._addresses.of(address)):
            yield start
            if PROGRAM_START < bounds.low < start:
                yield bounds.low
            elif bounds.low < start and bounds.high < COUNTED and Kind.USR not in kinds_in(address):
                yield start - _LONGEST_WALK
        if node.kind == Kind.POKE:
            for pointer, pages in self._poked_pointers(node):
                yield from (page * PAGE for page, _ in pages.extents if page * PAGE + pointer.reach > PROGRAM_START)

    def _lowest_typed_address(self, node: Node, index: int) -> float:
        """Returns the lowest address from the program's start on that the player can type for this node."""
        address = _address_of(node)
        if not address or not self._typed or self._addresses.of(address).overlaps((_LOWEST_BASE, math.inf)):
            return math.inf
        parts = list(self._origins.parts(address))
        if not any(part.symbol in self._typed for part in parts):
            return math.inf
        # With one of these, the typed number is only an offset or an index.
        if any(part.kind in (Kind.MULTIPLY, Kind.PEEK, Kind.USR, Kind.CODE) for part in parts):
            return math.inf
        # No facts are known in DATA or in a function.
        if index >= len(self._code.statements):
            return PROGRAM_START
        facts = self._code.ask(Facts)
        variables = [part for part in parts if part.kind == Kind.VARIABLE and not part.is_string]
        typed = TypedNumber(self._code, address, index)
        for sample in range(PROGRAM_START, _RAM_END, _SAMPLE_STEP):
            is_ruled_out = any(facts.rule_out(variable, number(sample), index) for variable in variables)
            if not is_ruled_out and typed.may_be(number(sample)):
                return sample - _SAMPLE_STEP
        return math.inf

    def _references_by(self, node: Node, index: int) -> Iterator[SelfReference]:
        """Yields the self-references of one node, without those of its operands."""
        place = self._places[index]
        if node.kind in VALS:
            yield from self._references_by_val(node, index)
        address = _address_of(node)
        if not address:
            return
        estimate = self._addresses.of(address)
        if node.kind == Kind.USR:
            if cause := self._cause_in_machine_code(estimate):
                yield SelfReference(place, cause)
        elif node.kind in TRANSFERS:
            yield from self._references_to(self._block_of(node), f"the block of this {node.kind}", node, index)
        else:
            yield from self._references_to(estimate, f"the address of this {node.kind}", node, index)
        if node.kind == Kind.POKE:
            for pointer, pages in self._poked_pointers(node):
                if pages.overlaps(((PROGRAM_START - pointer.reach) // PAGE, self._program_end // PAGE)):
                    cause = f"this POKE leads {pointer.name} into the program or its variables, which would move"
                    yield SelfReference(place, cause)

    def _may_poke_defadd(self, node: Node) -> bool:
        return node.kind == Kind.POKE and self._addresses.of(node.left).overlaps(_INTERPRETER_STATE["DEFADD"])

    def _references_by_defadd(self, index: int, objection: str) -> Iterator[SelfReference]:
        if objection:
            yield SelfReference(self._places[index], f"this POKE may set DEFADD, and {objection}")
        arrays = self._area_of(self._code.ask(all_dims))
        for name, block in self._code.blocks.items():
            if any(map(Estimate(block).overlaps, (self._program, arrays))):
                cause = f"the block that DEFADD gives {name} leads into the program or its variables, which would move"
                yield SelfReference(self._places[index], cause)

    def _references_by_val(self, val: Node, index: int) -> Iterator[SelfReference]:
        tokens = self._address_tokens_in(val.operand)
        if not tokens:
            return
        numerals = self._addresses.numerals_in(val.operand)
        yield from self._references_to(numerals, "an address in the text of this VAL", val, index)
        if TOKENS["USR"] in tokens and (numerals.overlaps(_INTERPRETER) or numerals.overlaps(_RAM)):
            cause = "the text of this VAL may call machine code that looks at the program"
            yield SelfReference(self._places[index], cause)

    def _references_to(self, addresses: Estimate, subject: str, node: Node, index: int) -> Iterator[SelfReference]:
        """Yields a self-reference for each area that a node's addresses overlap. `subject` starts the cause."""
        place = self._places[index]
        for name, area in _INTERPRETER_STATE.items():
            if addresses.overlaps(area) and (name, node.kind) != ("DEFADD", Kind.POKE):
                yield SelfReference(place, f"{subject} leads into the program or its variables by way of {name}")
        if any(map(addresses.overlaps, (_PROG, self._program))) or self._reaches_arrays(addresses, node, index):
            cause = f"{subject} leads into the program or its variables, which would move"
            yield SelfReference(place, cause, is_reading_text=node.kind not in _NOT_ONLY_READING)

    def _reaches_arrays(self, addresses: Estimate, node: Node, index: int) -> bool:
        """Whether a node's addresses lead into an array, or it reads the bytes that a freed array has left behind."""
        if not addresses.overlaps(self._area_of(self._code.ask(all_dims))):
            return False
        dims = dims_in_force(self._code, index)
        if node.kind not in _WRITING:
            dims |= dims_before(self._code, index, barriers=self._writers_of(addresses))
        return addresses.overlaps(self._area_of(dims))

    def _area_of(self, dims: Iterable[int]) -> Extent:
        """Returns where the arrays of these DIMs lie if the program has no other variables."""
        return PROGRAM_START, PROGRAM_START + sum(array_bytes(self._code, dims, at_least=True).values())

    def _writers_of(self, addresses: Estimate) -> set[int]:
        """Returns the statements that may POKE or LOAD one of these addresses above the program."""
        above = [extent for extent in addresses.extents if extent[1] > PROGRAM_START]
        writers = set()
        for index, statement in enumerate(self._code.statements):
            address = _address_of(statement.node) if statement.kind in _WRITING else None
            if address:
                written = self._addresses.of(address) if statement.kind == Kind.POKE else self._block_of(statement.node)
                if any(map(written.overlaps, above)):
                    writers.add(index)
        return writers

    def _block_of(self, transfer: Node) -> Estimate:
        """Returns the addresses of the bytes that `LOAD ""CODE start,length` or the like transfers."""
        start, *lengths = map(self._addresses.of, _code_operands(transfer))
        longest = max((high for length in lengths for _, high in length.extents), default=1)
        return Estimate(frozenset((low, high + longest - 1) for low, high in start.extents))

    def _poked_pointers(self, poke: Node) -> Iterator[tuple[_Pointer, Estimate]]:
        """Yields each pointer whose high byte the POKE may set, with the pages that it may then point to."""
        address, byte = poke.args
        for pointer in _POINTERS:
            if self._addresses.of(address).may_be(pointer.high_byte):
                pages = self._addresses.of(byte).extents | self._addresses.constants_reaching(byte).extents
                yield pointer, Estimate(pages)

    def _cause_in_machine_code(self, address: Estimate) -> str | None:
        """Returns why a USR with this address may depend on the program, or None if it does not."""
        if address.overlaps(self._program):
            return "this USR calls machine code within the program, which would move"
        if address.overlaps(_INTERPRETER):
            return "this USR calls a part of the ROM whose result depends on the program as it stands"
        if (address.overlaps(_RAM) or address == UNKNOWN) and not self._pokes_only_harmless_bytes():
            return "this USR calls machine code that may look at the program or its variables"
        return None

    def _pokes_only_harmless_bytes(self) -> bool:
        """Whether every byte that is put in memory is made of numerals, none of which could address the program."""
        parts: list[Node] = []
        for statement in self._code.statements:
            if statement.kind == Kind.LOAD:
                return False
            if statement.kind == Kind.POKE:
                _, byte = statement.node.args
                parts += self._origins.parts(byte)
        if any(part.is_string or part.kind == Kind.PEEK for part in parts):
            return False
        numerals = estimate_of(exact_value(part) for part in parts if part.kind == Kind.NUMBER)
        program_pages = (PROGRAM_START // PAGE, self._program_end // PAGE)
        return not numerals.overlaps(program_pages) and not numerals.may_be(_IY_PREFIX)

    def _address_tokens_in(self, text: Node) -> bytes:
        """Returns the PEEK and USR tokens that a string may hold."""
        codes = (exact_value(part.operand) for part in self._origins.parts(text) if part.kind == Kind.CHR)
        made_by_chr = bytes(int(code) for code in codes if code and 0 < code < 256)
        all_texts = b"\r".join([made_by_chr, *self._origins.literals(text)])
        return b"".join(_ADDRESS_TOKENS.findall(all_texts))


def _uses_addresses(code: Code) -> bool:
    return any(kinds_in(statement.node) & _USING_ADDRESSES for statement in code.everything())


def _starts_above(estimate: Estimate) -> list[float]:
    """Returns the start of each of the estimate's extents that lies above the program's start."""
    return [low for low, _ in estimate.extents if low > PROGRAM_START]


def _address_of(node: Node) -> Node | None:
    """Returns the address that a node reads, writes, calls, loads or saves."""
    if node.kind in TRANSFERS:
        return next(iter(_code_operands(node)), None)
    if node.kind not in (Kind.PEEK, Kind.POKE, Kind.USR):
        return None
    address, *_ = node.args
    return None if address.is_string else address


def _code_operands(transfer: Node) -> tuple[Node, ...]:
    """Returns the start and the length after the CODE of a LOAD, SAVE or VERIFY, as far as it has them."""
    *_, option = transfer.args
    return option.args if option.kind == Kind.CODE else ()
