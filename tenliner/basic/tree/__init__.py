"""Trees of BASIC: their nodes, their kinds, and the names in them."""

from tenliner.basic.tree.kinds import (
    COLOUR_KINDS,
    COMPARISONS,
    JUMPS,
    LINE_TAKERS,
    SEPARATORS,
    SUMS,
    TRANSFERS,
    VALS,
    Kind,
)
from tenliner.basic.tree.nodes import EMPTY, Node, kinds_in
from tenliner.basic.tree.symbols import NO_LABEL, Aspect, Label, Purpose, Space, Symbol, subscripted
from tenliner.basic.tree.variables import created, is_assignable, symbols_in, target_symbol, targets
