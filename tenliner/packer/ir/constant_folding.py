"""Constant folding of one node, where the ROM's result is certain. The passes, the layout and the front end use it."""

from functools import partial, reduce

from tenliner.basic.charset import ENTER, NUMBER_MARK, parameter_count
from tenliner.basic.numbers import is_disguised, result_of, value_of
from tenliner.basic.tree.kinds import SUMS, Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.packer.ir.building import make, string
from tenliner.packer.ir.constants import ONE, ZERO, exact_value, number, numeral, value, whole_within
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.rom_faults import spoils_stack

_COMMA_CODE = 6
# STR$ writes such a number with its plain digits.
_PLAIN_NUMBERS = range(1 - 10**7, 10**7)
# Arithmetic on numbers between these can neither overflow nor underflow.
_SMALLEST = 1e-9
_LARGEST = 1e18
# For each operator, the right operand that leaves the left one as it is.
_IDENTITIES = {Kind.ADD: ZERO, Kind.SUBTRACT: ZERO, Kind.MULTIPLY: ONE, Kind.DIVIDE: ONE, Kind.OR: ZERO}


def can_be_literal(data: bytes) -> bool:
    """Whether a string may hold these bytes and still run and LIST."""
    position = 0
    while position < len(data):
        code = data[position]
        if code < ord(" ") and not parameter_count(code) and code != _COMMA_CODE:
            return False
        position += 1 + parameter_count(code)
    return position == len(data) and not {ENTER, NUMBER_MARK} & set(data)


def folded(node: Node) -> Node:
    """Folds a node whose operands have been folded already. `node.rewrite(folded)` folds a whole tree."""
    if node.is_string and node.kind != Kind.DEF_FN:
        return _folded_string(node)
    if node.kind == Kind.NUMBER and is_disguised(node.text, node.data):
        return node
    # CODE ("a"+CHR$ 14)(2) → 14
    if node.kind == Kind.CODE and node.args and (code := _first_code(node.operand)) is not None:
        return number(code)
    # 2*8 → 16, and 1000 → 1e3. An operator may yet need brackets, so its result may be two longer.
    result = exact_value(node)
    if result is None:
        result = _rounded_value(node)
    shorter = None if result is None else numeral(result)
    if shorter:
        allowance = 2 if len(node.args) == 2 else 0
        return shorter if expression_size(shorter) <= expression_size(node) + allowance else node
    if len(node.args) != 2 or spoils_stack(node):
        return node
    left, right = node.args
    # x+0, x-0, x*1, x/1, x OR 0, x AND 5 → x
    if _IDENTITIES.get(node.kind) == right or (node.kind == Kind.AND and value(right)):
        return left
    # 0+x, 1*x → x
    if node.kind in (Kind.ADD, Kind.MULTIPLY) and left == _IDENTITIES[node.kind]:
        return right
    # x+-y → x-y, and x--y → x+y
    if node.kind in SUMS and right.kind == Kind.NEGATE:
        return make(Kind.SUBTRACT if node.kind == Kind.ADD else Kind.ADD, left, right.operand)
    return node


def _rounded_value(node: Node) -> float | None:
    """Returns the sum, product or quotient of two numerals of everyday size, rounded as the ROM rounds it."""
    if node.kind not in (Kind.ADD, Kind.MULTIPLY, Kind.DIVIDE):
        return None
    if not all(operand.kind == Kind.NUMBER and _SMALLEST < value_of(operand.data) < _LARGEST for operand in node.args):
        return None
    return value_of(result_of(node.kind.value, node.left.data, node.right.data))


def _constant_text(node: Node) -> bytes | None:
    """Returns the bytes of a string literal, or of CHR$ of a constant."""
    if node.kind == Kind.CHR:
        code = whole_within(node.operand, range(256))
        return None if code is None else bytes([code])
    return node.data if node.kind == Kind.STRING else None


def constant_bytes(node: Node) -> bytes | None:
    """Returns the bytes of a concatenation of literals and of CHR$ of constants, whatever those bytes are."""
    parts = [text for text in map(_constant_text, _terms(node)) if text is not None]
    return b"".join(parts) if len(parts) == len(_terms(node)) else None


def _first_code(text: Node) -> int | None:
    """Returns the code of the first character of a slice of a constant string."""
    whole_text = constant_bytes(text.left) if text.kind == Kind.SLICE else None
    sliced = _sliced(whole_text, text.right) if whole_text else None
    return sliced[0] if sliced else None


def _terms(node: Node) -> list[Node]:
    """Returns the terms of a concatenation. A bracket that spoils the stack must keep its shape, and so is one term."""
    if node.kind != Kind.ADD:
        return [node]
    return [*_terms(node.left), *([node.right] if spoils_stack(node.right) else _terms(node.right))]


def _folded_string(node: Node) -> Node:
    # "a"+"b"+x$+"" → "ab"+x$
    if node.kind == Kind.ADD:
        terms = [term for term in _terms(node) if term != string(b"") or spoils_stack(node)]
        return _joined(terms or [string(b"")])
    # x$ AND 1 → x$, and "a" AND 0 → ""
    if node.kind == Kind.AND and value(node.right) is not None:
        if value(node.right):
            return node.left
        return string(b"") if node.left.kind == Kind.STRING else node
    # CHR$ 65 → "A", STR$ -1 → "-1", and "abc"(2) → "b", each only if it is no longer
    text = None
    if node.kind == Kind.CHR:
        text = _constant_text(node)
    elif node.kind == Kind.STR:
        whole = whole_within(node.operand, _PLAIN_NUMBERS)
        text = None if whole is None else b"%d" % whole
    elif node.kind == Kind.SLICE and (whole_text := constant_bytes(node.left)):
        text = _sliced(whole_text, node.right)
    if text is not None and can_be_literal(text) and len(text) + len('""') <= expression_size(node):
        return string(text)
    return node


def _sliced(text: bytes, subscript: Node) -> bytes | None:
    """Returns the slice, if its bounds are constants within the text."""
    start, end = subscript.args if subscript.kind == Kind.RANGE else (subscript, subscript)
    first = 1 if start == EMPTY else value(start)
    last = len(text) if end == EMPTY else value(end)
    if first is None or last is None or first % 1 or last % 1 or not 1 <= first <= last <= len(text):
        return None
    return text[int(first) - 1 : int(last)]


def _joined(terms: list[Node]) -> Node:
    """Returns the concatenation, with each longest row of constants that can be a literal made into one."""
    joined: list[Node] = []
    start = 0
    while start < len(terms):
        term = terms[start]
        end = start + 1
        text = b""
        for index in range(start, len(terms)):
            part = _constant_text(terms[index])
            if part is None:
                break
            text += part
            if index > start and can_be_literal(text):
                term = string(text)
                end = index + 1
        joined.append(term)
        start = end
    return reduce(partial(make, Kind.ADD), joined)
