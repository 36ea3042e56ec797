"""Keys as character codes: a string of one character that is only ever compared becomes a number.

Comparing codes is shorter than comparing strings, and quicker too. The code 0 must be unambiguous: it stands either for
the empty string, as INKEY$ gives, or for CHR$ 0, which no key gives.
"""

from collections.abc import Sequence

from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.characters import SPANS, is_one_character
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.spare_letters import spare_numbers
from tenliner.packer.cost.times import EARLIER_VARIABLE
from tenliner.packer.editor import CodeEditor, Edit
from tenliner.packer.ir.building import make, variable
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import ZERO, whole_within
from tenliner.packer.simplify.predicates import is_byte, is_byte_atom
from tenliner.packer.simplify.rules import Assumptions

# Where letters are short, one more number may give another a longer name, at the cost of so many characters. But a
# string that is set moves behind all those variables, so the ROM takes so many more T-states to find it.
_SPILL_SIZE = 12
_CROWDED_LOOK_UP = 16 * EARLIER_VARIABLE


def use_key_codes(code: Code, editor: CodeEditor) -> None:
    """`k$=INKEY$: x=x+(k$="p")-(k$="o")` → `k=CODE INKEY$: x=x+(k=112)-(k=111)`"""
    effects = code.ask(Effects)
    fixed = effects.shared | effects.dimensioned
    new_numbers = 0
    for symbol, mentions in code.ask(FlowGraph).mentions().items():
        if not symbol.is_string or symbol.space != Space.VARIABLE or symbol in fixed:
            continue
        indices = list(dict.fromkeys(mentions))
        old = editor.current(*indices)
        holder = editor.new_variable(Purpose.CODE)
        nodes = _with_codes([statement.node for statement in old], symbol, holder, code)
        if not nodes:
            continue
        bonus = 0.0
        if spare_numbers(code, range(len(code.statements))) <= new_numbers:
            look_ups = sum(code.statements[index].count for index in mentions)
            bonus = editor.cost.of_time(look_ups * _CROWDED_LOOK_UP) - _SPILL_SIZE
        new = [statement.with_node(node) for statement, node in zip(old, nodes, strict=True)]
        edit: Edit = {index: [statement] for index, statement in zip(indices, new, strict=True)}
        # A change that gains nothing is taken too, since variable biasing may then shorten the codes.
        if editor.cost.gain(old, new, bonus) >= 0 and editor.replace(edit):
            new_numbers += 1
            editor.note_recoding(symbol, holder.symbol)


def _with_codes(nodes: Sequence[Node], symbol: Symbol, number: Node, code: Code) -> list[Node] | None:
    """Returns the statements with `number` in place of a string variable, or None if any needs the string itself."""
    text = variable(symbol)
    values = [node.value for node in nodes if node.kind == Kind.LET and node.target == text]
    holds_keys = all(_is_a_key(value, code) for value in values)

    def has_a_code(other: Node) -> bool:
        return _is_a_key(other, code) if holds_keys else is_one_character(other, code)

    if not values or not all(map(has_a_code, values)):
        return None

    def recoded(node: Node) -> Node:
        if node.kind == Kind.CODE and node.args == (text,):
            return number
        if node.kind == Kind.LEN and node.operand == text and holds_keys:
            return make(Kind.SGN, number)
        if node.kind == Kind.LET and node.target == text:
            return node.with_args(number, _code_of(node.value, code))
        if node.kind in COMPARISONS and node.left == text and has_a_code(node.right):
            other = _code_of(node.right, code)
            is_zero_test = node.kind == Kind.EQUAL and other == ZERO
            return make(Kind.NOT, number) if is_zero_test else node.with_args(number, other)
        return node

    changed = [node.rewrite(recoded) for node in nodes]
    return None if any(symbol in symbols_in(node) for node in changed) else changed


def _code_of(text: Node, code: Code) -> Node:
    if text.kind == Kind.AND:
        return text.right
    has_its_code = text.kind == Kind.CHR and is_byte(text.operand, Assumptions(code.ask(Ranges)))
    return text.operand if has_its_code else folded(make(Kind.CODE, text))


def _is_a_key(node: Node, code: Code) -> bool:
    """Whether the string is empty, or one character other than CHR$ 0."""
    if node.kind == Kind.AND:
        # `CHR$ k AND k`
        is_its_own_test = node.left == make(Kind.CHR, node.right)
        return is_its_own_test and is_byte_atom(node.right, Assumptions(code.ask(Ranges)))
    if node.kind == Kind.CHR:
        return whole_within(node.operand, range(1, 256)) is not None
    if node.kind == Kind.SLICE:
        text, subscript = node.args
        return text.kind == Kind.STRING and 0 not in text.data and subscript.kind not in SPANS
    if node.kind == Kind.STRING:
        return len(node.data) <= 1 and 0 not in node.data
    return node.kind == Kind.INKEY and not node.args
