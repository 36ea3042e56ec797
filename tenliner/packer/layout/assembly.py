"""Turns pieces and line breaks into a program: settles IFs, hops, line numbers and letters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tenliner.basic.tree import Node
from tenliner.packer.emit.letters import GUARD, assign_letters
from tenliner.packer.emit.program import Written, write_lines
from tenliner.packer.ir.code import DATA_OF, Code, Statement, jump, label, make, mark, variable
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ONE, ZERO, number, value
from tenliner.packer.layout.filler import Filler
from tenliner.packer.layout.jump_forms import NOTHING, PLACES_A_LINE, Piece
from tenliner.packer.layout.line_breaks import HOPPED_GUEST, Breaks, State
from tenliner.packer.layout.line_ends import real_ifs
from tenliner.packer.layout.print_splits import rejoined
from tenliner.packer.layout.widths import END_LABEL, LESS, PLACE_OF, STATEMENT_OF

_EMPTY_STATEMENT = Node("mark")


@dataclass(frozen=True)
class Assembled:
    written: Written
    # How each name and label turned out.
    spellings: dict[str, str]
    lines_of_marks: dict[str, int]


def assemble(
    code: Code, pieces: Sequence[Piece], guests: Sequence[range], filler: Filler, breaks: Breaks, numbers: Sequence[int]
) -> Assembled:
    steps = list(zip(breaks.states, breaks.states[1:], strict=False))
    lines = [_rejoined(_line(pieces, guests, before, after)) for before, after in steps]
    labels = _number_marks(lines, numbers)
    labels[END_LABEL] = numbers[len(lines) - 1] + 1
    lines = [[_with_line_jump(piece, labels) for piece in line] for line in lines]
    restores = {
        name: next((numbers[i] for i, (_, after) in enumerate(steps) if after.filled.items > item), labels[END_LABEL])
        for name, item in filler.marks.items()
    }
    flat = [entry for line in lines for piece in line for entry in _for_naming(piece)]
    names = assign_letters(code.with_statements(each for each, _ in flat), [text for _, text in flat])
    spellings = dict(names)

    def resolved(statement: Statement) -> Statement:
        def change(node: Node) -> Node:
            if node.kind == "label":
                first, _, second = node.name.partition(LESS)
                is_of_data = statement.kind == "RESTORE" or first.startswith(DATA_OF)
                found = restores[first.removeprefix(DATA_OF)] if is_of_data else labels[first] - labels.get(second, 0)
                spellings[node.name] = max(str(abs(found)), spellings.get(node.name, ""), key=len)
                return number(found)
            if node.kind == "+" and node.args[1].kind == "AND" and (value(node.args[1].args[0]) or 0) < 0:
                distance, condition = node.args[1].args
                return make("-", node.args[0], make("AND", distance.args[0], condition))
            return folded(node) if node.args and all(value(arg) is not None for arg in node.args) else node

        node = make("GO TO", label(END_LABEL)) if statement.kind == "END" else statement.node
        if not any(part.kind == "label" for part in node.walk()):
            return statement
        is_bare = statement.kind == "RESTORE" and filler.marks.get(node.args[0].name) == 0
        return statement.with_node(make(node.kind) if is_bare else node.rewrite(change))

    written = []
    for line_number, line, (before, after) in zip(numbers, lines, steps, strict=False):
        statements = [piece.statement.with_node(piece.text) for piece in line if piece.text != NOTHING]
        statements += filler.statements(before.filled, after.filled)
        written.append((line_number, [resolved(each) for each in statements]))
    result = write_lines(written, names, labels[code.start], code.opening)
    return Assembled(
        replace(result, program=replace(result.program, variables=code.saved_variables)), spellings, labels
    )


def _line(pieces: Sequence[Piece], guests: Sequence[range], before: State, after: State) -> Iterator[Piece]:
    if before.opening:
        yield from (pieces[index] for index in guests[before.guests])
    if before.opening == HOPPED_GUEST:
        hop = pieces[before.piece - 1].statement.with_node(mark(f"hop {before.guests}"))
        yield Piece("join", hop, make("NEXT", variable(f"{GUARD} hop {before.guests}")))
    tests, joins = ([], []) if after.opening else real_ifs(pieces, before.piece, after.piece)
    is_first, previous = not before.opening, ""
    for index in range(before.piece, after.piece):
        piece = pieces[index]
        if index in tests:
            piece = replace(piece, text=make("IF", piece.statement.node.args[0]))
        elif index in joins:
            piece = replace(piece, text=NOTHING)
        elif piece.role == "loop" and is_first:
            piece = replace(piece, role="start", text=NOTHING)
        elif piece.role == "spot" and previous == "IF":
            yield Piece("plain", piece.statement.with_node(NOTHING), _EMPTY_STATEMENT)
            previous = ""
        if piece.text != NOTHING:
            is_first, previous = False, piece.text.kind
        yield piece
    if after.opening == HOPPED_GUEST:
        hop = pieces[after.piece - 1].statement.with_node(jump(f"hop {after.guests}"))
        yield Piece("plain", hop, make("FOR", variable(f"{GUARD} hop {after.guests}"), ONE, ZERO))


def _rejoined(line: Iterator[Piece]) -> list[Piece]:
    pieces: list[Piece] = []
    for piece in line:
        if piece.role == "more" and pieces and pieces[-1].statement is piece.statement:
            piece = replace(piece, text=make("PRINT", *rejoined(pieces.pop().text.args, piece.text.args)))
        elif piece.role == "more":
            piece = replace(piece, text=piece.alone)
        pieces.append(piece)
    return pieces


def _number_marks(lines: Sequence[Sequence[Piece]], numbers: Sequence[int]) -> dict[str, int]:
    labels: dict[str, int] = {}
    for line_number, line in zip(numbers, lines, strict=False):
        count = 1
        for piece in line:
            if piece.role in ("start", "spot"):
                name = piece.statement.node.name
                labels |= {
                    name: line_number,
                    STATEMENT_OF + name: count,
                    PLACE_OF + name: line_number * PLACES_A_LINE + count,
                }
            count += piece.text != NOTHING
    return labels


def _with_line_jump(piece: Piece, labels: dict[str, int]) -> Piece:
    """A loop that starts a line has no FOR to go back to."""
    target = piece.statement.target or ""
    return replace(piece, text=piece.statement.node) if target.startswith("loop ") and target in labels else piece


def _for_naming(piece: Piece) -> Iterator[tuple[Statement, Node]]:
    """Jumps land after a mark's own text."""
    if piece.statement.kind == "mark":
        yield piece.statement.with_node(NOTHING), piece.text
        yield piece.statement, NOTHING
    else:
        yield piece.statement, piece.text
