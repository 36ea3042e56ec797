"""Induction variable substitution: makes a FOR count through the values that its body computes from the counter."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from tenliner.basic.tree.kinds import SUMS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.loops import CountedLoop, can_be_removed, counted_loops, is_delay
from tenliner.packer.analysis.ranges import Bounds, Ranges
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.editor import CodeEditor, Offer
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import number, whole_within
from tenliner.packer.ir.operands import map_operands, subexpressions
from tenliner.packer.simplify.sums import Sum, as_sum

_LINEAR = frozenset((*SUMS, Kind.MULTIPLY, Kind.NEGATE))
# The steps that a counter may have, before and after.
_STEPS = range(-1000, 1001)
# Each trial rewrites the whole body, so these bound the time that the pass takes.
_MOST_BASES_TRIED = 3
_MOST_STATEMENTS = 12
# In characters. A sum is tried only in a statement whose time is worth more than this.
_LEAST_WORTH = 25


class _Inexact(Exception):
    """A use of the counter cannot be written exactly in terms of the new one."""


def substitute_induction_variables(code: Code, editor: CodeEditor) -> None:
    """`FOR x=1 TO 6: b(8*y+x)=0: NEXT x` → `FOR p=8*y+1 TO 8*y+6: b(p)=0: NEXT p`"""
    if not editor.cost.time_weight:
        return
    mentions = code.ask(FlowGraph).mentions()
    for loop in code.ask(counted_loops):
        indices = list(dict.fromkeys(mentions[loop.counter.symbol]))
        if len(indices) > _MOST_STATEMENTS or not all(index in loop.span for index in indices):
            continue
        users = indices[1:-1]
        bases = _bases(code, loop, users, editor) if editor.is_untouched(*indices) else []
        if bases and _can_rebase(code, loop):
            counter = editor.new_variable(Purpose.TURN)
            offers = (offer for base in bases for offer in _Rebasing(code, loop, base, counter).offers(users))
            if editor.take_best(offers):
                editor.note_recoding(loop.counter.symbol, counter.symbol)


def _bases(code: Code, loop: CountedLoop, users: list[int], editor: CodeEditor) -> list[Sum]:
    """Returns the sums of a multiple of the counter and of invariants that the body computes, the busiest first."""
    counter = loop.counter
    sums: dict[Node, Sum] = {}
    runs: dict[Node, float] = defaultdict(float)
    for index in users:
        statement = code.statements[index]
        if not editor.cost.is_hot(statement, _LEAST_WORTH):
            continue
        for part, times in subexpressions(statement.node).items():
            if part.kind not in _LINEAR or part.is_string or counter.symbol not in symbols_in(part):
                continue
            if symbols_in(part) == (counter.symbol,) and Kind.MULTIPLY not in kinds_in(part):
                continue
            total = as_sum(part, code.ask(Ranges).at(index, part))
            if not total or counter not in total.terms:
                continue
            terms = {term: factor for term, factor in total.terms.items() if _is_steady(code, loop, term)}
            base = Sum({**terms, counter: total.terms[counter]}, total.constant)
            # A constant alone is left to variable biasing.
            if base.terms == {counter: 1}:
                continue
            sums[base.spelt()] = base
            runs[base.spelt()] += statement.count * times * (len(base.terms) + bool(base.constant))
    busiest = sorted(sums, key=lambda node: -runs[node])
    return [sums[node] for node in busiest[:_MOST_BASES_TRIED]]


def _is_steady(code: Code, loop: CountedLoop, term: Node) -> bool:
    """Whether a term has one value throughout the loop, which may be computed before it."""
    reads = code.ask(Effects).reads(term)
    if loop.counter.symbol in reads or loop.accesses.may_change(reads):
        return False
    return code.ask(Safety).can_speculate(term, loop.first)


def _can_rebase(code: Code, loop: CountedLoop) -> bool:
    symbol = loop.counter.symbol
    if symbol in code.ask(Effects).shared or symbols_in(code.statements[loop.first].node).count(symbol) > 1:
        return False
    return can_be_removed(code, loop) and not is_delay(code, loop.span)


class _Rebasing:
    """Rewrites one loop so that `counter` counts through the values of `base`."""

    def __init__(self, code: Code, loop: CountedLoop, base: Sum, counter: Node) -> None:
        self._code = code
        self._loop = loop
        self._base = base
        self._counter = counter
        self._factor = base.terms[loop.counter]
        self._invariants = {term: factor for term, factor in base.terms.items() if term != loop.counter}

    def offers(self, users: list[int]) -> Iterator[Offer]:
        statements = self._code.statements
        loop = self._loop
        edit: dict[int | range, list[Statement]] = {}
        try:
            head = self._head()
            at_the_head = self._code.ask(Ranges).at(loop.first, head)
            values = at_the_head.of(head.args[1]).joined(at_the_head.of(head.args[2]))
            for index in users:
                node = statements[index].node
                known = self._code.ask(Ranges).at(index, node, *self._invariants).known
                bounds = Bounds({**known, self._counter.symbol: values})
                rebased = map_operands(node, partial(self._rebased, bounds=bounds))
                if loop.counter.symbol in symbols_in(rebased):
                    return
                edit[index] = [statements[index].with_node(rebased)]
        except _Inexact:
            return
        edit[loop.first] = [statements[loop.first].with_node(head)]
        edit[loop.last] = [statements[loop.last].with_node(make(Kind.NEXT, self._counter))]
        yield Offer(edit)

    def _head(self) -> Node:
        loop = self._loop
        step = (whole_within(loop.step, _STEPS) or 0) * self._factor
        if not step or step not in _STEPS:
            raise _Inexact
        bounds = self._code.ask(Ranges).at(loop.first, loop.start, loop.limit, *self._invariants)
        ends = []
        for end in (loop.start, loop.limit):
            total = _exact(end, bounds)
            ends.append(_plus_multiple(Sum(self._invariants, self._base.constant), total, self._factor).spelt())
            # The last NEXT goes a step beyond the limit.
            _exact(make(Kind.ADD, ends[-1], number(step)), bounds)
        return make(Kind.FOR, self._counter, *ends, *([] if step == 1 else [number(step)]))

    def _rebased(self, node: Node, bounds: Bounds) -> Node:
        old = self._loop.counter
        if old.symbol not in symbols_in(node):
            return node
        is_linear = node == old or (node.kind in _LINEAR and not node.is_string)
        total = as_sum(node, bounds) if is_linear else None
        if not total or old not in total.terms:
            return node.with_args(*(self._rebased(operand, bounds) for operand in node.args))
        multiple, remainder = divmod(total.terms[old], self._factor)
        if remainder:
            raise _Inexact
        # The sum is so many times the base, which is the new counter, and a rest.
        rest = _plus_multiple(total, self._base, -multiple)
        terms = {self._rebased(term, bounds): factor for term, factor in rest.terms.items()}
        rebased = Sum({self._counter: multiple, **terms}, rest.constant).spelt()
        _exact(rebased, bounds)
        return rebased.standing_for(node)


def _exact(node: Node, bounds: Bounds) -> Sum:
    total = as_sum(node, bounds)
    if not total:
        raise _Inexact
    return total


def _plus_multiple(total: Sum, other: Sum, multiple: int) -> Sum:
    terms = defaultdict(int, total.terms)
    for term, factor in other.terms.items():
        terms[term] += multiple * factor
    return Sum({term: factor for term, factor in terms.items() if factor}, total.constant + multiple * other.constant)
