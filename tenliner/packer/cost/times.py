"""What the 48K ROM's time goes on, in T-states without contention. The tests hold each figure to the ROM."""

from functools import lru_cache

from tenliner.basic.keywords import FIRST_TOKEN
from tenliner.basic.tree.kinds import COLOUR_KINDS, COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.contest.readability import units

# The ROM finds a line, or a variable, by passing over each earlier one in this time.
LINE = 270
EARLIER_VARIABLE = 285
# So many variables are taken to come before any given one, until it has its letter.
USUAL_RANK = 4
# Passing over one stored character takes this long, with its share of the statements and numerals that it is among.
SCAN = 160
# The statements that steer, each without its operands and without the search for its destination.
IF = 3100
JUMP = 4900
FOR = 22_000
FOR_SKIPS = 23_000
NEXT_OUT = 12_500
NEXT_ROUND = 14_000
POKE = 8700
POKE_JUMPS = 1500
# A POKE takes about this much longer if its address is in a variable.
NAMED_ADDRESS = 3500
# A call through the trampoline takes this much longer.
TRAMPOLINE = 55_000
# Each of these statements takes so much longer when it jumps.
FURTHER = {Kind.FOR: FOR_SKIPS - FOR, Kind.NEXT: NEXT_ROUND - NEXT_OUT}
# Running over a DATA or a DEF FN takes the first, and a search for either takes the second for each line.
PASSING_OVER = 970
LINE_SEARCHED = 400
# Until the layout is known, a condition is taken to cost the first if it is an IF, with the GO TO that may follow, and
# the second if it is a POKE or a guard. The third is for where nothing is known of the other conditions.
TEST_AS_IF = 4500
TEST_WITHOUT_IF = 18_000
USUAL_TEST = 12_000
# Until then a jump, a RETURN or a NEXT is taken to search this long for its place, and an FN for its DEF FN.
USUAL_WAY = 7000
USUAL_SEARCH = 15_000

# The parts of an expression. A numeral or a string takes a little longer for each character after its first.
_NUMERAL = 1300
_DIGIT = 30
_VARIABLE = 2150 + USUAL_RANK * EARLIER_VARIABLE
_SUBSCRIPT = 4400
_TEXT = 1650
_TEXT_CHARACTER = 117
_BRACKETS = 1470
_FN = 6400
_ARGUMENT = 1400
# Printing. A string whose text is not known is taken to have the usual length.
_PRINTED_CHARACTER = 1550
_PRINTED_CONTROL = 1300
_PRINTED_TOKEN = 14_000
_PRINTED_NUMBER = 26_000
_USUAL_LENGTH = 3
# The operators and functions, the items of PRINT, and the commands, each without its operands.
_OPERATORS = {
    **dict.fromkeys(COMPARISONS, 3400),
    **dict.fromkeys((Kind.NEGATE, Kind.NOT, Kind.ABS, Kind.SGN, Kind.LEN, Kind.CODE), 2450),
    **dict.fromkeys((Kind.PEEK, Kind.IN, Kind.INT, Kind.USR), 4300),
    **dict.fromkeys((Kind.ATTR, Kind.POINT), 7300),
    **dict.fromkeys((Kind.SIN, Kind.COS, Kind.EXP), 143_000),
    **dict.fromkeys((Kind.POWER, Kind.SQR), 378_000),
    **dict.fromkeys((Kind.ASN, Kind.ACS), 605_000),
    **dict.fromkeys((Kind.VAL, Kind.VAL_STRING), 24_000),
    Kind.ADD: 2000,
    Kind.SUBTRACT: 2500,
    Kind.MULTIPLY: 3600,
    Kind.DIVIDE: 9600,
    Kind.AND: 2330,
    Kind.OR: 2360,
    Kind.PI: 3800,
    Kind.RND: 43_000,
    Kind.TAN: 291_000,
    Kind.ATN: 200_000,
    Kind.LN: 229_000,
    Kind.INKEY: 3200,
    Kind.CHR: 7000,
    Kind.STR: 35_000,
    Kind.SCREEN: 16_000,
    Kind.SLICE: 4200,
    Kind.RANGE: 2800,
    Kind.EMPTY: 0,
}
_ITEMS = {
    **dict.fromkeys(COLOUR_KINDS, 4200),
    Kind.AT: 7100,
    Kind.TAB: 10_000,
    Kind.COMMA: 14_000,
    Kind.APOSTROPHE: 1400,
    Kind.SEMICOLON: 200,
    Kind.STREAM: 3700,
}
_COMMANDS = {
    **dict.fromkeys(COLOUR_KINDS, 4600),
    **dict.fromkeys((Kind.POKE, Kind.OUT), POKE - 2 * _NUMERAL),
    **dict.fromkeys((Kind.BORDER, Kind.PAUSE, Kind.RANDOMIZE, Kind.RESTORE), 3400),
    **dict.fromkeys((Kind.MARK, Kind.EMPTY, Kind.END, Kind.DATA, Kind.REM), 0),
    Kind.LET: 2800,
    Kind.PRINT: 2400,
    Kind.BEEP: 60_000,
    Kind.CLS: 166_000,
    Kind.PLOT: 7100,
    Kind.DRAW: 30_000,
    Kind.CIRCLE: 1_900_000,
    Kind.DIM: 22_000,
    Kind.INPUT: 32_000,
    Kind.IF: IF,
    Kind.FOR: FOR - _VARIABLE - 2 * _NUMERAL,
    Kind.NEXT: NEXT_OUT - _VARIABLE,
    Kind.GO_TO: JUMP - _NUMERAL,
    Kind.GO_SUB: JUMP - _NUMERAL,
    Kind.RETURN: 3000,
    Kind.READ: 1500,
}
_ANY_OTHER_COMMAND = 5000
_READ_ITEM = 3300
_STRING_STORED = 6000
# The order in which the operators bind, which tells where an expression has brackets.
_RANKS = {Kind.OR: 0, Kind.AND: 1, **dict.fromkeys(COMPARISONS, 2), Kind.ADD: 3, Kind.SUBTRACT: 3}
_RANKS |= {Kind.MULTIPLY: 4, Kind.DIVIDE: 4, Kind.POWER: 5}


def own_time(kind: Kind) -> int:
    """Returns the time of a function, a command or an item of PRINT without its operands, or 0 if it is not known."""
    return _FN if kind == Kind.FN else _OPERATORS.get(kind) or _COMMANDS.get(kind) or _ITEMS.get(kind, 0)


@lru_cache(maxsize=1 << 14)
def expression_time(node: Node) -> int:
    """Returns the time to evaluate an expression. A call counts without its body and the search for its DEF FN."""
    kind = node.kind
    if kind in (Kind.NUMBER, Kind.LABEL):
        return _NUMERAL + _DIGIT * len(node.text[1:])
    if kind == Kind.STRING:
        return _TEXT + _TEXT_CHARACTER * len(node.data[1:])
    parts = sum(map(expression_time, node.args))
    if kind in (Kind.VARIABLE, Kind.ELEMENT, Kind.ARRAY, Kind.BLOCK):
        subscripts = _SUBSCRIPT * len(node.args) + (_BRACKETS if node.args else 0)
        return _VARIABLE + (_TEXT if node.is_string else 0) + subscripts + parts
    if kind == Kind.FN:
        return _FN + _ARGUMENT * len(node.args) + parts
    if kind == Kind.ADD and node.is_string:
        return 2 * _OPERATORS[kind] + parts
    return _OPERATORS.get(kind, 0) + _BRACKETS * _brackets(node) + parts


def _brackets(node: Node) -> int:
    """Returns how many of the node's operands are written in brackets."""
    if node.kind in _RANKS:
        rank = _RANKS[node.kind]
        return (_RANKS.get(node.left.kind, rank) < rank) + (_RANKS.get(node.right.kind, rank + 1) <= rank)
    if len(node.args) != 1 or node.operand.kind not in _RANKS:
        return 0
    return node.kind != Kind.NOT or node.operand.kind in (Kind.AND, Kind.OR)


@lru_cache(maxsize=1 << 14)
def statement_time(node: Node) -> int:
    """Returns a statement's time without what the layout decides: a condition's form, and a jump's search."""
    kind = node.kind
    if kind == Kind.UNLESS:
        return expression_time(node.condition)
    if kind in (Kind.DATA, Kind.DEF_FN):
        return 0
    own = _COMMANDS.get(kind, _ANY_OTHER_COMMAND)
    if kind in (Kind.PRINT, Kind.LPRINT):
        return own + sum(map(_item_time, node.args))
    if kind == Kind.READ:
        own += (_READ_ITEM + _STRING_STORED * node.target.is_string) * len(node.args)
    elif kind == Kind.LET and node.target.is_string and node.target.kind == Kind.VARIABLE:
        own += _STRING_STORED
    return own + sum(_item_time(arg) if arg.kind in _ITEMS else expression_time(arg) for arg in node.args)


def _item_time(item: Node) -> int:
    if item.kind in _ITEMS:
        return _ITEMS[item.kind] + sum(map(expression_time, item.args))
    if not item.is_string:
        return expression_time(item) + _PRINTED_NUMBER
    if item.kind != Kind.STRING:
        length = 1 if item.kind in (Kind.AND, Kind.CHR) else _USUAL_LENGTH
        return expression_time(item) + _PRINTED_CHARACTER * length
    return expression_time(item) + sum(map(_unit_time, units(item.data))) + _TEXT // 2


def _unit_time(unit: bytes) -> int:
    if unit[0] >= FIRST_TOKEN:
        return _PRINTED_TOKEN
    return _PRINTED_CONTROL if len(unit) > 1 else _PRINTED_CHARACTER


_ADDED_BY_THE_LAYOUT = {
    Kind.UNLESS: USUAL_TEST,
    **dict.fromkeys((Kind.GO_TO, Kind.GO_SUB, Kind.RETURN, Kind.NEXT, Kind.RESTORE), USUAL_WAY),
}


@lru_cache(maxsize=1 << 14)
def usual_time(node: Node) -> int:
    """Returns a statement's time with a guess at what the layout adds, for the passes to decide by."""
    searches = sum(part.kind == Kind.FN for part in node.walk())
    return statement_time(node) + _ADDED_BY_THE_LAYOUT.get(node.kind, 0) + USUAL_SEARCH * searches
