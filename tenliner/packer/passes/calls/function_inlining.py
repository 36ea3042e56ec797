"""Function inlining: writes the body of a DEF FN in place of its calls.

That saves the ROM's search for the DEF FN at a hot call, and saves room if the function can then go altogether.
"""

from tenliner.basic.tree.kinds import VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.error_order import may_go_ahead
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.safety import Safety
from tenliner.packer.cost.model import CostModel
from tenliner.packer.cost.times import USUAL_SEARCH, expression_time
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.copying import substituted
from tenliner.packer.ir.operands import map_operands
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.properties import IMPURE, OBSERVABLE, TOTAL
from tenliner.packer.simplify.expressions import simplified

# The body may need a pair where the call did not.
_BRACKETS = 2
# These statements do nothing before they have evaluated their one operand.
_EVALUATED_AT_ONCE = (Kind.LET, Kind.UNLESS)


def inline_functions(code: Code, editor: CodeEditor) -> None:
    """`PRINT FN r(6)` with `DEF FN r(n)=INT (RND*n)` → `PRINT INT (RND*6)`"""
    names = [function.node.symbol for function in code.functions]
    for index, statement in enumerate(code.statements):
        if Kind.FN in kinds_in(statement.node) and editor.cost.is_hot(statement):
            editor.replace({index: [_with_hot_calls_inlined(code, index, editor.cost)]})
    for name in names:
        _inline_everywhere(editor.commit(), name, editor)


def _with_hot_calls_inlined(code: Code, index: int, cost: CostModel) -> Statement:
    statement = code.statements[index]
    inlined: list[Statement] = []

    def inline(node: Node) -> Node:
        function = _function_of(code, node.symbol) if node.kind == Kind.FN else None
        body = function and _body_for(code, node, function.node, index)
        if not (function and body):
            return node
        # The body is evaluated either way, but the time of a call does not include it.
        time_saved = _time(node) + _time(function.node.body) - _time(body)
        if expression_size(body) + _BRACKETS - expression_size(node) >= cost.of_time(statement.count * time_saved):
            return node
        inlined.append(function)
        return body.rewrite(inline)

    node = map_operands(statement.node, lambda operand: operand.rewrite(inline))
    return statement.with_node(node).with_spans_of(*inlined)


def _inline_everywhere(code: Code, name: Symbol, editor: CodeEditor) -> None:
    """Inlines all the calls of one function and drops its DEF FN, if that pays as a whole."""
    function = _function_of(code, name)
    others = [other for other in code.functions if other is not function]
    if not function or name in code.kept or any(name in symbols_in(user.node) for user in (*others, *code.data)):
        return
    edit: dict[int | range, list[Statement]] = {}
    calls = 0.0
    for index, statement in enumerate(code.statements):
        if name in symbols_in(statement.node):
            node = _with_all_calls_inlined(code, index, function.node)
            nodes = _with_arguments_stored(code, index, function.node, editor) if name in symbols_in(node) else [node]
            if not nodes:
                return
            edit[index] = [statement.with_node(part).with_spans_of(function) for part in nodes]
            calls += statement.count
    bonus = editor.cost.size(function.node) + editor.cost.of_time(calls * expression_time(function.node.body))
    if editor.replace_if_cheaper(edit, bonus):
        code = editor.commit()
        editor.replace_code(code.with_parts(code.statements, code.data, others))


def _with_all_calls_inlined(code: Code, index: int, function: Node) -> Node:
    def inline(node: Node) -> Node:
        return (_body_for(code, node, function, index) if node.symbol == function.symbol else None) or node

    node = map_operands(code.statements[index].node, lambda operand: operand.rewrite(inline))
    return simplified(node, code.ask(Ranges).at(index, node))


def _with_arguments_stored(code: Code, index: int, function: Node, editor: CodeEditor) -> list[Node]:
    """`x=FN f(IN 254)` with `DEF FN f(n)=n-INT n` → `t=IN 254: x=t-INT t`

    Returns nothing unless the arguments may go ahead of the statement: nothing else in it may fail or be impure.
    """
    statement = code.statements[index].node
    if statement.kind not in _EVALUATED_AT_ONCE or len(function.parameters) != 1 or function.parameters[0].is_string:
        return []
    lets = []

    def inline(node: Node) -> Node:
        if node.symbol != function.symbol or len(node.args) != 1 or node.operand.is_string:
            return node
        temporary = editor.new_variable(Purpose.ARGUMENT)
        lets.append(make(Kind.LET, temporary, node.operand))
        return substituted(function.body, {function.parameters[0].symbol: temporary})

    rest = map_operands(statement, lambda operand: operand.rewrite(inline))
    temporaries = [let.target.symbol for let in lets]
    values = [rest.value] if rest.kind == Kind.LET else rest.args[:1]
    has_a_plain_target = rest.kind != Kind.LET or rest.target.kind == Kind.VARIABLE
    may_wait = all(code.ask(Safety).can_speculate(value, index, temporaries) for value in values)
    return [*lets, rest] if has_a_plain_target and may_wait and function.symbol not in symbols_in(rest) else []


def _function_of(code: Code, name: Symbol) -> Statement | None:
    return next((function for function in code.functions if function.node.symbol == name), None)


def _body_for(code: Code, call: Node, function: Node, index: int) -> Node | None:
    """Returns the function's body with the call's arguments in it, if that does just what the call does."""
    effects = code.ask(Effects)
    # VAL sees the parameters by their names.
    if effects.kinds(call) & VALS or _is_reentered(code, function):
        return None
    if [parameter.is_string for parameter in function.parameters] != [argument.is_string for argument in call.args]:
        return None
    arguments = {parameter.symbol: argument for parameter, argument in zip(function.parameters, call.args, strict=True)}
    has_two_subscripts = any(part.symbol in arguments and len(part.args) > 1 for part in function.body.walk())
    if len(arguments) < len(call.args) or has_two_subscripts:
        return None
    body = substituted(function.body, arguments)
    impure = [tree for tree in (*call.args, function.body) if not effects.is_pure(tree)]
    for parameter, argument in arguments.items():
        uses = symbols_in(function.body).count(parameter)
        # The call evaluated each argument once, before the body. An error may come before or after an RND.
        is_the_only_impure_part = impure == [argument] and uses == 1 and _can_wait(argument, function, effects)
        is_repeatable = uses and effects.is_pure(argument) and all(_is_only_random(tree, effects) for tree in impure)
        fails_in_time = (is_the_only_impure_part or is_repeatable) and may_go_ahead(argument, body, code)
        if not (fails_in_time or code.ask(Safety).can_speculate(argument, index)):
            return None
    return body


def _is_reentered(code: Code, function: Node) -> bool:
    """Whether the function, or any that it calls, overwrites its own arguments."""
    effects = code.ask(Effects)
    read = effects.reads(function)
    called = [other.node for other in code.functions if other.node.symbol in read]
    return any(effects.is_recursive(other) or effects.overwrites_arguments(other) for other in called)


def _can_wait(argument: Node, function: Node, effects: Effects) -> bool:
    """Whether an impure argument may be evaluated within the body. A key must be read before anything fails."""
    body_cannot_fail = all(part.kind in TOTAL or part in function.parameters for part in function.body.walk())
    return body_cannot_fail or effects.kinds(argument).isdisjoint(OBSERVABLE)


def _is_only_random(node: Node, effects: Effects) -> bool:
    return effects.kinds(node) & IMPURE == {Kind.RND}


def _time(node: Node) -> int:
    return expression_time(node) + USUAL_SEARCH * sum(part.kind == Kind.FN for part in node.walk())
