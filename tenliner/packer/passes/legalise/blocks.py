"""Makes the strings that DEFADD lays over memory (see analysis/defadd.py) look like memory to the other passes.

Reading such a string becomes a `block` node, which is impure as a PEEK is. A LET of it becomes a POKE whose address is
that node, so that no pass drops, repeats or reorders it. Both are still written as the author wrote them.
"""

from dataclasses import replace

from tenliner.basic.errors import refusal
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.packer.analysis.defadd import may_set_defadd
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code


def mark_blocks(code: Code, editor: CodeEditor) -> None:
    """Refuses a program that has lost one of the names, as another string could then be given its letter."""
    if not code.blocks:
        return
    if code.symbols.isdisjoint(code.blocks) and not may_set_defadd(code):
        # All the copying was dead code.
        editor.legalise(replace(code, blocks={}))
        return
    for name in sorted(map(str, code.blocks.keys() - code.symbols)):
        message = f"cannot pack: the table that DEFADD points at names {name}, which the program never comes to use"
        raise refusal(code.statements[0].place, message, "take it out of the table")

    def marked(node: Node) -> Node:
        if node.kind == Kind.LET and node.target.kind == Kind.BLOCK:
            return make(Kind.POKE, *node.args)
        if node.kind not in (Kind.VARIABLE, Kind.ELEMENT) or node.symbol not in code.blocks:
            return node
        block = Node(Kind.BLOCK, symbol=node.symbol)
        return make(Kind.SLICE, block, *node.args) if node.args else block

    editor.legalise(code.rewrite(marked))
