"""Strength reduction: replaces a slow operation in a hot statement by a quicker one with the very same value.

Most of the replacements are longer, and need the range of an operand to be known.
"""

from collections.abc import Iterator

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import symbols_in
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.cost.times import expression_time
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make, node_count, replaced, string, variable
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.ir.constants import exact_value, number, value
from tenliner.packer.ir.operands import subexpressions, with_subexpression
from tenliner.packer.ir.printer import NOT_VALUES
from tenliner.packer.simplify.conditions import quicker_test
from tenliner.packer.simplify.predicates import is_constant_in, is_whole
from tenliner.packer.simplify.rules import Assumptions, Rule, RuleTable

_DIGITS = b"0123456789"
_INKEY = make(Kind.INKEY)
# The ROM's powers of 2 are exact up to 2↑12. Hardly any others are.
_EXACT_POWERS = range(13)
# In nodes. Each part of an expression is evaluated for each value of its variable, so a larger one would be slow.
_LARGEST_TABULATED = 64
# A table holds the codes of characters that LIST shows as they are, from the one after the quote on.
_TABLE_CODES = range(ord("#"), 165)
# In characters. A longer table would take too much of a line.
_LONGEST_TABLE = 40
# In T-states. A look-up takes about this long, so a quicker expression is not tabulated.
_LOOK_UP_TIME = 20_000


def _is_digits(node: Node, assumptions: Assumptions) -> bool:
    return node.kind == Kind.STRING and node.data.isdigit()


def _is_key(node: Node, assumptions: Assumptions) -> bool:
    """Whether the string comes from INKEY$, and so is never longer than one character."""
    return node == _INKEY or node in assumptions.key_variables


# The CODE of the empty string is 0 too, so that code is left out.
_is_key_code = is_constant_in(range(1, 256))

_QUICKER_FORMS = RuleTable(
    Rule("VAL (a$)(x)", "CODE (a$)(x)-48", a=_is_digits),
    Rule("a$=CHR$ k", "CODE a$=k", a=_is_key, k=_is_key_code),
    Rule("a$<>CHR$ k", "CODE a$<>k", a=_is_key, k=_is_key_code),
    # The ROM reads 5e-1 as exactly a half, but not .5.
    Rule("x/2", "x*5e-1", x=is_whole),
    Rule("x/4", "x*25e-2", x=is_whole),
    Rule("x/8", "x*125e-3", x=is_whole),
    Rule("x/16", "x*625e-4", x=is_whole),
    Rule("x/32", "x*.03125", x=is_whole),
)


def reduce_strength(code: Code, editor: CodeEditor) -> None:
    """`BORDER VAL "0765"(n/2)` → `BORDER CODE "0765"(n*5e-1)-48`"""
    for index, statement in enumerate(code.statements):
        if editor.cost.is_hot(statement):
            _reduce_operations(code, index, editor)
            _reduce_tests(index, editor)
            if statement.kind == Kind.PRINT:
                _reduce_printed_digits(code, index, editor)


def _reduce_operations(code: Code, index: int, editor: CodeEditor) -> None:
    node = code.statements[index].node
    operations = [part for part in subexpressions(node) if part.args]
    if not operations:
        return
    assumptions = Assumptions(code.ask(Ranges).at(index, node), code.ask(_key_variables))
    for operation in operations:
        table = _tabulated(code, operation, index)
        forms = [table] if table else []
        # In a PRINT and the like, STR$ also puts the temporary colours back.
        if operation.kind == Kind.STR and node.kind in (Kind.LET, Kind.UNLESS):
            digit = _as_digit(code, operation.operand, index)
            forms += [digit] if digit else []
        forms += _QUICKER_FORMS.rewrites(operation, assumptions)
        for form in forms:
            (statement,) = editor.current(index)
            reduced = with_subexpression(statement.node, operation, form)
            editor.replace_if_cheaper({index: [statement.with_node(reduced)]})


def _reduce_tests(index: int, editor: CodeEditor) -> None:
    """`IF i<>5` → `IF i-5`"""
    (statement,) = editor.current(index)
    editor.replace_if_cheaper({index: [statement.with_node(quicker_test(statement.node, is_tested=False))]})


def _reduce_printed_digits(code: Code, index: int, editor: CodeEditor) -> None:
    """Prints a number of one digit as a character, since the ROM is slow to print any number."""
    for position in range(len(code.statements[index].node.args)):
        (statement,) = editor.current(index)
        items = list(statement.node.args)
        character = _as_digit(code, items[position], index)
        if character:
            items[position] = character.standing_for(items[position])
            editor.replace_if_cheaper({index: [statement.with_node(statement.node.with_args(*items))]})


def _as_digit(code: Code, item: Node, index: int) -> Node | None:
    """`n` → `CHR$ (n+48)`, or `"123"(n)` if it is never 0"""
    if item.is_string or item.kind in NOT_VALUES:
        return None
    values = code.ask(Ranges).whole_values(item, index)
    if not values or values[0] < 0 or values[-1] >= len(_DIGITS):
        return None
    if values[0] > 0:
        return folded(make(Kind.SLICE, string(_DIGITS[1 : values.stop]), item))
    character_code = folded(make(Kind.ADD, item, number(ord("0"))))
    return folded(make(Kind.CHR, character_code))


def _key_variables(code: Code) -> set[Node]:
    """Returns the string variables that are set only by `LET k$=INKEY$`."""
    if code.saved_variables:
        return set()
    keys = set()
    set_otherwise: set[Symbol] = set()
    for statement in code.statements:
        node = statement.node
        if node.kind == Kind.LET and node.target.kind == Kind.VARIABLE and node.value == _INKEY:
            keys.add(node.target.symbol)
        else:
            set_otherwise.update(code.ask(Effects).writes(node))
    return set(map(variable, keys - set_otherwise))


def _tabulated(code: Code, node: Node, index: int) -> Node | None:
    """Returns a slow function of one small whole number as a look-up: `4*INT ((i+3)/4)` → `CODE "####''''"(i)-31`."""
    if node.is_string or node.kind in NOT_VALUES:
        return None
    symbols = set(symbols_in(node))
    if len(symbols) != 1 or expression_time(node) < _LOOK_UP_TIME or node_count(node) > _LARGEST_TABULATED:
        return None
    argument = variable(symbols.pop())
    if argument.is_string or any(part.is_named and part != argument for part in node.walk()):
        return None
    values = code.ask(Ranges).whole_values(argument, index)
    if not 1 < len(values) <= _LONGEST_TABLE:
        return None
    results = list(_whole_results(node, argument, values))
    if len(results) < len(values):
        return None
    offset = _TABLE_CODES.start - min(results)
    if max(results) + offset not in _TABLE_CODES:
        return None
    table = string(bytes(result + offset for result in results))
    subscript = folded(make(Kind.ADD, argument, number(1 - values[0])))
    entry = make(Kind.CODE, make(Kind.SLICE, table, subscript))
    return folded(make(Kind.SUBTRACT, entry, number(offset)))


def _whole_results(node: Node, argument: Node, values: range) -> Iterator[int]:
    """Yields the expression's result for each value of its variable, until one is not certain to be a whole number."""
    for whole in values:
        constant_expression = replaced(node, argument, number(whole)).rewrite(_folded_power_of_two)
        result = exact_value(constant_expression)
        if result is None or not result.is_integer():
            return
        yield int(result)


def _folded_power_of_two(node: Node) -> Node:
    if node.kind != Kind.POWER or value(node.left) != 2:
        return node
    exponent = exact_value(node.right)
    return number(1 << int(exponent)) if exponent is not None and exponent in _EXACT_POWERS else node
