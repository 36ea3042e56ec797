"""READ merging: turns the LETs of constants that open a program into one READ, and joins neighbouring READs."""

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.variables import created, symbols_in
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.opening import may_add_first_items, opening_before_data
from tenliner.packer.cost.sizes import LETS_FOR_A_READ
from tenliner.packer.editor import CodeEditor
from tenliner.packer.ir.building import make
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import is_literal


def use_reads(code: Code, editor: CodeEditor) -> None:
    """`a=1: b=2: c=3` → `READ a,b,c: DATA 1,2,3`, and `READ a: READ b` → `READ a,b`"""
    if may_add_first_items(code):
        editor.replace_code(_with_opening_read(code, keeps_order=bool(editor.cost.time_weight)))
    _join_reads(editor.code, editor)


def _join_reads(code: Code, editor: CodeEditor) -> None:
    # The index of the READ that has taken in all the statements since.
    run_start = None
    for index, statement in enumerate(code.statements):
        if statement.kind != Kind.READ:
            run_start = None
            continue
        if run_start is not None:
            (first,) = editor.current(run_start)
            joined = first.with_node(make(Kind.READ, *first.placed_items, *statement.placed_items))
            if editor.replace({run_start: [joined], index: []}):
                continue
        run_start = index


def _with_opening_read(code: Code, keeps_order: bool) -> Code:
    """Returns the code with one READ for the opening's LETs of constants, if there are enough of them to pay.

    `keeps_order` is for speed: the earlier a variable was made, the sooner the ROM finds it.
    """
    flow = code.ask(FlowGraph)
    opening = opening_before_data(code)
    lets = [index for index in opening if _gives_first_value(index, code)]
    if keeps_order:
        other_makers = (index for index, node in enumerate(flow.nodes) if index not in lets and created(node))
        first_other_maker = next(other_makers, flow.end)
        lets = [index for index in lets if index < first_other_maker]
        opening = [index for index in opening if index <= first_other_maker]
    if not lets:
        return code
    # A keyword that the program has already need not be paid for.
    ends_in_a_read = flow.nodes[opening[-1]].kind == Kind.READ
    if len(lets) <= LETS_FOR_A_READ - ends_in_a_read - bool(code.data):
        return code

    let_statements = [code.statements[index] for index in lets]
    variables = [let.placed_items[0] for let in let_statements]
    read = let_statements[0].with_node(make(Kind.READ, *variables))
    passed_over = [node for index, node in enumerate(flow.nodes[: opening[-1]]) if index not in lets]
    can_join_that_read = ends_in_a_read and not _touch_any(passed_over, variables, code)
    read_index = opening[-1] if can_join_that_read else lets[0]

    statements = []
    for index, statement in enumerate(code.statements):
        if index == read_index:
            statements.append(read)
        if index not in lets:
            statements.append(statement)
    items = [let.with_node(make(Kind.DATA, let.node.value)) for let in let_statements]
    return code.with_parts(statements, (*items, *code.data), code.functions)


def _gives_first_value(index: int, code: Code) -> bool:
    """Whether a statement gives a constant to a variable that no statement before it has used."""
    nodes = code.ask(FlowGraph).nodes
    node = nodes[index]
    if node.kind != Kind.LET or node.target.kind != Kind.VARIABLE or not is_literal(node.value):
        return False
    return not _touch_any(nodes[:index], [node.target], code)


def _touch_any(statements: list[Node], variables: list[Node], code: Code) -> bool:
    """Whether any of the statements names one of the variables, or reads it by way of a function, DATA or a text."""
    effects = code.ask(Effects)
    symbols = {variable.symbol for variable in variables}
    return any(symbols.intersection(symbols_in(node)) or symbols & effects.reads(node) for node in statements)
