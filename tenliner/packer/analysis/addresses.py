"""Estimates the addresses that an expression may come to, from the constants that it is made of.

Unlike `Ranges`, this is a heuristic and no proof. A sound range would let almost any POKE reach the program, so that
nothing could be packed. Here a part of which nothing is known is taken to be a small offset, and counts as 0.
"""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from tenliner.basic.program import PROGRAM_START
from tenliner.basic.sysvars import SEED
from tenliner.basic.tree.kinds import COMPARISONS, SUMS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.loops import loops_repeating, most_turns
from tenliner.packer.analysis.origins import DATA_NUMBER, Origins
from tenliner.packer.ir.building import variable
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import ARITHMETIC, exact_value

# The lowest and the highest of a stretch of numbers or addresses.
Extent = tuple[float, float]

RAM_START = 16384
# In bytes: the addresses that share a high byte.
PAGE = 256
_ZERO: Extent = (0, 0)
_RND: Extent = (0, 0.99)
# The addresses that USR gives for the UDGs, unless a program moves them.
_UDGS: Extent = (65368, 65528)
# An estimate keeps at most twice so many extents, as each operator multiplies their number.
_MOST_EXTENTS = 32
# In nodes and variables: how deep an expression is followed.
_DEEPEST = 60
# Results are clamped to this size, which is far beyond any address.
_LARGEST = 1e9
_NUMERAL = re.compile(rb"\d+\.?\d*(?:[eE]\+?\d)?")


class Estimate(NamedTuple):
    """The values that an expression is likely to have. It `is_sure` if the expression has no unknown part."""

    extents: frozenset[Extent]
    is_sure: bool = False

    def overlaps(self, area: Extent) -> bool:
        """Whether a value may lie in the area once the ROM has rounded it."""
        first, last = area
        return any(low - 0.5 <= last and first <= high + 0.5 for low, high in self.extents)

    def may_be(self, number: float) -> bool:
        return self.overlaps((number, number))


UNKNOWN = Estimate(frozenset({_ZERO}))


def estimate_of(numbers: Iterable[float | None]) -> Estimate:
    """Returns the estimate that has just these numbers. It leaves None out."""
    return Estimate(frozenset((number, number) for number in numbers if number is not None))


class Addresses:
    """A flow-insensitive estimate: a variable may have any of the values that it is ever given."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._origins = code.ask(Origins)
        self._of_symbols: dict[Symbol, Estimate] = {}

    def of(self, node: Node, depth: int = _DEEPEST) -> Estimate:
        """Returns the estimate for a numeric expression, following it no deeper than `depth`."""
        if not depth:
            return UNKNOWN
        constant = exact_value(node)
        if constant is not None:
            return Estimate(frozenset({(constant, constant)}), is_sure=True)
        if node.kind == Kind.BLOCK:
            return Estimate(self._code.blocks[node.symbol])
        if node.is_named:
            return self._of_symbol(node.symbol, depth)
        match node.kind:
            case Kind.RND:
                return Estimate(frozenset({_RND}), is_sure=True)
            case Kind.USR:
                return Estimate(frozenset({_UDGS}))
            case Kind.VAL:
                return self.numerals_in(node.operand, depth)
            case Kind.PEEK if exact_value(node.operand) == SEED + 1:
                return self._high_byte_of_seed(depth)
            case Kind.INT:
                operand = self.of(node.operand, depth - 1)
                return operand._replace(extents=frozenset((low // 1, high // 1) for low, high in operand.extents))
            case Kind.ABS:
                return self.of(node.operand, depth - 1)
            case Kind.AND | Kind.OR:
                return Estimate(self.of(node.left, depth - 1).extents)
            case Kind.ADD | Kind.SUBTRACT | Kind.MULTIPLY | Kind.DIVIDE | Kind.RANGE:
                return self._of_operator(node, depth)
        return UNKNOWN

    def constants_reaching(self, expression: Node) -> Estimate:
        """Returns all the constants that may come to an expression unchanged, by variables, parameters and DATA."""
        pending = [expression]
        seen = {expression}
        while pending:
            node = pending.pop()
            sources = [node.left] if node.kind == Kind.AND else self._origins.given.get(node.symbol, [])
            unseen = set(sources) - seen
            pending += unseen
            seen |= unseen
        return estimate_of(map(exact_value, seen))

    def numerals_in(self, text: Node, depth: int = _DEEPEST) -> Estimate:
        """Returns the numbers that a string may spell out, in its literals or by STR$."""
        extents = {_ZERO}
        for part in self._origins.parts(text):
            if part.kind == Kind.STR:
                extents |= self.of(part.operand, depth - 1).extents
            elif part.kind == Kind.STRING:
                extents |= estimate_of(map(float, _NUMERAL.findall(part.data))).extents
        return Estimate(_pruned(extents))

    def _high_byte_of_seed(self, depth: int) -> Estimate:
        """A program may split an address into its bytes by giving it to RANDOMIZE, and then PEEKing SEED."""
        pages = {_ZERO}
        for statement in self._code.statements:
            if statement.kind == Kind.RANDOMIZE and statement.node.args:
                seed = self.of(statement.node.operand, depth - 1)
                pages.update((low // PAGE, high // PAGE) for low, high in seed.extents)
        return Estimate(_pruned(pages))

    def _of_operator(self, node: Node, depth: int) -> Estimate:
        result = _combined(node.kind, self.of(node.left, depth - 1), self.of(node.right, depth - 1))
        if node.kind != Kind.MULTIPLY or result.is_sure or PAGE not in map(exact_value, node.args):
            return result
        # In `256*h`, h is the high byte of an address.
        pages = {page for operand in node.args for page, _ in self.constants_reaching(operand).extents}
        starts = [page * PAGE for page in pages if page * PAGE >= RAM_START]
        return Estimate(_pruned({_ZERO, *((start, start + PAGE - 1) for start in starts)}))

    def _of_symbol(self, symbol: Symbol, depth: int) -> Estimate:
        if symbol in self._of_symbols:
            return self._of_symbols[symbol]
        # This entry ends the recursion: a variable that is made from itself adds nothing to what it had.
        self._of_symbols[symbol] = UNKNOWN
        estimates = [self.of(value, depth - 1) for value in self._origins.given.get(symbol, ())] or [UNKNOWN]
        if len(estimates) == 1 and symbol != DATA_NUMBER.symbol:
            self._of_symbols[symbol] = estimates[0]
        else:
            # Which of its values a variable has at any place is not known, so only those that are addresses count.
            addresses = {(low, high) for estimate in estimates for low, high in estimate.extents if high >= RAM_START}
            self._of_symbols[symbol] = Estimate(_pruned({*addresses, *self._walked_extents(symbol, estimates), _ZERO}))
        return self._of_symbols[symbol]

    def _walked_extents(self, symbol: Symbol, estimates: list[Estimate]) -> Iterator[Extent]:
        """Yields the addresses that a variable passes in steps: up to a limit that it is tested for, or in a FOR.

        `estimates` are those of the values that the variable is given.
        """
        steps = self._steps(symbol)
        starts: list[float] = []
        for value, estimate in zip(self._origins.given.get(symbol, ()), estimates, strict=False):
            if not _is_a_step(value, symbol):
                starts += [low for low, _ in estimate.extents]
        if not steps or not starts:
            return
        for limit in self._limits(symbol):
            nearest = min(starts, key=lambda start: abs(start - limit))
            # The loop ends at or just before its limit.
            yield min(nearest, limit + 1), max(nearest, limit - 1)
        amounts = {index: amount for index, amount in steps.items() if amount is not None}
        if len(amounts) < len(steps) or min(amounts.values()) <= 0 <= max(amounts.values()):
            return
        distance = sum(amount * (self._sure_turns(index, symbol) - 1) for index, amount in amounts.items())
        for start in starts:
            if start >= RAM_START:
                yield min(start, start + distance), max(start, start + distance)

    def _steps(self, symbol: Symbol) -> dict[int, float | None]:
        """Returns the statements that add to a variable, each with its amount if that is a constant."""
        steps: dict[int, float | None] = {}
        for index, statement in enumerate(self._code.statements):
            let = statement.node
            if let.kind == Kind.LET and let.target == variable(symbol) and _is_a_step(let.value, symbol):
                amount = exact_value(let.value.right) if let.value.left == let.target else None
                steps[index] = -amount if amount and let.value.kind == Kind.SUBTRACT else amount
        return steps

    def _limits(self, symbol: Symbol) -> Iterator[float]:
        """Yields the constant addresses that a variable is compared with."""
        for statement in self._code.statements:
            for node in statement.node.walk():
                if node.kind in COMPARISONS and variable(symbol) in node.args:
                    yield from (limit for limit in map(exact_value, node.args) if limit and limit >= RAM_START)

    def _sure_turns(self, index: int, symbol: Symbol) -> float:
        """Returns how often the FOR loops around a statement repeat it, as far as no jump can cut them short."""
        flow = self._code.ask(FlowGraph)
        turns = 1.0
        for loop in loops_repeating(self._code, index, symbol):
            may_be_skipped = any(successor > index for successor in flow.exits(range(loop.first + 1, index)))
            may_be_left = set(flow.exits(loop.body)) != {loop.last}
            if may_be_skipped or may_be_left:
                break
            loop_turns = most_turns(self._code, loop)
            if math.isinf(loop_turns):
                break
            turns *= loop_turns
        return turns


def _is_a_step(value: Node, symbol: Symbol) -> bool:
    """Whether the value is a sum or difference that has the variable as one of its terms."""
    return value.kind in SUMS and (variable(symbol) in value.args or _is_a_step(value.left, symbol))


def _combined(kind: Kind, left: Estimate, right: Estimate) -> Estimate:
    """Interval arithmetic on every pair of extents. A RANGE stands for the values of a FOR, from start to limit."""
    is_sure = left.is_sure and right.is_sure
    if kind == Kind.RANGE and not is_sure:
        return Estimate(_pruned(left.extents | right.extents))
    # A variable's values are not all meant for this place, and a product would carry the wrong ones far.
    if kind == Kind.MULTIPLY and not is_sure:
        return UNKNOWN
    if kind == Kind.DIVIDE and (not right.is_sure or right.may_be(0)):
        return UNKNOWN
    extents = set()
    for left_extent, right_extent in product(left.extents, right.extents):
        if kind == Kind.RANGE:
            corners = [*left_extent, *right_extent]
        else:
            corners = [_clamped(ARITHMETIC[kind](*operands)) for operands in product(left_extent, right_extent)]
        extents.add((min(corners), max(corners)))
    return Estimate(_pruned(extents), is_sure)


def _clamped(number: float) -> float:
    return max(-_LARGEST, min(number, _LARGEST))


def _pruned(extents: Iterable[Extent]) -> frozenset[Extent]:
    """Keeps the extents that start nearest to 0 and to the program, which matter most in a sum."""
    ordered = sorted(extents)
    near_zero = sorted(ordered, key=lambda extent: abs(extent[0]))
    near_program = sorted(ordered, key=lambda extent: abs(extent[0] - PROGRAM_START))
    return frozenset(near_zero[:_MOST_EXTENTS] + near_program[:_MOST_EXTENTS])
