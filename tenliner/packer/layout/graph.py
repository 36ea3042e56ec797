"""Turns code into a graph of pieces. Marks and GO TOs become its edges, so that the pieces can go in any order."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.edge_counts import EdgeCounts
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.cost import times
from tenliner.packer.cost.model import CostModel, function_calls
from tenliner.packer.cost.times import statement_time
from tenliner.packer.emit.program import joined_data
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.properties import CLEARS_VARIABLES
from tenliner.packer.layout.address_variables import add_address_variables
from tenliner.packer.layout.else_chains import add_else_chains
from tenliner.packer.layout.pieces import NONE, Head, Insertion, Piece, PieceGraph, Role
from tenliner.packer.layout.print_splits import print_parts

# A part of a PRINT is cut finely if it takes over this share of a line, and its time is worth under so many characters.
_WIDE_PRINT_SHARE = 0.2
_COLD_PRINT_COST = 4000
# Items of DATA are grouped so that there are about so many pieces of them at most, but no group passes this size.
_MOST_DATA_PIECES = 30
_WIDEST_DATA_GROUP = 16
# A jump to a NEXT may become a copy of it, and so may the jump after that copy, up to so many in a row.
_MOST_COPIES_IN_A_ROW = 2


def build_graph(code: Code, cost_model: CostModel, may_poke: bool) -> PieceGraph:
    """Returns the pieces of the code, with the optional pieces that a layout may use in their place or beside them."""
    builder = _GraphBuilder(code, partial(_is_cut_finely, cost_model))
    graph = builder.graph
    if not code.pinned:
        add_else_chains(graph, builder.first_pieces, builder.last_pieces)
        _add_copies(graph)
    if may_poke:
        add_address_variables(graph, builder.last_pieces, cost_model)
    _add_filler(graph)
    last = code.statements[-1]
    if may_poke and any(piece.role == Role.CALL for piece in graph.pieces):
        graph.trampoline = graph.add(Piece(Role.PLAIN, last, EMPTY, is_optional=True))
        graph.variants.append([Insertion(graph.trampoline, is_when_on=True, anchor=NONE)])
    graph.line_break = graph.add(Piece(Role.BREAK, last, EMPTY))
    return graph


def _is_cut_finely(cost_model: CostModel, count: float, part: Node) -> bool:
    """Whether a line may end inside a string of this part of a PRINT, or where colours must be set again."""
    widths = cost_model.widths
    if widths.is_too_wide(part):
        return True
    is_cold = cost_model.of_time(count * statement_time(part)) < _COLD_PRINT_COST
    return is_cold and widths.of(part) > widths.budget.limit * _WIDE_PRINT_SHARE


class _GraphBuilder:
    """Makes the pieces that every layout has, and their edges."""

    def __init__(self, code: Code, is_cut_finely: Callable[[float, Node], bool]) -> None:
        self._statements = code.statements
        self._flow = code.ask(FlowGraph)
        self._edge_counts = code.ask(EdgeCounts)
        self._texts = code.ask(StringContents)
        self._is_cut_finely = is_cut_finely
        self._has_run = _dominators(self._flow)
        self.graph = PieceGraph(code)
        # For each statement that has any pieces, by its index: the first and the last of them.
        self.first_pieces: dict[int, int] = {}
        self.last_pieces: dict[int, int] = {}
        kept_jumps = self._jumps_that_stay()
        for index, statement in enumerate(self._statements):
            if statement.kind not in (Kind.MARK, Kind.END) and not _is_direct_go_to(statement):
                self._add_statement(index)
            elif index in kept_jumps:
                self._add_piece(index, Role.JUMP, EMPTY)
        self.graph.exit = self.graph.add(Piece(Role.EXIT, self._statements[-1], EMPTY))
        for index, last in self.last_pieces.items():
            self._connect(index, self.graph.pieces[last])
        self._add_heads(code)

    def _following(self, index: int) -> int:
        """Returns the statement that runs after a mark, a direct GO TO or an END."""
        statement = self._statements[index]
        if statement.kind == Kind.END:
            return self._flow.end
        return self._flow.marks[statement.target] if statement.target else index + 1

    def _jumps_that_stay(self) -> set[int]:
        """Returns the marks and jumps that must be pieces: where a line would be empty, or a loop has nothing else."""
        statements = self._statements
        pinned = self._flow.code.pinned

        def has_no_text(index: int) -> bool:
            statement = statements[index]
            return statement.kind in (Kind.MARK, Kind.END) or _is_direct_go_to(statement)

        kept = {
            index
            for index, statement in enumerate(statements)
            if statement.node.label in pinned and (index + 1 == len(statements) or has_no_text(index + 1))
        }
        for start in range(len(statements)):
            index = start
            passed = set()
            while index < len(statements) and has_no_text(index) and index not in kept and index not in passed:
                passed.add(index)
                index = self._following(index)
            if index in passed:
                kept.add(index)
            elif start == 0 and index == len(statements):
                kept.add(start)
        return kept

    def _add_statement(self, index: int) -> None:
        statement = self._statements[index]
        node = statement.node
        if node.kind == Kind.PRINT:
            role = Role.PLAIN
            for part in print_parts(node, self._texts, partial(self._is_cut_finely, statement.count)):
                if role == Role.CONTINUATION:
                    self.graph.pieces[-1].onward = len(self.graph.pieces)
                piece = self._add_piece(index, role, part.alone)
                piece.items = part.items
                role = Role.CONTINUATION
        elif node.kind == Kind.UNLESS:
            self._add_piece(index, Role.TEST, node.condition)
        elif node.kind == Kind.NEXT:
            piece = self._add_piece(index, Role.NEXT, node)
            piece.original = self.last_pieces[index]
        elif node.kind in (Kind.GO_SUB, Kind.RUN) and statement.target and not self._is_plain_run(statement):
            self._add_piece(index, Role.CALL, node)
        elif self._is_plain_run(statement):
            self._add_piece(index, Role.PLAIN, make(Kind.RUN))
        else:
            self._add_piece(index, Role.FOR if index in self._flow.skips else Role.PLAIN, node)

    def _is_plain_run(self, statement: Statement) -> bool:
        return statement.kind == Kind.RUN and statement.target == self._statements[0].node.label

    def _add_piece(self, index: int, role: Role, text: Node) -> Piece:
        statement = self._statements[index]
        piece = Piece(role, statement, text, statement.count, statement.count, has_run=self._has_run[index])
        if role not in (Role.TEST, Role.JUMP):
            further = self._edge_counts.jumps(index) * times.FURTHER.get(text.kind, 0)
            piece.time = statement.count * statement_time(text) + further
        # A NEXT may be copied, and its statement then runs without it. A CLEAR destroys a FOR that stands before it.
        if role not in (Role.CONTINUATION, Role.NEXT) and statement.kind not in CLEARS_VARIABLES:
            piece.witness = index
        self.last_pieces[index] = self.graph.add(piece)
        self.first_pieces.setdefault(index, self.last_pieces[index])
        return piece

    def _connect(self, index: int, piece: Piece) -> None:
        """Gives the last piece of a statement its edges."""
        statement = self._statements[index]
        edge_counts = self._edge_counts
        onward_go_to = None
        other_go_to = None
        if piece.role == Role.JUMP:
            piece.onward, onward_go_to = self._piece_at(self._following(index))
        elif statement.falls_through:
            piece.onward, onward_go_to = self._piece_at(index + 1)
            piece.onward_count = max(0, edge_counts.passing(index + 1))
        if statement.kind == Kind.FOR:
            piece.resumes = edge_counts.landings(index)
        elif statement.kind == Kind.GO_SUB:
            piece.resumes = statement.count
        if piece.role == Role.FOR:
            piece.other = self.first_pieces.get(self._flow.skips[index], NONE)
            piece.other_count = edge_counts.jumps(index)
        elif piece.role in (Role.TEST, Role.CALL):
            assert statement.target
            piece.other, other_go_to = self._piece_at(self._flow.marks[statement.target])
            piece.other_count = edge_counts.jumps(index) if piece.role == Role.TEST else statement.count
        piece.go_tos = onward_go_to, other_go_to

    def _piece_at(self, index: int) -> tuple[int, Statement | None]:
        """Returns the piece that runs first from a statement on, and the first GO TO or END on the way to it."""
        go_to = None
        while index < self._flow.end and index not in self.first_pieces:
            if not go_to and self._statements[index].kind != Kind.MARK:
                go_to = self._statements[index]
            index = self._following(index)
        return self.first_pieces.get(index, self.graph.exit), go_to

    def _add_heads(self, code: Code) -> None:
        graph = self.graph
        graph.marks = {name: self._piece_at(index)[0] for name, index in self._flow.marks.items()}
        lines = {name: line for line, name in enumerate(sorted(code.pinned, key=code.pinned.__getitem__))}
        graph.heads.append(Head(self._piece_at(0)[0], 0))
        for name, piece in graph.marks.items():
            if name == code.start or name in code.addressed:
                graph.heads.append(Head(piece, lines.get(name, NONE)))


def _is_direct_go_to(statement: Statement) -> bool:
    return statement.kind == Kind.GO_TO and statement.target is not None


def _dominators(flow: FlowGraph) -> list[int]:
    """Returns, for each statement, the bits of those that are sure to have run when control goes on from it."""
    own_bits = [1 << index for index in range(flow.end)]
    has_run = flow.solve_forward(own_bits, [0] * flow.end).after
    for loop, landing in flow.skips.items():
        # A FOR that skips goes on from just after its NEXT.
        has_run[landing] &= has_run[loop]
    return has_run


def _add_copies(graph: PieceGraph) -> None:
    """Adds the optional pieces on edges to places that have other ways in.

    A JUMP lets a test be an IF when its target cannot start the next line. A copy of a NEXT saves the jump to it.
    """
    pieces = graph.pieces

    def past_chains(target: int) -> int:
        while target != NONE and pieces[target].is_optional and pieces[target].role == Role.NEXT:
            target = pieces[target].bypass
        return target

    always_present = [piece for piece in pieces if not piece.is_optional]
    ways_in = Counter(past_chains(piece.onward) for piece in always_present)
    ways_in.update(past_chains(piece.other) for piece in always_present if piece.role == Role.TEST)

    def interposed(source: int, piece: Piece) -> int:
        index = graph.add(replace(piece, is_optional=True, witness=NONE, time=0, go_tos=(None, None)))
        graph.variants.append([Insertion(index, is_when_on=True, anchor=source, is_after=True)])
        return index

    def by_way_of_copies(source: int, target: int, count: float, copies_left: int) -> int:
        original = pieces[past_chains(target)]
        if not copies_left or original.role != Role.NEXT:
            return target
        exits = count * min(1, original.onward_count / original.count) if original.count else 0
        copy = interposed(source, replace(original, count=count, onward_count=exits, bypass=target))
        pieces[copy].onward = by_way_of_copies(copy, onwards[original.original], exits, copies_left - 1)
        return copy

    def rerouted(source: int, target: int, count: float) -> int:
        piece = pieces[source]
        if target == NONE or ways_in[past_chains(target)] < 2:
            return target
        target = by_way_of_copies(source, target, count, _MOST_COPIES_IN_A_ROW)
        if piece.role != Role.TEST:
            return target
        jump = Piece(Role.JUMP, piece.statement, EMPTY, count, count, onward=target, bypass=target)
        return interposed(source, replace(jump, has_run=piece.has_run))

    onwards = [piece.onward for piece in pieces]
    for index, piece in enumerate(pieces.copy()):
        if piece.is_optional:
            continue
        piece.onward = rerouted(index, piece.onward, piece.onward_count)
        if piece.role == Role.TEST:
            piece.other = rerouted(index, piece.other, piece.other_count)


def _add_filler(graph: PieceGraph) -> None:
    """Adds the DEF FNs and the DATA, which work wherever they stand."""
    code = graph.code
    calls = code.ask(function_calls)
    for function in code.functions:
        graph.add(Piece(Role.FUNCTION, function, function.node, count=calls[function.node.symbol]))
    items = [item for item in code.data if item.kind != Kind.MARK]
    widest = min(_WIDEST_DATA_GROUP, sum(statement_size(item.node) - 1 for item in items) / _MOST_DATA_PIECES)
    groups: list[list[Statement]] = []
    first = len(graph.pieces)
    size = 0
    for item in code.data:
        if item.kind == Kind.MARK:
            graph.data_marks[item.node.label] = first + len(groups)
            size = 0
            continue
        item_size = statement_size(item.node) - 1
        if not size or size + item_size > widest:
            groups.append([])
            size = 0
        groups[-1].append(item)
        size += item_size
    for group in groups:
        statement = joined_data(group)
        is_restored = len(graph.pieces) in graph.data_marks.values()
        graph.add(Piece(Role.DATA, statement, statement.node, is_restored=is_restored))
    graph.data = range(first, len(graph.pieces))
