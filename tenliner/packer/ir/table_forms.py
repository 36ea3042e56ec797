"""The ways to write a table of constants as an expression of its subscripts, and the loops that fill an array so."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, product
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.contest.counting import Rule
from tenliner.packer.ir.building import make, sliced, string
from tenliner.packer.ir.code import Statement
from tenliner.packer.ir.constants import ONE, number
from tenliner.packer.ir.evaluation import Names, Value, evaluate
from tenliner.packer.ir.tables import WHOLE_NUMBERS, LookupTable, plus, tables_of

# Numbers that lie too far apart for one character have two digits in this base.
_BASE = 100


class Formula(NamedTuple):
    """An expression in which these variables stand for the subscripts."""

    counters: Sequence[Node]
    expression: Node

    def values(self, sizes: Sequence[int], functions: Names) -> list[Value | None]:
        """Returns the value of each entry, or None for one that cannot be worked out."""
        symbols = [counter.symbol for counter in self.counters]
        settings = (zip(symbols, map(float, subscripts), strict=True) for subscripts in all_subscripts(sizes))
        return [evaluate(self.expression, {**functions, **dict(setting)}) for setting in settings]

    def at(self, subscripts: Sequence[Node]) -> Node:
        arguments = dict(zip(self.counters, subscripts, strict=True))
        return self.expression.rewrite(lambda node: arguments.get(node, node) if node.kind == Kind.VARIABLE else node)


class Table(NamedTuple):
    """The values of an array, row by row. The length of an array's strings is not among its `sizes`."""

    sizes: tuple[int, ...]
    values: tuple[Value, ...]
    formula: Formula | None = None

    @property
    def subscripts(self) -> list[tuple[int, ...]]:
        """The subscripts of each value."""
        return all_subscripts(self.sizes)


class TableForm(NamedTuple):
    """An expression for the values of a table."""

    # The string in which it looks them up, if any.
    text: Node | None
    # A function that makes the expression from that string or a variable that holds it, and from the subscripts.
    look_up: Callable[[Node, Sequence[Node]], Node]
    # Whether it evaluates a subscript once, rounds it, and refuses one that is out of range, just as the array does.
    acts_as_the_array: bool = False

    def at(self, subscripts: Sequence[Node], holder: Node | None = None) -> Node:
        return self.look_up(holder or self.text or EMPTY, subscripts)


def all_subscripts(sizes: Sequence[int]) -> list[tuple[int, ...]]:
    return list(product(*(range(1, size + 1) for size in sizes)))


def forms_of(table: Table, rule: Rule, is_assigned: bool = False) -> Iterator[TableForm]:
    """Yields the forms that can hold the table. A string that `is_assigned` to an element may be too long."""
    if formula := table.formula:
        yield TableForm(None, lambda _, subscripts: formula.at(subscripts))
    texts = [text for text in table.values if isinstance(text, bytes)]
    if texts:
        yield _string_form(table.sizes, texts, is_assigned)
        return
    wholes = tuple(int(item) for item in table.values if isinstance(item, float) and item.is_integer())
    if len(wholes) < len(table.values) or not all(whole in WHOLE_NUMBERS for whole in wholes):
        return
    yield from _linear_forms(table, wholes)
    for lookup in (*tables_of(wholes, rule), *_shifted_digits(wholes)):
        yield TableForm(lookup.text, partial(_one_character, lookup, table.sizes), len(table.sizes) == 1)
    if max(wholes) - min(wholes) > _BASE:
        yield from _two_character_forms(table.sizes, wholes, rule)


def _weighted_sum(weights: Sequence[int], subscripts: Sequence[Node], first: int) -> Node:
    """Returns `w1*s1+w2*s2+c`, with the constant for which the sum is `first` if every subscript is 1."""
    terms = [
        subscript if weight == 1 else make(Kind.MULTIPLY, number(weight), subscript)
        for weight, subscript in zip(weights, subscripts, strict=True)
        if weight
    ]
    return plus(reduce(partial(make, Kind.ADD), terms), first - sum(weights)) if terms else number(first)


def _strides(sizes: Sequence[int]) -> list[int]:
    return [math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))]


def _position(sizes: Sequence[int], subscripts: Sequence[Node], width: int = 1, first: int = 1) -> Node:
    """Returns where an entry starts in a text that has `width` characters for each, from the index `first` on."""
    return _weighted_sum([width * stride for stride in _strides(sizes)], subscripts, first)


def _linear_forms(table: Table, wholes: Sequence[int]) -> Iterator[TableForm]:
    """`3, 5, 7` → `2*i+1`"""
    first = wholes[0]
    axes = zip(_strides(table.sizes), table.sizes, strict=True)
    steps = [wholes[stride] - first if size > 1 else 0 for stride, size in axes]
    offsets = (sum(step * (index - 1) for step, index in zip(steps, at, strict=True)) for at in table.subscripts)
    is_small = sum(abs(step) * size for step, size in zip(steps, table.sizes, strict=True)) in WHOLE_NUMBERS
    if is_small and all(first + offset == whole for offset, whole in zip(offsets, wholes, strict=True)):
        yield TableForm(None, lambda _, subscripts: _weighted_sum(steps, subscripts, first))


def _shifted_digits(wholes: Sequence[int]) -> Iterator[LookupTable]:
    """`-2, 0, 5` → `VAL "027"(i)-2`"""
    least = min(wholes)
    if max(wholes) - least <= 9 and not 0 <= least <= max(wholes) <= 9:
        yield LookupTable(string(b"".join(b"%d" % (whole - least) for whole in wholes)), Kind.VAL, -least)


def _one_character(lookup: LookupTable, sizes: Sequence[int], text: Node, subscripts: Sequence[Node]) -> Node:
    return lookup.value_of(sliced(text, _position(sizes, subscripts)))


def _two_character_forms(sizes: Sequence[int], wholes: Sequence[int], rule: Rule) -> Iterator[TableForm]:
    """The text has the high digit of each number, and then the low digit of each."""
    least = min(wholes)
    base = max(_BASE, math.isqrt(max(wholes) - least) + 1)
    highs, lows = zip(*(divmod(whole - least, base) for whole in wholes), strict=True)

    def look_up(shift: int, text: Node, subscripts: Sequence[Node]) -> Node:
        high = make(Kind.CODE, sliced(text, _position(sizes, subscripts)))
        low = make(Kind.CODE, sliced(text, _position(sizes, subscripts, first=len(wholes) + 1)))
        return plus(make(Kind.ADD, make(Kind.MULTIPLY, number(base), high), low), least - (base + 1) * shift)

    for lookup in tables_of((*highs, *lows), rule):
        if lookup.function == Kind.CODE and lookup.scale == 1 and least - (base + 1) * lookup.shift > -65536:
            yield TableForm(lookup.text, partial(look_up, lookup.shift))


def _string_form(sizes: Sequence[int], texts: Sequence[bytes], is_assigned: bool) -> TableForm:
    """`"ab ", "cde"` → `"ab cde"(3*i-2 TO 3*i)`"""
    width = len(texts[0])

    def look_up(text: Node, subscripts: Sequence[Node]) -> Node:
        first = _position(sizes, subscripts, width)
        last = EMPTY if is_assigned else _position(sizes, subscripts, width, width)
        return sliced(text, first if width == 1 else make(Kind.RANGE, first, last))

    return TableForm(string(b"".join(texts)), look_up)


def nested_loops(counters: Sequence[Node], limits: Sequence[Node], body: Sequence[Node]) -> list[Node]:
    """Returns `FOR r=1 TO 2: FOR c=1 TO 3: body: NEXT c: NEXT r`."""
    heads = [make(Kind.FOR, counter, ONE, limit) for counter, limit in zip(counters, limits, strict=True)]
    return [*heads, *body, *(make(Kind.NEXT, counter) for counter in reversed(counters))]


def counted_nest(
    origin: Statement, counters: Sequence[Node], sizes: Sequence[int], body: Sequence[Node]
) -> list[Statement]:
    """Returns the nested loops as statements, with their counts if they are entered as often as `origin` runs."""
    *heads, turns = accumulate(sizes, lambda count, size: count * size, initial=origin.count)
    counts = [*heads, *[turns] * (len(body) + 1), *heads[:0:-1]]
    nodes = nested_loops(counters, list(map(number, sizes)), body)
    return [origin.with_node(node).with_count(count) for node, count in zip(nodes, counts, strict=True)]
