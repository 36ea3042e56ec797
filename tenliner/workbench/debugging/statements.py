"""The debugger's table of statements: where every stored statement was written, and which variables it assigns.

A row of the source is represented by its Place at column 0.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from emulator_shim.tracing.stopwatch import Position
from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Space, Symbol
from tenliner.basic.tree.variables import targets
from tenliner.contest.checks.outline import Outline, StoredStatement
from tenliner.language.syntax.parts import MAIN, SourcePart, parts_by_row
from tenliner.packer.ir.constants import value
from tenliner.workbench.debugging.holders import Holders
from tenliner.workbench.document import Document, public_name
from tenliner.workbench.mentions import Mention, mentions

# The ROM steps over these statements, so the debugger does too.
_SKIPPED = (Kind.DATA, Kind.DEF_FN)


class Assignment(NamedTuple):
    """One variable that a stored statement sets."""

    stored: Symbol
    # The author's variable, or None for one that the packer has added.
    meant: Symbol | None
    # The source rows that the assignment came from.
    rows: frozenset[Place]


class Use(NamedTuple):
    """A name in a stored statement, with the variable that it stands for there."""

    mention: Mention
    # The author's variable, even if the packer has merged it with another. It is None for one of the packer's own.
    meant: Symbol | None
    # Whether the name holds that variable's values in another form, such as the CODE of a key or with an offset.
    is_recoded: bool


@dataclass(frozen=True)
class StatementInfo:
    """A stored statement and its origin."""

    stored: StoredStatement
    # Where it was written, followed by the places of any statements that were merged into it.
    places: tuple[Place, ...]
    assignments: tuple[Assignment, ...]
    # This is False for a part of the layout, and for the set-up code that the packer adds.
    is_the_authors: bool
    # The author's variables that the statement names.
    named: frozenset[Symbol]
    # All its names, from left to right.
    uses: tuple[Use, ...]

    @property
    def node(self) -> Node:
        return self.stored.node

    @property
    def place(self) -> Place:
        return self.places[0]


class StatementTable:
    """The statements of a document, by their position: the line number and the statement's number within the line."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.by_position: dict[Position, StatementInfo] = {}
        # The name to show for every variable, in the author's capitals and in the order of first use.
        self.names: dict[Symbol, str] = {}
        self._holders = Holders(document.source_map)
        outline = Outline(document.program)
        for line, (first, end) in zip(document.program.lines, pairwise(outline.line_starts), strict=True):
            line_mentions = list(mentions(document, line))
            for number, statement in enumerate(outline.statements[first:end], 1):
                self.by_position[line.number, number] = self._describe(statement, line_mentions)
            for mention in line_mentions:
                meant = mention.meant
                if meant and meant not in self.names and _is_a_variable(meant):
                    self.names[meant] = f"{meant.owner.name}.{mention.written}" if meant.owner else mention.written

    def _describe(self, statement: StoredStatement, line_mentions: Sequence[Mention]) -> StatementInfo:
        node = statement.node
        number = statement.line.number
        start = statement.start + node.at
        spans = self.document.source_map.spans_within(number, start, statement.end)
        places = tuple(dict.fromkeys(place for span in spans for place in span.places))
        places = places or (self.document.place_of(number, start),)
        inside = [mention for mention in line_mentions if statement.start <= mention.offset < statement.end]
        set_here = [
            next(mention for mention in inside if mention.offset >= statement.start + target.at)
            for target in targets(node)
        ]
        uses = {mention: self._use(mention, is_set=mention in set_here) for mention in inside}
        assignments = []
        for mention in set_here:
            use = uses[mention]
            rows = frozenset(place.at(0) for place in mention.places)
            assignments.append(Assignment(mention.stored, mention.meant if use.is_recoded else use.meant, rows))
        is_layout = node.kind in (Kind.FOR, Kind.NEXT) and not assignments[0].meant and _is_unconditional(node)
        is_the_authors = bool(places[0].text) and not is_layout and node.kind not in _SKIPPED
        named = frozenset(mention.meant for mention in inside if mention.meant)
        return StatementInfo(statement, places, tuple(assignments), is_the_authors, named, tuple(uses.values()))

    def _use(self, mention: Mention, is_set: bool) -> Use:
        """Of the variables that a name may hold, it takes the one that the source's statement sets or names."""
        originals = self._holders.originals(mention.symbol)
        if not is_set and (copy := self._dropped_copy(mention, originals)):
            return Use(mention, copy, originals[mention.symbol])
        if len(originals) == 1:
            return Use(mention, mention.meant, originals[mention.symbol])
        in_the_source = self.unpacked.set_at if is_set else self.unpacked.named_at
        likeliest = [symbol for place in mention.places for symbol in originals if symbol in in_the_source([place])]
        for symbol in (*likeliest, *originals):
            if symbol.is_written:
                return Use(mention, symbol, originals[symbol])
        return Use(mention, None, is_recoded=False)

    def _dropped_copy(self, mention: Mention, originals: Collection[Symbol]) -> Symbol | None:
        """Returns `a` if the source has `a = b` and then reads `a` here, where the packed statement reads `b`."""
        own, *absorbed = mention.places
        if not (absorbed and self.document.is_packed):
            return None
        named = self.unpacked.named_at([own])
        for statement in self.unpacked._statements_at(absorbed):
            if statement.node.kind == Kind.LET and all(side.kind == Kind.VARIABLE for side in statement.node.args):
                copy, original = (use.meant for use in statement.uses)
                if original in originals and copy in named and named.isdisjoint(originals):
                    return copy
        return None

    @cached_property
    def unpacked(self) -> "StatementTable":
        """The table of the program before packing. It is this table if the program is not packed."""
        if self.document.is_packed and self.document.unpacked:
            return StatementTable(self.document.unpacked)
        return self

    @cached_property
    def assignments(self) -> list[Assignment]:
        return [assignment for statement in self.by_position.values() for assignment in statement.assignments]

    @cached_property
    def recoded_in(self) -> dict[Symbol, Symbol]:
        """The stored name of each of the author's variables that packing keeps in another form."""
        uses = (use for statement in self.by_position.values() for use in statement.uses)
        return {use.meant: use.mention.stored for use in uses if use.meant and use.is_recoded}

    @cached_property
    def assignment_rows(self) -> dict[Symbol, set[Place]]:
        """The rows that assign each of the author's variables."""
        rows: dict[Symbol, set[Place]] = defaultdict(set)
        for assignment in self.assignments:
            if assignment.meant:
                rows[assignment.meant] |= assignment.rows
        return rows

    @cached_property
    def intact_assignment_rows(self) -> dict[Symbol, set[Place]]:
        """For each variable, the rows that assign it once, and that packing has nowhere merged with another row."""
        written: Counter[tuple[Symbol | None, Place]] = Counter()
        for assignment in self.unpacked.assignments:
            written.update((assignment.meant, row) for row in assignment.rows)
        merged: set[Place] = set()
        for statement in self.by_position.values():
            if len(statement.places) > 1:
                merged.update(place.at(0) for place in statement.places)
        intact: dict[Symbol, set[Place]] = defaultdict(set)
        for symbol, rows in self.assignment_rows.items():
            intact[symbol] = {row for row in rows - merged if written[symbol, row] == 1}
        return intact

    @cached_property
    def _parts(self) -> dict[tuple[str, int], SourcePart]:
        return parts_by_row(self.document.source.tree) if self.document.source else {}

    def part_of(self, place: Place) -> SourcePart:
        """Returns the SUB or other part of the source that holds this place."""
        return self._parts.get(place.row, MAIN)

    @cached_property
    def _callees(self) -> dict[Place, SourcePart | None]:
        """The part that every GO SUB calls, by the GO SUB's place. It is None for a computed GO SUB."""
        calls = (statement for statement in self.by_position.values() if statement.node.kind == Kind.GO_SUB)
        return {call.place: self.callee_of(call) for call in calls}

    def callee_of(self, call: StatementInfo) -> SourcePart | None:
        """Returns the part that holds the first statement of a GO SUB's line, unless that line is computed."""
        line = value(call.node.operand)
        entry = None if line is None else self.by_position.get((int(line), 1))
        return self.part_of(entry.place) if entry else None

    def calls_directly(self, places: Collection[Place], part: SourcePart) -> bool:
        """Whether there is a call of that part, or a computed call, at one of these places."""
        return any(self._callees[place] in (part, None) for place in places if place in self._callees)

    def may_lead_to(self, call: Place, part: SourcePart) -> bool:
        """Whether there is a call at this place from which that part can be reached."""
        if call not in self._callees:
            return False
        reached = {self._callees[call]}
        pending = list(reached)
        while pending:
            caller = pending.pop()
            callees = {callee for place, callee in self._callees.items() if self.part_of(place) == caller}
            pending += callees - reached
            reached |= callees
        return part in reached or None in reached

    def where(self, position: Position, place: Place | None = None) -> str:
        """Returns a statement's file and row. Plain BASIC also gets the line and statement, as a report has them.

        `place` chooses among the source statements that have gone into the stored one.
        """
        line, number = position
        as_reported = f"{line}:{number}"
        if not place and position in self.by_position:
            place = self.by_position[position].place
        if not place or not place.line:
            return as_reported
        row = f"{public_name(place.file)}:{place.line}"
        return row if self.document.was_rewritten else f"{row} ({as_reported})"

    @cached_property
    def starts(self) -> dict[Position, list[Place]]:
        """For each stored statement, the source statements whose work starts with it."""
        starts = {}
        previous: tuple[Place, ...] = ()
        for position, statement in self.by_position.items():
            places = statement.places if statement.is_the_authors else ()
            starts[position] = [place for place in places if place not in previous]
            previous = places
        return starts

    def beginnings(self, place: Place) -> list[Position]:
        """Returns where the work of a source statement starts, once for every copy that packing has made."""
        return [position for position, places in self.starts.items() if place in places]

    def named_at(self, places: Collection[Place]) -> set[Symbol]:
        """Returns the author's variables that the statements at these places name."""
        return {symbol for statement in self._statements_at(places) for symbol in statement.named}

    def set_at(self, places: Collection[Place]) -> set[Symbol]:
        """Returns the author's variables that the statements at these places set."""
        symbols: set[Symbol] = set()
        for statement in self._statements_at(places):
            symbols.update(assignment.meant for assignment in statement.assignments if assignment.meant)
        return symbols

    def _statements_at(self, places: Collection[Place]) -> list[StatementInfo]:
        return [statement for statement in self.by_position.values() if statement.place in places]


def _is_a_variable(symbol: Symbol) -> bool:
    """Whether the symbol is a global or a routine's local, and not a function or the parameter of a DEF FN."""
    return symbol.space != Space.FUNCTION and (not symbol.owner or isinstance(symbol.owner, Label))


def _is_unconditional(node: Node) -> bool:
    """Whether a FOR or NEXT of the packer's only jumps. A FOR with computed bounds stands for a condition."""
    if node.kind == Kind.NEXT:
        return True
    _, *bounds = node.args
    return all(bound.kind == Kind.NUMBER for bound in bounds)
