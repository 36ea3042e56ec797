"""Finds where a program reaches its own text or the interpreter's state, which packing would move."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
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
    SEED,
    STKEND,
    SUBPPC,
    UDG,
    VARS,
)
from tenliner.basic.tree import TRANSFERS, VALS, Kind, Node, Symbol, kinds_in
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.origins import DATA_NUMBER, Origins
from tenliner.packer.ir import Code
from tenliner.packer.ir.constants import ARITHMETIC, exact_value

_Span = tuple[float, float]
_RAM, _PAGE = 16384, 256
_GRAPHICS: _Span = (65368, 65528)
_SEED_HIGH = SEED + 1
# System variables that depend on the lines, the names or the calls in progress.
_STATE: dict[str, _Span] = {
    "DEFADD": (DEFADD, DEFADD + 1),
    "ERR SP": (ERR_SP, ERR_SP + 1),
    "NEWPPC to SUBPPC": (NEWPPC, SUBPPC),
    "VARS and DEST": (VARS, DEST + 1),
    "NXTLIN to STKEND": (NXTLIN, STKEND + 1),
    "OLDPPC and OSPPC": (OLDPPC, OSPPC),
}
_PROG: _Span = (PROG, PROG + 1)
# The high byte of each pointer that the ROM draws from or writes to, and how far beyond it the ROM reaches.
_POINTERS = {CHARS + 1: ("CHARS", 768), UDG + 1: ("UDG", 0), PR_CC + 1: ("PR CC", 0), DF_CC + 1: ("DF CC", 0)}
# The part of the ROM that lists and runs lines, and measures the free memory.
_INTERPRETER: _Span = (0x1795, 0x1F39)
# Machine code reaches the system variables by their high byte or by way of IY.
_IY_PREFIX = 0xFD
_A_VARIABLE, _WORKSPACE = 19, 64
_MOST_SPANS, _DEEPEST = 32, 60
_NUMERAL = re.compile(rb"\d+\.?\d*(?:[eE]\+?\d)?")
_REACHING_TOKENS = re.compile(b'%c|%c(?! *")' % (TOKENS["PEEK"], TOKENS["USR"]))


class Reach(NamedTuple):
    place: Place
    cause: str
    # Whether it only reads the program's text.
    is_reading_text: bool = False


class _Values(NamedTuple):
    """What an expression is likely to come to, with 0 for each part that is not known. It is sure if there is none."""

    spans: frozenset[_Span]
    is_sure: bool = False

    def meets(self, area: _Span) -> bool:
        return any(low - 0.5 <= area[1] and area[0] <= high + 0.5 for low, high in self.spans)


_UNKNOWN = _Values(frozenset({(0, 0)}))


def self_references(code: Code, size: int) -> Iterator[Reach]:
    """`size` is that of the program with its saved variables."""
    if any(kinds_in(each.node) & {Kind.PEEK, Kind.POKE, Kind.USR, *TRANSFERS, *VALS} for each in code.everything()):
        yield from _Finder(code.ask(split_variables), size).reaches()


class _Finder:
    def __init__(self, code: Code, size: int) -> None:
        self._code, self._origins = code, code.ask(Origins)
        self._program: _Span = PROGRAM_START, PROGRAM_START + size + _A_VARIABLE * len(code.symbols) + _WORKSPACE
        self._known: dict[Symbol, _Values] = {}

    def reaches(self) -> Iterator[Reach]:
        for each in self._code.everything():
            for node in each.node.walk():
                for cause, is_text in self._causes(node):
                    yield Reach(each.place, cause, is_text and node.kind not in (Kind.POKE, Kind.USR, Kind.LOAD))

    def _causes(self, node: Node) -> Iterator[tuple[str, bool]]:
        if node.kind in (Kind.PEEK, Kind.POKE):
            yield from self._areas(self._values(node.args[0]), f"the address of this {node.kind}")
            if node.kind == Kind.POKE:
                yield from ((cause, False) for cause in self._pointers(*node.args))
        elif node.kind == Kind.USR and not node.args[0].is_string:
            yield from ((cause, False) for cause in self._machine_code(self._values(node.args[0])))
        elif node.kind in TRANSFERS and node.args[-1].kind == Kind.CODE and node.args[-1].args:
            start, *length = map(self._values, node.args[-1].args)
            most = max((high for each in length for _, high in each.spans), default=1)
            block = _Values(frozenset((low, high + most - 1) for low, high in start.spans))
            yield from self._areas(block, f"the block of this {node.kind}")
        elif node.kind in VALS and (found := self._reaching_tokens(node.args[0])):
            numerals = self._numerals(node.args[0], _DEEPEST)
            yield from self._areas(numerals, "an address in the text of this VAL")
            if TOKENS["USR"] in found and (numerals.meets(_INTERPRETER) or numerals.meets((_RAM, 0xFFFF))):
                yield "the text of this VAL may call machine code that looks at the program", False

    def _areas(self, addresses: _Values, subject: str) -> Iterator[tuple[str, bool]]:
        for name in (name for name, area in _STATE.items() if addresses.meets(area)):
            yield f"{subject} leads into the program or its variables by way of {name}", False
        if addresses.meets(_PROG) or addresses.meets(self._program):
            yield f"{subject} leads into the program or its variables, which would move", True

    def _pointers(self, address: Node, value: Node) -> Iterator[str]:
        for pointer, (name, reach) in _POINTERS.items():
            if self._values(address).meets((pointer, pointer)):
                pages = (self._program[0] - reach) // _PAGE, self._program[1] // _PAGE
                if self._values(value).meets(pages) or self._held_by(value).meets(pages):
                    yield f"this POKE leads {name} into the program or its variables, which would move"

    def _machine_code(self, address: _Values) -> Iterator[str]:
        if address.meets(self._program):
            yield "this USR calls machine code within the program, which would move"
        elif address.meets(_INTERPRETER):
            yield "this USR calls a part of the ROM whose result depends on the program as it stands"
        elif (address.meets((_RAM, 0xFFFF)) or address == _UNKNOWN) and not self._pokes_only_harmless_bytes():
            yield "this USR calls machine code that may look at the program or its variables"

    def _pokes_only_harmless_bytes(self) -> bool:
        """Whether all that is put in memory can be seen in the program, and holds no address of ours."""
        statements = self._code.statements
        if any(each.kind == Kind.LOAD for each in statements):
            return False
        poked = (each.node.args[1] for each in statements if each.kind == Kind.POKE)
        parts = [part for value in poked for part in self._origins.parts(value)]
        found = _points(exact_value(part) for part in parts if part.kind == Kind.NUMBER)
        is_telling = found.meets((PROGRAM_START // _PAGE, self._program[1] // _PAGE)) or found.meets((_IY_PREFIX,) * 2)
        return not is_telling and not any(part.is_string or part.kind == Kind.PEEK for part in parts)

    def _held_by(self, value: Node) -> _Values:
        """All the numbers that may come to it unchanged, by way of variables, parameters and DATA."""
        pending, seen = [value], {value}
        while pending:
            node = pending.pop()
            sources = node.args[:1] if node.kind == Kind.AND else self._origins.given.get(node.symbol, ())
            pending += (fresh := set(sources) - seen)
            seen |= fresh
        return _points(map(exact_value, seen))

    def _reaching_tokens(self, text: Node) -> bytes:
        """The PEEKs and USRs that a string may hold."""
        codes = (exact_value(part.args[0]) for part in self._origins.parts(text) if part.kind == Kind.CHR)
        made = bytes(int(code) for code in codes if code and 0 < code < 256)
        return b"".join(_REACHING_TOKENS.findall(b"\r".join([made, *self._origins.literals(text)])))

    def _numerals(self, text: Node, depth: int) -> _Values:
        """The numbers that a string may spell, or name."""
        spans: set[_Span] = set()
        for part in self._origins.parts(text):
            if part.kind == Kind.STR:
                spans |= self._values(part.args[0], depth - 1).spans
            elif part.kind == Kind.STRING:
                spans |= _points(map(float, _NUMERAL.findall(part.data))).spans
        return _Values(_fewest(spans | {(0, 0)}))

    def _values(self, node: Node, depth: int = _DEEPEST) -> _Values:
        kind = node.kind
        if not depth:
            return _UNKNOWN
        if (constant := exact_value(node)) is not None:
            return _Values(frozenset({(constant, constant)}), True)
        if node.is_named:
            return self._of_symbol(node.symbol, depth)
        if kind in (Kind.RND, Kind.USR):
            return _Values(frozenset({(0, 0.99) if kind == Kind.RND else _GRAPHICS}), kind == Kind.RND)
        if kind == Kind.VAL:
            return self._numerals(node.args[0], depth)
        if kind == Kind.PEEK and exact_value(node.args[0]) == _SEED_HIGH:
            seeds = (arg for each in self._code.statements if each.kind == Kind.RANDOMIZE for arg in each.node.args)
            spans = {span for seed in seeds for span in self._values(seed, depth - 1).spans}
            return _Values(_fewest({(low // _PAGE, high // _PAGE) for low, high in spans} | {(0, 0)}))
        if kind in (Kind.INT, Kind.ABS, Kind.AND, Kind.OR):
            found = self._values(node.args[0], depth - 1)
            spans = {(low // 1, high // 1) for low, high in found.spans} if kind == Kind.INT else set(found.spans)
            return _Values(frozenset(spans), found.is_sure and len(node.args) == 1)
        if kind not in (Kind.ADD, Kind.SUBTRACT, Kind.MULTIPLY, Kind.DIVIDE, Kind.RANGE):
            return _UNKNOWN
        found = _combined(kind, self._values(node.args[0], depth - 1), self._values(node.args[1], depth - 1))
        if kind == Kind.MULTIPLY and not found.is_sure and _PAGE in map(exact_value, node.args):
            # The high byte of an address.
            pages = {page for arg in node.args for page, _ in self._held_by(arg).spans}
            starts = [page * _PAGE for page in pages if page >= _RAM // _PAGE]
            return _Values(_fewest({(0, 0), *((start, start + _PAGE - 1) for start in starts)}))
        return found

    def _of_symbol(self, symbol: Symbol, depth: int) -> _Values:
        if symbol not in self._known:
            # A variable that is made from itself adds nothing to what it had.
            self._known[symbol] = _UNKNOWN
            found = [self._values(value, depth - 1) for value in self._origins.given.get(symbol, ())] or [_UNKNOWN]
            if len(found) == 1 and symbol != DATA_NUMBER.symbol:
                self._known[symbol] = found[0]
            else:
                # Which of its values a variable has at any place is not known, so only addresses count.
                spans = {span for each in found for span in each.spans if span[1] >= _RAM}
                self._known[symbol] = _Values(_fewest(spans | {(0, 0)}))
        return self._known[symbol]


def _combined(kind: Kind, left: _Values, right: _Values) -> _Values:
    is_sure = left.is_sure and right.is_sure
    if kind == Kind.RANGE and not is_sure:
        return _Values(_fewest(left.spans | right.spans))
    # A variable's values are not all meant for this place, and a product would carry the wrong ones far.
    if (kind == Kind.MULTIPLY and not is_sure) or (kind == Kind.DIVIDE and (not right.is_sure or right.meets((0, 0)))):
        return _UNKNOWN
    spans = set()
    for first, second in product(left.spans, right.spans):
        corners = [*first, *second]
        if kind != Kind.RANGE:
            corners = [max(-1e9, min(ARITHMETIC[kind](a, b), 1e9)) for a in first for b in second]
        spans.add((min(corners), max(corners)))
    return _Values(_fewest(spans), is_sure)


def _points(values: Iterable[float | None]) -> _Values:
    return _Values(frozenset((value, value) for value in values if value is not None))


def _fewest(spans: Iterable[_Span]) -> frozenset[_Span]:
    """Those nearest to 0 and to the program, which matter most in a sum."""
    ordered = sorted(spans)
    smallest = sorted(ordered, key=lambda span: abs(span[0]))
    nearest = sorted(ordered, key=lambda span: abs(span[0] - PROGRAM_START))
    return frozenset(smallest[:_MOST_SPANS] + nearest[:_MOST_SPANS])
