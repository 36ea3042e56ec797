"""Trees back to a line's bytes, with the fewest brackets."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from tenliner.basic.charset import NUMBER_MARK
from tenliner.basic.keywords import COLOURS, TOKENS
from tenliner.basic.tree import COMPARISONS, Node

SEPARATORS = (";", ",", "'")
# The items of PRINT and INPUT that are no values.
NOT_PRINTED = frozenset((*SEPARATORS, *COLOURS, "AT", "TAB", "#", "LINE", "prompt"))
NOT_VALUES = NOT_PRINTED | {"range", "empty", "array"}
# As in the ROM's own table.
_BINARY = {"OR": 2, "AND": 3, **dict.fromkeys(COMPARISONS, 5), "+": 6, "-": 6, "*": 8, "/": 8, "^": 10}
_PREFIX = {"NOT": 4, "negate": 9}
_FUNCTION = 16
_SLICING = 17
_BRACKETED = ("POINT", "ATTR", "SCREEN$")
_UNSEEN = ("mark", "empty")


def _word(kind: str) -> bytes:
    return bytes([TOKENS[kind]]) if kind in TOKENS else b"-" if kind == "negate" else kind.encode()


class Printer:
    """`spell` gives the name to print for a node. Without `hidden`, the bytes are those that would be keyed in."""

    def __init__(self, spell: Callable[[Node], str], hidden: bool = False) -> None:
        self._spell, self._hidden = spell, hidden

    def statement(self, node: Node) -> bytes:
        kind, args = node.kind, node.args
        if kind in _UNSEEN:
            return b""
        if kind in ("IF", "unless"):
            return _word("IF") + self.expression(args[0]) + _word("THEN")
        if kind == "LET":
            return _word(kind) + self._list(args, b"=")
        if kind == "FOR":
            step = _word("STEP") + self.expression(args[3]) if len(args) > 3 else b""
            return _word(kind) + self._list(args[:2], b"=") + _word("TO") + self.expression(args[2]) + step
        if kind == "DEF FN":
            return _word(kind) + self._name(node) + b"(" + self._list(args[:-1]) + b")=" + self.expression(args[-1])
        if kind in ("PRINT", "LPRINT", "INPUT"):
            return _word(kind) + b"".join(map(self._item, args))
        if kind in ("PLOT", "DRAW", "CIRCLE"):
            colours = b"".join(self.statement(arg) + b";" for arg in args if arg.kind in COLOURS)
            return _word(kind) + colours + self._list([arg for arg in args if arg.kind not in COLOURS])
        if kind in ("SAVE", "LOAD", "VERIFY", "MERGE"):
            return _word(kind) + self.expression(args[0]) + b"".join(map(self.statement, args[1:]))
        if kind in ("LIST", "LLIST"):
            return _word(kind) + b",".join(map(self._item, args))
        return _word(kind) + self._list(args)

    def expression(self, node: Node, least: int = 0, following: int = 0) -> bytes:
        """`least` is the priority that an operator needs to stand here, and `following` that of the next one."""
        kind, args = node.kind, node.args
        if kind in _BINARY:
            priority = _BINARY[kind]
            if priority < least:
                return b"(" + self.expression(node) + b")"
            left, right = (
                self.expression(args[0], priority, priority),
                self.expression(args[1], priority + 1, following),
            )
            return left + _word(kind) + right
        if kind == "number":
            digits = node.name.encode().replace(b"BIN", _word("BIN"))
            return digits + (bytes([NUMBER_MARK]) + node.data if self._hidden else b"")
        if kind == "string":
            return node.name.encode() + b'"' + node.data.replace(b'"', b'""') + b'"'
        if kind == "variable" and following == _SLICING:
            return b"(" + self._name(node) + b")"
        if kind in ("variable", "label"):
            return self._name(node)
        if kind in ("element", "array", "FN"):
            return _word("FN") * (kind == "FN") + self._name(node) + b"(" + self._list(args) + b")"
        if kind == "slice":
            return self.expression(args[0], _SLICING, _SLICING) + b"(" + self.expression(args[1]) + b")"
        if kind == "range":
            return self._list(args, _word("TO"))
        if kind in _BRACKETED:
            return _word(kind) + b"(" + self._list(args) + b")"
        if not args:
            return b"" if kind == "empty" else _word(kind)
        # A prefix may stand anywhere, but takes in every operator after it that binds tighter.
        priority = _PREFIX.get(kind, _FUNCTION)
        if following > priority:
            return b"(" + self.expression(node) + b")"
        return _word(kind) + b"#" * (kind == "INKEY$") + self.expression(args[0], priority + 1, following)

    def _name(self, node: Node) -> bytes:
        return self._spell(node).encode()

    def _list(self, nodes: Sequence[Node], between: bytes = b",") -> bytes:
        return between.join([self.expression(node) for node in nodes])

    def _item(self, node: Node) -> bytes:
        if node.kind == "prompt":
            inside = b"".join(map(self._item, node.args))
            is_one_value = len(node.args) == 1 and node.args[0].kind not in NOT_PRINTED
            # INPUT would take a name for the variable to set, and a bracket for the start of a prompt.
            may_go_bare = is_one_value and not (inside[:1].isalpha() or inside[:1] == b"(")
            return inside if may_go_bare else b"(" + inside + b")"
        if node.kind in NOT_PRINTED:
            return _word(node.kind) + self._list(node.args)
        return self.expression(node)


def one_letter(node: Node) -> str:
    return "v$" if node.name.endswith("$") else "v"


_SKETCH = Printer(one_letter)


@lru_cache(maxsize=1 << 14)
def expression_size(node: Node, least: int = 0, following: int = 0) -> int:
    """In stored characters, once names have one letter."""
    return len(_SKETCH.expression(node, least, following))


@lru_cache(maxsize=1 << 14)
def statement_size(node: Node) -> int:
    """With its colon. A condition is counted as a guard, its usual form."""
    if node.kind == "unless":
        return expression_size(node.args[0]) + 9
    return 0 if node.kind == "mark" else 3 if node.kind == "END" else len(_SKETCH.statement(node)) + 1
