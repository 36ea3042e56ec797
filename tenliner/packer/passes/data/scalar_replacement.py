"""Scalar replacement of aggregates: an array that has only constant subscripts becomes a variable for each element."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.definite_assignment import DefiniteAssignment
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.analysis.spare_letters import spare_numbers
from tenliner.packer.editor import CodeEditor, Offer
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import ZERO, is_literal, whole_within

_Subscripts = tuple[int | None, ...]


def replace_arrays_by_scalars(code: Code, editor: CodeEditor) -> None:
    """`DIM s(2): s(1)=s(1)+1: PRINT s(1),s(2)` → `a=0: b=0: a=a+1: PRINT a,b`"""
    added = 0
    for array, indices in _arrays_with_constant_subscripts(code).items():
        sizes = code.ask(Safety).array_sizes(array)
        elements = _elements(code, array, indices, sizes)
        if not elements or added + len(elements) > spare_numbers(code, range(len(code.statements))):
            continue
        variables = {subscripts: editor.new_variable(Purpose.ELEMENT) for subscripts in elements}
        if editor.take_best([_offer(editor, array, indices, variables, sizes)]):
            added += len(variables)
            for holder in variables.values():
                editor.note_recoding(array, holder.symbol)


def _arrays_with_constant_subscripts(code: Code) -> dict[Symbol, list[int]]:
    """Returns the statements that name each such array."""
    users: dict[Symbol, dict[int, None]] = defaultdict(dict)
    ruled_out = set()
    for index, node in enumerate(code.ask(FlowGraph).nodes):
        if kinds_in(node).isdisjoint((Kind.ELEMENT, Kind.ARRAY)):
            continue
        for part in node.walk():
            if part.symbol.space == Space.ARRAY:
                users[part.symbol][index] = None
                if part.kind != Kind.ELEMENT or not all(map(is_literal, part.args)):
                    ruled_out.add(part.symbol)
    ruled_out |= code.ask(Effects).shared
    return {array: list(indices) for array, indices in users.items() if array not in ruled_out}


def _elements(code: Code, array: Symbol, indices: Sequence[int], sizes: Sequence[int]) -> list[_Subscripts]:
    """Returns the elements that the program uses, or none if any use may stop with a report."""
    found: dict[_Subscripts, None] = {}
    for index in indices:
        node = code.statements[index].node
        if node.kind == Kind.DIM and node.target.symbol == array:
            continue
        if not code.ask(DefiniteAssignment).is_assigned(array, index):
            return []
        for part in node.walk():
            if part.symbol == array:
                if len(part.args) != len(sizes) or None in _subscripts(part, sizes):
                    return []
                found[_subscripts(part, sizes)] = None
    return list(found) if all(sizes) else []


def _subscripts(element: Node, sizes: Sequence[int]) -> _Subscripts:
    return tuple(whole_within(node, range(1, size + 1)) for node, size in zip(element.args, sizes, strict=True))


def _offer(
    editor: CodeEditor,
    array: Symbol,
    indices: Sequence[int],
    variables: Mapping[_Subscripts, Node],
    sizes: Sequence[int],
) -> Offer:
    def as_variable(node: Node) -> Node:
        return variables[_subscripts(node, sizes)] if node.symbol == array else node

    edit: dict[int | range, list[Statement]] = defaultdict(list)
    lookups = 0.0
    for index in indices:
        for statement in editor.current(index):
            node = statement.node
            if node.kind == Kind.DIM and node.target.symbol == array:
                edit[index] += [statement.with_node(make(Kind.LET, variable, ZERO)) for variable in variables.values()]
            else:
                edit[index].append(statement.with_node(node.rewrite(as_variable)))
                lookups += statement.count * symbols_in(node).count(array)
    return Offer(edit, -editor.cost.of_new_variable(lookups))
