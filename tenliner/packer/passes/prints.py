"""Joins PRINT statements and their strings, and moves colours and AT into those strings."""

from collections.abc import Iterator, Sequence

from tenliner.basic.charset import CONTROL_CODES, QUOTE, parameter_count
from tenliner.basic.keywords import COLOURS
from tenliner.basic.tree import Node
from tenliner.packer.code import Code, Statement, make, string
from tenliner.packer.constants import whole_within
from tenliner.packer.flow import Flow
from tenliner.packer.passes.folding import can_be_literal
from tenliner.packer.printing import SEPARATORS, statement_size
from tenliner.packer.ranges import Ranges
from tenliner.packer.seams import colours_set_by, widest_piece
from tenliner.packer.texts import Texts

_COMMA_CONTROL = 6
_SEMICOLON = Node(";")


def join_prints(code: Code, widest: int) -> Code:
    """Neither pass makes a piece wider than `widest` that cannot be cut at the end of a line."""
    texts = Texts(code, Ranges(Flow(code)))
    result: list[Statement] = []
    for each in code.statements:
        previous = result[-1].node if result else each.node
        if result and each.kind == previous.kind == "PRINT" and _may_follow(previous.args, each.node.args, texts):
            goes_on = bool(previous.args) and previous.args[-1].kind in SEPARATORS
            last = each.node.args or (Node("'"),)
            joined = _tidied(make("PRINT", *previous.args, *[Node("'")] * (not goes_on), *last))
            if widest_piece(joined, texts) <= widest:
                result[-1] = result[-1].becoming(joined)
                continue
        result.append(each.becoming(_tidied(each.node)) if each.kind == "PRINT" else each)
    return code.with_statements(result)


def embed_controls(code: Code, widest: int) -> Code:
    texts = Texts(code, Ranges(Flow(code)))
    return code.map(lambda node: _embedded(node, texts, widest) if node.kind == "PRINT" else node)


def _may_follow(first: Sequence[Node], second: Sequence[Node], texts: Texts) -> bool:
    """A new PRINT goes back to the screen and its own colours, so the second must undo what the first has set."""
    if any(item.kind == "#" for item in (*first, *second)):
        return False
    changed = colours_set_by(first, texts)
    for item in second:
        if item.kind in COLOURS and whole_within(item.args[0], range(8)) is not None:
            changed.discard(CONTROL_CODES[item.kind])
        elif item.kind not in (";", "AT"):
            break
    return not changed


def _tidied(statement: Node) -> Node:
    """Semicolons are dropped, then put back where two items would touch or the line must not end."""
    items: list[Node] = []
    for item in statement.args:
        if item.kind == "string" and items and items[-1].kind == "string":
            items[-1] = string(items[-1].data + item.data)
        elif item.kind != ";":
            items.append(item)
    spaced: list[Node] = []
    for item in (*items, *[string(b"")] * (statement.args[-1:] == (_SEMICOLON,))):
        touches = spaced and spaced[-1].kind not in SEPARATORS and item.kind not in SEPARATORS
        spaced += [_SEMICOLON, item] if touches else [item]
    if statement.args[-1:] == (_SEMICOLON,):
        spaced[-1:] = [] if items else [_SEMICOLON]
    return statement.with_args(*spaced)


def _control(item: Node) -> bytes | None:
    if item.kind == ",":
        return bytes([_COMMA_CONTROL])
    if item.kind == "string":
        return item.data
    if (whole := whole_within(item, range(-(10**7), 10**7))) is not None:
        return b"%d" % whole
    numbers = [whole_within(arg, range(256)) for arg in item.args]
    if item.kind not in (*CONTROL_CODES, "CHR$") or None in numbers:
        return None
    parameters = bytes(number or 0 for number in numbers)
    if item.kind == "CHR$":
        return parameters if can_be_literal(parameters) else None
    code = CONTROL_CODES[item.kind]
    data = bytes([code]) + parameters.ljust(parameter_count(code), b"\0")
    return data if can_be_literal(data) and QUOTE not in parameters else None


def _runs(items: Sequence[Node]) -> Iterator[tuple[int, int, bytes]]:
    for start in range(len(items)):
        data = b""
        for end in range(start, len(items)):
            if items[end].kind != ";":
                if (more := _control(items[end])) is None:
                    break
                data += more
                yield start, end + 1, data


def _embedded(statement: Node, texts: Texts, widest: int) -> Node:
    while True:
        items = statement.args
        # A last comma also keeps the line from ending.
        variants = [
            _tidied(
                make("PRINT", *items[:start], string(data), *[_SEMICOLON] * (items[end - 1].kind == ","), *items[end:])
            )
            for start, end, data in _runs(items)
            if items[start].kind != ";"
        ]
        shorter = sorted(
            (each for each in variants if statement_size(each) < statement_size(statement)), key=statement_size
        )
        allowed = max(widest, widest_piece(statement, texts))
        if not (best := next((each for each in shorter if widest_piece(each, texts) <= allowed), None)):
            return statement
        statement = best
