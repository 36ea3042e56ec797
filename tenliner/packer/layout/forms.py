"""The forms of a condition and of a jump, and the BASIC that each is written as. The package's docstring has examples.

A test has two ways out. One is *inline*: control stays in the text, and goes on to whatever stands next. The form of
the test says how it takes the other. Each function here is given the condition under which control stays.
"""

from enum import IntEnum
from typing import NamedTuple

from tenliner.basic.sysvars import NEWPPC, NSPPC
from tenliner.basic.tree.kinds import TRANSFERS, VALS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.building import made_variable, make
from tenliner.packer.ir.constants import ONE, ZERO, number
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.ir.rom_faults import spoils_stack
from tenliner.packer.layout.pieces import Piece
from tenliner.packer.simplify.conditions import boolean, never_negative, opposite, quicker_test

# A call through the trampoline passes its place as one number: the line times this, plus the statement.
PLACES_A_LINE = 1000
PLACE = made_variable(Purpose.TRAMPOLINE)
# No game goes round a loop so many times.
_FOR_EVER = number(10**9)
# These may change NEWPPC, mostly because the ROM's searches for a DEF FN or a DATA leave their own line in it.
_CHANGING_NEWPPC = frozenset((Kind.FN, Kind.READ, Kind.INPUT, Kind.USR, *VALS, *TRANSFERS))


class TestForm(IntEnum):
    IF = 0
    GUARD = 1
    POKE = 2
    UNTIL = 3
    TWO_WAY = 4


class JumpForm(IntEnum):
    # Control goes on to the next piece, or the piece has no way on.
    NONE = 0
    GO_TO = 1
    SKIP = 2
    LOOP = 3
    POKE = 4
    # The target is a statement such as RETURN, which is written again.
    COPY = 5


class Addresses(NamedTuple):
    """How a POKE spells the addresses of NEWPPC and NSPPC."""

    line: Node
    statement: Node


NUMERALS = Addresses(number(NEWPPC), number(NSPPC))
NAMES = Addresses(made_variable(Purpose.NEWPPC), made_variable(Purpose.NSPPC))


def changes_newppc(node: Node) -> bool:
    return not kinds_in(node).isdisjoint(_CHANGING_NEWPPC)


def staying_condition(test: Piece, is_inverted: bool) -> Node:
    return opposite(test.text) if is_inverted else test.text


def guard(test: Piece, is_inverted: bool, counter: Node, ranges: Ranges) -> Node:
    """Returns the shortest FOR that skips unless control is to stay. It leaves no loop open."""
    condition = staying_condition(test, is_inverted)
    start, limit = test.guard_range
    if start.kind != Kind.EMPTY and not is_inverted:
        return make(Kind.FOR, counter, start, limit)
    guards = []
    if not spoils_stack(condition):
        guards.append(make(Kind.FOR, counter, ONE, boolean(condition, ranges)))
    guards.append(make(Kind.FOR, counter, never_negative(staying_condition(test, not is_inverted), ranges), ZERO))
    return min(guards, key=statement_size)


def skip(counter: Node) -> Node:
    return make(Kind.FOR, counter, ONE, ZERO)


def loop_head(counter: Node, is_endless: bool) -> Node:
    return make(Kind.FOR, counter, ZERO, _FOR_EVER if is_endless else ONE)


def until(condition: Node, counter: Node, ranges: Ranges) -> Node:
    """Returns the LET after which the counter's NEXT goes round unless the condition holds."""
    as_counter = never_negative if ranges.of(condition).whole else boolean
    return make(Kind.LET, counter, as_counter(condition, ranges))


def may_be_poked(condition: Node) -> bool:
    return not changes_newppc(condition) and not spoils_stack(condition)


def poked_line(line: Node, addresses: Addresses = NUMERALS) -> Node:
    return make(Kind.POKE, addresses.line, line)


def poked_jump(statement: Node, addresses: Addresses = NUMERALS) -> Node:
    """After each statement the ROM goes to statement NSPPC of line NEWPPC, unless NSPPC is 128 or more."""
    return make(Kind.POKE, addresses.statement, statement)


def poked_test(condition: Node, statement: Node, addresses: Addresses = NUMERALS) -> Node:
    """If the condition holds, the address is 1. That is in the ROM, so the POKE does nothing."""
    return make(Kind.POKE, _prefixed(addresses.statement, Kind.OR, quicker_test(condition)), statement)


def plain_if(condition: Node) -> Node:
    return make(Kind.IF, quicker_test(condition))


def two_way(condition: Node, line: Node, distance: Node, is_backwards: bool = False) -> Node:
    """Returns the GO TO for `line`, or for the line at that distance from it if the condition holds."""
    offset = _prefixed(distance, Kind.AND, quicker_test(condition))
    return make(Kind.GO_TO, make(Kind.SUBTRACT if is_backwards else Kind.ADD, line, offset))


def trampoline() -> tuple[Node, Node]:
    """Returns the statements that jump to PLACE, since GO SUB itself reaches only the start of a line."""
    scale = number(PLACES_A_LINE)
    remainder = make(Kind.SUBTRACT, PLACE, make(Kind.MULTIPLY, scale, make(Kind.PEEK, number(NEWPPC))))
    return poked_line(make(Kind.DIVIDE, PLACE, scale)), poked_jump(remainder)


def _prefixed(first: Node, operator: Kind, condition: Node) -> Node:
    """Returns `first AND condition`, or likewise with OR, grouped from the left so that it needs no brackets."""
    if condition.kind == operator:
        return make(operator, _prefixed(first, operator, condition.left), condition.right)
    return make(operator, first, condition)
