"""A program without lines: a row of statements, marks and jumps. Every pass takes one and gives one.

Besides BASIC's own statements there are three kinds. `mark` is a place with a name, which `label` nodes refer to.
`unless` jumps to its label when its condition is 0. `END` ends the program as running off the last line does.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial, reduce

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.tree import Node, is_assignable
from tenliner.packer.ir.printer import NOT_PRINTED

START = ".start"
# Before a label's name, this asks for the line of the DATA that follows its mark.
DATA_OF = "data of "
JUMPS = ("GO TO", "GO SUB", "RUN")
_DEEPEST_TREE = 250
_MOST_TERMS = 150
# Walks of a tree take several of Python's frames for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * _DEEPEST_TREE))
_NEVER_GO_ON = frozenset(("GO TO", "RETURN", "RUN", "STOP", "NEW", "END"))


@dataclass(frozen=True)
class Statement:
    node: Node
    place: Place
    hot: bool = False

    @property
    def kind(self) -> str:
        return self.node.kind

    @property
    def falls_through(self) -> bool:
        return self.node.kind not in _NEVER_GO_ON

    @cached_property
    def target(self) -> str | None:
        """The mark that this statement jumps to or calls, unless that is computed."""
        node = self.node
        is_direct = node.kind == "unless" or (node.kind in JUMPS and node.args[0].kind == "label")
        return node.args[-1].name if is_direct else None

    def aimed_at(self, name: str) -> "Statement":
        return self.with_node(self.node.with_args(*self.node.args[:-1], label(name)))

    def with_node(self, node: Node) -> "Statement":
        return self if node is self.node else Statement(node, self.place, self.hot)


@dataclass(frozen=True)
class Code:
    """DATA and DEF FN work wherever they are, so they are kept apart until the layout finds room for them."""

    statements: tuple[Statement, ...]
    # One DATA statement for each item, among marks for RESTORE.
    data: tuple[Statement, ...] = ()
    functions: tuple[Statement, ...] = ()
    # Variables and functions that text may name while the program runs, by their keys (see effects.py).
    kept: frozenset[str] = frozenset()
    # For computed jumps: the marks that must start lines with just these numbers.
    pinned: Mapping[str, int] = field(default_factory=dict)
    start: str = START
    saved_variables: bytes = b""
    # Strings that may grow so long that it matters when their memory is given back.
    bulky: frozenset[str] = frozenset()
    # Colour codes to start the first line with, for LIST.
    opening: bytes = b""

    def everything(self) -> Iterator[Statement]:
        yield from (*self.statements, *self.data, *self.functions)

    def with_statements(self, statements: Iterable[Statement]) -> "Code":
        return replace(self, statements=tuple(statements))

    def map(self, change: Callable[[Node], Node]) -> "Code":
        """The code with `change` applied to each statement's tree as a whole."""

        def changed(statements: Sequence[Statement]) -> tuple[Statement, ...]:
            return tuple([each.with_node(change(each.node)) for each in statements])

        return replace(
            self, statements=changed(self.statements), data=changed(self.data), functions=changed(self.functions)
        )

    def rewrite(self, change: Callable[[Node], Node]) -> "Code":
        """The code with `change` applied to every node."""
        return self.map(lambda node: node.rewrite(change))

    @cached_property
    def addressed(self) -> frozenset[str]:
        """The marks whose line numbers are used as numbers, so that any computed jump may reach them."""
        users = (each.node for each in self.everything() if each.target is None and each.kind != "RESTORE")
        conditions = (each.node.args[0] for each in self.statements if each.kind == "unless")
        names = frozenset(self.pinned).union(*map(_labels_in, (*users, *conditions)))
        return frozenset(name for name in names if not name.startswith(DATA_OF))

    @cached_property
    def restored(self) -> frozenset[str]:
        """The marks among the DATA that a RESTORE may mean."""
        direct = {name for each in self.statements if each.kind == "RESTORE" for name in _labels_in(each.node)}
        values = {name for each in self.everything() for name in _labels_in(each.node) if name.startswith(DATA_OF)}
        return frozenset(name.removeprefix(DATA_OF) for name in direct | values)

    @property
    def is_restarted_elsewhere(self) -> bool:
        """Whether a RUN clears the variables and then passes over the opening."""
        return any(each.kind == "RUN" and each.target != self.start for each in self.statements)

    def references(self) -> Counter[str]:
        """How often each mark among the statements is needed."""
        # A computed GO TO may come to 0.
        targets = (each.target or (self.start if each.kind == "GO TO" else None) for each in self.statements)
        return Counter([self.start, *self.addressed, *filter(None, targets)])

    def fresh_names(self, stem: str) -> Iterator[str]:
        """Names for new marks and variables. No program can spell them."""
        names = {node.name.rstrip("$") for each in self.everything() for node in each.node.walk()}
        return (name for index in range(1 << 30) if (name := f".{stem}{index}") not in names)


@lru_cache(maxsize=1 << 14)
def _labels_in(node: Node) -> tuple[str, ...]:
    return tuple(part.name for part in node.walk() if part.kind == "label")


def gather(statements: Iterable[Statement]) -> Code:
    """The code for statements as they were written, with DATA and DEF FN among them."""
    running: list[Statement] = []
    data: list[Statement] = []
    functions: dict[str, Statement] = {}
    for each in statements:
        if each.kind == "DATA":
            data += [each.with_node(Node("DATA", (item,))) for item in each.node.args]
        elif each.kind == "DEF FN":
            functions.setdefault(each.node.name, each.with_node(_with_own_parameters(each.node)))
        elif each.kind in ("RUN", "RESTORE") and not each.node.args:
            running.append(each.with_node(jump(START, each.kind)))
        elif each.kind == "INPUT":
            running.append(each.with_node(each.node.with_args(*map(_as_prompt, each.node.args))))
        else:
            running.append(each)
            data += [each] * (each.kind == "mark")
    return Code(tuple(running), tuple(data), tuple(functions.values()))


def _as_prompt(item: Node) -> Node:
    """Whatever a pass makes of a value that INPUT prints, it must not turn into a variable that INPUT sets."""
    return item if is_assignable(item) or item.kind in NOT_PRINTED else Node("prompt", (item,))


def _with_own_parameters(function: Node) -> Node:
    return localised(function, f"fn {function.name.rstrip('$')}", {each.name for each in function.args[:-1]})


def localised(node: Node, owner: str, names: set[str]) -> Node:
    """The tree with these variables renamed as their owner's."""

    def rename(part: Node) -> Node:
        is_variable = part.kind == "variable" or (part.kind == "element" and part.is_string)
        return part.named(f"{owner}.{part.name}") if is_variable and part.name in names else part

    return node.rewrite(rename)


def depth_faults(node: Node, place: Place) -> list[Fault]:
    level, depth = [node], 0
    while level := [arg for part in level for arg in part.args]:
        depth += 1
    return [Fault(place, f"this expression is more than {_DEEPEST_TREE} operations deep")] * (depth > _DEEPEST_TREE)


def refusal(place: Place, message: str, hint: str = "") -> ProgramError:
    return ProgramError([Fault(place, message, hint)])


def mark(name: str) -> Node:
    return Node("mark", name=name)


def label(name: str) -> Node:
    return Node("label", name=name)


def jump(name: str, kind: str = "GO TO") -> Node:
    return Node(kind, (label(name),))


def unless(condition: Node, name: str) -> Node:
    return Node("unless", (condition, label(name)))


def variable(name: str) -> Node:
    return Node("variable", name=name)


def string(data: bytes) -> Node:
    return Node("string", data=data)


def make(kind: str, *args: Node) -> Node:
    return Node(kind, args)


def concatenation(terms: Sequence[Node]) -> Node:
    """Very many are grouped in brackets, so that the tree does not grow too deep."""
    if len(terms) > _MOST_TERMS:
        half = len(terms) // 2
        return make("+", concatenation(terms[:half]), concatenation(terms[half:]))
    return reduce(partial(make, "+"), terms)


def is_computed(statement: Statement) -> bool:
    return statement.kind in (*JUMPS, "RESTORE") and statement.node.args[0].kind != "label"
