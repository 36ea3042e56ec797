"""Copies trees and statements, for the passes that write something out more than once."""

from collections.abc import Mapping, Sequence

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.ir.building import Namer, make, mark
from tenliner.packer.ir.code import Statement
from tenliner.packer.ir.constant_folding import folded


def substituted(tree: Node, values: Mapping[Symbol, Node]) -> Node:
    """Returns the tree with these values in place of their variables, and folded. A string may have one subscript."""

    def substitute(node: Node) -> Node:
        if node.symbol not in values:
            return folded(node)
        value = values[node.symbol]
        return value if node.kind == Kind.VARIABLE else make(Kind.SLICE, value, node.args[-1])

    return tree if values.keys().isdisjoint(symbols_in(tree)) else tree.rewrite(substitute)


def takes_a_value(statement: Node, symbol: Symbol) -> bool:
    """Whether an expression can stand wherever the statement names the variable."""
    # READ and INPUT set variables between one expression and the next.
    if statement.kind in (Kind.INPUT, Kind.READ):
        return False
    # Only a variable can have several subscripts.
    return not any(part.symbol == symbol and len(part.args) > 1 for part in statement.walk())


def copied(statements: Sequence[Statement], namer: Namer, share: float) -> list[Statement]:
    """Returns a copy that has new marks of its own, and that takes this share of each statement's count."""
    new_marks = {statement.node.label: namer.label() for statement in statements if statement.kind == Kind.MARK}

    def copy(statement: Statement) -> Statement:
        if statement.kind == Kind.MARK:
            return statement.with_node(mark(new_marks[statement.node.label]))
        return statement.aimed_at(new_marks[statement.target]) if statement.target in new_marks else statement

    return [copy(statement).with_count(statement.count * share) for statement in statements]
