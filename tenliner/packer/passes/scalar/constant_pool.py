"""Constant pooling: keeps a long constant that recurs in a variable, which is set at the start of the program.

Looking a variable up is a little slower than reading a constant, so a hot statement may keep its constant.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from tenliner.basic.numbers import is_disguised
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose
from tenliner.packer.cost.model import CostModel
from tenliner.packer.cost.sizes import LET_SIZE
from tenliner.packer.cost.times import EARLIER_VARIABLE, expression_time
from tenliner.packer.editor import CodeEditor
from tenliner.packer.emit.letters import Letters
from tenliner.packer.ir.building import made_variable, make
from tenliner.packer.ir.code import Code, Statement
from tenliner.packer.ir.printer import expression_size

# For numbers, and again for strings. The rest of the 26 letters are left for the layout.
_MOST_LETTERS = 22
# In T-states. A pooled constant is taken to lie behind eight more variables than a usual one does.
_LOOK_UP_TIME = expression_time(made_variable(Purpose.CONSTANT)) + 8 * EARLIER_VARIABLE
# These keep their constants. A variable in a prompt of INPUT needs brackets, the opening CLEAR runs before the pool
# exists, RUN names a line, and a FOR with constant limits is known not to skip.
_LEFT_ALONE = (Kind.INPUT, Kind.CLEAR, Kind.RUN, Kind.FOR)


def pool_constants(code: Code, editor: CodeEditor) -> None:
    """`POKE 23693,a: POKE 23693,b: POKE 23693,c` → `k=23693: POKE k,a: POKE k,b: POKE k,c`"""
    # The pool is set after the first mark and any CLEAR that opens the program, and nothing else must clear it.
    clears = [index for index, statement in enumerate(code.statements) if statement.kind == Kind.CLEAR]
    if code.is_restarted_elsewhere or clears not in ([], [1]):
        return
    pool = _choose_pool(code, editor)
    if not pool:
        return
    for index, statement in enumerate(code.statements):
        if statement.kind not in _LEFT_ALONE:
            editor.replace({index: [_using_pool(statement, pool, editor.cost)]})
    # A long string may make its LET wider than a line. That is cut later, but `editor.replace` would refuse it.
    edited = editor.commit()
    statements = list(edited.statements)
    lets = [statements[0].with_node(make(Kind.LET, variable, constant)) for constant, variable in pool.items()]
    start = 1 + len(clears)
    editor.replace_code(edited.with_statements([*statements[:start], *lets, *statements[start:]]))


def _choose_pool(code: Code, editor: CodeEditor) -> dict[Node, Node]:
    """Returns a new variable for each constant that pays for its LET, the best first, while there are letters."""
    gains: defaultdict[Node, float] = defaultdict(float)
    for statement in code.statements:
        if statement.kind not in _LEFT_ALONE:
            for node in statement.node.walk():
                gains[node] += _gain_of_use(node, statement.count, editor.cost)
    letters = code.ask(Letters)
    # The ROM passes a pooled constant in its search for every variable that `declaring` does not create earlier.
    delay_cost = editor.cost.of_time(EARLIER_VARIABLE * sum(letters.lookups.uses.values()))
    savings = {constant: gain - _size_of_let(constant) - delay_cost for constant, gain in gains.items() if gain}
    # The key tells whether the letters are those of strings.
    letters_used = Counter(letter.endswith("$") for letter in set(letters.names.values()))
    pool = {}
    for constant in sorted(savings, key=savings.__getitem__, reverse=True):
        if savings[constant] > 0 and letters_used[constant.is_string] < _MOST_LETTERS:
            letters_used[constant.is_string] += 1
            pool[constant] = editor.new_variable(Purpose.CONSTANT, constant.is_string)
    return pool


def _using_pool(statement: Statement, pool: Mapping[Node, Node], cost: CostModel) -> Statement:
    def pooled(node: Node) -> Node:
        if node.kind == Kind.SLICE:
            text, subscript = node.args
            if text in pool.values():
                return Node(Kind.ELEMENT, (subscript,), text.symbol)
        return pool[node] if node in pool and _gain_of_use(node, statement.count, cost) else node

    return statement.with_node(statement.node.rewrite(pooled))


def _gain_of_use(node: Node, count: float, cost: CostModel) -> float:
    """Returns what a variable would save in place of a constant that is evaluated so many times, or else 0."""
    is_plain_numeral = node.kind == Kind.NUMBER and not is_disguised(node.text, node.data)
    if node.kind != Kind.STRING and not is_plain_numeral:
        return 0
    delay = max(0, _LOOK_UP_TIME - expression_time(node))
    return max(0, expression_size(node) - _size_of_name(node) - cost.of_time(count * delay))


def _size_of_let(constant: Node) -> int:
    return LET_SIZE + _size_of_name(constant) + expression_size(constant)


def _size_of_name(constant: Node) -> int:
    return len("k$" if constant.is_string else "k")
