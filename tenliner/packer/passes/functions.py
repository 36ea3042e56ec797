"""Makes a DEF FN of an expression that recurs, with or without one part that differs. Calls are slow."""

from collections import defaultdict
from collections.abc import Iterator

from tenliner.basic.tree import TRANSFERS, Kind, Node, Purpose, Space, Symbol, kinds_in, targets
from tenliner.basic.tree.kinds import VALS
from tenliner.packer.analysis import Effects
from tenliner.packer.cost.sizes import DEF_FN_SIZE, FN_SIZE
from tenliner.packer.cost.times import USUAL_SEARCH, expression_time
from tenliner.packer.ir import Code, Namer, made_variable, replaced, spoils_stack, variable
from tenliner.packer.ir.printer import NOT_VALUES, expression_size
from tenliner.packer.layout.price import Price

_HOLE = made_variable(Purpose.FUNCTION)
_LEFT_ALONE = (Kind.INPUT, Kind.READ, *TRANSFERS, Kind.LIST, Kind.LLIST, Kind.RESTORE)
_LARGEST_WITH_A_HOLE = 40
_MOST = 20
_CALLING = USUAL_SEARCH + expression_time(Node(Kind.FN))
_CANDIDATES_TRIED = 4


def define_functions(code: Code, price: Price) -> Code:
    """`INT (RND*20)+1` → `FN f(20)`, with `DEF FN f(x)=INT (RND*x)+1`, if enough others differ only in the 20."""
    namer = code.namer(Purpose.FUNCTION)
    while len(code.functions) < _MOST and (shorter := _define_one(code, namer, price)):
        code = shorter
    return code


def _values(statement: Node) -> Iterator[Node]:
    parts = (part for target in targets(statement) for part in target.walk())
    assigned = [part for part in parts if part.kind in (Kind.ELEMENT, Kind.SLICE)]
    for arg in statement.args if statement.kind not in _LEFT_ALONE else ():
        for node in arg.walk():
            if node.args and node.kind not in NOT_VALUES and not any(node is part for part in assigned):
                yield node


def _patterns(node: Node, effects: Effects) -> Iterator[tuple[Node, Node | None]]:
    if kinds_in(node) & {*VALS, Kind.LABEL} or spoils_stack(node) or expression_size(node) <= FN_SIZE:
        return
    yield node, None
    if expression_size(node) <= _LARGEST_WITH_A_HOLE:
        for part in dict.fromkeys(list(node.walk())[1:]):
            # The argument is evaluated first, and only once.
            if not part.is_string and part.kind not in NOT_VALUES and effects.is_pure(part):
                yield replaced(node, part, _HOLE), part


def _define_one(code: Code, namer: Namer, price: Price) -> Code | None:
    effects = code.ask(Effects)
    found: dict[Node, list[tuple[int, Node, Node | None]]] = defaultdict(list)
    for index, each in enumerate(code.statements):
        delay = price.rate * each.runs * _CALLING
        if delay > _LARGEST_WITH_A_HOLE or effects.overwrites_arguments(each.node):
            continue
        for node in _values(each.node):
            for pattern, argument in _patterns(node, effects):
                if (
                    not delay
                    or expression_size(node) - (expression_size(argument) if argument else 0) > FN_SIZE + delay
                ):
                    found[pattern].append((index, node, argument))

    def promise(pattern: Node) -> int:
        calls = sum(FN_SIZE + (expression_size(argument) if argument else 0) for _, _, argument in found[pattern])
        saved = sum(expression_size(node) for _, node, _ in found[pattern]) - calls
        return saved - DEF_FN_SIZE - expression_size(pattern)

    recurring = [pattern for pattern, uses in found.items() if len(uses) > 1]
    for pattern in sorted(recurring, key=promise, reverse=True)[:_CANDIDATES_TRIED]:
        name = namer.symbol(pattern.is_string, Space.FUNCTION)
        statements = list(code.statements)
        for index, node, argument in found[pattern]:
            call = Node(Kind.FN, (argument,) if argument else (), name)
            statements[index] = statements[index].with_node(_with_call(statements[index].node, node, call))
        first, _, has_parameter = found[pattern][0]
        parameter = variable(Symbol("x", owner=name))
        parts = (parameter, replaced(pattern, _HOLE, parameter)) if has_parameter else (pattern,)
        function = statements[first].with_node(Node(Kind.DEF_FN, parts, name))
        bodies = price.rate * expression_time(pattern) * sum(statements[index].runs for index, _, _ in found[pattern])
        if price.of(statements) + bodies + price.size(function.node) < price.of(code.statements):
            return code.with_parts(statements, code.data, (*code.functions, function))
    return None


def _with_call(statement: Node, node: Node, call: Node) -> Node:
    first, *rest = statement.args
    if any(first is target for target in targets(statement)):
        first = _subscripts_replaced(first, node, call)
    else:
        first = replaced(first, node, call)
    return statement.with_args(first, *(replaced(arg, node, call) for arg in rest))


def _subscripts_replaced(target: Node, node: Node, call: Node) -> Node:
    if target.kind == Kind.SLICE:
        return target.with_args(_subscripts_replaced(target.args[0], node, call), replaced(target.args[1], node, call))
    return target.with_args(*(replaced(arg, node, call) for arg in target.args))
