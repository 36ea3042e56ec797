"""Works out what is constant, and gives each number its shortest numeral."""

from tenliner.basic.charset import ENTER, NUMBER_MARK, parameter_count
from tenliner.basic.numbers import is_disguised
from tenliner.basic.tree import EMPTY, Node
from tenliner.packer.ir.code import make, string
from tenliner.packer.ir.constants import ONE, ZERO, exact_value, numeral, value, whole_within
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.purity import spoils_stack

_IDENTITIES = {"+": ZERO, "-": ZERO, "*": ONE, "/": ONE}


def can_be_literal(data: bytes) -> bool:
    """Whether a string may hold these bytes and still run and LIST."""
    position = 0
    while position < len(data):
        if data[position] < ord(" ") and not parameter_count(data[position]) and data[position] != 6:
            return False
        position += 1 + parameter_count(data[position])
    return position == len(data) and not {ENTER, NUMBER_MARK} & set(data)


def folded(node: Node) -> Node:
    """One step, for a node whose parts have been folded."""
    if node.is_string and node.kind != "DEF FN":
        return _folded_string(node)
    if node.kind == "number" and is_disguised(node.name, node.data):
        return node
    if (result := exact_value(node)) is not None and (shorter := numeral(result)):
        # An operator may yet need brackets.
        allowance = 2 if len(node.args) == 2 else 0
        return shorter if expression_size(shorter) <= expression_size(node) + allowance else node
    if len(node.args) != 2 or spoils_stack(node):
        return node
    left, right = node.args
    if (
        _IDENTITIES.get(node.kind) == right
        or (node.kind == "AND" and value(right))
        or (node.kind, right) == ("OR", ZERO)
    ):
        return left
    if node.kind in ("+", "*") and left == _IDENTITIES[node.kind]:
        return right
    if node.kind in ("+", "-") and right.kind == "negate":
        return make("-" if node.kind == "+" else "+", left, right.args[0])
    return node


def _text(node: Node) -> bytes | None:
    if node.kind == "CHR$" and (code := whole_within(node.args[0], range(256))) is not None:
        return bytes([code])
    return node.data if node.kind == "string" else None


def _terms(node: Node) -> list[Node]:
    if node.kind != "+":
        return [node]
    left, right = node.args
    return [*_terms(left), *([right] if spoils_stack(right) else _terms(right))]


def _folded_string(node: Node) -> Node:
    if node.kind == "+":
        return _joined([term for term in _terms(node) if term != string(b"") or spoils_stack(node)] or [string(b"")])
    text = None
    if node.kind == "CHR$":
        text = _text(node)
    elif node.kind == "STR$" and (whole := value(node.args[0])) is not None and whole.is_integer() and abs(whole) < 1e7:
        text = b"%d" % whole
    elif node.kind == "AND" and (condition := value(node.args[1])) is not None:
        return node.args[0] if condition else string(b"") if node.args[0].kind == "string" else node
    elif node.kind == "slice" and node.args[0].kind == "string":
        text = _sliced(node.args[0].data, node.args[1])
    is_shorter = text is not None and can_be_literal(text) and len(text) + 2 <= expression_size(node)
    return string(text) if text is not None and is_shorter else node


def _sliced(text: bytes, index: Node) -> bytes | None:
    bounds = index.args if index.kind == "range" else (index, index)
    first, last = (
        default if bound == EMPTY else value(bound) for bound, default in zip(bounds, (1, len(text)), strict=True)
    )
    if first is None or last is None or first % 1 or last % 1 or not 1 <= first <= last <= len(text):
        return None
    return text[int(first) - 1 : int(last)]


def _joined(terms: list[Node]) -> Node:
    merged: list[Node] = []
    start = 0
    while start < len(terms):
        end, text, run = start + 1, None, b""
        for index in range(start, len(terms)):
            if (part := _text(terms[index])) is None:
                break
            run += part
            if index > start and can_be_literal(run):
                end, text = index + 1, run
        merged.append(terms[start] if text is None else string(text))
        start = end
    result = merged[0]
    for term in merged[1:]:
        result = make("+", result, term)
    return result
