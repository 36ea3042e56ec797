"""Interprocedural analysis of a source's SUBs and FUNCTIONs: the call graph, and what each routine may do.

It also finds recursion, which is an error, and the *formulas*: the FUNCTIONs that can become a DEF FN. Every other
routine becomes a subroutine.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from tenliner.basic.errors import MAX_FAULTS, Fault, Place
from tenliner.basic.tree.kinds import VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import target_symbol, targets
from tenliner.language.semantics.scopes import scoped
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.tree import Clause, NestedClause, Word
from tenliner.packer.ir.building import variable
from tenliner.packer.ir.rom_faults import spoils_stack

# A DEF FN takes one of 26 letters. The rest are left for the author's own DEF FNs, and for the packer's.
_MOST_FORMULAS = 16
_LOOPS = (Word.WHILE, Word.REPEAT, Word.DO)

# Maps each routine's name to the routines that it calls, each with the places of the calls.
_CallSites = dict[str, dict[str, list[Place]]]


def result_of(function: Clause) -> Node:
    """Returns the variable in which a FUNCTION that is a subroutine leaves its value."""
    return variable(Symbol(function.name.lower(), purpose=Purpose.RESULT))


def calls_in(node: Node) -> list[Node]:
    """Returns the calls of FUNCTIONs in a tree."""
    if Kind.CALL not in kinds_in(node):
        return []
    return [part for part in node.walk() if part.kind == Kind.CALL]


def calls_of(clause: Clause) -> Iterator[tuple[str, Place]]:
    """Yields the name of each routine that the clause calls, with the place of the call."""
    for name, _, place in calls_with_arguments(clause):
        yield name, place


def calls_with_arguments(clause: Clause) -> Iterator[tuple[str, Sequence[Node], Place]]:
    """Yields the routine's name, the arguments and the place of each call that the clause makes."""
    if clause.word == Word.CALL:
        yield clause.name.lower(), clause.args, clause.place
    for arg in clause.args:
        for call in calls_in(arg):
            yield call.symbol.name, call.args, clause.place_of(call)


@dataclass
class RoutineSummary:
    """What a routine may do, together with all the routines that it calls."""

    # The names of those routines, and its own.
    routines: set[str] = field(default_factory=set)
    writes: set[Symbol] = field(default_factory=set)
    # The kinds of node that may be run.
    kinds: set[Kind] = field(default_factory=set)
    # Maps each loop counter to a FOR that uses it.
    for_loops: dict[Symbol, Clause] = field(default_factory=dict)
    # Whether there is a loop of any kind. A GO TO counts as a loop.
    has_loop: bool = False

    def include(self, callee: "RoutineSummary") -> None:
        self.routines |= callee.routines
        self.writes |= callee.writes
        self.kinds |= callee.kinds
        self.for_loops |= callee.for_loops
        self.has_loop |= callee.has_loop


class Routines:
    """The routines of a source. `heads` are by name in lower case, and `clauses` by the head of their routine."""

    def __init__(self, heads: Mapping[str, Clause], clauses: Mapping[Clause | None, Sequence[NestedClause]]) -> None:
        self.heads = heads
        # The clauses of each routine, without its head and its end.
        self._bodies = {name: [clause for clause, _ in clauses[head]][1:-1] for name, head in heads.items()}
        self._summaries: dict[str, RoutineSummary] = {}
        self.recursion_faults: list[Fault] = []
        # The names with each routine after all that it calls. If there is recursion, nothing is analysed.
        self._callees_first: list[str] = []
        call_sites = self._call_sites()
        try:
            self._callees_first = list(TopologicalSorter(call_sites).static_order())
        except CycleError:
            self.recursion_faults = self._find_recursion(call_sites)
        # Maps the name of each formula to the expression that it returns.
        self.formulas: dict[str, Node] = {}
        room = _MOST_FORMULAS
        for name in self._callees_first:
            # The library's few formulas do not count, as most of them are never linked.
            cost = 0 if module_of(heads[name].place.file) else 1
            if cost <= room and (formula := self._as_formula(name)):
                self.formulas[name] = formula
                room -= cost

    def summary(self, name: str) -> RoutineSummary:
        """Returns what a routine may do. The summary is empty for a name that is no routine."""
        if not self._summaries:
            self._summaries = dict.fromkeys(self._callees_first, RoutineSummary())
            for routine in self._callees_first:
                self._summaries[routine] = self._summarise(routine)
        return self._summaries.get(name, RoutineSummary())

    def overwrites_its_arguments(self, call: Node) -> bool:
        """Tells whether a later argument calls the same FUNCTION again, as in `f(1, f(2, 3))`.

        The ROM stores a DEF FN's arguments in the DEF FN itself, so the inner call would overwrite the earlier ones.
        """
        called_later = (inner.symbol.name for argument in call.args[1:] for inner in calls_in(argument))
        return any(call.symbol.name in self.summary(name).routines for name in called_later)

    def needs_statements(self, node: Node) -> Node | None:
        """Returns the first part of a tree that cannot be written as an expression of BASIC."""
        if kinds_in(node).isdisjoint((Kind.CALL, Kind.MOD, Kind.ITSELF)):
            return None
        for part in node.walk():
            if part.kind in (Kind.MOD, Kind.ITSELF):
                return part
            if part.kind == Kind.CALL and (
                part.symbol.name not in self.formulas or self.overwrites_its_arguments(part)
            ):
                return part
        return None

    def _call_sites(self) -> _CallSites:
        call_sites: _CallSites = {name: {} for name in self.heads}
        for name, body in self._bodies.items():
            for clause in body:
                for callee, place in calls_of(clause):
                    if callee in self.heads:
                        call_sites[name].setdefault(callee, []).append(place)
        return call_sites

    def _find_recursion(self, call_sites: _CallSites) -> list[Fault]:
        """Reports the calls that close a cycle, and removes them from `call_sites` to find the next cycle."""
        faults: list[Fault] = []
        while len(faults) <= MAX_FAULTS and (cycle := _cycle_in(call_sites)):
            chain = " calls ".join(self.heads[name].name for name in cycle)
            *_, caller, callee = cycle
            faults += [Fault(place, f"recursion is not possible: {chain}") for place in call_sites[caller].pop(callee)]
        return faults

    def _summarise(self, name: str) -> RoutineSummary:
        """Summarises a routine whose callees have their summaries."""
        head = self.heads[name]
        parameters = {scoped(parameter, head).symbol for parameter in head.args}
        summary = RoutineSummary(routines={name}, writes={result_of(head).symbol, *parameters})
        for clause in self._bodies[name]:
            for arg in clause.args:
                node = scoped(arg, head)
                summary.writes.update(map(target_symbol, targets(node)))
                summary.kinds |= kinds_in(node)
                if node.kind == Kind.FOR:
                    summary.for_loops[node.target.symbol] = clause
            if clause.word in _LOOPS or not summary.kinds.isdisjoint((Kind.FOR, Kind.GO_TO)):
                summary.has_loop = True
            if clause.word == Word.PRINT_MAP:
                summary.kinds.add(Kind.PRINT)
            elif clause.word == Word.BEEP_TUNE:
                summary.kinds.add(Kind.BEEP)
            elif clause.word == Word.READ_MAP and clause.args:
                _, grid = clause.args
                summary.writes.add(scoped(grid, head).symbol)
                summary.kinds.add(Kind.DIM)
            for callee, _ in calls_of(clause):
                summary.include(self.summary(callee))
        return summary

    def _as_formula(self, name: str) -> Node | None:
        """Returns the value of a FUNCTION that is nothing but a RETURN which a DEF FN can evaluate."""
        body = self._bodies[name]
        if self.heads[name].word != Word.FUNCTION or len(body) != 1 or body[0].word != Word.RETURN:
            return None
        (value,) = body[0].args
        if self.needs_statements(value) or spoils_stack(value) or kinds_in(value) & VALS:
            return None
        return value


def _cycle_in(call_sites: _CallSites) -> list[str]:
    """Returns names of which each calls the next and the last is the first, or an empty list if there is no cycle."""
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(call_sites, ()))
    for caller, callees in call_sites.items():
        for callee in callees:
            sorter.add(callee, caller)
    try:
        sorter.prepare()
    except CycleError as error:
        _, cycle = error.args
        return list(cycle)
    return []
