"""The intermediate representation: a program without lines, as a flat row of statements, marks and jumps.

It has three statements that BASIC lacks. A `mark` is a named place, to which `label` nodes refer. `unless c GO TO a`
jumps to a mark when its condition is 0, and stands for every IF and every loop's test. `END` ends the program as
running off its last line does. `pack --dump-ir` prints the code.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Final, TypeVar

from tenliner.basic.errors import Place
from tenliner.basic.source_map import Replacement
from tenliner.basic.tree.kinds import JUMPS, LINE_TAKERS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Aspect, Label, Purpose, Symbol
from tenliner.basic.tree.variables import is_assignable, symbols_in
from tenliner.packer.ir.building import START, Namer, jump, label, localised, make
from tenliner.packer.ir.printer import NOT_PRINTED, statement_size
from tenliner.packer.ir.properties import NO_FALL_THROUGH

_Result = TypeVar("_Result")
_MAY_JUMP = frozenset((*JUMPS, Kind.UNLESS))


@dataclass(slots=True)
class Statement:
    """A statement's tree, with where it was written and how often it runs. It is immutable, as a Node is."""

    node: Final[Node]
    # A message about the statement points here.
    place: Final[Place]
    # Whether the author has put it in a HOT block.
    hot: Final[bool] = False
    # The places of other statements whose work this one has taken over, for the source map.
    absorbed: Final[tuple[Place, ...]] = ()
    # How often it runs in the profiled game. A pass that moves or copies a statement must keep this true.
    count: Final[float] = 0
    kind: Kind = field(init=False, compare=False)
    # The mark that it jumps to or calls, unless that is computed.
    target: Label | None = field(init=False, compare=False)

    def __post_init__(self) -> None:
        args = self.node.args
        self.kind = self.node.kind
        is_direct_jump = self.kind in _MAY_JUMP and args and args[-1].kind == Kind.LABEL
        self.target = args[-1].label if is_direct_jump else None

    @property
    def falls_through(self) -> bool:
        return self.kind not in NO_FALL_THROUGH

    @property
    def is_computed(self) -> bool:
        """Whether it goes to, or restores, a line that is worked out as the program runs."""
        return self.kind in LINE_TAKERS and self.node.operand.kind != Kind.LABEL

    @property
    def places(self) -> tuple[Place, ...]:
        return self.place, *self.absorbed

    @property
    def placed_items(self) -> list[Node]:
        """The items of a PRINT, READ or DATA with their places, which they keep when statements are joined."""
        return [item if item.places else replace(item, places=self.places) for item in self.node.args]

    def aimed_at(self, name: Label) -> "Statement":
        """Returns the same jump, call or condition with another target."""
        *operands, _ = self.node.args
        return self.with_node(self.node.with_args(*operands, label(name)))

    def with_node(self, node: Node) -> "Statement":
        """Returns a statement with this tree, and with the place and the count of this one."""
        return self if node is self.node else Statement(node, self.place, self.hot, self.absorbed, self.count)

    def with_count(self, count: float) -> "Statement":
        return Statement(self.node, self.place, self.hot, self.absorbed, count)

    def with_spans_of(self, *others: "Statement") -> "Statement":
        """Returns this statement as the one that also does the work of the others, for the source map."""
        _, *absorbed = dict.fromkeys(place for statement in (self, *others) for place in statement.places)
        return Statement(self.node, self.place, self.hot, tuple(absorbed), self.count)


@dataclass(frozen=True)
class Code:
    """A whole program. It is immutable, so each analysis of it is worked out only once.

    DATA and DEF FN work wherever they stand, so they are kept apart until the layout finds room for them.
    """

    statements: tuple[Statement, ...]
    # One DATA statement for each item, with the marks that RESTORE may name between them.
    data: tuple[Statement, ...] = ()
    functions: tuple[Statement, ...] = ()
    # The variables and functions that must keep their names, as a text may name them while the program runs.
    kept: frozenset[Symbol] = frozenset()
    # If the program has computed jumps: the marks that must start lines, with the numbers of those lines.
    pinned: Mapping[Label, int] = field(default_factory=dict)
    start: Label = START
    # The variables that came with the program on its tape.
    saved_variables: bytes = b""
    # The strings that may grow so long that it matters when their memory is given back.
    bulky: frozenset[Symbol] = frozenset()
    # The strings that DEFADD may lay over memory, each with the stretches of addresses that it may reach.
    blocks: Mapping[Symbol, frozenset[tuple[float, float]]] = field(default_factory=dict)
    # The arrays for which the author vouches, by AS BYTE, that they hold only whole numbers from 0 to 255.
    byte_arrays: frozenset[Symbol] = frozenset()
    # Colour codes for the start of the first line, which make LIST readable.
    first_codes: bytes = b""
    # The variables that hold something else than the source gives them, which a debugger must not show.
    recoded: frozenset[Symbol] = field(default=frozenset(), compare=False)
    # The variables that stand for others, so that a debugger and an entry's notes can give the source's names.
    replacements: tuple[Replacement, ...] = field(default=(), compare=False)
    _analyses: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def ask(self, analysis: Callable[["Code"], _Result]) -> _Result:
        """Returns the result of an analysis of this code, as in `code.ask(FlowGraph)`, and keeps it."""
        if analysis not in self._analyses:
            self._analyses[analysis] = analysis(self)
        result: _Result = self._analyses[analysis]
        return result

    def everything(self) -> tuple[Statement, ...]:
        """Returns the statements that run, then the DATA, and then the DEF FNs."""
        return self.statements + self.data + self.functions

    def within(self, span: range) -> tuple[Statement, ...]:
        return self.statements[span.start : span.stop]

    def with_holders(self, holders: Iterable[tuple[Symbol, Symbol]], is_recoded: bool) -> "Code":
        """Returns the code with a note that, in each of these pairs, the second variable has replaced the first."""
        new = [
            Replacement(original.with_part(None), holder.with_part(None), is_recoded) for original, holder in holders
        ]
        return replace(self, replacements=(*self.replacements, *new)) if new else self

    def with_statements(self, statements: Iterable[Statement]) -> "Code":
        return self.with_parts(statements, self.data, self.functions)

    def with_parts(
        self, statements: Iterable[Statement], data: Iterable[Statement], functions: Iterable[Statement]
    ) -> "Code":
        """Returns the code with these parts. If nothing has changed it is the same object, whose analyses are known."""
        statements = tuple(statements)
        data = tuple(data)
        functions = tuple(functions)
        if (statements, data, functions) == (self.statements, self.data, self.functions):
            return self
        return replace(self, statements=statements, data=data, functions=functions)

    def map(self, change: Callable[[Node], Node]) -> "Code":
        """Returns the code with `change` applied to each statement's tree as a whole."""

        def changed(statements: Iterable[Statement]) -> list[Statement]:
            return [statement.with_node(change(statement.node)) for statement in statements]

        return self.with_parts(changed(self.statements), changed(self.data), changed(self.functions))

    def rewrite(self, change: Callable[[Node], Node]) -> "Code":
        """Returns the code with `change` applied to every node of every tree, leaves first."""
        return self.map(lambda node: node.rewrite(change))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(symbols_in(statement.node) for statement in self.everything()))

    @cached_property
    def addressed(self) -> frozenset[Label]:
        """The marks whose address is taken: their line numbers are values, so a computed jump may reach them."""
        names = set(self.pinned)
        for statement in self.everything():
            if statement.kind == Kind.UNLESS:
                names.update(labels_in(statement.node.condition))
            elif statement.target is None and statement.kind != Kind.RESTORE:
                names.update(labels_in(statement.node))
        return frozenset(name for name in names if name.aspect != Aspect.DATA)

    @cached_property
    def restored(self) -> frozenset[Label]:
        """The marks among the DATA that a RESTORE may mean."""
        return frozenset(
            name.asking(Aspect.LINE)
            for statement in self.everything()
            for name in labels_in(statement.node)
            if name.aspect == Aspect.DATA or statement.kind == Kind.RESTORE
        )

    @property
    def is_restarted_elsewhere(self) -> bool:
        """Whether a RUN clears the variables and then goes on somewhere else than at the start."""
        return any(statement.kind == Kind.RUN and statement.target != self.start for statement in self.statements)

    @cached_property
    def references(self) -> Counter[Label]:
        """How often each mark among the statements is referred to. Being the start, or addressed, counts once."""
        names = [self.start, *self.addressed]
        for statement in self.statements:
            if statement.target:
                names.append(statement.target)
            elif statement.kind == Kind.GO_TO:
                # A computed GO TO may come to 0.
                names.append(self.start)
        return Counter(names)

    def namer(self, purpose: Purpose) -> Namer:
        """Returns a source of names for this purpose that the code does not use yet."""
        names: tuple[Symbol | Label, ...] = (*self.symbols, *(statement.node.label for statement in self.statements))
        return Namer(purpose, {name.name.removesuffix("$") for name in names if name.purpose is purpose})


# The code after each pass, by the name of the pass.
Stages = Mapping[str, Code]


@lru_cache(maxsize=1 << 14)
def labels_in(node: Node) -> tuple[Label, ...]:
    return tuple(part.label for part in node.walk() if part.kind == Kind.LABEL)


def gather(statements: Iterable[Statement]) -> Code:
    """Returns the code for statements as they were written, with their DATA and DEF FN set apart."""
    running: list[Statement] = []
    data: list[Statement] = []
    functions: dict[Symbol, Statement] = {}
    for statement in statements:
        node = statement.node
        if node.kind == Kind.DATA:
            data += [statement.with_node(make(Kind.DATA, item)) for item in node.args]
        elif node.kind == Kind.DEF_FN:
            # The ROM takes the first definition of a name.
            functions.setdefault(node.symbol, statement.with_node(with_own_parameters(node)))
        elif node.kind in (Kind.RUN, Kind.RESTORE) and not node.args:
            running.append(statement.with_node(jump(START, node.kind)))
        elif node.kind == Kind.INPUT:
            running.append(statement.with_node(node.with_args(*map(_as_prompt, node.args))))
        else:
            running.append(statement)
        if node.kind == Kind.MARK:
            data.append(statement)
    return Code(tuple(running), tuple(data), tuple(functions.values()))


def _as_prompt(item: Node) -> Node:
    """INPUT sets a bare variable but prints any other value. A `prompt` node stays printed after any pass."""
    return item if is_assignable(item) or item.kind in NOT_PRINTED else make(Kind.PROMPT, item)


def with_own_parameters(function: Node) -> Node:
    """Returns a DEF FN whose parameters are symbols of its own, apart from the variables of the same names."""
    return localised(function, function.symbol, {Symbol(parameter.symbol.name) for parameter in function.parameters})


def size_of(code: Code) -> int:
    """Returns the program's length in characters, as if all its DATA were one statement."""
    items = sum(statement_size(item.node) - 1 for item in code.data if item.kind != Kind.MARK)
    statements = sum(statement_size(statement.node) for statement in code.statements + code.functions)
    return len(code.first_codes) + items + statements
