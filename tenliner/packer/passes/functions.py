"""Makes a DEF FN of an expression that recurs, with or without one part that differs. Calls are slow."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tenliner.basic.tree import Node, kinds_in
from tenliner.basic.variables import targets
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.ir.code import Code, variable
from tenliner.packer.ir.printer import NOT_VALUES, expression_size, statement_size
from tenliner.packer.ir.purity import spoils_stack

_HOLE = variable("?")
_LEFT_ALONE = ("INPUT", "READ", "SAVE", "LOAD", "VERIFY", "LIST", "LLIST", "RESTORE")
_CALL, _DEFINITION = 4, 6
_LARGEST_WITH_A_HOLE = 40
_MOST = 20
_CANDIDATES_TRIED = 4


def define_functions(code: Code, even_if_hot: bool = False) -> Code:
    names = code.fresh_names("f")
    while len(code.functions) < _MOST and (shorter := _define_one(code, next(names), even_if_hot)):
        code = shorter
    return code


def _values(statement: Node) -> Iterator[Node]:
    assigned = [part for target in targets(statement) for part in target.walk() if part.kind in ("element", "slice")]
    for arg in statement.args if statement.kind not in _LEFT_ALONE else ():
        for node in arg.walk():
            if node.args and node.kind not in NOT_VALUES and not any(node is part for part in assigned):
                yield node


def _patterns(node: Node, effects: Effects) -> Iterator[tuple[Node, Node | None]]:
    if kinds_in(node) & {"VAL", "VAL$", "label"} or spoils_stack(node) or expression_size(node) <= _CALL:
        return
    yield node, None
    if expression_size(node) <= _LARGEST_WITH_A_HOLE:
        for part in dict.fromkeys(list(node.walk())[1:]):
            # The argument is evaluated first, and only once.
            if not part.is_string and part.kind not in NOT_VALUES and effects.is_pure(part):
                yield _replaced(node, part, _HOLE), part


def _replaced(node: Node, old: Node, new: Node) -> Node:
    return (
        new if node == old else node.with_args(*[_replaced(arg, old, new) for arg in node.args]) if node.args else node
    )


def _define_one(code: Code, stem: str, even_if_hot: bool) -> Code | None:
    effects = Effects(code)
    found: dict[Node, list[tuple[int, Node, Node | None]]] = defaultdict(list)
    for index, each in enumerate(code.statements):
        if (each.hot and not even_if_hot) or effects.overwrites_arguments(each.node):
            continue
        for node in _values(each.node):
            for pattern, argument in _patterns(node, effects):
                found[pattern].append((index, node, argument))

    def promise(pattern: Node) -> int:
        saved = sum(
            expression_size(node) - _CALL - (expression_size(arg) if arg else 0) for _, node, arg in found[pattern]
        )
        return saved - _DEFINITION - expression_size(pattern)

    for pattern in sorted((each for each in found if len(found[each]) > 1), key=promise, reverse=True)[
        :_CANDIDATES_TRIED
    ]:
        name = stem + "$" * pattern.is_string
        statements = list(code.statements)
        for index, node, argument in found[pattern]:
            call = Node("FN", (argument,) if argument else (), name)
            statements[index] = statements[index].with_node(_with_call(statements[index].node, node, call))
        parameter = variable(f"fn {stem}.x")
        parts = (parameter, _replaced(pattern, _HOLE, parameter)) if found[pattern][0][2] else (pattern,)
        function = statements[found[pattern][0][0]].with_node(Node("DEF FN", parts, name))
        before, after = (sum(statement_size(each.node) for each in group) for group in (code.statements, statements))
        if after + statement_size(function.node) < before:
            return replace(code, statements=tuple(statements), functions=(*code.functions, function))
    return None


def _with_call(statement: Node, node: Node, call: Node) -> Node:
    first, *rest = statement.args
    if any(first is target for target in targets(statement)):
        first = _subscripts_replaced(first, node, call)
    else:
        first = _replaced(first, node, call)
    return statement.with_args(first, *(_replaced(arg, node, call) for arg in rest))


def _subscripts_replaced(target: Node, node: Node, call: Node) -> Node:
    if target.kind == "slice":
        return target.with_args(_subscripts_replaced(target.args[0], node, call), _replaced(target.args[1], node, call))
    return target.with_args(*(_replaced(arg, node, call) for arg in target.args))
