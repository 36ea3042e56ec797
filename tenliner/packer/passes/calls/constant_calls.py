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
    callers = [index for index, statement in enumerate(code.statements) if _has_constant_call(statement.node, name)]
    if not callers:
        return
    functions = {function.node.symbol: function.node for function in code.functions if _can_expand(function.node, code)}

    def evaluated(node: Node) -> Node:
        return _expanded(node, functions, _DEEPEST) if node.symbol == name else node

    statements = list(code.statements)
    for index in callers:
        statements[index] = statements[index].with_node(statements[index].node.rewrite(evaluated))
    still_called = _called_by([*statements, *code.data], code)
    freed = _called_by([*code.statements, *code.data], code) - still_called
    bonus = sum(editor.cost.size(function.node) for function in code.functions if function.node.symbol in freed)
    # The time of a call does not include that of the body, which is evaluated either way.
    growth = sum(editor.cost.size(statements[i].node) - editor.cost.size(code.statements[i].node) for i in callers)
    if growth < bonus and editor.replace({index: [statements[index]] for index in callers}):
        code = editor.commit()
        remaining = [function for function in code.functions if function.node.symbol not in freed]
        editor.replace_code(code.with_parts(code.statements, code.data, remaining))


def _has_constant_call(statement: Node, name: Symbol) -> bool:
    return name in symbols_in(statement) and any(
        node.symbol == name and _is_constant_call(node) for node in statement.walk()
    )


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


def _called_by(statements: list[Statement], code: Code) -> set[Symbol]:
    """Returns the names that these statements may come to, by way of functions too, and those that a text may name."""
    effects = code.ask(Effects)
    names = {symbol for statement in statements for symbol in symbols_in(statement.node)} | code.kept
    return names.union(*(effects.reads(function.node) for function in code.functions if function.node.symbol in names))
