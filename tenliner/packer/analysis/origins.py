"""Where values come from: all that a variable is ever given, and the constants that an expression may be made of."""

from collections import defaultdict
from collections.abc import Iterator

from tenliner.basic.tree import COMPARISONS, Node
from tenliner.basic.variables import key_of, target_key, targets
from tenliner.packer.ir.code import Code, variable

# What READ takes, as a variable that is given every item of its type.
DATA_NUMBER, DATA_STRING = variable(".data"), variable(".data$")
_CONSTANTS = ("number", "string", "label")
_CARRY_NOTHING = frozenset((*COMPARISONS, "NOT", "LEN", "SGN", "PEEK", "IN", "USR", "ATTR", "POINT", "SCREEN$"))


def carried(node: Node) -> tuple[Node, ...]:
    """The operands whose values go into the result, as opposed to those that only choose it."""
    if node.kind in _CARRY_NOTHING or key_of(node):
        return ()
    return node.args[:1] if node.kind in ("AND", "OR", "slice") else node.args


class Origins:
    """Takes no account of the order of statements."""

    def __init__(self, code: Code) -> None:
        # By key. A FOR gives its variable a range, from the first value to the limit.
        self.given: dict[str, list[Node]] = defaultdict(list)
        for key, value in _assignments(code):
            self.given[key].append(value)

    def parts(self, node: Node) -> Iterator[Node]:
        """Every node whose value may go into this one's, by way of any number of variables."""
        pending, seen = [node], {node}
        while pending:
            part = pending.pop()
            yield part
            key = key_of(part)
            fresh = [each for each in (self.given.get(key, ()) if key else carried(part)) if each not in seen]
            seen.update(fresh)
            pending += fresh

    def constants(self, node: Node) -> list[Node]:
        return [part for part in self.parts(node) if part.kind in _CONSTANTS]

    def literals(self, node: Node) -> list[bytes]:
        return [part.data for part in self.parts(node) if part.kind == "string"]


def _assignments(code: Code) -> Iterator[tuple[str, Node]]:
    functions = {each.node.name: each.node for each in code.functions}
    for each in code.everything():
        node = each.node
        if node.kind == "LET":
            yield target_key(node.args[0]), node.args[1]
        elif node.kind == "FOR":
            yield node.args[0].name, Node("range", node.args[1:3])
        elif node.kind == "READ":
            yield from ((target_key(target), _data_like(target)) for target in targets(node))
        elif node.kind == "DATA":
            yield _data_like(node.args[0]).name, node.args[0]
        elif node.kind == "DEF FN":
            yield "FN " + node.name, node.args[-1]
        for call in (part for part in node.walk() if part.kind == "FN" and part.name in functions):
            parameters = (parameter.name for parameter in functions[call.name].args[:-1])
            yield from zip(parameters, call.args, strict=False)


def _data_like(node: Node) -> Node:
    return DATA_STRING if node.is_string else DATA_NUMBER
