"""Finds the loops that do nothing but wait for the right key."""

from collections.abc import Iterator
from typing import NamedTuple

from tenliner.basic.sysvars import LAST_K
from tenliner.basic.tree import Kind, Node
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.ir import Code
from tenliner.packer.ir.constants import value

_UNSEEN = frozenset((Kind.MARK, Kind.LET, Kind.UNLESS, Kind.GO_TO, Kind.GO_SUB, Kind.RETURN, Kind.PAUSE))


class Polling(NamedTuple):
    # The first statement of the loop, the jump that closes it, and all that a turn may run.
    top: int
    bottom: int
    statements: set[int]


def polling_loops(code: Code) -> Iterator[Polling]:
    flow = code.ask(Flow)
    for bottom, each in enumerate(code.statements):
        if each.kind in (Kind.UNLESS, Kind.GO_TO) and each.target and (start := flow.marks[each.target]) < bottom:
            own = [index for index in range(start, bottom + 1) if flow.nodes[index].kind != Kind.MARK]
            if not all(_is_unseen(flow.nodes[index]) for index in own):
                continue
            called = flow.reach(callee for index in own for callee in flow.callees.get(index, ())) - {flow.end}
            nodes = [flow.nodes[index] for index in (*own, *called)]
            if all(map(_is_unseen, nodes)) and any(_reads_keys(part) for node in nodes for part in node.walk()):
                yield Polling(own[0], bottom, {*own, *called})


def _is_unseen(node: Node) -> bool:
    return node.kind in _UNSEEN or (node.kind == Kind.POKE and value(node.args[0]) == LAST_K)


def _reads_keys(node: Node) -> bool:
    return node.kind in (Kind.INKEY, Kind.IN) or (node.kind == Kind.PEEK and value(node.args[0]) == LAST_K)
