"""Writes code as ordinary BASIC with as many lines as it likes, changing nothing but names."""

from tenliner.basic.program import MAX_LINE_NUMBER, MAX_PROGRAM_SIZE
from tenliner.basic.reader import TOO_LARGE
from tenliner.packer.emit.letters import assign_letters
from tenliner.packer.emit.program import Written, write_lines
from tenliner.packer.ir.code import Code, Statement, jump, make, mark, refusal
from tenliner.packer.ir.constants import number
from tenliner.packer.ir.marks import without_idle_marks

_STATEMENTS_A_LINE = 12
_DATA_A_LINE = 16


def write_unpacked(code: Code) -> Written:
    code = without_idle_marks(code)
    lines: list[list[Statement]] = [[each] for each in code.functions]
    marks = _add_statements(code, lines)
    data_marks = _add_data(code, lines)
    step = 10 if 10 * len(lines) < MAX_LINE_NUMBER - 10 else 1

    def numbered(statement: Statement) -> Statement:
        indices = data_marks if statement.kind == "RESTORE" else marks
        node = make("GO TO", number(MAX_LINE_NUMBER)) if statement.kind == "END" else statement.node
        return statement.with_node(
            node.rewrite(lambda n: number(step * (indices[n.name] + 1)) if n.kind == "label" else n)
        )

    if lines[-1][-1].kind == "END" and len(lines[-1]) > 1 and lines[-1][-2].kind != "IF":
        lines[-1].pop()
    written = write_lines(
        ((step * i, list(map(numbered, line))) for i, line in enumerate(lines, 1)), assign_letters(code), step
    )
    if len(lines) >= MAX_LINE_NUMBER or len(written.program.to_bytes()) > MAX_PROGRAM_SIZE:
        raise refusal(code.statements[-1].place, TOO_LARGE)
    return written


def _add_statements(code: Code, lines: list[list[Statement]]) -> dict[str, int]:
    marks, statements = {}, code.statements
    is_open = False
    owned_until = 0
    for index, each in enumerate(statements):
        if each.kind == "mark":
            marks[each.node.name], is_open = len(lines), False
            continue
        if not is_open or (len(lines[-1]) >= _STATEMENTS_A_LINE and index >= owned_until):
            lines.append([])
        is_open = True
        if each.kind != "unless":
            lines[-1].append(each)
            continue
        condition, target = each.node.args
        rest = statements[index + 1 : index + _STATEMENTS_A_LINE]
        stop = next((i for i, other in enumerate(rest) if other.kind in ("mark", "unless")), None)
        if stop and rest[stop].node == mark(target.name):
            lines[-1].append(each.with_node(make("IF", condition)))
            owned_until = index + 1 + stop
        else:
            lines[-1] += [each.with_node(make("IF", make("NOT", condition))), each.with_node(jump(target.name))]
            is_open = False
    return marks


def _add_data(code: Code, lines: list[list[Statement]]) -> dict[str, int]:
    marks = {}
    is_open = False
    for each in code.data:
        if each.kind == "mark":
            marks[each.node.name], is_open = len(lines), False
        elif is_open and len(lines[-1][0].node.args) < _DATA_A_LINE:
            lines[-1][0] = lines[-1][0].with_node(make("DATA", *lines[-1][0].node.args, *each.node.args))
        else:
            lines.append([each])
            is_open = True
    return marks
