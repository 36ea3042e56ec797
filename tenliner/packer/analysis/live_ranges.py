"""Splits each variable that is used for several things in turn into one variable for each."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from tenliner.basic.tree import Node, kinds_in
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.effects import Effects, loop_key
from tenliner.packer.analysis.flow import Bits, Flow
from tenliner.packer.ir.code import Code

_DECORATION = re.compile(r"^.*\.(?=.)|#\d+")
# A name, a statement's index, and whether this is its value before or after the statement.
_Occurrence = tuple[str, int, bool]
# A value that is read from a function's body, from DATA or from text keeps its name.
_READ_UNSEEN = frozenset(("FN", "VAL", "VAL$", "READ", "INPUT", "SAVE"))
_UNSEEN = -1


def original_name(name: str) -> str:
    """The name as it was written."""
    return _DECORATION.sub("", name)


def unsplit(name: str) -> str:
    """The variable that this is a part of."""
    return re.sub(r"#\d+", "", name)


def split_variables(code: Code) -> Code:
    flow, effects, bits = Flow(code), Effects(code), Bits()
    whole = effects.dimensioned | code.bulky | (code.kept if code.saved_variables else set())
    names = [
        {key for key in keys_in(node) if key not in whole and key[-1] != "(" and " " not in key} for node in flow.nodes
    ]
    readers: dict[str, list[tuple[str, int]]] = defaultdict(list)
    uses = []
    for index, node in enumerate(flow.nodes):
        read = sorted(effects.reads(node))
        uses.append(bits.of((key, index) for key in read))
        for key in read:
            readers[key].append((key, index))
    masks = defaultdict(int, {key: bits.of(found) for key, found in readers.items()})
    live = flow.live(uses, [sum(masks[key] for key in effects.replaces(node)) for node in flow.nodes])
    parents: dict[_Occurrence, _Occurrence] = {}

    def root(item: _Occurrence) -> _Occurrence:
        while (parent := parents.get(item, item)) != item:
            parents[item], item = parents.get(parent, parent), parent
        return item

    def join(first: _Occurrence, second: _Occurrence) -> None:
        parents[root(first)] = root(second)

    for index, node in enumerate(flow.nodes):
        after = flow.after(index, live)
        for name in effects.shared & effects.reads(node) if kinds_in(node) & _READ_UNSEEN else ():
            join((name, index, False), (name, _UNSEEN, False))
        for name in effects.writes(node) & names[index]:
            for _, reader in bits.keys(after, readers[name] + readers[loop_key(name)]):
                join((name, index, True), (name, reader, False))
            if node.kind not in ("LET", "FOR") or node.args[0].kind != "variable":
                join((name, index, True), (name, index, False))
            if flow.skips.get(index, flow.end) < flow.end:
                join((name, index, True), (name, flow.skips[index], False))
    webs: dict[tuple[str, _Occurrence], str] = {}
    counters: dict[str, Iterator[int]] = defaultdict(itertools.count)

    def renamed(node: Node, index: int, is_written: bool) -> Node:
        if node.kind not in ("variable", "element") or keys_in(node)[0] not in names[index]:
            return node
        web, stem = root((node.name, index, is_written)), unsplit(node.name)
        if web == root((node.name, _UNSEEN, False)):
            return node
        if (stem, web) not in webs:
            numbered = (f"{stem.rstrip('$')}#{count}{'$' * node.is_string}" for count in counters[stem])
            webs[stem, web] = next(name for name in numbered if name not in effects.shared)
        return node.named(webs[stem, web])

    def split(node: Node, index: int) -> Node:
        result = node.rewrite(lambda part: renamed(part, index, False))
        if node.kind in ("LET", "FOR") and node.args[0].kind == "variable":
            return result.with_args(renamed(node.args[0], index, True), *result.args[1:])
        return result

    return code.with_statements(each.with_node(split(each.node, index)) for index, each in enumerate(code.statements))


def original_key(key: str) -> str:
    """A function's parameter is seen by a VAL in its body under the name that it was written with."""
    return original_name(key) if key.startswith("fn ") else key
