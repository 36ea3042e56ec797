"""The model that the notes are written from: every stored statement with its source's names, routine and jump."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from emulator_shim.tracing.stopwatch import Position
from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import JUMPS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Symbol
from tenliner.basic.tree.variables import symbols_in, targets, written_by
from tenliner.language.syntax.parts import SourcePart
from tenliner.packer.ir.constants import is_literal
from tenliner.packer.ir.printer import Printer
from tenliner.workbench.debugging.statements import StatementInfo, StatementTable
from tenliner.workbench.document import Document
from tenliner.workbench.entry.notes.jumps import END, Form, Jump, JumpFinder
from tenliner.workbench.entry.notes.names import SourceNames

_PRINTER = Printer(lambda node: node.symbol.name)
# A statement of one of these forms always goes to its target, and does nothing else.
_PLAIN_JUMPS = (Form.GO_TO, Form.SKIP, Form.POKED_JUMP, Form.LOOP_BACK)
# One of these lets control pass, and does nothing that the source does.
_PASSING = (Form.JOIN, Form.LOOP_HEAD, Form.POKED_LINE, Form.TRAMPOLINE)
_NOT_RUN = (Kind.DATA, Kind.DEF_FN, Kind.EMPTY, Kind.REM)


@dataclass(frozen=True, eq=False)
class Step:
    """A stored statement."""

    position: Position
    info: StatementInfo
    # Its tree with the source's names.
    node: Node
    jump: Jump | None
    # The routine that it comes from. It is None in plain BASIC, and for the set-up that the compiler adds.
    part: SourcePart | None

    @property
    def form(self) -> Form | None:
        return self.jump.form if self.jump else None

    @property
    def line(self) -> int:
        line, _ = self.position
        return line

    @property
    def listed(self) -> str:
        """The statement as the listing has it."""
        stored = self.info.stored
        return plain_text(stored.line.body[stored.start : stored.end])

    @property
    def is_plumbing(self) -> bool:
        """Whether it only leads from one piece of the source to another."""
        return self.form in _PLAIN_JUMPS or self.form in _PASSING or self.node.kind == Kind.EMPTY

    @property
    def is_run(self) -> bool:
        return self.node.kind not in _NOT_RUN


class Listing:
    """The steps of a document's program, in the order in which they are stored."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.statements = StatementTable(document)
        self.names = SourceNames(self.statements)
        infos = self.statements.by_position
        parts = {position: self._part_of(info.place) for position, info in infos.items()}
        nodes = [self.names.renamed(info, parts[position]) for position, info in infos.items()]
        jumps = JumpFinder(self.statements, nodes)
        self.steps = [
            Step(position, info, nodes[index], jumps.at(index), parts[position])
            for index, (position, info) in enumerate(infos.items())
        ]
        self.start = jumps.start_of(document.program.autostart or 0)
        self._indices = {position: index for index, position in enumerate(infos)}

    def _part_of(self, place: Place) -> SourcePart | None:
        return self.statements.part_of(place) if self.document.source and place.line else None

    def step_at(self, position: Position) -> Step | None:
        index = self._indices.get(position)
        return None if index is None else self.steps[index]

    def after(self, position: Position) -> Position:
        """Returns the position of the statement that is stored after this one."""
        following = self._indices[position] + 1
        return self.steps[following].position if following < len(self.steps) else END

    def steps_from(self, position: Position) -> Iterator[Step]:
        """Yields the statements that run from here on, taking the plain jumps but no condition, call or loop."""
        seen = set()
        while (step := self.step_at(position)) and position not in seen:
            seen.add(position)
            if step.is_run and not step.is_plumbing:
                yield step
            if step.jump and step.form in _PLAIN_JUMPS:
                position = step.jump.targets[0] if step.jump.targets else END
            else:
                position = self.after(position)

    def rows_of(self, step: Step) -> list[Place]:
        """Returns the rows of the source whose work a statement does, without the calls that have led to them."""
        if not self.document.was_rewritten or step.is_plumbing:
            return []
        own, *absorbed = step.info.places
        places = [own, *(place for place in absorbed if place not in self.calls)]
        return list(dict.fromkeys(self.lines_of(place)[0].at(0) for place in places if place.line))

    def lines_of(self, place: Place) -> tuple[Place, ...]:
        """Returns all the lines of the source's row at this place, which are several if backslashes join them."""
        return self._joined_lines.get(place.row, (place,))

    @cached_property
    def _joined_lines(self) -> dict[tuple[str, int], tuple[Place, ...]]:
        rows = self.document.source.tree.rows.values() if self.document.source else ()
        return {line.row: row.lines for row in rows for line in row.lines}

    @cached_property
    def calls(self) -> dict[Place, list[SourcePart | None]]:
        """The parts that are called at each place before packing."""
        unpacked = self.statements.unpacked
        calls = defaultdict(list)
        for statement in unpacked.by_position.values():
            if statement.node.kind == Kind.GO_SUB:
                calls[statement.place].append(unpacked.callee_of(statement))
        return dict(calls)

    def callee(self, step: Step) -> SourcePart | None:
        """Returns the routine of the source that a call or a jump starts, or None if the packer has made the call."""
        place = step.info.place
        first = next(self.steps_from(step.jump.targets[0]), None) if step.jump and step.jump.targets else None
        if not (first and first.part and first.part.kind and place in self.calls):
            return None
        if first.part in self.calls[place]:
            return first.part
        # The routine may begin with another that has been written into it.
        return self.calls[place][-1] if self.statements.unpacked.may_lead_to(place, first.part) else None

    @cached_property
    def setters(self) -> dict[Symbol, list[Step]]:
        """The statements that set each variable, without those that only create it early."""
        setters = defaultdict(list)
        for step in self.steps:
            for symbol in written_by(step.node):
                if step.node.kind != Kind.NEXT and not self.only_creates(step, symbol):
                    setters[symbol].append(step)
        return dict(setters)

    def only_creates(self, step: Step, symbol: Symbol) -> bool:
        """Whether the packer sets a variable here only so that the ROM finds it sooner."""
        if (
            not self.document.is_packed
            or symbol.purpose == Purpose.CONSTANT
            or step.node.kind not in (Kind.LET, Kind.READ)
        ):
            return False
        for target, assignment in zip(targets(step.node), step.info.assignments, strict=True):
            if target.symbol == symbol:
                return not any(row.text for row in assignment.rows)
        return False

    @cached_property
    def first_values(self) -> dict[Step, list[Node]]:
        """The items of DATA that each READ takes, for the READs that are sure to run first."""
        data = (step.node.args for step in self.steps if step.node.kind == Kind.DATA)
        items = [item for statement in data for item in statement]
        values = {}
        open_loops = 0
        for step in self.steps_from(self.start):
            kind = step.node.kind
            open_loops += (step.form == Form.FOR) - (step.form == Form.NEXT)
            is_a_branch = step.form not in (None, Form.FOR, Form.NEXT) or kind in (*JUMPS, Kind.RETURN)
            if is_a_branch or kind in (Kind.RESTORE, Kind.CLEAR):
                break
            if kind == Kind.READ:
                wanted = len(step.node.args)
                if open_loops or wanted > len(items):
                    break
                values[step] = items[:wanted]
                items = items[wanted:]
        return values

    @cached_property
    def constants(self) -> dict[Symbol, Node]:
        """The variables in which the packer keeps constants, with their values."""
        constants = {}
        for symbol, setters in self.setters.items():
            if symbol.purpose != Purpose.CONSTANT or len(setters) > 1:
                continue
            (step,) = setters
            values = [step.node.value] if step.node.kind == Kind.LET else self.first_values.get(step, [])
            for target, given in zip(targets(step.node), values, strict=False):
                if target.symbol == symbol and is_literal(given):
                    constants[symbol] = given
        return constants

    @cached_property
    def blocks(self) -> set[Symbol]:
        """The strings that DEFADD lays over memory, as the notes name them."""
        names = self.document.source_map.blocks
        uses = (pair for step in self.steps for pair in zip(step.info.uses, symbols_in(step.node), strict=False))
        return {symbol for use, symbol in uses if use.mention.symbol in names}

    def with_constants(self, node: Node) -> Node:
        """Returns a tree with the packer's constants written out."""

        def written_out(part: Node) -> Node:
            constant = self.constants.get(part.symbol)
            if not constant:
                return part
            return Node(Kind.SLICE, (constant, *part.args)) if part.args else constant

        return node.rewrite(written_out)

    def text(self, expression: Node) -> str:
        """Returns an expression with its constants written out, or named if they are texts that the source names."""
        named = expression.rewrite(
            lambda node: node.named(self._texts[node.symbol]) if node.symbol in self._texts else node
        )
        return plain_text(_PRINTER.expression(self.with_constants(named)))

    @cached_property
    def _texts(self) -> dict[Symbol, Symbol]:
        """The source's CONST for each of the packer's variables that keeps one of its texts."""
        source = self.document.source
        names = {text.data: name for name, text in source.constants.items() if text.is_string} if source else {}
        texts = {symbol: text.data for symbol, text in self.constants.items() if text.is_string}
        return {symbol: Symbol(names[data]) for symbol, data in texts.items() if data in names}


def where(position: Position) -> str:
    """Returns a position as the Spectrum's reports give it."""
    line, statement = position
    return f"{line}:{statement}"


def series(words: Iterable[str], conjunction: str = "and") -> str:
    """Returns `a, b and c`, without repeats."""
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def title_of(part: SourcePart) -> str:
    return str(part) if part.kind else f"the {part}"
