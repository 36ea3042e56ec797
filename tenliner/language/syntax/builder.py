"""The semantic actions for grammar.lark, which build clauses and the nodes that only the source language has."""

import re
from typing import Any

from lark import Token

from tenliner.basic.errors import LineError
from tenliner.basic.numbers import hidden_form
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import EMPTY, Node
from tenliner.basic.tree.symbols import Label, Purpose, Space, Symbol
from tenliner.basic.tree.variables import target_symbol
from tenliner.basic.tree_builder import TreeBuilder, expect, nodes_among
from tenliner.language.syntax.remainders import may_repeat, remainder
from tenliner.language.syntax.tree import AS_BYTE, Clause, Word
from tenliner.packer.ir.building import make

_Children = list[Any]
NEEDS_A_SUB_NAME = "SUB needs a name that is no keyword and has no $"


def _token_texts(children: _Children) -> list[str]:
    return [child.value.text for child in children if isinstance(child, Token)]


def _escape_parameter(text: str, offset: int) -> Node:
    """Returns the node for a numeral of up to five digits, or for a constant's name."""
    if text.isdecimal() and len(text) <= 5:
        return Node(Kind.NUMBER, text=text, data=hidden_form(text), at=offset)
    return Node(Kind.VARIABLE, symbol=Symbol(text.lower()), at=offset)


class ClauseBuilder(TreeBuilder):
    """Lark calls the method that has a rule's name, with the rule's tokens and the nodes built for its parts."""

    takes_long_names = True

    def basic(self, children: _Children) -> Clause:
        return Clause(Word.BASIC, (children[0],))

    def assignment(self, children: _Children) -> Clause:
        return Clause(Word.BASIC, (self.let(children),))

    def update(self, children: _Children) -> Clause:
        """Builds `x += 1` as `x = x + 1`. ITSELF stands for a target that must not be evaluated twice."""
        target, operand = nodes_among(children)
        *_, sign, _, _ = children
        old = target if may_repeat(target) else Node(Kind.ITSELF, symbol=target_symbol(target), at=target.at)
        return Clause(Word.BASIC, (Node(Kind.LET, (target, self.binary([old, sign, operand])), at=target.at),))

    def mod(self, children: _Children) -> Node:
        """Expands MOD at once if its operands may be repeated. Otherwise the lowering stores them first."""
        left, right = (expect(operand, False, "MOD") for operand in nodes_among(children))
        node = remainder(left, right) if may_repeat(left) and may_repeat(right) else make(Kind.MOD, left, right)
        return Node(node.kind, node.args, at=left.at)

    def function_call(self, children: _Children) -> Node:
        name = children[0].value
        return Node(Kind.CALL, nodes_among(children), Symbol(name.text.lower(), Space.FUNCTION), at=name.start)

    def named(self, children: _Children) -> Clause:
        """Builds a clause whose first token is its keyword and whose second is a name, such as `MAP caves`."""
        keyword, name, *_ = children
        return Clause(Word(keyword.value.text), nodes_among(children), name.value.text)

    def level(self, children: _Children) -> Node:
        return nodes_among(children)[0] if children else EMPTY

    def grid(self, children: _Children) -> Node:
        return expect(self.name(children), True, "INTO")

    def count_map(self, children: _Children) -> Node:
        keyword, name, level, _, characters = children
        operands = level, expect(characters, True, "OF")
        return Node(Kind.COUNT_MAP, operands, text=name.value.text, at=keyword.value.start)

    def as_byte(self, children: _Children) -> Any:
        """Returns the token AS."""
        return children[0]

    def table(self, children: _Children) -> Clause:
        _, *items = nodes_among(children)
        return self._table(Word.TABLE, children, items)

    def formula(self, children: _Children) -> Clause:
        """Gives the names after FOR symbols of their own, so that they hide any variable or CONST in the formula."""
        _, formula, *names = nodes_among(children)
        counters = []
        for index, name in enumerate(names):
            if name in names[:index]:
                raise LineError(name.at, "each subscript needs a name of its own")
            counters.append(name.named(name.symbol._replace(purpose=Purpose.TURN)))
        private = {name.symbol: counter.symbol for name, counter in zip(names, counters, strict=True)}
        formula = formula.rewrite(lambda node: node.named(private[node.symbol]) if node.symbol in private else node)
        table = self._table(Word.FORMULA, children, [formula])
        return Clause(table.word, (*table.args, *counters), table.name)

    def _table(self, word: Word, children: _Children, values: list[Node]) -> Clause:
        dim = self.dim(children[:2])
        is_of_bytes = children[2].type == "AS"
        if is_of_bytes and dim.target.is_string:
            raise LineError(children[2].value.start, "AS BYTE is for an array of numbers")
        for value in values:
            expect(value, dim.target.is_string, dim.target.symbol.name)
        return Clause(word, (dim, *values), AS_BYTE if is_of_bytes else "")

    def row(self, children: _Children) -> Clause:
        return Clause(Word.ROW, (self.pictured(children) if children[1:] else children[0],))

    def local(self, children: _Children) -> Clause:
        return Clause(Word.LOCAL, tuple(self.name([token]) for token in children if token.type == "NAME"))

    def sub_call(self, children: _Children) -> Clause:
        return Clause(Word.CALL, nodes_among(children), children[0].value.text)

    def mark(self, children: _Children) -> Clause:
        return Clause(Word.MARK, (self.label(children),), f"@{children[0].value.text}")

    def const(self, children: _Children) -> Clause:
        name, value = self.let(children).args
        if name.kind != Kind.VARIABLE:
            raise LineError(name.at, "a CONST is a single number or string")
        return Clause(Word.CONST, (name, value), name.symbol.name)

    def sub(self, children: _Children) -> Clause:
        """Builds the head of a SUB or a FUNCTION."""
        name, *names = (child for child in children if child.type == "NAME")
        word = Word(children[0].value.text)
        if word == Word.SUB and name.value.text.endswith("$"):
            raise LineError(name.value.start, NEEDS_A_SUB_NAME)
        parameters = tuple(self.name([token]) for token in names)
        for index, parameter in enumerate(parameters):
            if parameter in parameters[:index]:
                raise LineError(parameter.at, "each parameter is a name of its own")
        return Clause(word, parameters, name.value.text)

    def head(self, children: _Children) -> Clause:
        """Builds a clause whose first token is its keyword, and whose expressions are its `args`."""
        return Clause(Word(_token_texts(children)[0]), nodes_among(children))

    def do_or_loop(self, children: _Children) -> Clause:
        """Negates the condition of DO UNTIL and LOOP WHILE, so that only DO WHILE and LOOP UNTIL remain."""
        if _token_texts(children) in (["DO", "UNTIL"], ["LOOP", "WHILE"]):
            return self.head([children[0], make(Kind.NOT, children[-1])])
        return self.head(children)

    def end(self, children: _Children) -> Clause:
        """Builds the end of a block, or the statement END if no word follows."""
        if len(children) == 1:
            return Clause(Word.BASIC, (make(Kind.END),))
        return Clause(Word(" ".join(_token_texts(children))))

    def exit(self, children: _Children) -> Clause:
        return Clause(Word.EXIT, name=_token_texts(children)[1])

    def label(self, children: _Children) -> Node:
        return Node(Kind.LABEL, label=Label(children[0].value.text.lower()), at=children[0].value.start)

    def picture(self, children: _Children) -> Node:
        return Node(Kind.PICTURE, text=children[0].value.text, at=children[0].value.start)

    def escape(self, children: _Children) -> Node:
        lexeme = children[0].value
        control, *words = re.finditer(r"\w+", lexeme.text)
        parameters = (_escape_parameter(word[0], lexeme.start + 1 + word.start()) for word in words)
        return Node(Kind.ESCAPE, tuple(parameters), text=control[0].upper(), at=lexeme.start)

    def pictured(self, children: _Children) -> Node:
        """Builds a string that has pictures or escapes in it, from its parts."""
        return Node(Kind.PICTURED, tuple(children), at=children[0].at)
