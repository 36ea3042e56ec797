"""Writes an arrangement as lines of statements, in the forms that costing.py has chosen for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Aspect, Label, Purpose
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.building import jump, label, made_variable, make, mark, unless
from tenliner.packer.ir.code import Statement
from tenliner.packer.ir.constants import number
from tenliner.packer.layout import forms
from tenliner.packer.layout.arrangements import Arrangement, first_present
from tenliner.packer.layout.forms import JumpForm, TestForm
from tenliner.packer.layout.pieces import Piece, PieceGraph, Role
from tenliner.packer.layout.print_splits import rejoined
from tenliner.packer.layout.tables import Array, Tables, without_idle_restore

# This prints as nothing, but unlike EMPTY it counts as a statement and gets its colon.
_EMPTY_STATEMENT = Node(Kind.MARK)


class Entry(NamedTuple):
    """A statement of a line. `flow` says where control goes, for the analyses, and `text` is what is written."""

    flow: Statement
    text: Node


def label_of(piece: int, aspect: Aspect = Aspect.LINE) -> Label:
    return Label(str(piece), Purpose.PIECE, aspect)


def write_entries(graph: PieceGraph, tables: Tables, arrangement: Arrangement, places: Array) -> list[list[Entry]]:
    """Returns the entries of each line, and then those of the line after the last, which has only marks."""
    return _Writer(graph, tables, arrangement, places).lines


class _Writer:
    def __init__(self, graph: PieceGraph, tables: Tables, arrangement: Arrangement, places: Array) -> None:
        self._graph = graph
        self._ranges = graph.code.ask(Ranges)
        self._arrangement = arrangement
        self._numbers = tables.numbers.tolist()
        self._places = places
        # The code's own marks that must stay, by their piece.
        self._marks: dict[int, list[Label]] = {}
        for name, piece in graph.marks.items():
            self._marks.setdefault(int(first_present(tables, arrangement, piece)), []).append(name)
        self._data = iter(graph.data)
        self.lines: list[list[Entry]] = [[]]
        previous = graph.line_break
        for index in arrangement.order.tolist():
            self._add(index, previous)
            previous = index
            if index == graph.exit:
                break

    def _add(self, index: int, previous: int) -> None:
        piece = self._graph.pieces[index]
        line = self.lines[-1]
        if piece.role == Role.BREAK:
            if line:
                self.lines.append([])
        elif piece.role == Role.FUNCTION:
            line.append(Entry(piece.statement.with_node(EMPTY), piece.text))
        elif piece.role == Role.DATA:
            self._add_data(is_continued=self._graph.pieces[previous].role == Role.DATA)
        else:
            if piece.role == Role.CONTINUATION and previous == index - 1:
                flow, text = line.pop()
                line.append(Entry(flow, make(Kind.PRINT, *rejoined(text.args, piece.items))))
            else:
                line += self._arrivals(index, line)
                line += self._own_text(index)
            if piece.role != Role.EXIT:
                line += self._departure(index)

    def _add_data(self, is_continued: bool) -> None:
        """Pieces of DATA are alike to the search, and take the items in turn."""
        line = self.lines[-1]
        index = next(self._data)
        piece = self._graph.pieces[index]
        if is_continued:
            flow, text = line.pop()
            line.append(Entry(flow, make(Kind.DATA, *text.args, *piece.text.args)))
            return
        if piece.is_restored:
            line.append(Entry(piece.statement.with_node(mark(label_of(index, Aspect.DATA))), EMPTY))
        line.append(Entry(piece.statement.with_node(EMPTY), piece.text))

    def _arrivals(self, index: int, line: Sequence[Entry]) -> list[Entry]:
        """Returns the marks and the loop heads before a piece."""
        statement = self._graph.pieces[index].statement
        place = self._places[index]
        entries = []
        texts = [entry.text for entry in line if entry.text is not EMPTY]
        if place.is_poked_to and texts and texts[-1].kind == Kind.IF:
            entries.append(Entry(statement.with_node(EMPTY), _EMPTY_STATEMENT))
        names = [*self._marks.get(index, ()), label_of(index)]
        entries += [Entry(statement.with_node(mark(name)), EMPTY) for name in names]
        for aspect, is_wanted in ((Aspect.LOOP, place.has_loop_head), (Aspect.UNTIL, place.has_until_head)):
            if is_wanted:
                name = label_of(index, aspect)
                text = forms.loop_head(made_variable(Purpose.LOOP, name), is_endless=aspect == Aspect.LOOP)
                runs = max(0, statement.count - float(place.loop_landings + place.until_landings))
                entries.append(Entry(statement.with_node(EMPTY).with_count(runs), text))
                entries.append(Entry(statement.with_node(mark(name)), EMPTY))
        return entries

    def _own_text(self, index: int) -> Iterator[Entry]:
        graph = self._graph
        piece = graph.pieces[index]
        statement = piece.statement.with_count(piece.count)
        if index == graph.trampoline:
            # The analyses take a call to go straight to its subroutine, so to them this is never reached.
            yield from (Entry(statement.with_node(Node(Kind.END)), text) for text in forms.trampoline())
        elif piece.role == Role.EXIT:
            yield Entry(statement.with_node(Node(Kind.END)), EMPTY)
        elif piece.role == Role.TEST:
            yield from self._test(index, piece, statement)
        elif piece.role == Role.CALL:
            callee = int(self._places[index].away)
            call = statement.aimed_at(label_of(callee))
            if self._places[callee].is_head:
                yield Entry(call, call.node)
            else:
                place = label(label_of(callee, Aspect.PLACE))
                yield Entry(statement.with_node(EMPTY), make(Kind.LET, forms.PLACE, place))
                yield Entry(call, jump(label_of(graph.trampoline), Kind.GO_SUB))
        elif piece.role != Role.JUMP:
            flow = statement if statement.kind == Kind.RUN else statement.with_node(piece.text)
            yield Entry(flow, without_idle_restore(piece.text, graph))

    def _test(self, index: int, piece: Piece, statement: Statement) -> Iterator[Entry]:
        place = self._places[index]
        is_inverted = bool(place.is_inverted)
        condition = forms.staying_condition(piece, is_inverted)
        away = int(place.away)

        def branch(aspect: Aspect, text: Node) -> Entry:
            return Entry(statement.with_node(unless(condition, label_of(away, aspect))), text)

        match place.test_form:
            case TestForm.IF:
                yield branch(Aspect.LINE, forms.plain_if(condition))
            case TestForm.GUARD:
                yield branch(Aspect.JOIN, forms.guard(piece, is_inverted, _join_counter(away), self._ranges))
            case TestForm.UNTIL:
                counter = made_variable(Purpose.LOOP, label_of(away, Aspect.UNTIL))
                yield Entry(statement.with_node(EMPTY), forms.until(condition, counter, self._ranges))
                yield branch(Aspect.UNTIL, make(Kind.NEXT, counter))
            case TestForm.POKE:
                addresses = self._addresses(piece)
                if place.test_sets_line:
                    yield Entry(statement.with_node(EMPTY), forms.poked_line(label(label_of(away)), addresses))
                landing = label(label_of(away, Aspect.STATEMENT))
                yield branch(Aspect.LINE, forms.poked_test(condition, landing, addresses))
            case TestForm.TWO_WAY:
                inline = int((self._arrangement.other if is_inverted else self._arrangement.onward)[index])
                line = self._numbers[self._places[away].line]
                distance = self._numbers[self._places[inline].line] - line
                yield branch(Aspect.LINE, forms.two_way(condition, number(line), number(abs(distance)), distance < 0))
                count = piece.other_count if is_inverted else piece.onward_count
                yield Entry(statement.with_node(jump(label_of(inline))).with_count(count), EMPTY)

    def _addresses(self, piece: Piece) -> forms.Addresses:
        if not piece.uses_address_variables:
            return forms.NUMERALS
        choices = zip(self._graph.address_lets, forms.NAMES, forms.NUMERALS, strict=True)
        is_present = self._arrangement.is_present
        return forms.Addresses(*(name if is_present[let] else numeral for let, name, numeral in choices))

    def _departure(self, index: int) -> Iterator[Entry]:
        """Yields the jump after a piece, and then the join of the piece that follows it."""
        piece = self._graph.pieces[index]
        place = self._places[index]
        is_inverted = piece.role == Role.TEST and bool(place.is_inverted)
        count = piece.other_count if is_inverted else piece.onward_count
        source = (piece.go_tos[is_inverted] or piece.statement).with_count(count)
        target = int(place.inline)

        def jump_to(aspect: Aspect, text: Node) -> Entry:
            return Entry(source.with_node(jump(label_of(target, aspect))), text)

        match place.jump_form:
            case JumpForm.GO_TO:
                yield jump_to(Aspect.LINE, jump(label_of(target)))
            case JumpForm.SKIP:
                yield jump_to(Aspect.JOIN, forms.skip(_join_counter(target)))
            case JumpForm.LOOP:
                yield jump_to(Aspect.LOOP, make(Kind.NEXT, made_variable(Purpose.LOOP, label_of(target, Aspect.LOOP))))
            case JumpForm.COPY:
                copied = self._graph.pieces[target]
                yield Entry(copied.statement.with_count(count), copied.text)
            case JumpForm.POKE:
                addresses = self._addresses(piece)
                if place.jump_sets_line:
                    yield Entry(source.with_node(EMPTY), forms.poked_line(label(label_of(target)), addresses))
                yield jump_to(Aspect.LINE, forms.poked_jump(label(label_of(target, Aspect.STATEMENT)), addresses))
        follower = int(place.follower)
        if self._places[follower].has_join:
            runs = count if place.jump_form == JumpForm.NONE and target == follower else 0
            yield Entry(source.with_node(EMPTY).with_count(runs), make(Kind.NEXT, _join_counter(follower)))
            yield Entry(source.with_node(mark(label_of(follower, Aspect.JOIN))), EMPTY)


def _join_counter(piece: int) -> Node:
    return made_variable(Purpose.GUARD, label_of(piece, Aspect.JOIN))
