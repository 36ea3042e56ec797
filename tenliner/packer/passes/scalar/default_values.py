"""Partial redundancy elimination of constants: a variable that is nearly always given one value gets it at the start.

A LET of that value can then go wherever the variable is sure to have it still. This is typical of a parameter.
"""

from collections import defaultdict

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.analysis.facts import Facts
from tenliner.packer.analysis.liveness import Liveness
from tenliner.packer.analysis.opening import lasting_opening, runs_of_opening
from tenliner.packer.analysis.spare_letters import spare_numbers
from tenliner.packer.editor import CodeEditor, Edit, Offer
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.constants import value

# One LET is added, so at least two must go, and one more stays to give the value back after another.
_FEWEST_LETS = 3


def set_default_values(code: Code, editor: CodeEditor) -> None:
    """`f=0: GO SUB a … f=0: GO SUB a … f=1: GO SUB a: f=0: GO SUB a` → `f=0 … GO SUB a … GO SUB a … f=1: …`"""
    start = lasting_opening(code)
    if start is None:
        return
    places: dict[Node, list[int]] = defaultdict(list)
    for index, statement in enumerate(code.statements):
        node = statement.node
        if node.kind == Kind.LET and node.target.kind == Kind.VARIABLE and value(node.value) is not None:
            places[node].append(index)
    lets = [let for let, indices in places.items() if len(indices) >= _FEWEST_LETS and _may_be_set(code, let, start)]
    # The variable then keeps a letter to itself throughout.
    if lets and spare_numbers(code, range(len(code.statements))) > 0:
        edits = (_with_default(code, places[let], start) for let in lets)
        editor.take_best(Offer(edit) for edit in edits)


def _may_be_set(code: Code, let: Node, start: int) -> bool:
    """A LET at the start would hide the fault of a variable that is read before it is set."""
    symbol = let.target.symbol
    return symbol not in code.kept and not code.ask(Liveness).is_in_use_before(symbol, start)


def _with_default(code: Code, lets: list[int], start: int) -> Edit:
    """Returns the edit that puts one of these equal LETs at the start, and drops those that it makes redundant."""
    default = code.statements[lets[0]].with_count(runs_of_opening(code, start))
    trial = code.with_statements([*code.statements[:start], default, *code.statements[start:]])
    edit: dict[int | range, list[Statement]] = {start - 1: [code.statements[start - 1], default]}
    for index in lets:
        if trial.ask(Facts).holds(default.node, index + 1):
            edit[index] = []
    return edit
