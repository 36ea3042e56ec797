"""Lowers PRESS. BASIC cannot press keys, so a PRESS becomes a signal to whatever runs the TEST.

The signal is a POKE into the ROM, which changes nothing, and which the packer keeps in its place as it does any POKE.
"""

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.syntax.tree import Block, Clause, Word, walk
from tenliner.packer.ir.building import make
from tenliner.packer.ir.constants import number

# The first PRESS of a TEST writes this byte to this address, and each further PRESS to the next address.
FIRST_PRESS_ADDRESS = 1000
PRESS_BYTE = 173


def presses_in(test: Block) -> list[Clause]:
    return [clause for clause, _ in walk(test.body) if clause.word == Word.PRESS]


def press_signal(index: int) -> Node:
    """Returns the statement for the PRESS at this index of `presses_in`."""
    return make(Kind.POKE, number(FIRST_PRESS_ADDRESS + index), number(PRESS_BYTE))
