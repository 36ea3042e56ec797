"""Evaluation of calls at pack time: a DEF FN whose arguments are all constants gives way to its folded body.

The calls in that body are treated likewise. So a function that looks its argument up in a table may vanish with the
table, although each call by itself is shorter than what takes its place.
"""

from collections.abc import Mapping

from tenliner.basic.tree.kinds import VALS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import is_literal
from tenliner.packer.ir.copying import substituted
from tenliner.packer.ir.rom_faults import spoils_stack

# Calls within calls are followed no deeper than this, as each level may double the code.
_DEEPEST = 4


def evaluate_constant_calls(code: Code, editor: CodeEditor) -> None:
    """`PRINT FN a(2)` with `DEF FN a(n)=IN (31*CODE "!#"(n))` → `PRINT IN 1085`"""
    for function in code.functions:
        _evaluate_calls_of(function.node.symbol, editor.commit(), editor)


def _evaluate_calls_of(name: Symbol, code: Code, editor: CodeEditor) -> None:
    """Replaces all the constant calls of one function, if that pays once the functions that fall idle have gone."""
    if not any(_has_constant_call(statement.node, name) for statement in (*code.statements, *code.functions)):
        return
    bodies = {function.node.symbol: function.node for function in code.functions if _can_expand(function.node, code)}

    def evaluated(statement: Statement) -> Statement:
        if not _has_constant_call(statement.node, name):
            return statement
        node = statement.node.rewrite(lambda part: _expanded(part, bodies, _DEEPEST) if part.symbol == name else part)
        changed = statement.with_node(node)
        return changed if editor.is_legal([statement], [changed]) else statement

    changed = code.with_parts(map(evaluated, code.statements), code.data, map(evaluated, code.functions))
    freed = _names_in_use(code) - _names_in_use(changed)
    functions = [function for function in changed.functions if function.node.symbol not in freed]
    changed = changed.with_parts(changed.statements, changed.data, functions)
    # Only length is compared. A body is evaluated either way, and so no call becomes slower.
    if _size(changed, editor) < _size(code, editor):
        editor.replace_code(changed)


def _size(code: Code, editor: CodeEditor) -> int:
    return sum(editor.cost.size(statement.node) for statement in (*code.statements, *code.functions))


def _has_constant_call(statement: Node, name: Symbol) -> bool:
    if name not in symbols_in(statement):
        return False
    return any(node.symbol == name and _is_constant_call(node) for node in statement.walk())


def _is_constant_call(node: Node) -> bool:
    return node.kind == Kind.FN and bool(node.args) and all(map(is_literal, node.args))


def _can_expand(function: Node, code: Code) -> bool:
    """VAL sees the parameters by their names, and a function that calls itself overwrites them."""
    effects = code.ask(Effects)
    parameters = {parameter.symbol for parameter in function.parameters}
    has_two_subscripts = any(part.symbol in parameters and len(part.args) > 1 for part in function.body.walk())
    if len(parameters) < len(function.parameters) or has_two_subscripts or spoils_stack(function.body):
        return False
    is_reentered = effects.is_recursive(function) or effects.overwrites_arguments(function)
    return not is_reentered and effects.kinds(function.body).isdisjoint(VALS)


def _expanded(node: Node, functions: Mapping[Symbol, Node], depth: int) -> Node:
    """Returns the folded body for a call with constant arguments, and any other node as it is."""
    function = functions.get(node.symbol) if _is_constant_call(node) else None
    if not function or not depth:
        return node
    if [parameter.is_string for parameter in function.parameters] != [argument.is_string for argument in node.args]:
        return node
    arguments = {parameter.symbol: argument for parameter, argument in zip(function.parameters, node.args, strict=True)}
    body = substituted(function.body, arguments)
    return body.rewrite(lambda part: _expanded(folded(part), functions, depth - 1))


def _names_in_use(code: Code) -> set[Symbol]:
    """Returns the names that the statements may come to, by way of functions too, and those that a text may name."""
    effects = code.ask(Effects)
    names = {symbol for statement in (*code.statements, *code.data) for symbol in symbols_in(statement.node)}
    names |= code.kept
    called = (function.node for function in code.functions if function.node.symbol in names)
    return names.union(*map(effects.reads, called))
