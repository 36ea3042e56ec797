"""The one way in which a pass changes code. The editor refuses what is illegal, and weighs what is offered.

A pass answers for the meaning of its own transformation. The editor answers for the traps that all of them share. It
refuses a change that
- makes a statement too wide for a line,
- gains, loses or reshapes an instance of the ROM's stack fault (see ir/rom_faults.py),
- touches or makes a call that overwrites a function's arguments (see `Effects.overwrites_arguments`), or
- puts a block of memory where it would mean something else (see passes/legalise/blocks.py).

Changes are staged, so that indices keep the meaning that the analyses of `editor.code` give them until `commit`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from tenliner.basic.program import PROGRAM_START
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Label, Purpose, Symbol
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.cost.model import CostModel
from tenliner.packer.ir.building import Namer
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.marks import without_idle_marks
from tenliner.packer.ir.rom_faults import faulty_shapes, spoils_stack

# No category has longer lines, so cutting a statement wider than this would cost more than any pass can win.
_WIDEST_TO_CUT = 250
# These build their string in the ROM's workspace, to which VAL also copies its text.
_MAKING_A_STRING = frozenset((Kind.ADD, Kind.CHR, Kind.STR, Kind.SCREEN, Kind.INKEY, Kind.VAL_STRING, Kind.FN))

# For each statement, or range of statements, by index: those that are to stand in its place.
Edit = Mapping[int | range, Sequence[Statement]]


class Offer(NamedTuple):
    """An edit that a pass proposes. `bonus` is what it saves that the statements do not show, in characters."""

    edit: Edit
    bonus: float = 0


@dataclass(frozen=True)
class PassSettings:
    """All that a pass is told besides the code."""

    cost: CostModel
    # Whether any control code may go into a string, whatever it does to LIST.
    unlistable: bool = False
    # What is cut off a wide statement takes at most this share of a line at a time.
    cut_share: float = 1

    @property
    def widest_text(self) -> int:
        """A wider PRINT than this would leave too large a gap at the end of a line."""
        return self.cost.widths.budget.limit // 2 + 20


class CodeEditor:
    def __init__(self, code: Code, settings: PassSettings) -> None:
        self.code = code
        self.settings = settings
        self.cost = settings.cost.for_code(code)
        # What now stands for each statement that has been replaced. The first index of a range has all of it.
        self._staged: dict[int, Sequence[Statement]] = {}
        self._namers: dict[Purpose, Namer] = {}
        # The variables that the staged changes replace, each with its holder.
        self._recoded: list[tuple[Symbol, Symbol]] = []

    def namer(self, purpose: Purpose) -> Namer:
        """Returns the source of new names for one purpose. No name that it gives is in use."""
        if purpose not in self._namers:
            self._namers[purpose] = self.code.namer(purpose)
        return self._namers[purpose]

    def new_label(self, purpose: Purpose) -> Label:
        return self.namer(purpose).label()

    def new_variable(self, purpose: Purpose, is_string: bool = False) -> Node:
        return self.namer(purpose).variable(is_string)

    def note_recoding(self, original: Symbol, holder: Symbol) -> None:
        """Tells the source map that a staged change keeps a variable's values in `holder`, in another form."""
        self._recoded.append((original, holder))

    def current(self, *spans: int | range) -> list[Statement]:
        """Returns what stands for these statements, with the staged changes."""
        statements = self.code.statements
        return [
            statement
            for index in chain.from_iterable(map(_indices, spans))
            for statement in self._staged.get(index, statements[index : index + 1])
        ]

    def is_untouched(self, *spans: int | range) -> bool:
        """Whether no staged change has replaced any of these statements."""
        return self._staged.keys().isdisjoint(chain.from_iterable(map(_indices, spans)))

    def is_legal(self, old: Iterable[Statement], new: Iterable[Statement]) -> bool:
        """Whether the editor would let these statements replace those."""
        old_nodes = {statement.node for statement in old}
        new_nodes = {statement.node for statement in new}
        return self._is_legal(old_nodes - new_nodes, new_nodes - old_nodes)

    def gain(self, edit: Edit, bonus: float = 0) -> float:
        """Returns what the edit would save by the cost model, or 0 if it would save nothing or is illegal."""
        old = self.current(*edit)
        new = list(chain.from_iterable(edit.values()))
        gain = self.cost.gain(old, new, bonus)
        return gain if gain > 0 and self.is_legal(old, new) else 0

    def replace(self, edit: Edit) -> bool:
        """Stages the edit, whatever it costs, unless it is illegal. Returns whether it has."""
        if not self.is_legal(self.current(*edit), chain.from_iterable(edit.values())):
            return False
        self._stage(edit)
        return True

    def replace_if_cheaper(self, edit: Edit, bonus: float = 0) -> bool:
        """Stages the edit if it is legal and pays. Returns whether it has."""
        return self.take_best([Offer(edit, bonus)])

    def take_best(self, offers: Iterable[Offer]) -> bool:
        """Stages the legal offer that gains most, if any gains at all. Of two that gain alike it takes the first."""
        best = None
        most = 0.0
        for offer in offers:
            gain = self.gain(*offer)
            if gain > most:
                best = offer
                most = gain
        if best:
            self._stage(best.edit)
        return best is not None

    def sweep(self, offers_at: Callable[[int], Iterable[Offer]]) -> None:
        """Goes through the code once, and takes the best offer at each statement that is still untouched."""
        for index in range(len(self.code.statements)):
            if index not in self._staged:
                self.take_best(offer for offer in offers_at(index) if self.is_untouched(*offer.edit))

    def map_statements(self, change: Callable[[Node], Node]) -> None:
        """Commits `change` to the tree of every statement, item of DATA and DEF FN for which the result is legal."""

        def legal_change(node: Node) -> Node:
            changed = change(node)
            return changed if changed == node or self._is_legal({node}, {changed}) else node

        self.code = self.commit().map(legal_change)

    def replace_code(self, code: Code) -> bool:
        """Commits a whole new program, for a change to DATA, functions, names or the order of the code.

        It may drop what cannot run, and may have statements that are still to be cut. It is refused if it gains an
        instance of one of the ROM's two faults. Returns whether it has been taken.
        """
        assert not self._staged, "commit the staged changes first"
        if code is self.code:
            return True
        old = [statement.node for statement in self.code.everything()]
        new = [statement.node for statement in code.everything()]
        if not _shapes(new).keys() <= _shapes(old).keys():
            return False
        if _overwrites_arguments(new, code) and not _overwrites_arguments(old, self.code):
            return False
        if code.blocks and any(_misplaces_a_block(node, code) for node in set(new) - set(old)):
            return False
        self.code = code
        self._namers.clear()
        return True

    def legalise(self, code: Code) -> None:
        """Commits a whole new program unchecked. It is for the required passes, which may not be refused."""
        self.code = code

    def commit(self) -> Code:
        """Applies the staged changes, and drops the marks that have become idle. Indices then refer to the new code.

        If nothing has changed it returns the same object, whose analyses are known.
        """
        if self._staged:
            self.code = self.code.with_statements(self.current(range(len(self.code.statements))))
            self.code = self.code.with_holders(self._recoded, is_recoded=True)
            self._staged = {}
            self._recoded = []
        self.code = without_idle_marks(self.code)
        return self.code

    def _stage(self, edit: Edit) -> None:
        for span, statements in edit.items():
            first, *others = _indices(span)
            self._staged[first] = statements
            self._staged.update(dict.fromkeys(others, ()))

    def _is_legal(self, removed: Collection[Node], added: Collection[Node]) -> bool:
        # A fault may only vanish together with its cause, as when `STR$ 5` is folded.
        if any(map(spoils_stack, added)) and _shapes(added) != _shapes(removed):
            return False
        if _overwrites_arguments([*removed, *added], self.code):
            return False
        if self.code.blocks and any(_misplaces_a_block(node, self.code) for node in added):
            return False
        widths = self.cost.widths
        for node in filter(widths.is_too_wide, added):
            # A PRINT is cheap to cut, and so is one more piece of what must be cut anyway.
            widest = max(_WIDEST_TO_CUT, sum(map(widths.of, removed)))
            may_be_cut = node.kind == Kind.PRINT and widths.of(node) <= widest
            if not may_be_cut and widths.of(node) > max(map(widths.of, removed), default=0):
                return False
        return True


def _indices(span: int | range) -> range:
    return span if isinstance(span, range) else range(span, span + 1)


def _shapes(nodes: Iterable[Node]) -> Counter[Node]:
    return Counter(chain.from_iterable(map(faulty_shapes, nodes)))


def _misplaces_a_block(statement: Node, code: Code) -> bool:
    """A function does not see DEFADD's table, a PRINT may change the block that it prints, and LET needs a name."""
    if statement.kind == Kind.POKE and (statement.left.is_string or statement.right.is_string):
        if statement.left.kind != Kind.BLOCK or not statement.right.is_string:
            return True
        is_above_program = any(last >= PROGRAM_START for _, last in code.blocks[statement.left.symbol])
        return is_above_program and _needs_workspace(statement.right)
    return statement.kind not in (Kind.LET, Kind.POKE, Kind.UNLESS) and Kind.BLOCK in kinds_in(statement)


def _needs_workspace(expression: Node) -> bool:
    """While the ROM makes room for a string, it moves the target of a LET along if that lies above the program."""
    return any(
        part.kind == Kind.VAL or (part.is_string and part.kind in _MAKING_A_STRING) for part in expression.walk()
    )


def _overwrites_arguments(nodes: Iterable[Node], code: Code) -> bool:
    return any(Kind.FN in kinds_in(node) and code.ask(Effects).overwrites_arguments(node) for node in nodes)
