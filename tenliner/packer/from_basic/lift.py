"""Plain BASIC as code without lines."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

from tenliner.basic.errors import LineError, Place, ProgramError
from tenliner.basic.keywords import TOKENS
from tenliner.basic.program import Line, Program
from tenliner.basic.syntax import parse_line
from tenliner.basic.tree import VAL, Node
from tenliner.packer.ir.code import (
    JUMPS,
    START,
    Code,
    Statement,
    depth_faults,
    gather,
    jump,
    label,
    localised,
    mark,
    refusal,
    unless,
)
from tenliner.packer.ir.constants import exact_value

Locate = Callable[[int | None, int | None], Place]
BEYOND = ".beyond"

_SEARCHED_FOR = re.compile(b"[:%c] *[%c%c%c]" % tuple(TOKENS[word] for word in ("THEN", "NEXT", "DATA", "DEF FN")))
_NEED_THE_LISTING = ("CONTINUE", "LIST", "LLIST", "MERGE")
_LAST_LINE_OF_A_JUMP = 0x7FFF


def line_mark(number: int) -> str:
    return f".line{number}"


def lift(program: Program, locate: Locate) -> Code:
    """Computed jumps are left as they are, for computed.py."""
    numbers = [line.number for line in program.lines]
    if not numbers or numbers != sorted(set(numbers)) or program.tail:
        raise refusal(locate(None, None), "cannot pack a program that is empty, damaged or has its lines out of order")

    def landing(number: float) -> str:
        index = bisect_left(numbers, int(number + 0.5))
        return line_mark(numbers[index]) if index < len(numbers) else BEYOND

    def with_labels(node: Node) -> Node:
        if node.kind in (*JUMPS, "RESTORE", "LINE") and node.args and not node.args[0].is_string:
            number = exact_value(node.args[0])
            if number is not None and 0 <= number <= _LAST_LINE_OF_A_JUMP:
                return node.with_args(label(landing(number)))
        return node

    first, last = locate(numbers[0], None), locate(numbers[-1], None)
    statements = [Statement(mark(START), first)]
    for line in program.lines:
        statements += [each.with_node(each.node.rewrite(with_labels)) for each in _statements(line, locate)]
    code = gather([*statements, Statement(mark(BEYOND), last), Statement(Node("END"), last)])
    if landing(program.autostart or 0) != line_mark(numbers[0]):
        entry = (Statement(mark(".entry"), first), Statement(jump(landing(program.autostart or 0)), first))
        code = replace(code, statements=entry + code.statements, start=".entry")
    return replace(code, saved_variables=program.variables)


def _statements(line: Line, locate: Locate) -> Iterator[Statement]:
    try:
        nodes = parse_line(line.body)
    except LineError as error:
        raise refusal(locate(line.number, error.offset), f"cannot pack line {line.number}: {error.message}") from None
    start = locate(line.number, 0)
    yield Statement(mark(line_mark(line.number)), start)
    for node in nodes:
        place = locate(line.number, node.at)
        if faults := depth_faults(node, place):
            raise ProgramError(faults)
        if node.kind in _NEED_THE_LISTING:
            raise refusal(place, f"cannot pack: what {node.kind} does depends on the lines as they stand")
        if node.kind in (*JUMPS, "RESTORE") and node.args and (exact_value(node.args[0]) or 0) > _LAST_LINE_OF_A_JUMP:
            raise refusal(place, f"cannot pack: the ROM does not take a number past {_LAST_LINE_OF_A_JUMP} for a line")
        if node.kind == "REM" and _SEARCHED_FOR.search(node.data):
            raise refusal(place, "cannot pack: the ROM finds a NEXT, DATA or DEF FN in this REM", "move it out")
        if node.kind != "REM":
            yield Statement(unless(node.args[0], f".after{line.number}") if node.kind == "IF" else node, place)
    yield Statement(mark(f".after{line.number}"), start)


def open_val_strings(code: Code) -> Code:
    """Puts each expression that VAL is given as a literal in the place of the VAL."""

    def opened(statement: Node) -> Node:
        tree = statement.rewrite(_opened)
        if statement.kind != "DEF FN":
            return tree
        owners, _, names = zip(
            *[each.name.rpartition(".") for each in statement.args[:-1]] or [("", "", "")], strict=True
        )
        return localised(tree, owners[0], set(names))

    return code.map(opened)


def _opened(node: Node) -> Node:
    if node.kind not in VAL or node.args[0].kind != "string":
        return node
    try:
        statements = parse_line(bytes([TOKENS["DATA"]]) + node.args[0].data)
    except LineError:
        return node
    inside = statements[0].args
    is_one_expression = len(statements) == len(inside) == 1 and not node.args[0].data.rstrip().endswith(b":")
    return inside[0].rewrite(_opened) if is_one_expression and inside[0].is_string == node.is_string else node
