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
from tenliner.packer.texts import Texts

_COLOUR_CODES = frozenset(CONTROL_CODES[name] for name in COLOURS)
_COMMA_CONTROL = 6
_SEMICOLON = Node(";")


def join_prints(code: Code) -> Code:
    texts = Texts(code, Ranges(Flow(code)))
    result: list[Statement] = []
    for each in code.statements:
        previous = result[-1].node if result else each.node
        if result and each.kind == previous.kind == "PRINT" and _may_follow(previous.args, each.node.args, texts):
            goes_on = bool(previous.args) and previous.args[-1].kind in SEPARATORS
            last = each.node.args or (Node("'"),)
            result[-1] = result[-1].becoming(make("PRINT", *previous.args, *[Node("'")] * (not goes_on), *last))
        else:
            result.append(each)
    return code.with_statements(each.becoming(_tidied(each.node)) if each.kind == "PRINT" else each for each in result)


def embed_controls(code: Code) -> Code:
    return code.map(lambda node: _embedded(node) if node.kind == "PRINT" else node)


def colours_set_by(items: Sequence[Node], texts: Texts) -> set[int]:
    """The control code of each kind of colour that these items may change."""
    changed = {CONTROL_CODES[item.kind] for item in items if item.kind in COLOURS}
    return changed | (_COLOUR_CODES & frozenset().union(*(texts.of(item) for item in items if item.is_string)))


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


def _embedded(statement: Node) -> Node:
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
        best = min(variants, key=statement_size, default=statement)
        if statement_size(best) >= statement_size(statement):
            return statement
        statement = best
