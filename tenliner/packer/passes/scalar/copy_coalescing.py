"""Copy coalescing: merges two variables where one is copied to the other and they do not interfere.

Two variables interfere if one is written while the other is live, unless the write is a copy between them. The copies
that run most often are tried first, and a copy within a merged group is dropped.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Symbol
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.definite_assignment import DefiniteAssignment
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.liveness import Liveness
from tenliner.packer.analysis.spare_letters import spare_numbers
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.code import Code, Statement

# For each variable, all those that it has been merged with. The first of a group gives its name to the rest.
_Groups = dict[Symbol, list[Symbol]]


class _Copy(NamedTuple):
    """The statement `LET target=source`."""

    target: Symbol
    source: Symbol


def coalesce_copies(code: Code, editor: CodeEditor) -> None:
    """`y=x: GO SUB a … y=2: GO SUB a` → `GO SUB a … x=2: GO SUB a`, if x is not needed after the second"""
    copies = _find_copies(code)
    if not copies:
        return
    groups = _merged_groups(code, copies)
    # A copy of a variable that may not exist stays, since it may stop the program with report 2.
    redundant = {
        index
        for index, (target, source) in copies.items()
        if groups[target] is groups[source] and code.ask(DefiniteAssignment).exists(source, index)
    }
    if not redundant:
        return
    statements = list(code.statements)
    for index in sorted(redundant):
        _hand_over_spans(code, statements, index, groups[copies[index].source], redundant)
    remaining = code.with_statements(statement for index, statement in enumerate(statements) if index not in redundant)
    names = {symbol: group[0] for symbol, group in groups.items() if symbol != group[0]}
    renamed = remaining.rewrite(lambda node: node.named(names[node.symbol]) if node.symbol in names else node)
    editor.replace_code(renamed.with_holders(names.items(), is_recoded=False))


def _find_copies(code: Code) -> dict[int, _Copy]:
    """Returns the copies between variables that may be renamed, by the indices of their statements."""
    fixed = code.kept | code.bulky | code.ask(Effects).dimensioned
    copies = {}
    for index, node in enumerate(code.ask(FlowGraph).nodes):
        if node.kind == Kind.LET and node.target.kind == node.value.kind == Kind.VARIABLE:
            copy = _Copy(node.target.symbol, node.value.symbol)
            if fixed.isdisjoint(copy):
                copies[index] = copy
    return copies


def _writers(code: Code) -> Mapping[Symbol, list[int]]:
    """Returns, for each variable, the statements that write it."""
    writers = defaultdict(list)
    for index, statement in enumerate(code.statements):
        for symbol in code.ask(Effects).writes(statement.node):
            writers[symbol].append(index)
    return writers


def _merged_groups(code: Code, copies: Mapping[int, _Copy]) -> _Groups:
    flow = code.ask(FlowGraph)
    # A counter must have a single letter, so it takes on no more work where those are scarce.
    is_crowded = spare_numbers(code, range(flow.end)) < 0
    barred = {node.target.symbol for node in flow.nodes if is_crowded and node.kind == Kind.FOR}
    groups = {symbol: [symbol] for copy in copies.values() for symbol in copy}
    for index in sorted(copies, key=lambda index: -code.statements[index].count):
        targets = groups[copies[index].target]
        sources = groups[copies[index].source]
        merged = sources + targets
        if targets is sources or not barred.isdisjoint(merged) or _changes_a_skip(flow, merged):
            continue
        if not _overwrites(code, copies, targets, sources) and not _overwrites(code, copies, sources, targets):
            groups.update(dict.fromkeys(merged, merged))
    return groups


def _overwrites(code: Code, copies: Mapping[int, _Copy], group: list[Symbol], others: list[Symbol]) -> bool:
    """Whether a write to the group would destroy a value that the others need, if all had one name."""
    for symbol in group:
        for index in code.ask(_writers)[symbol]:
            is_copied_from_others = index in copies and copies[index].source in others
            if not is_copied_from_others and _is_live_across(code, index, others):
                return True
    return False


def _is_live_across(code: Code, index: int, symbols: Collection[Symbol]) -> bool:
    """Whether the value of one of these variables must outlast what a statement writes."""
    liveness = code.ask(Liveness)
    node = code.statements[index].node
    # These read and write by turns.
    if node.kind in (Kind.READ, Kind.INPUT):
        written = code.ask(Effects).writes(node)
        if any(symbol in written or liveness.is_in_use_before(symbol, index) for symbol in symbols):
            return True
    if node.kind == Kind.FOR and any(liveness.is_live_after(symbol.loop(), index) for symbol in symbols):
        return True
    return any(liveness.is_live_after(symbol, index) for symbol in symbols)


def _changes_a_skip(flow: FlowGraph, group: Collection[Symbol]) -> bool:
    """Whether a FOR that skips would find another NEXT, if these variables had one name."""
    for start, end in flow.skips.items():
        if flow.nodes[start].target.symbol in group:
            passed = flow.nodes[start:end]
            if any(node.kind == Kind.NEXT and node.target.symbol in group for node in passed):
                return True
    return False


def _hand_over_spans(
    code: Code, statements: list[Statement], copy: int, group: list[Symbol], redundant: Collection[int]
) -> None:
    """Gives a copy's place in the source to the nearest statement that still sets its group, if possible before it."""
    writers = [index for symbol in group for index in code.ask(_writers)[symbol] if index not in redundant]
    if writers:
        nearest = min(writers, key=lambda index: (index > copy, abs(index - copy)))
        statements[nearest] = statements[nearest].with_spans_of(statements[copy])
