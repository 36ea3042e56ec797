"""Makes tree nodes from the grammar's rules, and checks what the grammar cannot: types and the lengths of names."""

from typing import Any, NamedTuple

from tenliner.basic.errors import LineError
from tenliner.basic.numbers import numeral_form
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree import COMPARISONS, EMPTY, Node, is_assignable

_TAKES_A_STRING = ("VAL$", "CODE", "VAL", "LEN")
_Children = list[Any]


class Token(NamedTuple):
    type: str
    value: Lexeme


def _nodes(children: _Children) -> tuple[Node, ...]:
    return tuple([child for child in children if isinstance(child, Node)])


def _expect(node: Node, is_string: bool, context: str = "") -> Node:
    if node.is_string != is_string:
        wanted, found, fix = ("string", "number", "STR$") if is_string else ("number", "string", "VAL")
        message = f"{context} needs a {wanted}, not a {found}" if context else f"expected a {wanted}, not a {found}"
        raise LineError(node.at, message, f"{fix} turns a {found} into a {wanted}")
    return node


class TreeBuilder:
    """One method for each rule. `long_names` is for the source language, where every kind of name may be long."""

    def __init__(self, long_names: bool) -> None:
        self.long_names = long_names

    def _name(self, token: Token, short_role: str = "") -> str:
        lexeme = token.value
        role = short_role or ("a string variable" if lexeme.text.endswith("$") else "")
        if role and not self.long_names and len(lexeme.text.rstrip("$")) > 1:
            raise LineError(lexeme.start, f"the name of {role} is one letter, so {lexeme.text} is too long")
        return lexeme.text.lower()

    def line(self, children: _Children) -> list[Node]:
        return children

    def command(self, children: _Children) -> Node:
        keyword = children[0].value
        return Node(keyword.text, _nodes(children), at=keyword.start)

    def let(self, children: _Children) -> Node:
        target, value = _nodes(children)
        _expect(value, target.is_string, next(node.name for node in target.walk() if node.name))
        return self.command(children)

    def dim(self, children: _Children) -> Node:
        array = children[1]
        if array.kind != "element" or array.args[-1].kind in ("range", "empty"):
            raise LineError(array.at, "DIM needs a name and its sizes, as in a(10) or a$(5,32)")
        return self.command(children)

    def def_fn(self, children: _Children) -> Node:
        name = self._name(children[1], "a function")
        names = [child for child in children[2:-1] if child.type == "NAME"]
        parameters = [Node("variable", (), self._name(token, "a parameter"), at=token.value.start) for token in names]
        body = _expect(children[-1], name.endswith("$"), f"FN {name}")
        return Node("DEF FN", (*parameters, body), name, at=children[0].value.start)

    def remark(self, children: _Children) -> Node:
        return Node("REM", data=children[0].value.data, at=children[0].value.start)

    def input(self, children: _Children) -> Node:
        if len(children) == 1:
            raise LineError(children[0].value.end, "INPUT needs a variable or a prompt")
        return self.command(children)

    def prompt(self, children: _Children) -> Node:
        return Node("prompt", _nodes(children), at=children[0].value.start)

    def shown(self, children: _Children) -> Node:
        """`INPUT +a` prints a. Its tree must not be that of `INPUT a`."""
        item: Node = children[0]
        return Node("prompt", (item,), at=item.at) if is_assignable(item) else item

    def input_line(self, children: _Children) -> Node:
        _expect(children[1], True, "INPUT LINE")
        return self.command(children)

    def tape(self, children: _Children) -> Node:
        node = self.command(children)
        for option in node.args[1:]:
            if node.kind == "MERGE" or (option.kind == "LINE" and node.kind != "SAVE"):
                raise LineError(option.at, f"{node.kind} cannot be used with {option.kind}")
            if node.kind == "SAVE" and option.kind == "CODE" and len(option.args) < 2:
                raise LineError(option.at, "SAVE ... CODE needs an address and a length")
        return node

    def tape_array(self, children: _Children) -> Node:
        array = Node("array", (), self._name(children[1], "an array"), at=children[1].value.start)
        return self.command([children[0], array])

    def number(self, children: _Children) -> Node:
        return _expect(children[0], False)

    def string(self, children: _Children) -> Node:
        return _expect(children[0], True)

    def counter(self, children: _Children) -> Node:
        name = self._name(children[0], "a FOR variable")
        if name.endswith("$"):
            raise LineError(children[0].value.start, "a FOR variable cannot be a string")
        return Node("variable", (), name, at=children[0].value.start)

    def binary(self, children: _Children) -> Node:
        left, token, right = children
        operator = token.value.text
        if operator == "+" or operator in COMPARISONS:
            _expect(right, left.is_string, f"this side of {operator}")
        else:
            if operator != "AND":
                _expect(left, False, operator)
            _expect(right, False, f"the right side of {operator}")
        return Node(operator, (left, right), at=left.at)

    def function(self, children: _Children) -> Node:
        keyword, operand = children[0].value, children[-1]
        if keyword.text != "USR":
            _expect(operand, keyword.text in _TAKES_A_STRING, keyword.text)
        return Node("negate" if keyword.text == "-" else keyword.text, (operand,), at=keyword.start)

    def plus(self, children: _Children) -> Node:
        return _nodes(children)[0]

    brackets = plus

    def numeral(self, children: _Children) -> Node:
        lexeme = children[0].value
        return Node("number", (), lexeme.text, lexeme.data or numeral_form(lexeme), lexeme.start)

    def text(self, children: _Children) -> Node:
        return Node("string", data=children[0].value.data, at=children[0].value.start)

    def label(self, children: _Children) -> Node:
        return Node("label", (), children[0].value.text, at=children[0].value.start)

    def call(self, children: _Children) -> Node:
        return Node("FN", _nodes(children), self._name(children[1], "a function"), at=children[0].value.start)

    def name(self, children: _Children) -> Node:
        return Node("variable", (), self._name(children[0]), at=children[0].value.start)

    def element(self, children: _Children) -> Node:
        node = Node("element", _nodes(children), self._name(children[0], "an array"), at=children[0].value.start)
        if not node.is_string and node.args[-1].kind in ("range", "empty"):
            raise LineError(node.at, f"{node.name}() holds numbers, so each subscript must be one number")
        return node

    def slice(self, children: _Children) -> Node:
        operand, bracket, index = children
        if not operand.is_string:
            raise LineError(bracket.value.start, "only a string can be sliced", "is an operator missing?")
        return Node("slice", (operand, index), at=operand.at)

    def range(self, children: _Children) -> Node:
        return Node("range", tuple(children))

    def bound(self, children: _Children) -> Node:
        return _nodes(children)[0] if children else EMPTY
