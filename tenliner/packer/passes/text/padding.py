"""Drops the blanks at the end of a text, where the ROM pads it with blanks anyway."""

from collections.abc import Callable

from tenliner.basic.tree import Kind, Node, Symbol, targets
from tenliner.packer.analysis import Bits, Effects, Flow
from tenliner.packer.analysis.data_readers import DataReaders
from tenliner.packer.ir import Code, can_be_literal, string
from tenliner.packer.ir.data_items import changed_data


def drop_padding(code: Code) -> Code:
    """`DIM a$(9): a$="ab  "` → `DIM a$(9): a$="ab"`, and the same for DATA that only such strings READ."""
    lets = [each.node for each in code.statements if each.kind == Kind.LET and _is_padded(each.node.args[1])]
    has_items = any(_is_padded(item) for each in code.data for item in each.node.args)
    if not lets and not has_items:
        return code

    def pads(target: Node) -> bool:
        return target.is_string and (target.kind != Kind.VARIABLE or target.symbol in code.ask(_of_fixed_length))

    shorter = {let: let.with_args(let.args[0], _trimmed(let.args[1])) for let in lets if pads(let.args[0])}
    statements = (each.with_node(shorter.get(each.node, each.node)) for each in code.statements)
    return code.with_parts(statements, changed_data(code, _items(code, pads) if has_items else {}), code.functions)


def _items(code: Code, pads: Callable[[Node], bool]) -> dict[int, Node]:
    data = code.ask(DataReaders)
    return {
        position: _trimmed(item)
        for position, item in enumerate(data.items if data.is_known else ())
        if _is_padded(item)
        and all(pads(code.statements[index].node.args[variable]) for index, variable in data.readers[position])
    }


def _is_padded(node: Node) -> bool:
    return _trimmed(node) is not node


def _trimmed(node: Node) -> Node:
    # "ab " AND c → "ab" AND c, and a$+"b " → a$+"b"
    if node.kind == Kind.AND:
        return node.with_args(_trimmed(node.args[0]), node.args[1])
    if node.kind == Kind.ADD and node.is_string:
        return node.with_args(node.args[0], _trimmed(node.args[1]))
    # A blank may be the parameter of a control.
    if node.kind == Kind.STRING and node.data.endswith(b" ") and can_be_literal(text := node.data.rstrip(b" ")):
        return string(text).standing_for(node)
    return node


def _of_fixed_length(code: Code) -> set[Symbol]:
    """The strings that have always met a DIM by the time that they are assigned to."""
    flow, effects, bits = code.ask(Flow), code.ask(Effects), Bits()
    strings = {symbol for symbol in effects.dimensioned if symbol.is_string}
    strings -= {target.symbol for node in flow.nodes if node.kind == Kind.LOAD for target in targets(node)}
    if not strings:
        return strings
    written = [(node.kind == Kind.DIM, bits.of(effects.writes(node) & strings)) for node in flow.nodes]
    uses = [0 if is_dim else mask for is_dim, mask in written]
    live = flow.live(uses, [mask if is_dim else 0 for is_dim, mask in written])
    return strings.difference(bits.keys(flow.unset(live), strings))
